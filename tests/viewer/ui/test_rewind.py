"""Pausing, stepping, slow motion and rewinding."""

import numpy as np

from tests.puppets import Teller
from tests.viewer.harness import playlist_of
from viewer.ui.hud import bar_of


def test_pause_step_and_slow_motion(open_app):
    def steps_in(seconds, *keys):
        app.send(*(word for key in keys for word in ("key", key)))
        before = app.controller.steps
        app.wait(seconds)
        return app.controller.steps - before

    app = open_app(playlist_of(Teller()), size=(640, 480))
    assert [steps_in(2), steps_in(2, "o"), steps_in(2, "o"), steps_in(2, "p")] == [120, 30, 12, 0]
    assert {"Paused", "now"} < set(app.words())
    before = app.controller.steps
    app.send("key", "period", "key", "period", "key", "period", "key", "comma")
    assert (app.controller.steps - before, app.session.steps_back) == (3, 1) and "-0.02 s" in app.words()
    assert steps_in(1, "o", "p") >= 59 and "now" not in app.words()


def test_rewinding_shows_the_same_picture_as_then_for_thirty_seconds(open_app):
    app = open_app(playlist_of(Teller()))
    app.send("keydown", "w")
    app.wait(3)
    app.send("keyup", "w", "key", "p")
    app.wait(4)
    then, step = app.pixels()[:290], app.controller.steps
    app.send("key", "p", "keydown", "a")
    app.wait((1800 + step - app.controller.steps) / 60)
    app.send("key", "p", "keyup", "a", "keydown", "comma")
    assert np.abs(app.pixels()[:290] - then).mean() > 2
    app.wait(10)
    app.send("keyup", "comma")
    app.wait(4)
    assert app.controller.steps == step + 1800 and "-30.00 s" in app.words()
    assert np.abs(app.pixels()[:290] - then).mean() < 0.1

    left, top, right, _ = bar_of(app.session, app.viewer.draw_list).box
    app.click((left + right) / 2, top + 8)
    assert 850 < (steps_back := app.session.steps_back) < 1000
    app.send("key", "p")
    app.wait(1)
    assert (
        60 <= steps_back - app.session.steps_back <= 62
        and app.controller.steps == step + 1800
        and "Replaying" in app.words()
    )
    app.send("keydown", "w")
    assert app.session.steps_back == 0 and app.wanted == (0, 1.3)
    app.send("keyup", "w")
