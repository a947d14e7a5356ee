import pytest

from mocap.formats import read_clip
from tests.walker import write_walker


@pytest.fixture(scope="session")
def stroll(tmp_path_factory):
    """A short clip, to make characters of."""
    write_walker(path := tmp_path_factory.mktemp("stroll") / "stroll.bvh", [(1.5, 1.3, 0)], fps=30)
    return read_clip(path)


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder, but for half a second of commands."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "go.csv").write_text("time,vx,vz\n0,0.5,1.3\n0.5,0,0\n")
    return tmp_path
