import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real capture that lies beside the checkout."""
    if not (SHARED / "mocap").is_dir():
        pytest.skip("needs the real clips in ../shared")
    return SHARED


def pytest_sessionfinish(session):
    """In CI a skipped test is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter.stats.get("skipped"):
        reporter.write_line("tests may not skip in CI")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
