"""The kinds of network, by the name that commands and model files use."""

from character.neural.experts import Gate
from mann.gate import ModeGate
from pfnn.gate import PhaseGate

GATES: dict[str, Gate] = {gate.name: gate for gate in (PhaseGate(), ModeGate())}
