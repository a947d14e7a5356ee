"""The engine that steps thousands of bodies on a GPU, in MuJoCo Warp."""

from collections.abc import Sequence
from typing import Any

import mujoco
import mujoco_warp
import numpy as np
import torch
import warp
from torch.nn import functional

from locomotion.world.ground import World
from mocap.base.arrays import Floats

from .device_array import DeviceArray, uploaded
from .engine import Engine, Ground
from .links import Link
from .simulation import Simulation

CONTACTS, CONSTRAINTS = 48, 400  # that there is room for: for a body on average, and for each
_ALOFT = 100.0  # metres
OLDEST_CUDA = (12, 4)  # MuJoCo Warp's solver loops inside a CUDA graph, which older drivers cannot

warp.config.log_level = warp.LOG_WARNING


def unmet_need(device: str) -> str | None:
    """Why Warp cannot use a CUDA `device` that torch can. Its wheels need a newer CUDA than many of torch's."""
    warp.init()
    toolkit, driver = warp.get_cuda_toolkit_version(), warp.get_cuda_driver_version()
    if toolkit is None:
        return "this build of Warp has no CUDA"
    needed = max((toolkit[0], 0), OLDEST_CUDA)
    if driver is None or driver < needed:
        found = f"this one is for {driver[0]}.{driver[1]}" if driver else "it finds none"
        return f"Warp needs an NVIDIA driver for CUDA {needed[0]}.{needed[1]} or newer, and {found}"
    major, minor = torch.cuda.get_device_capability(device)
    if 10 * major + minor < (oldest := min(warp.get_cuda_supported_archs())):
        return f"Warp needs a card of compute capability {oldest / 10:.1f} or more, and this one has {major}.{minor}"
    if (torch.device(device).index or 0) >= warp.get_cuda_device_count():
        return f"Warp does not find the card {device}"
    return None


class WarpEngine(Engine):
    """`device` is torch's name for it. On "cpu" it is slow, and serves to test."""

    environments = 4096

    def __init__(self, device: str) -> None:
        super().__init__()
        warp.init()
        self._device = torch.empty(0, device=device).device

    def array(self, values: Any) -> Any:
        return DeviceArray(uploaded(values, self._device))

    def ground(self, world: World) -> Ground:
        return _DeviceGround(world, self._device)

    def simulation(self, model: mujoco.MjModel, links: Sequence[Link], count: int) -> Simulation:
        return _WarpSimulation(model, links, count, self._device)


class _DeviceGround:
    def __init__(self, world: World, device: torch.device) -> None:
        self._heights = uploaded(world.grid[None, None], device)
        self._half_size = uploaded((np.array(world.grid.shape[::-1]) - 1) * world.cell / 2, device)

    def height(self, places: Any) -> Any:
        shares = places.tensor[..., :: places.shape[-1] - 1].reshape(1, 1, -1, 2) / self._half_size
        heights = functional.grid_sample(self._heights, shares, padding_mode="border", align_corners=True)
        return DeviceArray(heights.reshape(places.shape[:-1]))


class _WarpSimulation(Simulation):
    """Warp's streams wait for torch's default one, and it for them, so the two share arrays with no more ado."""

    def __init__(self, model: mujoco.MjModel, links: Sequence[Link], count: int, device: torch.device) -> None:
        super().__init__(model, links, count)
        self._state: Any = DeviceArray(uploaded(self._state, device))
        self._external: Any = DeviceArray(uploaded(self._external, device))
        self._rest = uploaded(np.r_[0, model.qpos0, np.zeros(model.nv)], device)
        self._device = warp.device_from_torch(device)
        with warp.ScopedDevice(self._device):
            self._model = mujoco_warp.put_model(model)
            self._worlds = mujoco_warp.make_data(model, count, nconmax=CONTACTS, njmax=CONSTRAINTS)
            warp.to_torch(self._worlds.qpos)[:, 1] = _ALOFT
            mujoco_warp.step(self._model, self._worlds)  # which compiles the kernels
            with warp.ScopedCapture() as capture:
                mujoco_warp.step(self._model, self._worlds)
        self._step = capture.graph
        names = "qpos", "qvel", "ctrl", "qacc_warmstart", "xfrc_applied", "mocap_pos", "mocap_quat"
        self._views = {name: warp.to_torch(getattr(self._worlds, name)) for name in names}

    def advance(self, targets: Any) -> Floats:
        model = self.model
        views = self._views
        state = self._state.tensor
        given = [*state[:, 1:].split([model.nq, model.nv], 1)]
        given += self._external.tensor.split([6 * model.nbody, 3 * model.nmocap, 4 * model.nmocap], 1)
        for name, values in zip(("qpos", "qvel", "xfrc_applied", "mocap_pos", "mocap_quat"), given, strict=True):
            views[name].copy_(values.reshape(views[name].shape))
        views["qacc_warmstart"].zero_()
        states = []
        for controls in targets.tensor.unbind(1):
            views["ctrl"].copy_(controls)
            warp.capture_launch(self._step)
            states.append(torch.cat([state[:, :1], views["qpos"], views["qvel"]], 1))
        track = torch.stack(states, 1)
        sound = (track[:, -1].abs() < mujoco.mjMAXVAL).all(1)
        self.stable: Any = DeviceArray(sound)
        found: Any = DeviceArray(torch.where(sound[:, None, None], track, self._rest))  # as MuJoCo resets one
        self._state = found[:, -1].copy()
        return found[..., self._coordinate_columns]
