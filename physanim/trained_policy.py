"""A trained policy, with all that it needs to run: its body, its planner and its constants."""

from dataclasses import dataclass, field
from typing import Any

from locomotion.neural.model import Model

from .humanoid.body import Body
from .humanoid.parameters import BodyParameters
from .parameters import Count, Positive
from .rl.policy import Policy
from .swimming.parameters import SwimmingParameters
from .tracking.parameters import RecoveryParameters, SelectorParameters, SteeringParameters, TrackingParameters
from .tracking.skills import Skill


@dataclass(frozen=True)
class PolicyParameters:
    """See `physanim.parameters`."""

    frame_skip: Count = 2  # frames that an action holds
    observation_clip: Positive = 6.0  # standard deviations
    body: BodyParameters = field(default_factory=BodyParameters)
    tracking: TrackingParameters = field(default_factory=TrackingParameters)
    steering: SteeringParameters = field(default_factory=SteeringParameters)
    recovery: RecoveryParameters = field(default_factory=RecoveryParameters)
    selector: SelectorParameters = field(default_factory=SelectorParameters)
    swimming: SwimmingParameters = field(default_factory=SwimmingParameters)


@dataclass(frozen=True, eq=False)
class TrainedPolicy:
    """It imitates its `skills`, or follows its `planner`; with neither, it swims."""

    body: Body
    parameters: PolicyParameters
    policy: Policy
    skills: list[Skill]
    planner: Model | None
    about: dict[str, Any]  # how it was trained, and on what

    @property
    def swims(self) -> bool:
        return not self.skills and self.planner is None
