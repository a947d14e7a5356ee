import pytest

from footwork.cli import main
from mocap.dataset import read_set
from tests.walker import write_folder


@pytest.fixture(scope="session")
def set_file(tmp_path_factory):
    """Half a minute of a generated walker."""
    folder = tmp_path_factory.mktemp("walker")
    write_folder(folder / "clips")
    assert main(["preprocess", str(folder / "clips"), "-o", str(folder / "set.h5")]) == 0
    return folder / "set.h5"


@pytest.fixture(scope="session")
def data(set_file):
    return read_set(set_file)
