"""A shared world that creatures are sent to, and its file."""

import json
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np

from mocap import store
from mocap.arrays import Floats
from mocap.clip import FPS
from mocap.errors import FootworkError, naming

from .creature import Creature, creature_from, table_of
from .forager import Forager
from .meadow import Meadow

KIND, VERSION = "habitat", 1
RADIUS, WILD_FOOD, HIGH, MOST_DROPPED = 14.0, 60, 2.5, 100  # metres, items, metres and items
TICK = FPS // 10  # frames
ROOM, TENURE = 40, 300 * FPS  # creatures, and the frames before one can lose its place
LONGEST, COSTLIEST = 5.0, 120  # metres, and limbs times the steps in a frame


class Full(FootworkError):
    """There is no room just now."""


class Habitat:
    def __init__(self) -> None:
        self.meadow, self._next = Meadow(RADIUS, WILD_FOOD, HIGH, np.random.default_rng()), 1
        self._arrivals: dict[int, int] = {}
        self._lately: deque[dict[int, Floats]] = deque(maxlen=3)

    def admit(self, creature: Creature) -> int:
        """Gives its number. If the world is full, it takes the place of the one that has eaten least for its time."""
        anatomy, meadow = creature.anatomy, self.meadow
        if anatomy.length > LONGEST:
            raise FootworkError(f"is {anatomy.length:.1f} m long, and the limit here is {LONGEST:g}")
        if len(anatomy.spans) * anatomy.substeps > COSTLIEST:
            raise FootworkError(
                f"has too many limbs; the limit here for one so small is {COSTLIEST // anatomy.substeps}"
            )
        ages = {key: meadow.frame - frame for key, frame in self._arrivals.items() if meadow.frame - frame >= TENURE}
        if (full := len(meadow.foragers) >= ROOM) and not ages:
            raise Full(f"the habitat has its {ROOM} creatures, and none can lose its place before {TENURE // FPS} s")
        self._settle(self._next, creature, meadow.frame, meadow.places(1)[0], meadow.rng.uniform(-np.pi, np.pi))
        if full:
            leaver = min(ages, key=lambda key: meadow.foragers[key].meals / ages[key])
            del meadow.foragers[leaver], self._arrivals[leaver]
        self._next += 1
        return self._next - 1

    def _settle(self, number: int, creature: Creature, arrived: int, place: Floats, heading: float) -> Forager:
        self.meadow.foragers[number] = forager = Forager(creature, "both", self.meadow.rng.spawn(1)[0], place, heading)
        self._arrivals[number] = arrived
        return forager

    def drop(self, x: float, z: float) -> None:
        if np.hypot(x, z) > RADIUS:
            raise FootworkError(f"food must be within {RADIUS:g} m of the middle")
        if len(self.meadow.food) >= WILD_FOOD + MOST_DROPPED:
            raise Full(f"{MOST_DROPPED} pieces of dropped food are still uneaten")
        self.meadow.drop(x, z)

    def tick(self) -> None:
        self._lately.append(self.meadow.advance(TICK))

    def roll(self) -> list[dict[str, Any]]:
        now = self.meadow.frame
        return [
            {
                "id": key,
                "name": each.anatomy.species.name,
                "meals": each.meals,
                "seconds": (now - self._arrivals[key]) / FPS,
            }
            for key, each in self.meadow.foragers.items()
        ]

    def sight(self) -> dict[str, Any]:
        """With each creature's coordinates in its last few frames, which end at `frame`."""
        creatures = []
        for entry in self.roll():
            if tracks := [each[entry["id"]] for each in self._lately if entry["id"] in each]:
                creatures.append(entry | {"track": np.concatenate(tracks).round(3).tolist()})
        food = self.meadow.food[:, :3].round(3).tolist()
        return {"frame": self.meadow.frame, "radius": RADIUS, "food": food, "creatures": creatures}

    def write(self, path: Path) -> None:
        with store.create(path, KIND, VERSION) as file:
            file["food"], residents = self.meadow.food, []
            for key, each in self.meadow.foragers.items():
                place = [*each.herd.position[0].tolist(), float(each.herd.heading[0])]
                residents.append({"id": key, "arrived": self._arrivals[key], "meals": each.meals, "place": place})
                file[f"creatures/{key}"] = json.dumps(table_of(each.creature))
            file["state"] = json.dumps({"frame": self.meadow.frame, "next": self._next, "residents": residents})

    @classmethod
    def read(cls, path: Path) -> "Habitat":
        """Each stands where it was, with its meals and what it has learned."""
        habitat = cls()
        with store.read(path, KIND, VERSION) as file, naming(path):
            state = json.loads(file["state"][()])
            habitat.meadow.frame, habitat._next = int(state["frame"]), int(state["next"])
            habitat.meadow.food = file["food"][()].reshape(-1, 4)
            for each in state["residents"]:
                creature, (*place, heading) = (
                    creature_from(json.loads(file[f"creatures/{each['id']}"][()])),
                    each["place"],
                )
                habitat._settle(each["id"], creature, each["arrived"], np.array(place), heading).meals = each["meals"]
        return habitat
