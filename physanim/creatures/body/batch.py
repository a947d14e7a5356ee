"""Simulated bodies of one species, whose muscles play motions."""

import numpy as np

from mocap.base import rotations as rot
from mocap.base.arrays import Bools, Floats, Ints
from mocap.clip import FPS
from physanim.engine.links import Geom, Hinge, Link
from physanim.engine.mjcf import build_model
from physanim.engine.simulation import Simulation

from .anatomy import Anatomy
from .muscles import TERMS, basis


def _links(anatomy: Anatomy, time_step: float) -> list[Link]:
    """Each muscle is a PD controller."""
    limbs = anatomy.limbs
    muscles = anatomy.muscles
    parameters = anatomy.parameters.muscles
    links = []
    for index, (start, end) in enumerate(limbs.spans):
        hinges = []
        for muscle in np.flatnonzero(muscles.limb_of == index):
            max_torque = muscles.max_torques[muscle]
            stiffness = max_torque / parameters.saturation
            damping = stiffness * parameters.damping * anatomy.time_unit
            armature = damping * time_step / 2  # with less, a muscle at its limit would chatter
            span = tuple(muscles.ranges[muscle])
            hinges.append(Hinge(muscles.axes[muscle], span, stiffness, damping, max_torque, armature))
        geom = Geom(start, end, limbs.radii[index], anatomy.masses[index], 0)
        links.append(Link(str(index), limbs.parents[index], start, hinges, [geom]))
    return links


class BodyBatch:
    """It is empty until `reset`. `phases` (count,) are in strides."""

    STATE = ("simulation", "tempos", "phases", "_playing")

    def __init__(self, anatomy: Anatomy, threads: int = 1, half_step: bool = False) -> None:
        self.anatomy = anatomy
        self._substeps = anatomy.substeps * (1 + half_step)
        step = 1 / FPS / anatomy.substeps
        links = _links(anatomy, step)
        self.simulation = Simulation(build_model(links, step, anatomy.parameters.contact_softness), links, 0, threads)
        self.simulation.model.opt.timestep /= 1 + half_step

    def reset(self, tempos: Floats) -> None:
        """Begin again with a body for each of these, in strides a second, standing at the origin."""
        count = len(tempos)
        self.tempos = tempos
        self.phases = np.zeros(count)
        self._playing = np.zeros((count, len(self.anatomy.muscles), TERMS))
        self.simulation.resize(count)
        self.stand(np.arange(count), np.zeros((count, 2)), np.zeros(count))

    def keep(self, who: Bools) -> None:
        self.tempos = self.tempos[who]
        self.phases = self.phases[who]
        self._playing = self._playing[who]
        self.simulation.keep(who)

    def stand(self, who: Ints, position: Floats, heading: Floats) -> None:
        coordinates = np.zeros((len(who), 7 + len(self.anatomy.muscles)))
        coordinates[:, :3:2] = position
        coordinates[:, 1] = self.anatomy.limbs.trunk_height
        coordinates[:, 3:7] = rot.about_y(heading)
        self._playing[who] = 0
        self.simulation.set_state(who, coordinates, np.zeros_like(coordinates[:, 1:]))

    def perturb(self, velocities: Floats) -> None:
        """Add (count, 6) or (1, 6) to each trunk's velocity and spin."""
        moving = self.simulation.velocities
        moving[:, :6] += velocities
        self.simulation.set_state(np.arange(len(moving)), self.simulation.coordinates, moving)

    def play(self, motions: Floats, frames: int) -> tuple[Floats, Floats]:
        """Blend into (count, muscles, TERMS). Gives the coordinates and the PD targets, (count, frames, ...)."""
        parameters = self.anatomy.parameters.muscles
        time_unit = self.anatomy.time_unit
        rate = FPS * self._substeps
        times = np.arange(frames * self._substeps + 1) / rate
        terms = basis(self.phases[:, None] + self.tempos[:, None] * times)
        blend_times = np.where(motions[..., 1:].any(axis=(1, 2)), parameters.blend_time, parameters.stop_time)
        fade = np.exp(-times / time_unit / blend_times[:, None])[..., None]
        gap = self._playing - motions
        angles = np.concatenate([terms, terms * fade], axis=2) @ np.concatenate([motions, gap], axis=2).mT
        angles = np.radians(np.clip(angles, *self.anatomy.muscles.ranges.T, out=angles), out=angles)
        # Leading the targets by damping over stiffness makes a PD controller track the wanted rates too.
        targets = angles[:, 1:] + np.diff(angles, axis=1) * (parameters.damping * time_unit * rate)
        self.phases = (self.phases + self.tempos * times[-1]) % 1
        self._playing = motions + gap * fade[:, -1:]
        shown = slice(self._substeps - 1, None, self._substeps)
        return self.simulation.advance(targets)[:, shown], targets[:, shown]
