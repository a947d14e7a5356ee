"""A torch tensor that numpy's own functions work on, so that a task is written once, for the processor and the GPU.

It answers numpy's dispatch protocols (NEP 13 and NEP 18), as CuPy's arrays do; but it can also lie on the processor,
where tests can run it. Floats are single. A numpy array that meets one is uploaded, and nothing is downloaded unasked.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from numpy.lib.mixins import NDArrayOperatorsMixin

_DTYPES = {"f": torch.float32, "i": torch.int64, "b": torch.bool}  # by numpy's kind
_RENAMED = {"equal": "eq", "invert": "bitwise_not", "power": "pow", "rint": "round"}  # ufuncs, in torch


def _like(make: Callable[..., torch.Tensor]) -> Callable[..., torch.Tensor]:
    def function(tensor: torch.Tensor, dtype: Any = None, shape: Any = None) -> torch.Tensor:
        kind = tensor.dtype if dtype is None else _DTYPES[np.dtype(dtype).kind]
        return make(tensor.shape if shape is None else shape, dtype=kind, device=tensor.device)

    return function


_FUNCTIONS: dict[Callable[..., Any], Callable[..., Any]] = {
    np.clip: torch.clamp,
    np.concatenate: lambda parts, axis=0, dtype=None: torch.cat(parts, axis),
    np.einsum: torch.einsum,
    np.empty_like: _like(torch.empty),
    np.flatnonzero: lambda mask: mask.ravel().nonzero()[:, 0],
    np.repeat: lambda tensor, repeats, axis: tensor.repeat_interleave(repeats, axis),
    np.searchsorted: torch.searchsorted,
    np.sinc: torch.sinc,
    np.stack: lambda parts, axis=0: torch.stack(parts, axis),
    np.where: torch.where,
    np.zeros_like: _like(torch.zeros),
}


def uploaded(values: np.ndarray, device: torch.device | str) -> torch.Tensor:
    return torch.from_numpy(np.array(values)).to(device, _DTYPES[values.dtype.kind])


@lru_cache(maxsize=1024)
def _constant(content: bytes, dtype: str, shape: tuple[int, ...], device: torch.device) -> torch.Tensor:
    """The tables that every step uses are uploaded once."""
    return uploaded(np.frombuffer(content, dtype).reshape(shape), device)


def _reduction(name: str) -> Callable[..., "DeviceArray"]:
    def method(self: "DeviceArray", axis: int | tuple[int, ...] | None = None) -> "DeviceArray":
        function = getattr(torch, name)
        return DeviceArray(function(self.tensor) if axis is None else function(self.tensor, axis))

    return method


class DeviceArray(NDArrayOperatorsMixin):
    def __init__(self, tensor: torch.Tensor) -> None:
        self.tensor = tensor

    def _unwrapped(self, value: Any) -> Any:
        if isinstance(value, DeviceArray):
            return value.tensor
        if isinstance(value, np.ndarray):
            return _constant(value.tobytes(), value.dtype.str, value.shape, self.tensor.device)
        if isinstance(value, list | tuple):
            return type(value)(map(self._unwrapped, value))
        return value.item() if isinstance(value, np.generic) else value

    def _operand(self, value: Any) -> torch.Tensor:
        return self._unwrapped(value if isinstance(value, DeviceArray) else np.asarray(value))

    def _key(self, key: Any) -> tuple[Any, ...]:
        parts = key if isinstance(key, tuple) else (key,)
        return tuple(self._operand(part) if isinstance(part, list) else self._unwrapped(part) for part in parts)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, out: Any = None) -> Any:
        if method != "__call__" or (out and not isinstance(out[0], DeviceArray)):
            return NotImplemented
        result = getattr(torch, _RENAMED.get(ufunc.__name__, ufunc.__name__))(*map(self._operand, inputs))
        if out:
            out[0].tensor.copy_(result)
        return out[0] if out else DeviceArray(result)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: dict[str, Any]) -> Any:
        if function not in _FUNCTIONS:
            return NotImplemented
        return DeviceArray(_FUNCTIONS[function](*self._unwrapped(arguments), **options))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        raise TypeError("an array would leave its device")

    def __getitem__(self, key: Any) -> "DeviceArray":
        return DeviceArray(self.tensor[self._key(key)])

    def __setitem__(self, key: Any, value: Any) -> None:
        self.tensor[self._key(key)] = self._operand(value).to(self.tensor.dtype)

    def __iter__(self) -> Iterator["DeviceArray"]:
        return map(DeviceArray, self.tensor)

    def __len__(self) -> int:
        return len(self.tensor)

    def __bool__(self) -> bool:
        return bool(self.tensor)

    def __float__(self) -> float:
        return float(self.tensor)

    def __int__(self) -> int:
        return int(self.tensor)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.tensor.shape)

    @property
    def size(self) -> int:
        return self.tensor.numel()

    @property
    def T(self) -> "DeviceArray":
        return self.transpose(*reversed(range(self.tensor.ndim)))

    def transpose(self, *axes: int) -> "DeviceArray":
        return DeviceArray(self.tensor.permute(axes))

    def swapaxes(self, first: int, second: int) -> "DeviceArray":
        return DeviceArray(self.tensor.swapaxes(first, second))

    def reshape(self, *shape: int) -> "DeviceArray":
        return DeviceArray(self.tensor.reshape(shape))

    def copy(self) -> "DeviceArray":
        return DeviceArray(self.tensor.clone(memory_format=torch.contiguous_format))

    def astype(self, dtype: Any) -> "DeviceArray":
        return DeviceArray(self.tensor.to(_DTYPES[np.dtype(dtype).kind]))

    all = _reduction("all")
    argmax = _reduction("argmax")
    argmin = _reduction("argmin")
    max = _reduction("amax")
    mean = _reduction("mean")
    min = _reduction("amin")
    sum = _reduction("sum")
