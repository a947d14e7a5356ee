import os
from pathlib import Path

import pytest

from footwork.cli import main
from mocap.dataset import read_set
from tests.walker import write_folder

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real capture that lies beside the checkout."""
    if not (SHARED / "mocap").is_dir():
        pytest.skip("needs the real clips in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def walker_file(tmp_path_factory):
    """A data set of half a minute of a generated walker."""
    folder = tmp_path_factory.mktemp("walker")
    write_folder(folder / "clips")
    assert main(["preprocess", str(folder / "clips"), "-o", str(folder / "set.h5")]) == 0
    return folder / "set.h5"


@pytest.fixture(scope="session")
def walker_set(walker_file):
    return read_set(walker_file)


def pytest_sessionfinish(session):
    """In CI a skipped test is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter.stats.get("skipped"):
        reporter.write_line("tests may not skip in CI")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
