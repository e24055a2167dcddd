"""Repositories and credential stores that the line itself makes in a temporary folder."""

from __future__ import annotations

import re

from gatepost.core.paths import TEMPORARY, covers, is_glob, is_within
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.git.context import Git
from gatepost.effects.shell.values import is_known

_PLAIN = frozenset("--bare -q --quiet -b --branch --initial-branch".split())
_HARMLESS_VARIABLES = ("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_TERMINAL_PROMPT")
_ASKPASS = ("GIT_ASKPASS", "SSH_ASKPASS")
_STORE = re.compile(r"store --file[= ](/[\w./-]+)", re.ASCII)


def note_made(git: Git, path: str, options: Options, source: str = "") -> None:
    """Other options may set where it pushes, or bring hooks."""
    is_plain = _PLAIN.issuperset(name for name, _ in options.given) and _is_plain(git)
    made = (path, is_plain, options.has("--bare"), source and _as_path(git, source))
    git.call.overlay.events.setdefault("git made", []).append(made)


def bare_repository(git: Git, remote: str) -> str | None:
    """The new bare repository that a push to `remote` reaches, if the line leaves no doubt."""
    events = git.call.overlay.events
    targets = set() if "/" not in remote else {_as_path(git, remote)}
    for key in (key for key in events if key.endswith(" commands")):
        for command in events[key]:
            match command:
                case ("remote", "add", name, url):
                    if name == remote:
                        targets.add(_as_path(git, url) if key == f"git {git.root} commands" else "")
                case ("config", "user.name" | "user.email", _) | ("remote", "-v"):
                    pass
                case ("remote" | "config", *_):
                    return None
    if "/" not in remote:  # in an older repository, `remote add` fails and leaves the name as it was
        if (source := _made_from(git, git.root, is_bare=False)) is None:
            return None
        targets |= {source} if source and remote == "origin" else set()
    if len(targets) != 1 or not _is_plain(git):
        return None
    return path if _made_from(git, path := targets.pop(), is_bare=True) == "" else None


def has_no_real_helper(git: Git) -> bool:
    """`-c credential.helper=` empties the list. A helper that is only named is added to the user's own."""
    given = git.global_options.values("-c")
    settings = [
        each.partition("=") for each in given if not each.lower().startswith("credential.usehttppath=")
    ]
    helpers = [value for key, equals, value in settings if key.lower() == "credential.helper" and equals]
    if "" not in helpers or len(helpers) < len(settings) or not _is_plain(git, "-c"):
        return False
    if any(map(git.call.facts.is_set, _ASKPASS)) or git.configured("core.askPass"):
        return False  # an editor's answers with the user's token
    stores = map(_STORE.fullmatch, helpers[len(helpers) - helpers[::-1].index("") :])
    return all(store and _is_new(git, git.path(store[1])) for store in stores)


def _made_from(git: Git, path: str, *, is_bare: bool) -> str | None:
    """What it was cloned from, or nothing after `init`. None unless the line made it, in one way only."""
    overlay = git.call.overlay
    ways = {each for each in overlay.events.get("git made", ()) if is_within(path, each[0])}
    if len(ways) != 1 or not _is_new(git, path) or git.call.facts.repository(path):
        return None
    *how, source = ways.pop()
    inside = path if is_bare else f"{path}/.git"
    is_edited = overlay.texts.covered_by(inside) or overlay.texts.above(inside) or overlay.links.below(path)
    is_replaced = any(covers(each, inside) for each in overlay.removed)
    return source if how == [path, True, is_bare] and not (is_edited or is_replaced) else None


def _is_new(git: Git, path: str) -> bool:
    call = git.call
    if not call.is_local or not is_known(path) or is_glob(path) or call.overlay.followed(path) != path:
        return False
    real = call.facts.real_path(path)
    is_temporary = any(is_within(real, each) for each in TEMPORARY) and not is_within(real, call.facts.home)
    return is_temporary and call.facts.file_type(path) is None and not call.overlay.moved_into(path)


def _is_plain(git: Git, *allowed: str) -> bool:
    """Whether nothing gives this command other settings, or another repository than its folder's."""
    return all(name in ("-C", *allowed) for name, _ in git.global_options.given) and not any(
        name.startswith(("GIT_", "HOME", "XDG_CONFIG", *_ASKPASS))
        and not name.startswith(_HARMLESS_VARIABLES)
        for name, _ in git.call.exported
    )


def _as_path(git: Git, url: str) -> str:
    path = url.removeprefix("file://")
    return url if ":" in path else git.path(path)
