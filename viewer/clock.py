"""How many steps each frame is worth: in real time, slowed, paused, or wound by a held key."""

SPEEDS = (1.0, 0.25, 0.1)
_REPEAT_AFTER = 0.3  # seconds for which a key is held before it winds
_FASTEST_WINDING = 5.0  # times real time, which is reached after that many seconds


class Clock:
    def __init__(self) -> None:
        self.paused, self.speed = False, SPEEDS[0]
        self.share = 0.0  # of the way from the step before to the one that is shown
        self._held = self._wound = 0.0

    def pause(self, paused: bool) -> None:
        """A pause shows a whole step, never a blend of two."""
        self.paused, self.share = paused, 1.0 if paused else self.share

    def slow(self) -> None:
        self.speed = SPEEDS[(SPEEDS.index(self.speed) + 1) % len(SPEEDS)]

    def played(self, seconds: float, dt: float) -> int:
        if self.paused:
            return 0
        owed = self.share + seconds * self.speed / dt
        self.share = max(owed - (steps := int(owed + 1e-6)), 0.0)
        return steps

    def wound(self, direction: int, seconds: float, dt: float) -> int:
        """`direction` is -1, 0 or 1."""
        self._held = (self._held + seconds) * abs(direction)
        if self._held > _REPEAT_AFTER:
            self._wound += seconds / dt * min(self._held, _FASTEST_WINDING)
        steps, self._wound = divmod(self._wound, 1)
        return int(steps) * direction
