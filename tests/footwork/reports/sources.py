"""Made-up controllers and evolved runs for the reports, and the reading of a page."""

import re
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np

from footwork.evaluation import results
from footwork.methods import body_file
from locomotion.world.terrain import load_terrain
from physanim.creatures.body.species import WEIGHTS
from physanim.creatures.evolution import algorithm as evolution
from physanim.creatures.evolution.genome import bounds
from physanim.creatures.evolution.runs import Scored, open_runs
from physanim.creatures.files import anatomy_in
from tests.puppets import Puppet, biped, quadruped

ODD = '<b a="1">&.h5'


class Expert(Puppet):
    def signals(self):
        return {"experts": np.tile([0.2, 0.3, 0.5], (self.count, 1))}


def use_puppets(monkeypatch):
    """`evaluate` then loads ODD as a quick quadruped with experts, and any other file as a slow biped."""

    def load(name, count=1, terrain=None):
        kind, skeleton, lag = (Expert, quadruped(), 0.2) if name == ODD else (Puppet, biped(), 0.4)
        return kind(count, load_terrain(terrain), skeleton, lag)

    monkeypatch.setattr(results, "load", load)
    module = SimpleNamespace(describe=lambda path: {"undertrained": "it had one step"} if path.name == ODD else {})
    monkeypatch.setattr(results, "method_of", lambda path: SimpleNamespace(module=module))


def add_run(path, species, fitnesses, speed, seed=0, falling=0.0, **weights):
    """A run with one genome in each generation, whose mean fitness is far below it."""
    anatomy = anatomy_in(body_file(species))
    settings = evolution.Settings(seed, 2, 1, WEIGHTS | anatomy.species.weights | weights)
    genes, terms = np.mean(bounds(anatomy), axis=0), dict.fromkeys(WEIGHTS, 0.0) | {"falling": falling}
    with open_runs(path, create=True) as runs:
        runs._rows("PRAGMA synchronous = OFF")
        run = evolution.begin(runs, anatomy, settings, None)
        for generation, fitness in enumerate(fitnesses, 1):
            runs.add(run, generation, [Scored(genes, fitness, speed, terms)], -20)


def read_page(path):
    """As XML, which the text of a script is not."""
    return ElementTree.fromstring(re.sub("(?s)<script>.*?</script>", "<script/>", path.read_text("utf-8")))


def text_of(element):
    return " ".join(" ".join(element.itertext()).split())


def section(page, heading):
    parts = list(page.find("body"))
    return parts[next(index for index, part in enumerate(parts) if (part.tag, part.text) == ("h2", heading)) + 2]


def rows_of(element):
    return {row[0].text: list(row[1:]) for row in element.findall(".//tbody/tr")}


def plots_of(element):
    return [figure for figure in element.iter("figure") if figure.find("svg") is not None]


def stroke_of(line):
    return tuple(line.get(name) for name in ("stroke", "stroke-width", "stroke-dasharray"))


def legend_of(element):
    keys = element.findall(".//span[@class='key']")
    return {text_of(key): stroke_of(key.find("svg/polyline")) for key in keys}


def lines_of(plot):
    """Each line but the grid's, as its stroke and its points in shares of the frame, from the bottom left."""
    frame, found = plot.find("svg/svg"), []
    size = np.array(frame.get("viewBox").split()[2:], float)
    for line in frame:
        if line.get("stroke") != "#e6e6e6":
            points = np.array([pair.split(",") for pair in line.get("points").split()], float)
            found.append((stroke_of(line), points / size * [1, -1] + [0, 1]))
    return found


def values_of(plot, name):
    """The points of the line that the legend calls `name`, read off the axes' labels."""
    (points,) = (points for stroke, points in lines_of(plot) if stroke == legend_of(plot)[name])
    columns = []
    for shares, axis, anchor in ((points[:, 0], "x", "middle"), (1 - points[:, 1], "y", "end")):
        labels = plot.findall(f"svg/text[@text-anchor='{anchor}']")
        places, values = np.array([(label.get(axis)[:-1], label.text.split()[0]) for label in labels], float).T
        columns.append(np.polyval(np.polyfit(places / 100, values, 1), shares))
    return np.array(columns)
