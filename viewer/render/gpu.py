"""The little of OpenGL that the viewer uses, taking numpy arrays. Objects live as long as their context."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image
from pyglet import gl

from mocap.base.errors import FootworkError

UNITS = {"shadow_map": 0, "poses": 1, "heights": 2, "picture": 3, "values": 4, "base_colour": 5}  # of each sampler
_SAMPLES = 4
_VECTORS = {1: gl.glUniform1fv, 2: gl.glUniform2fv, 3: gl.glUniform3fv, 4: gl.glUniform4fv}


def new(generate: Callable[..., None]) -> int:
    """One name from a `glGen...` function."""
    name = gl.GLuint()
    generate(1, ctypes.byref(name))
    return name.value


def fill(target: int, buffer: int, data: NDArray[Any], usage: int = gl.GL_STATIC_DRAW) -> None:
    data = np.ascontiguousarray(data)
    gl.glBindBuffer(target, buffer)
    gl.glBufferData(target, data.nbytes, data.ctypes.data, usage)


@contextmanager
def alpha_to_coverage() -> Iterator[None]:
    """What is drawn inside covers a share of each pixel's samples, and so is see-through with no sorting."""
    gl.glEnable(gl.GL_SAMPLE_ALPHA_TO_COVERAGE)
    gl.glEnable(gl.GL_SAMPLE_ALPHA_TO_ONE)
    yield
    gl.glDisable(gl.GL_SAMPLE_ALPHA_TO_COVERAGE)
    gl.glDisable(gl.GL_SAMPLE_ALPHA_TO_ONE)


class Program:
    """A vertex and a fragment shader. Every uniform is a float, a vector, a 4 x 4 matrix or a sampler in UNITS."""

    def __init__(self, vertex: str, fragment: str) -> None:
        self._name = gl.glCreateProgram()
        self._locations: dict[str, int] = {}
        for kind, source in ((gl.GL_VERTEX_SHADER, vertex), (gl.GL_FRAGMENT_SHADER, fragment)):
            shader = gl.glCreateShader(kind)
            text = ctypes.create_string_buffer(f"#version 330 core\n{source}".encode())
            gl.glShaderSource(shader, 1, ctypes.pointer(ctypes.cast(text, ctypes.POINTER(gl.GLchar))), None)
            gl.glCompileShader(shader)
            _check(shader, gl.glGetShaderiv, gl.GL_COMPILE_STATUS, gl.glGetShaderInfoLog)
            gl.glAttachShader(self._name, shader)
        gl.glLinkProgram(self._name)
        _check(self._name, gl.glGetProgramiv, gl.GL_LINK_STATUS, gl.glGetProgramInfoLog)
        gl.glUseProgram(self._name)
        for sampler, unit in UNITS.items():
            gl.glUniform1i(gl.glGetUniformLocation(self._name, sampler.encode()), unit)

    def use(self, **uniforms: ArrayLike) -> None:
        """Draw with this program from now on. Uniforms that it does not have are passed over."""
        gl.glUseProgram(self._name)
        for name, value in uniforms.items():
            if name not in self._locations:
                self._locations[name] = gl.glGetUniformLocation(self._name, name.encode())
            if (location := self._locations[name]) < 0:
                continue
            numbers = np.asarray(value, np.float32)
            data = (gl.GLfloat * numbers.size).from_buffer_copy(numbers.tobytes())
            if numbers.ndim > 1:
                gl.glUniformMatrix4fv(location, numbers.size // 16, gl.GL_TRUE, data)
            else:
                _VECTORS[numbers.size](location, 1, data)


def _check(name: int, query: Callable[..., None], status: int, read_log: Callable[..., None]) -> None:
    worked = gl.GLint()
    log = ctypes.create_string_buffer(400)
    query(name, status, ctypes.byref(worked))
    if not worked.value:
        read_log(name, len(log), None, log)
        raise FootworkError(f"the graphics driver refused a shader: {' '.join(log.value.decode().split())}")


class Geometry:
    """Triangles (n, 3) over a table of floats, whose columns make attributes of the given `widths`.

    The table has a row for each vertex or, with `per_instance`, for each instance.
    """

    def __init__(self, triangles: ArrayLike, widths: Sequence[int] = (), per_instance: bool = False) -> None:
        indices = np.asarray(triangles, np.uint32)
        self._array = new(gl.glGenVertexArrays)
        self._table = new(gl.glGenBuffers)
        self._size = indices.size
        self._usage = gl.GL_STREAM_DRAW if per_instance else gl.GL_STATIC_DRAW
        gl.glBindVertexArray(self._array)
        fill(gl.GL_ELEMENT_ARRAY_BUFFER, new(gl.glGenBuffers), indices)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._table)
        for index, width in enumerate(widths):
            gl.glEnableVertexAttribArray(index)
            gl.glVertexAttribPointer(index, width, gl.GL_FLOAT, gl.GL_FALSE, 4 * sum(widths), 4 * sum(widths[:index]))
            gl.glVertexAttribDivisor(index, int(per_instance))

    def load(self, table: NDArray[Any]) -> None:
        fill(gl.GL_ARRAY_BUFFER, self._table, table.astype(np.float32, copy=False), self._usage)

    def draw(self, instances: int = 1, triangles: range | None = None) -> None:
        start, size = (0, self._size) if triangles is None else (3 * triangles.start, 3 * len(triangles))
        gl.glBindVertexArray(self._array)
        gl.glDrawElementsInstanced(gl.GL_TRIANGLES, size, gl.GL_UNSIGNED_INT, 4 * start, instances)


def quad(widths: Sequence[int] = ()) -> Geometry:
    """Four vertices that a shader places by `gl_VertexID`, with attributes for each instance."""
    return Geometry([[0, 1, 2], [2, 1, 3]], widths, per_instance=True)


class Texture:
    """A smoothly filtered picture, read through the named sampler; past its edges, the edges run on."""

    def __init__(self, sampler: str) -> None:
        self.name = new(gl.glGenTextures)
        self._unit = UNITS[sampler]
        self.bind()
        for setting in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
            gl.glTexParameteri(gl.GL_TEXTURE_2D, setting, gl.GL_LINEAR)
        for setting in (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T):
            gl.glTexParameteri(gl.GL_TEXTURE_2D, setting, gl.GL_CLAMP_TO_EDGE)

    def bind(self) -> None:
        gl.glActiveTexture(gl.GL_TEXTURE0 + self._unit)
        gl.glBindTexture(gl.GL_TEXTURE_2D, self.name)

    def load(self, texels: NDArray[Any], stored_as: int, channels: int) -> None:
        """`texels` are (rows, columns[, channels]), of float32 or bytes."""
        texels = np.ascontiguousarray(texels)
        kind = gl.GL_UNSIGNED_BYTE if texels.dtype == np.uint8 else gl.GL_FLOAT
        rows, columns = texels.shape[:2]
        self.bind()
        gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, stored_as, columns, rows, 0, channels, kind, texels.ctypes.data)

    def patch(self, texels: NDArray[np.uint8], left: int, top: int) -> None:
        """Replace a part of a picture that has one channel."""
        self.bind()
        gl.glPixelStorei(gl.GL_UNPACK_ALIGNMENT, 1)
        height, width = texels.shape
        gl.glTexSubImage2D(
            gl.GL_TEXTURE_2D, 0, left, top, width, height, gl.GL_RED, gl.GL_UNSIGNED_BYTE, texels.ctypes.data
        )


class Canvas:
    """An anti-aliased frame, which can be shown in the window or read back."""

    def __init__(self) -> None:
        self._size = (0, 0)
        self._sampled = new(gl.glGenFramebuffers)
        self._resolved = new(gl.glGenFramebuffers)
        self._attachments = [
            (new(gl.glGenRenderbuffers), self._sampled, _SAMPLES, gl.GL_RGBA8, gl.GL_COLOR_ATTACHMENT0),
            (new(gl.glGenRenderbuffers), self._sampled, _SAMPLES, gl.GL_DEPTH_COMPONENT24, gl.GL_DEPTH_ATTACHMENT),
            (new(gl.glGenRenderbuffers), self._resolved, 0, gl.GL_RGBA8, gl.GL_COLOR_ATTACHMENT0),
        ]

    def clear(self, size: tuple[int, int]) -> None:
        if size != self._size:
            self._size = size
            for buffer, frame, samples, stored_as, place in self._attachments:
                gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, buffer)
                gl.glRenderbufferStorageMultisample(gl.GL_RENDERBUFFER, samples, stored_as, *size)
                gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, frame)
                gl.glFramebufferRenderbuffer(gl.GL_FRAMEBUFFER, place, gl.GL_RENDERBUFFER, buffer)
        self.begin(0, size[0])
        gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT)

    def begin(self, left: int, width: int) -> None:
        """Draw in these columns from now on."""
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._sampled)
        gl.glViewport(left, 0, width, self._size[1])

    def resolve(self) -> None:
        """Average the samples. Whatever is drawn after this lies flat on top."""
        self._copy(self._sampled, self._resolved)
        gl.glViewport(0, 0, *self._size)

    def show(self) -> None:
        self._copy(self._resolved, 0)

    def read(self) -> Image.Image:
        pixels = np.empty((*self._size[::-1], 4), np.uint8)
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, self._resolved)
        gl.glReadPixels(0, 0, *self._size, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
        return Image.fromarray(pixels[::-1]).convert("RGB")

    def _copy(self, source: int, destination: int) -> None:
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, source)
        gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, destination)
        gl.glBlitFramebuffer(0, 0, *self._size, 0, 0, *self._size, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)
