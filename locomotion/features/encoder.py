"""The one encoder, which lays out the features for training and for the step alike. `layout` says what they are."""

from collections.abc import Mapping
from typing import Annotated

import numpy as np

from locomotion.balance import lean_for
from locomotion.controller import DT
from locomotion.step import state
from locomotion.step.checks import controller_is_sound
from locomotion.step.features import encode_controls
from locomotion.step.feet.ground import Surroundings, smooth_height
from locomotion.step.model import ControllerModel, Handling, IdleMotion, Inputs, Outputs
from locomotion.trajectory import FutureTrajectory, TrajectoryParameters, handling_of
from locomotion.world.ground import Ground, World
from mocap.base import rotations as rot
from mocap.base.arrays import Floats, Ints
from mocap.base.kernels import kernel
from mocap.base.kernels.records import Double, Items, Record, RecordArray, packed
from mocap.base.snapshots import Immutable
from mocap.clip import FPS, GRAVITY
from mocap.pose import Pose
from mocap.rig.kinematics.legs import Legs
from mocap.skeleton import Skeleton

from .layout import FeatureLayout, columns
from .root_space import PoseCodec

FOOT_WIDTHS = {"heel": 3, "ball": 3, "velocity": 3, "contact": 1}


class _Frame(Record):
    jump_seconds: Double
    trajectory: state.Trajectory
    samples: state.GroundSamples  # not active
    controls: Annotated[Items[float], "controls"]


class Encoder(Immutable):
    def __init__(
        self,
        skeleton: Skeleton,
        gaits: tuple[int, ...],
        jumps: bool,
        trajectory: TrajectoryParameters,
        layout: FeatureLayout,
        styles: tuple[str, ...] = ("",),
        gait_speeds: Mapping[str, float] | None = None,
    ) -> None:
        """`gaits` are those that can be asked for. `styles` are as a data set gives them, and `gait_speeds` are those
        of an artist's loops.
        """
        self.styles = styles
        self.gait_speeds = dict(gait_speeds or {})
        self.skeleton = skeleton
        self.gaits = gaits
        self.jumps = jumps
        self.trajectory = trajectory
        self.layout = layout
        self.legs = Legs(skeleton)
        self.codec = PoseCodec(skeleton)

        moves = 1 + len(trajectory.ahead)
        widths = {
            "travel": 2 * moves,
            "turns": moves,
            "speeds": moves,
            "moving": moves,
            "leans": 2 * len(trajectory.ahead),
            "heights": len(trajectory.ahead) + len(layout.ground_probes),
            "gaits": len(gaits),
            "styles": len(styles) - 1,
            "jump": layout.jump_marks * jumps,
        }
        self.control_columns = columns(layout.controls, widths)
        self.control_count = sum(widths[name] for name in layout.controls)

        self._foot = columns(layout.foot, FOOT_WIDTHS)
        self._per_foot = sum(FOOT_WIDTHS[name] for name in layout.foot)
        widths = {"feet": self._per_foot * len(self.legs.each), "pose": self.codec.size, "phase_rate": 1, "standing": 1}
        outputs = columns(layout.outputs, widths)
        self.output_count = sum(widths[name] for name in layout.outputs)
        self.feet = outputs["feet"]
        self.pose = outputs["pose"]
        self.phase_rate = outputs["phase_rate"].start
        self.standing = outputs["standing"].start
        self.contacts = slice(int(self.foot_columns("contact")[0, 0]), self.feet.stop, self._per_foot)

        times = np.array(trajectory.ahead)
        leans = np.r_[[-times], np.eye(len(times))] * 2 / (GRAVITY * times**2)
        self.lean_table = np.kron(leans, np.eye(2)).astype(np.float32)  # from the travel controls
        self._handling = packed(handling_of(trajectory, gaits, len(styles) - 1))
        starts = {"leans": -1, "styles": 0} | {name: where.start for name, where in self.control_columns.items()}
        self._inputs = packed(
            Inputs(
                controls=self.control_count,
                **starts,
                lean_table=self.lean_table.reshape(-1),
                probes=self.legs.length * np.insert(layout.ground_probes, 1, 0, axis=1),
                moving_gain=layout.moving_gain,
                turn_radius=layout.turn_radius,
                height_range=layout.height_range,
                jump_marks=layout.jump_marks * jumps,
                mark_seconds=layout.mark_seconds,
                jump_seconds=layout.jump_seconds,
                push_seconds=layout.push_seconds,
            )
        )

    def record(self, idle: Floats, feet: Floats | None = None, stand_pull: float | None = None) -> ControllerModel:
        """What the step needs. `idle` (motions, pose) has a motion for each of the layout's periods. `feet`, if any
        are fed back, are the stand's, the lowest and the highest. `stand_pull` is for a network with a phase.
        """
        layout, (standing, lowest, highest) = self.layout, np.zeros((3, 0)) if feet is None else feet
        stands = zip(layout.idle_periods, layout.idle_phases, strict=True)
        motions = [IdleMotion(period=period, phase=phase) for period, phase in stands]
        motions += [IdleMotion(period=period, phase=0.0, strides=True) for period in layout.stride_periods]
        outputs = Outputs(
            count=self.output_count,
            feet=self.feet.start,
            contact=self.contacts.start,
            pose=self.pose.start,
            phase_rate=self.phase_rate,
            standing=self.standing,
            idle_motions=motions,
            idle_poses=idle.reshape(-1),
            standing_feet=standing,
            lowest_feet=lowest,
            highest_feet=highest,
            settling=layout.settling,
            has_phase=stand_pull is not None,
            stand_pull=stand_pull or 0.0,
        )
        model = packed(
            ControllerModel(
                skeleton=self.legs.record,
                shin_gap=layout.shin_gap * self.legs.length,
                handling=self._handling,
                inputs=self._inputs,
                codec=self.codec.record,
                outputs=outputs,
            )
        )
        if not (controller_is_sound(model) and np.isfinite(idle).all() and np.isfinite(standing).all()):
            raise ValueError("its parts do not fit together")
        return model

    def foot_columns(self, part: str) -> Ints:
        """(legs, width): where one part of each foot is among the outputs."""
        starts = np.arange(self.feet.start, self.feet.stop, self._per_foot)
        return starts[:, None] + np.r_[self._foot[part]]

    def root_rates(self, controls: Floats) -> tuple[Floats, Floats]:
        """The root's velocity (..., 2), in its own frame, and its turn rate (...), read back out of controls."""
        travel, turns = self._inputs.travel, self._inputs.turns
        return controls[..., travel : travel + 2], controls[..., turns]

    def lean(self, controls: Floats) -> Floats:
        """(..., 2): the lean that the root needs now, in its own frame, read back out of controls."""
        return lean_for(controls[..., self.control_columns["travel"]] @ (GRAVITY * self.lean_table[:, :2]))

    def controls(self, future: FutureTrajectory, world: World, jump_seconds: Floats) -> Floats:
        """(frames, controls): the inputs that come from outside.

        `jump_seconds` counts from the start of a jump, and is the layout's `jump_seconds` outside one.
        """
        weights, last = np.c_[future.gaits[:, list(self.gaits)], future.styles], self.trajectory.stages
        frames = RecordArray(_Frame, len(weights), weights=weights.shape[1] * (last + 1), controls=self.control_count)
        frames["jump_seconds"] = jump_seconds
        frames["trajectory.root.x"], frames["trajectory.root.z"] = future.position.T
        frames["trajectory.root.headings"][:, last] = future.heading
        frames["trajectory.moves"][:, : self._handling.moves] = future.moves
        frames["trajectory.weights"][:, last :: last + 1] = weights
        _controls(frames, self._inputs, self._handling, world.record)
        return frames["controls"].copy()

    def encode_feet(self, poses: Pose, contacts: Floats, future: FutureTrajectory, world: World) -> Floats:
        """(frames, feet) of a recording in the world, with `contacts` (frames, legs) from 0 to 1."""
        soles = self.legs.soles(poses)
        heading = -future.heading[:, None]
        velocity = rot.turn(np.gradient(soles[:, :, 1], axis=0) * FPS, heading)
        soles[..., 1] -= world.height(soles)
        soles[..., ::2] -= future.position[:, None, None]
        soles = rot.turn(soles, heading[..., None])
        parts = {"heel": soles[:, :, 0], "ball": soles[:, :, 1], "velocity": velocity, "contact": contacts[..., None]}
        feet = np.concatenate([parts[name] for name in self.layout.foot], axis=-1, dtype=np.float32)
        return feet.reshape(len(poses), -1)


@kernel
def _controls(frames: Items[_Frame], layout: Inputs, handling: Handling, ground: Ground) -> None:
    for row in range(len(frames)):
        frame, x, z = frames[row], frames[row].trajectory.root.x, frames[row].trajectory.root.z
        y = smooth_height(Surroundings(ground, frame.samples, x, 0.0, z, 1.0, DT), 0.0, 0.0)
        at = Surroundings(ground, frame.samples, x, y, z, 1.0, DT)
        encode_controls(layout, handling, frame.trajectory, frame.jump_seconds, at, frame.controls)
