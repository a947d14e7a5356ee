import pytest

from footwork.methods import controller_file
from physanim.creatures.files import creature_in

SPECIES = ("inchworm", "dog", "tiger", "raptor", "monster")


@pytest.fixture(scope="session")
def bundled():
    return {name: creature_in(controller_file(f"evolved-{name}")) for name in SPECIES}


@pytest.fixture(params=SPECIES)
def creature(request, bundled):
    return bundled[request.param]
