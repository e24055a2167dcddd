"""Content systems, shops and forums. They keep their content in a database, which no checkpoint holds."""

from __future__ import annotations

from collections.abc import Mapping

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.vocabulary import words_of
from gatepost.effects.handlers.builders.verbs import Meaning, cli, note, service, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted
from gatepost.effects.languages.sql.statements import read_sql

_LOCAL_SITES = ("self", "local", "dev", "none")


def _query(call: Call, rest: list[str]) -> None:
    statements = [word for word in rest if word[:1] != "-"]
    read_sql(call, ";".join(statements) or call.contents(call.stdin or ""), "mysql")


def _evaluates_php(call: Call, rest: list[str]) -> str | None:
    return call.run(["php", "-r", *(word for word in rest if word[:1] != "-")])


def _unless_exported(call: Call, rest: list[str]) -> None:
    if not any(word.startswith("--export") for word in rest):
        call.add(Kind.DATABASE, " ".join((call.name, "search-replace", *rest)))


def _on_any_site(verbs: Mapping[str, Meaning], value_options: str = "") -> Program:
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


def _routine_here(call: Call, _: list[str]) -> None:
    note(call, Kind.REMOTE_CHANGE if _is_remote(call) else Kind.RUN)


PROGRAMS: dict[str, Program] = {
    "wp wp-cli wp-cli.phar": _on_any_site(
        {
            "search-replace": _unless_exported,
            "db import|clean": Kind.DATABASE,
            "db query|cli": _query,
            "eval": _evaluates_php,
            "cache|transient|rewrite|package|cli|scaffold": Kind.RUN,
            "plugin|theme install|deactivate|disable, maintenance-mode deactivate": _routine_here,
            "config shuffle-salts, * spam, user update --user_pass": Kind.REMOTE_CHANGE,
            "config get DB_PASSWORD": Kind.SECRET,
        }
    ),
    "drush": _on_any_site(
        {
            "si|sin|site:install|site-install|sql:create|sql-create|sql:sync|sql-sync": Kind.DATABASE,
            "sqlsan|sql:sanitize|sql-sanitize|pmu|un|ucan|edel|cdel|wd-del|wd|mr|arr": Kind.DATABASE,
            "cim|config:import|config-import|rdel|sdel": Kind.DATABASE,
            "sqlq|sql:query|sql-query|sqlc|sql:cli|sql-cli": _query,
            "ev|eval|php:eval|php-eval": _evaluates_php,
            "rsync|core:rsync|upwd|user:password|user-password|ublk|user:block": Kind.REMOTE_CHANGE,
            "updb|updatedb|en|cset|sset|cron|urol": _routine_here,
            "cache*|cc|cr": Kind.RUN,
        },
        value_options="-r -l --root --uri",
    ),
    "occ nextcloud.occ": cli(
        {
            "files:cleanup|trashbin:cleanup|versions:cleanup|user:resetpassword": Kind.DESTROY,
            "maintenance:mode --on, db:convert-type|config:system:set": Kind.REMOTE_CHANGE,
            "encryption:encrypt-all|encryption:decrypt-all": Kind.REMOTE_CHANGE,
        }
    ),
    "typo3": cli({"cleanup:*": Kind.DATABASE, "cache:*": Kind.RUN}),
    "ghost": mostly_unlisted({"import, update --force|--rollback": Kind.DATABASE}),
    "discourse": cli({"remap": Kind.DATABASE}),
    "strapi": cli({"import|transfer|configuration:restore": Kind.DATABASE}),
    "directus": mostly_unlisted({"schema apply, users passwd": Kind.DATABASE}, dry_run="-d"),
    "bench": cli(
        {
            "reinstall|trim-database|trim-tables": Kind.DATABASE,
            "new-site": with_flag("-f --force", Kind.DATABASE),
            "clear-cache|clear-website-cache": Kind.RUN,
        },
        value_options="--site",
    ),
    # Shops
    "magento magerun magerun2 n98-magerun n98-magerun2 n98-magerun2.phar": cli(
        {
            "setup:install --cleanup-database, setup:rollback|db:import": Kind.DATABASE,
            "db:query": _query,
            "cache:*|indexer:*|deploy:mode:*|setup:static-content:deploy|sampledata:deploy": Kind.RUN,
            "maintenance:disable|module:disable|dev:*": Kind.RUN,
        }
    ),
    "vtex": service(
        {"install|release, workspace promote": Kind.DEPLOY, "add|link|unlink|deps|config": Kind.RUN}
    ),
    "theme": mostly_unlisted({"replace": Kind.DEPLOY}),
}
