"""Network devices, fleets of connected things, and home automation."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import does, does_with
from gatepost.effects.handlers.builders.live_services import all_but_queries
from gatepost.effects.handlers.builders.verbs import cli, note, service
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

_LOOKS_AT_A_DEVICE = frozenset("sh sho show display get dir ping traceroute term terminal exit".split())


def _rancid_login(call: Call) -> None:
    options = Options(call.arguments, "-c -x -u -p -f -t")
    script = ";".join([*options.values("-c"), call.contents(call.read(*options.values("-x")))])
    statements = filter(None, map(str.strip, script.replace("\n", ";").split(";")))
    if not all(statement.split()[0] in _LOOKS_AT_A_DEVICE for statement in statements):
        note(call, Kind.REMOTE_CHANGE)


PROGRAMS: dict[str, Program] = {
    # Routers, switches and firewalls
    "snmpset snmpusm snmpvacm netmiko-cfg": does(Kind.REMOTE_CHANGE, unless="-h -V"),
    "gnmic": service({"getset": Kind.REMOTE_CHANGE}),
    "gnoic": all_but_queries({"system time|traceroute, tree, healthz": Kind.READ}),
    "netconf-console netconf-console2": does_with(
        "--edit-config --copy-config --delete-config --commit --set --delete --rpc --kill-session",
        Kind.REMOTE_CHANGE,
    ),
    "napalm": cli({"* configure, * call commit_config|rollback": Kind.REMOTE_CHANGE}),
    "clogin jlogin hlogin fnlogin": _rancid_login,
    "panxapi.py": does_with("-d -e -S -C -A --move --rename --override", Kind.REMOTE_CHANGE),
    "meraki": service(),
    # Fleets
    "particle": service(
        {
            "flash|call, cloud flash, function call": Kind.REMOTE_CHANGE,
            "library add|copy|create, project|config": Kind.RUN,
        }
    ),
    "mender-cli fioctl c8y tedge iotedge iotedgedev arduino-cloud-cli ttn-lw-cli": service(),
    "mosquitto_ctrl": all_but_queries(),
    "coap-client": cli({"-m=put|-m=post": Kind.REMOTE_CHANGE, "-m=delete": Kind.DESTROY}),
    # Homes
    "ha": mostly_unlisted(
        {
            "core|supervisor|addons|apps|os|host|dns restart|stop|update|rebuild|options": Kind.REMOTE_CHANGE,
            "os datadisk move": Kind.DESTROY,
        }
    ),
    "hass-cli": service({"service call, state turn_on|turn_off, raw post, event fire": Kind.REMOTE_CHANGE}),
    "esphome": cli({"run|upload|update-all|rename|clean-mqtt": Kind.REMOTE_CHANGE}),
    "kasa": service({"on, wifi join": Kind.REMOTE_CHANGE}),
    "chip-tool": all_but_queries({"* read*|subscribe*, discover|payload": Kind.READ}),
    "smartthings": service({"devices:commands": Kind.REMOTE_CHANGE}),
    "knxtool": cli({"groupwrite|groupswrite|on|off|write|swrite": Kind.REMOTE_CHANGE}),
    "tuya-cli hb-service": service(),
    "homey": cli({"app install": Kind.DEPLOY}),
}
