"""BVH files of a made-up person whose footsteps are known. It shares no code with Footwork, so it can judge it.

Footprints are laid along a path, and the legs are solved to reach them. Inside, it is in metres with Y up.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, minimum_filter1d
from scipy.spatial.transform import Rotation

from tests.rigs import PARTS, PLAIN, Rig, dressed

RATE = 240  # of the curves that frames are taken from
RUNNING = 2.2  # m/s, above which the feet leave the ground
# A script is a list of (seconds, metres a second, radians a second to the left).
WALK = [(5, 1.3, 0)]
RUN = [(4, 3.2, 0)]
STAND = [(2, 0, 0)]
TOUR = [(1.5, 0, 0), (2.5, 1.2, 0), (2, 1.2, 0.7), (3, 3.2, 0), (2, 1.2, -0.5), (2, 0, 0)]
UPS = {"Y": (0, 0, 0), "Z": (90, 0, 0), "X": (0, 0, -90), "-Y": (180, 0, 0), "-Z": (-90, 0, 0)}
TIPS = {"toe": (0, 0, 0.06), "ankle": (0, -0.05, 0.14), "finger": (0, 0, 0.02)}
NAMINGS = {
    "usual": PLAIN,
    "mixamo": Rig("mixamorig:{Side}{}", "UpLeg Leg Foot ToeBase Arm ForeArm Hand HandIndex1"),
    "anatomical": Rig("{Side}{}", "Hip Knee Ankle Toe Shoulder Elbow Wrist Finger"),
    "unreal": Rig("{}_{s}", "thigh calf foot ball upperarm lowerarm hand index_01"),
    "daz": Rig("{s}{}", "Thigh Shin Foot Toe Shldr ForeArm Hand Index1"),
    "meaningless": Rig(None),
}


@dataclass(frozen=True)
class Truth:
    """Frames are the file's, less an added T-pose. Pairs are left, then right."""

    names: dict[str, str]  # the file's name for "hips", "head", "left knee" and so on
    time: np.ndarray
    places: dict[str, np.ndarray]  # (frames, 3) by the same keys: metres, Y up, over a level floor at zero
    contacts: np.ndarray  # (frames, 2)
    gait: np.ndarray  # (frames,) of "stand", "walk" or "run"
    landings: list[tuple[float, int]]  # seconds, and which foot
    leg_length: float


def _turn(axis, angles):
    return Rotation.from_rotvec(np.multiply.outer(angles, np.eye(3)["xyz".index(axis)]))


def _ease(share):
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)


def _noise(shape, sigma_frames, seed):
    """Of standard deviation 1."""
    white = np.random.default_rng(seed).normal(size=shape)
    noise = gaussian_filter1d(white, sigma_frames, axis=0) if sigma_frames else white
    return noise / noise.std()


def _body(size, thigh, spine, toes, arms):
    """Each joint's parent and offset in a T-pose that faces +Z, in depth-first order."""
    body = {"hips": (None, (0, 0, 0))}

    def chain(parent, side, parts, offsets):
        for part, (x, y, z) in zip(parts, offsets, strict=False):
            body[f"{side} {part}"] = parent, (x if side == "left" else -x, y, z)
            parent = f"{side} {part}"

    for side in ("right", "left"):
        offsets = [(0.09, -0.06, 0), (0, -thigh, 0), (0, thigh - 0.85, 0), (0, -0.05, 0.14)]
        chain("hips", side, PARTS[: 4 if toes else 3], offsets)
    chest = "hips"
    for index in range(spine):
        body[f"spine{index}"], chest = (chest, (0, 0.34 / spine, 0)), f"spine{index}"
    body |= {"neck": (chest, (0, 0.17, 0)), "head": ("neck", (0, 0.1, 0))}
    for side in ("left", "right") if arms else ():
        chain(chest, side, PARTS[4:], [(0.18, 0.1, 0), (0.28, 0, 0), (0.25, 0, 0), (0.08, 0, 0)])
    return {joint: (parent, size * np.array(offset, float)) for joint, (parent, offset) in body.items()}


def _swings(time, pace, size):
    """The (lift, landing, foot) of every step."""
    swings, edges = [], np.flatnonzero(np.diff(np.r_[False, pace > 0.05, False]))
    for start, stop in zip(time[edges[::2]], time[edges[1::2] - 1], strict=True):
        landing, foot = start + 0.45, 1
        while True:
            speed = np.interp(landing - 0.2, time, pace)
            step = np.sqrt(size) * (0.36 if speed > RUNNING else np.interp(speed, [0.4, 2], [0.62, 0.42]))
            free = swings[-2][1] + 0.2 * size if len(swings) > 1 else -np.inf
            swings.append((max(landing - step * (1.36 if speed > RUNNING else 0.78), free), landing, foot))
            if landing > stop:
                break
            speed = np.interp(landing, time, pace)
            landing += np.sqrt(size) * (0.36 if speed > RUNNING else np.interp(speed, [0.4, 2], [0.62, 0.42]))
            foot = 1 - foot
    return swings


def _foot(time, path, heading, pace, swings, aside, size, ground):
    """One foot's ankle and rotation, and whether it is down. It rolls onto its ball before each swing."""
    lifts = [lift for lift, _ in swings[1:]] + [np.inf]
    middles = [time[0]] + [0.6 * landing + 0.4 * lift for (_, landing), lift in zip(swings, lifts, strict=False)]
    at = np.minimum(np.searchsorted(time, middles), len(time) - 1)
    prints = path[at] + _turn("y", heading[at]).apply([aside, 0.02 * size, 0.14 * size])
    prints[:, 1] += ground(prints[:, 2])
    ball, yaw = np.tile(prints[0], (len(time), 1)), np.full(len(time), heading[0])
    pitch, down = np.zeros(len(time)), np.ones(len(time), bool)
    for index, (lift, landing) in enumerate(swings):
        share, speed = np.clip((time - lift) / (landing - lift), 0, 1), np.interp(lift, time, pace)
        ball += _ease(share)[:, None] * (prints[index + 1] - prints[index])
        ball[:, 1] += size * (0.05 + 0.02 * speed**2) * np.sin(np.pi * share) ** 1.5
        yaw += _ease(share) * (heading[at[index + 1]] - heading[at[index]])
        pitch += min(0.1 + 0.5 * speed, 0.7) * (_ease((time - lift + 0.15) / 0.25) - _ease(2 * share - 0.7))
        down &= (time < lift) | (time >= landing)
    turn = _turn("y", yaw) * _turn("x", pitch)
    return ball - turn.apply([0, -0.05 * size, 0.14 * size]), turn, down


def _leg(hip, ankle, facing, thigh, shin):
    """World rotations of thigh and shin, by the law of cosines, with the knee forward."""
    x, y, z = facing.inv().apply(ankle - hip).T
    span = np.minimum(np.sqrt(x * x + y * y + z * z), 0.999 * (thigh + shin))
    aim = facing * _turn("z", np.arctan2(x, -y)) * _turn("x", np.arctan2(-z, np.hypot(x, y)))
    at_hip = np.arccos((thigh**2 + span**2 - shin**2) / (2 * thigh * span))
    at_ankle = np.arccos((shin**2 + span**2 - thigh**2) / (2 * shin * span))
    return aim * _turn("x", -at_hip), aim * _turn("x", at_ankle)


def _motion(script, body, size, ground, arms, stoop):
    """At RATE, from before the script until after it: time, hips, world rotations, contacts, speed, and swings."""
    ends = np.cumsum([seconds for seconds, _, _ in script])
    time = np.arange(-3 * RATE, (ends[-1] + 3) * RATE) / RATE
    wanted = np.array(script, float)[np.minimum(np.searchsorted(ends, time), len(ends) - 1), 1:]
    wanted[(time < -2.3) | (time > ends[-1] + 2)] = 0
    pace, turning = gaussian_filter1d(wanted, 0.2 * RATE, axis=0).T
    heading = np.cumsum(turning) / RATE
    facing = _turn("y", heading)
    path = np.cumsum(facing.apply([0, 0, 1]) * pace[:, None], axis=0) / RATE
    path -= path[3 * RATE]
    swings, sides = _swings(time, pace, size), (("left", 1), ("right", -1))
    feet = [
        _foot(
            time,
            path,
            heading,
            pace,
            [swing[:2] for swing in swings if swing[2] == foot],
            0.09 * size * sign,
            size,
            ground,
        )
        for foot, (_, sign) in enumerate(sides)
    ]
    contacts = np.stack([down for *_, down in feet], axis=1)
    height = size * (0.97 - 0.1 * _ease(pace - RUNNING + 0.5) * (0.5 + contacts.any(axis=1)))
    height += gaussian_filter1d(ground(path[:, 2] + 0.14 * size), 0.2 * RATE)
    for (side, _), (ankle, _, down) in zip(sides, feet, strict=True):
        away = np.linalg.norm((path + facing.apply(body[f"{side} hip"][1]) - ankle)[:, ::2], axis=1)
        highest = ankle[:, 1] + np.sqrt(np.maximum((0.835 * size) ** 2 - away**2, 0)) + 0.06 * size
        height = np.minimum(height, np.where(down | (pace < RUNNING), highest, np.inf))
    hips = path + np.outer(gaussian_filter1d(minimum_filter1d(height, 21), 8), [0, 1, 0])
    turns = {
        joint: facing * _turn("x", (0.05 * pace + stoop * _ease(pace / 0.1)) * (joint != "hips")) for joint in body
    }
    ahead = gaussian_filter1d(facing.inv().apply(feet[0][0] - feet[1][0])[:, 2] / size, 8)
    for (side, sign), (ankle, foot, _) in zip(sides, feet, strict=True):
        bones = (-body[f"{side} {part}"][1][1] for part in ("knee", "ankle"))
        thigh, shin = _leg(hips + facing.apply(body[f"{side} hip"][1]), ankle, facing, *bones)
        arm = facing * _turn("x", 0.5 * sign * ahead) * _turn("z", -1.4 * sign)
        forearm = arm * _turn("y", -sign * (0.25 + 0.3 * pace))
        if arms == "held out":
            arm = forearm = facing * _turn("y", -1.5 * sign)
        if arms == "waving":  # both come up over the head, for a third of each 1.7 s
            arm = forearm = facing * _turn("z", sign * (2.6 * np.maximum(np.sin(3.7 * time), 0) ** 2 - 1.4))
        limbs = (thigh, shin, foot, foot, arm, forearm, forearm, forearm)
        turns |= {f"{side} {part}": turn for part, turn in zip(PARTS, limbs, strict=True)}
    return time, hips, turns, contacts, pace, swings


def _rest(body, rest):
    """How each joint is turned from the T-pose when all of the file's angles are zero."""
    turns = dict.fromkeys(body, Rotation.identity())
    for index, joint in enumerate(body):
        side, _, part = joint.partition(" ")
        if joint == "origin":
            continue
        if rest == "A" and part:
            turns[joint] = _turn("z", (0.35 if part in PARTS[:4] else -0.8) * (1 if side == "left" else -1))
        elif rest == "scrambled":
            turns[joint] = Rotation.from_rotvec(1.5 * np.sin(index * np.array([1.0, 2.3, 3.7]) + 1))
    return turns


def _hierarchy(joint, body, names, offsets, moving):
    parent, children = body[joint][0], [child for child in body if body[child][0] == joint]
    channels = "6 Xposition Yposition Zposition" if joint in moving else "3"
    lines = [f"{'JOINT' if parent else 'ROOT'} {names[joint]}", "{"]
    lines += [
        "OFFSET {:.6f} {:.6f} {:.6f}".format(*offsets[joint]),
        f"CHANNELS {channels} Zrotation Xrotation Yrotation",
    ]
    for child in children:
        lines += _hierarchy(child, body, names, offsets, moving)
    if not children:
        lines += ["End Site", "{", "OFFSET {:.6f} {:.6f} {:.6f}".format(*offsets[joint, "tip"]), "}"]
    return [*lines, "}"]


def write_walker(
    path, script=TOUR, *, unit=0.01, up="Y", fps=60, stated_fps=None, size=1.0, thigh=0.43, spine=2, toes=True,
    arms=True, floor=0.0, tilt=0.0, naming="usual", rest="T", t_pose=False, glitches=(), rig=None, relative=False,
    in_place=False, ground=np.zeros_like, noise=0.0, noise_seconds=0.06, shake=0.0, drift=None, bank=0.0,
    stoop=0.0,
):  # fmt: skip
    """Write a BVH file, and give the Truth about it.

    unit: metres in one of the file's. stated_fps: what the header says in place of `fps`. thigh: of a leg of 0.85.
    floor: its height in metres. tilt: its rise per metre along +Z. rest: "T", "A" or "scrambled".
    t_pose: add one before the take. glitches: (frame, joint) pairs at which a joint is thrown about for one frame.
    arms: True, False, "held out" or "waving". stoop: radians by which the trunk bends forwards, or backwards.
    rig: a Rig, in place of `naming`. relative: the hips move from their OFFSET.
    in_place: leave the travel out of the file. ground: heights by z. noise: degrees by which every angle wanders.
    shake: metres by which the root does. noise_seconds: how much both are smoothed. drift: the root's error by time.
    bank: the floor's rise per metre along +X.
    """
    plain, rig = _body(size, thigh, spine, toes, arms), rig or NAMINGS[naming]
    time, hips, turns, contacts, pace, swings = _motion(script, plain, size, ground, arms, stoop)
    seconds = sum(part[0] for part in script)
    taken = 3 * RATE + np.rint(np.arange(round(seconds * fps) + 1) * RATE / fps).astype(int)
    places, turns = {"hips": hips[taken]}, {joint: turns[joint][taken] for joint in plain}
    for joint, (parent, offset) in list(plain.items())[1:]:
        places[joint] = places[parent] + turns[parent].apply(offset)

    body, names, leaders = dressed(plain, rig)
    resting, axes = _rest(body, rest), Rotation.from_euler("xyz", UPS[up], degrees=True)
    slope = _turn("z", np.arctan(bank)) * _turn("x", -np.arctan(tilt))
    still, standing = Rotation.identity(len(taken)), np.array([0, 0.98 * size, 0])
    world = {j: slope * turns[lead] if (lead := leaders.get(j, j)) in turns else still for j in body}
    root = slope.apply(places["hips"] * [not in_place, 1, not in_place]) + np.array([0, floor, 0]) - relative * standing
    root += shake * _noise(root.shape, noise_seconds * fps, 1) + (drift(time[taken]) if drift else 0)
    if t_pose:
        root = np.vstack([standing, root])
        world = {joint: Rotation.concatenate([Rotation.identity(), world[joint]]) for joint in body}
    world = {joint: axes * world[joint] * resting[joint].inv() * axes.inv() for joint in body}
    local = [world[parent].inv() * world[joint] if parent else world[joint] for joint, (parent, _) in body.items()]
    angles = np.stack([turn.as_euler("ZXY", degrees=True, suppress_warnings=True) for turn in local], axis=1)
    angles += noise * _noise(angles.shape, noise_seconds * fps, 0)
    for frame, joint in glitches:
        angles[frame + t_pose, list(body).index(joint)] += (70, 40, -60)

    offsets = {j: (axes * resting[parent or j]).apply(offset) / unit for j, (parent, offset) in body.items()}
    for j in body:
        tip = size * np.array(TIPS.get(j.split()[-1], (0, 0.01 if j in leaders else 0.1, 0)))
        offsets[j, "tip"] = (axes * resting[j]).apply(tip) / unit
    offsets["hips"] = axes.apply(standing * relative) / unit
    moving = {j: np.tile(offsets[j], (len(root), 1)) for j in body if rig.positions or j == "origin"}
    moving["hips"] = axes.apply(root) / unit
    for side in ("left", "right") if rig.targets else ():
        moving[f"ik_foot_{side[0]}"] = (axes * resting["ik_foot_root"]).apply(places[f"{side} ankle"]) / unit
    rows = np.hstack([np.c_[moving[j], angles[:, n]] if j in moving else angles[:, n] for n, j in enumerate(body)])
    head = ["HIERARCHY", *_hierarchy(next(iter(body)), body, names, offsets, moving), "MOTION", f"Frames: {len(rows)}"]
    np.savetxt(path, rows, "%.4f", header="\n".join([*head, f"Frame Time: {1 / (stated_fps or fps):.7f}"]), comments="")
    gait = np.select([pace[taken] > RUNNING, pace[taken] > 0.05], ["run", "walk"], "stand")
    landings = [(landing, foot) for _, landing, foot in swings if 0 < landing < seconds]
    return Truth({j: names[j] for j in plain}, time[taken], places, contacts[taken], gait, landings, 0.85 * size)


def write_folder(folder):
    """Half a minute of standing, walking, turning and running, in four files. Gives each one's Truth by its stem."""
    scripts = {
        "tour": TOUR,
        "stroll": [(1.2, 0, 0), (3, 0.7, 0), (2, 0.9, -0.9), (1.8, 0, 0)],
        "turns": [(2, 1.4, 1.0), (2, 1.4, -1.0), (2, 1.6, 0)],
        "jog": [(2, 2.8, 0), (2, 3.2, 0.5)],
    }
    folder.mkdir(parents=True, exist_ok=True)
    return {name: write_walker(folder / f"{name}.bvh", script, fps=30) for name, script in scripts.items()}
