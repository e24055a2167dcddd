"""Mail servers, their queues, lists and stores."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import does
from gatepost.effects.handlers.builders.live_services import all_but_queries, console
from gatepost.effects.handlers.builders.verbs import cli, note, service


def _postconf(call: Call) -> None:
    options = Options(call.arguments, "-c -o -C")
    if options.has("-e -X -#") or any("=" in word for word in options.operands):
        note(call, Kind.SYSTEM)


def _cyradm(call: Call) -> None:
    verbs = {verb for line in (call.stdin or "").splitlines() for verb in line.split()[:1]}
    if any(verb.startswith(("d", "ren", "sam", "set", "sq", "xfer")) for verb in verbs):
        note(call, Kind.REMOTE_CHANGE)


PROGRAMS: dict[str, Program] = {
    # Transport
    "postfix smtpctl": all_but_queries({"monitor": Kind.READ}, value_options="-c", effect=Kind.SYSTEM),
    "postconf": _postconf,
    "postqueue": cli({"-f|-i|-s": Kind.MESSAGE}),
    "postsuper": does(Kind.REMOTE_CHANGE),
    "pfdel qmHandle": cli({"-l|-s|-L|-R": Kind.READ}, otherwise=Kind.DESTROY),
    "sa-learn": cli({"--clear|--restore": Kind.DESTROY}, otherwise=Kind.RUN),
    "mailman": service({"addmembers|delmembers|syncmembers|inject|unshunt": Kind.REMOTE_CHANGE}),
    "sympa postfixadmin-cli": service(),
    "amavisd-release": does(Kind.MESSAGE),
    # Stores
    "doveadm": all_but_queries(
        {"who|user|pw|config|penalty|errors|index, auth test, mailbox path, log errors": Kind.READ},
        switches="-D",
        value_options="-f -o -c -u",
    ),
    "zmprov": console(
        "",
        all_but_queries(
            {"g*|sa|sg": Kind.READ, "grr|grant*, -f": Kind.REMOTE_CHANGE}, switches="-l -m -r -z"
        ),
        "-s -a -p -f",
    ),
    "zmmailbox": all_but_queries({"g*|s|sc": Kind.READ}, value_options="-m -t -a -p", switches="-z"),
    "zmcontrol": all_but_queries(effect=Kind.SYSTEM),
    "cyradm": _cyradm,
    "cyr_expire ipurge vdeldomain vdeluser": does(Kind.DESTROY),
    "stalwart-cli maddyctl pmgsh": service(),
}
