"""Message brokers and job queues."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.endpoints import is_aimed_at_a_live_system, is_loopback, split_url
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import does, does_with
from gatepost.effects.handlers.builders.verbs import cli, note, on_operands, service, with_flag
from gatepost.effects.handlers.general.subcommands import is_rehearsal


def _kafka(tools: str) -> str:
    """Apache's scripts end in `.sh`, and Confluent's do not."""
    return " ".join(f"kafka-{tool} kafka-{tool}.sh" for tool in tools.split())


def _is_on_this_machine(call: Call) -> bool:
    hosts = (split_url(word.rpartition("=")[2])[0] for word in call.arguments)
    return any(map(is_loopback, hosts)) and not is_aimed_at_a_live_system(call)


def _kafka_admin(call: Call) -> None:
    """The verb is an option. `--reset-offsets` only plans, until `--execute` is added."""
    options = Options(call.arguments)
    if is_rehearsal(call.arguments):
        return
    if options.has("--delete --delete-offsets --delete-config --remove --expire"):
        note(call, Kind.DESTROY)
    elif options.has("--create") and _is_on_this_machine(call):
        note(call, Kind.NETWORK_WRITE)
    elif options.has("--create --alter --add --execute --election-type"):
        note(call, Kind.REMOTE_CHANGE)


_SENDS = (Kind.MESSAGE, "put messages on a live queue")
_PRODUCER = does(*_SENDS)

PROGRAMS: dict[str, Program] = {
    _kafka("topics consumer-groups configs acls reassign-partitions leader-election"): _kafka_admin,
    _kafka("share-groups streams-groups delegation-tokens client-metrics"): _kafka_admin,
    _kafka("features transactions metadata-quorum cluster"): service(),
    _kafka("delete-records streams-application-reset"): does(Kind.DESTROY, unless="--dry-run"),
    _kafka("storage"): cli({"format": Kind.DESTROY}),
    _kafka("server-stop"): does(Kind.SYSTEM, "stop the Kafka broker"),
    "zookeeper-server-stop zookeeper-server-stop.sh": does(Kind.SYSTEM, "stop ZooKeeper"),
    _kafka("console-producer avro-console-producer producer-perf-test verifiable-producer"): _PRODUCER,
    "mosquitto_pub amqp-publish": _PRODUCER,
    "kcat kafkacat": cli(otherwise=with_flag("-P", _SENDS, Kind.READ)),
    "rpk": service(
        {
            "topic trim|trim-prefix": Kind.DESTROY,
            "group seek": Kind.REMOTE_CHANGE,
            "profile, container start|stop, connect": Kind.RUN,
        }
    ),
    "rabbitmqctl rabbitmq-plugins rabbitmq-queues rabbitmq-upgrade rabbitmq-streams": service(
        {"eval|join_cluster|force_boot|shrink|grow": Kind.REMOTE_CHANGE}, value_options="-n -p --node --vhost"
    ),
    "rabbitmqadmin": service(
        {
            "declare": Kind.REMOTE_CHANGE,
            "publish": _SENDS,
            "get": with_flag(
                "ackmode=ack_requeue_false ackmode=reject_requeue_false requeue=false",
                Kind.DESTROY,
                Kind.READ,
            ),
        }
    ),
    "nats": service(
        {
            "pub|publish|req|request": _SENDS,
            "* rmm": Kind.DESTROY,
            "* seal, * cluster step-down|peer-remove": Kind.REMOTE_CHANGE,
            "context|ctx, server run": Kind.RUN,
            "sub|subscribe": Kind.READ,
        }
    ),
    "celery": cli(
        {
            "amqp queue.purge|queue.delete|exchange.delete": Kind.DESTROY,
            "multi stop|stopwait|restart, control cancel_consumer": Kind.REMOTE_CHANGE,
            "worker": with_flag("--purge --discard", Kind.DESTROY),
        },
        value_options="-A -b --app --broker --workdir",
    ),
    "pulsar-admin pulsarctl": service({"* unload|skip*|offload": Kind.REMOTE_CHANGE, "context": Kind.RUN}),
    "bookkeeper": service({"shell metaformat|bookieformat|initnewcluster|decommissionbookie": Kind.DESTROY}),
    "kafkactl kaf kcl kcctl": service({"config": Kind.RUN, "clone": Kind.REMOTE_CHANGE}),
    "confluent": service(
        {"local": Kind.RUN, "local destroy, local kafka topic delete": Kind.DESTROY, "context": Kind.RUN}
    ),
    "artemis": service({"create|run": Kind.RUN, "producer": _SENDS, "consumer": Kind.DESTROY}),
    "activemq": service({"start|console|create": Kind.RUN, "producer": _SENDS, "consumer": Kind.DESTROY}),
    "emqx": service({"start|console|foreground": Kind.RUN}),
    "pulsar-client mqadmin asynq lavinmqctl emqx_ctl vmq-admin nsc qpid-config": service(),
    "topicctl jikkou sidekiqctl": service(),
    "fluvio": service({"profile, cluster start": Kind.RUN}),
    "mqttx": cli({"pub, bench pub, simulate": _SENDS}),
    "mosquitto_sub": does_with("--remove-retained", Kind.DESTROY),
    "mosquitto_passwd": cli(
        {"-c|-D": on_operands(Kind.OVERWRITE, "-H", slice(1))},
        otherwise=on_operands(Kind.WRITE, "-H", slice(1)),
    ),
    "gearadmin": does_with("--shutdown --cancel-job --drop-function", Kind.DESTROY),
    "amqsget amqp-get amqp-consume": does(Kind.DESTROY, "take messages off a live queue"),
    "amqsput to_nsq": _PRODUCER,
    "zkCleanup.sh": does(Kind.DESTROY),
    "zkServer.sh zkServer pulsar-daemon": cli({"stop|restart": Kind.SYSTEM}),
    "endmqm endmqlsr mqshutdown": does(Kind.SYSTEM, "stop a message broker"),
    "setmqaut sqsmover": does(Kind.REMOTE_CHANGE),
    "dmpmqmsg": does_with("-I", Kind.DESTROY),
    "nats-server": does_with("--signal -sl", Kind.SYSTEM),
}
