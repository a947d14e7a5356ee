import pytest

from mocap.dataset.prepare import prepare_file
from tests.walker import TOUR, WALK, write_walker


@pytest.fixture
def prepared(tmp_path):
    """Writes a walker and prepares it: (clip, truth)."""

    def prepare(script=TOUR, **options):
        truth = write_walker(tmp_path / "walker.bvh", script, **options)
        return prepare_file(tmp_path / "walker.bvh"), truth

    return prepare


@pytest.fixture
def overridden(tmp_path, prepared):
    """The same, beside an overrides file with the given text."""

    def prepare(text, script=WALK, **options):
        (tmp_path / "footwork.toml").write_text(text)
        return prepared(script, **options)

    return prepare
