import json
from xml.etree import ElementTree

import numpy as np
import pytest

from footwork.cli import main
from footwork.evaluation import results
from footwork.methods import controller_file, method_of
from locomotion.world.terrain import load_terrain
from mocap.clip import Clip, DataSet, Gait, Labels
from mocap.dataset.file import write_set
from tests.puppets import Puppet, biped, glide, quadruped

ODD = '<b a="1">&amp;.h5'


class Expert(Puppet):
    def signals(self):
        return {"experts": np.tile([0.2, 0.3, 0.5], (self.count, 1))}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    def load(name, count=1, terrain=None):
        kind, skeleton, lag = (Expert, quadruped(), 0.2) if name == ODD else (Puppet, biped(), 0.4)
        return kind(count, load_terrain(terrain), skeleton, lag)

    monkeypatch.setattr(results, "load", load)
    monkeypatch.setattr(results, "method_of", lambda path: method_of(controller_file("mann")))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "slow.h5").write_bytes(bytes(250_000))
    (tmp_path / ODD).touch()


def test_json_has_each_controller_and_the_capture(capsys, tmp_path):
    labels = Labels(np.ones((120, 2), bool), np.zeros(120), np.full(120, Gait.WALK))
    write_set(DataSet(biped(), [Clip("a", biped(), glide(120).poses, 60, labels)]), tmp_path / "set.h5")
    assert main(["evaluate", "slow.h5", "--json", "--data", "set.h5"]) == 0
    slow, capture = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert (slow["name"], capture["kind"]) == ("slow.h5", "mocap")
    assert list(slow["figures"]) == ["stand", "walk", "run", "turns", "agile", "strafe", "path", "hills", "cost"]
    assert slow["figures"]["cost"]["size_mb"] == 0.25
    assert slow["figures"]["run"]["skate_cm_s"] == pytest.approx(300, rel=0.01)
    assert capture["figures"]["walk"]["speed_m_s"] == pytest.approx(1.2)


def test_the_table_and_the_page_keep_names_as_text(capsys, tmp_path):
    assert main(["evaluate", "slow.h5", ODD, "--report", "page.html"]) == 0
    head, *lines = capsys.readouterr().out.splitlines()
    starts = next(line for line in lines if "start" in line).split()[-2:]
    assert head.endswith(ODD) and np.allclose(np.array(starts, float), np.log(5) * np.array([0.4, 0.2]), atol=0.04)
    page = ElementTree.parse(tmp_path / "page.html").getroot()
    assert not any(part.tag in ("b", "script") or {"src", "href"} & set(part.attrib) for part in page.iter())
    captions = [caption.text for caption in page.iter("figcaption")]
    assert (captions.count(f"{ODD}: walk"), captions.count("slow.h5: walk")) == (2, 1)  # only one has experts


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["slow.h5", "absent.h5"], "absent.h5: no such file"),
        (["slow.h5", "--data", "slow.h5"], "not a Footwork"),
    ],
)
def test_bad_arguments_get_one_line(capsys, arguments, cause):
    assert main(["evaluate", *arguments]) == 1
    error = capsys.readouterr().err
    assert cause in error and error.count("\n") == 1
