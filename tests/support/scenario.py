"""Runs a test file's function as a program of its own, which may fork, or lower its limits."""

import inspect
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

_RUN = """
import resource, runpy, sys
resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
runpy.run_path(sys.argv[1])[sys.argv[2]](*sys.argv[3:])
"""


def play(home, function, *arguments, copies=1):
    """With macOS's default of 256 open files. The time limit is only for a hang."""
    argv = [sys.executable, "-c", _RUN, inspect.getfile(function), function.__name__, *arguments]
    environment = home.environment | {"PYTHONPATH": str(Path(__file__).parents[1])}
    processes = [
        subprocess.Popen(argv, cwd=home.project, env=environment, start_new_session=True)
        for _ in range(copies)
    ]
    try:
        assert [process.wait(300) for process in processes] == [0] * copies
    finally:
        for process in processes:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
