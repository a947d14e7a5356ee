"""Reading glTF animations as clips."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError, at, printable, shown
from mocap.base.numerals import MAX_VALUE
from mocap.clip import FPS, Clip
from mocap.formats.limits import check_length
from mocap.formats.rates import frame_count, keyed_rate
from mocap.pose import Pose

from .animations import Channel
from .armature import Armature
from .document import Document, as_damage
from .transforms import PARTS, composed, decomposed

LEAST_CHANGE = 0.02  # of a scale or a morph target, for it to show


@dataclass(frozen=True, eq=False)
class _Curve:
    times: Floats  # (keys,)
    values: Floats  # (keys, width) or, for a spline, (keys * 3, width): the tangent in, the value and the tangent out
    interpolation: str
    turns: bool  # whether the values are rotations

    @property
    def keyed(self) -> Floats:
        """(keys, width): the values, without tangents."""
        return self.values[1::3] if self.interpolation == "CUBICSPLINE" else self.values

    def at(self, times: Floats) -> Floats:
        if self.interpolation != "CUBICSPLINE" and (self.values == self.values[0]).all():
            return self.values[:1]
        # A frame that falls on a key takes that key, though float32 may have put the key a little later.
        before = np.searchsorted(self.times, times + 1e-5 + 2e-7 * np.abs(times), "right") - 1
        before, after = np.maximum(before, 0), np.minimum(before + 1, len(self.times) - 1)
        span = (self.times[after] - self.times[before])[:, None]
        share = np.clip((times - self.times[before])[:, None] / np.where(span > 0, span, np.inf), 0, 1)
        if self.interpolation == "STEP" or (self.interpolation == "LINEAR" and share.max() < 1e-5):
            return self.values[before]
        if self.interpolation == "CUBICSPLINE":
            (_, start, leaving), (arriving, end, _) = (
                self.values.reshape(len(self.times), 3, -1)[key].swapaxes(0, 1) for key in (before, after)
            )
            tangents = span * share * (1 - share) * ((1 - share) * leaving - share * arriving)
            return start + (end - start) * share * share * (3 - 2 * share) + tangents
        start, end = self.values[before], self.values[after]
        if not self.turns:
            return start + (end - start) * share
        return rot.multiply(start, rot.from_vector(share * rot.to_vector(rot.multiply(rot.inverse(start), end))))


_Take = dict[Channel, _Curve]


def read_animation(armature: Armature, name: str | None = None) -> Clip:
    """The animation of that name, or else the longest. With none, the skeleton and no frames."""
    path, skeleton = armature.document.path, armature.skeleton
    names, takes = _takes(armature)
    listed = ", ".join(shown(names[index]) for index in list(takes)[:12]) + ", ..." * (len(takes) > 12)
    chosen = [index for index in takes if name is None or printable(name) == names[index]]
    if name is not None and not chosen:
        raise FootworkError(at(path, f"has no animation {shown(name)}; it has {listed or 'none'}"))
    if not chosen:
        note = at(path, "has no animation of its skeleton, so there are no frames")
        return Clip(path.stem, skeleton, skeleton.rest[None][:0], FPS, notes=(*armature.notes, note))
    index = max(chosen, key=lambda index: np.ptp(_keys(takes[index])))
    clip = _sampled(armature, index, takes[index], names[index])
    if len(chosen) == 1:
        return clip
    cause = f"has {len(takes)} animations ({listed}); read {shown(names[index])}, the longest"
    return replace(clip, notes=(*clip.notes, at(path, f"{cause}. `footwork convert --animation` takes another")))


def read_takes(armature: Armature) -> list[Clip]:
    """Every animation of the skeleton, with a note of what it keys that poses cannot hold."""
    (names, takes), clips = _takes(armature), []
    for index, take in takes.items():
        clip = _sampled(armature, index, take, names[index])
        notes = (at(armature.document.path, f"its {lost} are not carried") for lost in _lost(armature, index, take))
        clips.append(replace(clip, notes=(*clip.notes, *notes)))
    return clips


def _lost(armature: Armature, index: int, take: _Take) -> list[str]:
    document = armature.document
    with as_damage(document.path, f"animations[{index}]"):
        morphs = _take(document, index, set(range(len(armature.parents))), ["weights"]).values()
    scales = ((take.get((node, "scale")), armature.parts[node, PARTS["scale"]]) for node in armature.nodes)
    scaled = any(curve and np.abs(curve.keyed - own).max() > LEAST_CHANGE * np.abs(own).max() for curve, own in scales)
    morphed = any(np.ptp(curve.keyed, axis=0).max() > LEAST_CHANGE for curve in morphs)
    return ["animated scales"] * scaled + ["animated morph targets"] * morphed


def beyond_poses(armature: Armature, clip: Clip) -> dict[Channel, Floats]:
    """What a clip's animation keys and its poses cannot hold, at its frames: morph targets, props and joints' scales.

    Where a joint is scaled, the joints below the first come with all their parts, as those depend on the scale.
    """
    names, takes = _takes(armature)
    index = max((index for index in takes if names[index] == clip.take), key=lambda index: np.ptp(_keys(takes[index])))
    start, end = _keys(takes[index])
    document, times, above = armature.document, np.linspace(start, end, len(clip)), set(armature.ancestors)
    with as_damage(document.path, f"animations[{index}]"):
        curves = _take(document, index, set(range(len(armature.parents))), (*PARTS, "weights"))
        found = {channel: curve.at(times) for channel, curve in curves.items()}
        found = {channel: np.broadcast_to(values, (len(times), values.shape[1])) for channel, values in found.items()}
    scaled = {
        node
        for node, part in takes[index]
        if part == "scale" and not np.allclose(found[node, part], armature.parts[node, PARTS[part]], rtol=1e-3)
    }
    beyond = {channel: values for channel, values in found.items() if channel not in takes[index]}
    if scaled and not scaled & above:
        for joint, node in enumerate(armature.nodes):
            for part in PARTS if joint else ["scale"]:
                beyond[node, part] = found.get((node, part), armature.parts[node, PARTS[part]])
    return beyond


def _takes(armature: Armature) -> tuple[dict[int, str], dict[int, _Take]]:
    """The name of each animation, and the curves of those that move the skeleton."""
    document, moving = armature.document, {*armature.ancestors, *armature.nodes}
    with as_damage(document.path, "animations"):
        animations = document.json.get("animations", [])
        names = {index: printable(str(animation.get("name") or index)) for index, animation in enumerate(animations)}
        return names, {index: take for index in names if (take := _take(document, index, moving))}


def _sampled(armature: Armature, index: int, take: _Take, name: str) -> Clip:
    path = armature.document.path
    with as_damage(path, f"animations[{index}]"):
        keys = _keys(take)
        fps = keyed_rate([curve.times for curve in _timed(take)]) or FPS
        frames = frame_count(keys[1] - keys[0], fps)
        check_length(path, frames, len(armature.skeleton))
        poses = _poses(armature, take, np.linspace(keys[0], keys[1], frames))
    if not np.abs(poses.positions).max() < MAX_VALUE:
        raise FootworkError(at(path, f"animations[{index}]: moves joints beyond {MAX_VALUE:g}"))
    return Clip(path.stem, armature.skeleton, poses, fps, notes=armature.notes, take=name)


def _take(document: Document, index: int, nodes: set[int], parts: Collection[str] = PARTS) -> _Take:
    animation, take = document.item("animations", index), {}

    @cache
    def times_of(accessor: int) -> Floats | None:
        """None if they run backwards. Most curves share theirs."""
        times = document.array(accessor, 1)[:, 0].astype(float)
        return None if (np.diff(times) < 0).any() else times

    for number, channel in enumerate(animation["channels"]):
        node, part = channel["target"].get("node"), channel["target"]["path"]
        if node not in nodes or part not in parts:
            continue
        place = f"animations[{index}].channels[{number}]"
        with as_damage(document.path, place):
            sampler = animation["samplers"][channel["sampler"]]
            interpolation = sampler.get("interpolation", "LINEAR")
            per_key = {"STEP": 1, "LINEAR": 1, "CUBICSPLINE": 3}[interpolation]
            if (times := times_of(sampler["input"])) is None:
                raise FootworkError(at(document.path, f"{place}: its times run backwards"))
            values = document.array(sampler["output"], {"rotation": 4, "weights": 1}.get(part, 3)).astype(float)
            values = values.reshape(per_key * len(times), -1) if part == "weights" else values
        if len(values) != per_key * len(times):
            raise FootworkError(at(document.path, f"{place}: has {len(values)} values for {len(times)} times"))
        if part == "rotation" and not values[per_key // 2 :: per_key].any(axis=1).all():
            raise FootworkError(at(document.path, f"{place}: a rotation is all zeros"))
        take[node, part] = _Curve(times, values, interpolation, part == "rotation")
    return take


def _timed(take: _Take) -> list[_Curve]:
    """A part that never changes may have one key, at any time."""
    return [curve for curve in take.values() if len(curve.times) > 1] or list(take.values())[:1]


def _keys(take: _Take) -> Floats:
    """The first and last times."""
    curves = _timed(take)
    return np.array([min(curve.times[0] for curve in curves), max(curve.times[-1] for curve in curves)])


def _poses(armature: Armature, take: _Take, times: Floats) -> Pose:
    def local(node: int) -> Floats:
        parts = np.tile(armature.parts[node], (len(times), 1))
        for part, span in PARTS.items():
            if (node, part) in take:
                parts[:, span] = take[node, part].at(times)
        return composed(parts)

    above = np.eye(4)
    for node in armature.ancestors:
        above = above @ local(node)
    positions, rotations = (np.empty((len(times), len(armature.nodes), width), np.float32) for width in (3, 4))
    from_rest = rot.inverse(decomposed(armature.rest)[:, 3:7])
    line = {-1: above}  # the world matrices that later joints still need
    for joint, (node, parent) in enumerate(zip(armature.nodes, armature.skeleton.parents, strict=True)):
        line = {other: world for other, world in line.items() if other <= parent}
        line[joint] = world = line[parent] @ local(node)
        positions[:, joint] = world[:, :3, 3]
        rotations[:, joint] = rot.multiply(decomposed(world)[:, 3:7], from_rest[joint])
    return Pose(positions, rotations)
