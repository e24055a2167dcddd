"""The consoles of web frameworks, which run migrations, tasks and code against the application's data."""

from __future__ import annotations

import re

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.databases import check_migration
from gatepost.effects.handlers.general.task_names import migrates, read_task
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


def sql_input(call: Call, rest: list[str]) -> None:
    options, session = Options([word for word in rest if word != "--"], "-c -e --file"), Session(call)
    for text in options.values("-c -e"):
        session.feed(text)
    session.feed_file(options.value("--file", "-"))


def model_code(call: Call, rest: list[str]) -> None:
    """Code that is run with the application's models loaded."""
    for code in [*rest, call.contents(call.stdin or "")]:
        methods = set(re.findall(_METHOD, code))
        if methods & _MODEL_DESTROYERS or "::drop(" in code or ("clear" in methods and "Sidekiq" in code):
            call.add(_LOSES, show(code)[:120])
        for string in code.replace('"', "'").split("'")[1::2] if "execute" in code else ():
            read_sql(call, string)


def python_shell(call: Call, rest: list[str]) -> None:
    code = Options(rest, "-c --command").value("-c --command") or call.contents(call.stdin or "")
    if any(method in code for method in (").delete(", ").update(", ".delete()", ".drop_all(")):
        call.add(_LOSES, show(code)[:120])
    call.run(["python", "-c", code])


def django_migrate(call: Call, rest: list[str]) -> None:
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


def rake_tasks(call: Call, rest: list[str]) -> None:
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


def mix_task(call: Call, rest: list[str]) -> None:
    for name in Options(rest).operands[: None if rest[:1] == ["do"] else 1]:
        if not (name.startswith("ecto.") and call.state.get("MIX_ENV") == "test"):
            read_task(call, name)
