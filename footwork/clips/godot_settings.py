"""Godot's import settings for a GLB of clips. They are the only way, but renaming them, to tell it which ones loop."""

import json
import re
from collections.abc import Collection
from pathlib import Path

from mocap.base.errors import at, warn
from mocap.base.files import atomic
from mocap.base.text import read_text
from mocap.clip import FPS

LINEAR_LOOP = 1
NEW = """[remap]

importer="scene"
importer_version=1
type="PackedScene"

[params]

animation/fps=30
_subresources={}
"""


def write_import_settings(glb: Path, loops: Collection[str]) -> Path:
    """Those that are there already are added to, and what the user has set in them stays."""
    path = glb.with_name(f"{glb.name}.import")
    text = read_text(path) if path.exists() else NEW
    before, _, rest = text.partition("\n_subresources=")
    try:
        settings, end = json.JSONDecoder().raw_decode(rest)
        for name in loops:
            settings.setdefault("animations", {}).setdefault(name, {}).setdefault("settings/loop_mode", LINEAR_LOOP)
        # Its optimizer drops keys, which blurs the foot events and makes planted feet creep.
        settings.setdefault("nodes", {}).setdefault("PATH:AnimationPlayer", {}).setdefault("optimizer/enabled", False)
    except (ValueError, AttributeError):
        warn([at(path, "holds settings that only Godot can edit, and was left; set any new loop's Loop Mode there")])
        return path
    before = re.sub(r"(?m)^animation/fps=30(\.0)?$", f"animation/fps={FPS}", before)
    with atomic(path, kind_of=lambda _: "the file that this is an edit of") as scratch:
        scratch.write_text(
            f"{before}\n_subresources={json.dumps(settings, indent=0, ensure_ascii=False)}{rest[end:]}", "utf-8"
        )
    return path
