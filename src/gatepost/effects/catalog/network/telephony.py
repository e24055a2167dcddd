"""Telephone exchanges and SIP servers, where a change drops or places calls."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Program
from gatepost.effects.handlers.builders.live_services import all_but_queries, console
from gatepost.effects.handlers.builders.verbs import cli, service

_ASTERISK = all_but_queries(
    {"* * show|list, core set verbose|debug, * set debug|logger, core ping|waitfullybooted": Kind.READ}
)

PROGRAMS: dict[str, Program] = {
    "asterisk rasterisk": console("-x -rx -rnx -vrx", _ASTERISK),
    "fs_cli": console(
        "-x --execute",
        all_but_queries(
            {"module_exists|uuid_exists|uuid_dump|uuid_getvar|global_getvar|sofia_contact": Kind.READ}
        ),
        "-H -P -p --host --port --password",
    ),
    "fwconsole": all_but_queries({"backup --list, setting -l|--list": Kind.READ}),
    "kamctl kamcmd opensipsctl": all_but_queries(
        {"ps|moni|monitor|online|ul.dump|ul.lookup|core.ps*": Kind.READ}
    ),
    "opensips-cli": all_but_queries({"mi ps|which, diagnose": Kind.READ}, switches="-x"),
    "radclient": cli({"* disconnect|coa": Kind.REMOTE_CHANGE}, switches="-x"),
    "twilio": service(
        {"profiles:*|plugins*|config:*|autocomplete*": Kind.RUN, "phone-numbers:buy*": Kind.REMOTE_CHANGE}
    ),
}
