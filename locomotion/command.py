"""What is wanted of each character."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from mocap.base.arrays import Floats, Ints
from mocap.base.errors import WrongArgument
from mocap.clip import Gait

Style = str | Mapping[str, float] | None

BY_SPEED = -1
FURTHEST = 1e9  # metres
GAITS = {gait.name.lower(): int(gait) for gait in Gait if gait is not Gait.OTHER}


@dataclass(frozen=True, eq=False)
class Command:
    """Give one value for all characters, or one for each.

    velocity: (2,) or (count, 2), world (x, z), m/s.
    facing: radians about +Y from +Z. None or NaN faces along the travel.
    gait: "stand", "walk", "run", "crouch" or "jump"; on four legs also "pace", "trot", "canter" or "gallop".
        None or "" picks by speed, as does a gait that the controller's data lacked.
    style: one of the controller's `styles`, or a blend such as {"old": 0.3, "angry": 0.7}. What the shares leave of 1
        goes to the default style, and more than 1 is scaled down. None or "" is the default.
    action: one of the controller's `actions`. It begins when its name appears or changes, and plays to its end. While
        the name stays, a loop repeats and any other take holds its last pose. None or "" is none.
    look_at: (3,) or (count, 3), a point in the world. None or NaN looks ahead.
    """

    velocity: ArrayLike = (0.0, 0.0)
    facing: ArrayLike | None = None
    gait: str | Sequence[str | None] | None = None
    style: Style | Sequence[Style] = None
    action: str | Sequence[str | None] | None = None
    look_at: ArrayLike | None = None


def unpack(command: Command, count: int) -> tuple[Floats, Floats, Ints]:
    """Velocity (count, 2), facing (count,) with NaN for along travel, and gait (count,) with BY_SPEED for none."""
    velocity, facing, gait = np.empty((count, 2)), np.empty(count), np.empty(count, int)
    try:
        names = [command.gait] if command.gait is None or isinstance(command.gait, str) else list(command.gait)
        if (given := np.asarray(command.velocity)).shape[-1:] != (2,):
            raise ValueError
        velocity[:] = given
        facing[:] = np.nan if command.facing is None else command.facing
        gait[:] = [GAITS[name] if name else BY_SPEED for name in names]
    except KeyError as error:
        raise WrongArgument(f"unknown gait {error}; choose from {', '.join(GAITS)}") from None
    except (ValueError, TypeError):
        raise WrongArgument(
            f"a command for {count} needs a velocity of shape (2,) or ({count}, 2), and one facing and gait or {count}"
        ) from None
    if np.count_nonzero(np.isfinite(velocity)) < velocity.size or np.count_nonzero(np.isinf(facing)):
        raise WrongArgument("a command's velocity and facing must be finite")
    if "stand" in names:
        velocity[gait == Gait.STAND] = 0
    return velocity, facing, gait


def style_shares(command: Command, styles: Sequence[str], count: int) -> Floats:
    """(count, len(styles) - 1): the shares of all but the first of `styles`, which is the default."""
    shares = np.zeros((count, len(styles)))
    if command.style is None:
        return shares[:, 1:]
    given = command.style
    listed = [given] if isinstance(given, str | Mapping) or not np.iterable(given) else list(given)
    if len(listed) not in (1, count):
        raise WrongArgument(f"a command for {count} needs one style or {count}, not {len(listed)}")
    rows = shares[: len(listed)]
    for row, style in zip(rows, listed, strict=True):
        for name, share in style.items() if isinstance(style, Mapping) else [(style, 1.0)]:
            if not isinstance(name, str | None) or (name and name not in styles):
                choices = ", ".join(filter(None, styles))
                raise WrongArgument(
                    f"unknown style {name!r}; " + (f"choose from {choices}" if choices else "it has none")
                )
            if not (isinstance(share, Real) and 0 <= float(share) < np.inf):
                raise WrongArgument(f"the share of the style {name!r} must be a number from 0 up, not {share!r}")
            row[styles.index(name) if name else 0] += share
    shares[:] = rows / np.maximum(rows.sum(axis=1, keepdims=True), 1)
    return shares[:, 1:]


def action_numbers(command: Command, actions: Sequence[str], count: int) -> list[int]:
    """One, or one for each character: counted from 1 in `actions`, with 0 for none."""
    given = command.action
    names = [given] if isinstance(given, str) or not np.iterable(given) else list(given)
    if len(names) not in (1, count):
        raise WrongArgument(f"a command for {count} needs one action or {count}, not {len(names)}")
    for name in names:
        if not isinstance(name, str | None) or (name and name not in actions):
            choices = f"choose from {', '.join(actions)}" if actions else "it has none; they are the takes of a rig"
            raise WrongArgument(f"unknown action {name!r}; {choices}")
    return [actions.index(name) + 1 if name else 0 for name in names]


def look_points(command: Command, count: int) -> Floats:
    """(3,) or (count, 3), with NaN for none."""
    try:
        points = np.asarray((np.nan,) * 3 if command.look_at is None else command.look_at, float)
        if points.shape not in ((3,), (1, 3), (count, 3)) or (np.abs(points) > FURTHEST / 4).any():
            raise ValueError
    except (TypeError, ValueError):
        raise WrongArgument(f"look_at needs a finite point of shape (3,) or ({count}, 3)") from None
    return points


@dataclass(frozen=True, eq=False)
class Body:
    """The game's own body, which a character stays on, as it is at the end of the step. Give one value for all
    characters, or one for each.

    position: (3,) or (count, 3), the foot of its capsule.
    heading: radians about +Y from +Z. None or NaN faces along its travel.
    grounded: whether it stands on anything.
    carried, carried_turn: how much of its move since the last step a platform made, (3,), and that platform's turn.
    teleported: whether it was put there. A move that no body could make counts as that too.
    """

    position: ArrayLike
    heading: ArrayLike | None = None
    grounded: ArrayLike = True
    carried: ArrayLike = (0.0, 0.0, 0.0)
    carried_turn: ArrayLike = 0.0
    teleported: ArrayLike = False


def body_fields(body: Body, count: int) -> dict[str, Floats]:
    """By name, each as one value or one for each character."""
    if not isinstance(body, Body):
        raise WrongArgument(f"body must be a footwork.Body, not {type(body).__name__}")
    fields = {}
    for name, given in vars(body).items():
        shape = (3,) if name in ("position", "carried") else ()
        try:
            values = fields[name] = np.asarray(np.nan if given is None else given, float)
            if values.shape not in (shape, (1, *shape), (count, *shape)):
                raise ValueError
        except (TypeError, ValueError):
            raise WrongArgument(f"a body's {name} needs numbers of shape {shape} or {(count, *shape)}") from None
        if not np.abs(values).max() < FURTHEST / 4 and (name != "heading" or (np.abs(values) > FURTHEST / 4).any()):
            raise WrongArgument(f"a body's {name} must be finite, and under {FURTHEST / 4:g} in size")
    return fields
