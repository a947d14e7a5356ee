"""A habitat over HTTP, in real time."""

import hmac
import json
import re
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import urlsplit

from mocap.clip import FPS
from mocap.errors import FootworkError
from mocap.formats.documents import document, fields, number
from mocap.formats.text import as_text

from .addresses import TOKEN, is_loopback, token
from .creature import read_creature, table_of
from .habitat import RADIUS, TICK, Full, Habitat

LARGEST = 256 << 10  # bytes in a request
RATES = {"creature": (40, 0.5), "food": (20, 2.0), "look": (200, 60.0)}  # from one address: at once, and then a second
CONNECTIONS, PATIENCE = 64, 10  # at once, and the seconds that one may be silent for
SAVING = 15  # seconds between saves
SENT = Path("the request")


class _Refusal(Exception):
    """Its arguments are a status and a cause."""


class Allowances:
    """A bucket for each address and kind of request, which fills at a steady rate."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._lock, self._full_at = clock, threading.Lock(), dict[tuple[str, str], float]()

    def take(self, address: str, kind: str) -> bool:
        (burst, rate), now = RATES[kind], self._clock()
        with self._lock:
            self._full_at = {key: when for key, when in self._full_at.items() if when > now}
            if allowed := (when := self._full_at.get((address, kind), now) + 1 / rate) - now <= burst / rate:
                self._full_at[address, kind] = when
            return allowed


class Server(ThreadingTCPServer):
    """The world is saved before an arrival is confirmed, every so often, and at the end."""

    daemon_threads = allow_reuse_address = True
    request_queue_size = CONNECTIONS

    def __init__(self, path: Path, host: str, port: int) -> None:
        self.token, self.path = token(), path
        if not (self.token or is_loopback(host)):
            raise FootworkError(
                f"others can reach {host or 'every address'}; set {TOKEN} to a secret that they must give"
            )
        self.habitat = Habitat.read(path) if path.exists() else Habitat()
        self.lock, self.allowances, self._slots = threading.Lock(), Allowances(), threading.Semaphore(CONNECTIONS)
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except (OSError, OverflowError, TypeError) as error:
            raise FootworkError(f"cannot serve on {host}, port {port}: {getattr(error, 'strerror', error)}") from None
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self.server_address[1]}"

    def verify_request(self, request: Any, client_address: Any) -> bool:
        return self._slots.acquire(blocking=False)

    def finish_request(self, request: Any, client_address: Any) -> None:
        try:
            with suppress(OSError):  # the visitor has gone
                super().finish_request(request, client_address)
        finally:
            self._slots.release()

    def live(self, stop: threading.Event) -> None:
        """Serve, and keep the world to the clock, until `stop`. On too slow a machine the world is slow too."""
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()
        due = saved = time.monotonic()
        try:
            while not stop.wait(max(due - time.monotonic(), 0.002)):
                with self.lock:
                    self.habitat.tick()
                    if (now := time.monotonic()) > saved + SAVING:
                        self.habitat.write(self.path)
                        saved = now
                due = max(due + TICK / FPS, now - 1)
        finally:
            self.shutdown()
            self.server_close()
        with self.lock:
            self.habitat.write(self.path)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = PATIENCE

    def log_message(self, *_: Any) -> None:
        """A viewer asks many times a second."""

    def do_GET(self) -> None:
        self._answer("look", self._look)

    def do_POST(self) -> None:
        self._answer(*(("creature", self._admit) if self.path == "/creatures" else ("food", self._drop)))

    def _answer(self, kind: str, respond: Callable[[bytes], Any]) -> None:
        try:
            body = self._body()
            if not self.server.allowances.take(self.client_address[0], kind):
                raise _Refusal(HTTPStatus.TOO_MANY_REQUESTS, "too many requests; wait a few seconds")
            self._check_visitor()
            status, content = HTTPStatus.OK if kind == "look" else HTTPStatus.CREATED, respond(body)
        except _Refusal as refusal:
            status, content = refusal.args[0], {"error": refusal.args[1]}
        except FootworkError as error:
            status = HTTPStatus.CONFLICT if isinstance(error, Full) else HTTPStatus.BAD_REQUEST
            content = {"error": str(error).removeprefix(f"{SENT}: ")}
        data = json.dumps(content, separators=(",", ":")).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        if status == HTTPStatus.UNAUTHORIZED:
            self.send_header("WWW-Authenticate", "Bearer")
        self.end_headers()
        self.wfile.write(data)

    def _body(self) -> bytes:
        given = self.headers.get("Content-Length", "0" * (self.command == "GET"))
        if not re.fullmatch(r"[0-9]{1,12}", given):
            raise _Refusal(HTTPStatus.LENGTH_REQUIRED, "the request needs a Content-Length")
        if int(given) > LARGEST:
            self.rfile.read(min(int(given), 8 * LARGEST))  # or the sender may never read the answer
            raise _Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"is too large: the limit is {LARGEST >> 10} KB")
        return self.rfile.read(int(given))

    def _check_visitor(self) -> None:
        """With no token, a web page that the user opens could still reach loopback, so browsers are turned away."""
        if secret := self.server.token:
            if not hmac.compare_digest(self.headers.get("Authorization", "").encode(), f"Bearer {secret}".encode()):
                raise _Refusal(HTTPStatus.UNAUTHORIZED, f"this habitat needs its token; put it in {TOKEN}")
            return
        host = ""
        with suppress(ValueError):
            host = urlsplit(f"//{self.headers.get('Host', 'localhost')}").hostname or ""
        if "Origin" in self.headers or not is_loopback(host):
            raise _Refusal(HTTPStatus.FORBIDDEN, "this habitat answers only programs that address it as loopback")

    def _look(self, _: bytes) -> Any:
        habitat, parts = self.server.habitat, self.path.split("/")[1:]
        with self.server.lock:
            match parts:
                case ["world"]:
                    return habitat.sight()
                case ["creatures"]:
                    return habitat.roll()
                case ["creatures", key] if key in (known := {str(k): v for k, v in habitat.meadow.foragers.items()}):
                    return table_of(known[key].creature)
        raise _Refusal(HTTPStatus.NOT_FOUND, "there are only /world, /creatures, and /creatures/ID for those listed")

    def _admit(self, body: bytes) -> Any:
        creature = read_creature(SENT, as_text(SENT, body))
        with self.server.lock:
            key = self.server.habitat.admit(creature)
            self.server.habitat.write(self.server.path)
        return {"id": key}

    def _drop(self, body: bytes) -> Any:
        if self.path != "/food":
            raise _Refusal(HTTPStatus.NOT_FOUND, "only /creatures and /food take a POST")
        with document(SENT, as_text(SENT, body)) as content:
            given = fields(content, "food", ("x", "z"))
            x, z = (number(given[key], key, -RADIUS, RADIUS) for key in "xz")
        with self.server.lock:
            self.server.habitat.drop(x, z)
        return {"x": x, "z": z}
