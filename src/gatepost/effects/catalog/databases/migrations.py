"""ORMs and migration tools. Going back loses data; going forward is routine."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.runners import manager
from gatepost.effects.handlers.builders.verbs import cli, with_flag
from gatepost.effects.handlers.general.subcommands import is_rehearsal
from gatepost.effects.handlers.general.task_names import migrates
from gatepost.effects.handlers.general.unlisted import mostly_unlisted
from gatepost.effects.handlers.sql_clients import sql_operands
from gatepost.effects.shell.values import show_command

_LOSES = Kind.DATABASE


def _anywhere(loses: str, forward: str, value_options: str = "", dry_run: str = "") -> Program:
    """For a tool whose verb may follow a driver and a connection string, or stand among others."""

    def program(call: Call) -> None:
        words = Options(call.arguments, value_options, bundles=False).operands
        names = {word.lower().replace("-", "") for word in words}
        if is_rehearsal(call.arguments, dry_run) or not names.isdisjoint(("create", "new")):
            call.add(Kind.RUN, call.name)
        elif not names.isdisjoint(loses.split()):
            call.add(_LOSES, show_command(call.argv))
        elif not names.isdisjoint(forward.split()):
            migrates(call, words)

    return program


def _back_to_a_name(call: Call, rest: list[str]) -> None:
    """`dotnet ef database update [migration]`."""
    value_options = "-p -s -c --project --startup-project --context --connection --configuration --framework"
    options = Options(rest, value_options)
    if options.operands[: options.dashes]:
        call.add(_LOSES, show_command(call.argv))
    migrates(call, rest)


_flyway = _anywhere("clean undo", "migrate repair baseline")
_liquibase = _anywhere(
    "dropall rollback rollbackcount rollbacktodate rollbackonechangeset rollbackoneupdate "
    "updatetestingrollback clearchecksums",
    "update updatecount updatetotag",
)

PROGRAMS: dict[str, Program] = {
    "prisma": manager(
        {
            "migrate reset": _LOSES,
            "migrate dev|deploy|resolve": migrates,
            "db push": with_flag("--force-reset --accept-data-loss", _LOSES, migrates),
            "db seed": migrates,
            "migrate diff --shadow-database-url": migrates,  # the shadow is reset
            "db execute": sql_operands,
        },
        value_options="--schema",
    ),
    "drizzle-kit": manager(
        {"drop": _LOSES, "push*": with_flag("--force", _LOSES, migrates), "migrate": migrates}
    ),
    "knex": manager(
        {"migrate:rollback|migrate:down": _LOSES, "migrate:latest|migrate:up|seed:run": migrates},
        value_options="--env --knexfile",
    ),
    "sequelize sequelize-cli": manager(
        {"db:drop, db:migrate:undo*, db:seed:undo*": _LOSES, "db:migrate|db:seed*": migrates}
    ),
    "typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm": manager(
        {
            "schema:drop|schema:sync|migration:revert": _LOSES,
            "migration:run": migrates,
            "query": sql_operands,
        },
        value_options="-d --dataSource",
    ),
    "mikro-orm": manager(
        {
            "schema:drop|schema:fresh|migration:down|migration:fresh": _LOSES,
            "migration:up|schema:update": migrates,
            "schema:update --drop-tables": _LOSES,
        },
        dry_run="--dump",
    ),
    "alembic aerich tortoise": manager(
        {"downgrade, stamp --purge": _LOSES, "upgrade|stamp": migrates}, "-c -n -x", dry_run="--sql"
    ),
    "flyway": cli({"migrate -cleanOnValidationError": _LOSES}, otherwise=lambda call, rest: _flyway(call)),
    "liquibase": cli({"execute-sql|executeSql": sql_operands}, otherwise=lambda call, rest: _liquibase(call)),
    "dbmate": _anywhere("drop down rollback", "up migrate load", "-u -e -d --url --env"),
    "goose": _anywhere("down downto reset redo", "up upto upbyone", "-dir -table"),
    "migrate sql-migrate migrate-mongo node-pg-migrate db-migrate yoyo phinx sqitch": _anywhere(
        "down drop redo reset rollback revert rebase reapply checkout db:drop db:reset",
        "up apply migrate deploy goto force",
        "-path -database -source -dir -ext",
    ),
    "diesel sqlx sea-orm-cli": manager(
        {
            "database|db reset|drop": _LOSES,
            "migration|migrate revert|redo|down|fresh|refresh|reset": _LOSES,
            "migration|migrate run|up": migrates,
        },
        value_options="--database-url -D",
    ),
    "dotnet-ef": manager({"database drop": _LOSES, "database update": _back_to_a_name}),
    "postgrator": cli({"0|drop-schema": _LOSES}, otherwise=migrates),
    "beanie": mostly_unlisted({"migrate": with_flag("--backward", _LOSES, migrates)}),
    "pgmigrate mongock": mostly_unlisted({"clean|undo": _LOSES}),
    "efbundle": cli({"0": _LOSES}, value_options="--connection", otherwise=migrates),
    "tern": mostly_unlisted({"migrate": with_flag("-d --destination", _LOSES, migrates)}),
    "sequel": cli({"-M": _LOSES, "-m": migrates}, otherwise=Kind.RUN),
    "piccolo": mostly_unlisted({"migrations backwards": with_flag("--preview", Kind.READ, _LOSES)}),
    "pgroll reshape": mostly_unlisted({"... complete|abort, start|migrate -c|--complete": _LOSES}),
    # These drop whatever the declared schema leaves out.
    "ridgepole": cli({"-a|--apply": _LOSES}, otherwise=Kind.RUN),
    "pgschema pg-schema-diff": mostly_unlisted(
        {"apply": with_flag("--auto-approve --allow-hazards", _LOSES, migrates)}
    ),
    # Ariga's schema tool, and MongoDB's cloud.
    "atlas": cli(
        {
            "schema clean": _LOSES,
            "schema apply": with_flag("--auto-approve", _LOSES, migrates),
            "migrate down": _LOSES,
            "migrate apply": migrates,
            "migrate|schema|config": Kind.RUN,
            "setup|quickstart, clusters|cluster loadSampleData": Kind.REMOTE_CHANGE,
        },
        changes=Kind.REMOTE_CHANGE,
    ),
    "hasura": mostly_unlisted({"migrate apply": with_flag("--down --goto", Kind.DESTROY)}),
}
