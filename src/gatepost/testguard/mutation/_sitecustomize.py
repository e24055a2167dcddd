"""Runs first in each Python that the tests start, so that what leads into the project leads into its copy.

An editable install points at the original, by a path or by a finder of its own. This file is copied, never
imported by Gatepost, and has to work in whichever Python the project uses.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location

_ORIGINAL, _COPY = os.environ["GATEPOST_MUTATE_ORIGINAL"], os.environ["GATEPOST_MUTATE_COPY"]


def _in_copy(path: str) -> str:
    real = os.path.realpath(path)
    if not (real + os.sep).startswith(_ORIGINAL + os.sep):
        return path
    twin = _COPY + real[len(_ORIGINAL) :]
    return path if os.path.realpath(twin) == real else twin  # a virtual environment is shared


class _Redirect:
    def find_spec(self, name: str, path: list[str] | None = None, target: None = None) -> ModuleSpec | None:
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]  # type: ignore[arg-type]
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec and spec.has_location and spec.origin and _in_copy(spec.origin) != spec.origin:
            return spec_from_file_location(name, _in_copy(spec.origin))
        return spec


sys.path[:] = [_in_copy(entry) for entry in sys.path if entry != os.path.dirname(__file__)]
sys.meta_path.insert(0, _Redirect())  # type: ignore[arg-type]

_shadowed = PathFinder.find_spec("sitecustomize")
if _shadowed and _shadowed.loader:
    _shadowed.loader.exec_module(module_from_spec(_shadowed))
