"""Every constant and weight of a network's step, as runtime/internal.h names them."""

from dataclasses import asdict

import numpy as np

from locomotion import footlock, shins, trajectory
from locomotion.controller import DT
from locomotion.features import jumps
from locomotion.features.encoder import Encoder
from locomotion.fixed_step import ROUNDING
from locomotion.game_loop import LONGEST_STEP
from locomotion.neural.controller import SETTLING_STEPS
from locomotion.neural.experts import LAYERS, Weights
from locomotion.neural.model import AT_REST, Model
from locomotion.world import ground
from mocap.base.errors import FootworkError
from mocap.clip import Gait
from mocap.rig.kinematics import ik, planting
from mocap.rig.kinematics.legs import Legs

from .records import Records, doubles, floats, integers, under

MOST_JOINTS, MOST_WIDTH, MOST_EXPERTS, PANEL = 256, 1024, 16, 16
_NAMED_ALIKE = {
    footlock: "slack steepest_tilt keep pull braking foresight firming level pitched midfoot tilting clearing "
    "grounding sinking yielding",
    ik: "least_reserve soft_reserve least_span knee_bias rolling least_drop",
    planting: "most_twist clearing_speed",
    jumps: "down standing",
}


def check_fits(what: str, count: int, most: int) -> None:
    if count > most:
        raise FootworkError(f"has {count} {what}, and the runtime takes {most} at most")


def subtree(legs: Legs, joint: int) -> tuple[int, int]:
    return joint, joint + int(legs.skeleton.ancestry[:, joint].sum())


def skeleton_records(legs: Legs) -> Records:
    skeleton, joints = legs.skeleton, []
    check_fits("joints in its body", len(skeleton), MOST_JOINTS)
    for limb in skeleton.roles.legs:
        toe = subtree(legs, limb.chain[-1]) if limb.chain[-1] != limb.end else (limb.end, limb.end)
        girdle = subtree(legs, skeleton.parents[limb.chain[0]])
        joints.append([*(subtree(legs, joint) for joint in (limb.upper, limb.lower, limb.end)), toe, girdle])
    shapes = [[*leg.heel, *leg.ball, leg.heel_height, leg.ball_height, leg.knee_side] for leg in legs.each]
    sizes = floats(offsets=skeleton.offsets, leg_shapes=shapes, leg_length=legs.length, give=legs.give, easy=legs.easy)
    return integers(joints=len(skeleton), legs=len(joints), parents=skeleton.parents, leg_joints=joints) | sizes


def _lock(encoder: Encoder) -> Records:
    legs = encoder.legs
    alike = {name: getattr(module, name.upper()) for module, names in _NAMED_ALIKE.items() for name in names.split()}
    return floats(
        **alike,
        ground_give=footlock.GIVE,
        free_contact=footlock.FREE,
        clearance=legs.clearance,
        slope_span=ground.SLOPE_SPAN,
        shin_gap=encoder.layout.shin_gap * legs.length * (len(legs.each) == 2),
        shin_steering=shins.STEERING,
        shin_softening=shins.SOFTENING,
        shin_foresight=shins.FORESIGHT,
    )


def _trajectory(encoder: Encoder) -> Records:
    parameters, styles = encoder.trajectory, len(encoder.styles) - 1
    steps, forecasts = trajectory.filters(parameters, styles)
    channels = [0, 1, 2, *(3 + gait for gait in encoder.gaits), *range(3 + len(Gait), len(steps))]
    limits = ["slowest", "side_speed", "top_speed", "falloff"]
    limits += ["acceleration", "cornering", "pivot_speed", "full_effort"]
    return (
        doubles(**{name: getattr(parameters, name) for name in limits})
        | doubles(least_effort=trajectory.LEAST_EFFORT, tie=trajectory.TIE)
        | doubles(shares=steps[channels, 1, 0], forecasts=forecasts)
        | doubles(dt=DT, rounding=ROUNDING, longest_step=LONGEST_STEP)
        | integers(stages=parameters.stages, moves=forecasts.shape[1], settling_steps=SETTLING_STEPS)
        | integers(gaits=len(encoder.gaits), gait_numbers=np.add(encoder.gaits, 1), styles=styles)
    )


def _inputs(model: Model) -> Records:
    encoder, layout = model.encoder, model.encoder.layout
    starts = {"leans": -1, "styles": 0} | {name: where.start for name, where in encoder.control_columns.items()}
    normalizer = floats(mean=model.normalizer.input_mean, scale=model.normalizer.input_scale)
    return (
        under("input", integers(controls=encoder.control_count, **starts) | normalizer)
        | floats(moving_gain=layout.moving_gain, turn_radius=layout.turn_radius, height_range=layout.height_range)
        | floats(probe_places=encoder.legs.length * np.array(layout.ground_probes), lean_table=encoder.lean_table)
        | integers(probes=len(layout.ground_probes), jump_marks=layout.jump_marks * encoder.jumps)
        | integers(jump_waits=layout.jump_waits)
        | doubles(mark_seconds=layout.mark_seconds, jump_seconds=layout.jump_seconds)
        | doubles(blur=ground.BLUR, blur_reach=ground.BLUR_REACH)
    )


def _outputs(model: Model) -> Records:
    encoder, layout, translated = model.encoder, model.encoder.layout, model.encoder.skeleton.roles.translated
    translations = np.full(len(encoder.skeleton), -1)
    translations[list(translated)] = range(len(translated))
    columns = integers(count=encoder.output_count, feet=encoder.feet.start, pose=encoder.pose.start)
    columns |= integers(phase_rate=encoder.phase_rate, standing=encoder.standing, contact=encoder.contacts.start)
    columns |= floats(mean=model.normalizer.output_mean, scale=model.normalizer.output_scale)
    columns |= floats(standing_feet=model.standing_feet, feet_range=model.feet_range)
    pose = integers(turned=len(encoder.codec.joints), leaders=encoder.codec.leaders)
    pose |= integers(translated=len(translated), translations=translations, idles=len(model.idle))
    pose |= floats(idle=model.idle) | doubles(idle_periods=layout.idle_periods, idle_phases=layout.idle_phases)
    return under("output", columns) | under("pose", pose) | floats(at_rest=AT_REST, settling=layout.settling)


def _layers(weights: Weights, prefix: str) -> Records:
    """Each as (panels, experts, inputs + 1, PANEL)."""
    records = integers(hidden=weights[f"{prefix}weight0"].shape[-1])
    for layer in range(LAYERS):
        matrices, biases = weights[f"{prefix}weight{layer}"], weights[f"{prefix}bias{layer}"]
        check_fits("units in a layer", max(matrices.shape[-2:]), MOST_WIDTH)
        both = np.concatenate([matrices, biases[..., None, :]], axis=-2).reshape(-1, matrices.shape[-1])
        padded = np.pad(both, [(0, 0), (0, -both.shape[1] % PANEL)])
        records |= floats(**{str(layer): padded.reshape(len(both), -1, PANEL).swapaxes(0, 1)})
    return records


def controller_records(model: Model) -> Records:
    encoder, experts, gated = model.encoder, len(model.weights["bias0"]), "gate_weight0" in model.weights
    check_fits("experts", experts, MOST_EXPERTS)
    records = _lock(encoder) | _trajectory(encoder) | _inputs(model) | _outputs(model)
    records |= under("skeleton", skeleton_records(encoder.legs)) | under("network", _layers(model.weights, ""))
    records |= floats(**{"logit_bound": 0, "stand_pull": 0} | asdict(model.gate))  # type: ignore[call-overload]
    records |= integers(experts=experts, has_phase=not gated)
    return records | (under("gate", _layers(model.weights, "gate_")) if gated else {})
