"""What the runtime's own C needs of the kernels, as the text of its generated headers."""

import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from footwork.engines import runtime_model
from locomotion.step import character, clock, state, trajectory
from locomotion.step.follow import body
from locomotion.step.rig import actions, bones, figure, looking
from locomotion.world import ground
from pfnn import phase

from .declarations import Declarations
from .functions import INDENT

RUNTIME = Path(__file__).resolve().parents[1]
WIDTH = 120
FUNCTIONS: tuple[Any, ...] = (
    *(clock.set_command, clock.take_tick, clock.present_root, trajectory.set_styles, phase.expert_share),
    *(character.stand, character.begin_step, character.begin_tick, character.encode_tick, character.decode_tick),
    *(character.lock_tick, figure.tick_figure, figure.present_pose, bones.world_bones, bones.local_bones),
    *(body.set_body, body.carry_body, body.release_body, body.set_root, body.set_velocity),
    *(actions.set_action, actions.progress_of, looking.set_look),
    *(clock.set_detail, runtime_model.model_is_sound),
)
CONSTANTS = (
    (ground, "BLUR"),
    (ground, "BLUR_REACH"),
    (runtime_model, "FILE_VERSION"),
)


def _wrapped(line: str) -> list[str]:
    indent = line[: len(line) - len(line.lstrip())] + 2 * INDENT
    if len(line) <= WIDTH or line.startswith("#"):
        return [line]
    return textwrap.wrap(line, WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)


def header(name: str, about: str, paragraphs: Iterable[list[str]]) -> str:
    guard = f"FOOTWORK_{name.upper().replace('.', '_')}"
    first = [f"/* Generated from {about} by `python -m runtime.generator`. Edit those, and not this. */"]
    blocks = [[*first, f"#ifndef {guard}", f"#define {guard}"], *paragraphs, ["#endif"]]
    return "\n\n".join("\n".join(part for line in block for part in _wrapped(line)) for block in blocks) + "\n"


def generated() -> dict[Path, str]:
    program = Declarations(opaque=(ground.Ground,))
    for function in FUNCTIONS:
        program.function(function)
    for module, name in CONSTANTS:
        program.constant(module, name)
    program.layout(state.Instance)
    program.layout(state.Workspace)
    fields = program.field_table(runtime_model.RuntimeModel)
    texts = {
        "step.h": header("step.h", "the step's kernels", [program.constants, *program.types, *program.functions]),
        "fields.h": header("fields.h", "the model's records", [fields]),
    }
    return {RUNTIME / name: text for name, text in texts.items()}
