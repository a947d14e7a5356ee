"""Telling a user whose own file, such as a `viewer.py` beside their script, hides one of Footwork's packages."""

import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType


def hidden(package: str) -> str | None:
    """The message, if `import package` would not give ours."""
    ours = Path(__file__).resolve().parents[1] / package
    if not ours.is_dir():
        return None
    loaded = sys.modules.get(package)
    spec = loaded.__spec__ if loaded else find_spec(package)
    if spec is None:
        return None
    if spec.origin is None and not loaded:
        # A plain folder, such as a user's `mocap` of clips, hides only an editable install, which is not on the path.
        sys.path.append(str(ours.parent))
        return None
    found = Path(spec.origin or next(iter(spec.submodule_search_locations or ()), package))
    if found.resolve() == ours / "__init__.py":
        return None
    return f"{found} hides Footwork's own package {package!r}; rename it"


def check_core() -> None:
    """The packages that `import footwork` itself needs."""
    for problem in filter(None, map(hidden, ("mocap", "locomotion"))):
        if sys.argv[:1] == ["-m"]:  # `python -m` is still looking for its module, so this is the command line
            sys.exit(f"footwork: {problem}")
        raise ImportError(problem)


def import_ours(module: str) -> ModuleType:
    """The other packages are checked only when they are needed, so a game may have a `viewer.py` and not use ours."""
    from mocap.base.errors import FootworkError

    if problem := hidden(module.partition(".")[0]):
        raise FootworkError(problem)
    try:
        return import_module(module)
    except ImportError as error:
        if problem := blame(error):
            raise FootworkError(problem) from None
        raise


def blame(error: ImportError) -> str | None:
    """The message, if it was one of our packages that could not be imported, because it is hidden."""
    return hidden(error.name.partition(".")[0]) if error.name else None
