"""A habitat from outside: sending it creatures and food, and watching it."""

import threading
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import requests

from character.spectacle import Resident, Sight
from mocap.clip import FPS
from mocap.errors import FootworkError, at

from .addresses import is_loopback, token
from .anatomy import Anatomy
from .creature import Creature, creature_from, table_of

PATIENCE, POLLING = 10, 0.07  # seconds
BEHIND = 11  # frames that the picture trails the newest by, so that it has some in hand


class Visitor:
    def __init__(self, address: str) -> None:
        self.address, self._token = address.rstrip("/"), token()
        try:
            parts = urlsplit(address)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError
        except ValueError:
            raise FootworkError(at(address, "is not a habitat's address, such as http://127.0.0.1:8642")) from None
        self._local = is_loopback(parts.hostname)

    def ask(self, path: str, content: Any = None) -> Any:
        """A POST if there is `content`."""
        headers = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        try:
            with requests.Session() as session:
                session.trust_env = not self._local  # a proxy cannot reach this machine's loopback
                method, url = "GET" if content is None else "POST", self.address + path
                answer = session.request(
                    method, url, json=content, headers=headers, timeout=PATIENCE, allow_redirects=False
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
        return int(self.ask("/creatures", table_of(creature))["id"])


class Watch:
    """A thread keeps asking for the world, so a slow answer holds up no picture. See `Spectacle`."""

    def __init__(self, address: str) -> None:
        self._visitor, self._anatomies, self.title = Visitor(address), dict[int, Anatomy](), address
        self._latest, self._trouble, self._stop = self._fetch(), "", threading.Event()
        self._frame = self._latest["frame"] - BEHIND
        threading.Thread(target=self._poll, daemon=True).start()

    def _fetch(self) -> dict[str, Any]:
        world = self._visitor.ask("/world")
        try:
            for each in world["creatures"]:
                if (key := int(each["id"])) not in self._anatomies:
                    self._anatomies[key] = creature_from(self._visitor.ask(f"/creatures/{key}")).anatomy
                each["anatomy"], each["meals"] = self._anatomies[key], int(each["meals"])
                each["track"] = np.array(each["track"], float).reshape(
                    len(each["track"]), 7 + len(each["anatomy"].muscles)
                )
            food = np.array(world["food"], float).reshape(-1, 3)
            return world | {"frame": int(world["frame"]), "radius": float(world["radius"]), "food": food}
        except (ValueError, LookupError, TypeError):
            raise FootworkError(at(self.title, "does not answer as a habitat does")) from None

    def _poll(self) -> None:
        while not self._stop.wait(1 if self._trouble else POLLING):
            try:
                self._latest, self._trouble = self._fetch(), ""
            except FootworkError as error:
                self._trouble, self._anatomies = str(error), {}

    def sight(self, seconds: float) -> Sight:
        world, residents = self._latest, []
        behind = world["frame"] - self._frame - seconds * FPS
        behind = BEHIND if not -FPS < behind < 2 * BEHIND else max(behind + (BEHIND - behind) * min(seconds, 1), 0)
        self._frame = world["frame"] - behind
        for each in world["creatures"]:
            anatomy, track = each["anatomy"], each["track"]
            share, frame = np.modf(max(len(track) - 1 - behind, 0))
            before, after = track[int(frame)], track[min(int(frame) + 1, len(track) - 1)]
            pose = anatomy.pose((before + share * (after - before) * (before[3:7] @ after[3:7] > 0.9))[None])
            residents.append(Resident(each["id"], anatomy.species.name, each["meals"], anatomy.skeleton, pose))
        return Sight(residents, world["food"], world["radius"], self._trouble)

    def drop(self, x: float, z: float) -> None:
        self._visitor.ask("/food", {"x": x, "z": z})

    def close(self) -> None:
        self._stop.set()
