import runpy
import sys

import pyglet
import pytest

from footwork.cli import main
from mocap.base.errors import FootworkError
from viewer.input.bindings import DEFAULT, find_bindings, read_bindings
from viewer.input.controls import Controls

SAMPLE = (
    'format_version = 1\ndead_zone = 0.1\n\n[keys]\nforward = ["Z", "Up"]\nghost = []\n\n[pad]\npause = "D-pad up"\n'
)


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "controls.toml").write_bytes(text.encode(encoding))
    return read_bindings(tmp_path / "controls.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_named_action_takes_its_controls_from_the_others(tmp_path, encoding):
    bindings = read(tmp_path, SAMPLE.replace("\n", "\r\n"), encoding)
    assert bindings.dead_zone == 0.1
    assert bindings.keys == DEFAULT.keys | {"forward": ("Z", "UP"), "undo": (), "look_up": (), "ghost": ()}
    assert bindings.pad == DEFAULT.pad | {"pause": ("dpup",), "slow": ()}
    assert [bindings.label(action, True) for action in ("pause", "slow", "ghost")] == ["D-pad up", "Key O", ""]


@pytest.mark.parametrize(
    ("word", "keys"),
    [("shift", "LSHIFT RSHIFT"), ("LShift", "LSHIFT"), ("-", "MINUS"), ("1", "_1"), ("f5", "F5"), ("Num 0", "NUM_0")],
)
def test_keys_are_named_as_people_name_them(tmp_path, word, keys):
    assert read(tmp_path, f'[keys]\n"Look up" = "{word}"').keys["look_up"] == tuple(keys.split())


def test_on_macos_option_strafes_as_well_as_ctrl(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        mac = runpy.run_path(sys.modules[read_bindings.__module__].__file__)
    assert (mac["DEFAULT"].label("strafe", False), DEFAULT.label("strafe", False)) == ("Option", "Ctrl")
    key = pyglet.window.key
    for symbol in (key.LOPTION, key.ROPTION, key.LCTRL):
        controls = Controls(mac["DEFAULT"])
        controls.key(key.symbol_string(symbol), True)
        assert controls.held("strafe")
    assert read(tmp_path, '[keys]\nrun = "option"').keys["run"] == ("LOPTION", "ROPTION")


def test_every_label_that_the_help_shows_can_be_written_in_the_file(tmp_path):
    for section, table in (("keys", DEFAULT.keys), ("pad", DEFAULT.pad)):
        labels = {action: DEFAULT.label(action, section == "pad") for action in table if table[action]}
        again = read(
            tmp_path, "\n".join([f"[{section}]", *(f"{action} = '{word}'" for action, word in labels.items())])
        )
        assert labels == {action: again.label(action, section == "pad") for action in labels}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("format_version = 2\nnew = 1", "format version 2, from a newer Footwork"),
        ('format_version = "1"', "format_version needs to be 1"),
        ("\ndead_zone = 0,2", "line 2: is not valid TOML"),
        ("dead_zone = 20", "dead_zone needs a number from 0 to 0.9, not 20"),
        ("dead_zone = nan", "dead_zone needs a number"),
        ("dead_zone = false", "dead_zone needs a number"),
        ("deadzone = 0.1", "unknown setting 'deadzone'; did you mean dead_zone?"),
        ("[Keys]", "did you mean keys?"),
        ("keys = 3", "keys needs to be a heading"),
        ("[pad]\ndead_zone = 0.1", "dead_zone belongs at the top"),
        ('[keys]\njmup = "J"', "in [keys], unknown action 'jmup'; did you mean jump?"),
        ('[keys]\njump = "Spacebar"', "jump cannot be 'Spacebar'; did you mean space?"),
        ('[keys]\njump = "Escape"', "jump cannot be 'Escape'"),
        ("[keys]\njump = 1", "jump needs a name in quotes"),
        ('[pad]\njump = "cross"', "choose from a, b, x, y"),
        ('[keys]\njump = "J"\nrun = "j"', "'j' is given to both jump and run"),
    ],
)
def test_a_mistake_is_one_line_with_the_file_the_place_and_the_cause(tmp_path, text, cause):
    with pytest.raises(FootworkError) as raised:
        read(tmp_path, text)
    (line,) = str(raised.value).splitlines()
    assert line.startswith(str(tmp_path / "controls.toml")) and cause in line


def test_the_file_in_the_settings_folder_is_used_unless_another_is_chosen(tmp_path, settings, capsys):
    assert find_bindings(None) is DEFAULT
    settings.mkdir(parents=True)
    (settings / "controls.toml").write_text("dead_zone = 7")
    assert main(["demo"]) == 1 and "controls.toml: dead_zone" in capsys.readouterr().err
    (tmp_path / "other.toml").write_text(SAMPLE)
    assert find_bindings(tmp_path / "other.toml").dead_zone == 0.1
