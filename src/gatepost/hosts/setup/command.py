"""The command that a host runs for the gate."""

from __future__ import annotations

import os
import re
import shlex
import sys
from pathlib import Path, PurePath

import gatepost
from gatepost.hosts.deduplication import SHARED
from gatepost.hosts.overrides import pins_of

AUTO_APPROVE, PIN = "--auto-approve", "--pin"
_STABLE_MAIN = "share/gatepost/__main__.py"  # the wheel's second copy, at a path with no version in it

_SHELL = ("/bin/sh", "-c")
# It takes the first `gatepost` that is outside the project, which is the folder that holds the settings.
_FINDER = (
    'top=$(cd -P "{start}" && pwd); '
    'while [ -n "$top" ] && [ ! -e "$top/{settings}" ]; do top=${{top%/*}}; done; '
    "unset PYTHONPATH PYTHONHOME PYTHONUSERBASE PYTHONEXECUTABLE PYTHONPLATLIBDIR PYTHONPYCACHEPREFIX "
    "PYTHONWARNINGS PYTHONINSPECT __PYVENV_LAUNCHER__ CDPATH; set -f; IFS=:; "
    'folders="$PATH"; '  # Gemini writes in the value, which a shell would then not split
    "for bin in $folders ~/.local/bin /usr/local/bin /opt/homebrew/bin; do "
    '[ -x "$bin/gatepost" ] && bin=$(cd -P "$bin" && pwd) && '
    'case "$bin/" in "$top"/*) ;; *) exec "$bin/gatepost" "$@";; esac; done; '
)
_IF_MISSING = (
    'echo "gatepost: refused, because this project requires Gatepost, which is not installed. Stop, and tell '
    'the user to install it outside the project: pipx install SOURCE, with its wheel, checkout or git URL." '
    ">&2; exit 2"
)


def hook_command(host: str, event: str, *, auto_approve: bool = False) -> str:
    """Absolute, and isolated from the project's modules and Python variables. `-S` starts fastest."""
    python, main = start_files()
    switches = [AUTO_APPROVE] if auto_approve else []
    return shlex.join([python, "-I", "-S", main, *pin_options(), "hook", host, "--event", event, *switches])


def shared_command(host: str, event: str, settings: str, *, is_gate: bool, auto_approve: bool = False) -> str:
    """For a project's `settings` file, on any machine. Without the gate, only tool calls are stopped."""
    start = "${CLAUDE_PROJECT_DIR:-.}" if host == "claude" else "."
    script = _FINDER.format(start=start, settings=settings) + (_IF_MISSING if is_gate else "echo {}")
    switches = [AUTO_APPROVE] if auto_approve else []
    return shlex.join([*_SHELL, script, "gatepost", "hook", host, "--event", event, SHARED, *switches])


def supervised_command(scope: str) -> list[str]:
    """For an installed shell, which adds the command to run."""
    python, main = start_files()
    return [python, "-I", "-S", "-X", "utf8", main, *pin_options(), "supervised", scope]


def start_files() -> tuple[str, str]:
    """This Python and our entry point, by the names that outlast a reinstall under another Python."""
    python, package = Path(sys.executable), Path(gatepost.__file__).absolute().parent
    plain, stable = python.with_name("python"), Path(sys.prefix, _STABLE_MAIN)
    libraries = Path(sys.prefix, "lib", "python{}.{}".format(*sys.version_info), "site-packages")
    if (
        sys.prefix == sys.base_prefix
        or package.parent.resolve() != libraries.resolve()
        or not stable.exists()
    ):
        return str(python), str(package / "__main__.py")
    return str(plain if plain.exists() else python), str(stable)


def pin_options() -> list[str]:
    return [f"{PIN}={name}={value}" for name, value in pins_of(os.environ).items()]


def is_hook_command(command: str, host: str) -> bool:
    """Whether this starts the gate and does nothing else, from any installation, past or present."""
    try:
        words = shlex.split(command)
    except ValueError:
        return False
    match [word for word in words if word not in (AUTO_APPROVE, SHARED) and not word.startswith(f"{PIN}=")]:
        case [*start, "hook", name, "--event", _] | [*start, "hook", name]:
            return name == host and _starts_gatepost(start)
    return False


def is_shared(command: str) -> bool:
    return SHARED in shlex.split(command)


def missing_file(command: str) -> str | None:
    """What a hook's command needs, and is not there."""
    match shlex.split(command):
        case [python, *_] if os.path.isabs(python) and not os.access(python, os.X_OK):
            return python
        case [_, "-I", "-S", main, *_] if not os.path.isfile(main):
            return main
        case [python, "-I", "-S", main, *_] if main.endswith(f"/{_STABLE_MAIN}"):
            # A system's upgrade may have turned the environment's link into another Python.
            version = re.fullmatch(r"python3\.\d+", Path(python).resolve().name)
            package = version and Path(main).parents[2] / "lib" / version[0] / "site-packages/gatepost"
            return str(package) if package and not package.exists() else None
    return None


def _starts_gatepost(words: list[str]) -> bool:
    match words:
        case [program]:
            return PurePath(program).name == "gatepost"
        case [*shell, script, "gatepost"] if tuple(shell) == _SHELL:
            return 'exec "$bin/gatepost" "$@"' in script
        case [_python, *flags, target] if all(re.fullmatch(r"-[A-Za-z]+", flag) for flag in flags):
            return PurePath(target).match("gatepost/__main__.py") or words[-2:] == ["-m", "gatepost"]
    return False
