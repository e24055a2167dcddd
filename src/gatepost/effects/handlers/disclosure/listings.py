"""Commands that print their environment, or the logins and files that they have at hand."""

from __future__ import annotations

import re
from collections.abc import Callable

from gatepost.core.facts import FactsUnavailable
from gatepost.core.paths import is_glob
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.secrets import Exposure
from gatepost.effects.handlers.git.context import Git

_MOST_COMMITS = 20
_NO_PATCH = "--stat --shortstat --numstat --name-only --name-status --quiet --check -s --no-patch --summary"
_SHOWS_ADDRESSES = re.compile(
    r"remote (?:-v|--verbose|get-url|show \w)"
    r"|config (?:--\w+ )*(?:-l|--list|list|(?:get )?remote\.\S*url)$"
)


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


def _ps(call: Call) -> list[Exposure]:
    """BSD's `e` adds each process's environment."""
    letters = "".join(call.arguments[:1])
    return call.secrets.in_environment(call.state) if re.fullmatch(r"[auxwf]*e[auxwf]*", letters) else []


def _docker(call: Call) -> list[Exposure]:
    """`compose config` fills the settings in, and `env` in a container lists what that was given."""
    options = Options(call.arguments, "-f --file -p --project-name --profile --env-file -e --env -o --output")
    words = ["compose"] * (call.name == "docker-compose") + options.operands
    lists = words[-1:] in (["env"], ["printenv"]) and not {"run", "exec"}.isdisjoint(words[:2])
    is_brief = options.has("-q --quiet --services --volumes --images --profiles --no-interpolate -o --output")
    if not lists and (words[:2] != ["compose", "config"] or is_brief):
        return []
    files, names, text = options.values("--env-file"), options.values("-e --env"), ""
    if words[0] == "compose":
        usual = [f"{start}compose.{end}" for start in ("", "docker-") for end in ("yaml", "yml")]
        text = "".join(
            call.facts.read_text(call.path(name)) or "" for name in options.values("-f --file") or usual
        )
        files = (files or [".env"]) * ("env_file" in text)
    given = call.secrets.in_environment(call.state, dict.fromkeys(names + re.findall(r"\$\{?(\w+)", text)))
    return given + [each for file in files for each in call.secrets.in_files(call.path(file))]


def _git(call: Call) -> list[Exposure]:
    """A remote's address may hold a token, and a patch a live value."""
    options = Options(call.arguments, "-C -c", in_order=True)
    name, *rest = options.operands or [""]
    git = Git(call, options, rest)
    if _SHOWS_ADDRESSES.match(" ".join([name, *rest])) and git.repository:
        found = call.secrets.in_files(f"{git.repository.common_dir}/config")
        return [each.after("\n".join(re.findall(r"(?m)^\s*\w*url\b.*", each.text))) for each in found]
    own = git.options("-n --max-count -U -S -G --author --grep --since --until")
    is_a_patch = own.has("-p --patch") or (name != "log" and not own.has(_NO_PATCH))
    if name not in ("diff", "show", "log") or not is_a_patch:
        return []
    if own.has("--no-index"):
        return [each for path in own.operands for each in call.secrets.in_files(git.path(path))]
    return _in_patch(git, name, own) if call.facts.credentials else []


def _in_patch(git: Git, name: str, options: Options) -> list[Exposure]:
    """Asks git the same, with none of the options that could write or run something."""
    count = next((word for word in git.arguments if re.fullmatch(r"-\d\d?", word)), f"-{_MOST_COMMITS}")
    query = [name, "-p", *[count] * (name == "log"), *["--cached"] * options.has("--cached --staged")]
    paths = [word for word in options.operands if is_glob(word) or git.call.overlay.exists(git.path(word))]
    revisions = [word for word in options.operands[: options.dashes] if word not in paths and word[:1] != "-"]
    try:
        return git.call.secrets.in_output(git.ask(*query, *revisions, "--", *map(git.path, paths)) or "")
    except FactsUnavailable:
        return []


LISTINGS: dict[str, Callable[[Call], list[Exposure]]] = {
    "env": _env,
    "printenv": _printenv,
    **dict.fromkeys(("export", "declare", "typeset"), _declare),
    "set": _set,
    "envsubst": _envsubst,
    "curl": _curl,
    **dict.fromkeys(("docker", "podman", "docker-compose"), _docker),
    "git": _git,
    "ps": _ps,
}
