import pytest

from physics.body import Body


@pytest.fixture(scope="session")
def body(walker_set):
    return Body(walker_set.skeleton)
