"""Which values a network is fed and gives back, in what order, and with what constants.

Every trained file stores its layout, and the encoder and the ONNX export work from that. So a change here affects only
what is trained afterwards. To add a control, give it a width in `encoder`, and fill it in `step.features`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from locomotion.step.feet.shins import SHIN_GAP


@dataclass(frozen=True)
class FeatureLayout:
    """All is seen from the root, in metres. A move is the root's rate now, or its change by one of the times ahead.

    controls:
        travel, turns, speeds    each move's x and z, its turn, and its length
        moving                   for each move, 0 at rest and soon 1
        leans                    x and z of the root's mean acceleration until each time ahead, in g
        heights                  the ground at each time ahead and at each probe, above the ground at the root
        gaits                    how far each gait that the data has is asked for
        styles                   the share of each style but the default
        jump                     marks that peak one after another through a jump
    outputs:
        feet                     for each leg, the parts in `foot`. They are fed back, after the controls
        pose                     as `root_space` has it
        phase_rate, standing     cycles a second, and 0 to 1
    foot:
        heel, ball               with their heights over the ground
        velocity, contact        the ball's, and 0 to 1
    """

    controls: tuple[str, ...] = ("travel", "turns", "speeds", "moving", "heights", "gaits", "leans", "styles", "jump")
    outputs: tuple[str, ...] = ("feet", "pose", "phase_rate", "standing")
    foot: tuple[str, ...] = ("heel", "ball", "velocity", "contact")
    # In leg lengths.
    ground_probes: tuple[tuple[float, float], ...] = ((0.0, 0.45), (0.0, -0.45), (0.25, 0.0), (-0.25, 0.0))
    height_range: float = 0.8  # metres; heights saturate at this
    moving_gain: float = 4.0  # "moving" is the tanh of so many times a move's length
    turn_radius: float = 0.3  # metres that a radian of turn counts as in that length
    jump_marks: int = 10
    mark_seconds: float = 0.09  # between the marks' peaks
    jump_seconds: float = 1.0  # from one jump's start until another may begin
    push_seconds: float = 0.25  # from its start until its flight
    idle_periods: tuple[float, ...] = (6.7, 4.3, 9.1, 3.4)  # seconds, of the motions that keep a stand alive
    idle_phases: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)  # cycles, at which each begins
    stride_periods: tuple[float, ...] = ()  # seconds, of the motions that make one stride differ from the next
    settling: float = 0.04  # at rest, the fed-back feet go this share of the way to the stand each frame
    shin_gap: float = SHIN_GAP  # leg lengths that the foot lock keeps between a person's shins


def columns(names: Sequence[str], widths: Mapping[str, int]) -> dict[str, slice]:
    """Where each named group lies, when they are laid side by side."""
    found, start = {}, 0
    for name in names:
        found[name] = slice(start, start := start + widths[name])
    return found
