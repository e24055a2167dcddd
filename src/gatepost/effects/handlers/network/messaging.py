"""Mail, chat, social networks and raw sockets."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.endpoints import is_loopback, split_url
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import asks_for_help
from gatepost.effects.handlers.builders.verbs import note
from gatepost.effects.shell.values import Origin, show, show_command, unknown

_NETCAT_VALUE_OPTIONS = "-p -s -w -i -q -x -X -I -O -T -W -e -c --exec --sh-exec --proxy --wait"
_HARMS_A_SERVER = frozenset(
    "FLUSHALL FLUSHDB FLUSH_ALL SHUTDOWN DEL DELETE DISABLE CLEAR RELOAD REBOOT ERASE".split()
)
_RECONFIGURES = ("CONFIG SET ", "set server ", "set weight ", "set maxconn ", "set map ", "commit ssl ")
_MAIL_CATCHER = "1025"
_SOCKETS = ("tcp", "udp", "openssl", "ssl", "socks", "proxy", "sctp", "unix")


def mailer(value_options: str, *, attachments: str = "", sends: str = "", unless: str = "") -> Program:
    """Sends if it has a recipient, or an option in `sends`."""

    def program(call: Call) -> None:
        options = Options(call.arguments, f"{value_options} {attachments}")
        if asks_for_help(call) or options.has(unless) or not (options.operands or options.has(sends)):
            return
        call.send(call.stdin or "", call.read(*(path.lstrip("@") for path in options.values(attachments))))
        call.add(Kind.MESSAGE, show_command(call.argv))

    return program


def sendmail(call: Call) -> None:
    if any(word.startswith(("-Mrm", "-Mg", "-Mmd", "-Mmad")) for word in call.arguments):
        note(call, Kind.DESTROY)
    elif any(word.startswith("-q") for word in call.arguments):  # delivers what is queued
        note(call, Kind.MESSAGE)
    elif not any(
        word.startswith(("-bp", "-bv", "-bt", "-bi", "-bV", "-bP", "-Mv")) for word in call.arguments
    ):
        mailer(
            "-f -F -a -C --account --from",
            sends="-t --read-recipients",
            unless="-P --pretend -S --serverinfo",
        )(call)


def swaks(call: Call) -> None:
    """It sends nothing if it quits early, and nothing that leaves if it talks to a local mail catcher."""
    value_options = "-t --to -f --from -s --server -p --port"
    options = Options(call.arguments, value_options)
    host, _, port = options.value("-s --server").partition(":")
    if not (is_loopback(host) and options.value("-p --port", port) == _MAIL_CATCHER):
        mailer(
            value_options, attachments="--attach", sends="-t --to", unless="--dump -q --quit --quit-after"
        )(call)


def _talk(call: Call, host: str, text: str) -> str:
    if not is_loopback(host):
        call.send(text)
    for line in text.splitlines():
        if _HARMS_A_SERVER.intersection(line.upper().split()[:1]) or line.startswith(_RECONFIGURES):
            call.add(Kind.DESTROY, f"{show(line.strip())} to {show(host)}")
        elif line.upper().strip() == "DATA" and not is_loopback(host):
            call.add(Kind.MESSAGE, show(host))
    if text.strip():
        call.add(Kind.NETWORK_WRITE, host)
    return unknown(host, Origin.DOWNLOAD)


def _serves_a_program(call: Call) -> None:
    call.add(Kind.UNTRUSTED_CODE, "the network", "let another machine give a program its commands")


def netcat(call: Call) -> str:
    options = Options(call.arguments, _NETCAT_VALUE_OPTIONS)
    if options.has("-e -c --exec --sh-exec"):
        _serves_a_program(call)
    host = "any caller" if options.has("-l --listen") else "".join(options.operands[:1])
    return _talk(call, host, "" if options.has("-z") else call.stdin or "")


def websocket(call: Call) -> str:
    options = Options(call.arguments, "-x --execute -H --header")
    urls = [word for word in options.operands if "://" in word]
    return "".join(
        _talk(call, split_url(url)[0], options.value("-x --execute") or call.stdin or "") for url in urls
    )


def socat(call: Call) -> str | None:
    ends = [word.partition(",")[0].partition(":") for word in Options(call.arguments, "-t -T -b").operands]
    ends = [("unix", ":", end[0]) if end[0].endswith((".sock", ".socket")) else end for end in ends]
    hosts = [
        "localhost" if kind.lower().startswith("unix") else rest.rpartition(":")[0]
        for kind, _, rest in ends
        if kind.lower().startswith(_SOCKETS)
    ]
    text = call.stdin or ""
    for place, (kind, _, rest) in enumerate(ends):
        if kind.lower() in ("exec", "system", "shell"):
            _serves_a_program(call) if hosts else call.shell(rest)
        elif kind.lower() in ("file", "open", "gopen", "create") or "/" in kind:
            if place == 0 or "-u" not in call.arguments:
                text += call.read(call.with_home(rest or kind))
            if place == 1:
                call.write(call.with_home(rest or kind), unknown("socat", Origin.DOWNLOAD))
    return "".join(_talk(call, host, text) for host in hosts) or None
