"""Which credentials a command prints or posts. It runs after the command's own handler."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping

from gatepost.core.action import Action, Kind
from gatepost.core.credentials import Credential
from gatepost.core.facts import Facts
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.secrets import Exposure
from gatepost.effects.handlers.coreutils.searches import SEARCHES, Search
from gatepost.effects.handlers.disclosure.filters import FILTERS
from gatepost.effects.handlers.disclosure.listings import LISTINGS
from gatepost.effects.shell.values import is_known

_POSTS = frozenset({Kind.NETWORK_WRITE, Kind.MESSAGE, Kind.PUBLISH, Kind.PUSH})
_WRITES_TO_PEOPLE = frozenset("comment message post issue note ticket paste gist reply card review".split())
_TEXT_OPTIONS = "--body --message --text --description --title --comment --content --notes --summary"
_PRINTS_A_LOGIN = re.compile(r"^auth\b.*token\b")
_ANY_TOKEN = "Vq7Lm2Xz9Kd4Rt6WbHs3Nc8Fj5Py1GuA"
_FETCHES_A_PAGE = re.compile(r"(?i)(?:google_)?web_?(?:fetch|search|extract)")
_SHOWS_A_FILE = frozenset({"read", "view", "cat", "show", "open", "get", "head", "tail"})


def follow_credentials(call: Call, printed: str | None) -> str | None:
    """Returns what the command prints, marked with the credentials in that."""
    _check_post(call)
    if call.is_captured and (token := _fetched_login(call)):
        return _marked(call, printed, [], [token])
    if call.relayed:
        return _marked(call, printed, [], call.secrets.in_text("".join(call.relayed)))
    if call.name in LISTINGS and call.is_local:
        return _marked(call, printed, [], LISTINGS[call.name](call))
    if call.name in SEARCHES:
        search = Search(call.name, call.arguments)
        folders = search.paths or ["."] * (not search.is_ripgrep or not call.stdin)
        given = _inputs(call) + _searched(call, search, folders)
        return _marked(call, printed, given, [each.after(search.output(each.text)) for each in given])
    if call.name == "jq" and {"env", "$ENV"}.intersection(call.arguments):
        return _marked(call, printed, [], call.secrets.in_environment(call.state))
    if call.name in FILTERS and (given := _inputs(call)):
        return _marked(
            call, printed, given, [each.after(FILTERS[call.name](call, each.text)) for each in given]
        )
    return printed


def _fetched_login(call: Call) -> Exposure | None:
    """`gh auth token` is followed like a variable, where that can be done. So to use it does not ask."""
    fetches = [effect for effect in call.effects if effect.kind is Kind.SECRET]
    if not fetches or not _PRINTS_A_LOGIN.search(" ".join(call.arguments[:3])):
        return None
    call.effects.remove(fetches[0])
    return Exposure(_ANY_TOKEN, (Credential(f"the token that {call.name} prints", _ANY_TOKEN),))


def _inputs(call: Call) -> list[Exposure]:
    paths = [effect.target for effect in call.effects if effect.kind is Kind.READ]
    found = call.secrets.in_input(call.stdin or "") if not paths or "-" in call.arguments else []
    for path in paths if call.is_local else ():
        was_written = path in call.overlay.texts and path not in _edited(call)
        if was_written or path.startswith("/dev/fd/"):
            found += call.secrets.in_input(call.overlay.reference(path))
        elif is_known(path) or path.startswith("/proc/"):
            found += call.secrets.in_files(call.overlay.followed(path))
    return found


def _searched(call: Call, search: Search, folders: list[str]) -> list[Exposure]:
    """In the env files under the folders."""
    scope, facts = search.scope, call.facts
    if not (call.is_local and search.shows_contents and scope.descends):
        return []
    files = [
        file
        for folder in map(call.path, folders)
        if is_known(folder) and call.overlay.is_directory(folder)
        for file in call.secrets.env_files(folder)
        if scope.holds(posixpath.relpath(file, facts.real_path(folder)))
        and not (scope.skips_ignored and _is_ignored(file, facts))
    ]
    return [each for file in files for each in call.secrets.in_files(file)]


def _is_ignored(file: str, facts: Facts) -> bool:
    repository = facts.repository(file)
    return bool(repository and facts.git(repository, "check-ignore", "--", file))


def _edited(call: Call) -> list[str]:
    return [effect.target for effect in call.effects if effect.kind is Kind.OVERWRITE]


def _marked(call: Call, printed: str | None, given: list[Exposure], left: list[Exposure]) -> str | None:
    if not left:
        return printed
    text = call.unknown_output() if printed is None else printed
    if given == left and not any(each.is_copy for each in left) and call.secrets.in_text(text):
        return text
    return call.secrets.hidden(text) + call.secrets.marker(left)


def _check_post(call: Call) -> None:
    """For any client of a tracker or a chat. Its other options may well be a login."""
    posts = any(effect.kind in _POSTS for effect in call.effects)
    texts = Options(call.arguments, _TEXT_OPTIONS).values(_TEXT_OPTIONS) if posts else []
    nouns = {noun.removesuffix("s") for word in call.arguments[:3] for noun in word.split(":")}
    if (posts or call.is_opaque) and nouns & _WRITES_TO_PEOPLE:
        texts += [call.stdin or "", *(word for word in call.arguments if " " in word)]
    if texts:
        call.send_credentials(*texts)


def disclosed_by_tool(call: Call, name: str, words: list[str], arguments: Mapping[str, object]) -> str:
    """Notes what a tool posts, and returns a marker for what it shows. A browser may type a password."""
    if any(effect.kind in _POSTS for effect in call.effects) and "browser" not in words:
        call.send_credentials(repr(arguments).replace("\\n", "\n"), to="")
    return "" if _SHOWS_A_FILE.isdisjoint(words) else call.secrets.marker(_inputs(call))


def shown_by_file_tool(call: Call, path: str, action: Action) -> str:
    """A marker for what a host's own tool shows, when it reads or searches `path`."""
    given = call.secrets.in_files(call.path(path))
    if search := Search.of_tool(action, "names" if action.host in ("claude", "copilot") else "content"):
        given = [each.after(search.output(each.text)) for each in given + _searched(call, search, [path])]
    elif (
        isinstance(limit := action.arguments.get("limit"), int)
        and limit > 0
        and not action.arguments.get("offset")
    ):
        given = [each.after("\n".join(each.text.split("\n")[:limit])) for each in given]
    return call.secrets.marker(given)


def fetches_a_page(action: Action) -> bool:
    """A host's own tool for the web, whose address or query leaves the machine."""
    return not action.inputs and bool(_FETCHES_A_PAGE.fullmatch(action.tool))
