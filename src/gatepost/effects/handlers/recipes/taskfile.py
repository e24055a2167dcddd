"""Task's command line, and its Taskfiles."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gatepost.core.paths import normal
from gatepost.effects.engine.dotenv import read_dotenv, with_settings
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.recipes.documents import Table, from_yaml, items, scalar, table
from gatepost.effects.handlers.recipes.session import Recipes
from gatepost.effects.handlers.recipes.templates import Template
from gatepost.effects.shell.state import State, absolute
from gatepost.effects.shell.values import is_known, unknown

VALUE_OPTIONS = "-d -t -o -C -I --dir --taskfile --output --concurrency --interval --sort"
RUNS_NOTHING = "-n -l -a -i -h --dry --list --list-all --summary --status --init --help --version"
_NAMES = [
    f"{name}{kind}.{end}"
    for kind in ("", ".dist")
    for end in ("yml", "yaml")
    for name in ("Taskfile", "taskfile")
]
_MAX_INCLUDE_DEPTH = 6


class _File(NamedTuple):
    path: str
    document: Table
    directory: str  # where its tasks run
    namespace: str = ""  # with its colon
    parents: tuple[_File, ...] = ()
    given: Mapping[str, object] = {}  # the variables of its include


def read_taskfile(recipes: Recipes) -> bool:
    call = recipes.call
    options = Options(call.arguments, VALUE_OPTIONS)
    if options.has(RUNS_NOTHING):
        return True
    start = call.facts.home if options.has("-g --global") else call.path(options.value("-d --dir", "."))
    named = options.value("-t --taskfile")
    places = [call.path(named)] if named else recipes.upward(start)
    found = recipes.first(path for place in places for path in _paths(place))
    if not found or (document := _parsed(recipes, found[1])) is None:
        return False
    words = options.operands[: options.dashes]
    given = dict(word.partition("=")[::2] for word in words if "=" in word)
    given["CLI_ARGS"] = " ".join(map(_quoted, options.operands[len(words) :]))
    directory = normal(start) if named and options.has("-d --dir") else posixpath.dirname(found[0])
    tasks = _Tasks(recipes, _File(found[0], document, directory), given)
    results = [tasks.run(name, {}) for name in [word for word in words if "=" not in word] or ["default"]]
    return all(results)


def _paths(place: str) -> list[str]:
    return [place] if place.endswith((".yml", ".yaml")) else [f"{place}/{name}" for name in _NAMES]


def _quoted(word: str) -> str:
    return shlex.quote(word) if is_known(word) else word


def _parsed(recipes: Recipes, text: str) -> Table | None:
    recipes.spend(len(text) // 8)
    if (document := from_yaml(text)) is None:
        recipes.unread("its Taskfile is not valid YAML")
    return document


class _Tasks:
    def __init__(self, recipes: Recipes, root: _File, given: Mapping[str, str]) -> None:
        self._recipes, self._call, self._root, self._given = recipes, recipes.call, root, given
        self._done: set[tuple[str, ...]] = set()
        self._included: dict[tuple[str, str, str], _File | None] = {}
        self._dotenv: dict[str, str] = {}
        self._dotenv = self._read_dotenv(
            root.document, self._file_variables(root), self._call.moved_to(root.directory)
        )

    def run(self, name: str, passed: Mapping[str, str]) -> bool:
        key = (name, *(f"{each}={value}" for each, value in passed.items()))
        if key in self._done:
            return True
        found = next(self._find(self._root, name), None)
        if found:
            self._done.add(key)
            self._run(name, *found, passed)
        return bool(found)

    def _find(self, file: _File, name: str) -> Iterator[tuple[_File, Table]]:
        tasks = {
            key: table(task) if isinstance(task, dict) else {"cmds": task}
            for key, task in table(file.document.get("tasks")).items()
        }
        self._recipes.spend(1 + len(tasks) // 4)
        yield from ((file, task) for key, task in tasks.items() if name in (key, *items(task.get("aliases"))))
        for key, task in tasks.items():
            if 0 < key.count("*") < 4 and re.fullmatch(re.escape(key).replace(r"\*", ".*"), name):
                yield file, task
        for key, include in table(file.document.get("includes")).items():
            include = table(include) if isinstance(include, dict) else {"taskfile": include}
            prefixes = (
                [""]
                if include.get("flatten")
                else [f"{each}:" for each in (key, *items(include.get("aliases")))]
            )
            for prefix in prefixes:
                if f"{name}:".startswith(prefix) and (
                    inner := self._include(file, key, include, prefixes[0])
                ):
                    yield from self._find(inner, name[len(prefix) :] or "default")

    def _include(self, file: _File, name: str, include: Table, prefix: str) -> _File | None:
        key = (file.path, file.namespace, name)
        if key not in self._included and len(file.parents) < _MAX_INCLUDE_DEPTH:
            render, folder = (
                Template(self._recipes, self._file_variables(file)).render,
                posixpath.dirname(file.path),
            )
            place = absolute(self._call.with_home(render(scalar(include.get("taskfile")))), folder)
            found = self._recipes.first(_paths(place))
            self._included[key] = None
            if found and (document := _parsed(self._recipes, found[1])):
                directory = (
                    absolute(render(scalar(include["dir"])), folder) if "dir" in include else file.directory
                )
                parents, given = (*file.parents, file), table(include.get("vars"))
                self._included[key] = _File(
                    found[0], document, directory, file.namespace + prefix, parents, given
                )
        return self._included.get(key)

    def _file_variables(self, file: _File) -> dict[str, str]:
        variables = {
            **self._dotenv,
            "ROOT_DIR": self._root.directory,
            "ROOT_TASKFILE": self._root.path,
            "TASK_EXE": "task",
            "TASKFILE": file.path,
            "TASKFILE_DIR": posixpath.dirname(file.path),
            "USER_WORKING_DIR": self._call.state.cwd,
            "TASK_DIR": file.directory,
            **self._given,
        }
        for each in (*file.parents, file):
            state = self._call.moved_to(each.directory)
            for section in (each.given, each.document.get("env"), each.document.get("vars")):
                variables |= self._evaluate(section, variables, state) | dict(self._given)
        return variables

    def _evaluate(self, section: object, variables: Mapping[str, str], state: State) -> dict[str, str]:
        """Each may use those before it."""
        seen, found = dict(variables), {}
        render = Template(self._recipes, seen).render
        for name, value in table(section).items():
            self._recipes.spend()
            if source := scalar(table(value).get("sh")):
                text = self._recipes.output(render(source), source, state)
            elif isinstance(value, list):
                text = " ".join(render(scalar(each)) for each in value)
            else:
                text = unknown("{{." + name + "}}") if isinstance(value, dict) else render(scalar(value))
            seen[name] = found[name] = text
        return found

    def _read_dotenv(self, holder: Table, variables: Mapping[str, str], state: State) -> dict[str, str]:
        found: dict[str, str] = {}
        for path in items(holder.get("dotenv")):
            found = (
                read_dotenv(self._call, Template(self._recipes, variables).render(scalar(path)), state)
                | found
            )
        return found

    def _run(self, name: str, file: _File, task: Table, passed: Mapping[str, str]) -> None:
        if not _runs_here(task):
            return
        variables = self._file_variables(file) | dict(passed) | {"TASK": name}
        variables |= self._evaluate(task.get("vars"), variables, self._call.moved_to(file.directory))
        for required in items(table(task.get("requires")).get("vars")):  # without it, the task does not start
            required = scalar(table(required).get("name", required))
            variables.setdefault(required, unknown("{{." + required + "}}"))
        folder = self._call.with_home(Template(self._recipes, variables).render(scalar(task.get("dir"))))
        state = self._call.moved_to(absolute(folder or ".", file.directory))
        variables["TASK_DIR"] = state.cwd
        environment = dict(self._dotenv)
        for each in (*file.parents, file):
            environment |= self._evaluate(each.document.get("env"), variables, state)
        environment |= self._read_dotenv(task, variables, state)
        environment |= self._evaluate(task.get("env"), variables, state)
        inherited = state.environment()
        own = {each: value for each, value in environment.items() if each not in inherited}
        state = with_settings(self._call, own, state, "the Taskfile")
        steps = [each if isinstance(each, dict) else {"task": each} for each in items(task.get("deps"))]
        for section in ("if", "preconditions", "status", "cmds", "cmd"):
            steps += [each if isinstance(each, dict) else {"cmd": each} for each in items(task.get(section))]
        for step in filter(_runs_here, steps):
            for item in self._rounds(step.get("for"), variables):
                self._step(file, step, environment | variables | item, state)

    def _rounds(self, loop: object, variables: Mapping[str, str]) -> list[dict[str, str]]:
        if loop is None:
            return [{}]
        if isinstance(loop, list):
            return [{"ITEM": Template(self._recipes, variables).render(scalar(each))} for each in loop]
        loop = table(loop)
        text = variables.get(scalar(loop.get("var")), unknown("{{.ITEM}}"))
        return [
            {scalar(loop.get("as", "ITEM")): word} for word in text.split(scalar(loop.get("split")) or None)
        ]

    def _step(self, file: _File, step: Table, variables: Mapping[str, str], state: State) -> None:
        render = Template(self._recipes, variables).render
        if isinstance(deferred := step.get("defer"), dict):
            step = table(deferred)
        if name := render(scalar(step.get("task"))):
            name = name[1:] if name.startswith(":") else file.namespace + name
            if not self.run(name, self._evaluate(step.get("vars"), variables, state)):
                self._recipes.is_vague = True
        for source in (scalar(step.get(key)) for key in ("if", "cmd", "sh", "defer")):
            if source:
                self._recipes.run(f"set -e\n{render(source)}", source, state)


def _runs_here(step: Table) -> bool:
    platforms = items(step.get("platforms"))
    return not platforms or not all(scalar(each).startswith("windows") for each in platforms)
