"""A simulated body's task, for other learners than ours."""

from os import PathLike
from typing import TYPE_CHECKING

from footwork.methods import controller_file, gates
from footwork.shadowing import import_ours

if TYPE_CHECKING:
    from physanim.rl.environment import Environment


def environment(policy: str | PathLike[str] = "physics") -> "Environment":
    """A Gymnasium environment with a policy's body and task: being steered, imitating its skills, or swimming."""
    trained = import_ours("physanim.policy_file").read_policy(controller_file(policy), gates())
    task = import_ours("physanim.tasks").task_of(trained)
    made: Environment = import_ours("physanim.rl.environment").Environment(task)
    return made
