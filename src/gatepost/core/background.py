"""Work that outlives a hook, and that no verdict waits for."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping

from gatepost.core.locations import PACKAGE

# The shell ends at once, which leaves no child for a long-lived agent to reap.
_DETACHED = 'exec 3<&0; "$@" <&3 3<&- &'
_RUN = (
    "import importlib, json, sys; sys.path.append(sys.argv[1]); "
    "importlib.import_module(sys.argv[2]).main(json.load(sys.stdin))"
)


def start(module: str, orders: Mapping[str, object], environ: Mapping[str, str]) -> None:
    """Calls the module's `main(orders)` in a process of its own. Raises OSError.

    The orders may hold secrets, so they are not among its arguments.
    """
    packages = os.path.dirname(PACKAGE)
    with tempfile.TemporaryFile() as file:
        file.write(json.dumps(orders).encode())
        file.seek(0)
        subprocess.run(
            ["/bin/sh", "-c", _DETACHED, "sh", sys.executable, "-I", "-c", _RUN, packages, module],
            stdin=file,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env=environ,
            start_new_session=True,
            check=False,
        )
