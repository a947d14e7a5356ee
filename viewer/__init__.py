"""The window, the camera, drawing and input. It knows Controller and Pose, and no model."""

import pyglet

from mocap.errors import FootworkError

pyglet.options.shadow_window = False  # pyglet would otherwise need a display as soon as it is imported
pyglet.options.debug_gl = False

try:
    import pyglet.gl
except ImportError as error:
    raise FootworkError("drawing needs OpenGL; on Debian or Ubuntu, run: apt install libgl1 libegl1") from error
