"""Bodies that are not a person or a horse, for the `figures`, and takes in which chosen legs step."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from tests.figures import Bone, biped, both_sides, chain, figure, moved, renamed

FPS = 12


def crawler(pairs, base=True, height=0.2, tips=False):
    """Legs `leg0` to the last, from the front, that rise to a knee and fan out. Each side may share a `base`."""
    bones = chain(None, ["body", "thorax", "head"], [(0, height, z) for z in (-0.2, 0.1, 0.3, 0.42)], 0.03)
    bones |= chain("body", ["abdomen", "sting"], [(0, height, z) for z in (-0.25, -0.6, -0.9)], 0.02)
    if base:
        bones["base.L"] = Bone("body", (0.04, height, 0), (0.08, height, 0), 0.02)
    for leg, fan in enumerate(np.linspace(1, -1, pairs)):
        places = [(0.1, height, 0.12 * fan), (0.38, 0.5, 0.3 * fan), (0.66, 0.3, 0.48 * fan), (0.78, 0.02, 0.56 * fan)]
        names = [f"leg{leg}_{part}.L" for part in "abcd"[: 3 + tips]]
        parent = "base.L" if base else "thorax" if fan > 0 else "body"
        bones |= chain(parent, names, places + [places[-1]] * tips, 0.02)
    return both_sides(bones)


def lizard():
    """Its thighs stick out level."""
    bones = chain(None, ["body", "thorax", "head"], [(0, 0.17, z) for z in (-0.3, 0.25, 0.45, 0.65)], 0.06)
    bones |= chain("body", ["abdomen", "sting"], [(0, 0.17, z) for z in (-0.4, -0.8, -1.2)], 0.02)
    for leg, (parent, z) in enumerate((("thorax", 0.3), ("body", -0.3))):
        places = [(0.06, 0.17, z), (0.28, 0.19, z), (0.33, 0.03, z), (0.35, 0.02, z + 0.06), (0.36, 0.02, z + 0.09)]
        bones |= chain(parent, [f"leg{leg}_{part}.L" for part in "abcd"], places, 0.02)
    return both_sides(bones)


def mech(hands=0.04, stoop=0.0, hip=0.2, bare=False):
    """Its arms hang until the `hands` are at that height, from shoulders that are `stoop` ahead of the hips."""
    trunk = [(0, 0.95, 0), (0, 1.1, stoop / 4), (0, 1.28, stoop / 2), (0, 1.45, stoop)]
    changes = chain(None, ["hips", "spine", "chest"], trunk, 0.1)
    changes |= chain("chest", ["neck", "head"], [(0, y, stoop) for y in (1.48, 1.58, 1.75)], 0.06)
    arm = [(0.03, 1.43), (0.6, 1.43), (0.62, 0.8 + hands / 2), (0.62, hands + 0.18), (0.62, hands)]
    changes |= chain("chest", ["shoulder.L", "upper_arm.L", "forearm.L", "hand.L"], [(*xy, stoop) for xy in arm])
    return biped(changes | {"hips": replace(changes["hips"], end=None)} if bare else changes, hip)


def _turning(before, after):
    return Rotation.concatenate([Rotation.align_vectors(each, before)[0] for each in after])


def stepping(bones, legs, stride=0.3, sunk=0.0, swinging=(), frames=FPS):
    """A second of walking in place, at `stride` / 0.6 m/s. `legs` are (hip, knee, foot) with `.L` names; a foot of None
    is where the last bone ends. The `swinging` joints swing as arms do.
    """
    cycles, turns = np.arange(frames + 1) / frames, {}
    for side, sign in ((".L", 0), (".R", 0.5)):
        for index, names in enumerate(legs):
            hip, knee, foot = (name and name.replace(".L", side) for name in names)
            last = [bone for name, bone in bones.items() if name.startswith(hip[:-3]) and name.endswith(side)][-1]
            start, middle, end = np.array(
                [bones[hip].start, bones[knee].start, bones[foot].start if foot else last.end]
            )
            phase = (cycles + sign + index / 2) % 1
            swing = np.maximum(phase - 0.6, 0) / 0.4
            along = np.where(phase < 0.6, 0.5 - phase / 0.6, swing - 0.5) * stride
            span = end - start + np.c_[0 * along, sunk + 0.25 * abs(stride) * np.sin(np.pi * swing), along]
            upper, lower, reach = *np.linalg.norm([middle - start, end - middle], axis=1), np.linalg.norm(span, axis=1)
            down, line = (upper**2 - lower**2 + reach**2) / (2 * reach), span / reach[:, None]
            out = np.cross(np.cross(end - start, middle - start), line)
            out *= (np.sqrt(upper**2 - down**2) / np.linalg.norm(out, axis=1))[:, None]
            bent = line * down[:, None] + out
            turns |= {hip: _turning(middle - start, bent), knee: _turning(end - middle, span - bent)}
            turns[foot] = Rotation.identity(len(cycles))
        for name in swinging:
            turns[name.replace(".L", side)] = Rotation.from_euler(
                "x", 0.25 * np.cos(2 * np.pi * (cycles + sign))[:, None]
            )
    found = {None: (np.tile([0, -sunk, 0], (len(cycles), 1)), Rotation.identity(len(cycles)))}
    for name, bone in bones.items():
        place, turn = found[bone.parent]
        offset = np.subtract(bone.start, bones[bone.parent].start if bone.parent else 0)
        found[name] = place + turn.apply(offset), turns.get(name, turn)
    del found[None]
    return found


NAMINGS = {
    "named": lambda index, name: name,
    "nameless": lambda index, name: f"Bone.{index:03}",
    "exchanged": lambda index, name: name.translate(str.maketrans("LR", "RL")),
}


def save(path, bones, takes=None, pitch=0, heading=0, naming="named"):
    """Bound `pitch` degrees nose down, which its takes are not, and all turned to a `heading`. Gives the true names, by
    those in the file.
    """
    facing = Rotation.from_euler("y", heading, degrees=True)
    bind = facing * Rotation.from_euler("x", pitch, degrees=True)
    names = {name: NAMINGS[naming](index, name) for index, name in enumerate(bones)}
    takes = {
        title: {
            names[name]: (facing.apply(places), facing * turns * bind.inv()) for name, (places, turns) in take.items()
        }
        for title, take in (takes or {}).items()
    }
    figure(renamed(moved(bones, bind.apply), names.get), takes, FPS).save(path)
    return {new: old for old, new in names.items()}
