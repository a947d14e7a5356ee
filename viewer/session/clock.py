"""The fixed time step: how many steps each frame takes in real time, slowed, paused, or scrubbed by a held key."""

SPEEDS = (1.0, 0.25, 0.1)
_REPEAT_AFTER = 0.3  # seconds for which a key is held before it scrubs
_FASTEST_SCRUB = 5.0  # times real time, which is reached after that many seconds


class Clock:
    def __init__(self) -> None:
        self.paused = False
        self.speed = SPEEDS[0]
        self.alpha = 0.0  # for interpolation: 0 shows the step before, and 1 the current one
        self._held = 0.0  # seconds
        self._scrubbed = 0.0  # the part of a step that is left over

    def pause(self, paused: bool) -> None:
        """A pause shows a whole step, never a blend of two."""
        self.paused = paused
        if paused:
            self.alpha = 1.0

    def slow(self) -> None:
        self.speed = SPEEDS[(SPEEDS.index(self.speed) + 1) % len(SPEEDS)]

    def steps_to_play(self, seconds: float, dt: float) -> int:
        if self.paused:
            return 0
        owed = self.alpha + seconds * self.speed / dt
        steps = int(owed + 1e-6)
        self.alpha = max(owed - steps, 0.0)
        return steps

    def steps_to_scrub(self, direction: int, seconds: float, dt: float) -> int:
        """`direction` is -1, 0 or 1."""
        self._held = (self._held + seconds) * abs(direction)
        if self._held > _REPEAT_AFTER:
            self._scrubbed += seconds / dt * min(self._held, _FASTEST_SCRUB)
        steps, self._scrubbed = divmod(self._scrubbed, 1)
        return int(steps) * direction
