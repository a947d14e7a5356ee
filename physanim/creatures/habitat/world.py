"""A shared world that creatures are sent to, and its file, in which each has its own format and version."""

import json
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np

from mocap.base import store
from mocap.base.arrays import Floats
from mocap.base.errors import FootworkError, naming
from mocap.clip import FPS
from physanim.creatures.creature import Creature, creature_from, table_of
from physanim.creatures.foraging.field import Field
from physanim.creatures.foraging.forager import Forager

KIND, VERSION = "habitat", 1
RADIUS = 14.0  # metres
WILD_FOOD, MOST_DROPPED = 60, 100  # pieces
HIGH_FOOD = 2.5  # metres
TICK = FPS // 10  # frames
CAPACITY = 40  # creatures
GRACE_PERIOD = 300 * FPS  # frames before one can lose its place
MAX_LENGTH = 5.0  # metres
MAX_COST = 120  # limbs times the time steps in a frame


class Full(FootworkError):
    """There is no room just now."""


class Habitat:
    def __init__(self) -> None:
        self.field = Field(RADIUS, WILD_FOOD, HIGH_FOOD, np.random.default_rng())
        self._next = 1
        self._arrivals: dict[int, int] = {}
        self._recent_tracks: deque[dict[int, Floats]] = deque(maxlen=3)

    def admit(self, creature: Creature) -> int:
        """Gives its number. If the world is full, it takes the place of the one that has eaten least for its time."""
        anatomy, field = creature.anatomy, self.field
        if anatomy.length > MAX_LENGTH:
            raise FootworkError(f"is {anatomy.length:.1f} m long, and the limit here is {MAX_LENGTH:g}")
        if len(anatomy.limbs) * anatomy.substeps > MAX_COST:
            raise FootworkError(
                f"has too many limbs; the limit here for one so small is {MAX_COST // anatomy.substeps}"
            )
        ages = {
            key: field.frame - frame for key, frame in self._arrivals.items() if field.frame - frame >= GRACE_PERIOD
        }
        if (full := len(field.foragers) >= CAPACITY) and not ages:
            raise Full(
                f"the habitat has its {CAPACITY} creatures, and none can lose its place before {GRACE_PERIOD // FPS} s"
            )
        self._add(self._next, creature, field.frame, field.places(1)[0], field.rng.uniform(-np.pi, np.pi))
        if full:
            leaver = min(ages, key=lambda key: field.foragers[key].meals / ages[key])
            del field.foragers[leaver], self._arrivals[leaver]
        self._next += 1
        return self._next - 1

    def _add(self, number: int, creature: Creature, arrived: int, place: Floats, heading: float) -> Forager:
        self.field.foragers[number] = forager = Forager(creature, "both", self.field.rng.spawn(1)[0], place, heading)
        self._arrivals[number] = arrived
        return forager

    def drop(self, x: float, z: float) -> None:
        if np.hypot(x, z) > RADIUS:
            raise FootworkError(f"food must be within {RADIUS:g} m of the middle")
        if len(self.field.food) >= WILD_FOOD + MOST_DROPPED:
            raise Full(f"{MOST_DROPPED} pieces of dropped food are still uneaten")
        self.field.drop(x, z)

    def tick(self) -> None:
        self._recent_tracks.append(self.field.advance(TICK))

    def listing(self) -> list[dict[str, Any]]:
        now = self.field.frame
        return [
            {
                "id": key,
                "name": each.anatomy.species.name,
                "meals": each.meals,
                "seconds": (now - self._arrivals[key]) / FPS,
            }
            for key, each in self.field.foragers.items()
        ]

    def snapshot(self) -> dict[str, Any]:
        """With each creature's coordinates in its last few frames, which end at `frame`."""
        creatures = []
        for entry in self.listing():
            if tracks := [each[entry["id"]] for each in self._recent_tracks if entry["id"] in each]:
                creatures.append(entry | {"track": np.concatenate(tracks).round(3).tolist()})
        food = self.field.food[:, :3].round(3).tolist()
        return {"frame": self.field.frame, "radius": RADIUS, "food": food, "creatures": creatures}

    def write(self, path: Path) -> None:
        with store.create(path, KIND, VERSION) as file:
            file["food"] = self.field.food
            residents = []
            for key, each in self.field.foragers.items():
                place = [*each.body.position[0].tolist(), float(each.body.heading[0])]
                residents.append({"id": key, "arrived": self._arrivals[key], "meals": each.meals, "place": place})
                file[f"creatures/{key}"] = json.dumps(table_of(each.creature))
            file["state"] = json.dumps({"frame": self.field.frame, "next": self._next, "residents": residents})

    @classmethod
    def read(cls, path: Path) -> "Habitat":
        """Each stands where it was, with its meals and what it has learned."""
        habitat = cls()
        with store.read(path, KIND, VERSION) as file, naming(path):
            state = json.loads(file["state"][()])
            habitat.field.frame = int(state["frame"])
            habitat._next = int(state["next"])
            habitat.field.food = file["food"][()].reshape(-1, 4)
            for each in state["residents"]:
                creature = creature_from(json.loads(file[f"creatures/{each['id']}"][()]))
                *place, heading = each["place"]
                habitat._add(each["id"], creature, each["arrived"], np.array(place), heading).meals = each["meals"]
        return habitat


def describe(path: Path) -> dict[str, Any]:
    """A stored habitat, for `footwork inspect`."""
    habitat = Habitat.read(path)
    meals = {f"{each['id']} {each['name']}": each["meals"] for each in habitat.listing()}
    return {"seconds": habitat.field.frame / FPS, "meals": meals}
