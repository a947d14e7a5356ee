"""DAgger (Ross et al. 2011): the states that a network gets to when left to itself, and the way back.

Short roll-outs from true frames never show it the states that it drifts into, such as both feet trailing behind the
root. So it is run free now and then, and each state that it visits is paired with the most alike true frame, whose
future it then learns to take from there.
"""

import numpy as np

from locomotion.augmentation.samples import Samples
from locomotion.neural.model import Model
from mocap.base.arrays import Floats, Ints
from mocap.clip import FPS

RUNS, FRAMES, EVERY = 96, 5 * FPS, 12  # free runs, their length, and the frames between the states that are kept
CANDIDATES = 40_000
REMEMBERED = 6  # rounds
CONTROL_WEIGHTS = {"heights": 0.3, "gaits": 0.7}  # in saying that two states are alike; the other controls have 1


class DaggerBuffer:
    def __init__(self, samples: Samples) -> None:
        self._samples = samples
        self._rounds: list[tuple[Ints, Floats]] = []

    def _keys(self, model: Model, controls: Floats, feet: Floats, phase: Floats) -> Floats:
        """States are as alike as these are near."""
        recipe = model.gate.recipe
        keys = model.normalizer.normalize(np.c_[controls, feet])
        for name, columns in model.encoder.control_columns.items():
            keys[:, columns] *= CONTROL_WEIGHTS.get(name, 1)
        keys[:, controls.shape[1] :] *= recipe.dagger_feet_weight
        angle = 2 * np.pi * phase
        return np.c_[keys, recipe.dagger_phase_weight * np.c_[np.sin(angle), np.cos(angle)]].astype(np.float32)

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
            feet, phase = model.feedback(controls, model.predict(np.c_[controls, feet], phase), phase)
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
        """The true frames to carry on from, and the visited feet to start with."""
        starts, feet = map(np.concatenate, zip(*self._rounds, strict=True))
        drawn = rng.integers(len(starts), size=count)
        return starts[drawn], feet[drawn]
