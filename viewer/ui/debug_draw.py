"""Debug lines in the world: trajectories, footprints, paths, a navigator's goal and a thrown ball."""

from collections.abc import Iterator

import numpy as np

from locomotion import controller
from mocap.base.arrays import Floats
from viewer.render.lines import NO_LINES, ON_GROUND, dots, line, segments
from viewer.session.history import BALL, HEEL, LANDED, PLANTED, Snapshot
from viewer.session.replanner import Replanner
from viewer.session.session import Session
from viewer.session.viewport import Viewport

from .draw_list import SERIES, WHITE, Colour

PREDICTED: Colour = (0.05, 0.45, 0.95, 1)
WANTED: Colour = (1, 0.85, 0.1, 1)
PATH: Colour = (0.05, 0.7, 0.35, 1)
_OTHER_OVERLAYS = ((0.85, 0.2, 0.55, 1), (0.5, 0.3, 0.9, 1), (0.1, 0.7, 0.75, 1))
_OPACITY_OF_OTHERS = 0.25  # in a crowd
_WANTED_SECONDS = 0.7
_FOOTPRINT_SECONDS = 6.0
_SUBDIVISIONS = np.linspace(0, 1, 9)[:, None]  # into which a line is cut, so that it can lie on steps
_CIRCLE = np.exp(np.linspace(0, 2j * np.pi, 65)).view(float).reshape(-1, 2)


def debug_lines(session: Session, viewport: Viewport) -> Floats:
    """The table of lines for one viewport."""
    snapshot = viewport.history.at(session.steps_back)
    tables = [NO_LINES]
    if session.drawn_path:
        tables += _path(np.array(session.drawn_path))
    elif viewport.player.path is not None and not session.steps_back:
        tables += _path(viewport.player.path)
    if session.show_overlays:
        tables += [_footprints(snapshot, viewport), *_wanted(snapshot), *_overlays(snapshot)]
    if controller.BALL in snapshot.overlays:
        tables += _balls(snapshot.overlays[controller.BALL])
    if session.replanner:
        tables += _goal_markers(session.replanner, snapshot)
    return np.concatenate(tables)


def _grounded(places: Floats) -> Floats:
    points = np.full((*places.shape[:-1], 3), ON_GROUND)
    points[..., ::2] = places
    return points


def ring(centre: Floats, radius: float, colour: Colour) -> Floats:
    return line(_grounded(centre + radius * _CIRCLE), colour, 0.016)


def _balls(points: Floats) -> Iterator[Floats]:
    """Discs that shrink and brighten towards the top look round."""
    centres, ups = points[:, 0], points[:, 1] - points[:, 0]
    for share in np.linspace(0, 0.8, 9):
        colour = (0.6 + 0.5 * share, 0.16 + 0.6 * share, 0.05 + 0.4 * share**2, 1)
        yield dots(centres + 0.5 * share * ups, colour, (1 - share) * float(ups[0, 1]))


def _overlays(snapshot: Snapshot) -> Iterator[Floats]:
    lines = {name: points for name, points in snapshot.overlays.items() if name != controller.BALL}
    for index, (name, points) in enumerate(lines.items()):
        colour = PREDICTED if name == "trajectory" else _OTHER_OVERLAYS[index % len(_OTHER_OVERLAYS)]
        own = points[0]
        yield line(own[:-1, None] + _SUBDIVISIONS * np.diff(own, axis=0)[:, None], colour, 0.009)
        yield dots(own, colour, 0.022)
        yield line(points[1:], (*colour[:3], _OPACITY_OF_OTHERS), 0.012)


def _wanted(snapshot: Snapshot) -> Iterator[Floats]:
    """An arrow as long as the commanded travel, whose head points the way that it is to face."""
    place = snapshot.place[::2]
    if snapshot.command and (travel := np.asarray(snapshot.command.velocity) * _WANTED_SECONDS).any():
        facing = np.arctan2(*travel) if snapshot.command.facing is None else np.asarray(snapshot.command.facing)
        barbs = facing + np.array([-0.5, 0, 0.5])
        head = place + travel - np.c_[np.sin(barbs), np.cos(barbs)] * [[0.16], [0], [0.16]]
        yield line(_grounded(place + np.linspace(0, 1, 25)[:, None] * travel), WANTED, 0.008)
        yield line(np.insert(head, 1, snapshot.world.height(place + travel) + 0.012, axis=1), WANTED, 0.012)


def _footprints(snapshot: Snapshot, viewport: Viewport) -> Floats:
    """A footprint is solid while its foot is down, and then fades."""
    footprints = snapshot.footprints
    age = (snapshot.step - footprints[..., LANDED]) * viewport.controller.dt
    colours = np.empty((*age.shape, 4))
    colours[:] = np.array(SERIES)[: len(footprints), None] * 0.85
    colours[..., 3] = 0.7 * (1 - age / _FOOTPRINT_SECONDS)
    colours[snapshot.signals.get("contacts", np.zeros(len(footprints))) > PLANTED, 0, 3] = 1
    shown = colours[..., 3] > 0
    leg = viewport.controller.skeleton.leg_length
    radius = leg * (0.065 if len(footprints) == 2 else 0.09)
    return segments(footprints[shown, HEEL], footprints[shown, BALL], colours[shown], radius, flat=True)


def _path(places: Floats) -> Iterator[Floats]:
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(places, axis=0), axis=1))]
    stops = np.arange(0, along[-1] - 0.25, 0.2)
    yield dots(_grounded(np.column_stack([np.interp(stops, along, column) for column in places.T])), PATH, 0.018)
    yield ring(places[-1], 0.25, PATH)


def _goal_markers(replanner: Replanner, snapshot: Snapshot) -> Iterator[Floats]:
    """A pin on the goal, and rings on the obstacle that is selected and the place that is being planned for."""
    x, z = replanner.goal
    pin = np.array([x, snapshot.world.height(replanner.goal), z]) + np.array([[0, 0, 0], [0, 1.1, 0]])
    yield from (ring(replanner.goal, 0.5, WHITE), line(pin, WHITE, 0.02), dots(pin[1:], (0.9, 0.1, 0.35, 1), 0.14))
    if replanner.selected is not None:
        selected = snapshot.world.obstacles[replanner.selected]
        yield ring(selected[:2], selected[2] + 0.15, WANTED)
    if replanner.pending_place is not None:
        yield ring(replanner.pending_place, 0.35, WANTED)
