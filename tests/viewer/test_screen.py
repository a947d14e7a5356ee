"""Whole frames, at sizes and with words that nobody planned for."""

import cProfile
import pstats
from dataclasses import replace

import numpy as np
import pytest

from character.playback import Playback
from mocap.clip import Labels
from tests.puppets import Guide, Teller, glide
from tests.viewer.desk import cast_of
from viewer import gpu, painter
from viewer.context import offscreen
from viewer.play import Play
from viewer.pointer import Pointer
from viewer.screen import Screen
from viewer.sheet import Sheet

ODD_NAME = "Übung 歩く\n{0} %s <b> \udcff " + "very long " * 300


@pytest.fixture(scope="module")
def screen():
    with offscreen():
        yield Screen()
        assert gpu.gl.glGetError() == 0


def labelled(frames):
    marks = np.arange(frames)
    labels = Labels(np.c_[marks % 60 < 30, marks % 60 >= 30], marks % 60 / 60, marks // 200 % 6)
    return Playback(replace(glide(frames), known_labels=labels))


def press(play, *keys):
    for key in keys:
        play.controls.key(key, True)
        play.controls.key(key, False)
    play.advance(0.1)


CASTS = {
    "side by side": lambda: [Teller() for _ in range(5)],
    "long clip": lambda: [labelled(20_000)],
    "one frame": lambda: [labelled(1)],
    "scene": lambda: [Guide()],
}


@pytest.mark.parametrize("kind", CASTS)
def test_every_word_stays_in_a_frame_of_any_shape(screen, kind):
    play = Play([replace(member, title=ODD_NAME) for member in cast_of(*CASTS[kind]())])
    press(play, "V", "P")
    for _ in range(2):
        play.say(ODD_NAME, failure=True)
        for size in ((1, 1), (90, 500), (500, 60), (300, 200), (360, 640), (900, 200)):
            screen.draw(play, sheet := Sheet(size))
            assert screen.canvas.read().size == size and bool(sheet.words) == (min(size) > 100)
            for text, pixels, left, middle, _ in sheet.words:
                assert 0 <= left <= size[0] - sheet.measure(text, pixels / sheet.em) and 0 < middle < size[1], text
            Pointer(play).scroll(sheet, (size[0] / 2, size[1] - 6 * sheet.em), 1)
        press(play, "H")


def test_words_are_the_same_after_the_atlas_has_filled(screen, monkeypatch):
    def picture():
        screen.draw(play, Sheet((400, 300)))
        return np.asarray(screen.canvas.read())

    play, emptied, empty = Play(cast_of(Teller())), [], painter.Painter._empty
    monkeypatch.setattr(painter.Painter, "_empty", lambda self: emptied.append(empty(self)))
    before, crowded = picture(), Sheet((400, 300))
    for number in range(60):
        crowded.text(f"{number} " * 20, 0, 0, (1, 1, 1, 1), size=9)
    screen._painter.draw(crowded)
    assert emptied and (picture() == before).all()


def test_a_frame_of_two_hundred_makes_no_more_calls_than_a_frame_of_one(screen):
    def calls(count):
        play, profile = Play(cast_of(Teller(count))), cProfile.Profile()
        play.advance(0.1)
        screen.draw(play, Sheet((300, 200)))
        profile.runcall(screen.draw, play, Sheet((300, 200)))
        return pstats.Stats(profile).total_calls

    assert 100 < calls(200) <= calls(1)
