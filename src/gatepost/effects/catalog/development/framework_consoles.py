"""The consoles of web frameworks, which run migrations, tasks and code against the application's data."""

from __future__ import annotations

import re

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import cli, starts, with_flag
from gatepost.effects.handlers.databases import check_migration
from gatepost.effects.handlers.general.task_names import migrates, read_task
from gatepost.effects.handlers.general.unlisted import mostly_unlisted
from gatepost.effects.handlers.sql_clients import sql_operands
from gatepost.effects.languages.sql.session import Session
from gatepost.effects.languages.sql.statements import read_sql
from gatepost.effects.shell.values import show, show_command

_LOSES = Kind.DATABASE
_METHOD = r"(?<![Cc]ache)(?:\.|::|->)(\w+)"
_MODEL_DESTROYERS = frozenset(
    """destroy destroy_all destroy_by delete delete_all delete_by forceDelete update update_all update_column
    update_columns update_attribute dropIfExists dropAllTables drop_all drop_table drop_database truncate
    truncate_tables purge purge_later flushall flushdb""".split()
)


def _sql_input(call: Call, rest: list[str]) -> None:
    options, session = Options([word for word in rest if word != "--"], "-c -e --file"), Session(call)
    for text in options.values("-c -e"):
        session.feed(text)
    session.feed_file(options.value("--file", "-"))


def _model_code(call: Call, rest: list[str]) -> None:
    """Code that is run with the application's models loaded."""
    for code in [*rest, call.contents(call.stdin or "")]:
        methods = set(re.findall(_METHOD, code))
        if methods & _MODEL_DESTROYERS or "::drop(" in code or ("clear" in methods and "Sidekiq" in code):
            call.add(_LOSES, show(code)[:120])
        for string in code.replace('"', "'").split("'")[1::2] if "execute" in code else ():
            read_sql(call, string)


def _python_shell(call: Call, rest: list[str]) -> None:
    code = Options(rest, "-c --command").value("-c --command") or call.contents(call.stdin or "")
    if any(method in code for method in (").delete(", ").update(", ".delete()", ".drop_all(")):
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


def first_is_a_task(call: Call, rest: list[str]) -> None:
    for name in Options(rest, "--env -e --app -A").operands[:1]:
        read_task(call, name)


def _rake_tasks(call: Call, rest: list[str]) -> None:
    options = Options(rest, "-f -r -C -e")
    if options.has("-T --tasks -n -D -P"):
        return
    is_for_tests = "RAILS_ENV=test" in rest or call.state.get("RAILS_ENV") == "test"
    for name in options.operands:
        if is_for_tests and name.startswith("db:"):
            check_migration(call)
        elif "=" not in name and "/" not in name:
            read_task(call, name)
    if "VERSION=0" in rest or ("db:migrate" in rest and any(word.startswith("VERSION=") for word in rest)):
        call.add(_LOSES, show_command(call.argv))


def _mix_task(call: Call, rest: list[str]) -> None:
    for name in Options(rest).operands[: None if rest[:1] == ["do"] else 1]:
        if not (name.startswith("ecto.") and call.state.get("MIX_ENV") == "test"):
            read_task(call, name)


PROGRAMS: dict[str, Program] = {
    "flask": cli(
        {
            "db downgrade": with_flag("--sql", Kind.RUN, _LOSES),
            "db upgrade": migrates,
            "shell": _python_shell,
            "run|routes|db": Kind.RUN,
        },
        value_options="--app -A -e",
        otherwise=first_is_a_task,
    ),
    "django-admin django-admin.py manage.py": cli(
        {
            "flush|reset_db|reset_schema|remove_stale_contenttypes|dbrestore|mediarestore": _LOSES,
            "changepassword|set_fake_passwords|set_fake_emails|rebuild_index|syncdata": _LOSES,
            "search_index --rebuild|--delete": _LOSES,
            "migrate|migrate_schemas": _django_migrate,
            "loaddata": migrates,
            "dbshell": _sql_input,
            "shell|shell_plus": _python_shell,
            "sql*|clearsessions|test|sendtestemail": Kind.RUN,
        },
        otherwise=first_is_a_task,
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
            "vendor:publish|config:publish|lang:publish|stub:publish|horizon:publish": Kind.RUN,
            "livewire:*|debugbar:clear": Kind.RUN,
            "key:generate|passport:keys|jwt:secret -f|--force": (
                Kind.DESTROY,
                "replace the application's keys",
            ),
            "backup:clean|backup:restore|activitylog:clean|snapshot:load|media-library:clean": _LOSES,
            "db": _sql_input,
            "tinker": _model_code,
        },
        otherwise=first_is_a_task,
    ),
    "console doctrine doctrine-migrations": cli(
        {
            "doctrine:fixtures:load|d:f:l|hautelook:fixtures:load": with_flag("--append", migrates, _LOSES),
            "doctrine:schema:update|orm:schema-tool:update|d:s:u": with_flag("-f --force", _LOSES),
            "doctrine:schema:drop|orm:schema-tool:drop --dump-sql": with_flag("-f --force", _LOSES),
            "doctrine:migrations:migrate|migrations:migrate|migrate|d:m:m prev|first|0|current-*": _LOSES,
            "doctrine:migrations:execute|migrations:execute|execute|d:m:e --down": _LOSES,
            "doctrine:query:sql|dbal:run-sql": sql_operands,
            "d:d:d|d:s:d": _LOSES,
        },
        otherwise=first_is_a_task,
    ),
    "yii": mostly_unlisted(
        {"migrate/down|migrate/fresh|migrate/redo|migrate/to|fixture/*|queue/clear": _LOSES}
    ),
    "spark payload orator masonite-orm craft": mostly_unlisted(
        {"migrate:fresh|migrate:refresh|migrate:reset|migrate:rollback|migrate:down|db/restore": _LOSES}
    ),
    "symfony": mostly_unlisted({"console": starts("console")}),
    "litestar": mostly_unlisted({"database downgrade": _LOSES}),
    "propel": mostly_unlisted({"sql:insert|insert-sql": _LOSES}),
    "lucky": mostly_unlisted({"db.rollback*|db.redo|db.schema.restore": _LOSES}),
    "marten": mostly_unlisted({"migrate * zero": _LOSES}),
    "bee": mostly_unlisted({"migrate refresh": _LOSES}),
    "mix": cli(
        {
            "hex.publish|hex.retire": Kind.PUBLISH,
            "hex.owner add|remove|transfer, hex.user|hex.organization key ... revoke": Kind.REMOTE_CHANGE,
            "run|eval": _model_code,
            "release|deps.*|phx.*|ecto.gen.*": Kind.RUN,
        },
        otherwise=_mix_task,
    ),
}
