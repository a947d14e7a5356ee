"""Play a few seconds in the viewer's playground, with no window, and save them as the README's picture.

python scripts/demo_gif.py docs/demo.gif
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from footwork.casting import Casting
from footwork.commands.demo import CAST, TERRAIN
from mocap.files import atomic
from viewer.context import offscreen
from viewer.play import Play
from viewer.screen import Screen
from viewer.sheet import Sheet

SIZE, MILLISECONDS = (640, 360), 60
COLOURS, SKY_COLOURS = 108, 24  # the sky's own keep it from banding, and cost next to nothing
MOST_BYTES = 3_000_000


def pictures() -> Iterator[Image.Image]:
    casting, screen = Casting(TERRAIN), Screen()
    play = Play([member for name in CAST for member in casting.members(name)])

    def passing(seconds: float, seen: bool = True) -> Iterator[Image.Image]:
        for _ in range(round(seconds * 1000 / MILLISECONDS)):
            play.advance(MILLISECONDS / 1000)
            if seen:
                screen.draw(play, Sheet(SIZE))
                yield screen.canvas.read()

    def tap(key: str) -> None:
        play.controls.key(key, True)
        play.controls.key(key, False)
        play.advance(0)

    play.look(0.1, 0.02, 0.1)
    play.send(np.array([(1, 4), (1.2, 7), (-1, 8.4), (-3.6, 8.6)]))
    yield from passing(6.9, seen=False)
    yield from passing(2.9)
    tap("V")
    play.look(0.85, 0, -0.1)
    play.send(np.array([(-3.4, 7.5), (-3.4, 1)]))
    yield from passing(1.9, seen=False)
    yield from passing(2.6)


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
