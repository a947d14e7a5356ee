import pytest

from footwork.bestiary import named_creature
from footwork.cli import main

SPECIES = ("inchworm", "dog", "tiger", "raptor", "monster")


@pytest.fixture(scope="session")
def bundled():
    return {name: named_creature(f"evolved-{name}") for name in SPECIES}


@pytest.fixture(params=SPECIES)
def creature(request, bundled):
    return bundled[request.param]


@pytest.fixture
def refusal(capsys):
    """Runs a command that must fail, and gives its one line."""

    def refused(*arguments):
        capsys.readouterr()
        assert main([str(each) for each in arguments]) == 1
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return refused
