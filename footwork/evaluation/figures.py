"""What each figure and course means, in words for a reader, and which controller a figure favours."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from locomotion.metrics.motion import HARD
from locomotion.metrics.scores import SETTLING
from mocap.clip import FPS

from .results import CROWD

LOWER, NEITHER, HIGHER = -1, 0, 1


class Figure(NamedTuple):
    """A gap between two values is noise up to `least_gap`, in the figure's unit, or `least_share` of the greater."""

    label: str
    meaning: str
    better: int = NEITHER
    least_gap: float = 0
    least_share: float = 0.1

    @property
    def noise(self) -> str:
        """That, in words."""
        if not self.better:
            return "Not ranked"
        unit = self.label.partition(", ")[2]
        gap = f"{self.least_gap:g}" + {"%": " in 100", "degrees": "°", "": ""}.get(unit, f" {unit}") + ", or "
        return f"Up to {gap * bool(self.least_gap)}{self.least_share:.0%}"

    def winners(self, values: Sequence[float | None]) -> list[bool]:
        """The best value and those within noise of it, unless that is all of them. NaN loses; None takes no part."""
        earned = [value for value in values if value is not None and not math.isnan(value)]
        if not (self.better and earned):
            return [False] * len(values)
        best = max(earned) if self.better == HIGHER else min(earned)
        level = [
            value is not None and math.isclose(value, best, rel_tol=self.least_share, abs_tol=self.least_gap)
            for value in values
        ]
        beaten = sum(level) < sum(value is not None for value in values)
        return [each and beaten for each in level]


_RESPONSE = "The time until the body's velocity has made 80% of the change, when told to"
_UNDER_WAY = "the time until it is within 15 degrees of the course, at over half the speed"
_MOSTLY = "at most, in nine tries of ten"
_BUMP = "the furthest that any joint lies off a smooth curve through its neighbouring frames"
_STEP = "Processor time on one thread for one frame"

FIGURES = {
    "success_percent": Figure("successes, %", "The share of tries in which it did the task with no fall.", HIGHER, 5),
    "clips": Figure("clips", "How many clips it was asked to follow."),
    "joint_error_cm": Figure("joint error, cm", "The joints' mean distance from the clip it imitates.", LOWER, 0.2),
    "drift_cm": Figure("drift, cm", "The hips' mean distance from their place in the clip it performs.", LOWER, 2),
    "depth_error_cm": Figure("worst depth error, cm", "The furthest that a swimmer strays from its depth.", LOWER, 2),
    "foot_depth_cm": Figure("deepest foot, cm", f"How far a sole goes into the stairs, {_MOSTLY}.", LOWER, 0.2),
    "wander_cm": Figure("wander, cm", "The furthest that any body goes in a turn on the spot.", LOWER, 5),
    "get_up_s": Figure("getting up, s", "The median time from a fall until it stands and takes commands.", LOWER, 0.1),
    "start_time_s": Figure("under way after, s", f"From a stand, {_UNDER_WAY}, {_MOSTLY}.", LOWER, 0.05),
    "turn_time_s": Figure("turned after, s", f"From another course, {_UNDER_WAY}, {_MOSTLY}.", LOWER, 0.05),
    "start_s": Figure("start, s", f"{_RESPONSE} set off.", LOWER, 0.05),
    "turn_s": Figure("turn, s", f"{_RESPONSE} go another way.", LOWER, 0.05),
    "stop_s": Figure("stop, s", f"{_RESPONSE} stop.", LOWER, 0.05),
    "path_error_cm": Figure("path error, cm", "The body's mean distance from the path.", LOWER, 0.5),
    "worst_path_error_cm": Figure("worst path error, cm", "Its greatest distance from the path.", LOWER, 1),
    "speed_error_percent": Figure("speed error, %", "How far its steady velocity is from the one asked.", LOWER, 1),
    "facing_error_deg": Figure("facing error, degrees", "How far its steady facing is from the one asked.", LOWER, 1),
    "speed_m_s": Figure("speed, m/s", "The body's mean speed. On a course it should be the one asked."),
    "lengths_s": Figure("body lengths a second", "A creature's speed, for its size.", HIGHER, 0.02),
    "cadence_hz": Figure("footfalls a second", "Of all the feet together. It should be near the capture's."),
    "liveliness_cm_s": Figure(
        "liveliness, cm/s",
        "How fast the feet, hands and head move about the body. It should be near the capture's; a frozen pose has 0.",
    ),
    "swing_deg": Figure(
        "swing of the limbs, degrees", "How far the limbs move from their mean. It should be near the capture's."
    ),
    "style_miss_deg": Figure(
        "from the style's clips, degrees", "The angle from the limbs to the nearest moment of those clips.", LOWER, 1
    ),
    "imbalance_deg": Figure(
        "imbalance, degrees", "How far its lean over the feet is from the one that its acceleration needs.", LOWER, 1
    ),
    "bank_share": Figure(
        "share of a bank that the trunk takes", "Of the sideways lean in a hard turn. It should be near the capture's."
    ),
    "skate_cm_s": Figure(
        "skate, cm/s", "How fast feet slide while on or near the ground. Read it beside liveliness.", LOWER, 0.5, 0.3
    ),
    "sink_cm": Figure("sink, cm", "How deep a foot goes under the ground, in one frame of a hundred.", LOWER, 0.2),
    "jitter_mm": Figure("jitter, mm", f"Shaking: {_BUMP}, on average.", LOWER, 0.05, 0.2),
    "pop_mm": Figure("pop, mm", "A sudden jump: the same distance as jitter, in the worst frame.", LOWER, 0.5, 0.2),
    "step_ms": Figure("step, ms", f"{_STEP} of one character.", LOWER, 0, 0.3),
    "crowd_step_ms": Figure(f"step, each of {CROWD}, ms", f"{_STEP} of each character in a crowd.", LOWER, 0, 0.3),
    "size_mb": Figure("file, MB", "The size of the controller's file.", LOWER),
}

_SETTLED = f"from {SETTLING / FPS:g} s after it"
_COVERED = {
    "Each try, from start to end": "success_percent clips joint_error_cm drift_cm depth_error_cm foot_depth_cm "
    "lengths_s wander_cm",
    "From the fall on": "get_up_s",
    "The slowest of a try's starts, or of its turns": "start_time_s turn_time_s",
    "From each such command to the next; the mean of those": "start_s stop_s",
    "From each turn that keeps its speed to the next command; the mean of those": "turn_s",
    f"The path, less its first and last {SETTLING / FPS:g} s": "path_error_cm worst_path_error_cm",
    f"Each command to move, {_SETTLED}; the mean of those": "facing_error_deg",
    f"Each command to move, {_SETTLED}; the mean of those. On the path, as path error. In a trial of steering, the "
    "worst command, from 2 s after it; of strafes, the mean, from 1.5 s": "speed_error_percent",
    "The steady part of a course; in a trial, each try from start to end": "speed_m_s",
    "The steady part": "cadence_hz swing_deg style_miss_deg",
    f"The moments with an acceleration over {HARD:g} g": "imbalance_deg bank_share",
    "The steady part, where a course has one; else all of it, starts and stops included": "liveliness_cm_s skate_cm_s "
    "sink_cm jitter_mm pop_mm",
    "The first 2 s of a walk on flat ground": "step_ms crowd_step_ms",
    "No run": "size_mb",
}
COVERS = {key: part for part, keys in _COVERED.items() for key in keys.split()}  # which part of a run a figure is of

# By the first word of the name. A simulated body's trials have names that describe them.
COURSES = {
    "stand": "Standing, with no command.",
    "walk": "From a stand to a straight walk, and a stop.",
    "run": "From a stand to a straight run, and a stop.",
    "turns": "A walk and a run, with turns of 90° to 180°.",
    "agile": "A run with a reversal and two sharp turns.",
    "strafe": "Stepping sideways and backwards, with the facing held.",
    "path": "Walking along a figure of eight.",
    "hills": "The turns again, on hilly ground.",
    "style": "A straight walk in this motion style.",
    "cost": "What it takes to run, on the machine that made this page.",
}
