"""Rendering a draw list in one call. Text is rasterised at the frame's own resolution, so is sharp on any screen."""

import numpy as np
from PIL import Image, ImageDraw
from pyglet import gl

from viewer.render import gpu

from .draw_list import COLUMNS, STROKE, TEXT, DrawList, font, word_edges

_ATLAS = 2048  # texels each way

_VERTEX = f"""
layout(location = 0) in vec4 ends;
layout(location = 1) in vec4 vertex_colour;
layout(location = 2) in vec4 parameters;
uniform vec2 frame;
out vec2 at;
flat out vec4 box, colour, shape;
void main() {{
    box = ends, colour = vertex_colour, shape = parameters;
    float margin = parameters.x == {STROKE}.0 ? parameters.y + 1.0 : parameters.x == {TEXT}.0 ? 0.0 : 1.0;
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    at = mix(min(ends.xy, ends.zw) - margin, max(ends.xy, ends.zw) + margin, corner);
    gl_Position = vec4((2.0 * at / frame - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}}"""
_FRAGMENT = f"""
uniform sampler2D picture;
in vec2 at;
flat in vec4 box, colour, shape;
out vec4 pixel;
void main() {{
    vec2 from = at - box.xy, span = box.zw - box.xy;
    float covered;
    if (shape.x == {TEXT}.0) {{
        covered = texelFetch(picture, ivec2(shape.zw + from), 0).r;
    }} else if (shape.x == {STROKE}.0) {{
        covered = 0.5 + shape.y - length(from - span * clamp(dot(from, span) / (dot(span, span) + 1e-6), 0.0, 1.0));
    }} else {{
        vec2 past = abs(from - span / 2.0) - span / 2.0 + shape.y;
        covered = 0.5 + shape.y - length(max(past, 0.0)) - min(max(past.x, past.y), 0.0);
    }}
    pixel = vec4(colour.rgb, 1.0) * colour.a * clamp(covered, 0.0, 1.0);
}}"""


class Painter:
    """Each piece of text is rasterised once, into a shelf-packed atlas that is cleared when it is full."""

    def __init__(self) -> None:
        self._program = gpu.Program(_VERTEX, _FRAGMENT)
        self._quads = gpu.quad((4, 4, 4))
        self._atlas = gpu.Texture("picture")
        self._atlas.load(np.zeros((_ATLAS, _ATLAS), np.uint8), gl.GL_R8, gl.GL_RED)
        self._clear_atlas()

    def draw(self, draw_list: DrawList) -> None:
        """Over a resolved canvas of the draw list's size."""
        if not self._rasterise(draw_list):
            self._clear_atlas()
            self._rasterise(draw_list)
        rows = []
        for text, pixels, left, middle, colour in draw_list.texts:
            column, row, width, height = self._places.get((text, pixels), (0, 0, 0, 0))
            top = middle - height // 2
            rows.append((left, top, left + width, top + height, *colour, TEXT, 0, column, row))
        table = np.vstack([draw_list.shapes, np.array(rows, np.float32).reshape(-1, COLUMNS)])
        self._atlas.bind()
        self._program.use(frame=draw_list.size)
        self._quads.load(table)
        self._quads.draw(len(table))

    def _clear_atlas(self) -> None:
        self._places: dict[tuple[str, int], tuple[int, int, int, int]] = {}
        self._column = self._row = self._next_row = 0

    def _rasterise(self, draw_list: DrawList) -> bool:
        """Whether there was room for all of its text."""
        for text, pixels, *_ in draw_list.texts:
            if (text, pixels) in self._places:
                continue
            edges = word_edges(text, pixels)
            width = min(edges[-1] + 2, _ATLAS)
            height = round(1.4 * pixels)
            if self._column + width > _ATLAS:
                self._column = 0
                self._row = self._next_row
            if self._row + height > _ATLAS:
                return False
            picture = Image.new("L", (width, height))
            for word, left in zip(text.split(" "), edges, strict=False):
                ImageDraw.Draw(picture).text((left, round(1.05 * pixels)), word, 255, font(pixels), anchor="ls")
            self._atlas.patch(np.asarray(picture), self._column, self._row)
            self._places[text, pixels] = self._column, self._row, width, height
            self._column = self._column + width
            self._next_row = max(self._next_row, self._row + height)
        return True
