"""The trial of a general tracker."""

import numpy as np

from locomotion.metrics.scores import Figures
from mocap.base.errors import FootworkError
from mocap.clip import Clip, DataSet
from physanim.performing.performance import MOST_ERROR, Performance
from physanim.performing.search import perform
from physanim.performing.training_set import upright_clips
from physanim.trained_policy import TrainedPolicy


def unseen_clips(trained: TrainedPolicy, data: DataSet | None) -> dict[str, Figures]:
    """A clip counts if it is performed to its end, within MOST_ERROR. The errors are of those that reach their end."""
    if data is None:
        raise FootworkError("holds no clips to be tried on; give a data set as --data")
    clips = [clip for clip in upright_clips(data) if clip.name not in trained.about["clips"]]
    if not clips:
        raise FootworkError("was trained on every upright clip of the data set; give one with others")
    errors, drifts, searches = np.array([_tried(trained, clip) for clip in clips]).T

    def figures(ended: np.ndarray) -> Figures:
        found = {"success_percent": 100 * float(np.mean(ended & (errors < MOST_ERROR))), "clips": len(clips)}
        means = {"joint_error_cm": errors, "drift_cm": drifts}
        return found | {
            name: 100 * float(each[ended].mean()) if ended.any() else np.nan for name, each in means.items()
        }

    ended = np.isfinite(errors)
    return {"unseen clips": figures(ended), "unseen clips, needing no search": figures(ended & (searches == 0))}


def _tried(trained: TrainedPolicy, clip: Clip) -> tuple[float, float, int]:
    performance = Performance(trained.body, clip)
    attempt = perform(trained, performance.fitted)
    if attempt.fell:
        return np.inf, np.inf, attempt.searches
    poses = performance.poses(attempt.coordinates)
    return performance.joint_error(poses), performance.drift(poses), attempt.searches
