"""Getting an OpenGL 3.3 core context, with a window or without."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import pyglet

from mocap.base.errors import FootworkError

_EGL_NONE = 0x3038
_EGL_OPENGL_API = 0x30A2
_EGL_PLATFORM_DEVICE = 0x313F
_EGL_CORE_3_3 = (0x3098, 3, 0x30FB, 3, 0x30FD, 1, _EGL_NONE)  # major version, minor version, profile
_MOST_DEVICES = 8
_SCREEN_SHARE = 0.8  # of its width or height, at most, for a new window; that leaves room for title and task bars


def open_window(size: tuple[int, int], visible: bool = True) -> Any:
    """A pyglet window whose context is current. Its size is before the screen's scaling, and shrinks to fit."""
    try:
        display = pyglet.display.get_display()
    except Exception as error:  # each platform has its own exception, and a missing X library raises ImportError
        raise FootworkError(
            "there is no display to open a window on; use --screenshot out.png, or `footwork run -o out.mp4`"
        ) from error
    size = _fitted(size, display.get_default_screen())
    config = pyglet.gl.Config(major_version=3, minor_version=3, forward_compatible=True, double_buffer=True)  # type: ignore[abstract]
    try:
        return pyglet.window.Window(
            *size, "Footwork", resizable=True, visible=visible, file_drops=True, config=config, display=display
        )
    except Exception as error:  # an old driver fails at the config, the context or the first shader
        raise FootworkError("the viewer needs OpenGL 3.3, which this display lacks; update its driver") from error


def _fitted(size: tuple[int, int], screen: Any) -> tuple[int, int]:
    scale = 1 if sys.platform == "darwin" else screen.get_scale()  # macOS measures its screens in points, not pixels
    room = _SCREEN_SHARE * min(screen.width / size[0], screen.height / size[1]) / scale
    return size if room >= 1 else (round(size[0] * room), round(size[1] * room))


@contextmanager
def offscreen() -> Iterator[None]:
    """A context for drawing to memory: through EGL, which needs no display, or else in a hidden window."""
    with ExitStack() as cleanup:
        if not _enter_egl(cleanup):
            try:
                cleanup.callback(open_window((16, 16), visible=False).close)
            except FootworkError as error:
                raise FootworkError(
                    "drawing needs OpenGL 3.3, from a display or from EGL; on Debian or Ubuntu, run: "
                    "apt install libegl1 libgl1-mesa-dri"
                ) from error
        yield


def _enter_egl(cleanup: ExitStack) -> bool:
    """Make a context current on the first device that gives one.

    pyglet's own headless mode is a switch for the whole process, after which no window could open.
    """
    try:
        from pyglet.libs.egl import egl, eglext

        devices = (eglext.EGLDeviceEXT * _MOST_DEVICES)()
        found = egl.EGLint()
        eglext.eglQueryDevicesEXT(_MOST_DEVICES, devices, ctypes.byref(found))
    except (ImportError, pyglet.gl.lib.MissingFunctionException):
        return False
    attributes = (egl.EGLint * len(_EGL_CORE_3_3))(*_EGL_CORE_3_3)
    for device in devices[: found.value]:
        display = eglext.eglGetPlatformDisplayEXT(_EGL_PLATFORM_DEVICE, device, None)
        if not (egl.eglInitialize(display, None, None) and egl.eglBindAPI(_EGL_OPENGL_API)):
            continue
        if context := egl.eglCreateContext(display, None, None, attributes):
            cleanup.callback(egl.eglDestroyContext, display, context)
            if egl.eglMakeCurrent(display, None, None, context):
                cleanup.callback(egl.eglMakeCurrent, display, None, None, None)
                return True
    return False
