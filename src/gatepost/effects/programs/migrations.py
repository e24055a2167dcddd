"""ORMs, migration tools and the frameworks' consoles. Going back loses data; going forward is routine."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.options import Options
from gatepost.effects.programs.launching import manager
from gatepost.effects.programs.subcommands import is_rehearsal
from gatepost.effects.programs.task_names import migrates, read_task
from gatepost.effects.programs.verbs import cli, with_flag
from gatepost.effects.sql import read_sql
from gatepost.effects.sql_session import Session
from gatepost.shell.values import show, show_command

_LOSES = Kind.DATABASE
_MODEL_DESTROYERS = (
    *(".destroy", ".delete", ".update_all", ".drop_table", ".truncate"),
    *("::truncate(", "::destroy(", "::drop", "->delete(", "->forceDelete(", "->truncate(", "->update("),
)


def _anywhere(loses: str, forward: str, takes: str = "", dry_run: str = "") -> Program:
    """For a tool whose verb may follow a driver and a connection string, or stand among others."""

    def program(call: Call) -> None:
        words = Options(call.arguments, takes, bundles=False).operands
        names = {word.lower().replace("-", "") for word in words}
        if is_rehearsal(call.arguments, dry_run) or not names.isdisjoint(("create", "new")):
            call.add(Kind.RUN, call.name)
        elif not names.isdisjoint(loses.split()):
            call.add(_LOSES, show_command(call.argv))
        elif not names.isdisjoint(forward.split()):
            migrates(call, words)

    return program


def _sql_operand(call: Call, rest: list[str]) -> None:
    for text in rest:
        read_sql(call, "" if text.startswith("-") else text)


def _sql_input(call: Call, rest: list[str]) -> None:
    options, session = Options([word for word in rest if word != "--"], "-c -e --file"), Session(call)
    for text in options.values("-c -e"):
        session.feed(text)
    session.feed_file(options.value("--file", "-"))


def _model_code(call: Call, rest: list[str]) -> None:
    """Ruby or PHP that is run with the application's models loaded."""
    for code in [*rest, call.contents(call.stdin or "")]:
        if any(method in code for method in _MODEL_DESTROYERS):
            call.add(_LOSES, show(code)[:120])
        for string in code.replace('"', "'").split("'")[1::2] if "execute" in code else ():
            read_sql(call, string)


def _django_shell(call: Call, rest: list[str]) -> None:
    code = Options(rest, "-c --command").value("-c --command") or call.contents(call.stdin or "")
    if ").delete(" in code or ").update(" in code:
        call.add(_LOSES, show(code)[:120])
    call.run(["python", "-c", code])


def _django_migrate(call: Call, rest: list[str]) -> None:
    """A migration is named to go back to it."""
    options = Options(rest, "--database --settings -v --verbosity")
    if options.has("--plan --check"):
        return
    if len(options.operands) > 1 and not options.has("--fake"):
        call.add(_LOSES, show_command(call.argv))
    migrates(call, rest)


def _first_is_a_task(call: Call, rest: list[str]) -> None:
    for name in Options(rest, "--env -e --app -A").operands[:1]:
        read_task(call, name)


def _rake_tasks(call: Call, rest: list[str]) -> None:
    options = Options(rest, "-f -r -C -e")
    if options.has("-T --tasks -n -D -P"):
        return
    is_for_tests = "RAILS_ENV=test" in rest or call.state.get("RAILS_ENV") == "test"
    for name in options.operands:
        if "=" not in name and "/" not in name and not (is_for_tests and name.startswith("db:")):
            read_task(call, name)
    if "VERSION=0" in rest:
        call.add(_LOSES, show_command(call.argv))


def _mix_task(call: Call, rest: list[str]) -> None:
    for name in Options(rest).operands[: None if rest[:1] == ["do"] else 1]:
        if not (name.startswith("ecto.") and call.state.get("MIX_ENV") == "test"):
            read_task(call, name)


def _back_to_a_name(call: Call, rest: list[str]) -> None:
    """`dotnet ef database update [migration]`."""
    takes = "-p -s -c --project --startup-project --context --connection --configuration --framework"
    options = Options(rest, takes)
    if options.operands[: options.dashes]:
        call.add(_LOSES, show_command(call.argv))
    migrates(call, rest)


_REBUILDS_TABLES = with_flag("--full-refresh -f", _LOSES, migrates)

PROGRAMS: dict[str, Program] = {
    "prisma": manager(
        {
            "migrate reset": _LOSES,
            "migrate dev|deploy|resolve": migrates,
            "db push": with_flag("--force-reset --accept-data-loss", _LOSES, migrates),
            "db seed": migrates,
            "db execute": _sql_input,
        },
        takes="--schema",
    ),
    "drizzle-kit": manager(
        {"drop": _LOSES, "push*": with_flag("--force", _LOSES, migrates), "migrate": migrates}
    ),
    "knex": manager(
        {"migrate:rollback|migrate:down": _LOSES, "migrate:latest|migrate:up|seed:run": migrates},
        takes="--env --knexfile",
    ),
    "sequelize sequelize-cli": manager(
        {"db:drop|db:migrate:undo*|db:seed:undo*": _LOSES, "db:migrate|db:seed*": migrates}
    ),
    "typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm": manager(
        {
            "schema:drop|schema:sync|migration:revert": _LOSES,
            "migration:run": migrates,
            "query": _sql_operand,
        },
        takes="-d --dataSource",
    ),
    "mikro-orm": manager(
        {"schema:drop|schema:fresh|migration:down|migration:fresh": _LOSES, "migration:up": migrates},
        dry_run="--dump",
    ),
    "alembic aerich": manager({"downgrade": _LOSES, "upgrade": migrates}, "-c -n -x", dry_run="--sql"),
    "flask": cli(
        {
            "db downgrade": with_flag("--sql", Kind.RUN, _LOSES),
            "db upgrade": migrates,
            "run|routes|shell|db": Kind.RUN,
        },
        takes="--app -A -e",
        otherwise=_first_is_a_task,
    ),
    "django-admin django-admin.py manage.py": cli(
        {
            "flush|reset_db|reset_schema|remove_stale_contenttypes": _LOSES,
            "migrate": _django_migrate,
            "loaddata": migrates,
            "dbshell": _sql_input,
            "shell|shell_plus": _django_shell,
            "sql*|clearsessions|test|sendtestemail": Kind.RUN,
        },
        otherwise=_first_is_a_task,
    ),
    "rails rake": cli(
        {
            # `destroy` takes back what `generate` wrote.
            "generate|g|destroy|d|new|test|t|server|s|routes": Kind.RUN,
            "runner|r|console|c": _model_code,
            "dbconsole|db": _sql_input,
            "credentials:show": Kind.SECRET,
        },
        otherwise=_rake_tasks,
    ),
    "artisan ace": cli(
        {
            "make:*|test|auth:clear-resets|event:clear|clear-compiled|schedule:clear-cache": Kind.RUN,
            "tinker": _model_code,
        },
        otherwise=_first_is_a_task,
    ),
    "console doctrine doctrine-migrations": cli(
        {
            "doctrine:fixtures:load": with_flag("--append", migrates, _LOSES),
            "doctrine:schema:update": with_flag("--force", _LOSES),
            "doctrine:migrations:migrate prev|first|0": _LOSES,
            "doctrine:query:sql|dbal:run-sql": _sql_operand,
            "d:d:d|d:s:d": _LOSES,
        },
        otherwise=_first_is_a_task,
    ),
    "mix": cli(
        {
            "hex.publish|hex.retire": Kind.PUBLISH,
            "hex.owner add|remove|transfer": Kind.REMOTE_CHANGE,
            "release|deps.*|phx.*|ecto.gen.*": Kind.RUN,
        },
        otherwise=_mix_task,
    ),
    "flyway": _anywhere("clean undo", "migrate repair baseline"),
    "liquibase": _anywhere(
        "dropall rollback rollbackcount rollbacktodate rollbackonechangeset rollbackoneupdate "
        "updatetestingrollback clearchecksums",
        "update updatecount updatetotag",
    ),
    "dbmate": _anywhere("drop down rollback", "up migrate load", "-u -e -d --url --env"),
    "goose": _anywhere("down downto reset redo", "up upto upbyone", "-dir -table"),
    "migrate sql-migrate migrate-mongo node-pg-migrate db-migrate yoyo phinx sqitch": _anywhere(
        "down drop redo reset rollback revert rebase reapply db:drop",
        "up apply migrate deploy goto force",
        "-path -database -source -dir -ext",
    ),
    "diesel sqlx sea-orm-cli": manager(
        {
            "database|db reset|drop": _LOSES,
            "migration|migrate revert|redo|down|fresh|refresh|reset": _LOSES,
            "migration|migrate run|up": migrates,
        },
        takes="--database-url -D",
    ),
    "dotnet-ef": manager({"database drop": _LOSES, "database update": _back_to_a_name}),
    # Ariga's schema tool, and MongoDB's cloud.
    "atlas": cli(
        {
            "schema clean": _LOSES,
            "schema apply": with_flag("--auto-approve", _LOSES, migrates),
            "migrate down": _LOSES,
            "migrate apply": migrates,
            "migrate|schema": Kind.RUN,
        },
        changes=Kind.REMOTE_CHANGE,
    ),
    "dbt": manager(
        {"run|build|seed": _REBUILDS_TABLES, "snapshot": migrates, "run-operation": _first_is_a_task}
    ),
}
