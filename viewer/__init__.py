"""The window, the camera, drawing and input. It knows Controller and Pose, and no model."""

import pyglet

from mocap.errors import FootworkError

pyglet.options.shadow_window = False  # pyglet would otherwise need a display as soon as it is imported
pyglet.options.debug_gl = False
pyglet.options.dpi_scaling = "scaled"  # a dense screen gets a window of more pixels, in which the mouse is counted too

try:
    import pyglet.gl
except ImportError as error:
    raise FootworkError("drawing needs OpenGL; on Debian or Ubuntu, run: apt install libgl1 libegl1") from error
