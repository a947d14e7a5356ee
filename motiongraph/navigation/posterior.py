"""The mean and the spread of a style's weights, given a likelihood.

The integral is over fixed Sobol points, so it draws no random numbers and is continuous in the likelihood.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax
from scipy.stats import qmc

from mocap.base.arrays import Floats

# The prior is uniform in asinh(weight / scale): flat up to the size at which a weight begins to change a route, and
# log-uniform beyond. A jump is taken or not, and the safest weight is far from that threshold, so its prior is flat.
PRIOR_SCALES = np.array([0.25, 1, 1, 0.4, 0.4, 40])  # for each of FEATURES
SAMPLES = 2**15  # in each pass
TEMPERING = (16, 4, 1)  # divides the log-likelihood in each pass, so that a narrow peak is not missed
SAMPLED_SPREAD = 4.0  # standard deviations around one pass's mean, that the next samples
PROBE_SPREAD = 1.5  # standard deviations from the mean
MIN_DEVIATION = 1e-3  # keeps a posterior that one sample dominates from having no width


@dataclass(frozen=True, eq=False)
class Posterior:
    mean: Floats  # (features,)
    probes: Floats  # (n, features): each free weight moved up, then down, and the others as far as they vary with it


def posterior(log_likelihood: Callable[[Floats], Floats], limits: Floats) -> Posterior:
    """`log_likelihood` gives (n,) for (n, features) weights. `limits` (2, features) has the least and the most."""
    box = prior = np.arcsinh(limits / PRIOR_SCALES)
    unit_cube = qmc.Sobol(len(PRIOR_SCALES), scramble=False).random(SAMPLES)

    def weights_at(points: Floats) -> Floats:
        return np.clip(PRIOR_SCALES * np.sinh(points), *limits)

    for divisor in TEMPERING:
        points = box[0] + unit_cube * (box[1] - box[0])
        shares = softmax(log_likelihood(weights_at(points)) / divisor)
        mean = shares @ points
        covariance = (points - mean).T * shares @ (points - mean)
        deviations = np.sqrt(covariance.diagonal() + MIN_DEVIATION**2)
        box = np.clip(mean + np.outer([-SAMPLED_SPREAD, SAMPLED_SPREAD], deviations), *prior)
    offsets = PROBE_SPREAD * (covariance / deviations[:, None])[limits[0] < limits[1]]
    return Posterior(weights_at(mean), weights_at(mean + np.vstack([offsets, -offsets])))
