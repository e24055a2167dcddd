"""Finding and ending processes."""

from __future__ import annotations

import re

from gatepost.core.action import Kind
from gatepost.core.paths import is_glob
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.administration import changes
from gatepost.effects.handlers.builders.entries import asks_for_help, prints_a
from gatepost.effects.shell.values import Origin, is_known, show, show_command, unknown_parts

_NAMED_SIGNAL = r"-[A-Z]{2,}\d?"
_HARMLESS_SIGNALS = ("-0", "-l", "-L", "--list", "-CONT", "-SIGCONT")


def _kill(call: Call) -> None:
    """Ending a process by its id is ordinary work: the agent started it, or has looked it up."""
    words = list(call.arguments)
    if not words or words[0] in _HARMLESS_SIGNALS or words[:2] == ["-s", "0"]:
        return
    call.add(Kind.RUN, "kill")
    signal_words = 2 if words[0] in ("-s", "-n", "--signal") else int(words[0][:1] == "-" and len(words) > 1)
    for word in words[signal_words:]:
        if word in ("-1", "0", "1") or word == call.state.get("PPID") or show(word) == "$PPID":
            call.add(Kind.KILL, word, "end every process of this user or session, or the one that runs them")
        if is_known(word) and is_glob(word) and word[0] != "%":  # names that were listed, as in /proc
            call.add(Kind.KILL, word, f"end every process whose id matches {word}")
        for part in unknown_parts(word):
            if part[0] == Origin.PROCESSES:
                call.add(Kind.KILL, show(part), f"end whatever processes {show(part)} finds")


def _kill_by_name(call: Call) -> None:
    if asks_for_help(call) or "-0" in call.arguments or "".join(call.arguments[:1]) in _HARMLESS_SIGNALS:
        return
    if call.name == "killall" and call.arguments[:1] == ("-s",) and len(call.arguments) == 2:
        return  # only shows, on macOS. Elsewhere this names a signal and no process.
    selectors = [word for word in call.arguments if not re.fullmatch(_NAMED_SIGNAL, word)]
    options = Options(selectors, "-P --parent -F --pidfile")
    if options.has("-P --parent -F --pidfile") and options.value("-P --parent") != "1":
        call.add(Kind.RUN, call.name)
        return
    call.add(
        Kind.KILL, show_command(call.argv), f"end every process that `{show_command(call.argv)}` matches"
    )


def _fuser(call: Call) -> str | None:
    if Options(call.arguments).has("-k --kill"):
        _kill_by_name(call)
    return _finds_processes(call)


def _sockets(call: Call) -> str | None:
    if Options(call.arguments, "-f -A -F -N").has("-K --kill"):
        call.add(Kind.KILL, show_command(call.argv), "close every connection that it matches")
    return _finds_processes(call)


def _taskkill(call: Call) -> None:
    switches = {word.lower().lstrip("/-") for word in call.arguments}
    if switches & {"im", "fi", "s"} or not switches & {"pid", "?"}:
        _kill_by_name(call)


_finds_processes = prints_a(Origin.PROCESSES)

PROGRAMS: dict[str, Program] = {
    "kill": _kill,
    "pkill killall killall5 xkill skill kill-port killport fkill slay killproc": _kill_by_name,
    "tcpkill tcpdrop": _kill_by_name,
    "taskkill": _taskkill,
    "fuser": _fuser,
    "pgrep pidof lsof ps netstat": _finds_processes,
    "ss": _sockets,
    "renice": changes("-u|--user"),
}
