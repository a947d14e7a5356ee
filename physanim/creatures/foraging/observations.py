"""A Q-network's observations, and its shape."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, NamedTuple

import numpy as np

from locomotion.neural.training.effort import Effort
from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats

from .tokens import TOKENS

RULE = len(TOKENS)  # the action that leaves the token to the rule
ACTIONS = len(TOKENS) + 1
FEWEST_ACTIONS = 1800  # one a second; until then a DQN is still exploring


@dataclass(frozen=True)
class QNetworkParameters:
    """See `physanim.parameters`."""

    sectors: Annotated[int, 1, 64] = 12  # directions in which it senses food
    sector_width: Annotated[float, 0.5, 64] = 1.5  # sectors off its middle at which one senses nothing
    range: Annotated[float, 0.1, 100] = 2.0  # body lengths; a signal is (1 + (distance / range)^2)^-falloff
    falloff: Annotated[float, 0, 4] = 0.75
    hidden: Annotated[int, 1, 256] = 48  # units in each of two layers

    @property
    def observations(self) -> int:
        return 2 * self.sectors + len(TOKENS)

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Of the weights, by name."""
        layers = enumerate(pairwise((self.observations, self.hidden, self.hidden, ACTIONS)))
        return {f"{part}{layer}": shape[part == "bias" :] for layer, shape in layers for part in ("weight", "bias")}


class QNetwork(NamedTuple):
    parameters: QNetworkParameters
    weights: dict[str, Floats]
    experience: int  # the actions that it has taken, and learned from

    @property
    def effort(self) -> Effort:
        return Effort(self.experience, FEWEST_ACTIONS, "seconds of foraging")


def observe(parameters: QNetworkParameters, offsets: Floats, reachable: Bools, heading: float, token: int) -> Floats:
    """(observations,) from the `offsets` (food, 2) to the food, in body lengths, and the token under way.

    Each sector gives the signal of its nearest food: first of the food within reach, and then of that above.
    """
    directions = np.linspace(0, 2 * np.pi, parameters.sectors, endpoint=False)[:, None]
    aside = np.abs(rot.wrap(np.arctan2(*offsets.T) - heading - directions)) * parameters.sectors / (2 * np.pi)
    attenuation = (1 + np.square(offsets).sum(axis=1) / parameters.range**2) ** parameters.falloff
    signals = np.clip(parameters.sector_width - aside, 0, 1) / attenuation
    strongest = [signals.max(axis=1, initial=0, where=kind) for kind in (reachable, ~reachable)]
    return np.concatenate([*strongest, np.arange(len(TOKENS)) == token], dtype=np.float32)
