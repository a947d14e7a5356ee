"""A habitat from outside: sending it creatures and food, and watching it."""

import threading
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import requests

from locomotion.live_scene import Resident, Sight
from mocap.base.errors import FootworkError, at
from mocap.clip import FPS
from physanim.creatures.body.anatomy import Anatomy
from physanim.creatures.creature import Creature, creature_from, table_of

from .addresses import is_loopback, token

TIMEOUT, POLL_EVERY = 10, 0.07  # seconds
DELAY = 11  # frames that the picture trails the newest by, as a buffer against late answers


class Client:
    def __init__(self, address: str) -> None:
        self.address = address.rstrip("/")
        self._token = token()
        try:
            parts = urlsplit(address)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError
        except ValueError:
            raise FootworkError(at(address, "is not a habitat's address, such as http://127.0.0.1:8642")) from None
        self._local = is_loopback(parts.hostname)

    def request(self, path: str, content: Any = None) -> Any:
        """A POST if there is `content`."""
        headers = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        try:
            with requests.Session() as session:
                session.trust_env = not self._local  # a proxy cannot reach this machine's loopback
                method, url = "GET" if content is None else "POST", self.address + path
                answer = session.request(
                    method, url, json=content, headers=headers, timeout=TIMEOUT, allow_redirects=False
                )
            found = answer.json()
            if answer.ok:
                return found
            raise FootworkError(at(self.address, "".join(filter(str.isprintable, str(found["error"])[:300]))))
        except (ValueError, LookupError, TypeError):
            raise FootworkError(at(self.address, "does not answer as a habitat does")) from None
        except requests.RequestException:
            raise FootworkError(at(self.address, "does not answer; is `footwork habitat` running there?")) from None

    def send(self, creature: Creature) -> int:
        return int(self.request("/creatures", table_of(creature))["id"])


class RemoteHabitat:
    """A thread keeps asking for the world, so a slow answer holds up no picture. See `LiveScene`."""

    def __init__(self, address: str) -> None:
        self.title = address
        self._client = Client(address)
        self._anatomies: dict[int, Anatomy] = {}
        self._latest = self._fetch()
        self._error = ""
        self._stop = threading.Event()
        self._frame = self._latest["frame"] - DELAY
        threading.Thread(target=self._poll, daemon=True).start()

    def _fetch(self) -> dict[str, Any]:
        world = self._client.request("/world")
        try:
            for each in world["creatures"]:
                if (key := int(each["id"])) not in self._anatomies:
                    self._anatomies[key] = creature_from(self._client.request(f"/creatures/{key}")).anatomy
                each["anatomy"], each["meals"] = self._anatomies[key], int(each["meals"])
                each["track"] = np.array(each["track"], float).reshape(
                    len(each["track"]), 7 + len(each["anatomy"].muscles)
                )
            food = np.array(world["food"], float).reshape(-1, 3)
            return world | {"frame": int(world["frame"]), "radius": float(world["radius"]), "food": food}
        except (ValueError, LookupError, TypeError):
            raise FootworkError(at(self.title, "does not answer as a habitat does")) from None

    def _poll(self) -> None:
        while not self._stop.wait(1 if self._error else POLL_EVERY):
            try:
                self._latest, self._error = self._fetch(), ""
            except FootworkError as error:
                self._error, self._anatomies = str(error), {}

    def sight(self, seconds: float) -> Sight:
        world = self._latest
        residents = []
        behind = world["frame"] - self._frame - seconds * FPS
        behind = DELAY if not -FPS < behind < 2 * DELAY else max(behind + (DELAY - behind) * min(seconds, 1), 0)
        self._frame = world["frame"] - behind
        for each in world["creatures"]:
            anatomy, track = each["anatomy"], each["track"]
            share, frame = np.modf(max(len(track) - 1 - behind, 0))
            before, after = track[int(frame)], track[min(int(frame) + 1, len(track) - 1)]
            pose = anatomy.pose((before + share * (after - before) * (before[3:7] @ after[3:7] > 0.9))[None])
            residents.append(Resident(each["id"], anatomy.species.name, each["meals"], anatomy.skeleton, pose))
        return Sight(residents, world["food"], world["radius"], self._error)

    def drop(self, x: float, z: float) -> None:
        self._client.request("/food", {"x": x, "z": z})

    def close(self) -> None:
        self._stop.set()
