import pytest

import footwork
from tests.locomotion.actions.takes import ANIMAL, ANIMAL_TAKES, write_pack


@pytest.fixture(scope="session")
def pack(tmp_path_factory):
    return write_pack(tmp_path_factory.mktemp("person") / "hero.glb")


@pytest.fixture(scope="session")
def _loaded(pack):
    return footwork.load("mann", rig=pack)


@pytest.fixture
def hero(_loaded):
    _loaded.reset()
    return _loaded


@pytest.fixture(scope="session")
def _loaded_animal(tmp_path_factory):
    return footwork.load(
        "horse", rig=write_pack(tmp_path_factory.mktemp("animal") / "animal.glb", ANIMAL_TAKES, ANIMAL)
    )


@pytest.fixture
def animal(_loaded_animal):
    _loaded_animal.reset()
    return _loaded_animal
