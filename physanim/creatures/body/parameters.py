"""The constants that a creature's gait and motions depend on. See `physanim.parameters`.

A "time unit" is the body's own: see `Anatomy`. These files are edited by hand and sent to servers, so limits are tight.
"""

from dataclasses import dataclass, field
from typing import Annotated

from physanim.parameters import Count, Share

Duration = Annotated[float, 0.05, 50]
Tempo = Annotated[float, 0.05, 1]


@dataclass(frozen=True)
class MuscleParameters:
    strength: Annotated[float, 0.01, 5] = 0.8  # the greatest torque, over the body's weight times the bone's length
    saturation: Annotated[float, 0.01, 3] = 0.12  # radians from its target at which it pulls that hard
    damping: Duration = 0.5  # time units: over its stiffness. With much less, a body rocks until it falls
    blend_time: Duration = 2.2  # time units: the time constant of a change from one motion to the next
    stop_time: Duration = 4.5  # and to a stand; any quicker, and a fast body pitches over its feet


@dataclass(frozen=True)
class FallParameters:
    tilt: Annotated[float, 1, 180] = 50.0  # degrees of the trunk's, which also rules out rolls and somersaults
    height: Share = 0.6  # of the trunk's at rest
    frames_down: Count = 90  # before it is put back on its feet


@dataclass(frozen=True)
class SteeringParameters:
    least_speed: Annotated[float, 0, 10] = 0.05  # m/s, under which a command is to stay
    tolerance: Annotated[float, 0, 180] = 8.0  # degrees off course, within which it goes ahead
    look_ahead: Duration = 0.4  # seconds that a turn goes on for after its token, and over which its rate is averaged


@dataclass(frozen=True)
class CreatureParameters:
    density: Annotated[float, 10, 10_000] = 985.0  # kg per cubic metre
    least_height: Annotated[float, 0.1, 1] = 0.3  # lengths, that the body's unit of height is at least
    steps_per_time_unit: Annotated[int, 5, 200] = 26  # so a small body, which is quick, gets short time steps
    contact_softness: Annotated[float, 2, 50] = 2.4  # as `build_model` takes it
    tempos: tuple[Tempo, Tempo] = (0.25, 0.48)  # the fewest and most strides in a time unit, unless the species says
    muscles: MuscleParameters = field(default_factory=MuscleParameters)
    falls: FallParameters = field(default_factory=FallParameters)
    steering: SteeringParameters = field(default_factory=SteeringParameters)
