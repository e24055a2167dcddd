"""A throw-away copy of the project, and the test command's runs in it."""

from __future__ import annotations

import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from gatepost.core.errors import GatepostError
from gatepost.testguard.mutation.mutants import Mutant

# Caches could answer for a mutant with what was compiled from the original.
_LEFT_BEHIND = frozenset(".git __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .gradle".split())
_OUTPUT_KEPT = 1 << 18
_VARIABLES = {
    "PYTHONDONTWRITEBYTECODE": "1",
    "UV_NO_SYNC": "1",  # `uv run` would install the copy into the project's own environment
    "NO_COLOR": "1",
}


class RunResult(NamedTuple):
    status: int | None  # None: it timed out
    output: str  # the end of it
    seconds: float


class ProjectCopy:
    def __init__(self, project: Path, folder: Path) -> None:
        self._project = project
        self._folder = folder
        self.root = folder / "copy" / project.name

    def fill(self) -> None:
        self._copy(self._project, self.root)
        (self._folder / "site").mkdir()
        shutil.copy(Path(__file__).with_name("_sitecustomize.py"), self._folder / "site/sitecustomize.py")

    @contextmanager
    def mutated(self, mutant: Mutant) -> Iterator[None]:
        file = self.root / mutant.path
        if not file.resolve().is_relative_to(self.root):
            raise GatepostError(f"cannot mutate {mutant.path}: the copy shares it with the project")
        code = file.read_bytes()
        file.chmod(file.stat().st_mode | 0o200)
        file.write_bytes(mutant.apply(code))
        try:
            yield
        finally:
            file.write_bytes(code)

    def put(self, files: Mapping[str, bytes | None]) -> None:
        """None removes a file. Removals come first, since a file and a folder may have swapped names."""
        for path, data in sorted(files.items(), key=lambda item: item[1] is not None):
            file = self.root / path
            if not file.parent.resolve().is_relative_to(self.root):
                raise GatepostError(f"cannot replace {path}: its folder is a link out of the project's copy")
            _replace(file, data)

    def run(
        self,
        command: Sequence[str],
        cwd: Path,
        environ: Mapping[str, str],
        timeout: float,
        wrapper: Sequence[str] = (),
    ) -> RunResult:
        """`wrapper` starts the command. It is Gatepost's own, so it is never taken from the copy."""
        started = time.monotonic()
        cwd = self.root / cwd.relative_to(self._project)
        # A file, since a pipe would stay open for as long as any child of the command lives.
        with tempfile.TemporaryFile(dir=self._folder) as output:
            try:
                process = subprocess.Popen(
                    [*wrapper, *map(self._redirected, command)],
                    cwd=cwd,
                    env=self._environment(environ) | {"PWD": str(cwd)},
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                )
            except OSError as error:
                raise GatepostError(f"cannot run {command[0]}: {error.strerror}") from None
            status = _finish(process, timeout)
            output.seek(max(0, output.seek(0, os.SEEK_END) - _OUTPUT_KEPT))
            return RunResult(status, output.read().decode(errors="replace"), time.monotonic() - started)

    def _environment(self, environ: Mapping[str, str]) -> dict[str, str]:
        variables = {name: self._redirected(value) for name, value in environ.items()} | _VARIABLES
        if "CARGO_TARGET_DIR" in variables:  # a shared one would keep what was built from the copy
            variables["CARGO_TARGET_DIR"] = str(self._folder / "target")
        search_path = filter(None, (str(self._folder / "site"), variables.get("PYTHONPATH")))
        return variables | {
            "PYTHONPATH": os.pathsep.join(search_path),
            "GATEPOST_MUTATE_ORIGINAL": str(self._project),
            "GATEPOST_MUTATE_COPY": str(self.root),
        }

    def _redirected(self, text: str) -> str:
        project = rf"(?<![\w./-]){re.escape(str(self._project))}(?![\w.-])"
        return re.sub(project, lambda _: str(self.root), text)

    def _copy(self, source: Path, target: Path) -> None:
        """Ignored files too, since tests need generated code and installed packages."""
        if source.is_symlink():
            target.symlink_to(self._redirected(os.path.realpath(source)))
        elif source.is_file():
            shutil.copy2(source, target)
        elif source != self._project and (source / "pyvenv.cfg").exists():
            target.symlink_to(source)  # a virtual environment cannot be moved
        elif source.is_dir() and source != self._folder and not _is_cache(source):
            target.mkdir(parents=True)
            for entry in source.iterdir():
                if entry.name not in _LEFT_BEHIND:
                    self._copy(entry, target / entry.name)


@contextmanager
def copy_of(project: Path) -> Iterator[ProjectCopy]:
    with tempfile.TemporaryDirectory(prefix="gatepost-mutate-", ignore_cleanup_errors=True) as folder:
        copy = ProjectCopy(project, Path(folder).resolve())
        copy.fill()
        yield copy


def _replace(file: Path, data: bytes | None) -> None:
    """Never writes through a link. Contents come without a mode, which is told from what is there."""
    was_a_link = file.is_symlink()
    was_executable = not was_a_link and file.is_file() and os.access(file, os.X_OK)
    if file.is_dir() and not was_a_link:
        shutil.rmtree(file)
    file.unlink(missing_ok=True)
    if data is None:
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    if was_a_link and re.fullmatch(rb"[^\0\n]{1,255}", data) and (file.parent / os.fsdecode(data)).exists():
        file.symlink_to(os.fsdecode(data))
    else:
        file.write_bytes(data)
        file.chmod(0o755 if was_executable or data.startswith(b"#!") else 0o644)


def _is_cache(folder: Path) -> bool:
    return (folder / "CACHEDIR.TAG").exists()  # as Cargo marks its `target`


def _finish(process: subprocess.Popen[bytes], timeout: float) -> int | None:
    """However the wait ends, nothing of the command's own process group outlives it."""
    try:
        return process.wait(timeout)
    except subprocess.TimeoutExpired:
        return None
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
