"""npm, pnpm and yarn, the scripts in package.json, and the small runners that such scripts use."""

from __future__ import annotations

import json
import posixpath
from itertools import takewhile

from gatepost.core.action import Kind
from gatepost.core.paths import and_above, covers, normal
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.dotenv import with_dotenv
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.vocabulary import kind_of, words_of
from gatepost.effects.handlers.builders.runners import run_command
from gatepost.effects.handlers.builders.verbs import note
from gatepost.effects.handlers.general.subcommands import is_rehearsal
from gatepost.effects.handlers.general.task_names import read_task
from gatepost.effects.handlers.wrappers import run_with_assignments
from gatepost.effects.shell.values import is_known, show

_DIRECTORY = "--prefix -C --dir --cwd"
_WORKSPACE = "--workspace --filter -F"
_VALUE_OPTIONS = (
    f"{_DIRECTORY} {_WORKSPACE} --registry --loglevel --userconfig --cache --otp --tag --reporter"
)
_WORKSPACE_FOLDERS = ("packages", "apps", "services", "libs")
_DEFINED = " defines "  # in a note's key, between a manifest and a script's name
_OWN_COMMANDS = frozenset(
    """install i ci add remove rm un uninstall unlink link ln update up upgrade prune dedupe audit outdated
    list ls why info view pack init create config set get cache store rebuild import patch patch-commit fetch
    patch-remove version env setup global bin root licenses plugin workspaces deploy publish unpublish
    deprecate owner access token team dist-tag tag login logout whoami npm help autoclean""".split()
)


def run_package_script(call: Call, name: str, arguments: list[str], directory: str = ".") -> bool:
    """Runs the script with its `pre` and `post` scripts. False if package.json has none of that name."""
    path, notes = _manifest(call, directory), call.overlay.notes
    defined = _defined_by_the_line(call, path)
    found: list[str] = []

    def read(text: str) -> None:
        scripts, outer = _scripts_in(text) | defined, notes.get(path)
        found.extend(each for each in scripts if each == name or ("*" in name and covers(name, each)))
        # A script may name others, and `call.script` does not enter a file twice.
        notes[path] = text
        try:
            for each in found:
                for step, extra in ((f"pre{each}", []), (each, arguments), (f"post{each}", [])):
                    if step in scripts:
                        _run_once(call, f"{path}#{step}", scripts[step], extra)
        finally:
            if outer is None:
                del notes[path]

    if path in notes:
        read(notes[path])
    else:
        call.script(path, read)
    if defined and not found:  # the line has also made the manifest
        read("")
    return bool(found)


def defines_scripts(call: Call, rest: list[str]) -> None:
    """`pkg set scripts.NAME=LINE`, which the same line may go on to run."""
    call.add(Kind.RUN, call.name)
    options = Options(rest, f"{_VALUE_OPTIONS} -w")
    for path in (_manifest(call, each) for each in _directories(call, options)):
        for field, _, line in (word.partition("=") for word in options.operands):
            if field.startswith(("scripts.", "scripts[")):
                name = field.removeprefix("scripts").strip(".[]")
                call.overlay.notes[f"{path}{_DEFINED}{name}"] = line
                call.overlay.written.add(path)


def _defined_by_the_line(call: Call, path: str) -> dict[str, str]:
    prefix, notes = path + _DEFINED, call.overlay.notes
    return {key.removeprefix(prefix): line for key, line in notes.items() if key.startswith(prefix)}


def _run_once(call: Call, key: str, line: str, arguments: list[str]) -> None:
    notes = call.overlay.notes
    if key not in notes:
        notes[key] = line
        try:
            state = call.moved_to(posixpath.dirname(key.partition("package.json#")[0]))
            call.relayed.append(call.shell(line + ' "$@"' * bool(arguments), ["sh", *arguments], state))
        finally:
            del notes[key]


def _manifest(call: Call, directory: str) -> str:
    """The nearest one, from `directory` upward."""
    start = normal(call.path(directory))
    for folder in takewhile(lambda each: is_known(each) and each != call.facts.home, and_above(start)):
        if call.overlay.exists(f"{folder}/package.json"):
            return f"{folder}/package.json"
    return f"{start}/package.json"


def _scripts_in(text: str) -> dict[str, str]:
    try:
        return {name: line for name, line in json.loads(text)["scripts"].items() if isinstance(line, str)}
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}


def _directories(call: Call, options: Options) -> list[str]:
    root = options.value(_DIRECTORY, ".")
    names = options.values(f"{_WORKSPACE} -w") or ["*"] * options.has("-r --recursive --workspaces")
    if not names:
        return [root]
    folders = [
        *names,
        *(f"{each}/{name.rpartition('/')[2]}" for each in _WORKSPACE_FOLDERS for name in names),
    ]
    patterns = [normal(call.path(f"{root}/{folder}/package.json")) for folder in folders]
    known = [pattern for pattern in patterns if call.is_local and is_known(pattern)]
    return [posixpath.dirname(path) for pattern in known for path in call.facts.matches(pattern)]


def run(call: Call, rest: list[str]) -> str | None:
    """npm keeps the options before `--` for itself. The others pass them on, and also run programs."""
    is_npm = call.name == "npm"
    options = Options(rest, _VALUE_OPTIONS + " -w" * is_npm, in_order=not is_npm)
    call.add(Kind.RUN, call.name)
    if not options.operands:
        return None
    name, *arguments = options.operands
    arguments = arguments[arguments[:1] == ["--"] :]
    if not is_known(name):
        call.not_understood("the script's name is computed", show(name))
    elif not sum(run_package_script(call, name, arguments, each) for each in _directories(call, options)):
        if not is_npm and ((arguments and call.has_handler(name)) or not _is_a_task(name)):
            return call.run([name, *arguments], call.moved_to(options.value(_DIRECTORY, ".")))
        read_task(call, name)
    return None


def _is_a_task(name: str) -> bool:
    return name == "release" or ":" in name or kind_of(words_of(name)) is not None


def npm(call: Call, *, program: Program) -> str | None:
    words = Options(call.arguments, f"{_VALUE_OPTIONS} -w", in_order=True).operands
    if words[:1] in (["test"], ["t"], ["start"], ["stop"], ["restart"]):
        return run(call, list(call.arguments))
    return program(call)


def pnpm_or_yarn(call: Call, *, program: Program) -> str | None:
    """A word that is none of its own commands is a script's name or a program's."""
    word = "".join(Options(call.arguments, _VALUE_OPTIONS, in_order=True).operands[:1])
    is_own = word in _OWN_COMMANDS and (call.name, word) != ("yarn", "deploy")
    return program(call) if is_own else run(call, list(call.arguments))


def yarn_workspace(call: Call, rest: list[str]) -> str:
    return call.run(["yarn", "--workspace", *rest] if len(rest) > 1 else [])


def yarn_foreach(call: Call, rest: list[str]) -> str:
    words = Options(rest, "-j --jobs --from --include --exclude", in_order=True).operands
    return call.run(["yarn", "--recursive", *words])


def corepack(call: Call) -> str:
    name = "".join(call.arguments[:1]).partition("@")[0]
    return call.run([name, *call.arguments[1:]] if name in ("npm", "npx", "pnpm", "yarn") else [])


def dotenv(call: Call) -> str:
    files = "-e -f --file --env-file"
    options = Options(call.arguments, f"{files} -v -fk", in_order=True)
    paths, words = options.values(files), options.operands
    if words[:1] == ["run"]:
        options = Options(words[1:], f"{files} --env", in_order=True)
        paths, words = paths + options.values(files), options.operands
    elif words[:1] in (["get"], ["set"], ["list"], ["unset"], ["keypair"]):
        if call.name == "dotenvx" and words[0] in ("get", "keypair") and not is_rehearsal(words):
            note(call, Kind.SECRET)  # it decrypts
        return call.unknown_output()
    if options.has("-c"):  # the stage, if any, stands before the dashes
        stage = words[0] if words[1:2] == ["--"] else ""
        paths += [f".env.{stage}.local", ".env.local", f".env.{stage}", ".env"]
    overrides = call.name == "env-cmd" or options.has("-o --override --overload")
    state = with_dotenv(call, paths or [".env"], overrides=overrides)
    return run_command(call, words[words.index("--") + 1 :] if "--" in words[:2] else words, state)


def concurrently(call: Call) -> None:
    for line in Options(call.arguments, "-n -c -p -s -m --names --prefix --prefix-colors --success").operands:
        call.shell(f"npm run '{line[4:]}'" if line.startswith("npm:") else line)


def run_all(call: Call) -> None:
    for task in Options(call.arguments).operands:
        run(call, ["--", *task.split()])


def nodemon(call: Call) -> None:
    options = Options(call.arguments, "-x --exec -w --watch -e --ext -i --ignore")
    call.shell(" ".join([options.value("-x --exec", "node"), *options.operands]))


def each_a_task(call: Call, rest: list[str]) -> None:
    options = Options(rest, "--filter -F --scope -t --target --targets -p --projects")
    for name in options.values("-t --target --targets") or options.operands[: options.dashes]:
        read_task(call, name)


def with_assignments(call: Call) -> str | None:
    return run_with_assignments(call, list(call.arguments))


def runs_as_a_line(call: Call) -> str | None:
    return call.shell(" ".join(call.arguments))
