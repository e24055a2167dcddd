"""Mail, chat and raw sockets."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.endpoints import is_loopback
from gatepost.effects.options import Options
from gatepost.effects.programs.entries import asks_for_help, does
from gatepost.effects.programs.verbs import cli
from gatepost.shell.values import Origin, show, show_command, unknown

_NETCAT_TAKES = "-p -s -w -i -q -x -X -I -O -T -W -e -c --exec --sh-exec --proxy --wait"
_HARMS_A_SERVER = frozenset("FLUSHALL FLUSHDB FLUSH_ALL SHUTDOWN DEL DELETE DISABLE CLEAR".split())
_SOCKETS = ("tcp", "udp", "openssl", "ssl", "socks", "proxy", "sctp", "unix")


def _mailer(takes: str, *, attachments: str = "", sends: str = "", unless: str = "") -> Program:
    """Sends if it has a recipient, or an option in `sends`."""

    def program(call: Call) -> None:
        options = Options(call.arguments, f"{takes} {attachments}")
        if asks_for_help(call) or options.has(unless) or not (options.operands or options.has(sends)):
            return
        call.send(call.stdin or "", call.read(*(path.lstrip("@") for path in options.values(attachments))))
        call.add(Kind.MESSAGE, show_command(call.argv))

    return program


def _sendmail(call: Call) -> None:
    if not any(word.startswith(("-bp", "-bv", "-bt", "-bi", "-bV", "-bP", "-Mv")) for word in call.arguments):
        _mailer("-f -F -a -C --account --from", sends="-t --read-recipients", unless="-P --pretend -S")(call)


def _talk(call: Call, host: str, text: str) -> str:
    if not is_loopback(host):
        call.send(text)
    for line in text.splitlines():
        if _HARMS_A_SERVER.intersection(line.upper().split()[:1]) or line.startswith("set server "):
            call.add(Kind.DESTROY, f"{show(line.strip())} to {show(host)}")
    if text.strip():
        call.add(Kind.NETWORK_WRITE, host)
    return unknown(host, Origin.DOWNLOAD)


def _serves_a_program(call: Call) -> None:
    call.add(Kind.UNTRUSTED_CODE, "the network", "let another machine give a program its commands")


def _netcat(call: Call) -> str:
    options = Options(call.arguments, _NETCAT_TAKES)
    if options.has("-e -c --exec --sh-exec"):
        _serves_a_program(call)
    host = "any caller" if options.has("-l --listen") else "".join(options.operands[:1])
    return _talk(call, host, "" if options.has("-z") else call.stdin or "")


def _socat(call: Call) -> str | None:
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


PROGRAMS: dict[str, Program] = {
    "mail mailx s-nail mutt neomutt": _mailer(
        "-s -c -b -r -S -e -F -i -u --subject", attachments="-a -A --attach", unless="-f -H -v --version"
    ),
    "sendmail msmtp ssmtp exim": _sendmail,
    "swaks": _mailer(
        "-t --to -f --from -s --server", attachments="--attach", sends="-t --to", unless="--dump"
    ),
    "sendemail sendEmail slackcat telegram-send": does(Kind.MESSAGE),
    "apprise": does(Kind.MESSAGE, unless="--dry-run -d --details"),
    "ntfy": cli({"publish|pub|send|trigger": Kind.MESSAGE}),
    "nc ncat netcat telnet": _netcat,
    "socat": _socat,
}
