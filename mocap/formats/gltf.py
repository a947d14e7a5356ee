"""Reading a glTF animation as a clip."""

from dataclasses import dataclass

import numpy as np

from .. import rotations as rot
from ..arrays import Floats
from ..clip import FPS, Clip
from ..errors import FootworkError, at
from ..pose import Pose
from .armature import Armature
from .gltf_document import Document, as_damage
from .limits import MAX_VALUE, check_length
from .text import shown
from .transforms import PARTS, composed, decomposed

RATES = (10, 1000)  # frames a second; keys that lie further apart than this are a curve's, and not a capture's


@dataclass(frozen=True, eq=False)
class _Curve:
    times: Floats  # (keys,)
    values: Floats  # (keys, width) or, for a spline, (keys * 3, width): the tangent in, the value and the tangent out
    interpolation: str

    def at(self, times: Floats) -> Floats:
        # A frame that falls on a key takes that key, though float32 may have put the key a little later.
        before = np.searchsorted(self.times, times + 1e-5 + 2e-7 * np.abs(times), "right") - 1
        before, after = np.maximum(before, 0), np.minimum(before + 1, len(self.times) - 1)
        span = (self.times[after] - self.times[before])[:, None]
        share = np.clip((times - self.times[before])[:, None] / np.where(span > 0, span, np.inf), 0, 1)
        if self.interpolation == "STEP":
            return self.values[before]
        if self.interpolation == "CUBICSPLINE":
            (_, start, leaving), (arriving, end, _) = (
                self.values.reshape(len(self.times), 3, -1)[key].swapaxes(0, 1) for key in (before, after)
            )
            tangents = span * share * (1 - share) * ((1 - share) * leaving - share * arriving)
            return start + (end - start) * share * share * (3 - 2 * share) + tangents
        start, end = self.values[before], self.values[after]
        if start.shape[1] == 3:
            return start + (end - start) * share
        return rot.multiply(start, rot.from_vector(share * rot.to_vector(rot.multiply(rot.inverse(start), end))))


_Take = dict[tuple[int, str], _Curve]  # by node and part


def read_animation(armature: Armature, name: str | None = None) -> Clip:
    """The animation of that name, or else the longest. With none, the skeleton and no frames."""
    document, skeleton, notes = armature.document, armature.skeleton, list(armature.notes)
    path, moving = document.path, {*armature.ancestors, *armature.nodes}
    with as_damage(path, "animations"):
        animations = document.json.get("animations", [])
        names = {index: str(animation.get("name") or index) for index, animation in enumerate(animations)}
        takes = {index: take for index in names if (take := _take(document, index, moving))}
    listed = ", ".join(shown(names[index]) for index in list(takes)[:12]) + ", ..." * (len(takes) > 12)
    chosen = [index for index in takes if name in (None, names[index])]
    if name is not None and not chosen:
        raise FootworkError(at(path, f"has no animation {shown(name)}; it has {listed or 'none'}"))
    if not chosen:
        notes.append(at(path, "has no animation of its skeleton, so there are no frames"))
        return Clip(path.stem, skeleton, skeleton.rest[None][:0], FPS, notes=tuple(notes))
    index = max(chosen, key=lambda index: np.ptp(_keys(takes[index])))
    if len(chosen) > 1:
        cause = f"has {len(takes)} animations ({listed}); read {shown(names[index])}, the longest"
        notes.append(at(path, f"{cause}. `footwork convert --animation` takes another"))
    with as_damage(path, f"animations[{index}]"):
        keys = _keys(takes[index])
        fps = _rate(takes[index])
        frames = round(np.ptp(keys) * fps) + 1
        check_length(path, frames, len(skeleton))
        poses = _poses(armature, takes[index], keys[0] + np.arange(frames) / fps)
    if not np.abs(poses.positions).max() < MAX_VALUE:
        raise FootworkError(at(path, f"animations[{index}]: moves joints beyond {MAX_VALUE:g}"))
    return Clip(path.stem, skeleton, poses, fps, notes=tuple(notes))


def _take(document: Document, index: int, nodes: set[int]) -> _Take:
    animation, take = document.item("animations", index), {}
    for number, channel in enumerate(animation["channels"]):
        node, part = channel["target"].get("node"), channel["target"]["path"]
        if node not in nodes or part not in PARTS:
            continue
        place = f"animations[{index}].channels[{number}]"
        with as_damage(document.path, place):
            sampler = animation["samplers"][channel["sampler"]]
            interpolation = sampler.get("interpolation", "LINEAR")
            per_key = {"STEP": 1, "LINEAR": 1, "CUBICSPLINE": 3}[interpolation]
            times = document.array(sampler["input"], 1)[:, 0].astype(float)
            values = document.array(sampler["output"], 4 if part == "rotation" else 3).astype(float)
        if len(values) != per_key * len(times):
            raise FootworkError(at(document.path, f"{place}: has {len(values)} values for {len(times)} times"))
        if (np.diff(times) < 0).any():
            raise FootworkError(at(document.path, f"{place}: its times run backwards"))
        if part == "rotation" and not values[per_key // 2 :: per_key].any(axis=1).all():
            raise FootworkError(at(document.path, f"{place}: a rotation is all zeros"))
        take[node, part] = _Curve(times, values, interpolation)
    return take


def _keys(take: _Take) -> Floats:
    """The first and last times. A part that never changes may have one key, at any time."""
    curves = [curve for curve in take.values() if len(curve.times) > 1] or list(take.values())[:1]
    return np.array([min(curve.times[0] for curve in curves), max(curve.times[-1] for curve in curves)])


def _rate(take: _Take) -> float:
    """That of the grid which the busiest curve's keys lie on, even where the exporter has dropped some; else FPS."""
    times = max((curve.times for curve in take.values()), key=len)
    steps = np.diff(times)[np.diff(times) > 0.5 / RATES[1]]
    if not steps.size or steps.min() > 1.001 / RATES[0]:
        return FPS
    counts = np.rint(steps / steps.min())
    if np.abs(steps / steps.min() - counts).max() > 0.1:
        return FPS
    rate = float(counts.sum() / steps.sum())
    return round(rate) if abs(rate / round(rate) - 1) < 2e-4 else rate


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
    line = {-1: above}  # the world matrices that later joints still need
    for joint, (node, parent) in enumerate(zip(armature.nodes, armature.skeleton.parents, strict=True)):
        line = {other: world for other, world in line.items() if other <= parent}
        line[joint] = world = line[parent] @ local(node)
        positions[:, joint] = world[:, :3, 3]
        rotations[:, joint] = rot.multiply(
            decomposed(world)[:, 3:7], rot.inverse(decomposed(armature.rest[joint])[3:7])
        )
    return Pose(positions, rotations)
