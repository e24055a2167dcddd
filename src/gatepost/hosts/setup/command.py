"""The command that a host runs for the gate."""

from __future__ import annotations

import re
import shlex
import sys
from pathlib import Path, PurePath

import gatepost

AUTO_APPROVE = "--auto-approve"


def hook_command(host: str, event: str, *, auto_approve: bool = False) -> str:
    """Absolute, and isolated from the project's modules and Python variables. `-S` starts fastest."""
    main = Path(gatepost.__file__).absolute().with_name("__main__.py")
    switches = [AUTO_APPROVE] if auto_approve else []
    return shlex.join([sys.executable, "-I", "-S", str(main), "hook", host, "--event", event, *switches])


def is_hook_command(command: str, host: str) -> bool:
    """Whether this starts the gate and does nothing else, from any installation, past or present."""
    try:
        words = shlex.split(command)
    except ValueError:
        return False
    match [word for word in words if word != AUTO_APPROVE]:
        case [*start, "hook", name, "--event", _] | [*start, "hook", name]:
            return name == host and _starts_gatepost(start)
    return False


def _starts_gatepost(words: list[str]) -> bool:
    match words:
        case [program]:
            return PurePath(program).name == "gatepost"
        case [_python, *flags, target] if all(re.fullmatch(r"-[A-Za-z]+", flag) for flag in flags):
            return PurePath(target).match("gatepost/__main__.py") or words[-2:] == ["-m", "gatepost"]
    return False
