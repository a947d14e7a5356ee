"""What a file holds, as plain values."""

from pathlib import Path
from typing import Any

from character.neural.features import Encoder
from character.trajectory import Handling
from mocap import store
from mocap.clip import FPS, Gait
from mocap.dataset import read_set
from mocap.errors import FootworkError, at
from mocap.formats import READABLE, read_clip
from mocap.prepare import prepare_clip
from mocap.summary import describe_body, minutes_by_gait

from .api import holds_creature


def facts_of(path: Path) -> dict[str, Any]:
    """Of a clip, a data set, a graph or a model. Each is read whole, so damage shows."""
    if path.suffix.lower() in {*READABLE, ".asf"}:
        return {"file": str(path), "kind": "clip"} | _clip(path)
    if holds_creature(path):
        from .bestiary import facts_in

        return {"file": str(path)} | facts_in(path)
    describers = {"data set": _data_set, "graph": _graph, "model": _model, "matching database": _matching}
    describers |= {"policy": _policy, "habitat": _habitat}
    if (kind := store.kind_of(path)) not in describers:
        raise FootworkError(at(path, f"is a {kind}; `footwork inspect` takes a clip, a data set, a graph or a model"))
    return {"file": str(path), "kind": kind} | describers[kind](path)


def _clip(path: Path) -> dict[str, Any]:
    clip = read_clip(path)
    try:
        prepared = prepare_clip(clip, path)
        changes = list(prepared.notes[len(clip.notes) :])
        found = describe_body(prepared.skeleton) | {"minutes": minutes_by_gait([prepared]), "assumed": changes}
    except FootworkError as error:
        found = {"skipped": str(error)}
    return {
        "frames": len(clip),
        "fps": round(clip.fps, 3),
        "seconds": round(len(clip) / clip.fps, 3),
        "joints": len(clip.skeleton),
        "names": list(clip.skeleton.names),
        "warnings": list(clip.notes),
        "preprocessing": found,
    }


def _data_set(path: Path) -> dict[str, Any]:
    data = read_set(path)
    clips = [clip for clip in data.clips if not clip.mirrored]
    return {
        "clips": len(clips),
        "frames": sum(map(len, clips)),
        "fps": FPS,
        "minutes": minutes_by_gait(clips),
        "joints": len(data.skeleton),
        **describe_body(data.skeleton),
        "names": [clip.name for clip in clips],
    }


def _graph(path: Path) -> dict[str, Any]:
    from motiongraph.graph import describe, read_graph

    graph = read_graph(path)
    return describe(graph) | describe_body(graph.reel.skeleton)


def _matching(path: Path) -> dict[str, Any]:
    from motiongraph.matching.database import read_database

    database = read_database(path)
    return {"frames": len(database.room)} | _abilities(database.encoder, database.handling)


def _policy(path: Path) -> dict[str, Any]:
    from physics.store import read_athlete

    from .gates import GATES

    athlete = read_athlete(path, GATES)
    return {
        "task": "swimming" if athlete.swims else "imitation" if athlete.skills else "steering",
        "skills": [skill.name for skill in athlete.skills],
        "mass_kg": round(athlete.body.mass, 1),
        **describe_body(athlete.body.skeleton),
        "training": athlete.about,
    }


def _habitat(path: Path) -> dict[str, Any]:
    from creatures.habitat import Habitat

    habitat = Habitat.read(path)
    meals = {f"{each['id']} {each['name']}": each["meals"] for each in habitat.roll()}
    return {"seconds": habitat.meadow.frame / FPS, "meals": meals}


def _abilities(encoder: Encoder, handling: Handling) -> dict[str, Any]:
    return {
        "gaits": [Gait(gait).name.lower() for gait in encoder.gaits] + ["jump"] * encoder.jumps,
        "top_speed": round(handling.top_speed, 2),
        "joints": len(encoder.skeleton),
        **describe_body(encoder.skeleton),
    }


def _model(path: Path) -> dict[str, Any]:
    from character.neural.model import read_model

    from .gates import GATES

    model = read_model(path, GATES)
    return {
        "network": model.gate.name,
        "parameters": sum(weights.size for weights in model.weights.values()),
        **_abilities(model.encoder, model.handling),
        "training": model.about,
    }
