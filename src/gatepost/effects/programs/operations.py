"""The services around a running product: CI, DNS, gateways, monitoring, flags, payments, search, identity."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.options import Options
from gatepost.effects.programs.entries import does
from gatepost.effects.programs.verbs import cli, note, service, with_flag

_CONTROLS_A_SERVER = (Kind.SYSTEM, "stop or reload a running web server")


def _nsupdate(call: Call) -> None:
    options = Options(call.arguments, "-k -y -t -p -r -u")
    script = call.contents(call.read(*options.operands or ["-"]))
    if not options.has("-V --help"):
        note(call, Kind.DESTROY if "delete" in script.split() else Kind.REMOTE_CHANGE)


def _curator(call: Call) -> None:
    if not Options(call.arguments).has("--dry-run --help --version"):
        note(call, Kind.DESTROY)


def _applies_with(flag: str) -> Program:
    """Only plans, unless it is given `flag`."""
    return service(otherwise=with_flag(flag, Kind.REMOTE_CHANGE, Kind.READ))


PROGRAMS: dict[str, Program] = {
    # Continuous integration
    "circleci": service({"local|config": Kind.RUN, "context store-secret": Kind.REMOTE_CHANGE}),
    "jenkins-cli jenkins jcli": service({"build|groovy|quiet-down|install-plugin": Kind.REMOTE_CHANGE}),
    "gitlab-runner": service({"exec": Kind.RUN, "verify": with_flag("--delete", Kind.DESTROY, Kind.READ)}),
    "drone woodpecker-cli": service({"exec": Kind.RUN}),
    "bk buildkite-agent travis codefresh teamcity octo octopus jx jf jfrog": service(),
    # DNS, CDNs and certificates
    "nsupdate": _nsupdate,
    "octodns-sync": _applies_with("--doit"),
    "dnscontrol cli53 flarectl cfcli pdnsutil rndc knotc dnsimple lexicon akamai bunny ns1": service(
        {"rrcreate": Kind.REMOTE_CHANGE, "delzone": Kind.DESTROY}
    ),
    "fastly": service({"compute build|serve|init": Kind.RUN, "profile token": Kind.SECRET}),
    "varnishadm": service({"vcl.discard|vcl.use|ban*": Kind.REMOTE_CHANGE, "ban.list": Kind.READ}),
    "certbot": service({"certonly": Kind.REMOTE_CHANGE}),
    # Gateways and load balancers
    "nginx openresty": cli(otherwise=with_flag("-s", _CONTROLS_A_SERVER, Kind.RUN)),
    "haproxy": cli(otherwise=with_flag("-sf -st", _CONTROLS_A_SERVER, Kind.RUN)),
    "apachectl apache2ctl caddy": cli({"stop|restart|reload|graceful*": _CONTROLS_A_SERVER}, switches="-k"),
    "a2dissite a2dismod a2disconf": does(Kind.SYSTEM),
    "deck": service({"file": Kind.RUN}),
    "kong": service({"quit": Kind.REMOTE_CHANGE, "migrations bootstrap|finish": Kind.DATABASE}),
    "apigeecli apigeetool kongctl tyk tyk-sync apictl glooctl adc haproxyctl hapee-cli tmsh rover": service(),
    # Monitoring and incidents
    "sentry-cli": service({"releases new|finalize": Kind.REMOTE_CHANGE}),
    "amtool": service({"silence query": Kind.READ}),
    "promtool": service({"check|test|query": Kind.READ}),
    "datadog-ci dog dogshell pup newrelic grafana-cli grafanactl grr mimirtool cortextool": service(),
    "splunk pd pagerduty opsgenie checkly honeycomb dynatrace monaco zabbix-cli logcli axiom": service(),
    # Feature flags
    "ldcli launchdarkly flipt unleash flagsmith growthbook configcat statsig": service(
        {"dev-server": Kind.RUN}
    ),
    # Payments
    "stripe": service(
        {
            "listen|logs|trigger|samples|config": Kind.RUN,  # `trigger` works in test mode only
            "post": Kind.REMOTE_CHANGE,
            "* capture|confirm|reverse|finalize_invoice|mark_uncollectible": Kind.REMOTE_CHANGE,
        }
    ),
    "braintree square paddle paypal chargebee recurly adyen razorpay lemonsqueezy plaid": service(),
    # Search
    "curator": _curator,
    "elasticsearch-node elasticsearch-shard": does(Kind.DATABASE),
    "algolia meilisearch meili typesense opensearch-cli curator_cli ecctl esctl escli vespa": service(),
    "solr": service({"start|stop|restart": Kind.RUN}),
    # Servers and their clusters
    "pcs crm gitlab-ctl drbdadm asadmin sidekiqctl": service(),
    "mmctl synadm scontrol sacctmgr hammer pulp cobbler": service(),
    "lakefs": cli({"gc": Kind.DESTROY}),
    # Identity
    "easyrsa": cli({"init-pki": Kind.DESTROY}),
    "auth0 okta kcadm kcadm.sh ory clerk workos fga ipa samba-tool": service(),
    "ldapmodify ldapadd ldapmodrdn ldappasswd slapadd": does(Kind.REMOTE_CHANGE, unless="-n"),
    "zmprov": service({"da|dd|ddl|dc|ma|sp|ra": Kind.REMOTE_CHANGE}),
    # Workflows and data platforms
    "airflow": service({"db init|migrate|upgrade": Kind.RUN}),
    "temporal": service({"server": Kind.RUN, "* signal": Kind.REMOTE_CHANGE}),
    "flink dagster-cloud airbyte fivetran": service(),
}
