"""Compose projects. `up` succeeds on one that is there already, so it takes more to show that it is new."""

from __future__ import annotations

import re

from gatepost.core.owned import Proof, Resource
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.databases.sources import peek
from gatepost.effects.handlers.docker import COMPOSE_VALUE_OPTIONS, ENGINE_VALUE_OPTIONS
from gatepost.effects.handlers.lifecycle.containers import engine_of
from gatepost.effects.handlers.lifecycle.reporting import absence, ends, is_absent, is_exact, makes, only
from gatepost.effects.handlers.recipes.documents import from_yaml, scalar, table
from gatepost.effects.shell.values import is_known

_USUAL_FILES = [
    f"{stem}{part}.{ending}"
    for stem in ("compose", "docker-compose")
    for part in ("", ".override")
    for ending in ("yaml", "yml")
]


def _compose(call: Call) -> None:
    options = Options(call.arguments, f"{COMPOSE_VALUE_OPTIONS} {ENGINE_VALUE_OPTIONS}", in_order=True)
    verb, *rest = options.operands or [""]
    if verb not in ("up", "down", "kill", "rm") or {"--dry-run", "--help"} & set(call.arguments):
        return
    volumes = _volumes(call, options)
    project = _project(call, options, volumes or [])
    if verb == "up" and is_absent(call, project):
        makes(call, project)
    elif verb == "up" and volumes is not None and is_exact(project):
        # Its network is new only if none of its containers was there.
        lines = [r"Network \S+ +Created", *(rf"Volume \W*{each}\W* +Created" for each in volumes)]
        call.lifecycle = call.lifecycle._replace(proof=Proof(project, tuple(lines)))
    elif verb in ("kill", "rm"):
        ends(call, project, removes=False)
    elif verb == "down" and (given := only(rest, "-v --volumes --remove-orphans", "-t --timeout")):
        is_whole = given.has("-v --volumes") and not given.operands
        ends(call, project, removes=is_whole)
        makes(call, *[absence(project)] * is_whole)


def _project(call: Call, options: Options, volumes: list[str]) -> Resource:
    """With other files, profiles or volumes it is another project, since `down` would delete other things."""
    # In `docker --context prod compose`, the engine was chosen before this command began.
    starter = next(
        (argv[: argv.index("compose")] for argv in call.via[-1:] if "compose" in argv), ("docker",)
    )
    variables = [each for each in call.exported if each[0].startswith("COMPOSE_")]
    chosen = [f"{name}={value}" for name, value in [*options.given, *variables]]
    return Resource(
        "compose project", " ".join([call.state.cwd, *chosen]), engine_of(call, *starter, *volumes)
    )


def _volumes(call: Call, options: Options) -> list[str] | None:
    """A pattern for the name of each that `down -v` would delete. None if they cannot all be found."""
    given = options.values("-f --file")
    paths = [call.path(name) for name in given or _USUAL_FILES]
    if options.has("--project-directory --env-file") or not all(map(is_known, paths)):
        return None
    is_set = call.facts.is_set("COMPOSE_FILE") or "COMPOSE_FILE" in call.state.exported
    if not given and (is_set or "COMPOSE_FILE" in peek(call, call.path(".env"))):
        return None
    texts = [text for path in paths if (text := peek(call, path))]
    documents = [
        each for text in texts if is_known(text) and (each := from_yaml(text)) and "include" not in each
    ]
    if not documents or len(documents) < max(len(given), len(texts)):
        return None
    return [
        re.escape(scalar(table(volume).get("name"))) or rf"\S+_{re.escape(key)}"
        for document in documents
        for key, volume in table(document.get("volumes")).items()
        if table(volume).get("external") is not True
    ]


READERS: dict[str, Program] = {"docker-compose podman-compose": _compose}
