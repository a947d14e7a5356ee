"""What is drawn in the world besides bodies: trajectories, footprints, routes and a navigator's goal."""

from collections.abc import Iterator

import numpy as np

from mocap.arrays import Floats

from .actor import Actor
from .guiding import Guiding
from .history import Moment
from .lines import NOTHING, ON_GROUND, beads, line, segments
from .play import Play
from .sheet import SERIES, WHITE, Colour

PREDICTED: Colour = (0.05, 0.45, 0.95, 1)
WANTED: Colour = (1, 0.85, 0.1, 1)
ROUTE: Colour = (0.05, 0.7, 0.35, 1)
_FURTHER_OVERLAYS = ((0.85, 0.2, 0.55, 1), (0.5, 0.3, 0.9, 1), (0.1, 0.7, 0.75, 1))
_OPACITY_OF_OTHERS = 0.25  # in a crowd
_WANTED_SECONDS = 0.7
_PRINT_SECONDS = 6.0
_PIECES = np.linspace(0, 1, 9)[:, None]  # into which a line is cut, so that it can lie on steps
_CIRCLE = np.exp(np.linspace(0, 2j * np.pi, 65)).view(float).reshape(-1, 2)


def marks(play: Play, actor: Actor) -> Floats:
    """The table of lines for one actor's view."""
    moment, tables = actor.history.at(play.behind), [NOTHING]
    if play.sketch:
        tables += _route(np.array(play.sketch))
    elif actor.player.route is not None and not play.behind:
        tables += _route(actor.player.route)
    if play.show_overlays:
        tables += [_footprints(moment, actor), *_wanted(moment), *_overlays(moment)]
    if play.guiding:
        tables += _scene(play.guiding, moment)
    return np.concatenate(tables)


def _grounded(places: Floats) -> Floats:
    points = np.full((*places.shape[:-1], 3), ON_GROUND)
    points[..., ::2] = places
    return points


def ring(centre: Floats, radius: float, colour: Colour) -> Floats:
    return line(_grounded(centre + radius * _CIRCLE), colour, 0.016)


def _overlays(moment: Moment) -> Iterator[Floats]:
    for index, (name, points) in enumerate(moment.overlays.items()):
        colour = PREDICTED if name == "trajectory" else _FURTHER_OVERLAYS[index % len(_FURTHER_OVERLAYS)]
        own = points[0]
        yield line(own[:-1, None] + _PIECES * np.diff(own, axis=0)[:, None], colour, 0.009)
        yield beads(own, colour, 0.022)
        yield line(points[1:], (*colour[:3], _OPACITY_OF_OTHERS), 0.012)


def _wanted(moment: Moment) -> Iterator[Floats]:
    """An arrow as long as the commanded travel, whose head points the way that it is to face."""
    place = moment.place[::2]
    if moment.command and (travel := np.asarray(moment.command.velocity) * _WANTED_SECONDS).any():
        facing = np.arctan2(*travel) if moment.command.facing is None else np.asarray(moment.command.facing)
        barbs = facing + np.array([-0.5, 0, 0.5])
        head = place + travel - np.c_[np.sin(barbs), np.cos(barbs)] * [[0.16], [0], [0.16]]
        yield line(_grounded(place + np.linspace(0, 1, 25)[:, None] * travel), WANTED, 0.008)
        yield line(np.insert(head, 1, moment.world.height(place + travel) + 0.012, axis=1), WANTED, 0.012)


def _footprints(moment: Moment, actor: Actor) -> Floats:
    """A print is solid while its foot is down, and then fades."""
    prints = moment.prints
    age = (moment.step - prints[..., 6]) * actor.controller.dt
    colours = np.empty((*age.shape, 4))
    colours[:], colours[..., 3] = np.array(SERIES)[: len(prints), None] * 0.85, 0.7 * (1 - age / _PRINT_SECONDS)
    colours[moment.signals.get("contacts", np.zeros(len(prints))) > 0.5, 0, 3] = 1
    shown, leg = colours[..., 3] > 0, actor.controller.skeleton.leg_length
    radius = leg * (0.065 if len(prints) == 2 else 0.09)
    return segments(prints[shown, :3], prints[shown, 3:6], colours[shown], radius, flat=True)


def _route(places: Floats) -> Iterator[Floats]:
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(places, axis=0), axis=1))]
    stops = np.arange(0, along[-1] - 0.25, 0.2)
    yield beads(_grounded(np.column_stack([np.interp(stops, along, column) for column in places.T])), ROUTE, 0.018)
    yield ring(places[-1], 0.25, ROUTE)


def _scene(guiding: Guiding, moment: Moment) -> Iterator[Floats]:
    """A pin on the goal, and rings on the obstacle that is chosen and the place that is being planned for."""
    x, z = guiding.goal
    pin = np.array([x, moment.world.height(guiding.goal), z]) + np.array([[0, 0, 0], [0, 1.1, 0]])
    yield from (ring(guiding.goal, 0.5, WHITE), line(pin, WHITE, 0.02), beads(pin[1:], (0.9, 0.1, 0.35, 1), 0.14))
    if guiding.chosen is not None:
        chosen = moment.world.obstacles[guiding.chosen]
        yield ring(chosen[:2], chosen[2] + 0.15, WANTED)
    if guiding.asked is not None:
        yield ring(guiding.asked, 0.35, WANTED)
