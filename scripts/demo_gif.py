"""Play a few seconds in the viewer's playground, with no window, and save them as the README's picture.

python scripts/demo_gif.py docs/demo.gif
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from footwork.cli.controllers.demo import SOURCES, TERRAIN
from footwork.controllers.viewing import ViewOptions
from mocap.base.files import atomic
from viewer.modes.session_mode import SessionMode
from viewer.render.context import offscreen
from viewer.screen import Screen
from viewer.session.session import Session
from viewer.ui.draw_list import DrawList

SIZE = (640, 360)
MILLISECONDS = 60
COLOURS = 108
SKY_COLOURS = 24  # colours of its own keep it from banding, and cost next to nothing
MOST_BYTES = 3_000_000


def pictures() -> Iterator[Image.Image]:
    options = ViewOptions(TERRAIN)
    screen = Screen()
    session = Session([entry for name in SOURCES for entry in options.entries(name)])
    mode = SessionMode(session)

    def advance(seconds: float, drawn: bool = True) -> Iterator[Image.Image]:
        for _ in range(round(seconds * 1000 / MILLISECONDS)):
            session.advance(MILLISECONDS / 1000)
            if drawn:
                screen.draw(mode, DrawList(SIZE))
                yield screen.canvas.read()

    def tap(key: str) -> None:
        session.controls.key(key, True)
        session.controls.key(key, False)
        session.advance(0)

    session.look(0.1, 0.02, 0.1)
    session.walk_through(np.array([(1, 4), (1.2, 7), (-1, 8.4), (-3.6, 8.6)]))
    yield from advance(6.9, drawn=False)
    yield from advance(2.9)
    tap("V")
    session.look(0.85, 0, -0.1)
    session.walk_through(np.array([(-3.4, 7.5), (-3.4, 1)]))
    yield from advance(1.9, drawn=False)
    yield from advance(2.6)


def main(path: Path) -> None:
    with offscreen():
        frames = list(pictures())
    scene = Image.fromarray(np.vstack(frames[::10])).quantize(COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=2)
    sky = frames[0].crop((SIZE[0] - 100, 0, SIZE[0], SIZE[1] // 5)).quantize(SKY_COLOURS)
    palette = Image.new("P", (1, 1))
    palette.putpalette(scene.getpalette() + sky.getpalette())
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    with atomic(path) as scratch:
        first.save(scratch, save_all=True, append_images=rest, duration=MILLISECONDS, loop=0)
        if (size := scratch.stat().st_size) > MOST_BYTES:
            sys.exit(f"{path} would take {size:,} bytes, and the most is {MOST_BYTES:,}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
