"""All that a .footwork file holds, and whether it is safe for the runtime to step."""

from locomotion.step.checks import actions_are_sound, controller_is_sound, rig_is_sound
from locomotion.step.model import Actions, ControllerModel, RigModel
from mocap.base.kernels.records import Byte, Constants, Double, Items

FILE_VERSION = 2
MOST_JOINTS, MOST_WIDTH, MOST_EXPERTS = 256, 1024, 16  # what fits on the runtime's stack
PANEL = 16  # outputs whose weights lie together
MOST_FAR_TICKS = 6
MOST_REFERENCE = 1024  # steps, and heights along a side


class Layers(Constants):
    """Three of them. Each is (panels, experts, its inputs + 1, PANEL), with an expert's bias as its last row."""

    inputs: int
    hidden: int
    outputs: int
    experts: int
    first: Items[float]
    second: Items[float]
    third: Items[float]


class Network(Constants):
    input_mean: Items[float]
    input_scale: Items[float]
    output_mean: Items[float]
    output_scale: Items[float]
    layers: Layers
    gate: Layers  # unused if the experts are blended by the phase
    logit_bound: float


class FarLayer(Constants):
    """Takes the place of the network's third, and moves the pose on by several ticks at once."""

    ticks: int
    weights: Items[float]


class Names(Constants):
    letters: Items[Byte]  # UTF-8, with a zero after each name, and one more
    starts: Items[int]


class ReferenceStep(Constants):
    """As footwork.h's command has them."""

    x: float
    z: float
    facing_x: float
    facing_z: float
    gait: int
    seconds: float


class Reference(Constants):
    """A few steps on a square height field, and where Python then had the joints."""

    steps: Items[ReferenceStep]
    width: int
    cell: Double
    heights: Items[float]
    positions: Items[Double]


class RuntimeModel(Constants):
    controller: ControllerModel
    network: Network
    far_layer: FarLayer
    rig: RigModel
    actions: Actions
    action_names: Names
    joints: Names
    styles: Names
    nodes: Items[int]  # of the rig's glTF file, for each joint, if they are known
    node_names: Names
    reference: Reference


def _layer_size(inputs: int, outputs: int, experts: int) -> int:
    return ((outputs + PANEL - 1) & -PANEL) * experts * (inputs + 1)


def _layers_are_sound(layers: Layers, inputs: int, outputs: int) -> bool:
    hidden, experts = layers.hidden, layers.experts
    sound = layers.inputs == inputs and layers.outputs == outputs and 0 < experts <= MOST_EXPERTS
    sound = sound and 0 < inputs <= MOST_WIDTH and 0 < hidden <= MOST_WIDTH and 0 < outputs <= MOST_WIDTH
    sound = sound and len(layers.first) == _layer_size(inputs, hidden, experts)
    sound = sound and len(layers.second) == _layer_size(hidden, hidden, experts)
    return sound and len(layers.third) == _layer_size(hidden, outputs, experts)


def _network_is_sound(network: Network, controller: ControllerModel) -> bool:
    inputs, outputs = controller.inputs.controls + len(controller.outputs.standing_feet), controller.outputs.count
    sound = len(network.input_mean) == inputs and len(network.input_scale) == inputs
    sound = sound and len(network.output_mean) == outputs and len(network.output_scale) == outputs
    sound = sound and _layers_are_sound(network.layers, inputs, outputs)
    gated = _layers_are_sound(network.gate, inputs, network.layers.experts) and network.gate.experts == 1
    return sound and (gated or controller.outputs.has_phase)


def _names_are_sound(names: Names, count: int) -> bool:
    letters = len(names.letters)
    sound = len(names.starts) == count and letters > 0 and names.letters[letters - 1] == 0
    for index in range(len(names.starts)):
        sound = sound and 0 <= names.starts[index] < letters
    return sound


def model_is_sound(model: RuntimeModel) -> bool:
    joints, bones, reference = len(model.controller.skeleton.parents), len(model.rig.bones), model.reference
    sound = controller_is_sound(model.controller) and rig_is_sound(model.rig, joints)
    sound = sound and max(joints, len(model.rig.retargeting.body.parents)) <= MOST_JOINTS
    sound = sound and actions_are_sound(model.actions, model.rig.retargeting.body)
    sound = sound and _names_are_sound(model.action_names, len(model.actions.takes))
    sound = sound and _network_is_sound(model.network, model.controller)
    sound = (
        sound
        and 0 < model.far_layer.ticks <= MOST_FAR_TICKS
        and len(model.far_layer.weights) == len(model.network.layers.third)
    )
    sound = sound and _names_are_sound(model.joints, bones) and _names_are_sound(model.node_names, bones)
    sound = sound and _names_are_sound(model.styles, model.controller.handling.styles)
    sound = sound and len(reference.steps) <= MOST_REFERENCE and 2 <= reference.width <= MOST_REFERENCE
    return (
        sound and len(reference.heights) == reference.width * reference.width and len(reference.positions) == 3 * bones
    )
