"""Commands that print their environment, or the login that they were given."""

from __future__ import annotations

import re
from collections.abc import Callable

from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.secrets import Exposure


def _env(call: Call) -> list[Exposure]:
    options = Options(call.arguments, "-u -C -S --unset --chdir --split-string", in_order=True)
    if options.has("-i --ignore-environment -S --split-string --help --version"):
        return []
    if not all("=" in word for word in options.operands):
        return []
    state = call.with_variables(dict(word.partition("=")[::2] for word in options.operands))
    for name in options.values("-u --unset"):
        state = state.assign(name)
    return call.secrets.in_environment(state)


def _printenv(call: Call) -> list[Exposure]:
    return call.secrets.in_environment(call.state, Options(call.arguments).operands or None)


def _declare(call: Call) -> list[Exposure]:
    options = Options(call.arguments)
    if options.has("-f -F") or (options.operands and not options.has("-p")):
        return []
    if options.operands:
        return [
            each
            for name in options.operands
            for each in call.secrets.in_text(f"{name}={call.state.get(name)}")
        ]
    return call.secrets.in_environment(call.state)


def _set(call: Call) -> list[Exposure]:
    return [] if call.arguments else call.secrets.in_environment(call.state)


def _envsubst(call: Call) -> list[Exposure]:
    names = re.findall(r"\$\{?(\w+)", " ".join(call.arguments) or call.contents(call.stdin or ""))
    return call.secrets.in_environment(call.state, dict.fromkeys(names))


def _curl(call: Call) -> list[Exposure]:
    """Verbose, it prints the headers that it sends."""
    is_verbose = any(re.fullmatch(r"-[sSLkfiI]*v[vsSLkfiI]*|--verbose", word) for word in call.arguments)
    headers = Options(call.arguments, "-H --header").values("-H --header") if is_verbose else []
    return call.secrets.in_text("\n".join(f"> {header}" for header in headers))


def _compose(call: Call) -> list[Exposure]:
    """`config` prints the project's settings with the values from `.env` filled in."""
    options = Options(call.arguments, "-f --file -p --project-name --profile --env-file -o --output --format")
    is_brief = options.has("-q --quiet --services --volumes --images --profiles --no-interpolate -o --output")
    if options.operands[:2] not in (["compose", "config"], ["config"]) or is_brief:
        return []
    if call.name != "docker-compose" and options.operands[0] != "compose":
        return []
    usual = [f"{start}compose.{end}" for start in ("", "docker-") for end in ("yaml", "yml")]
    text = "".join(
        call.facts.read_text(call.path(name)) or "" for name in options.values("-f --file") or usual
    )
    used = call.secrets.in_environment(call.state, dict.fromkeys(re.findall(r"\$\{?(\w+)", text)))
    return used + (call.secrets.in_files(call.path(".env")) if "env_file" in text else [])


LISTINGS: dict[str, Callable[[Call], list[Exposure]]] = {
    "env": _env,
    "printenv": _printenv,
    **dict.fromkeys(("export", "declare", "typeset"), _declare),
    "set": _set,
    "envsubst": _envsubst,
    "curl": _curl,
    **dict.fromkeys(("docker", "podman", "docker-compose"), _compose),
}
