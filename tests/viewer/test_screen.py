"""Whole frames, at sizes and with words that nobody planned for."""

import cProfile
import pstats
from dataclasses import replace

import numpy as np
import pytest

from locomotion.playback import Playback
from mocap.clip import Labels
from tests.puppets import Guide, Teller, glide
from tests.viewer.harness import playlist_of
from viewer.modes.session_mode import SessionMode
from viewer.modes.session_pointer import SessionPointer
from viewer.render import gpu
from viewer.render.context import offscreen
from viewer.screen import Screen
from viewer.session.session import Session
from viewer.ui import painter
from viewer.ui.draw_list import DrawList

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


def press(session, *keys):
    for key in keys:
        session.controls.key(key, True)
        session.controls.key(key, False)
    session.advance(0.1)


PLAYLISTS = {
    "side by side": lambda: [Teller() for _ in range(5)],
    "long clip": lambda: [labelled(20_000)],
    "one frame": lambda: [labelled(1)],
    "scene": lambda: [Guide()],
}


@pytest.mark.parametrize("kind", PLAYLISTS)
def test_every_word_stays_in_a_frame_of_any_shape(screen, kind):
    session = Session([replace(entry, title=ODD_NAME) for entry in playlist_of(*PLAYLISTS[kind]())])
    press(session, "V", "P")
    for _ in range(2):
        session.notify(ODD_NAME, failure=True)
        for size in ((1, 1), (90, 500), (500, 60), (300, 200), (360, 640), (900, 200)):
            screen.draw(SessionMode(session), draw_list := DrawList(size))
            assert screen.canvas.read().size == size and bool(draw_list.texts) == (min(size) > 100)
            for text, pixels, left, middle, _ in draw_list.texts:
                assert 0 <= left <= size[0] - draw_list.measure(text, pixels / draw_list.em) and 0 < middle < size[1], (
                    text
                )
            SessionPointer(session).scroll(draw_list, (size[0] / 2, size[1] - 6 * draw_list.em), 1)
        press(session, "H")


def test_words_are_the_same_after_the_atlas_has_filled(screen, monkeypatch):
    def picture():
        screen.draw(SessionMode(session), DrawList((400, 300)))
        return np.asarray(screen.canvas.read())

    session, emptied, empty = Session(playlist_of(Teller())), [], painter.Painter._clear_atlas
    monkeypatch.setattr(painter.Painter, "_clear_atlas", lambda self: emptied.append(empty(self)))
    before, crowded = picture(), DrawList((400, 300))
    for number in range(60):
        crowded.text(f"{number} " * 20, 0, 0, (1, 1, 1, 1), size=9)
    screen._painter.draw(crowded)
    assert emptied and (picture() == before).all()


def test_a_frame_of_two_hundred_makes_no_more_calls_than_a_frame_of_one(screen):
    def calls(count):
        session, profile = Session(playlist_of(Teller(count))), cProfile.Profile()
        session.advance(0.1)
        screen.draw(SessionMode(session), DrawList((300, 200)))
        profile.runcall(screen.draw, SessionMode(session), DrawList((300, 200)))
        return pstats.Stats(profile).total_calls

    assert 100 < calls(200) <= calls(1)
