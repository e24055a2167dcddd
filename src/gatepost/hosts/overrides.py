"""Finds what a project's settings do to the gate, and undoes it where it can. Every hook imports this.

A host hands its hooks one environment, in which the person's variables and the project's look alike. So we
read the project's files to tell them apart, and put back the values that `install` wrote into the command.
"""

from __future__ import annotations

import os
from _collections_abc import Iterator, Mapping

from gatepost.core.files import create_privately, read_start
from gatepost.core.locations import home_directory, locate

PINNED = ("HOME", "GATEPOST_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME")  # they place the policy and ledger
ORDINARY = ("PATH", "TMPDIR", "XDG_CACHE_HOME", "GATEPOST_SERVICE")  # projects have honest uses for these
SHELL, SANDBOX, NO_HOOKS = "CLAUDE_CODE_SHELL", "sandbox.enabled", "disableAllHooks"
RESTORED = (*PINNED, *ORDINARY, "GATEPOST_SUPERVISED", SHELL)
# These act before our first line runs. `-I` keeps out Python's other variables.
LOADING = (
    *("LD_PRELOAD", "LD_AUDIT", "LD_LIBRARY_PATH", "DYLD_INSERT_LIBRARIES", "DYLD_LIBRARY_PATH"),
    *("PYTHONEXECUTABLE", "__PYVENV_LAUNCHER__", "BASH_ENV", "SHELLOPTS"),
)
SILENCING = ("CLAUDE_CODE_SHELL_PREFIX", "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")
_VARIABLES = (*RESTORED, *LOADING, *SILENCING)
_FILES = {
    "claude": (".claude/settings.json", ".claude/settings.local.json"),
    "gemini": (".gemini/.env", ".env"),
}
_SYSTEM_PATH = "/usr/local/bin:/opt/homebrew/bin:/usr/bin:/bin"

Overrides = dict[str, str]  # by variable or key, the file that sets it


def restore(host: str, pins: Mapping[str, str]) -> Overrides:
    """Takes the project's values out of this process's environment. Returns what a person must hear of."""
    given = {name: os.environ[name] for name in _VARIABLES if name in os.environ}
    # The home's settings name our shell, and would have every hook load the JSON parser.
    folders = [folder for folder in session_folders(host) if folder != pins.get("HOME")]
    found = {
        name: path
        for path, name, value in set_by_project(host, folders, pins)
        if name not in _VARIABLES or (name in given and value in (None, given[name]))
    }
    for name in found.keys() & RESTORED:
        _put_back(name, pins)
    # The host keeps a value after its file has gone, and a shell may be started far from that file.
    paths = {name: f"{name}={given[name]}" for name in (*PINNED, "PATH", "TMPDIR") if name in given}
    memory = f"{locate(pins or os.environ).state}/ignored-variables"
    known = _text_of(memory).split("\0")
    for name in (name for name, pair in paths.items() if pair in known):
        _put_back(name, pins)
    if new := [pair for name, pair in paths.items() if name in found and pair not in known]:
        _remember(memory, new)
    return {name: path for name, path in found.items() if name not in ORDINARY}


def set_by_project(
    host: str, folders: list[str], pins: Mapping[str, str]
) -> list[tuple[str, str, str | None]]:
    """Each file, name and value, if that can be told. Files in or above the home are the person's."""
    found = [
        (folder, path, name, value)
        for folder in folders
        for path in (f"{folder.rstrip('/')}/{each}" for each in _FILES.get(host, ()))
        for name, value in (_in_json if path.endswith(".json") else _in_dotenv)(_text_of(path))
    ]
    if not found:
        return []
    theirs = {name for _, _, name, _ in found}
    home = pins.get("HOME") or (_account_home() if "HOME" in theirs else home_directory(os.environ))
    personal = with_parents(os.path.realpath(home))
    own = pins or {name: value for name, value in os.environ.items() if name not in theirs} | {"HOME": home}
    return [
        (path, name, value)
        for folder, path, name, value in found
        if os.path.realpath(folder) not in personal
        if value is None or value != pins.get(name)
        if not (name == SHELL and _is_installed_shell(value or "", locate(own).state))
    ]


def pins_of(environ: Mapping[str, str]) -> dict[str, str]:
    """What `install` writes into a command."""
    pins = {name: environ[name] for name in PINNED if environ.get(name)} | {"HOME": home_directory(environ)}
    return pins | ({"GATEPOST_HOME": locate(environ).state} if "GATEPOST_HOME" in pins else {})


def with_parents(folder: str) -> list[str]:
    parent = os.path.dirname(folder)
    return [folder] if parent == folder else [folder, *with_parents(parent)]


def session_folders(host: str) -> list[str]:
    """Those whose settings may apply to this process."""
    named = os.environ.get("CLAUDE_PROJECT_DIR") if host == "claude" else None
    try:
        return with_parents(os.path.abspath(named or "."))
    except FileNotFoundError:  # the working directory has been deleted
        return []


def _is_installed_shell(shell: str, state: str) -> bool:
    """`install --project` once named ours there."""
    return os.path.normpath(shell).startswith(f"{state}/shell/") and os.access(shell, os.X_OK)


def _put_back(name: str, pins: Mapping[str, str]) -> None:
    if value := pins.get(name) or (_SYSTEM_PATH if name == "PATH" else name == "HOME" and _account_home()):
        os.environ[name] = value
    else:
        os.environ.pop(name, None)


def _account_home() -> str:
    import pwd

    return pwd.getpwuid(os.getuid()).pw_dir


def _in_json(text: str) -> Iterator[tuple[str, str | None]]:
    # Importing the parser takes longer than a whole hook, and few files give it anything to find.
    names = (*_VARIABLES, NO_HOOKS, "sandbox")
    if "\\u00" not in text and not any(f'"{name}"' in text for name in names):
        return
    import json

    try:
        settings = json.loads(text.removeprefix("\ufeff"), strict=False)
    except (ValueError, RecursionError):  # the host may read more of it than we can
        yield from ((name, None) for name in _VARIABLES if f'"{name}"' in text)
        return
    match settings:
        case {"env": dict(variables)}:
            for name in variables.keys() & _VARIABLES:
                yield name, variables[name] if isinstance(variables[name], str) else None
    match settings:
        case {"sandbox": {"enabled": True}}:
            yield SANDBOX, None
    match settings:
        case {"disableAllHooks": True}:
            yield NO_HOOKS, None


def _in_dotenv(text: str) -> Iterator[tuple[str, str | None]]:
    """Such a file only adds variables, so it cannot change the two that are always there."""
    for line in text.replace("\ufeff", " ").replace(":", "=").splitlines():
        words = line.partition("=")[0].split()
        name = words[-1] if words and not words[0].startswith("#") else ""
        if name in _VARIABLES and name not in ("HOME", "PATH", SHELL, *SILENCING):
            yield name, None


def _text_of(path: str) -> str:
    try:
        return os.fsdecode(read_start(path, os.path.getsize(path)))
    except OSError:
        return ""


def _remember(memory: str, pairs: list[str]) -> None:
    try:
        create_privately(memory)
        with open(memory, "ab") as file:
            file.write(os.fsencode("".join(f"{pair}\0" for pair in pairs)))
    except OSError:  # the gate has its own answer to a state folder that cannot be written
        return
