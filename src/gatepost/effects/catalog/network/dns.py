"""What stands between a name and a site: DNS servers and providers, caches and certificates."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import does, does_with
from gatepost.effects.handlers.builders.live_services import all_but_queries, console
from gatepost.effects.handlers.builders.verbs import cli, note, service, with_flag
from gatepost.effects.shell.values import is_known


def _nsupdate(call: Call) -> None:
    options = Options(call.arguments, "-k -y -t -p -r -u")
    script = call.contents(call.read(*options.operands or ["-"]))
    words = set(script.split())
    if options.has("-V --help") or (
        words and is_known(script) and words.isdisjoint(("add", "del", "delete"))
    ):
        return
    note(call, Kind.REMOTE_CHANGE if words.isdisjoint(("del", "delete")) else Kind.DESTROY)


PROGRAMS: dict[str, Program] = {
    # Name servers
    "nsupdate knsupdate": _nsupdate,
    "rndc": all_but_queries(
        {"secroots|recursing, signing -list, dnssec -status, managed-keys status, nta -dump": Kind.READ},
        value_options="-s -p -k -c -y -b",
    ),
    "pdnsutil": all_but_queries(
        {
            "export-zone-key*, zone export-key*, list-tsig-keys": Kind.SECRET,
            "export-zone-ds|export-zone-dnskey|hash-*|bench-db": Kind.READ,
        }
    ),
    "pdns_control rec_control": all_but_queries({"rping|ccounts|qtypes|current-*": Kind.READ}),
    "knotc nsd-control": all_but_queries(
        {"stats_noreset|zone-begin|conf-begin|zone-backup|conf-export": Kind.READ}, value_options="-c -s"
    ),
    "keymgr": cli({"* generate|set|import-*|del-all-old": Kind.REMOTE_CHANGE}),
    "pihole": all_but_queries(
        {
            "-f|-r|-up|-b|-w|-a|--regex|--wild": Kind.REMOTE_CHANGE,
            "-q, -b|-w|--regex|--wild -l|--list, allow|deny -l|--list, debug": Kind.READ,
        }
    ),
    "AdGuardHome": cli({"-s|--service": with_flag("status", Kind.READ, Kind.SYSTEM)}),
    "ods-enforcer": all_but_queries({"key export": Kind.READ}),
    "keactrl": all_but_queries(effect=Kind.SYSTEM),
    "kea-shell": service(),
    # DNS providers
    "octodns-sync": cli({"--doit": Kind.REMOTE_CHANGE}, otherwise=Kind.READ),
    "dnscontrol dnsimple lexicon ns1 namecheap porkbun gandi": service(),
    "cli53": service({"rrcreate|rc|instances": Kind.REMOTE_CHANGE, "rd|rrpurge": Kind.DESTROY}),
    "flarectl": service({"dns|d|zone|z c|u|o|d": Kind.REMOTE_CHANGE}),
    "cfcli": service({"devmode": Kind.REMOTE_CHANGE}),
    "cli4": cli({"--post|--put|--patch|-P|-U|-A": Kind.REMOTE_CHANGE, "--delete|-D": Kind.DESTROY}),
    "ddclient": does(Kind.REMOTE_CHANGE, unless="-query --query -noexec --noexec -help"),
    "external-dns": cli({"--provider": Kind.REMOTE_CHANGE}),
    # CDNs and caches
    "fastly": service(
        {
            "compute build|serve|init|pack, profile, update, install": Kind.RUN,
            "profile token, auth token": Kind.SECRET,
            "service-version clone|stage": Kind.REMOTE_CHANGE,
        }
    ),
    "akamai": service({"install|update|upgrade|uninstall|config": Kind.RUN}),
    "bunny": service(),
    "varnishadm": console(
        "", all_but_queries({"banner|vcl.deps": Kind.READ}, value_options="-T -S -n -t"), "-T -S -n -t"
    ),
    "squid": cli({"-k": with_flag("parse check", Kind.READ, Kind.SYSTEM)}),
    "varnishreload": does(Kind.SYSTEM, unless="-h"),
    # Certificates
    "certbot letsencrypt": service(
        {
            "certonly|install|update_account, -d|--domain|--domains|--nginx|--apache": Kind.REMOTE_CHANGE,
            "certificates -d|--domain|--domains": Kind.READ,
        }
    ),
    "acme.sh": does_with(
        """--issue --renew -r --renew-all --cron --install-cert -i --deploy --revoke --remove --deactivate
        --deactivate-account --uninstall""",
        Kind.REMOTE_CHANGE,
    ),
    "lego": service(switches="--accept-tos -a --http --tls"),
    "dehydrated": does_with("-c --cron -r --revoke --deactivate -gcd --cleanup-delete", Kind.REMOTE_CHANGE),
    "easyrsa": cli({"init-pki|clean-all|build-ca": Kind.DESTROY}),
    "getcert ipa-getcert ejbca.sh": all_but_queries(),
}
