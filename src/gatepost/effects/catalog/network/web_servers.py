"""Web servers, application servers, gateways and load balancers."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import does, does_with
from gatepost.effects.handlers.builders.live_services import all_but_queries, console
from gatepost.effects.handlers.builders.verbs import cli, note, service
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

_CONTROLS_A_SERVER = (Kind.SYSTEM, "start, stop or reload a server")
_LOOKS_AT_JBOSS = (
    "read-",
    "ls",
    "cd",
    "pwd",
    "connect",
    "version",
    "deployment-info",
    "test-",
    "query",
    "whoami",
)


def _jboss(call: Call) -> None:
    """A request is a command, or `/address:operation(arguments)`."""
    options = Options(call.arguments, "--command --commands --file --controller -u -p --user --password")
    script = call.contents(call.read(*options.values("--file")))
    requests = [*options.values("--command"), *options.value("--commands").split(","), *script.splitlines()]
    for request in filter(None, (*requests, *options.operands)):
        if not request.partition("(")[0].rpartition(":")[2].strip().startswith(("#", *_LOOKS_AT_JBOSS)):
            note(call, Kind.REMOTE_CHANGE)


PROGRAMS: dict[str, Program] = {
    # Web servers
    "nginx openresty angie": cli({"-s": _CONTROLS_A_SERVER}, otherwise=Kind.RUN),
    "apachectl apache2ctl httpd apache2": cli(
        {"start|stop|restart|reload|graceful*": _CONTROLS_A_SERVER}, switches="-k"
    ),
    "a2ensite a2enmod a2enconf a2dissite a2dismod a2disconf": does(Kind.SYSTEM),
    "caddy frankenphp": cli(
        {
            "stop|restart|reload": _CONTROLS_A_SERVER,
            "trust|untrust": Kind.SYSTEM,
            "storage import": Kind.DESTROY,
            "fmt|remove-package": Kind.RUN,
        }
    ),
    "lswsctrl opmnctl": all_but_queries(effect=Kind.SYSTEM),
    "unitc": does_with("PUT POST DELETE EDIT INSERT", Kind.REMOTE_CHANGE),
    # Application servers
    "catalina.sh": cli({"stop": _CONTROLS_A_SERVER}),
    "jboss-cli.sh jboss-cli": _jboss,
    "asadmin": service(),
    "stopServer.sh stopNode.sh stopManager.sh stopWebLogic.sh stopManagedWebLogic.sh": does(Kind.SYSTEM),
    "uwsgi": cli({"--stop|--reload|--pause|--suspend": _CONTROLS_A_SERVER}, otherwise=Kind.RUN),
    "pumactl": cli({"stop|halt|restart|phased-restart": _CONTROLS_A_SERVER}),
    "passenger-config": cli({"restart-app|detach-process": _CONTROLS_A_SERVER}),
    # Load balancers
    "haproxy": cli({"-sf|-st": _CONTROLS_A_SERVER}, otherwise=Kind.RUN),
    "haproxyctl hapee-cli f5": service(),
    "tmsh": console("-c", all_but_queries({"save": Kind.RUN}, switches="-q -a")),
    # API gateways
    "deck": service({"file": Kind.RUN}),
    "kong": service(
        {"quit, config db_import": Kind.REMOTE_CHANGE, "migrations bootstrap|finish": Kind.DATABASE}
    ),
    "apigeecli apigeetool kongctl tyk tyk-sync apictl glooctl adc apisix 3scale": service(),
    "rover wgc": service({"config|dev|template": Kind.RUN}),
    "ngrok": mostly_unlisted({"api * create|update": Kind.REMOTE_CHANGE}),
}
