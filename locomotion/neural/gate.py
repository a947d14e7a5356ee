"""What a network has of its own: how its experts are blended, and what follows from that."""

from dataclasses import dataclass
from typing import Any, Protocol

from mocap.base.arrays import Floats

from .experts import Array, Backend, Weights


@dataclass(frozen=True)
class Recipe:
    """How a kind of network is best trained."""

    experts: int
    hidden: int  # units in each layer
    lead_by_side: bool  # as `StepSelector` takes it
    phase_rate_weight: float  # in the loss
    dagger_feet_weight: float  # in saying which true frame a visited state is most like, against 1 for the controls
    dagger_phase_weight: float


class Gate(Protocol):
    """A frozen dataclass, whose fields are stored in the model file. Phases are (batch,), in cycles."""

    @property
    def name(self) -> str: ...

    @property
    def recipe(self) -> Recipe: ...

    @property
    def stand_pull(self) -> float | None:
        """Cycles a second, at most, by which a stand draws the phase to a footfall; or None, if it has no phase."""

    def restored(self, stored: dict[str, Any] | None) -> "Gate":
        """With a file's fields. None asks for those of format version 1, which stored none."""

    def shapes(self, inputs: int, experts: int) -> dict[str, tuple[int, ...]]:
        """The gate's own weights, by name. Those of two axes are matrices, (in, out), and the others biases."""

    def blend(self, weights: Weights, inputs: Array, phase: Floats, backend: Backend) -> Array:
        """(batch, experts), summing to one, from normalised inputs (batch, inputs)."""

    def signals(self, phase: Floats) -> dict[str, Floats]:
        """What a controller shows besides its contacts and experts."""

    def loss(self, blends: Array, phase: Floats, standing: Array, backend: Backend) -> Array:
        """Its term of the loss, from a roll-out: (frames, batch, experts), (frames, batch) and (frames, batch, 1)."""

    def onnx_blend(self, weights: Weights, inputs: Array, phase: Array, backend: Backend) -> Array:
        """`blend`, on ONNX symbols. The phase is (batch, 1)."""

    def onnx_next_phase(self, phase: Array, rate: Array, standing: Array) -> Array:
        """The phase a frame on, as `step.features` has it, on ONNX symbols of (batch, 1)."""
