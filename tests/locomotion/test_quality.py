import numpy as np

from locomotion.analysis.quality import amplitudes, deviations, low_amplitude_cost, outlier_cost


def test_an_outlier_is_odd_for_what_it_does_and_not_for_doing_something_rare():
    rng = np.random.default_rng(0)
    speed = np.r_[rng.uniform(1, 1.5, 9000), rng.uniform(4, 4.5, 600)]  # more rows than are taken as examples
    poses = np.outer(speed, [1, -2, 0.5]) + rng.normal(0, 0.02, (len(speed), 3))
    limping = rng.random(len(speed)) < 0.05
    poses[limping, 1] += 0.3
    cost = outlier_cost(deviations(poses, speed[:, None], 24))
    assert cost[limping].min() > 5 > cost[~limping].max() and np.median(cost[~limping & (speed > 3)]) < 1.5


def test_half_the_swing_costs_the_logarithm_of_two_within_its_kind_alone():
    swing = np.repeat([0.8, 0.8, 0.4, 0.8, 0.2, 0.2], 300)
    points = np.zeros((len(swing), 6, 3))  # two hips, ankles and wrists
    points[:, 2:4, 1] = -1
    points[:, 4:, 2] = (swing / 2 * np.sin(np.arange(len(swing)) * 2 * np.pi / 60))[:, None]
    cost = low_amplitude_cost(amplitudes(points, legs=2), np.repeat([0, 1], [1200, 600]))
    np.testing.assert_allclose(cost[150::300], [0, 0, np.log(2), 0, 0, 0], atol=0.03)
