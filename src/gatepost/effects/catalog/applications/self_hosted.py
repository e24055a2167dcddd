"""The administration commands of self-hosted applications and hosting panels."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.handlers.builders.entries import does, does_with
from gatepost.effects.handlers.builders.live_services import all_but_queries, console
from gatepost.effects.handlers.builders.verbs import cli, service, starts, with_flag
from gatepost.effects.languages.sql.statements import read_sql


def _plesk_query(call: Call, rest: list[str]) -> None:
    read_sql(call, " ".join(rest), "mysql")


PROGRAMS: dict[str, Program] = {
    # Forges
    "gitlab-ctl": all_but_queries({"patroni members": Kind.READ}),
    "gitlab-rake": cli(
        {
            "gitlab:setup|gitlab:db:drop_tables": Kind.DATABASE,
            "gitlab:cleanup:*": with_flag("DRY_RUN=false", Kind.DESTROY, Kind.READ),
            "gitlab:two_factor:*|db:migrate|gitlab:db:configure": Kind.REMOTE_CHANGE,
            "cache:clear": Kind.RUN,
        }
    ),
    "gitlab-rails": cli(otherwise=starts("rails")),
    "gitlab-psql": cli(otherwise=starts("psql")),
    "gitlab-redis-cli": cli(otherwise=starts("redis-cli")),
    "gogs": cli(
        {
            "admin user create|change-password|must-change-password": Kind.REMOTE_CHANGE,
            "admin auth add-*|update-*, admin regenerate|sendmail": Kind.REMOTE_CHANGE,
            "admin user generate-access-token": Kind.SECRET,
            "doctor --fix, doctor recreate-table": Kind.DATABASE,
        }
    ),
    "ghe-maintenance": does_with("-s --set -u --unset", Kind.REMOTE_CHANGE),
    "ghe-config-apply ghe-upgrade ghe-repl-promote ghe-user-suspend": does(Kind.REMOTE_CHANGE, unless="-h"),
    # Chat and social servers
    "mmctl": all_but_queries(
        {"auth|docs|websocket, export create, roles list": Kind.RUN}, switches="--local"
    ),
    "synadm": all_but_queries(
        {"config, * details|members|membership|whois|state, room resolve": Kind.READ}, switches="--batch"
    ),
    "register_new_matrix_user": does(Kind.REMOTE_CHANGE, unless="-h"),
    "tootctl": all_but_queries({"media usage, cache|feeds": Kind.RUN, "self-destruct": Kind.DESTROY}),
    "ejabberdctl mongooseimctl prosodyctl": all_but_queries(
        {"connected_*|registered_*|num_*|about|backup": Kind.READ}
    ),
    # Hosting panels
    "plesk": cli(
        {
            "bin * -r|--remove": Kind.DESTROY,
            "bin * -c|-u|--create|--update*|--set*|--off|--on|--suspend, repair -y": Kind.REMOTE_CHANGE,
            "db": _plesk_query,
            "db dump|tables|desc|show": Kind.READ,
        }
    ),
    "whmapi1 uapi cpapi2 virtualmin": all_but_queries({"accountsummary|loadavg|systemloadavg": Kind.READ}),
    "yunohost cloudron clpctl": service(),
    "v-suspend-user v-suspend-web-domain v-change-user-password v-restore-user": does(Kind.REMOTE_CHANGE),
    # Others
    "listmonk": cli({"--install": with_flag("--idempotent", Kind.RUN, Kind.DATABASE)}),
    "miniflux": does_with("-flush-sessions -reset-password", Kind.REMOTE_CHANGE),
    "filebrowser": cli({"users update|import, config set|import": Kind.REMOTE_CHANGE}),
    "rocketchatctl": service(),
    "mcrcon rcon rcon-cli": console(
        "", all_but_queries({"seed|tps|players|save-all": Kind.READ}), "-H -P -p -a -w"
    ),
    "moosh": cli({"user-mod|sql-run|config-set|maintenance-on": Kind.REMOTE_CHANGE}),
}
