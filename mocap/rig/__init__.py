"""Bodies: which joint is which, the rest pose, and the mesh. Start at `reading`, which makes a `model`'s rig.

For a skinned character, `hierarchy` and `anatomy` go by the `skin`, and `fit` and `checks` measure it. `roles` and
`calibration` serve capture too, and `glb` writes a model with its motion.
"""

from typing import Any


def __getattr__(name: str) -> Any:
    """`from mocap.rig import read_rig` is released. It is imported late, as `reading` needs modules that need us."""
    if name != "read_rig":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .reading import read_rig

    return read_rig
