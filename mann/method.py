"""MANN, as `footwork.methods` lists it."""

from functools import partial

from locomotion.neural import method as network

from .gate import ModeGate

GATE = ModeGate()
load = partial(network.load, GATE)
describe = partial(network.describe, GATE)
train = partial(network.train, GATE)
export = partial(network.export, GATE)
