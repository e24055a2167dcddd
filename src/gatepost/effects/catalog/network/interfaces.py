"""This machine's network: interfaces, routes, name resolution, firewalls and VPNs."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.administration import ANY_ARGUMENT, QUERIES, changes, each, manages
from gatepost.effects.handlers.builders.runners import launches, with_runners
from gatepost.effects.handlers.builders.verbs import cli, note
from gatepost.effects.handlers.general.subcommands import is_rehearsal, subcommand_places
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

# iproute2 takes any beginning of a word. `s` is `show`, except after `link`.
_SHOWS = "s|sh|sho|show*|l|ls|li|lis|list|lst|g|get|help|save|identify|pids|monitor|afstats|xstats|list-id"
_NESTED = "xfrm|mptcp|sr"  # these objects have a further noun before the verb
_IPROUTE_VALUE_OPTIONS = "-n -netns -f -family -b -batch -l -loops"
_iproute = each(
    changes(
        "* *, -b|-batch",
        unless=f"* {_SHOWS}, mo*|help, r|ro|route flush cache, {_NESTED}",
        value_options=_IPROUTE_VALUE_OPTIONS,
        bundles=False,
    ),
    changes(f"l|li|link s * *, {_NESTED} * *", unless=f"{_NESTED} * {_SHOWS}|count", bundles=False),
)
_NMCLI_VALUE_OPTIONS = "-f -g -m -c -e -w --fields --get-values --mode --colors --escape --wait"
_NMCLI_CHANGES = """c* u*|d*|a*|mod*|m|edit|clone|i*|load|reload, d* c*|d*|up|set|mod*|reapply,
    d* w* c*|hotspot, n* on|off, r* * on|off, g* h* *"""
_TABLE_CHANGES = """-A|-D|-E|-F|-I|-N|-P|-R|-X|-Z,
    --append|--delete*|--flush|--insert|--policy|--replace|--new-chain|--rename-chain|--zero"""
_ETHTOOL_CHANGES = """-s|-A|-C|-E|-G|-K|-L|-N|-U|-W|-X|-f|-r|-t,
    --change*|--set-*|--offload|--features|--pause|--coalesce|--config-*|--flash*|--reset|--negotiate|--test"""
_FIREWALLD_CHANGES = """--add*|--remove*|--set*|--delete*|--new*|--change*|--load*|--reset*|--panic-o*,
    --reload|--complete-reload|--runtime-to-permanent|--lockdown-o*|--passthrough|--enabled|--disabled"""
_IFCONFIG_QUERIES = ((), ("inet",), ("inet6",), ("-a",), ("-v",))
_OVS_CHANGES = "del add set mod replace emer remove clear destroy create exit".split()


def _ifconfig(call: Call) -> None:
    places = subcommand_places(call.arguments, switches="-a -l -s -v")
    settings = call.arguments[places[0] + 1 :] if places else ()
    if settings not in _IFCONFIG_QUERIES and settings[0] not in ("list", "scan", "help"):
        note(call, Kind.SYSTEM)


def _vtysh(call: Call) -> None:
    options = Options(call.arguments, "-c -d -f --command --inputfile")
    verbs = [command.strip().partition(" ")[0] for command in options.values("-c --command")]
    only_looks = all(verb.startswith(("sh", "ping", "trace")) and verb != "shutdown" for verb in verbs)
    if not options.has("-C") and (options.has("-f --inputfile -b --boot -w") or not only_looks):
        note(call, Kind.SYSTEM)


def _open_vswitch(call: Call) -> None:
    """One line holds several commands, each after `--`: `del-br`, or in OVN `ls-del`."""
    ends = {word.split("-")[end] for word in call.arguments if word[:1] != "-" for end in (0, -1)}
    if not ends.isdisjoint(_OVS_CHANGES) and not is_rehearsal(call.arguments):
        note(call, Kind.SYSTEM)


PROGRAMS: dict[str, Program] = {
    # Interfaces and routes
    "ip": with_runners({"netns exec|vrf exec": launches(skip=1)}, _iproute),
    "tc bridge": _iproute,
    "ifconfig": _ifconfig,
    "ifup ifdown ifreload ifenslave ifrename nameif vconfig tunctl ifmetric wondershaper": changes(
        ANY_ARGUMENT, unless="-n|--no-act"
    ),
    "route": changes("... add|del|delete|change|flush", unless="-t"),
    "arp ndp": changes("-d|-s|-S|-f|--delete|--set|--file", value_options="-i"),
    "brctl": manages(),
    "ethtool": changes(_ETHTOOL_CHANGES, bundles=False),
    "mii-tool": changes("-r|-R|-F|-A|--restart|--reset|--force|--advertise"),
    "macchanger": changes("*", unless="-s|-l|--show|--list"),
    "devlink rdma": changes("... set|del|delete|add|reload|flash|split|unsplit"),
    "teamdctl": changes("... add|remove|set|update"),
    "ovs-vsctl ovs-ofctl ovs-dpctl ovs-appctl ovn-nbctl ovn-sbctl": _open_vswitch,
    "xdp-loader xdp-filter": manages("poll|features"),
    "dpdk-devbind dpdk-devbind.py": changes("-b|-u|--bind|--unbind"),
    "tcset tcdel": changes(unless="--tc-command|--tc-script"),
    "upnpc": changes("-a|-d|-r|-n|-N"),
    # Routing daemons
    "vtysh": _vtysh,
    "birdc birdcl": manages("eval, configure check", value_options="-s"),
    "bgpctl ospfctl gobgp": changes(
        "... add|del|delete|down|clear|reset|disable|shutdown|flush|reload|decouple"
    ),
    # What configures interfaces and names
    "nmstatectl": changes("apply|set|edit|rollback|commit"),
    "unbound-control": manages("lookup|stats_noreset|view_list*", value_options="-c -s"),
    "nmcli": each(
        changes(_NMCLI_CHANGES, value_options=_NMCLI_VALUE_OPTIONS, bundles=False),
        changes(
            "-s|--show-secrets, d* w* show*",
            value_options=_NMCLI_VALUE_OPTIONS,
            bundles=False,
            effect=Kind.SECRET,
        ),
    ),
    "networkctl": manages("lldp|label", value_options="-n"),
    "netplan": changes("apply|try|set|rebind"),
    "netctl netctl-auto wicked": manages("ifstatus|ifcheck"),
    "connmanctl": changes("enable|disable|connect|disconnect|config|tether"),
    "dhclient udhcpc": changes(),
    "dhcpcd": changes(unless="-T|-U|--test|--dumplease"),
    "resolvectl": changes("revert, dns|domain|default-route|llmnr|mdns|dnssec|dnsovertls|nta * *"),
    "resolvconf": changes("-a|-d|-u|--disable-updates"),
    "hostess hostctl": changes("add|del|rm|remove|replace|restore|enable|disable|toggle|apply"),
    # Wireless
    "iw": changes("... set|del|add|connect|disconnect|join|leave|start|stop|switch"),
    "iwconfig": changes("* *"),
    "iwctl": changes("... connect|connect-hidden|disconnect|forget|set-property|start|stop"),
    "wpa_cli": changes(
        "disconnect|terminate|reconfigure|reassociate|save_config|set*|add_*|remove_*|disable_*|select_*|flush",
        value_options="-i -p",
    ),
    "rfkill": changes("block|toggle", unless="* bluetooth"),
    "create_ap": changes("*"),
    "airmon-ng": changes("start|stop, check kill"),
    # Firewalls
    """iptables ip6tables ebtables arptables iptables-legacy iptables-nft ip6tables-legacy
    ip6tables-nft""": changes(_TABLE_CHANGES, value_options="-t -j -m -p -i -o -s -d"),
    """iptables-restore ip6tables-restore iptables-legacy-restore iptables-nft-restore ebtables-restore
    arptables-restore iptables-apply""": changes(unless="-t|--test"),
    "nft": changes("*, -f|--file", unless=f"{QUERIES}, -c|--check", value_options="-I -D -d"),
    "ufw": manages("app list|info"),
    "firewall-cmd firewall-offline-cmd": changes(_FIREWALLD_CHANGES),
    "ipset": changes(
        "*, -F|-X|-D|-A|-N", unless="list|l|save|test|help|version, -L|-S|-T", value_options="-f -o"
    ),
    "ipvsadm": changes("-A|-E|-D|-C|-R|-a|-e|-d|--add*|--edit*|--delete*|--clear|--restore|--set"),
    "conntrack": changes("-D|-F|-I|-U|--delete|--flush|--create|--update", value_options="-p -s -d -o"),
    "netfilter-persistent firehol": changes("flush|stop|start|restart|reload|save|panic|try"),
    "shorewall": manages("compile|hits|ipcalc"),
    "ferm": changes("*", unless="-n|--noexec|--remote"),
    "csf": changes(
        ANY_ARGUMENT, unless="-l|-l6|-g|-t|-v|-c|-p|--status*|--grep|--temp|--ports", bundles=False
    ),
    "pve-firewall fw4": changes("stop|start|restart|reload|flush"),
    "apf": changes("-s|-r|-f|-a|-d|-u|--start|--restart|--stop|--flush|--allow|--deny"),
    "pfctl": changes(
        "-d|-e|-E|-f|-F|-k|-K|-X|-T=flush|-T=kill|-T=add|-T=delete|-T=replace|-T=expire",
        unless="-n",
        value_options="-s -a -t -T -i",
    ),
    "fail2ban-client": changes("stop|start|restart|reload|set|unban|add", value_options="-c -s -p"),
    "cscli": cli(changes=Kind.SYSTEM),
    # VPNs, which take over routes
    "wg": mostly_unlisted(
        {
            "set|setconf|addconf|syncconf": Kind.SYSTEM,
            "showconf, show * private-key|preshared-keys|dump": Kind.SECRET,
        }
    ),
    "wg-quick awg-quick": changes("up|down|save"),
    "pivpn": changes("add|remove|revoke|on|off|uninstall, -a|-r|-u"),
    "openvpn": changes(ANY_ARGUMENT, unless="--show-*|--genkey|--test-crypto"),
    "openvpn3": changes("session-start|config-remove, session-manage --disconnect|-D|--restart|--pause"),
    "openconnect openfortivpn vpnc sshuttle": changes("*", unless="--authenticate"),
    "tinc": changes("stop|restart|purge|disconnect|del", value_options="-n -c"),
    "occtl": changes("disconnect|stop|reload|unban"),
    "vpnc-disconnect pon poff pppoe-start pppoe-stop": changes(),
    "ipsec strongswan": changes("up|down|stop|start|restart|reload|update|route|unroute|purge*"),
    "swanctl": changes("-t|-i|-u|-q|--terminate|--initiate|--uninstall|--load-*"),
    "zerotier-cli": changes("join|leave|set|orbit|deorbit"),
    "netbird twingate": changes("up|down|start|stop, service stop|restart|uninstall"),
    "mullvad nordvpn protonvpn protonvpn-cli expressvpn piactl ivpn mozillavpn warp-cli windscribe": cli(
        {"connect|c|d|reconnect|factory-reset": Kind.SYSTEM}, changes=Kind.SYSTEM
    ),
}
