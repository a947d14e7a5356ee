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

from filelock import FileLock, Timeout

from mocap.base.documents import document, fields, number
from mocap.base.errors import FootworkError, at
from mocap.base.text import as_text
from mocap.clip import FPS
from physanim.creatures.creature import read_creature, table_of

from .addresses import TOKEN, is_loopback, token
from .world import RADIUS, TICK, Full, Habitat

MAX_BODY = 256 << 10  # bytes in a request
RATES = {"creature": (40, 0.5), "food": (20, 2.0), "read": (200, 60.0)}  # from one address: at once, and then a second
CONNECTIONS, TIMEOUT = 64, 10  # at once, and the seconds that one may be silent for
SAVE_EVERY = 15  # seconds
REQUEST = Path("the request")


class _Refusal(Exception):
    """Its arguments are a status and a cause."""


class RateLimiter:
    """A token bucket for each address and kind of request."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._full_at: dict[tuple[str, str], float] = {}

    def take(self, address: str, kind: str) -> bool:
        burst, rate = RATES[kind]
        now = self._clock()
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
        self.token = token()
        self.path = path
        if not (self.token or is_loopback(host)):
            raise FootworkError(
                f"others can reach {host or 'every address'}; set {TOKEN} to a secret that they must give"
            )
        self._claim = FileLock(path.resolve().with_name(f".{path.resolve().name}.lock"), thread_local=False)
        try:
            self._claim.acquire(blocking=False)  # the system lets go of it if the process is killed
        except Timeout:
            raise FootworkError(at(path, "is in use by another habitat; stop that, or name another file")) from None
        self.habitat = Habitat.read(path) if path.exists() else Habitat()
        self.lock = threading.Lock()
        self.limiter = RateLimiter()
        self._slots = threading.Semaphore(CONNECTIONS)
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
            with suppress(OSError):  # the client has gone
                super().finish_request(request, client_address)
        finally:
            self._slots.release()

    def run(self, stop: threading.Event) -> None:
        """Serve, and keep the world to the clock, until `stop`. On too slow a machine the world is slow too."""
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()
        due = saved = time.monotonic()
        try:
            while not stop.wait(max(due - time.monotonic(), 0.002)):
                with self.lock:
                    self.habitat.tick()
                    if (now := time.monotonic()) > saved + SAVE_EVERY:
                        self.habitat.write(self.path)
                        saved = now
                due = max(due + TICK / FPS, now - 1)
        finally:
            self.shutdown()
            self.server_close()
        with self.lock:
            self.habitat.write(self.path)
        self._claim.release()


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = TIMEOUT

    def log_message(self, *_: Any) -> None:
        """A viewer asks many times a second."""

    def do_GET(self) -> None:
        self._answer("read", self._read)

    def do_POST(self) -> None:
        self._answer(*(("creature", self._admit) if self.path == "/creatures" else ("food", self._drop)))

    def _answer(self, kind: str, respond: Callable[[bytes], Any]) -> None:
        try:
            body = self._body()
            if not self.server.limiter.take(self.client_address[0], kind):
                raise _Refusal(HTTPStatus.TOO_MANY_REQUESTS, "too many requests; wait a few seconds")
            self._check_client()
            status, content = HTTPStatus.OK if kind == "read" else HTTPStatus.CREATED, respond(body)
        except _Refusal as refusal:
            status, content = refusal.args[0], {"error": refusal.args[1]}
        except FootworkError as error:
            status = HTTPStatus.CONFLICT if isinstance(error, Full) else HTTPStatus.BAD_REQUEST
            content = {"error": str(error).removeprefix(f"{REQUEST}: ")}
        self._reply(status, content)

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        """For what the base class refuses, such as a PUT."""
        self.close_connection = True
        if code == HTTPStatus.NOT_IMPLEMENTED:
            with suppress(_Refusal):
                self._body()  # or the sender may never read the answer
        self._reply(code, {"error": message or HTTPStatus(code).phrase})

    def _reply(self, status: int, content: Any) -> None:
        data = json.dumps(content, separators=(",", ":")).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        if status == HTTPStatus.UNAUTHORIZED:
            self.send_header("WWW-Authenticate", "Bearer")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def _body(self) -> bytes:
        given = self.headers.get("Content-Length", "0" * (self.command == "GET"))
        if not re.fullmatch(r"[0-9]{1,12}", given):
            raise _Refusal(HTTPStatus.LENGTH_REQUIRED, "the request needs a Content-Length")
        if int(given) > MAX_BODY:
            self.rfile.read(min(int(given), 8 * MAX_BODY))  # or the sender may never read the answer
            raise _Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"is too large: the limit is {MAX_BODY >> 10} KB")
        return self.rfile.read(int(given))

    def _check_client(self) -> None:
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

    def _read(self, _: bytes) -> Any:
        habitat, parts = self.server.habitat, self.path.split("/")[1:]
        with self.server.lock:
            match parts:
                case ["world"]:
                    return habitat.snapshot()
                case ["creatures"]:
                    return habitat.listing()
                case ["creatures", key] if key in (known := {str(k): v for k, v in habitat.field.foragers.items()}):
                    return table_of(known[key].creature)
        raise _Refusal(HTTPStatus.NOT_FOUND, "there are only /world, /creatures, and /creatures/ID for those listed")

    def _admit(self, body: bytes) -> Any:
        creature = read_creature(REQUEST, as_text(REQUEST, body))
        with self.server.lock:
            key = self.server.habitat.admit(creature)
            self.server.habitat.write(self.server.path)
        return {"id": key}

    def _drop(self, body: bytes) -> Any:
        if self.path != "/food":
            raise _Refusal(HTTPStatus.NOT_FOUND, "only /creatures and /food take a POST")
        with document(REQUEST, as_text(REQUEST, body)) as content:
            given = fields(content, "food", ("x", "z"))
            x, z = (number(given[key], key, -RADIUS, RADIUS) for key in "xz")
        with self.server.lock:
            self.server.habitat.drop(x, z)
        return {"x": x, "z": z}
