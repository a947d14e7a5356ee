import os
import signal

import pytest

from footwork.cli import main
from locomotion.step import crowd
from mocap.base.kernels.compiler import compile_all
from mocap.dataset.file import read_set
from tests.folders import SHARED
from tests.system import OPENGL, PROGRAMS, SKIPPED, installed
from tests.walker import write_folder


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


@pytest.fixture
def budget(monkeypatch):
    """Makes the clock count updates, so that a test does not depend on the machine's speed: one is 0.06 s."""
    from locomotion.neural.training import loop as training
    from locomotion.neural.training.optimiser import Optimiser

    clock, step = {"updates": 0, "interrupt": None, "seconds": 0.06}, Optimiser.step

    def counted(*arguments):
        loss = step(*arguments)
        clock["updates"] += 1
        if clock["updates"] == clock["interrupt"]:
            signal.raise_signal(signal.SIGINT)
        return loss

    monkeypatch.setattr(Optimiser, "step", counted)
    monkeypatch.setattr(training, "monotonic", lambda: clock["seconds"] * clock["updates"])
    return clock


def pytest_configure(config):
    """Each worker has a core to itself. They start after this, and inherit the settings."""
    if config.getoption("numprocesses", None):
        os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    compile_all(crowd)  # once, for them all


def pytest_terminal_summary(terminalreporter):
    reasons = [report.longrepr[2] for report in terminalreporter.stats.get("skipped", [])]
    if any(SKIPPED in reason for reason in reasons):
        missing = " ".join(package for package in (*PROGRAMS, *OPENGL) if not installed(package))
        terminalreporter.write_line(f"Some tests were skipped. To run them: sudo apt-get install {missing}")


def pytest_sessionfinish(session):
    """In CI a skipped test is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("tests may not skip in CI")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
