import json
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from dataclasses import replace
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import pytest

from footwork.cli import main
from mocap.base.errors import FootworkError
from physanim.creatures.body.anatomy import Anatomy
from physanim.creatures.creature import table_of
from physanim.creatures.habitat import server as serving
from physanim.creatures.habitat import world as habitat
from physanim.creatures.habitat.client import Client, RemoteHabitat
from physanim.creatures.habitat.server import RateLimiter, Server
from physanim.creatures.habitat.world import Full, Habitat
from tests.folders import FIXTURES

SECRET = "sixteen letters or more"


@pytest.fixture(autouse=True)
def no_token(monkeypatch):
    monkeypatch.delenv("FOOTWORK_TOKEN", raising=False)


@contextmanager
def served(path):
    server, stop = Server(path, "127.0.0.1", 0), threading.Event()
    (thread := threading.Thread(target=server.run, args=(stop,))).start()
    try:
        yield server
    finally:
        stop.set()
        thread.join()


@pytest.fixture
def server(tmp_path):
    with served(tmp_path / "world.h5") as server:
        yield server


def ask(server, method, path, body=None, **headers):
    with closing(HTTPConnection(*server.server_address, timeout=30)) as connection:
        connection.request(method, path, body, headers)
        answer = connection.getresponse()
        return answer.status, json.loads(answer.read())


def test_what_was_confirmed_outlives_a_kill_and_a_stop_keeps_the_rest(tmp_path, bundled):
    command = [sys.executable, "-m", "footwork", "habitat", tmp_path / "world.h5", "--port", "0"]
    for ending, expected in ((signal.SIGKILL, 2), (signal.SIGTERM, 4)):
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                address = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
                assert main(["send", "evolved-dog", "evolved-inchworm", "--to", address]) == 0
                assert [each["id"] for each in Client(address).request("/creatures")] == [*range(1, expected + 1)]
                Client(address).request("/food", {"x": 13.5, "z": 0})
            finally:
                process.send_signal(ending)
    world = Habitat.read(tmp_path / "world.h5")
    assert process.returncode == 0 and world.field.food[-1, 0] == 13.5
    assert world.field.foragers[2].anatomy.species == bundled["inchworm"].anatomy.species


def test_a_saved_world_has_each_creature_s_place_meals_and_learning(tmp_path):
    world = Habitat.read(FIXTURES / "habitat-1.h5")
    assert [(each["id"], each["name"], each["meals"]) for each in world.listing()] == [(1, "monster", 6)]
    before = world.field.foragers[1].creature.q_network.weights
    for _ in range(50):
        world.tick()
    world.write(tmp_path / "world.h5")
    again = Habitat.read(tmp_path / "world.h5")
    one, other = (each.field.foragers[1] for each in (world, again))
    assert again.listing() == world.listing() and table_of(one.creature) == table_of(other.creature)
    assert not np.array_equal(one.creature.q_network.weights["bias2"], before["bias2"])
    np.testing.assert_allclose(one.body.position, other.body.position)
    np.testing.assert_array_equal(again.field.food, world.field.food)


@pytest.mark.parametrize(
    ("method", "path", "body", "headers", "status", "cause"),
    [
        ("POST", "/creatures", b"{", {}, 400, "is not JSON"),
        ("POST", "/creatures", b"", {}, 400, "empty"),
        ("POST", "/creatures", b"[" * 100_000, {}, 400, "nested too deeply"),
        ("POST", "/creatures", b'{"footwork_kind": "creature"}', {}, 400, "has no 'format_version'"),
        ("POST", "/creatures", b" " * 300_000, {}, 413, "the limit is 256 KB"),
        ("POST", "/food", b'{"x": NaN, "z": 0}', {}, 400, "x must be a number"),
        ("POST", "/food", b'{"x": 13, "z": 13}', {}, 400, "within 14 m"),
        ("POST", "/food", b"", {"Content-Length": "-1"}, 411, "Content-Length"),
        ("POST", "/food", b'{"x": 0, "z": 0}', {"Origin": "null"}, 403, "only programs"),
        ("GET", "/world", None, {"Host": "rebound.invalid"}, 403, "only programs"),
        ("GET", "/creatures/7", None, {}, 404, "there are only"),
    ],
    ids=range(11),
)
def test_a_bad_request_gets_its_cause_and_changes_nothing(method, path, body, headers, status, cause, server):
    found, answer = ask(server, method, path, body, **headers)
    assert found == status and cause in answer["error"]
    world = ask(server, "GET", "/world")[1]
    assert not world["creatures"] and len(world["food"]) == habitat.WILD_FOOD


@pytest.mark.parametrize("method", ["PUT", "DELETE", "PATCH", "OPTIONS", "TRACE", "CONNECT", "get", "HEAD"])
def test_an_unsupported_method_is_refused_in_json(method, server):
    body = b'{"x": 0, "z": 0}'.ljust(200_000)
    with socket.create_connection(server.server_address, timeout=30) as connection:
        connection.sendall(f"{method} /food HTTP/1.1\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)
        head, _, content = connection.makefile("rb").read().partition(b"\r\n\r\n")
    assert head.split()[1] == b"501" and b"Content-Type: application/json" in head
    assert content == b"" if method == "HEAD" else method in json.loads(content)["error"]
    assert len(ask(server, "GET", "/world")[1]["food"]) == habitat.WILD_FOOD


def test_a_giant_is_refused(bundled):
    species = bundled["dog"].anatomy.species
    long = replace(species, limbs=(*species.limbs, replace(species.limbs[6], name="whip", end=(0, 1, -9))))
    with pytest.raises(FootworkError, match="the limit here is 5"):
        Habitat().admit(replace(bundled["dog"], anatomy=Anatomy(long, bundled["dog"].anatomy.parameters)))


def test_each_address_has_a_burst_and_then_a_rate(server, monkeypatch):
    monkeypatch.setitem(serving.RATES, "food", (3, 0.001))
    assert [ask(server, "POST", "/food", b'{"x": 0, "z": 0}')[0] for _ in range(5)] == [201] * 3 + [429] * 2
    now = [0]
    limiter = RateLimiter(lambda: now[0])
    assert sum(limiter.take("a", "creature") for _ in range(99)) == 40 and limiter.take("b", "creature")
    now[0] += 10
    assert sum(limiter.take("a", "creature") for _ in range(99)) == 5


def test_a_full_world_drops_its_worst_eater_but_no_newcomer(bundled, monkeypatch):
    monkeypatch.setattr(habitat, "CAPACITY", 2)
    world = Habitat()
    world.field.foragers[world.admit(bundled["dog"])].meals = 5
    world.admit(bundled["dog"])
    with pytest.raises(Full):
        world.admit(bundled["dog"])
    world.field.frame += habitat.GRACE_PERIOD
    assert world.admit(bundled["dog"]) == 3 and [*world.field.foragers] == [1, 3]


@pytest.mark.parametrize("host", ["0.0.0.0", "", "::", "192.0.2.1"])
def test_no_address_but_loopback_is_bound_without_a_token(host, tmp_path, monkeypatch, refusal):
    monkeypatch.setattr(Server, "server_bind", lambda _: pytest.fail("it was bound"))
    assert "set FOOTWORK_TOKEN" in refusal("habitat", tmp_path / "world.h5", "--host", host)
    monkeypatch.setenv("FOOTWORK_TOKEN", "short")
    assert "16 or more" in refusal("habitat", tmp_path / "world.h5", "--host", host)


def test_a_token_is_needed_for_every_request_once_there_is_one(tmp_path, monkeypatch, refusal):
    monkeypatch.setenv("FOOTWORK_TOKEN", SECRET)
    with served(tmp_path / "world.h5") as server:
        assert main(["send", "evolved-dog", "--to", server.url]) == 0
        for method, path in (("GET", "/world"), ("POST", "/food"), ("POST", "/creatures")):
            for headers in ({}, {"Authorization": f"Bearer {SECRET}é"}):
                assert ask(server, method, path, **headers)[0] == 401
        monkeypatch.delenv("FOOTWORK_TOKEN")
        assert "needs its token" in refusal("send", "evolved-dog", "--to", server.url)
        assert "cannot serve on" in refusal("habitat", tmp_path / "other.h5", "--port", server.server_address[1])
    assert "does not answer" in refusal("send", "evolved-dog", "--to", server.url)


def test_a_damaged_world_is_refused_and_left_alone(tmp_path, refusal):
    (path := tmp_path / "world.h5").write_bytes(cut := (FIXTURES / "habitat-1.h5").read_bytes()[:5000])
    assert "is damaged" in refusal("habitat", path, "--port", 0) and path.read_bytes() == cut


def test_a_watcher_sees_each_body_where_the_server_has_it_and_can_feed_them(tmp_path):
    with served(Path(shutil.copy(FIXTURES / "habitat-1.h5", tmp_path))) as server:
        with server.lock:
            server.habitat.tick()
        with closing(RemoteHabitat(server.url)) as watch:
            (resident,) = watch.sight(0).residents
            assert (
                np.linalg.norm(resident.pose.positions[0, 0, ::2] - server.habitat.field.foragers[1].body.position) < 2
            )
            watch.drop(0.5, -13.5)
        assert [0.5, 0, -13.5] in ask(server, "GET", "/world")[1]["food"]
