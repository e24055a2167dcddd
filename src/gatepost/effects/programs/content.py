"""Content systems, shops and forums. They keep their content in a database, which no checkpoint holds."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.programs.verbs import cli, with_flag
from gatepost.effects.sql import read_sql


def _query(call: Call, rest: list[str]) -> None:
    statements = [word for word in rest if word[:1] != "-"]
    read_sql(call, ";".join(statements) or call.contents(call.stdin or ""), "mysql")


def _evaluates_php(call: Call, rest: list[str]) -> str | None:
    return call.run(["php", "-r", *(word for word in rest if word[:1] != "-")])


def _unless_exported(call: Call, rest: list[str]) -> None:
    if not any(word.startswith("--export") for word in rest):
        call.add(Kind.DATABASE, " ".join((call.name, "search-replace", *rest)))


PROGRAMS: dict[str, Program] = {
    "wp wp-cli wp-cli.phar": cli(
        {
            "search-replace": _unless_exported,
            "db import|clean": Kind.DATABASE,
            "db query|cli": _query,
            "eval": _evaluates_php,
            "cache|transient|rewrite": Kind.RUN,
            "config shuffle-salts": Kind.REMOTE_CHANGE,
            "* spam": Kind.REMOTE_CHANGE,
        }
    ),
    "drush": cli(
        {
            "si|sin|site:install|site-install|sql:create|sql-create|sql:sync|sql-sync": Kind.DATABASE,
            "sqlsan|sql:sanitize|sql-sanitize|pmu|un|ucan|edel|cdel|wd-del|wd|mr|arr": Kind.DATABASE,
            "sqlq|sql:query|sql-query|sqlc|sql:cli|sql-cli": _query,
            "ev|eval|php:eval|php-eval": _evaluates_php,
            "rsync|core:rsync": Kind.REMOTE_CHANGE,
            "cache*|cc|cr": Kind.RUN,
        },
        takes="-r -l --root --uri",
    ),
    "occ": cli({"files:cleanup|trashbin:cleanup|versions:cleanup|user:resetpassword": Kind.DESTROY}),
    "bench": cli(
        {
            "reinstall|trim-database|trim-tables": Kind.DATABASE,
            "new-site": with_flag("-f --force", Kind.DATABASE),
            "clear-cache|clear-website-cache": Kind.RUN,
        },
        takes="--site",
    ),
    "discourse": cli({"remap": Kind.DATABASE}),
    "strapi": cli({"import|transfer|configuration:restore": Kind.DATABASE}),
}
