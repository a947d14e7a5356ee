"""The figures of a take, and those of the capture that a controller learned from. Each name ends in its unit."""

import numpy as np

from mocap.clip import FPS, STEPPING, DataSet, Gait
from mocap.legs import Legs
from mocap.series import spans
from mocap.skeleton import Skeleton

from .courses import Take
from .drivers import SETTLE_SECONDS
from .metrics import Motion, distances
from .world import World

Figures = dict[str, float]

SETTLING = round(1.5 * FPS)  # frames after a command changes, before the motion counts as steady
SHORTEST = FPS  # frames of one gait that make a stretch of capture worth measuring


def score(take: Take, skeleton: Skeleton, world: World) -> Figures:
    course, whole = take.course, Motion(skeleton, take.poses, world)
    if course.path is not None:
        travel = slice(SETTLING, -SETTLING - round(SETTLE_SECONDS * FPS))
        errors = distances(whole.track()[travel], course.path) * (100 if take.finished else np.nan)
        pace = Motion(skeleton, take.poses[travel], world).speed() / course.speed
        figures = {"path_error_cm": errors.mean(), "worst_path_error_cm": errors.max()}
        return figures | {"speed_error_percent": 100 * abs(pace - 1)} | _body(whole)
    settled = [
        Motion(skeleton, take.poses[span][SETTLING:], world) if _lasts(span) else None for span in course.spans()
    ]
    longest = settled[int(np.argmax([stretch.seconds for stretch in course.stretches]))]
    body = _body(longest) | _gait(longest) if course.steady and longest else _body(whole)
    return _obedience(take, whole, settled) | body


def _lasts(span: slice) -> bool:
    return span.stop - span.start >= SETTLING + SHORTEST


def _obedience(take: Take, whole: Motion, settled: list[Motion | None]) -> Figures:
    """Each figure is a mean over the stretches that it applies to, and NaN if the character failed in any."""
    found: dict[str, list[float]] = {}
    stretches = take.course.stretches
    for last, stretch, span, motion in zip(
        stretches, stretches[1:], take.course.spans()[1:], settled[1:], strict=False
    ):
        kind = "stop_s" if not stretch.speed else "start_s" if not last.speed else "turn_s"
        if kind != "turn_s" or stretch.speed == last.speed:
            found.setdefault(kind, []).append(whole.response(span, last.velocity, stretch.velocity))
        if stretch.speed and motion:
            error = float(np.linalg.norm(motion.velocity() - stretch.velocity)) / stretch.speed
            wanted = np.radians(stretch.degrees) if stretch.facing is None else stretch.facing
            found.setdefault("speed_error_percent", []).append(100 * error)
            found.setdefault("facing_error_deg", []).append(np.degrees(motion.facing_error(wanted)))
    return {name: float(np.mean(found[name])) for name in sorted(found)}


def _body(motion: Motion) -> Figures:
    pops = motion.pops()
    return {
        "skate_cm_s": 100 * motion.skate(),
        "sink_cm": 100 * motion.sink(),
        "liveliness_cm_s": 100 * motion.liveliness(),
        "jitter_mm": 1000 * float(pops.mean()),
        "pop_mm": 1000 * float(pops.max()),
    }


def _gait(motion: Motion) -> Figures:
    return {"speed_m_s": motion.speed(), "cadence_hz": motion.cadence()}


def capture_scores(data: DataSet) -> dict[str, Figures]:
    """For the courses stand, walk and run: the medians over the set's stretches of that gait on level ground."""
    running: list[Gait] = [gait for gait in STEPPING if gait != Gait.WALK]
    gaits = {"stand": [Gait.STAND], "walk": [Gait.WALK], "run": running}
    found: dict[str, list[Figures]] = {name: [] for name in gaits}
    legs = Legs(data.skeleton)
    for clip in (clip for clip in data.clips if not clip.mirrored):
        raised = (legs.soles(clip.poses)[..., 1].min(axis=-1) > 0.07 * legs.length) & clip.labels.contacts
        for name, members in gaits.items():
            for start, stop in spans(np.isin(clip.labels.gait, members)):
                if stop - start >= SHORTEST and not raised[start:stop].any():
                    motion = Motion(data.skeleton, clip.poses[start:stop], World())
                    found[name].append(_body(motion) | _gait(motion))
    return {name: {key: _median([row[key] for row in rows]) for key in rows[0]} for name, rows in found.items() if rows}


def _median(values: list[float]) -> float:
    known = [value for value in values if np.isfinite(value)]
    return float(np.median(known)) if known else np.nan
