"""Message brokers and job queues."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.options import Options
from gatepost.effects.programs.entries import does
from gatepost.effects.programs.subcommands import is_rehearsal
from gatepost.effects.programs.verbs import cli, note, service, with_flag


def _kafka(tools: str) -> str:
    """Apache's scripts end in `.sh`, and Confluent's do not."""
    return " ".join(f"kafka-{tool} kafka-{tool}.sh" for tool in tools.split())


def _kafka_admin(call: Call) -> None:
    """The verb is an option. `--reset-offsets` only plans, until `--execute` is added."""
    options = Options(call.arguments)
    if is_rehearsal(call.arguments):
        return
    if options.has("--delete --delete-offsets --delete-config --remove"):
        note(call, Kind.DESTROY)
    elif options.has("--create --alter --add --execute --election-type"):
        note(call, Kind.REMOTE_CHANGE)


_SENDS = (Kind.MESSAGE, "put messages on a live queue")
_PRODUCER = does(*_SENDS)

PROGRAMS: dict[str, Program] = {
    _kafka("topics consumer-groups configs acls reassign-partitions leader-election"): _kafka_admin,
    _kafka("delete-records streams-application-reset"): does(Kind.DESTROY, unless="--dry-run"),
    _kafka("storage"): cli({"format": Kind.DESTROY}),
    _kafka("server-stop"): does(Kind.SYSTEM, "stop the Kafka broker"),
    _kafka("console-producer"): _PRODUCER,
    "mosquitto_pub amqp-publish": _PRODUCER,
    "kcat kafkacat": cli(otherwise=with_flag("-P", _SENDS, Kind.READ)),
    "rpk": service(
        {"topic trim|trim-prefix": Kind.DESTROY, "group seek": Kind.REMOTE_CHANGE, "profile": Kind.RUN}
    ),
    "rabbitmqctl rabbitmq-plugins rabbitmq-queues rabbitmq-upgrade": service(
        {"eval|join_cluster|force_boot|shrink": Kind.REMOTE_CHANGE}, takes="-n -p --node --vhost"
    ),
    "rabbitmqadmin": service({"declare": Kind.REMOTE_CHANGE, "publish": _SENDS}),
    "nats": service(
        {
            "pub|publish": _SENDS,
            "* rmm": Kind.DESTROY,
            "* seal": Kind.REMOTE_CHANGE,
            "context add|save|select": Kind.RUN,
            "sub|subscribe": Kind.READ,
        }
    ),
    "celery": cli(
        {
            "amqp queue.purge|queue.delete|exchange.delete": Kind.DESTROY,
            "worker": with_flag("--purge --discard", Kind.DESTROY),
        },
        takes="-A -b --app --broker --workdir",
    ),
    "pulsar-admin pulsarctl": service({"* unload|skip|offload": Kind.REMOTE_CHANGE}),
    "kafkactl kaf kcl confluent pulsar-client artemis activemq mqadmin emqx nsc": service(),
    "endmqm": does(Kind.SYSTEM, "stop a queue manager"),
    "zkCli zkCli.sh zookeeper-shell zookeeper-shell.sh": service(takes="-server"),
}
