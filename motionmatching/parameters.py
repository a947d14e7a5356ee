"""The constants of the search. Each database stores its own, so the defaults matter only to new ones."""

from dataclasses import dataclass, field

# How much each group of features counts, once it is scaled to a spread of one. The phase comes last.
TRAJECTORY = {"travel": 6.0, "turns": 2.0, "moving": 3.5, "gaits": 3.0, "jump": 3.0, "styles": 3.0, "leans": 4.0}
POSE = {"ball": 2.2, "velocity": 3.0, "contact": 0.4, "hips": 0.4, "style": 1.1, "phase": 3.0}


@dataclass(frozen=True)
class MatchingParameters:
    trajectory_weights: dict[str, float] = field(default_factory=TRAJECTORY.copy)
    pose_weights: dict[str, float] = field(default_factory=POSE.copy)
    cost_weight: float = 0.8
    asked_walk_cost: float = 0.5  # the share of it that counts in an asked walk, whose hurried steps are all costly
    continuation_bias: float = 0.5  # a frame must be this much nearer than the one that is playing
    phase_lead: float = 0.03  # cycles by which a query is ahead of the frame that is playing
    most_rewind: float = 0.05  # seconds that a switch may go back in the stride; more could repeat into a glide
    fastest_walk: float = 0.82  # a Froude number, over which steady travel is a run unless a walk is asked for
    take_off: float = 0.2  # between these shares of a jump there is no search, so that it flies as recorded
    landing: float = 0.7
    lean_share: float = 0.35  # of the bank that its frame lacks, which the pose is given at once
