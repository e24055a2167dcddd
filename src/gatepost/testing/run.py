"""One real process, and the person at its terminal."""

import re
import shlex
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from gatepost.core.text import visible
from gatepost.testing.launch import Argument, Cell, end, launch
from gatepost.testing.terminal import POLL_SECONDS, Terminal, without_escapes

CODE_PROMPT = r"Type (\S+) to approve:"


class Exited(AssertionError):
    """The process ended without showing what the test waited for."""


class Hung(AssertionError):
    """The process neither ended nor showed what the test waited for."""


class TerminalRun:
    """Runs `argv` in a cell for the length of a `with` block, then ends its process group.

    `stdin` is what a redirected stdin holds. Stderr is on the terminal whenever the cell has one.
    `timeout` bounds each wait, in seconds.
    """

    process: subprocess.Popen[bytes]

    def __init__(
        self,
        argv: Sequence[Argument],
        *,
        cwd: Argument | None = None,
        env: Mapping[str, str] | None = None,
        cell: Cell = Cell.TERMINAL,
        stdin: str = "",
        timeout: float = 20,
    ) -> None:
        if stdin and cell.stdin_on_terminal:
            raise ValueError(f"stdin is the terminal in the {cell} cell: use type()")
        self.cell = cell
        self._argv, self._cwd, self._env, self._stdin, self._timeout = argv, cwd, env, stdin, timeout
        self._matched = 0
        self._kept: dict[str, str] = {}

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._files = Path(stack.enter_context(TemporaryDirectory(prefix="gatepost-run-")))
            self._terminal = Terminal()
            stack.callback(self._terminal.close)
            self.process = launch(self._argv, self._cwd, self._env, self.cell, self._open_streams(stack))
            stack.callback(self._keep_output)
            stack.callback(end, self.process)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def screen(self) -> str:
        """All that reached the terminal so far, with echoed keys and escape sequences. Lines end in `\\n`."""
        return self._terminal.text

    @property
    def stdout(self) -> str:
        """What went to a redirected stdout. Empty if it is on the terminal."""
        return self._output("stdout")

    @property
    def stderr(self) -> str:
        """What went to stderr in the cell that has no terminal. Empty in the others."""
        return self._output("stderr")

    def wait_for(self, pattern: str | re.Pattern[str]) -> re.Match[str]:
        """The next match on the screen after the previous one, with colours left out."""
        __tracebackhide__ = True
        regex = re.compile(pattern)
        deadline = time.monotonic() + self._timeout
        while True:
            status = self.process.poll()  # before reading, so that last words are not missed
            if match := regex.search(without_escapes(self.screen), self._matched):
                self._matched = match.end()
                return match
            if status is not None:
                raise Exited(f"exited {status} without showing {regex.pattern!r}\n{self.transcript()}")
            if time.monotonic() > deadline:
                raise Hung(f"no {regex.pattern!r} after {self._timeout} s\n{self.transcript()}")
            time.sleep(POLL_SECONDS)

    def code(self) -> str:
        """Waits for `Type CODE to approve:` and returns the code."""
        __tracebackhide__ = True
        return self.wait_for(CODE_PROMPT)[1]

    def type(self, text: str) -> None:
        """Presses exactly these keys: `\\n` is Enter, `\\x03` Ctrl-C and `\\x04` Ctrl-D."""
        if not self.cell.has_terminal:
            raise ValueError(f"there is nothing to type on in the {self.cell} cell")
        self._terminal.type(text.encode(errors="surrogateescape"), self._timeout)

    def finish(self) -> int:
        """Waits for the exit status, which is negative if a signal ended the process."""
        __tracebackhide__ = True
        try:
            return self.process.wait(self._timeout)
        except subprocess.TimeoutExpired:
            raise Hung(f"still running after {self._timeout} s\n{self.transcript()}") from None

    def transcript(self) -> str:
        """The command and the end of what it wrote, safe to print in a failure."""
        lines = [f"$ {shlex.join(map(str, self._argv))}  # in the {self.cell} cell"]
        for name, text in ("screen", self.screen), ("stdout", self.stdout), ("stderr", self.stderr):
            lines += [f"{name} | {line}" for line in text[-4000:].splitlines()]
        return "\n".join(map(visible, lines))

    def _open_streams(self, stack: ExitStack) -> tuple[int, int, int]:
        def stream(name: str, mode: str, on_terminal: bool) -> int:
            # Files, unlike pipes, never fill up while the test is busy with the terminal.
            file = stack.enter_context((self._files / name).open(mode))
            return self._terminal.device if on_terminal else file.fileno()

        (self._files / "stdin").write_bytes(self._stdin.encode(errors="surrogateescape"))
        return (
            stream("stdin", "rb", self.cell.stdin_on_terminal),
            stream("stdout", "ab", self.cell.stdout_on_terminal),
            stream("stderr", "ab", self.cell.has_terminal),
        )

    def _output(self, name: str) -> str:
        return self._kept[name] if self._kept else (self._files / name).read_bytes().decode(errors="replace")

    def _keep_output(self) -> None:
        self._kept = {"stdout": self.stdout, "stderr": self.stderr}
