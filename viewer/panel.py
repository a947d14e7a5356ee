"""The text on screen: a title, and rows of help."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from pyglet import gl

from . import gpu

Rows = tuple[tuple[str, str], ...]

_VERTEX = """
uniform vec4 box;  // left, top, width and height, as shares of the frame
out vec2 at;
void main() {
    at = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4((2.0 * (box.xy + at * box.zw) - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}"""
_FRAGMENT = """
uniform sampler2D picture;
in vec2 at;
out vec4 pixel;
void main() {
    vec4 texel = texture(picture, at);
    pixel = vec4(texel.rgb, 1.0) * texel.a;
}"""


class Panel:
    """Lettered at the frame's own resolution, so it is sharp on any screen, and only when its content changes."""

    def __init__(self) -> None:
        self._program, self._quad, self._texture = gpu.Program(_VERTEX, _FRAGMENT), gpu.quad(), gpu.Texture("picture")
        self._content: tuple[str, Rows, int] | None = None

    def draw(self, size: tuple[int, int], title: str, rows: Rows) -> None:
        """Draw in the top left corner of a resolved canvas of this size."""
        em = round(max(min(size) / 50, min(min(size) / 30, 13), 8))
        if self._content != (title, rows, em):
            self._content, picture = (title, rows, em), _letter(title, rows, em)
            self._size = picture.size
            self._texture.load(np.asarray(picture), gl.GL_RGBA8, gl.GL_RGBA)
        self._texture.bind()
        self._program.use(box=np.array([em, em, *self._size]) / np.tile(size, 2))
        self._quad.draw()


def _letter(title: str, rows: Rows, em: int) -> Image.Image:
    large, small, line = ImageFont.load_default(round(1.25 * em)), ImageFont.load_default(em), round(1.5 * em)
    second = round(max(small.getlength(action) for action, _ in rows)) + round(2.5 * em)
    width = max(em + large.getlength(title), second + max(small.getlength(binding) for _, binding in rows)) + em
    picture = Image.new("RGBA", (round(width), line * len(rows) + round(3.4 * em)), (18, 24, 34, 0))
    pen = ImageDraw.Draw(picture)
    pen.rounded_rectangle((0, 0, picture.width - 1, picture.height - 1), em // 2, (18, 24, 34, 195))
    pen.text((em, round(0.7 * em)), title, (255, 178, 102), large)
    for index, (action, binding) in enumerate(rows):
        top = round(2.8 * em) + index * line
        pen.text((em, top), action, (178, 190, 206), small)
        pen.text((second, top), binding, "white", small)
    return picture
