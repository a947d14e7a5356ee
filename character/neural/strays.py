"""Where a network gets to when left to itself, and the way back.

Short roll-outs from true frames never show it the states that it drifts into, such as both feet trailing behind the
root. So it is run free now and then, and each state that it visits is paired with the most alike true frame, whose
future it then learns to take from there (after DAgger, Ross et al. 2011).
"""

import numpy as np

from mocap.arrays import Floats, Ints
from mocap.clip import FPS

from .model import Model
from .samples import Samples

RUNS, FRAMES, EVERY = 96, 5 * FPS, 12  # free runs, their length, and the frames between the states that are kept
CANDIDATES = 40_000
REMEMBERED = 6  # rounds


class Strays:
    def __init__(self, samples: Samples) -> None:
        self._samples = samples
        self._rounds: list[tuple[Ints, Floats]] = []

    def _keys(self, model: Model, controls: Floats, feet: Floats, phase: Floats) -> Floats:
        scaled = model.scaled(np.c_[controls, feet])
        scaled[:, : controls.shape[1]] *= model.encoder.relevance
        scaled[:, controls.shape[1] :] *= 0.25 if model.gate.uses_phase else 0.5  # the controls say which gait is right
        angle = 2 * np.pi * phase
        return np.c_[scaled, 6 * model.gate.uses_phase * np.c_[np.sin(angle), np.cos(angle)]].astype(np.float32)

    def collect(self, model: Model, window: int, rng: np.random.Generator) -> None:
        """One more round, for roll-outs of `window` frames."""
        samples, own = self._samples, model.encoder.feet
        frames = samples.starts(RUNS, FRAMES, rng)
        feet, phase, visited = samples.outputs[frames, own], samples.phase[frames + 1], []
        patient = np.arange(RUNS) % 2 == 0  # these hold their first steady command, as some drifts take seconds
        for frame in range(1, FRAMES):
            steady = np.abs(samples.controls[frames] - samples.controls[frames - 10]).max(axis=1) < 0.02
            frames = frames + ~(steady & patient)
            controls = samples.controls[frames]
            if frame % EVERY == 0:
                visited.append((controls, feet, phase))
            feet, phase = model.carried(controls, model.predict(np.c_[controls, feet], phase), phase)
        controls, feet, phase = map(np.concatenate, zip(*visited, strict=True))
        known = samples.starts(min(CANDIDATES, len(samples)), window, rng)
        keys = self._keys(model, samples.controls[known + 1], samples.outputs[known, own], samples.phase[known + 1])
        sizes, wanted = 0.5 * (keys * keys).sum(axis=1), self._keys(model, controls, feet, phase)
        nearest = np.concatenate([(part @ keys.T - sizes).argmax(axis=1) for part in np.array_split(wanted, 32)])
        # States that are far from every true one have the most to teach.
        far = np.linalg.norm(wanted - keys[nearest], axis=1)
        drawn = rng.choice(len(far), len(far), p=far / far.sum())
        self._rounds = [*self._rounds[1 - REMEMBERED :], (known[nearest[drawn]], feet[drawn])]

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
        """The true frames to carry on from, and the stray feet to start with."""
        starts, feet = map(np.concatenate, zip(*self._rounds, strict=True))
        drawn = rng.integers(len(starts), size=count)
        return starts[drawn], feet[drawn]
