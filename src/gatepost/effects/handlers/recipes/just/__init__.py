"""just's command line, and the running of its recipes."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping

from gatepost.effects.engine.dotenv import with_dotenv, with_settings
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.recipes.just.syntax import Expression, Justfile, Parser, Recipe
from gatepost.effects.handlers.recipes.just.values import Values
from gatepost.effects.handlers.recipes.session import Recipes
from gatepost.effects.shell.state import State, absolute
from gatepost.effects.shell.values import unknown

VALUE_OPTIONS = """-f -d -E --justfile --working-directory --dotenv-path --dotenv-filename --shell --shell-arg
    --color --set"""
RUNS_NOTHING = """-n -l -s -e -h -V --dry-run --list --show --summary --dump --fmt --init --variables --groups
    --edit --help --version --completions --usage --json"""
_NAMES = ("justfile", "Justfile", ".justfile", "JUSTFILE")
_SYSTEMS = {"windows", "unix", "linux", "macos"}


def read_just(recipes: Recipes) -> bool:
    call = recipes.call
    arguments = list(call.arguments)
    while "--set" in arguments[:-2]:
        at = arguments.index("--set")
        arguments[at : at + 3] = [f"--set={arguments[at + 1]}={arguments[at + 2]}"]
    options = Options(arguments, VALUE_OPTIONS, in_order=True)
    if options.has(RUNS_NOTHING):
        return True
    words, given = list(options.operands), options.values("--set")
    while words and re.match(r"[\w-]+=", words[0]):
        given.append(words.pop(0))
    start = call.state.cwd
    if words and "/" in words[0]:
        folder, _, words[0] = words[0].rpartition("/")
        start, words = call.path(folder), list(filter(None, words))
    if named := options.value("-f --justfile"):
        places = [[call.path(named)]]
    else:
        places = [[f"{folder}/{name}" for name in _NAMES] for folder in recipes.upward(start)]
    for found in filter(None, map(recipes.first, places)):
        module = _Module(recipes, *found, options, dict(word.partition("=")[::2] for word in given))
        if options.has("--evaluate") or module.run_all(words):
            return True
        if not module.is_on("fallback"):
            break
    return False


class _Module:
    def __init__(
        self,
        recipes: Recipes,
        path: str,
        text: str,
        options: Options,
        given: Mapping[str, str],
        outer: State | None = None,
    ) -> None:
        self._recipes, self._options, self._folder = recipes, options, posixpath.dirname(path)
        self._file = Justfile()
        self._load(path, text, {path})
        self._by_name: dict[str, list[Recipe]] = {}
        for recipe in self._file.recipes:
            if _SYSTEMS & recipe.attributes.keys() != {"windows"}:
                self._by_name.setdefault(recipe.name, []).append(recipe)
        self._done: set[tuple[str, ...]] = set()
        folder = absolute(self._setting("working-directory") or ".", self._folder)
        folder = folder if outer else options.value("-d --working-directory", folder)
        cwd = recipes.call.moved_to(folder).cwd
        state = (outer or recipes.call.state)._replace(cwd=cwd).assign("PWD", cwd)
        state = with_dotenv(recipes.call, self._dotenv(cwd), state, overrides=self.is_on("dotenv-override"))
        self._values = Values(recipes, path, self._file.variables, state)
        self._values.known.update(given)
        # All are evaluated, whichever recipe runs.
        values = {name: self._values.variable(name) for name in self._file.variables}
        exported = {name: values[name] for name in (values if self.is_on("export") else self._file.exported)}
        self._state = with_settings(recipes.call, exported, state, "the justfile")

    def _load(self, path: str, text: str, seen: set[str]) -> None:
        """What a file says outranks what it imports."""
        self._recipes.spend(len(text) // 16)
        own, whole, folder = Parser(text).justfile(), self._file, posixpath.dirname(path)
        defined = {recipe.name for recipe in whole.recipes}
        whole.recipes += [recipe for recipe in own.recipes if recipe.name not in defined]
        whole.variables = own.variables | whole.variables
        whole.settings = own.settings | whole.settings
        whole.aliases |= own.aliases
        whole.exported |= own.exported
        whole.modules |= {
            name: absolute(place, folder) if place else "" for name, place in own.modules.items()
        }
        for name in own.imports:
            found = self._recipes.first([absolute(self._recipes.call.with_home(name), folder)])
            if found and found[0] not in seen:
                seen.add(found[0])
                self._load(*found, seen)

    def _setting(self, name: str) -> str:
        return "".join(self._file.settings.get(name, [])[:1])

    def is_on(self, setting: str) -> bool:
        return self._setting(setting) == "true"

    def _dotenv(self, cwd: str) -> list[str]:
        if self._options.has("--no-dotenv"):
            return []
        if path := self._options.value("-E --dotenv-path", self._setting("dotenv-path")):
            return [path]
        name = self._options.value("--dotenv-filename", self._setting("dotenv-filename"))
        if not (name or any(self.is_on(f"dotenv-{each}") for each in ("load", "required", "override"))):
            return []
        paths = (f"{folder}/{name or '.env'}" for folder in self._recipes.upward(cwd))
        return list(filter(self._recipes.call.overlay.exists, paths))[:1]

    def run_all(self, words: list[str]) -> bool:
        """Each recipe takes as many of the following words as it has parameters."""
        if not words:
            marked = [each for each in self._file.recipes if "default" in each.attributes]
            words = [each.name for each in (marked or self._file.recipes)[:1]]
        while words:
            name, *words = [*self._file.aliases.get(words[0], words[0]).split("::"), *words[1:]]
            if name in self._file.modules and name not in self._by_name:
                return bool((module := self._module(name)) and module.run_all(words))
            if name not in self._by_name:
                return False
            parameters = self._by_name[name][0].parameters
            count = len(words) if any(each.is_variadic for each in parameters) else len(parameters)
            arguments, words = words[:count], words[count:]
            if (name, *arguments) not in self._done:
                self._done.add((name, *arguments))
                for recipe in self._by_name[name]:
                    self._run(recipe, arguments)
        return True

    def _module(self, name: str) -> _Module | None:
        place = self._file.modules[name] or f"{self._folder}/{name}"
        found = self._recipes.first(
            [f"{place}.just", place, *(f"{place}/{each}" for each in ("mod.just", *_NAMES))]
        )
        return _Module(self._recipes, *found, self._options, {}, self._state) if found else None

    def _run(self, recipe: Recipe, arguments: list[str]) -> None:
        own: dict[str, str] = {}
        positional = list(arguments)
        for number, parameter in enumerate(recipe.parameters):
            if given := arguments[number : None if parameter.is_variadic else number + 1]:
                own[parameter.name] = " ".join(given)
            elif parameter.default:
                own[parameter.name] = self._values.of(parameter.default, own)
                positional.append(own[parameter.name])
            else:
                own[parameter.name] = "" if parameter.is_variadic else unknown(parameter.name)
        self._depend(recipe.before, own)
        state = self._state_for(recipe, own)
        has_positions = self.is_on("positional-arguments") or "positional-arguments" in recipe.attributes
        self._body(recipe, own, state, [recipe.name, *positional * has_positions])
        self._depend(recipe.after, own)

    def _depend(self, dependencies: list[Expression], own: Mapping[str, str]) -> None:
        for _, name, parts in () if self._options.has("--no-deps") else dependencies:
            if not self.run_all([name, *(self._values.of(each, own) for each in parts)]):
                self._recipes.is_vague = True

    def _state_for(self, recipe: Recipe, own: Mapping[str, str]) -> State:
        call, cwd = self._recipes.call, self._state.cwd
        if "no-cd" in recipe.attributes:
            cwd = call.state.cwd
        for folder in recipe.attributes.get("working-directory", []):
            cwd = call.moved_to(absolute(folder, cwd)).cwd
        names = [each.name for each in recipe.parameters if each.is_exported or self.is_on("export")]
        pairs = recipe.attributes.get("env", [])
        variables = {name: own[name] for name in names} | dict(zip(pairs[::2], pairs[1::2], strict=False))
        return call.with_variables(variables, self._state._replace(cwd=cwd))

    def _body(self, recipe: Recipe, own: Mapping[str, str], state: State, arguments: list[str]) -> None:
        settings, run = self._file.settings, self._recipes.run_with
        if recipe.body.startswith("#!"):
            code = self._values.filled(recipe.body, own)
            run(code[2:].partition("\n")[0].split(), code, recipe.body, state, arguments)
        elif "script" in recipe.attributes:
            interpreter = recipe.attributes["script"] or settings.get("script-interpreter", ["sh", "-eu"])
            run(interpreter, self._values.filled(recipe.body, own), recipe.body, state, arguments)
        else:
            for source in re.split(r"(?<!\\)\n", recipe.body):
                line = self._values.filled(re.sub(r"\\\n\s*", "", source).lstrip("@-"), own)
                run(settings.get("shell", []), line, source, state, arguments)
