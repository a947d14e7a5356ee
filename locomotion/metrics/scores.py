"""The figures of a take, and those of the capture that a controller learned from. Each name ends in its unit."""

from collections.abc import Sequence

import numpy as np

from locomotion.drivers.paths import SETTLE_SECONDS
from locomotion.world.ground import World
from mocap.base.arrays import Floats
from mocap.base.series import spans
from mocap.clip import FPS, STEPPING, DataSet, Gait
from mocap.rig.kinematics.legs import Legs
from mocap.skeleton import Skeleton

from .courses import Course, Take
from .motion import Motion, distances, limb_miss, swing

Figures = dict[str, float]

SETTLING = round(1.5 * FPS)  # frames after a command changes, before the motion counts as steady
SHORTEST = FPS  # frames of one gait that make a stretch of capture worth measuring


def score(take: Take, skeleton: Skeleton, world: World, style_clips: Sequence[Motion] = ()) -> Figures:
    """`style_clips` are those of the course's style, if they are to hand."""
    course, whole = take.course, Motion(skeleton, take.poses, world)
    if course.path is not None:
        travel = slice(SETTLING, -SETTLING - round(SETTLE_SECONDS * FPS))
        errors = distances(whole.path()[travel], course.path) * (100 if take.finished else np.nan)
        pace = Motion(skeleton, take.poses[travel], world).speed() / course.speed
        figures = {"path_error_cm": errors.mean(), "worst_path_error_cm": errors.max()}
        return figures | {"speed_error_percent": 100 * abs(pace - 1)} | _body(whole)
    settled = [
        Motion(skeleton, take.poses[span][SETTLING:], world) if _lasts(span) else None for span in course.spans()
    ]
    steady = Motion(skeleton, take.poses[frames], world) if (frames := steady_frames(course)) else None
    body = _body(steady) | _gait(steady) if steady else _body(whole)
    if course.name == "agile":
        body |= _balance([whole], skeleton)
    if course.style and steady:
        body |= _style(steady.limbs(), [motion.limbs() for motion in style_clips])
    return _obedience(take, whole, settled) | body


def steady_frames(course: Course) -> slice | None:
    """Those in which the body is measured, if not all: the longest stretch, once it has settled."""
    if not course.steady:
        return None
    longest = max(course.spans(), key=lambda span: span.stop - span.start)
    return slice(longest.start + SETTLING, longest.stop) if _lasts(longest) else None


def _balance(motions: list[Motion], skeleton: Skeleton) -> Figures:
    """Of a person. Four legs have a wide base, and need not lean."""
    rows = np.concatenate([np.zeros((0, 2)), *(motion.balance() for motion in motions)])
    if len(skeleton.roles.legs) != 2 or not len(rows):
        return {}
    return {"imbalance_deg": float(np.degrees(rows[:, 0].mean())), "bank_share": _median(rows[:, 1].tolist())}


def _style(limbs: Floats, recorded: list[Floats]) -> Figures:
    figures = {"swing_deg": float(np.degrees(swing(limbs)))}
    if recorded:
        figures["style_miss_deg"] = float(np.degrees(limb_miss(limbs, np.concatenate(recorded))))
    return figures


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


def stretches_of(data: DataSet, gaits: Sequence[Gait], style: str) -> list[Motion]:
    """Those of one style that last long enough, in these gaits on level ground."""
    legs, found = Legs(data.skeleton), []
    for clip in (clip for clip in data.originals if clip.style == style):
        raised = (legs.soles(clip.poses)[..., 1].min(axis=-1) > 0.07 * legs.length) & clip.labels.contacts
        for start, stop in spans(np.isin(clip.labels.gait, gaits)):
            if stop - start >= SHORTEST and not raised[start:stop].any():
                found.append(Motion(data.skeleton, clip.poses[start:stop], World()))
    return found


def usual_speed(motions: Sequence[Motion]) -> float:
    return float(np.median(np.concatenate([motion.speeds() for motion in motions])))


def capture_scores(data: DataSet) -> dict[str, Figures]:
    """For stand, walk, run and each style, the medians over the set's stretches of it; for agile, its hard moments."""
    running: list[Gait] = [gait for gait in STEPPING if gait != Gait.WALK]
    gaits = {"stand": [Gait.STAND], "walk": [Gait.WALK], "run": running}
    found = {name: _medians(stretches_of(data, members, data.styles[0])) for name, members in gaits.items()}
    found["agile"] = _balance(stretches_of(data, STEPPING, data.styles[0]), data.skeleton)
    for style in filter(None, data.styles):
        if motions := stretches_of(data, STEPPING, style):
            limbs = np.concatenate([motion.limbs() for motion in motions])
            first, second = np.array_split(limbs, 2)
            found[f"style {style}"] = {"speed_m_s": usual_speed(motions)} | _style(first, [second]) | _style(limbs, [])
    return {name: figures for name, figures in found.items() if figures}


def _medians(motions: list[Motion]) -> Figures:
    rows = [_body(motion) | _gait(motion) for motion in motions]
    return {key: _median([row[key] for row in rows]) for key in rows[0]} if rows else {}


def _median(values: list[float]) -> float:
    known = [value for value in values if np.isfinite(value)]
    return float(np.median(known)) if known else np.nan
