"""The encoder and the trajectory's parameters, as models and matching databases store them."""

import json
from dataclasses import asdict, fields
from typing import Any, TypeVar

from locomotion.trajectory import TrajectoryParameters
from mocap.base.store import Group, version_of
from mocap.clip import Gait
from mocap.stored_skeleton import describe_body, read_skeleton, write_skeleton

from .encoder import Encoder
from .layout import FeatureLayout

# What files of format version 1 were made with, and do not state. Never change these.
VERSION_1: dict[str, dict[str, Any]] = {
    "handling": {
        "ahead": [0.15, 0.35, 0.7],
        "stages": 4,
        "slowest": 0.1,
        "falloff": 4.0,
        "acceleration": 1e9,
        "cornering": 1e9,
        "pivot_speed": 0.1,
        "full_effort": 1.0,
        "forecast_stage": 2,
    },
    "layout": {
        "controls": ["travel", "turns", "speeds", "moving", "heights", "gaits", "jump"],
        "outputs": ["feet", "pose", "phase_rate", "standing"],
        "foot": ["heel", "ball", "velocity", "contact"],
        "ground_probes": [[0.0, 0.45], [0.0, -0.45], [0.25, 0.0], [-0.25, 0.0]],
        "height_range": 0.8,
        "moving_gain": 4.0,
        "turn_radius": 0.3,
        "jump_marks": 8,
        "mark_seconds": 0.15,
        "jump_seconds": 1.35,
        "idle_phases": [0.0, 0.0, 0.0, 0.0],
        "idle_periods": [6.7, 4.3, 9.1, 3.4],
        "settling": 0.04,
        "shin_gap": 0.0,
    },
}
BEFORE_VERSION_3 = {"push_seconds": 0.2, "stride_periods": []}  # of the layout, likewise
Stored = TypeVar("Stored", TrajectoryParameters, FeatureLayout)


def write_spec(file: Group, encoder: Encoder, **more: Any) -> None:
    write_skeleton(file, encoder.skeleton)
    spec = {
        "encoder": {"gaits": encoder.gaits, "jumps": encoder.jumps, "styles": encoder.styles},
        "gait_speeds": encoder.gait_speeds,
        "handling": asdict(encoder.trajectory),
        "layout": asdict(encoder.layout),
    }
    file["spec"] = json.dumps(more | spec)


def read_spec(file: Group) -> tuple[Encoder, dict[str, Any]]:
    """The encoder, and all that was stored with it."""
    spec = json.loads(file["spec"][()])
    if version_of(file) == 1:
        spec |= {name: values | spec.get(name, {}) for name, values in VERSION_1.items()}
        spec |= {"encoder": spec["encoder"] | {"styles": [""]}, "gait_speeds": {}}
    trajectory = _whole(TrajectoryParameters, spec["handling"])
    layout = _whole(FeatureLayout, BEFORE_VERSION_3 | spec["layout"])
    gaits, jumps, styles = (_frozen(spec["encoder"][name]) for name in ("gaits", "jumps", "styles"))
    return Encoder(read_skeleton(file), gaits, jumps, trajectory, layout, styles, spec["gait_speeds"]), spec


def features(encoder: Encoder) -> str:
    """As text, by which a checkpoint tells whether they have changed."""
    return json.dumps([asdict(encoder.trajectory), asdict(encoder.layout), encoder.styles])


def _whole(kind: type[Stored], values: dict[str, Any]) -> Stored:
    """Every field comes from the file: a default could have changed since it was written."""
    return kind(**{field.name: _frozen(values[field.name]) for field in fields(kind)})


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def abilities(encoder: Encoder) -> dict[str, Any]:
    """For `footwork inspect`."""
    return {
        "gaits": [Gait(gait).name.lower() for gait in encoder.gaits] + ["jump"] * encoder.jumps,
        "styles": [style for style in encoder.styles if style],
        "gait_speeds": {gait: round(speed, 2) for gait, speed in encoder.gait_speeds.items()},
        "top_speed": round(encoder.trajectory.top_speed, 2),
        "joints": len(encoder.skeleton),
        **describe_body(encoder.skeleton),
    }
