"""mise's tasks, from its TOML files and its folders of scripts."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from gatepost.effects.engine.dotenv import with_dotenv, with_settings
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.recipes.documents import Table, from_toml, items, scalar, table
from gatepost.effects.handlers.recipes.session import Recipes
from gatepost.effects.shell.state import State, absolute
from gatepost.effects.shell.values import is_known, unknown

VALUE_OPTIONS = "-C -E -j -o -s -t --cd --env --jobs --output --shell --tool"
# The later outrank the earlier.
_CONFIGS = (
    """.config/mise/config .config/mise .mise/config mise/config .mise mise .mise.local mise.local""".split()
)
_TASK_FOLDERS = ("mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks")
_HEADER = re.compile(r"(?m)^(?:#|//) ?(?:MISE|\[MISE\]|mise) (.*)")
_TAG = re.compile(r"(?s)\{\{-?(.*?)-?\}\}|\{%.*?%\}|\{#.*?#\}")


class _Task(NamedTuple):
    root: str
    settings: Table
    script: str = ""  # its path, if it is a file


def read_mise(recipes: Recipes, rest: list[str]) -> bool:
    options = Options(rest, VALUE_OPTIONS, in_order=True)
    if options.has("-n --dry-run -h --help"):
        return True
    tasks = _Tasks(recipes, recipes.call.path(options.value("-C --cd", ".")), options.value("-E --env"))
    groups: list[list[str]] = [[]]
    for word in options.operands or ["default"]:
        if word == ":::":
            groups.append([])
        elif word != "--":
            groups[-1].append(word)
    results = [tasks.run(words[0], words[1:]) for words in groups if words]
    return all(results)


class _Tasks:
    def __init__(self, recipes: Recipes, directory: str, profile: str) -> None:
        self._recipes, self._call = recipes, recipes.call
        self._tasks: dict[str, _Task] = {}
        self._scripts: dict[str, tuple[str, str]] = {}  # root and path. Each is read only if it runs
        self._variables: dict[str, str] = {}
        self._done: set[tuple[str, ...]] = set()
        self._state = recipes.call.state
        profile = profile or recipes.variable("MISE_ENV") or ""
        for root in reversed(list(recipes.upward(directory))):
            folders: list[str] = list(_TASK_FOLDERS)
            for name in (*_CONFIGS, *[f"mise.{profile}"] * bool(profile)):
                config = self._toml(f"{root}/{name}.toml")
                self._define(root, table(config.get("tasks")))
                for key, value in table(config.get("vars")).items():
                    self._variables[key] = self._render(scalar(value), root, self._state, [])
                for section in items(config.get("env")):
                    self._state = self._with(table(section), root, self._state)
                folders = (
                    list(map(scalar, items(table(config.get("task_config")).get("includes")))) or folders
                )
            for folder in folders:
                self._add_folder(root, absolute(folder, root))

    def _toml(self, path: str) -> Table:
        text = self._recipes.text(path) if self._call.overlay.exists(path) else None
        self._recipes.spend(len(text or "") // 64)
        if (document := from_toml(text or "")) is None:
            self._recipes.unread(f"{posixpath.basename(path)} is not valid TOML")
        return document or {}

    def _define(self, root: str, tasks: Table) -> None:
        for name, task in tasks.items():
            self._tasks[name] = _Task(root, table(task) if isinstance(task, dict) else {"run": task})

    def _add_folder(self, root: str, folder: str) -> None:
        overlay = self._call.overlay
        if folder.endswith(".toml"):
            self._define(root, self._toml(folder))
        elif overlay.is_directory(folder) or overlay.texts.has_below(folder):
            for path in (*self._call.facts.matches(f"{folder}/**/*"), *overlay.texts.covered_by(folder)):
                name = path[len(folder) + 1 :].replace("/", ":").removesuffix(":_default")
                if not overlay.is_directory(path):
                    self._scripts[name] = self._scripts[posixpath.splitext(name)[0]] = (root, path)

    def _with(self, section: Table, root: str, state: State) -> State:
        files = [scalar(table(each).get("path", each)) for each in items(table(section.get("_")).get("file"))]
        paths = [absolute(self._render(each, root, state, []), root) for each in reversed(files)]
        state = with_dotenv(self._call, paths, state, overrides=True)
        for name, value in section.items():
            if name != "_":
                text = self._render(scalar(table(value).get("value", value)), root, state, [])
                state = with_settings(self._call, {name: text}, state, "mise's settings")
        return state

    def _matching(self, pattern: str) -> Iterator[tuple[str, _Task]]:
        self._recipes.spend(1 + (len(self._tasks) + len(self._scripts)) // 4)
        for name, task in self._tasks.items():
            if fnmatchcase(name, pattern) or pattern in items(task.settings.get("alias")):
                yield name, task
        for name, (root, path) in self._scripts.items():
            if fnmatchcase(name, pattern):
                header = from_toml("\n".join(_HEADER.findall(self._recipes.text(path) or "")))
                yield path, _Task(root, header or {}, path)

    def run(self, pattern: str, arguments: list[str]) -> bool:
        found = list(self._matching(pattern))
        for name, task in found:
            if (name, *arguments) not in self._done:
                self._done.add((name, *arguments))
                self._run(task, arguments)
        return bool(found)

    def _depend(self, entries: object) -> None:
        for entry in items(entries):
            lines = (
                [*items(entry.get("task")), *items(entry.get("tasks"))]
                if isinstance(entry, dict)
                else [entry]
            )
            for line in lines:
                words = [
                    word for word in " ".join(map(scalar, items(line))).split() if not re.match(r"\w+=", word)
                ]
                if words and not self.run(words[0], words[1:]):
                    self._recipes.is_vague = True

    def _run(self, task: _Task, arguments: list[str]) -> None:
        root, settings, script = task
        self._depend(settings.get("depends"))
        own = {"MISE_PROJECT_ROOT": root, "MISE_CONFIG_ROOT": root, "MISE_ORIGINAL_CWD": self._call.state.cwd}
        state = self._with(own | table(settings.get("env")), root, self._state)
        folder = self._render(scalar(settings.get("dir", ".")), root, state, [])
        state = state._replace(cwd=self._call.moved_to(absolute(self._call.with_home(folder), root)).cwd)
        if "file" in settings:
            script = absolute(self._render(scalar(settings["file"]), root, state, []), root)
        if script:
            self._recipes.run_file(script, state, arguments)
        entries = items(settings.get("run"))
        for number, entry in enumerate(entries, 1):
            if isinstance(entry, dict):
                self._depend(entry)
                continue
            source, left = scalar(entry), list(arguments)
            code = self._render(source, root, state, left).strip()
            if code.startswith("#!"):
                self._recipes.run_with(
                    code[2:].partition("\n")[0].split(), code, source, state, ["sh", *left]
                )
                continue
            if number == len(entries) and "usage" not in settings:
                code = " ".join([code, *(shlex.quote(word) if is_known(word) else word for word in left)])
            self._recipes.run_with(scalar(settings.get("shell", "sh -e")).split(), code, source, state)
        self._depend(settings.get("depends_post"))

    def _render(self, text: str, root: str, state: State, arguments: list[str]) -> str:
        """Both branches of a condition stay in the text. An `arg()` takes the first of `arguments` away."""

        def value(tag: re.Match[str]) -> str:
            if tag[1] is None:
                return ""
            name = tag[1].partition("|")[0].strip()
            options = dict(each[::2] for each in re.findall(r"""(\w+)\s*=\s*(["'])(.*?)\2""", tag[1]))
            found = options.get("default", options.get("value"))
            if name in ("config_root", "cwd"):
                found = root if name == "config_root" else self._call.state.cwd
            elif name.startswith("vars."):
                found = self._variables.get(name[5:], found)
            elif name.startswith(("env.", "get_env(")):
                found = self._recipes.variable(options.get("name", name[4:]), state) or found
            elif name.startswith("exec("):
                found = self._recipes.output(options.get("command", ""), tag[0], state._replace(cwd=root))
            elif name.startswith("arg(") and arguments:
                found = arguments.pop(0)
            self._recipes.spend(1 + len(found or "") // 256)
            return unknown(tag[0]) if found is None else found

        return _TAG.sub(value, text)
