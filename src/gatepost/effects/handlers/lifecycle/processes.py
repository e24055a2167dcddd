"""Which processes a command picks, and how such a list is followed through a pipe to `kill`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from gatepost.core.owned import Lifecycle, Pattern, Port, Selector
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.lifecycle.reporting import only
from gatepost.effects.shell.values import Origin, is_known, show, show_command, unknown

_SIGNAL = re.compile(r"-(?:\d+|(?:SIG)?(?:[A-Z]{3,}\d?|term|kill|int|hup))")
_PRINTS_A_COLUMN = re.compile(r"\s*(?:NR\s*(?:>|!=)\s*1|/([^/]+)/)?\s*\{\s*print\s*\$(\d)\s*;?\s*\}\s*")
_ADDRESS = re.compile(r"(?i)[46]?(tcp|udp)?:(\d{1,5}(?:,\d{1,5})*)")
_ID_COLUMNS = {"aux": 2, "-aux": 2, "axu": 2, "-ef": 2, "ax": 1, "-ax": 1, "-e": 1, "-A": 1}
# Any other may match a time or a load in a row of `ps`, which differ from one moment to the next.
_NAMES_SOMETHING = re.compile(r"[A-Za-z]{3}|\d{4}")


class Listing(NamedTuple):
    """What a command has printed about processes."""

    selectors: tuple[Selector, ...]
    id_column: int = 0  # none if it holds only ids
    is_of_ps: bool = False


def _prints(call: Call, listing: Listing | None, after: str = "") -> str:
    """The stand-in for that text. Its label may be cut short, so a number tells it from others."""
    label = f"{after} | {show_command(call.argv)})" if after else f"$({show_command(call.argv)})"
    marker, listings = unknown(label, Origin.PROCESSES), call.overlay.listings
    if listings.setdefault(marker, listing) != listing:
        marker = unknown(f"#{len(listings)} {label}", Origin.PROCESSES)
        listings[marker] = listing
    return marker


def _listing(call: Call, text: str) -> Listing | None:
    found = call.overlay.listings.get(text.strip())
    return found if isinstance(found, Listing) else None


def _ends(call: Call, selectors: Sequence[Selector] | None) -> None:
    call.lifecycle = Lifecycle(ends=tuple(selectors) if selectors else None)


def _ids(call: Call, selectors: Sequence[Selector] | None) -> str:
    return _prints(call, Listing(tuple(selectors)) if selectors else None)


def _without_signal(words: Sequence[str]) -> list[str]:
    return [word for word in words if not _SIGNAL.fullmatch(word)]


def _user(options: Options, names: str) -> str:
    """One that is not a plain name narrows nothing."""
    users = options.values(names)
    return users[0] if len(users) == 1 and re.fullmatch(r"[a-z_][\w.-]*", users[0]) else ""


def _by_pattern(words: Sequence[str]) -> list[Selector] | None:
    switches = "-f -x -i -n -o -e --full --exact --ignore-case --newest --oldest --echo"
    options = only(words, switches, "-u -U --euid --uid --signal")
    if not options or len(options.operands) != 1 or not is_known(regex := options.operands[0]):
        return None
    pattern = Pattern(
        f"^({regex})$" if options.has("-x --exact") else regex,
        "command" if options.has("-f --full") else "name",
        options.has("-i --ignore-case"),
    )
    return [Selector((pattern,), user=_user(options, "-u -U --euid --uid"))]


def _by_name(names: Sequence[str], user: str = "") -> list[Selector] | None:
    are_plain = names and all(re.fullmatch(r"[\w .+@:-]+", name) for name in names)
    return [Selector(names=tuple(names), user=user)] if are_plain else None


def _killall(call: Call) -> None:
    switches = "-q -v -w -e --quiet --verbose --wait --exact"
    if options := only(_without_signal(call.arguments), switches, "-s -u --signal --user"):
        _ends(call, _by_name(options.operands, _user(options, "-u --user")))


def _pidof(call: Call) -> str:
    options = only(call.arguments, "-s")
    return _ids(call, _by_name(options.operands) if options else None)


def _lsof(call: Call) -> str:
    options = only(call.arguments, "-t -n -P -w", "-i -s")
    addresses = [_ADDRESS.fullmatch(each) for each in options.values("-i")] if options else []
    if not options or options.operands or not addresses or not all(addresses):
        return _prints(call, None)
    with_clients = [each.upper() for each in options.values("-s")] != ["TCP:LISTEN"]
    selectors = tuple(
        Selector(port=Port(int(number), (address[1] or "").lower(), with_clients))
        for address in filter(None, addresses)
        for number in address[2].split(",")
    )
    return _prints(call, Listing(selectors, 0 if options.has("-t") else 2))


def _on_ports(words: Sequence[str], protocol: str) -> list[Selector] | None:
    found = [re.fullmatch(r"([0-9]{1,5})(?:/(tcp|udp))?", word) for word in words]
    ports = [Port(int(each[1]), each[2] or protocol) for each in found if each and (each[2] or protocol)]
    return [Selector(port=port) for port in ports] if len(ports) == len(words) else None


def _fuser(call: Call) -> str:
    options = only(_without_signal(call.arguments), "-k -s -v -4 -6 --kill --silent", "-n --namespace")
    space = options.value("-n --namespace") if options else ""
    selectors = _on_ports(options.operands, space) if options and space in ("", "tcp", "udp") else None
    _ends(call, selectors)
    return _ids(call, selectors)


def _kill_port(call: Call) -> None:
    if options := only(call.arguments, "--verbose", "--port"):
        words = [*options.values("--port"), *options.operands]
        _ends(call, _on_ports(",".join(words).split(","), "tcp"))


def _ps(call: Call) -> str:
    column = _ID_COLUMNS.get("".join(call.arguments).rstrip("w"))
    return _prints(call, Listing((Selector(),), column, is_of_ps=True) if column else None)


def _narrowed(listing: Listing, pattern: Pattern) -> Listing:
    """A filter that cannot be followed leaves every row."""
    regex = pattern.regex
    if listing.id_column and not listing.is_of_ps and regex == "LISTEN" and not pattern.is_inverted:
        ports = [each.port._replace(with_clients=False) for each in listing.selectors if each.port]
        return listing._replace(selectors=tuple(Selector(port=port) for port in ports))
    words = re.sub(r"\[(\w)\]", r"\1", regex).split("|")
    if (
        not listing.is_of_ps
        or not is_known(regex)
        or "^" in regex
        or not all(map(_NAMES_SOMETHING.search, words))
    ):
        return listing
    [selector] = listing.selectors
    return listing._replace(selectors=(selector._replace(patterns=(*selector.patterns, pattern)),))


def _grep(call: Call) -> str | None:
    listing, options = _listing(call, call.stdin or ""), only(call.arguments, "-v -i -E -F --color", "-e")
    patterns = [*options.operands, *options.values("-e")] if options else []
    if not listing or not options or len(patterns) != 1:
        return None
    regex, is_inverted = patterns[0], options.has("-v")
    if options.has("-F"):
        regex = re.sub(r"[][\\.*+?(){}|^$]", r"\\\g<0>", regex)
    elif call.name == "grep" and not options.has("-E"):  # in basic syntax, these are special when escaped
        regex = re.sub(r"\\?[+?(){}|]|\\.", _as_extended, regex)
    pattern = Pattern(regex, "command" if is_inverted else "listing", options.has("-i"), is_inverted)
    return _passes_on(call, _narrowed(listing, pattern))


def _as_extended(piece: re.Match[str]) -> str:
    if piece[0][-1] not in "+?(){}|":
        return piece[0]
    return piece[0][1:] or f"\\{piece[0]}"


def _awk(call: Call) -> str | None:
    listing = _listing(call, call.stdin or "")
    rule = _PRINTS_A_COLUMN.fullmatch(call.arguments[0]) if len(call.arguments) == 1 else None
    if not listing or not rule or int(rule[2]) != listing.id_column:
        return None
    listing = _narrowed(listing, Pattern(rule[1], "listing")) if rule[1] else listing
    return _passes_on(call, Listing(listing.selectors))


def _passes_on(call: Call, listing: Listing) -> str:
    return _prints(call, listing, show(call.input()).strip().removesuffix(")"))


def _kill(call: Call) -> None:
    words = list(call.arguments)
    words = (
        words[2:] if words[:1] in (["-s"], ["-n"]) else words[bool(words and _SIGNAL.fullmatch(words[0])) :]
    )
    # A process may always be ended by its id, unless that is 0 or 1.
    listings = [_listing(call, word) for word in words if not re.fullmatch(r"[2-9]|[1-9]\d+|%\d*|--", word)]
    if all(each and not each.id_column for each in listings):
        _ends(call, [selector for each in listings if each for selector in each.selectors])


def _tmux(call: Call) -> None:
    match call.arguments:
        case "-L", label, "kill-server" if re.fullmatch(r"[\w.-]+", label) and label != "default":
            _ends(call, [Selector(socket=f"/{label}")])
        case "-S", path, "kill-server" if is_known(path := call.path(path)) and call.facts.file_type(path):
            # The server may have been given the path under another spelling.
            _ends(call, [Selector(socket=call.facts.real_path(path).rpartition("/")[2])])


READERS: dict[str, Program] = {
    "pkill": lambda call: _ends(call, _by_pattern(_without_signal(call.arguments))),
    "pgrep": lambda call: _ids(call, _by_pattern(call.arguments)),
    "killall": _killall,
    "pidof": _pidof,
    "lsof": _lsof,
    "fuser": _fuser,
    "kill-port": _kill_port,
    "ps": _ps,
    "grep egrep": _grep,
    "awk gawk mawk": _awk,
    "kill": _kill,
    "tmux": _tmux,
}
