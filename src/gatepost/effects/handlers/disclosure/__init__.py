"""Which credentials a command prints or posts. It runs after the command's own handler."""

from __future__ import annotations

from collections.abc import Mapping

from gatepost.core.action import Action, Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.secrets import Exposure
from gatepost.effects.handlers.disclosure.filters import FILTERS
from gatepost.effects.handlers.disclosure.listings import LISTINGS
from gatepost.effects.handlers.disclosure.searches import Search
from gatepost.effects.shell.values import is_known

_POSTS = frozenset({Kind.NETWORK_WRITE, Kind.MESSAGE, Kind.PUBLISH, Kind.PUSH})
_WRITES_TO_PEOPLE = frozenset("comment message post issue note ticket paste gist reply card review".split())
_TEXT_OPTIONS = "--body --message --text --description --title --comment --content --notes --summary"
_SHOWS_A_FILE = frozenset({"read", "view", "cat", "show", "open", "get", "head", "tail"})
_SEARCHES = frozenset("grep egrep fgrep ggrep zgrep ugrep rg rga ag ack".split())


def follow_credentials(call: Call, printed: str | None) -> str | None:
    """Returns what the command prints, marked with the credentials in that."""
    _check_post(call)
    if call.name in LISTINGS and call.is_local:
        return _marked(call, printed, [], LISTINGS[call.name](call))
    if call.name in _SEARCHES:
        search = Search(call.name, call.arguments)
        given = _inputs(call) + (search.found_under(call) if call.is_local else [])
        return _marked(call, printed, given, [each.after(search.output(each.text)) for each in given])
    if call.name in FILTERS and (given := _inputs(call)):
        return _marked(
            call, printed, given, [each.after(FILTERS[call.name](call, each.text)) for each in given]
        )
    return printed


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
    arguments = action.arguments
    pattern = arguments.get("pattern") or arguments.get("query")
    if not isinstance(pattern, str):
        return call.secrets.marker(call.secrets.in_files(call.path(path)))
    usual_mode = "files" if action.host in ("claude", "copilot") else "content"
    if "files" in (arguments.get("target"),) or arguments.get("output_mode", usual_mode) != "content":
        return ""
    context = [str(arguments[key]) for key in ("-A", "-B", "-C", "context") if arguments.get(key)]
    globs = [
        str(arguments[key]) for key in ("glob", "file_glob", "include", "include_pattern") if key in arguments
    ]
    words = [
        "--hidden",
        "-i",
        "-e",
        pattern,
        *(f"-C{each}" for each in context),
        *(f"-g{each}" for each in globs),
    ]
    search = Search("rg", [*words, *(["-t", "any"] if arguments.get("type") else []), "--", path])
    given = call.secrets.in_files(call.path(path)) + search.found_under(call)
    return call.secrets.marker(each.after(search.output(each.text)) for each in given)
