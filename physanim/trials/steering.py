"""The trials of a steered body. None of their ground is any that it trained on."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import uniform_filter1d

from locomotion.command import Command
from locomotion.metrics.scores import Figures
from locomotion.world.ground import CELL, World
from locomotion.world.terrain import load_terrain
from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats, Ints
from mocap.clip import FPS, Clip
from physanim.controllers.tracking import TrackingController
from physanim.humanoid.body import FEET
from physanim.humanoid.geometry import sole_corners
from physanim.humanoid.state import TILT
from physanim.tracking.planners.reference import ReferenceRecorder, joined
from physanim.tracking.tracker import Tracker
from physanim.trained_policy import TrainedPolicy

from .episodes import NUDGE, SECONDS, directions, run, successes

WALK = 1.3  # m/s
# Speeds and headings in degrees, held for five seconds each.
STEERING = ((0, 0), (1.3, 0), (1.3, 90), (1.3, -90), (0, 0), (3, -90), (3, 180), (0.9, 135), (0, 0))
ON_COURSE = np.radians(15)
SLOPE = np.radians(10)
PUSHES, FELLING_PUSH = (200, 250), 1000  # newtons
STEPS, RISE, TREAD, LANDING = 6, 0.12, 0.5, 1.5  # of the stairs, in metres
DEEPEST = 0.02  # metres that a foot may go into them
CROSSING = 10.0  # metres
PRESET_CROSSING, SLOWEST_CROSSING = 13.5, 0.65  # metres up and down the `stairs` preset; and m/s
GET_UP_SECONDS = 6
MOVES, HOLD = 3, 4 * FPS  # turns on the spot or strafes in an episode, and the frames for each
MOST_WANDER = 0.5  # metres
STRAFING_SPEEDS = (0.3, 0.8)  # m/s


def _settling(good: Bools) -> Floats:
    """(count,): the seconds until `good` (frames, count) first holds for half a second."""
    held = sliding_window_view(good, FPS // 2, axis=0).all(axis=-1)
    return np.where(held.any(axis=0), held.argmax(axis=0), len(good)) / FPS


def steering(trained: TrainedPolicy, count: int) -> Figures:
    """Each episode keeps its own time. A figure is its worst command's, and nine in ten episodes are within it."""
    controller = TrackingController(trained, World(), count)
    places = []
    hold = 5 * FPS
    wanted = np.array([rot.turn(np.array([0.0, speed]), np.radians(heading)) for speed, heading in STEERING])
    late = np.random.default_rng(1).integers(FPS // 2, size=count)
    shifts = np.cumsum(np.tile(late, (len(wanted), 1)), axis=0)  # so that the commands fall on every part of a stride
    changes = hold * np.arange(len(wanted))[:, None] + shifts - late
    down = run(
        controller,
        hold * (len(wanted) - 1) + int(shifts.max()) + 2 * FPS,
        lambda frame: Command(wanted[(frame >= changes).sum(axis=0) - 1]),
        NUDGE,
        lambda _: places.append(controller.position),
    )
    travel = np.gradient(uniform_filter1d(np.array(places), FPS // 2, axis=0, mode="nearest"), axis=0) * FPS
    found: dict[str, list[Floats]] = {"speed_error_percent": [], "start_time_s": [], "turn_time_s": []}
    for row in np.flatnonzero(wanted.any(axis=1)):
        speed = STEERING[row][0]
        own = travel[changes[row] + np.arange(hold)[:, None], np.arange(count)]
        actual = rot.length(own)[..., 0]
        under_way = (own @ wanted[row] > np.cos(ON_COURSE) * speed * actual) & (actual > speed / 2)
        found["turn_time_s" if wanted[row - 1].any() else "start_time_s"].append(_settling(under_way))
        steady = own[2 * FPS : -FPS // 4].mean(axis=0)
        found["speed_error_percent"].append(100 * rot.length(steady - wanted[row])[:, 0] / speed)
    worst = {name: float(np.percentile(np.max(each, axis=0), 90)) for name, each in found.items()}
    return successes(~down.any(axis=0)) | worst


def _moves(controller: TrackingController, command: Callable[[Ints], Command]) -> tuple[Bools, Floats, Floats]:
    """Who fell; and the places (MOVES, HOLD, count, 2) and pelvis headings at each frame of each move.

    `command` takes each body's move, which is 0 for the stand before them. Each body keeps its own time.
    """
    count = controller.count
    starts = np.random.default_rng(2).integers(FPS, 2 * FPS, count)
    rows = []

    def watch(frame: int) -> None:
        rows.append(np.c_[controller.position, controller.heading + controller.states[:, TILT][:, 1]])

    def moves(frame: int) -> Command:
        return command(np.minimum((frame - starts) // HOLD + 1, MOVES))

    down = run(controller, 2 * FPS + MOVES * HOLD, moves, NUDGE, watch)
    own = np.array(rows)[starts + np.arange(MOVES * HOLD).reshape(MOVES, HOLD, 1), np.arange(count)]
    return down.sum(axis=0) > 0, own[..., :2], own[..., 2]


def turning_on_the_spot(trained: TrainedPolicy, count: int) -> Figures:
    """By 30° to 180° either way. Each must end facing as asked, and stay within MOST_WANDER of where it began."""
    rng = np.random.default_rng(1)
    turns = rng.uniform(np.pi / 6, np.pi, (MOVES, count)) * rng.choice([-1, 1], (MOVES, count))
    facings = np.cumsum(np.r_[np.zeros((1, count)), turns], axis=0)
    controller = TrackingController(trained, World(), count)
    fell, places, headings = _moves(controller, lambda move: Command((0, 0), facings[move, np.arange(count)]))
    wander = rot.length(places - places[:, :1]).max(axis=(0, 1, 3))
    turned = (np.abs(rot.wrap(headings[:, -1] - facings[1:])) < ON_COURSE).all(axis=0)
    return successes(~fell & turned & (wander <= MOST_WANDER)) | {"wander_cm": 100 * float(wander.max())}


def strafing(trained: TrainedPolicy, count: int) -> Figures:
    """From any way straight into any other. The error is the mean, of the velocity in each strafe's last 2.5 s."""
    rng = np.random.default_rng(1)
    wanted = np.array([directions(rng, count) * rng.uniform(*STRAFING_SPEEDS, (count, 1)) for _ in range(MOVES + 1)])
    wanted[0] = 0
    controller = TrackingController(trained, World(), count)
    fell, places, _ = _moves(controller, lambda move: Command(wanted[move, np.arange(count)], 0))
    settled = 3 * FPS // 2
    velocities = (places[:, -1] - places[:, settled - 1]) * FPS / (HOLD - settled)
    errors = rot.length(velocities - wanted[1:]) / rot.length(wanted[1:])
    return successes(~fell) | {"speed_error_percent": 100 * float(errors.mean())}


def hills(trained: TrainedPolicy, count: int) -> Figures:
    """Ridges four metres up and four down, crossed at a walk in every direction."""
    across = np.arange(-300, 301) * CELL
    ridges = np.maximum(np.abs((across + 4) % 8 - 4), 0.5) * np.tan(SLOPE)
    controller = TrackingController(trained, World(np.tile(ridges[:, None], len(across))), count)
    ways = directions(np.random.default_rng(1), count)
    return successes(~run(controller, SECONDS * FPS, lambda _: Command(WALK * ways), 0).any(axis=0))


def _crossed(controller: TrackingController, ways: Floats, watch: Callable[[int], None] | None = None) -> Bools:
    start = controller.position
    fell = run(controller, round(1.75 * CROSSING / WALK * FPS), lambda _: Command(WALK * ways), 0, watch).any(axis=0)
    return ~fell & (rot.dot(controller.position - start, ways)[:, 0] > CROSSING)


def stairs(trained: TrainedPolicy, count: int) -> Figures:
    """Up a flight, over a landing and down another. Depths are of the soles' corners, square to the ground."""
    from_middle = np.abs(np.arange(-100, 101) * CELL) - CELL / 2
    steps = np.clip(STEPS - np.ceil((from_middle - LANDING / 2) / TREAD), 0, STEPS)
    world = World(np.tile(RISE * steps[:, None], len(steps)))
    controller = TrackingController(trained, world, count)
    rng = np.random.default_rng(1)
    headings = rng.uniform(-0.2, 0.2, count)
    controller.reset(np.c_[rng.uniform(-2, 2, count), rng.uniform(-6, -5, count)], headings)
    least, most = sole_corners(trained.body)
    corners = [[x, a[1], z] for a, b in zip(least, most, strict=True) for x in (a[0], b[0]) for z in (a[2], b[2])]
    table = trained.body.linkage.point_table(np.repeat(FEET, 4).tolist(), np.array(corners))
    depths = []

    def watch(frame: int) -> None:
        points = trained.body.linkage.points(controller.coordinates, table)
        along = np.linspace(-2 * DEEPEST, 2 * DEEPEST, 17)
        below = world.height(points[:, :, None, ::2] + np.outer(along, [0, 1])) - points[..., 1:2]
        depths.append(np.where(below[..., len(along) // 2] > 0, np.hypot(below, along).min(axis=2), 0).max(axis=1))

    crossed = _crossed(controller, rot.turn(np.array([0.0, 1.0]), headings), watch)
    deepest = np.max(depths, axis=0)
    return successes(crossed & (deepest <= DEEPEST)) | {"foot_depth_cm": 100 * float(np.percentile(deepest, 90))}


def stairs_preset(trained: TrainedPolicy, count: int) -> Figures:
    """Up seven steps of 15 by 40 cm, over a landing and down again, up to 20° off square."""
    controller = TrackingController(trained, load_terrain("stairs"), count)
    rng = np.random.default_rng(1)
    headings = rng.uniform(-0.35, 0.35, count)
    controller.reset(rng.uniform(-1, 1, (count, 2)), headings)
    ways = rot.turn(np.array([0.0, 1.0]), headings)
    frames = round(PRESET_CROSSING / SLOWEST_CROSSING * FPS)
    down = run(controller, frames, lambda _: Command(WALK * ways * (controller.position[:, 1:] < PRESET_CROSSING)), 0)
    return successes(~down.any(axis=0) & (controller.position[:, 1] >= PRESET_CROSSING))


def _scattered(trained: TrainedPolicy, terrain: str, count: int) -> tuple[TrackingController, Floats]:
    """At random places, and the random ways that they face."""
    controller = TrackingController(trained, load_terrain(terrain), count)
    rng = np.random.default_rng(1)
    ways = directions(rng, count)
    controller.reset(rng.uniform(-15, 15, (count, 2)), np.arctan2(*ways.T))
    return controller, ways


def rocks(trained: TrainedPolicy, count: int) -> Figures:
    return successes(_crossed(*_scattered(trained, "rocks", count)))


def push(trained: TrainedPolicy, newtons: float, speed: float, count: int) -> Figures:
    down = run(TrackingController(trained, World(), count), 8 * FPS, lambda _: Command((0, speed)), newtons)
    return successes(~down.any(axis=0))


def getting_up(trained: TrainedPolicy, terrain: str, count: int) -> Figures:
    """Half walk and half stand, until a push fells them. From its time on, each must stay up for two seconds."""
    controller, ways = _scattered(trained, terrain, count)
    velocities = WALK * ways * (np.arange(count) % 2)[:, None]
    down = run(
        controller, (8 + GET_UP_SECONDS) * FPS, lambda _: Command(velocities), FELLING_PUSH * trained.body.size**3
    )
    down = down[:, down.any(axis=0)]
    fell = down.argmax(axis=0)
    up = ~sliding_window_view(down, 2 * FPS, axis=0).any(axis=-1) & (np.arange(len(down) - 2 * FPS + 1)[:, None] > fell)
    seconds = (np.where(up.any(axis=0), up.argmax(axis=0), len(down)) - fell) / FPS
    return successes(seconds <= GET_UP_SECONDS) | {"get_up_s": float(np.median(seconds))}


def clips(trained: TrainedPolicy, tried: list[Clip]) -> Figures:
    count = len(tried)
    skip = trained.parameters.frame_skip
    tracker = Tracker(trained.body, trained.parameters.tracking, skip, World(), count)
    recorder = ReferenceRecorder(trained.body, tracker.parameters.mirror_lift)
    reference = joined([recorder.from_clip(clip) for clip in tried])
    ends = np.flatnonzero(reference.remaining == 0)
    frames = np.r_[0, ends[:-1] + 1]
    fell = np.zeros(count, bool)
    tracker.start(np.arange(count), reference.states[frames], np.zeros((count, 2)), np.zeros(count))
    while (frames < ends).any():
        coming = reference.states[np.minimum(frames[:, None] + np.arange(tracker.horizon + 1), ends[:, None])]
        tracker.act(trained.policy.act(tracker.observe(coming[:, tracker.observed_frames], reference.mirror[frames])))
        tracker.advance(coming[:, 1 : skip + 1])
        fell |= tracker.fallen(tracker.errors(coming[:, skip])) & (frames < ends)
        frames = np.minimum(frames + skip, ends)
    return successes(~fell) | {"clips": len(tried)}
