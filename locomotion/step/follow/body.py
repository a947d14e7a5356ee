"""What the game says of its own body: where it is, and how platforms and teleports have moved it."""

from math import atan2, hypot, isfinite, sqrt

from locomotion.command import FURTHEST
from locomotion.controller import DT
from locomotion.step.clock import present_root
from locomotion.step.feet.sampling import forget_samples
from locomotion.step.model import ControllerModel
from locomotion.step.state import (
    CORRECTED,
    FOLLOWED,
    FOOT_SAMPLES,
    MOST_LEGS,
    MOST_STAGES,
    OWN_ROOT,
    Character,
    RootMotion,
    Tick,
)
from mocap.base.kernels import part
from mocap.base.kernels.records import Double, Vec
from mocap.base.kernels.vectors import ZERO, about_y, lerp, minus, plus, rotate, scaled, wrap

TELEPORT = 0.4  # leg lengths off its course in one step, past which it was put there
TELEPORT_RISE = 1.2  # the same, up or down
HARDEST_PUSH = 100.0  # m/s², that may also take it off its course
SLOWEST_TRAVEL = 0.15  # m/s, under which a body that faces its travel keeps its heading
LEAST_CORRECTION = 1e-4  # metres or radians
CORRECTION_SECONDS = 1.0  # for which a root is followed as a body, after the game last moved it


@part
def _move_tick(tick: Tick, x: Double, y: Double, z: Double, turn: Double) -> None:
    tick.x += x
    tick.y += y
    tick.z += z
    tick.heading += turn


@part
def _move_root(root: RootMotion, x: Double, z: Double, turn: Double) -> None:
    root.x += x
    root.z += z
    for stage in range(MOST_STAGES + 1):
        root.headings[stage] += turn


@part
def copy_root(source: RootMotion, target: RootMotion) -> None:
    target.x, target.z = source.x, source.z
    for stage in range(MOST_STAGES + 1):
        target.xs[stage], target.zs[stage] = source.xs[stage], source.zs[stage]
        target.headings[stage] = source.headings[stage]


@part
def _turn_memories(character: Character, turn: float) -> None:
    spin, body, following, steps = about_y(turn), character.body, character.following, character.steps
    for leg in range(MOST_LEGS):
        foot = character.lock.feet[leg]
        foot.shift, foot.velocity = rotate(spin, foot.shift), rotate(spin, foot.velocity)
        foot.heel, foot.ball = rotate(spin, foot.heel), rotate(spin, foot.ball)
        foot.knee, foot.ankle = rotate(spin, foot.knee), rotate(spin, foot.ankle)
        foot.yaw += turn
        steps.heels[leg], steps.balls[leg] = rotate(spin, steps.heels[leg]), rotate(spin, steps.balls[leg])
    for leg in range(2):
        character.swings[leg].way = rotate(spin, character.swings[leg].way)
    for index in range(FOOT_SAMPLES):
        character.samples.feet[index].place = rotate(spin, character.samples.feet[index].place)
    body.velocity, following.velocity = rotate(spin, body.velocity), rotate(spin, following.velocity)
    body.last_velocity, following.lead = rotate(spin, body.last_velocity), rotate(spin, following.lead)
    root = character.trajectory.root
    for stage in range(MOST_STAGES + 1):
        velocity = rotate(spin, (root.xs[stage], 0.0, root.zs[stage]))
        root.xs[stage], root.zs[stage] = velocity[0], velocity[2]
    character.carried_turn += turn


@part
def carry(character: Character, x: Double, y: Double, z: Double, turn: Double) -> None:
    """Moves it whole, with its planted feet and the ground that it knows, and turns it about its root."""
    lock, samples = character.lock, character.samples
    _move_root(character.trajectory.root, x, z, turn)
    _move_tick(character.before, x, y, z, turn)
    _move_tick(character.now, x, y, z, turn)
    lock.x, lock.y, lock.z = lock.x + x, lock.y + y, lock.z + z
    samples.x, samples.y, samples.z, samples.level = samples.x + x, samples.y + y, samples.z + z, samples.level + y
    if turn != 0:
        _turn_memories(character, turn)


@part
def _take_over(model: ControllerModel, character: Character) -> None:
    """Following begins from the motion that it has."""
    root, last = character.trajectory.root, model.handling.stages
    character.following.velocity = root.xs[last], 0.0, root.zs[last]
    character.following.lead = root.xs[0] - root.xs[last], 0.0, root.zs[0] - root.zs[last]
    character.body.velocity = character.following.velocity


@part
def set_body(
    model: ControllerModel,
    character: Character,
    x: Double,
    y: Double,
    z: Double,
    heading: Double,
    grounded: bool,
    teleported: bool,
    scale: Double,
) -> None:
    """In the rig's metres, at the end of the coming step. With a heading that is not finite, it faces its travel."""
    body, was = character.body, present_root(character, 1.0)
    if not abs(x) + abs(y) + abs(z) < FURTHEST:
        return
    x, y, z = x / scale, y / scale, z / scale
    body.faces_travel = not abs(heading) < FURTHEST
    heading = was.heading if body.faces_travel else was.heading + wrap(heading - was.heading)
    if body.mode != FOLLOWED:
        _take_over(model, character)
    if teleported or body.mode != FOLLOWED:
        character.samples.level = was.y
        carry(character, x - was.x, y - was.y, z - was.z, heading - was.heading)
        forget_samples(character.samples)
        body.move = ZERO
    else:
        body.move = plus(body.move, (x - was.x, y - was.y, z - was.z))
    body.placed = teleported or body.mode != FOLLOWED
    body.mode, body.x, body.y, body.z, body.heading, body.grounded = FOLLOWED, x, y, z, heading, grounded


@part
def carry_body(character: Character, x: Double, y: Double, z: Double, turn: Double, scale: Double) -> None:
    """What a platform did to it, in the rig's metres. This comes before `set_body`."""
    body = character.body
    if body.mode == FOLLOWED and abs(x) + abs(y) + abs(z) + abs(turn) < FURTHEST:
        carry(character, x / scale, y / scale, z / scale, turn)
        body.x, body.y, body.z, body.heading = (
            body.x + x / scale,
            body.y + y / scale,
            body.z + z / scale,
            body.heading + turn,
        )


@part
def release_body(character: Character) -> None:
    if character.body.mode == FOLLOWED:
        character.body.mode = OWN_ROOT


@part
def _is_off_course(move: Vec, velocity: Vec, seconds: float, leg_length: float) -> bool:
    x, y, z = minus(move, scaled(velocity, seconds))
    allowed = HARDEST_PUSH * seconds * seconds
    rises = min(abs(y), abs(move[1])) > TELEPORT_RISE * leg_length + allowed
    return rises or hypot(x, z) > TELEPORT * leg_length + allowed


@part
def measure_body(character: Character, seconds: float, leg_length: float) -> None:
    """Its velocity over so many seconds. A move that no body could make is a teleport, unless it goes on."""
    body = character.body
    velocity = scaled(body.move, 1 / seconds)
    if _is_off_course(body.move, body.velocity, seconds, leg_length) and _is_off_course(
        body.move, body.last_velocity, seconds, leg_length
    ):
        x, y, z = minus(body.move, scaled(body.velocity, seconds))
        carry(character, x, y, z, 0.0)
        forget_samples(character.samples)
    elif not body.placed:  # over about a tick, as a game's physics may move it in only some of its frames
        body.velocity = lerp(body.velocity, velocity, min(seconds / DT, 1.0))
    body.last_velocity, body.move, body.placed = velocity, ZERO, False
    if body.faces_travel and hypot(body.velocity[0], body.velocity[2]) > SLOWEST_TRAVEL:
        body.heading += wrap(atan2(body.velocity[0], body.velocity[2]) - body.heading)


@part
def _correct(model: ControllerModel, character: Character) -> RootMotion:
    """The stick still moves a root that the game corrects, but the motion follows where that root really goes."""
    body = character.body
    if body.mode != CORRECTED:
        _take_over(model, character)
        copy_root(character.trajectory.root, body.root)
    body.mode, body.corrected_seconds, body.faces_travel = CORRECTED, CORRECTION_SECONDS, False
    return body.root


@part
def set_root(
    model: ControllerModel, character: Character, x: Double, z: Double, heading: Double, scale: Double
) -> None:
    """Puts the present root elsewhere, in the rig's metres."""
    was = present_root(character, 1.0)
    across, along, turn = x / scale - was.x, z / scale - was.z, wrap(heading - was.heading)
    if LEAST_CORRECTION < abs(across) + abs(along) + abs(turn) < FURTHEST:
        _move_root(_correct(model, character), across, along, turn)
        _move_tick(character.before, across, 0.0, along, turn)
        _move_tick(character.now, across, 0.0, along, turn)


@part
def set_velocity(model: ControllerModel, character: Character, x: Double, z: Double, scale: Double) -> None:
    """The goal stays, and the stages lead evenly from it to the velocity, as they would have."""
    if isfinite(x + z) and abs(x) + abs(z) < FURTHEST:
        root, last = _correct(model, character), model.handling.stages
        across, along = x / sqrt(scale) - root.xs[last], z / sqrt(scale) - root.zs[last]
        for stage in range(1, last + 1):
            root.xs[stage] += across * stage / last
            root.zs[stage] += along * stage / last
