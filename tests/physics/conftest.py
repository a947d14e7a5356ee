import pytest

from footwork.cli import main
from mocap.dataset import read_set
from physics.body import Body
from tests.walker import write_folder


@pytest.fixture(scope="session")
def walker_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("physics")
    write_folder(folder / "clips")
    assert main(["preprocess", str(folder / "clips"), "-o", str(folder / "set.h5")]) == 0
    return folder / "set.h5"


@pytest.fixture(scope="session")
def walker_set(walker_file):
    return read_set(walker_file)


@pytest.fixture(scope="session")
def body(walker_set):
    return Body(walker_set.skeleton)
