"""From a user's file to a rig: which joints make its body, how that stands, and whether the mesh bears that out."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.base.errors import FootworkError, at, blaming
from mocap.cleanup.actors import measure
from mocap.cleanup.units import find_unit, find_up, leg_length
from mocap.clip import Clip
from mocap.dataset.overrides import overrides_for
from mocap.dataset.settings import Body, Settings
from mocap.formats import read_source
from mocap.formats.gltf.meshes import read_mesh
from mocap.formats.gltf.reader import read_animation, read_takes
from mocap.root_motion import facing
from mocap.skeleton import BALL_HEIGHT, Roles, Skeleton

from .anatomy.figure import Figure, symmetry_axis
from .anatomy.limbs import find_limbs, from_humanoid
from .checks import check_on_mesh, misnamed_sides
from .fit import measure_fit, with_feet, with_relaxed_fingers
from .hierarchy import Subtree, deform_tree
from .kinematics.legs import Legs
from .model import Model, Rig, rebased_poses, rebased_skeleton, stated_model
from .names import ANKLES, HELPERS, WRISTS, says, side_of
from .roles import find_roles
from .skin import Skin
from .stance import stance_from_rest, standing_up, with_heels_down

SAMPLE_FRAMES = 500
BELIEVABLE_LEGS = (0.1, 4.0)  # metres; outside this, a file's stated unit is a slip of its exporter
# In leg lengths.
PELVIS = 0.35  # from the hips, within which a joint above them is a part of the body
HIGHEST_BALL = 0.2  # over the origin, at which a character with no mesh can still be standing on it
COINCIDENT = 0.03  # from a body's joint, within which a control goes with it
BENT = 0.015  # from the line between hip and ankle, for a resting knee to show which way it bends

Takes = Callable[[], list[Clip]]  # from other files, as the rig's own would be read; asked for only in doubt


def read_rig(path: Path, settings: Settings | None = None, other_takes: Takes = list) -> Rig:
    """By the file's own overrides, unless there are `settings`."""
    clip, armature = read_source(path, meshes=True)
    return find_rig(clip, stated_model(clip, armature), path, settings, other_takes)[0]


def find_rig(
    clip: Clip, stated: Model, path: Path, settings: Settings | None = None, other_takes: Takes = list
) -> tuple[Rig, Floats]:
    """The rig, and the basis (3, 3) of the file's own motion, whose up need not be that of the rest pose."""
    settings, armature = settings or overrides_for(path).settings(path), stated.armature
    mesh = read_mesh(armature) if armature else None
    skin = Skin.of(mesh, len(clip.skeleton)) if mesh else None
    with blaming(path):
        tree, stands, notes = _body_joints(clip, stated, skin, settings.body, other_takes)
        roles, shown = tree.skeleton.roles, _shown(clip, tree)
        metres, turn, odd = _unit_and_up(stated, roles, shown, settings.body)
        rest_up = rot.UP if stands is not None else standing_up(roles, tree.skeleton.rest.positions @ turn.T)
        basis = metres * (turn if rest_up is None else rot.to_matrix(rot.between(rest_up, rot.UP)) @ turn)
        own = rebased_skeleton(tree.skeleton, basis)
        if rest_up is not None:
            stance = stance_from_rest(own, rot.UP if stands is None else turn @ stands)
        elif len(clip) > 1:
            moving = replace(clip, skeleton=own, poses=rebased_poses(clip.poses[:, tree.joints], basis, basis))
            stance = measure([(moving, replace(settings, body=as_settings(own)))]).rest
        else:
            raise FootworkError("does not rest in a stand, and has no motion to show one; save it in a T- or A-pose")
        modelled = armature is not None and rest_up is not None  # then its feet are as meant, high heels and all
        stance = stance if modelled else with_heels_down(own, stance)
        stance = with_relaxed_fingers(_turned(own, stance), stance, settings.fit.finger_curl).astype(np.float32)

        model = Model(rebased_skeleton(clip.skeleton, basis), basis, armature, ())
        leaders = _leaders(model.skeleton, tree, own, settings)
        body = _with_knees(_turned(own, stance), shown)
        if skin:
            skin = replace(skin, points=skin.points @ basis.T).renumbered(leaders, len(body))
            body = with_feet(body, _resting_skin(skin, own, body, stance), settings.fit)
        else:
            body = _with_soles(body, own, modelled, settings.fit.sole_height)
        body = _on_floor(body)
        skin = skin and _resting_skin(skin, own, body, stance)
        notes += odd + misnamed_sides(body) * (not settings.body.left_leg) + (check_on_mesh(body, skin) if skin else [])
        fit = measure_fit(body, rot.turn(own.rest.positions, -facing(roles, own.rest)), skin, settings.fit)
    model = replace(model, notes=(*stated.notes, *(at(path, note) for note in notes)))
    return Rig(path, model, body, tree.joints, tree.added, stance, leaders, fit, mesh), metres * turn


def _shown(clip: Clip, tree: Subtree) -> Floats:
    """(frames, joints, 3): some of the file's motion or, with none, the rest pose."""
    if not len(clip) or tree.added.any():
        return tree.skeleton.rest.positions[None]
    return clip.poses.positions[:: len(clip) // SAMPLE_FRAMES + 1, tree.joints]


def _body_joints(
    clip: Clip, stated: Model, skin: Skin | None, given: Body, other_takes: Takes
) -> tuple[Subtree, Floats | None, list[str]]:
    """The body from its hips down, with roles; the up of its rest pose, if its skin shows it standing; and notes."""
    tree, armature, stands, deforming = Subtree.whole(clip.skeleton), stated.armature, None, False
    notes = []
    if armature and skin:
        up = rot.unit(stated.basis)[1]
        across = symmetry_axis(clip.skeleton, skin, up)
        found = deform_tree(clip.skeleton, skin, up, across)
        limbs = given.left_leg, given.right_leg, given.left_arm, given.right_arm
        named = {name for limb in limbs for name in limb or () if name in clip.skeleton.names}
        if deforming := named <= set(found.skeleton.names):  # or the user's word goes, and the checks will judge it
            tree = found
        joints, own_skin = tree.joints, skin.renumbered(tree.numbers(len(clip.skeleton)), len(tree.skeleton))
        figure = Figure.standing(tree.skeleton, own_skin, up, across)

        def takes() -> list[Clip]:
            read = read_takes(armature) + other_takes()
            return [replace(take, skeleton=figure.skeleton, poses=take.poses[:, joints]) for take in read]

        if mapped := from_humanoid(clip.skeleton, armature.humanoid):
            given = replace(mapped, **{name: value for name, value in vars(given).items() if value is not None})
        elif anatomy := find_limbs(figure, given, armature.forward, takes):
            tree, given, stands = tree.with_ends(anatomy.ends), anatomy.settings, anatomy.up
            if (count := anatomy.standing_on) > 4:
                notes.append(
                    f"has {count} legs; the first and last pairs are planted, and only its own loops move the rest"
                )
    hips = find_roles(tree.skeleton, _shown(clip, tree), given).hips
    tree = tree.from_joint(hips, keep_branches=deforming and stands is not None)
    roles = find_roles(tree.skeleton, _shown(clip, tree), given)
    return replace(tree, skeleton=replace(tree.skeleton, known_roles=roles)), stands, notes


def with_legs_of(known: Skeleton, rig: Rig) -> Rig:
    """A controller that was made from this very character knows its legs, which only its animation files may show."""
    bodies = rig.body, known
    own, other = (dict(zip(each.names, np.linalg.norm(each.offsets, axis=1), strict=True)) for each in bodies)
    same = sum(np.isclose(length, other.get(name, -1), 1e-3) for name, length in own.items()) > 0.8 * len(own)
    legs = [[each.names[leg.upper] for leg in each.roles.legs] for each in bodies]
    if not (same and legs[0] != legs[1] and rig.file and (armature := rig.model.armature)):
        return rig
    settings, body = overrides_for(rig.file).settings(rig.file), as_settings(known)
    if set(known.names) <= set(armature.skeleton.names):
        body = replace(body, unit=settings.body.unit, up=settings.body.up)
    else:  # some of its ankles were added, and cannot be named
        body = replace(settings.body, legs=body.legs)
    clip = read_animation(armature)
    return find_rig(clip, stated_model(clip, armature), rig.file, replace(settings, body=body))[0]


def legs_show_without_skin(rig: Rig) -> bool:
    """Whether the file's bare skeleton has the same legs, so that its motion can be read as capture."""
    bare = rig.model.skeleton
    try:
        with blaming(rig.file or Path()):
            legs = find_roles(bare, bare.rest.positions[None]).legs
    except FootworkError:
        return False
    return {leg.end for leg in legs} == {
        int(rig.joints[leg.end]) for leg in rig.body.roles.legs
    } and not rig.added.any()


def as_settings(body: Skeleton) -> Body:
    """For measuring motion that is already in metres with Y up, on a skeleton whose roles are known."""
    limbs = [
        tuple(body.names[j] for j in (limb.upper, limb.lower, limb.end)) for limb in body.roles.legs + body.roles.arms
    ]
    head = body.names[body.roles.neck[-1]] if body.roles.neck else None
    return Body(1, "Y", len(body.roles.legs), head, *[*limbs, (), ()][:4])


def _unit_and_up(stated: Model, roles: Roles, positions: Floats, given: Body) -> tuple[float, Floats, list[str]]:
    """Metres in a unit, the turn (3, 3) to Y up, and a note if what the file states is not to be believed."""
    turn = rot.unit(stated.basis) if stated.armature else rot.to_matrix(find_up(roles, positions, given.up)[1])
    if not stated.armature:
        return find_unit(roles, positions, given.unit)[1], turn, []
    leg = leg_length(roles, positions)
    for metres in (given.unit or 0, float(np.linalg.norm(stated.basis[0]))):
        if BELIEVABLE_LEGS[0] < leg * metres < BELIEVABLE_LEGS[1]:
            return metres, turn, []
    unit, found = find_unit(roles, positions)
    return found, turn, [f"says that its legs are {leg * metres:.3g} m long; read it as {unit}"]


def _turned(own: Skeleton, stance: Floats) -> Skeleton:
    """Unlike an actor's calibrated skeleton it is not made symmetric, so that every bone stays the model's own."""
    body = own.resting_as(stance)
    offsets, tips = body.offsets.copy(), body.tips.copy()
    offsets[0] = 0
    for leg in own.roles.legs:
        if leg.chain[-1] == leg.end and tips[leg.end, 2] < 0.05 * own.leg_length:
            tips[leg.end] = np.array([0, -0.06, 0.15]) * own.leg_length
    return replace(own, offsets=offsets, tips=tips)


def _on_floor(body: Skeleton) -> Skeleton:
    offsets = body.offsets.copy()
    offsets[0, 1] -= Legs(body).soles(body.rest)[..., 1].min()
    return replace(body, offsets=offsets)


def _resting_skin(skin: Skin, own: Skeleton, body: Skeleton, stance: Floats) -> Skin:
    """The skin of the model's rest pose, moved with its joints to the body's."""
    local = rot.rotate(stance[skin.owners], skin.points - own.rest.positions[skin.owners])
    return replace(skin, points=local + body.rest.positions[skin.owners])


def _with_soles(body: Skeleton, own: Skeleton, modelled: bool, given: float | None) -> Skeleton:
    """With no mesh to go by, a character that was modelled standing on the origin has its soles there."""
    legs = Legs(body)
    ball = float((own.rest.positions[legs.ankles] + legs.balls)[:, 1].min()) / legs.length
    sole = given / legs.length if given is not None else ball if modelled and 0 <= ball < HIGHEST_BALL else BALL_HEIGHT
    return replace(
        body, known_roles=replace(body.roles, legs=tuple(replace(leg, sole=sole) for leg in body.roles.legs))
    )


def _with_knees(body: Skeleton, shown: Floats) -> Skeleton:
    """On four legs, with the way that each knee bends: at rest, else in the file's motion, else by its anatomy."""
    roles = body.roles
    if len(roles.legs) == 2:
        return body

    def ahead(places: Floats, pair: int) -> float:
        """How far the pair's knees lie before the lines from hip to ankle, in leg lengths."""
        left, right = roles.legs[pair : pair + 2]
        hips, knees, ankles = (
            places[:, [getattr(leg, part) for leg in (left, right)]] for part in ("upper", "lower", "end")
        )
        forward = rot.unit(rot.cross(hips[:, :1] - hips[:, 1:], hips - ankles))
        return float((rot.dot(knees - hips, forward) / (rot.length(knees - hips) + rot.length(ankles - knees))).mean())

    legs = list(roles.legs)
    for pair in (0, 2):
        leg = legs[pair]
        carpus = pair and leg.chain.index(leg.upper) and body.offsets[leg.upper, 1] < -0.1 * body.leg_length
        bends = [bend for bend in (ahead(body.rest.positions[None], pair), ahead(shown, pair)) if abs(bend) > BENT]
        knee = int(np.sign(bends[0])) if bends else 1 if carpus or not pair else -1
        legs[pair : pair + 2] = (replace(each, knee=knee) for each in legs[pair : pair + 2])
    return replace(body, known_roles=replace(roles, legs=tuple(legs)))


def _leaders(model: Skeleton, tree: Subtree, own: Skeleton, settings: Settings) -> Ints:
    """(model joints,): the body's joint that each is, or goes with. -1 is the root, on the ground."""
    leaders, rest, length = tree.numbers(len(model)), model.rest.positions, own.leg_length
    above_hips = model.ancestry[tree.joints[0]] > 0
    limbs = own.roles.legs + own.roles.arms
    targets = [limb.end for limb in limbs] + own.roles.joints
    for joint in np.flatnonzero(leaders < 0).tolist():
        name, gaps = model.names[joint], np.linalg.norm(own.rest.positions[targets] - rest[joint], axis=1) / length
        leaders[joint] = leaders[model.parents[joint]] if joint else -1
        if above_hips[joint]:
            leaders[joint] = 0 if np.linalg.norm(rest[joint] - own.rest.positions[0]) < PELVIS * length else -1
        elif settings.fit.move_controls is False:
            continue
        elif gaps.min() < COINCIDENT:
            leaders[joint] = targets[int((gaps < COINCIDENT).argmax())]
        elif says(name, HELPERS) and side_of(name) and (says(name, ANKLES) or (own.roles.arms and says(name, WRISTS))):
            pair = own.roles.legs if says(name, ANKLES) else own.roles.arms
            leaders[joint] = pair[side_of(name) < 0].end
    return leaders
