"""Modules that the manual of version 0.1 imported, under their names of that time.

They are looked for last, so a user's own `character` always wins, and they exist only once `footwork` is imported.
"""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

# For each old module, its names and where each now is.
ALIASES: dict[str, dict[str, str]] = {
    "character": {},
    "character.drivers": {"record": "locomotion.drivers.scripts:record"},
    "character.rigged": {"Rigged": "locomotion.rigged_controller:RetargetedController"},
}


class _Finder(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package="." not in name) if name in ALIASES else None

    def exec_module(self, module: ModuleType) -> None:
        for name, place in ALIASES[module.__name__].items():
            home, _, new_name = place.partition(":")
            setattr(module, name, getattr(import_module(home), new_name))


def install() -> None:
    sys.meta_path.append(_Finder())
