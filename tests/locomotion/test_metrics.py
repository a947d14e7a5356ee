from dataclasses import replace

import numpy as np
import pytest

from locomotion.metrics.courses import courses, perform
from locomotion.metrics.motion import Motion, distances, limb_miss, swing
from locomotion.metrics.scores import capture_scores, score
from locomotion.world.ground import World
from mocap.base import rotations as rot
from mocap.clip import Clip, DataSet, Gait, Labels
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs
from tests.puppets import Puppet, biped, quadruped

TIME = np.arange(360) / 60
either_body = pytest.mark.parametrize("skeleton", [biped(), quadruped()], ids=["two legs", "four legs"])


def statue(skeleton, x=0.0, z=0.0, y=0.0, heading=0.0):
    """The rest pose with its soles on the ground, carried about."""
    rise = skeleton.offsets[0, 1] - Legs(skeleton).soles(skeleton.rest)[..., 1].min()
    root = np.stack([x + 0 * TIME, y + rise + 0 * TIME, z + 0 * TIME], axis=1)
    return skeleton.pose(root, np.repeat(rot.about_y(heading + 0 * TIME)[:, None], len(skeleton), axis=1))


def walker(skeleton, slip=0.0):
    """At 1 m/s each foot is down for 0.6 of each second, where it slides at `slip`, and is then carried 20 cm up."""
    poses = statue(skeleton, z=TIME)
    for index, leg in enumerate(skeleton.roles.legs):
        cycles, phase = np.divmod(TIME + 0.1 + index / len(skeleton.roles.legs) + 1e-9, 1)
        swing = np.clip((phase - 0.6) / 0.4, 0, 1)
        foot = list(leg.chain[2:])
        poses.positions[:, foot, 2] += (cycles + swing - TIME + slip * TIME)[:, None]
        poses.positions[:, foot, 1] += 0.2 * (swing > 0.01)[:, None]
    return poses


def measure(skeleton, poses, world=None):
    return Motion(skeleton, poses, world or World())


@either_body
@pytest.mark.parametrize("slip", [0, 0.07])
def test_skate_is_the_speed_of_planted_feet(skeleton, slip):
    assert measure(skeleton, walker(skeleton, slip)).skate() == pytest.approx(slip, abs=1e-4)


@either_body
def test_footfalls_and_cadence(skeleton):
    motion = measure(skeleton, walker(skeleton))
    assert np.allclose(motion.footfalls().mean(axis=0), 0.6, atol=0.01)
    assert motion.cadence() == pytest.approx(len(skeleton.roles.legs))


@either_body
def test_a_dragged_statue_skates_and_has_no_life(skeleton):
    motion = measure(skeleton, statue(skeleton, x=0.6 * TIME, z=0.8 * TIME))
    assert (motion.skate(), motion.speed(), motion.cadence()) == pytest.approx((1, 1, 0), abs=1e-3)
    assert np.allclose(motion.velocity(), [0.6, 0.8])
    assert measure(skeleton, statue(skeleton, x=TIME, heading=TIME)).liveliness() < 1e-3


def test_liveliness_is_the_mean_speed_of_the_ends():
    poses = statue(biped(), z=TIME)
    poses.positions[:, biped().roles.arms[0].end, 1:] += 0.1 * np.c_[np.cos(5 * TIME), np.sin(5 * TIME)]
    assert measure(biped(), poses).liveliness() == pytest.approx(0.5 / 5, rel=0.01)  # one of hands, feet and head


def test_heights_are_taken_from_the_ground():
    world = World(np.full((2, 2), 3.0))
    assert np.isnan(measure(biped(), statue(biped(), y=3.1), world).skate())
    assert measure(biped(), statue(biped(), y=3.1), world).sink() == 0
    assert measure(biped(), statue(biped(), y=2.96), world).sink() == pytest.approx(0.04, abs=1e-4)


def test_a_pop_is_the_size_of_a_one_frame_slip_and_smooth_motion_has_none():
    poses = statue(biped(), z=0.05 * TIME**3)
    assert measure(biped(), poses).pops().max() < 1e-5
    poses.positions[100, 4, 0] += 0.03
    assert measure(biped(), poses).pops().max() == pytest.approx(0.03, abs=1e-5)


def test_facing_error_wraps():
    motion = measure(biped(), statue(biped(), heading=3 + 0.3 * np.sin(2 * np.pi * TIME)))
    assert motion.facing_error(-3) == pytest.approx(2 * np.pi - 6, abs=1e-3)


def test_the_track_loses_sway_and_keeps_bends():
    radius = 3 + 0.02 * np.sin(2 * np.pi * TIME)
    path = measure(biped(), statue(biped(), x=radius * np.cos(0.4 * TIME), z=radius * np.sin(0.4 * TIME))).path()
    assert np.abs(np.hypot(*path[90:-90].T) - 3).max() < 0.005


def test_distances_are_to_the_line_and_not_to_its_points():
    found = distances(np.array([[2, 0.3], [3.9, 1], [7, 6]]), np.array([[0, 0], [4, 0], [4, 2]]))
    assert np.allclose(found, [0.3, 0.1, 5], atol=1e-3)


def figures(puppet, name):
    course = next(course for course in courses(puppet.skeleton.leg_length) if course.name == name)
    return score(perform(puppet, course), puppet.skeleton, puppet.world)


def test_a_first_order_lag_answers_in_its_known_time():
    found = figures(Puppet(lag=0.4), "turns")
    assert [found[key] for key in ("start_s", "turn_s", "stop_s")] == pytest.approx([0.4 * np.log(5)] * 3, abs=0.03)
    assert found["speed_error_percent"] < 1 and found["facing_error_deg"] < 1


def test_a_sluggard_fails_to_start_and_shows_its_speed_error():
    class Sluggard(Puppet):
        def move(self, command):
            super().move(replace(command, velocity=np.multiply(command.velocity, 0.7)))

    found = figures(Sluggard(), "walk")
    assert np.isnan(found["start_s"]) and found["speed_error_percent"] == pytest.approx(30, abs=0.3)


def test_path_error_is_that_of_the_body():
    class Aside(Puppet):
        def step(self, command):
            pose = super().step(command)
            return Pose(pose.positions + rot.turn(np.array([0.05, 0, 0]), self.heading), pose.rotations)

    assert figures(Aside(stages=4), "path")["path_error_cm"] == pytest.approx(5, abs=0.4)


def test_an_unfinished_path_has_no_error_figure():
    class Stuck(Puppet):
        def move(self, command):
            pass

    assert np.isnan(figures(Stuck(), "path")["path_error_cm"])


def test_a_body_a_quarter_the_size_goes_half_as_fast():
    assert [courses(leg)[2].stretches[1].speed for leg in (0.85, 0.85 / 4)] == [3.0, 1.5]


def test_capture_is_measured_by_gait_and_on_level_ground():
    def clip(poses, gait):
        return Clip("", biped(), poses, 60, Labels(np.tile([True, False], (360, 1)), 0 * TIME, np.full(360, gait)))

    level, raised = clip(statue(biped(), z=0.5 * TIME), Gait.WALK), clip(statue(biped(), y=1), Gait.STAND)
    found = capture_scores(DataSet(biped(), [level, raised, clip(statue(biped(), z=2 * TIME), Gait.TROT)]))
    assert {name: round(row["skate_cm_s"]) for name, row in found.items()} == {"walk": 50, "run": 200}


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_imbalance_is_the_part_of_the_due_lean_that_is_missing(share):
    """A flat, rigid body on a circle at 0.25 g, tilted inwards about its feet."""
    skeleton, due, angle = biped(), np.arctan(0.25), TIME * 0.25 * 9.81 / 3
    radius = 9 / (0.25 * 9.81)
    turns = rot.multiply(rot.about_y(angle), rot.from_vector(np.array([0, 0, -share * due])))
    rest = statue(skeleton).positions[0] * [1, 1, 0]
    places = rot.rotate(turns[:, None], rest) + radius * np.c_[1 - np.cos(angle), 0 * TIME, np.sin(angle)][:, None]
    motion = Motion(skeleton, Pose(places, np.repeat(turns[:, None], len(skeleton), axis=1)), World())
    motion.footfalls = lambda: np.ones((len(TIME) - 1, 2), bool)
    imbalance, bank = motion.balance().mean(axis=0)
    assert imbalance == pytest.approx((1 - share) * due, abs=0.025) and bank == pytest.approx(share, abs=0.1)


def test_swing_and_the_miss_of_a_style_tell_a_walker_from_a_statue(walker_set):
    clip = next(clip for clip in walker_set.clips if clip.name == "turns")
    walking = Motion(clip.skeleton, clip.poses, World()).limbs()
    frozen = Motion(clip.skeleton, clip.poses[np.full(100, 100)], World()).limbs()
    assert swing(frozen) < 1e-5 and 0.15 < swing(walking) < 0.5
    assert limb_miss(walking[240:], walking[:240]) < 0.1 and limb_miss(walking, frozen) > swing(walking)
