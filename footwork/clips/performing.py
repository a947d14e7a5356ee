"""Having a simulated body perform a clip, for `--physics`."""

from pathlib import Path

from footwork.methods import controller_file, gates, kind_of
from mocap.base.errors import FootworkError, at, blaming, warn
from mocap.clip import FPS, Clip
from mocap.pose import Pose
from physanim.performing.performance import MOST_ERROR, Performance
from physanim.performing.search import perform
from physanim.policy_file import KIND, read_policy
from physanim.trained_policy import TrainedPolicy


def read_tracker(name: str) -> TrainedPolicy:
    path = controller_file(name)
    if kind_of(path) != KIND or not (trained := read_policy(path, gates())).general:
        raise FootworkError(at(name, "is no general tracker; use `tracker`, or one from `train physics --track`"))
    return trained


def performed(trained: TrainedPolicy, clip: Clip, source: Path) -> tuple[Pose, str]:
    """A prepared clip as the body performs it, and a line on how near it came."""
    with blaming(source):
        performance = Performance(trained.body, clip)
    attempt = perform(trained, performance.fitted)
    if attempt.fell:
        frame = len(attempt.coordinates)
        second = clip.origin.seconds(frame) if clip.origin else frame / FPS
        raise FootworkError(at(source, f"the simulated body falls at {second:.1f} s, so nothing was written"))
    poses = performance.poses(attempt.coordinates)
    error, drift = 100 * performance.joint_error(poses), 100 * performance.drift(poses)
    if error > 100 * MOST_ERROR * performance.scale:
        warn([at(source, "the simulated body stays up, but cannot follow it closely; look at the result")])
    return poses, f"performed with a mean joint error of {error:.1f} cm, and a drift of {drift:.0f} cm"
