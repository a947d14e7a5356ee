"""The humanoid's masses, sizes, joint limits and PD gains. See `physanim.parameters`."""

from dataclasses import dataclass, field
from typing import Annotated

from mocap.clip import FPS
from physanim.parameters import Degrees, Positive, Share


@dataclass(frozen=True)
class Part:
    """A rigid part, and the joint that it hangs by. Of a pair it is the left one."""

    share: Share  # of the body's mass
    ranges: tuple[tuple[Degrees, Degrees], ...]  # of its hinges: pitch, roll and twist, or pitch alone
    stiffness: Positive  # N m per radian
    max_torque: Positive  # N m


@dataclass(frozen=True)
class Proportions:
    """In leg lengths, but for the shares."""

    waist: Positive = 0.12  # above the hips; the nearest joint of the spine is the chest's
    neck: Positive = 0.25  # from between the shoulders to the head
    head: Positive = 0.02  # its capsule's length
    hand: Positive = 0.14
    palm: Positive = 0.01  # how much of the hand collides: the wrist would bend, but has no hinge
    sole: Positive = 0.025  # under the toe joint
    foot_half_width: Positive = 0.055
    foot_height: Positive = 0.05
    heel: Positive = 0.07  # behind the ankle
    toe: Positive = 0.03  # ahead of the toe joint
    pelvis_width: Share = 0.7  # of that between the hip joints
    chest_inset: tuple[Share, Share] = (0.3, 0.2)  # of the way from waist to neck, at the bottom and the top
    foot_half_length: Share = 0.4  # of a foot's box, for the capsule that stands for it in water
    leg_girth: Share = 0.7  # of a leg's radius, that collides; flesh gives way, and thighs brush


@dataclass(frozen=True)
class BodyParameters:
    """Masses and gains are for a body of this `leg_length`, and are scaled to a skeleton's."""

    mass: Positive = 68.0  # kg
    leg_length: Positive = 0.85  # metres
    density: Positive = 985.0  # kg per cubic metre, with the lungs full; it sets the capsules' radii
    pelvis_share: Share = 0.21  # of the mass
    head_share: Share = 0.07  # which is within the chest's
    damping: Positive = 0.06  # seconds: each PD controller's damping over its stiffness
    armature: Positive = 0.06  # kg m^2 at each hinge
    substeps: Annotated[int, 2, 100] = 2  # time steps in a frame
    contact_softness: Positive = 2.0  # as `build_model` takes it
    foot_impedance: tuple[Share, Share] = (0.95, 0.99)  # as a `Geom` takes it
    self_collisions: tuple[str, ...] = ("thigh", "shin", "foot")  # the parts of a leg that collide with the other's
    chest: Part = Part(0.368, ((-40, 80), (-40, 40), (-60, 60)), 900, 250)
    thigh: Part = Part(0.1, ((-140, 50), (-35, 80), (-60, 70)), 550, 250)
    shin: Part = Part(0.0465, ((-2, 160),), 550, 250)
    foot: Part = Part(0.0145, ((-55, 60), (-35, 35), (-45, 45)), 250, 170)
    arm: Part = Part(0.028, ((-200, 90), (-40, 190), (-130, 130)), 400, 120)
    forearm: Part = Part(0.022, ((-155, 2),), 300, 90)
    proportions: Proportions = field(default_factory=Proportions)

    @property
    def time_step(self) -> float:
        return 1 / FPS / self.substeps
