import pytest

from mocap.prepare import prepare_file
from tests.walker import TOUR, write_walker


@pytest.fixture
def prepared(tmp_path):
    """Writes a walker and prepares it: (clip, truth)."""

    def prepare(script=TOUR, **options):
        truth = write_walker(tmp_path / "walker.bvh", script, **options)
        return prepare_file(tmp_path / "walker.bvh"), truth

    return prepare
