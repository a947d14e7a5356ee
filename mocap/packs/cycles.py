"""The cycles in a take, past added poses, holds and the rest of its timeline; and one at the data set's rate."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import median_filter
from scipy.spatial import KDTree

from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.base.series import spans as runs
from mocap.clip import FPS
from mocap.pose import Pose

FEWEST_KEYS = 4  # frames of the source
SHORTEST, SHORTEST_CALM = 0.25, 0.75  # seconds, of a cycle that is only a part of its take
LONGEST_RAMP = 0.4  # seconds from the rest pose to a cycle
# Of the body's size.
SAME, HELD = 2e-3, 2e-5  # poses that are nearer than this are one; and one is a copy of the other
AT_REST = 0.01  # from the rest pose, for every joint
BRISK = 0.1  # that the joints go in a cycle which is not calm
LEAST_CUT, SURE_CUT = 0.01, 10.0  # by which a pose is not where its neighbours lead, at a cut; and more than any can be
SHARP_CUT, CLEAR_CUT = 4.0, 1.3  # times the usual such miss around it; and times the worst between two
STRAIGHT = 1.08  # times the straight line between two poses, that a ramp may be
REPEAT, NEAR_REPEAT = 0.15, 0.5  # of the way that a pose moves in a frame, within which a later one repeats it; nearly
SMOOTH_SEAM = 1.5  # times the sharpest change within a cycle, that its seam may have
SLOPPY_SEAM = 2.0  # times the furthest that it moves in a frame, that the seam of what is named a loop may span


@dataclass(frozen=True, eq=False)
class Span:
    """Where a cycle is in its take."""

    frames: Ints
    closing: int | None = None  # the frame that repeats its first, if there is one
    exact: bool = False  # whether that repeats it more closely than capture ever does

    @property
    def last(self) -> int:
        return int(self.frames[-1]) if self.closing is None else self.closing


@dataclass(frozen=True, eq=False)
class Cycle:
    """Played in place, and without the frame that would repeat its first."""

    poses: Pose
    travel: Floats  # (2,): x and z of its root motion in one cycle
    seconds: float  # in the source


def _sizes(changes: Floats) -> Floats:
    return np.linalg.norm(changes, axis=-1)


class Timeline:
    """A take's positions (frames, joints, 3) as a curve: a point for each frame that is no mere copy of the last."""

    def __init__(self, positions: Floats, fps: float, rest: Floats) -> None:
        """`rest` (joints, 3) is the pose that exporters add."""
        size = np.ptp(positions, axis=1).max() or 1
        middles = positions.mean(axis=1, keepdims=True, dtype=float)
        points = (positions - middles).reshape(len(positions), -1) / (size * np.sqrt(len(rest)))
        self._frames, self._fps = _without_doubles(points), fps
        self._points, self._places = points[self._frames], middles[self._frames, 0] / size
        self._steps, self._bends = _sizes(np.diff(self._points, axis=0)), _sizes(np.diff(self._points, 2, axis=0))
        self.resting = np.ptp(positions - rest, axis=1).max(axis=1) < AT_REST * size

    def whole(self, sloppy: bool, forced: bool = False) -> Span | None:
        """All of it as one cycle, less the poses that were added or held at its ends. `forced` closes any gap."""
        (start, stop), unheld = self._motion, self._unheld(0, len(self._points))
        span = self._cycle(start, stop, False) or self._cycle(*unheld, False) or self._cycle(start, stop, sloppy)
        return span or (self.motion() if forced else None)

    def motion(self) -> Span:
        """All of it but those poses, whether or not it is a cycle."""
        return self._span(self._motion[0], self._motion[1] - 1, closed=True)

    def parts(self) -> list[Span]:
        """Each of the shortest cycles in it, once, in their order. Those that close exactly go before the others."""
        spans, free = [], np.ones(len(self._points) + 1, bool)
        for start, stop in sorted(self._repeats, key=lambda pair: (pair[1] - pair[0], pair[0])):
            if free[start:stop].all() and self._fills_a_loop(start, stop) and self._leads_back(start, stop):
                spans.append(self._span(start, stop, closed=True, exact=True))
                further = next(n for n in range(1, len(free)) if (start + n, stop + n) not in self._repeats)
                free[start : stop + further - 1] = False
        stretches = [self._unheld(*stretch) for stretch in self._isolated()]
        stretches = [each for stretch in stretches for each in (*self._near_repeats(*stretch), stretch)]
        stretches = [(a, b) for a, b in stretches if self._misses[a : b - 1].max(initial=0) < SURE_CUT]
        stretches.sort(key=lambda each: bool(_sizes(self._points[each[1] - 1] - self._points[each[0]]) > SAME))
        for sloppy, (start, stop) in product((False, True), stretches):
            untaken = free[start + 1 : stop - 1].all() and self._fills_a_loop(start, stop - 1)
            if untaken and not (sloppy and self._travels(start, stop)) and self._cycle(start, stop, sloppy):
                wider = [(a, b) for a, b in stretches if a <= start and stop <= b < a + 1.3 * (stop - start)]
                start, stop = min(wider, key=lambda each: self._best_seam(*each))
                spans += filter(None, [self._cycle(start, stop, sloppy)])
                free[start:stop] = False
        for start, stop in runs(free[:-1]) if spans else ():  # what lies between loops may be one that no cut marks
            start, stop = self._unheld(start + any(span.closing == self._frames[start] for span in spans), stop)
            ramps = self.resting[self._frames[start:stop]].any()
            if self._fills_a_loop(start, stop - 1) and not (ramps or self._travels(start, stop)):
                spans += filter(None, [self._cycle(start, stop, False)])
        return sorted(spans, key=lambda span: span.last)

    def _near_repeats(self, start: int, stop: int) -> list[tuple[int, int]]:
        """A loop at either end of a stretch, which flows into the take beside it with no cut between them."""
        points, steps, found = self._points[start:stop], self._steps[start : stop - 1], []
        if stop - start == len(self._points) or self._travels(start, stop):
            return []
        for way in (1, -1):
            near = _sizes(points[::way][1:] - points[::way][0]) < NEAR_REPEAT * steps[::way]
            lengths = [n + 2 for n in np.flatnonzero(near).tolist() if FEWEST_KEYS <= n < 0.75 * len(steps)]
            found += [(start, start + n) if way > 0 else (stop - n, stop) for n in lengths[:1]]
        return found

    def _fills_a_loop(self, start: int, stop: int) -> bool:
        """A brief stretch must be brisk, or it is a twitch in an idle."""
        seconds, way = (stop - start) / self._fps, self._steps[start:stop].sum()
        return bool(seconds >= SHORTEST and way > 10 * HELD and (seconds >= SHORTEST_CALM or way > BRISK))

    def _travels(self, start: int, stop: int) -> bool:
        """Then it may be capture, with a glitch or two."""
        return bool(np.ptp(self._places[start:stop], axis=0).max() > 0.5)

    @cached_property
    def _motion(self) -> tuple[int, int]:
        """Without poses past a cut at either end, nor the rest pose and the frames that lead from it."""
        pieces = [self._unheld(*piece) for piece in pairwise([0, *self._cuts.tolist(), len(self._points)])]
        pieces = [(a, b) for a, b in pieces if b - a >= FEWEST_KEYS and self._steps[a : b - 1].max() > HELD]
        start, stop = (pieces[0][0], pieces[-1][1]) if pieces else (0, len(self._points))
        starts, stops = self._ramp(start, 1), [last + 1 for last in self._ramp(stop - 1, -1)]
        ranges = [(a, b) for a in starts for b in stops if b - a > FEWEST_KEYS]
        seams = [self._best_seam(a, b) + self._bends[a : b - 2].max() for a, b in ranges]
        return next((each for each, seam in zip(ranges, seams, strict=True) if seam <= 1.1 * min(seams)), (start, stop))

    def _ramp(self, end: int, way: int) -> list[int]:
        """That point and, if the rest pose is there or just outside, those that lead straight on from it."""
        points, resting, found = self._points, self.resting[self._frames], [end]
        origin = next((n for n in (end, end - way) if 0 <= n < len(points) and resting[n]), None)
        while origin is not None and len(found) <= LONGEST_RAMP * self._fps and 0 <= found[-1] + way < len(points):
            here, there = points[found[-1]] - points[origin], points[found[-1] + way] - points[origin]
            if _sizes(here) + _sizes(there - here) > STRAIGHT * _sizes(there):
                break
            found.append(found[-1] + way)
        return found

    @cached_property
    def _misses(self) -> Floats:
        """(points - 1,): by how much each next point neither follows from those before it, nor leads back to them."""
        bends = np.r_[np.inf, self._bends, np.inf]
        misses, resting = np.minimum(bends[:-1], bends[1:]), self.resting[self._frames]
        # A leap to or from the rest pose is surely a cut, though a gallop's own frames may be as far apart.
        leaps = (resting[:-1] != resting[1:]) & (misses > np.maximum(self._steps / 2, LEAST_CUT))
        return np.where(leaps, SURE_CUT, misses)

    @cached_property
    def _cuts(self) -> Ints:
        """The points that begin something else."""
        usual = median_filter(self._misses, 15, mode="reflect")
        return np.flatnonzero(self._misses > np.maximum(SHARP_CUT * usual, LEAST_CUT)) + 1

    def _isolated(self) -> list[tuple[int, int]]:
        """The stretches that are clearly smoother within than at both their ends, the shortest first."""
        misses, found, waiting = np.r_[np.inf, self._misses, np.inf], [], [(0, len(self._points))]
        while waiting:
            start, stop = waiting.pop()
            if stop - start > FEWEST_KEYS:
                worst = start + 1 + int(misses[start + 1 : stop].argmax())
                found += [(start, stop)] * bool(min(misses[start], misses[stop]) > CLEAR_CUT * misses[worst])
                waiting += [(start, worst), (worst, stop)] * bool(misses[worst] > LEAST_CUT)
        return sorted(found, key=lambda stretch: stretch[1] - stretch[0])

    @cached_property
    def _repeats(self) -> set[tuple[int, int]]:
        """The pairs of points that are one pose."""
        steps = np.r_[0, self._steps, 0]
        near = np.minimum(REPEAT * np.maximum(steps[:-1], steps[1:]), SAME / 4)
        moving = np.flatnonzero(near > REPEAT * HELD)
        found = KDTree(self._points[moving]).query_ball_point(self._points[moving], near[moving]) if len(moving) else []
        pairs = ((int(moving[n]), int(moving[other])) for n, others in enumerate(found) for other in others)
        return {(min(pair), max(pair)) for pair in pairs if abs(pair[1] - pair[0]) >= FEWEST_KEYS}

    def _leads_back(self, start: int, stop: int) -> bool:
        """Whether a repeated pose closes a cycle, and is not just passed again on the way back."""
        if min(self._steps[start], self._steps[stop - 1]) <= HELD or self._misses[start:stop].max() >= SURE_CUT:
            return False
        returns = _sizes(self._points[start + 1] - self._points[stop - 1]) < REPEAT * self._steps[start]
        if returns and (start - 1, stop + 1) in self._repeats and (start + 1, stop + 1) not in self._repeats:
            return False
        return self._seam(start, stop) < SMOOTH_SEAM * self._sharpest(start, stop + 1, 100)

    def _seam(self, start: int, stop: int) -> float:
        return float(_sizes(np.diff(self._points[[stop - 2, stop - 1, start, start + 1]], 2, axis=0)).max())

    def _best_seam(self, start: int, stop: int) -> float:
        """Whether or not the last point repeats the first."""
        return min(self._seam(start, stop - 1), self._seam(start, stop))

    def _sharpest(self, start: int, stop: int, percentile: float) -> float:
        """Of the changes of speed, but for those at cuts."""
        inner = np.setdiff1d(np.arange(start + 1, stop - 1), np.r_[self._cuts - 1, self._cuts])
        return float(np.percentile(self._bends[inner - 1], percentile)) if len(inner) else 0.0

    def _unheld(self, start: int, stop: int) -> tuple[int, int]:
        moving = np.flatnonzero(self._steps[start : stop - 1] > HELD)
        return (start + int(moving[0]), start + int(moving[-1]) + 2) if len(moving) else (start, stop)

    def _span(self, start: int, stop: int, closed: bool, exact: bool = False) -> Span:
        return Span(self._frames[start:stop], int(self._frames[stop]) if closed else None, exact)

    def _cycle(self, start: int, stop: int, sloppy: bool) -> Span | None:
        """None unless these points lead back to their first. Most loops end on it, and some a frame before it."""
        points = self._points
        if stop - start < FEWEST_KEYS:
            return None
        if _sizes(points[stop - 1] - points[start]) < SAME:
            short = self._seam(start, stop) < self._seam(start, stop - 1) / 2  # a calm loop moves no more in a frame
            return self._span(start, stop - (not short), closed=not short, exact=True)
        end = min(stop - 1, stop, key=lambda end: self._seam(start, end))
        smooth = self._seam(start, end) < SMOOTH_SEAM * self._sharpest(
            start, stop, 90 if self._travels(start, stop) else 100
        )
        furthest = self._steps[np.setdiff1d(np.arange(start, stop - 1), self._cuts - 1)].max(initial=0)
        near = sloppy and _sizes(points[end - 1] - points[start]) < SLOPPY_SEAM * furthest
        return self._span(start, end, closed=end < stop) if smooth or near else None


def _without_doubles(points: Floats) -> Ints:
    """The frames, less each that stops a brisk motion for an instant, as where two cycles were laid end to end."""
    steps = _sizes(np.diff(points, axis=0))
    if len(steps) < FEWEST_KEYS:
        return np.arange(len(points))
    around = np.r_[0, steps, 0]
    doubled = np.minimum(around[:-2], around[2:]) > np.maximum(10 * steps, max(float(np.median(steps)) / 2, 50 * HELD))
    doubled &= steps < SAME
    return np.flatnonzero(~np.r_[False, doubled & (doubled.mean() < 0.2)])  # more is the artist's, who keyed on twos


def one_cycle(poses: Pose, fps: float, span: Span) -> Cycle:
    """From poses with Y up. What the closing frame misses the first by is spread over the cycle."""
    count, own = len(span.frames), poses[span.frames]
    hips, turns = own.positions[:, 0], rot.continuous(own.rotations)
    shares = (np.arange(count) / count)[:, None, None]
    if span.closing is None:
        gaps = ((hips[-1] + (hips[-1] - hips[-2] + hips[1] - hips[0]) / 2 - hips[0]) * [1, 0, 1])[None]
    else:
        gaps = poses.positions[span.closing] - own.positions[0]
        miss = rot.to_vector(rot.multiply(turns[0], rot.inverse(poses.rotations[span.closing])))
        turns = rot.multiply(rot.from_vector(shares * miss), turns)
    times = np.linspace(count, 2 * count, max(round(count * FPS / fps), FEWEST_KEYS), endpoint=False)
    thrice = np.arange(3 * count) % count
    return Cycle(sampled(Pose(own.positions - shares * gaps, turns)[thrice], times), gaps[0, ::2], count / fps)


def sampled(poses: Pose, times: Floats) -> Pose:
    """At any frames, whole or not. Keys are far apart, and straight lines between them would jolt."""
    keys = np.arange(len(poses))
    places, turns = (CubicSpline(keys, each)(times) for each in (poses.positions, rot.continuous(poses.rotations)))
    return Pose(places.astype(np.float32), rot.unit(turns).astype(np.float32))
