"""A short way to import our own modules, for a hook, which imports about eighty and lives for milliseconds.

Python's general search costs more than running most of them. This reads the same cached bytecode, after the
same check against its source, and leaves every other case to Python.
"""

from __future__ import annotations

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import CodeType, ModuleType
else:
    ModuleSpec = type(__spec__)  # `importlib` is slow to import

_HEADER = 16  # PEP 552: the magic number, flags, and the source's time and size
_CACHED = f".{sys.implementation.cache_tag}.pyc"


def install() -> None:
    """Does nothing where bytecode is kept elsewhere, or not at all."""
    try:
        with open(__spec__.cached or "", "rb") as own:
            if not sys.flags.optimize and not sys.pycache_prefix:
                sys.meta_path.insert(0, _Finder(own.read(4)))
    except OSError:
        return


class _Finder:
    def __init__(self, magic: bytes) -> None:
        self._magic = magic

    def find_spec(self, name: str, path: Sequence[str] | None, _: object = None) -> ModuleSpec | None:
        if not path or not name.startswith("gatepost."):
            return None
        stem = name.rpartition(".")[2]
        for folder, file in ((path[0], stem), (f"{path[0]}/{stem}", "__init__")):
            if code := self._cached_code(folder, file):
                loader = _Loader(code, f"{folder}/{file}.py")
                spec = ModuleSpec(name, loader)  # type: ignore[arg-type]
                spec.submodule_search_locations = [folder] if file == "__init__" else None
                return spec
        return None

    def _cached_code(self, folder: str, file: str) -> CodeType | None:
        try:
            source = os.stat(f"{folder}/{file}.py")
            with open(f"{folder}/__pycache__/{file}{_CACHED}", "rb", buffering=0) as cache:
                data = cache.read()
            stamp = (int(source.st_mtime) << 32 | source.st_size << 64).to_bytes(12, "little")
            return marshal.loads(data[_HEADER:]) if data[:_HEADER] == self._magic + stamp else None
        except (OSError, EOFError, ValueError, OverflowError):
            return None


class _Loader:
    def __init__(self, code: CodeType, path: str) -> None:
        self._code, self._path = code, path

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        module.__file__ = self._path
        exec(self._code, vars(module))
