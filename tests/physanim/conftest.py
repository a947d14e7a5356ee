import pytest

from footwork.cli import main
from physanim.humanoid.body import Body
from physanim.humanoid.parameters import BodyParameters


@pytest.fixture(scope="session")
def body(walker_set):
    return Body(walker_set.skeleton, BodyParameters())


@pytest.fixture
def short_takes(monkeypatch):
    """Reference motion and falls to train on are then quick to make."""
    monkeypatch.setattr("physanim.tasks.TAKE", 240)
    monkeypatch.setattr("physanim.tasks.FALLS_EACH", 0.5)


@pytest.fixture
def refusal(capsys):
    """Runs a command that must fail, and gives its one line."""

    def refused(*arguments):
        capsys.readouterr()
        assert main([str(each) for each in arguments]) == 1
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return refused
