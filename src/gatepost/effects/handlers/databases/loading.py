"""The environment that tests or a migration end up with, once they have loaded their `.env` files."""

from __future__ import annotations

import re

from gatepost.core.database_addresses import is_address_variable
from gatepost.core.paths import normal
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.dotenv import with_dotenv, with_settings
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.databases.runners import JAVASCRIPT, PHP, PYTHON, RUBY, Run
from gatepost.effects.handlers.databases.sources import folders_of, loaded_texts, peek
from gatepost.effects.shell.state import State
from gatepost.effects.shell.values import Origin, is_known, label_of, replace_unknown, unknown_parts

_LOADS_ITS_OWN = (
    "prisma drizzle-kit dbmate diesel sqlx sea-orm-cli goose flask node-pg-migrate db-migrate".split()
)
_LOADER = re.compile(
    r"""load_dotenv\(|dotenv_values\(|read_(?:dot)?env\(|\benv_files?\s*=|from decouple """
    r"""|["']dotenv/config["']|ConfigModule\.forRoot"""
    r"""|dotenv\w*["']?\)?\.config\(|from ["'](?:@dotenvx/)?dotenvx?["']|loadEnvFile\("""
    r"""|["']@prisma/client["']|godotenv\.(?:Over)?[lL]oad|godotenv/autoload|dotenvy?::|\bdotenv\(\)"""
    r"""|Dotenv\.(?:over)?load|["']dotenv/load["']"""
)
_CASCADES = re.compile(r"""dotenv-flow|["']next/jest|loadEnv(?:Config)?\(|\.env\.\$?\{""")
_OVERRIDES = re.compile(r"override\w*\s*[:=]\s*(?:[Tt]rue|1)|[oO]verload\(")
_FILE_NAME = re.compile(r"(?<![\w)\]])\.env(?:\.\w+)*")
_COMMENT = re.compile(r"(?m)^[ \t]*(?:#|//).*")
_SETS = re.compile(
    r"""(?m)(?:environ\[["'](\w+)["']\]\s*=|process\.env\.(\w+)\s*=|[sS]etenv\(["'](\w+)["'],|^\s*"?([A-Z_]+)=)"""
    r"""(?!=)\s*["']?([^\s"']*)"""
)
_PHPUNIT = re.compile(r"""<(?:env|server)\s+name=["'](\w+)["']\s+value=["']([^"']*)""")


def environment_of(call: Call, run: Run) -> dict[str, str]:
    state = call.state
    if not call.is_local or not is_known(state.cwd):
        return state.environment()
    # As in `export $(grep -v '^#' .env | xargs)`, where a filter's mark stands before a name or the file.
    marked = {name: value for name, value in state.environment().items() if not is_known(name)}
    state = call.with_variables({replace_unknown(name, lambda part: ""): marked[name] for name in marked})
    spilled = [
        label_of(part) for name in state.exported for part in unknown_parts(name) if part[0] == Origin.FILE
    ]
    state = with_dotenv(call, spilled, state, overrides=True)
    option = "--env-file --env-file-if-exists"
    state = with_dotenv(call, reversed(Options(call.arguments, option, bundles=False).values(option)), state)
    if not any(map(is_address_variable, state.exported)) and not _has_an_address_on_disk(call):
        return {}
    if run == (PHP, True):
        text = peek(call, call.path("phpunit.xml")) or peek(call, call.path("phpunit.xml.dist"))
        own = dict(_PHPUNIT.findall(re.sub(r"(?s)<!--.*?-->", "", text)))
        state = with_settings(
            call, {name: own[name] for name in own.keys() - state.exported}, state, "phpunit.xml"
        )
    state = with_dotenv(call, _by_the_framework(call, run), state)
    return _by_the_code(call, run, state).environment()


def _has_an_address_on_disk(call: Call) -> bool:
    """Most projects have none, and need no more reading."""
    folders = [*folders_of(call), normal(call.path("prisma"))]
    paths = [path for folder in folders for path in call.facts.matches(f"{folder}/.env*")]
    paths += [path for path in call.overlay.texts if "/.env" in path]
    paths = [path for path in paths if not path.endswith(("example", "sample", "template"))]
    texts = (peek(call, path) for path in paths)
    return any(
        not is_known(text) or any(map(is_address_variable, re.findall(r"(\w+)\s*=", text))) for text in texts
    )


def _cascade(call: Call, run: Run) -> list[str]:
    """The first outranks the others. Tests leave `.env.local` out."""
    named = [*map(call.state.environment().get, ("RAILS_ENV", "NODE_ENV", "APP_ENV"))]
    named += [word.partition("=")[2] for word in call.arguments if word.startswith(("RAILS_ENV=", "--env="))]
    stage = (
        "test" if run.is_test else next(filter(None, named), "dev" if run.language == PHP else "development")
    )
    return [f".env.{stage}.local", *[".env.local"] * (stage != "test"), f".env.{stage}", ".env"]


def _by_the_framework(call: Call, run: Run) -> list[str]:
    def has(name: str) -> bool:
        return call.overlay.exists(call.path(name))

    if run.language == PHP and has("artisan"):  # Laravel loads one file only
        stage = "testing" if run.is_test else Options(call.arguments, "--env").value("--env")
        return [f".env.{stage}" if has(f".env.{stage}") else ".env"]
    is_symfony = run.language == PHP and has("bin/console")
    has_the_gem = run.language == RUBY and re.search(r"(?m)^\s*gem .dotenv", peek(call, call.path("Gemfile")))
    if is_symfony or has_the_gem or call.name in ("bun", "ace"):
        return _cascade(call, run)
    if call.name == "prisma":  # with a file of settings, it loads nothing itself
        return [] if has("prisma.config.ts") else [".env", "prisma/.env"]
    return [".env"] * (call.name in _LOADS_ITS_OWN)


def _by_the_code(call: Call, run: Run, state: State) -> State:
    texts = [_COMMENT.sub("", text) for text in loaded_texts(call, run)]
    loaders = [text for text in texts if _LOADER.search(text) or _CASCADES.search(text)]
    names = [name for text in loaders for name in _FILE_NAME.findall(text) or [".env"]]
    if any(map(_CASCADES.search, loaders)):
        names += _cascade(call, run)
    if run.language == JAVASCRIPT and ("dotenv/config" in " ".join(call.arguments) or _jest_loads(call)):
        names.append(state.environment().get("DOTENV_CONFIG_PATH", ".env"))
    if run == (PYTHON, True) and not names and any("pytest-dotenv" in text for text in texts):
        names.append(".env")
    names = [name for name in dict.fromkeys(names) if run.is_test or "test" not in name]
    names = [
        name for name in names if name in _cascade(call, run) or not re.search("prod|stag|example", name)
    ]
    names.sort(key=lambda name: ("test" not in name, -len(name)))
    paths = [f"{folder}/{name}" for name in names for folder in folders_of(call)]
    paths = [path for path in paths if call.overlay.exists(path)]
    state = with_dotenv(call, paths, state, overrides=any(map(_OVERRIDES.search, loaders)))
    assigned = {"".join(found[:4]): found[4] for text in texts for found in _SETS.findall(text)}
    own = {
        name: value if "://" in value else "localhost"
        for name, value in assigned.items()
        if is_address_variable(name)
    }
    return with_settings(call, own, state, "the project's code") if run.is_test else state


def _jest_loads(call: Call) -> bool:
    """Its settings may be in the manifest."""
    return call.name == "jest" and '"dotenv/config"' in peek(call, call.path("package.json"))
