import pytest

from mocap.dataset.pipeline import preprocess
from motiongraph.build import build_graph


@pytest.fixture(scope="session")
def actor(shared):
    """One man's standing, walking and running."""
    return preprocess([shared / "mocap/accad/male1"])[0]


@pytest.fixture(scope="session")
def graph(actor):
    return build_graph(actor)
