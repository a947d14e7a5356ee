import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from footwork.cli import main
from footwork.clips import download

CLIP = b"HIERARCHY ROOT a { CHANNELS 2 Xposition Yposition }\nMOTION\nFrames: 2\nFrame Time: .0083333\n1 2\n3 4\n"
ENTRIES = [
    download.Entry("007/pinned.bvh", 120, hashlib.sha256(CLIP).hexdigest()),
    download.Entry("008/free.bvh", 120, ""),
]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.rsplit("/", 1)[1]
        self.server.asked.append(self.path)
        reply = self.server.replies[name].pop(0) if self.server.replies.get(name) else CLIP
        if isinstance(reply, tuple):
            self.send_response(reply[0])
            self.send_header("Retry-After", reply[1])
            self.end_headers()
        elif isinstance(reply, int):
            self.send_error(reply)
        elif reply != "hang up":
            self.send_response(200)
            self.send_header("Content-Length", str(len(CLIP if reply == "half" else reply)))
            self.end_headers()
            self.wfile.write(CLIP[:40] if reply == "half" else reply)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Serves CLIP on loopback, after whatever `replies` lists for a name. `fetch()` runs the command against it."""
    monkeypatch.setattr(download, "manifest", lambda _: ENTRIES)
    monkeypatch.setattr(download, "RETRY_PAUSES", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        http.asked, http.replies = [], {}
        http.fetch = lambda: main(["fetch", "cmu", "--mirror", f"http://127.0.0.1:{http.server_port}/"])
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield http
        http.shutdown()


def landed(tmp_path):
    return {path.name: path.read_bytes() for path in (tmp_path / "data/cmu").iterdir()}


def test_downloads_once_and_replaces_only_what_is_damaged(server, tmp_path, capsys):
    assert server.fetch() == server.fetch() == 0
    assert server.asked == ["/007/pinned.bvh", "/008/free.bvh"] and "EIA-0196217" in capsys.readouterr().out
    (tmp_path / "data/cmu/free.bvh").write_bytes(CLIP[:-4])
    (tmp_path / "data/cmu/.free.123.part.bvh").write_bytes(CLIP[:9])
    assert server.fetch() == 0 and server.asked[2:] == ["/008/free.bvh"]
    (backup,) = tmp_path.rglob("free.bvh1")  # it may have been edited on purpose
    assert backup.read_bytes() != CLIP
    backup.unlink()
    assert landed(tmp_path) == {"pinned.bvh": CLIP, "free.bvh": CLIP}


@pytest.mark.parametrize(
    ("name", "replies", "cause"),
    [
        ("pinned.bvh", [CLIP.replace(b"3 4", b"3 5")], "not the pinned"),
        ("pinned.bvh", [404], "answered 404"),
        ("pinned.bvh", ["half"] * 3, "broke off"),
        ("free.bvh", [b"<html>sign in</html>"], "web page"),
        ("free.bvh", [CLIP[:-4]], "Frames says 2"),
        ("free.bvh", [CLIP.replace(b".0083333", b".02")], "states 50 fps"),
    ],
)
def test_a_bad_download_never_lands_and_a_second_run_resumes(server, tmp_path, capsys, name, replies, cause):
    server.replies[name] = list(replies)
    assert server.fetch() == 1 and cause in capsys.readouterr().err
    assert set(landed(tmp_path)) == {"pinned.bvh", "free.bvh"} - {name}
    server.asked.clear()
    assert server.fetch() == 0 and len(server.asked) == 1


def test_passing_faults_are_retried_and_a_dead_server_stops_the_run(server, capsys):
    server.replies["pinned.bvh"] = ["hang up"] * 3 + [503, "half"]
    assert server.fetch() == 1 and "cannot be reached" in capsys.readouterr().err
    assert server.asked == ["/007/pinned.bvh"] * 3
    assert server.fetch() == 0


def test_the_manifest_is_well_formed_and_its_checksums_are_of_real_files(shared):
    entries = download.manifest("cmu")
    assert len({entry.name for entry in entries}) == len(entries) > 200
    assert {"136_09", "36_01", "104_57", "38_03", "40_11"} < {entry.name.removesuffix(".bvh") for entry in entries}
    for entry in entries:
        folder, subject = re.fullmatch(r"(\d{3})/(\d{2,3})_\d\d\.bvh", entry.path).groups()
        assert int(folder) == int(subject)
        if entry.sha256:
            assert entry.sha256 == hashlib.sha256((shared / "mocap/cmu" / entry.name).read_bytes()).hexdigest()


@pytest.mark.parametrize(
    ("after", "times", "waits", "status"), [("7", 1, [7], 0), ("7", 9, [7, 7], 1), ("900", 1, [], 1)]
)
def test_too_many_requests_are_waited_out_or_stop_the_run(server, monkeypatch, capsys, after, times, waits, status):
    slept, server.replies["pinned.bvh"] = [], [(429, after)] * times
    monkeypatch.setattr(download.time, "sleep", slept.append)
    assert server.fetch() == status and slept == waits
    assert ("/008/free.bvh" in server.asked) != bool(status) == ("to resume" in capsys.readouterr().err)
