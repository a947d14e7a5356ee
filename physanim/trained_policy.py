"""A trained policy, with all that it needs to run: its body, its planner and its constants."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from locomotion.neural.model import Model
from locomotion.neural.training.effort import Effort
from mocap.base.arrays import Floats

from .humanoid.body import Body
from .humanoid.parameters import BodyParameters
from .parameters import Count, Positive
from .rl.policy import Policy, transferred
from .swimming.parameters import SwimmingParameters
from .tracking.parameters import (
    BODY_OBSERVATIONS,
    GENERAL_OBSERVATIONS,
    TERRAIN_OBSERVATIONS,
    GetUpParameters,
    RecoveryParameters,
    SelectorParameters,
    SteeringParameters,
    TrackingParameters,
)
from .tracking.planners.skills import Skill
from .tracking.tracker import feature_sizes

# The samples that each task needs from random weights, and that any needs from those of another policy.
FEWEST_SAMPLES = {
    "imitation": 1_000_000,
    "swimming": 2_000_000,
    "steering": 2_000_000,
    "tracking": 1_000_000,
    "init": 500_000,
}


@dataclass(frozen=True)
class PolicyParameters:
    """See `physanim.parameters`."""

    frame_skip: Count = 2  # frames that an action holds
    observation_clip: Positive = 6.0  # standard deviations
    body: BodyParameters = field(default_factory=BodyParameters)
    tracking: TrackingParameters = field(default_factory=TrackingParameters)
    steering: SteeringParameters = field(default_factory=SteeringParameters)
    recovery: RecoveryParameters = field(default_factory=RecoveryParameters)
    get_up: GetUpParameters = field(default_factory=GetUpParameters)
    selector: SelectorParameters = field(default_factory=SelectorParameters)
    swimming: SwimmingParameters = field(default_factory=SwimmingParameters)


# Imitation trains on the flat, where a policy could not learn what to make of the ground.
IMITATION = PolicyParameters(tracking=TrackingParameters(BODY_OBSERVATIONS))
STEERING = PolicyParameters(
    tracking=TrackingParameters(GENERAL_OBSERVATIONS + TERRAIN_OBSERVATIONS, catch_up=0.1, drift_kept=0.5)
)
GENERAL_TRACKING = PolicyParameters(
    tracking=TrackingParameters(GENERAL_OBSERVATIONS, look_ahead=(8, 15, 28), catch_up=0.2)
)


@dataclass(frozen=True, eq=False)
class GetUp:
    """A second policy, which gets a steered body up by tracking its `rise`. See `learned_rise`."""

    policy: Policy
    rise: Floats
    about: dict[str, Any]


@dataclass(frozen=True, eq=False)
class TrainedPolicy:
    """It imitates its `skills`, follows its `planner`, or is a `general` tracker of any clip; or else it swims."""

    body: Body
    parameters: PolicyParameters
    policy: Policy
    skills: list[Skill]
    planner: Model | None
    about: dict[str, Any]  # how it was trained, and on what
    get_up: GetUp | None = None
    general: bool = False

    @property
    def swims(self) -> bool:
        return self.task == "swimming"

    @property
    def task(self) -> str:
        return task_name(self.planner is not None, bool(self.skills), self.general)

    @property
    def effort(self) -> Effort:
        return effort_of(self.task, self.about, self.get_up.about if self.get_up else None)

    def policy_for(self, parameters: PolicyParameters) -> Policy:
        """Its tracking policy, as a start for one with other `parameters`. Observations are matched by name."""
        own = {label: column for column, label in enumerate(_labels(self.body, self.parameters))}
        columns = np.array([own.get(label, -1) for label in _labels(self.body, parameters)])
        return transferred(self.policy, columns, parameters.tracking.actions)


def task_name(planner: bool, skills: bool, general: bool) -> str:
    return "tracking" if general else "steering" if planner else "imitation" if skills else "swimming"


def effort_of(task: str, about: dict[str, Any], getting_up: dict[str, Any] | None) -> Effort:
    """Of its last training, unless only an earlier one fell short."""
    efforts = [
        Effort(each["samples"], FEWEST_SAMPLES["init" if "init" in each else task], "samples", each["progress"])
        for each in (getting_up, about)
        if each
    ]
    return next((each for each in efforts if each.shortfall), efforts[0])


def _labels(body: Body, parameters: PolicyParameters) -> list[tuple[str, int]]:
    """Of each observation: its feature, and its place in that."""
    sizes = feature_sizes(body, parameters.tracking, parameters.frame_skip)
    return [(name, index) for name, size in sizes.items() for index in range(size)]
