"""The interactive viewer, and rendering to files. It knows `Controller` and `Pose`, and no model. Start at `window`.

`window`, `screenshot`, `video` and `timing` are the entry points, and `screen` draws one whole frame. Each folder
imports only those before it: `render`, `input`, `session` (state and time), `ui` (2D and debug drawing), `modes`.
"""

import pyglet

from mocap.base.errors import FootworkError

pyglet.options.shadow_window = False  # pyglet would otherwise need a display as soon as it is imported
pyglet.options.debug_gl = False
pyglet.options.dpi_scaling = "scaled"  # a dense screen gets a window of more pixels, in which the mouse is counted too

try:
    import pyglet.gl
except ImportError as error:
    raise FootworkError("drawing needs OpenGL; on Debian or Ubuntu, run: apt install libgl1 libegl1") from error
