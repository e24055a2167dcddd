"""Content systems, shops and forums. They keep their content in a database, which no checkpoint holds."""

from __future__ import annotations

from collections.abc import Mapping

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.vocabulary import words_of
from gatepost.effects.handlers.builders.verbs import Meaning, cli, note, service
from gatepost.effects.languages.sql.statements import read_sql

_LOCAL_SITES = ("self", "local", "dev", "none")


def query(call: Call, rest: list[str]) -> None:
    statements = [word for word in rest if word[:1] != "-"]
    read_sql(call, ";".join(statements) or call.contents(call.stdin or ""), "mysql")


def evaluates_php(call: Call, rest: list[str]) -> str | None:
    return call.run(["php", "-r", *(word for word in rest if word[:1] != "-")])


def unless_exported(call: Call, rest: list[str]) -> None:
    if not any(word.startswith("--export") for word in rest):
        call.add(Kind.DATABASE, " ".join((call.name, "search-replace", *rest)))


def on_any_site(verbs: Mapping[str, Meaning], value_options: str = "") -> Program:
    """WP-CLI and Drush work on the local site, unless `@alias` or `--ssh` names another."""
    local, live = cli(verbs, value_options=value_options), service(verbs, value_options=value_options)

    def program(call: Call) -> str | None:
        if alias := next((word for word in call.arguments[:2] if word.startswith("@")), None):
            rest = [word for word in call.arguments if word != alias]
            return call.run([call.name, *rest, *([] if alias.endswith(_LOCAL_SITES) else [f"--ssh={alias}"])])
        return (live if _is_remote(call) else local)(call)

    return program


def _is_remote(call: Call) -> bool:
    settings = (word for word in call.arguments if word.startswith(("--ssh=", "--url=", "--uri=")))
    return any(
        "docker" not in word if word.startswith("--ssh") else "prod" in words_of(word) for word in settings
    )


def routine_here(call: Call, _: list[str]) -> None:
    note(call, Kind.REMOTE_CHANGE if _is_remote(call) else Kind.RUN)
