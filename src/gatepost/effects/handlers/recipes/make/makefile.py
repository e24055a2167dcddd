"""Reads a Makefile's lines into variables and rules."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from gatepost.core.paths import is_glob
from gatepost.effects.engine.dotenv import without_secrets
from gatepost.effects.handlers.recipes.make import syntax
from gatepost.effects.handlers.recipes.make.variables import Variable, Variables
from gatepost.effects.handlers.recipes.session import Recipes
from gatepost.effects.shell.state import State
from gatepost.effects.shell.values import is_known

_CONDITIONALS = ("ifeq", "ifneq", "ifdef", "ifndef")
_FIRST_WORD = re.compile(r"([a-z-]+)(?:\s+(?![\s]|[:+?!]*=|:)|$|(?<=eq)(?=\())")
_MODIFIERS = re.compile(r"(?:(?:export|override|private)\s+)*")
_DEFINE = re.compile(r"((?:(?:export|override|private)\s+)*)define\s+([^=]*?)\s*([:+?!]*=)?\s*$")
_SUFFIX_RULE = re.compile(r"(\.[a-z]\w{0,3})(\.[a-z]\w{0,3})")
_DOTENV = re.compile(r"(^|/)\.env[^/]*$|\.env$")

Assignment = tuple[str, str, str]  # as `syntax.assignment_in` gives it


@dataclass(eq=False)
class Rule:
    targets: list[str]
    prerequisites: list[str]
    is_double: bool = False
    pattern: str = ""  # of a static pattern rule
    lines: list[str] = field(default_factory=list)


@dataclass
class _Conditional:
    is_active: bool
    is_over: bool  # a branch was taken, or the whole of it is skipped
    is_known: bool


class Makefile:
    def __init__(self, recipes: Recipes, state: State, include_folders: Sequence[str]) -> None:
        self._recipes, self._state, self._folders = recipes, state, include_folders
        self.variables = Variables(recipes, state, self.read)
        self.rules: dict[str, list[Rule]] = {}
        self.patterns: list[Rule] = []
        self.settings: dict[str, list[Assignment]] = {}  # for a target or a pattern
        self.files: list[str] = []  # also those that are missing, and that a rule may make
        self._including: list[str] = []

    def load(self, name: str, text: str) -> None:
        self.files.append(name)
        self.variables.assign("MAKEFILE_LIST", "+=", name)
        self._including.append(name)
        self.read(text)
        self._including.pop()

    def read(self, text: str) -> None:
        lines, rule = syntax.logical_lines(text), None
        conditionals: list[_Conditional] = []
        for whole in lines:
            self._recipes.spend()
            is_active = not conditionals or conditionals[-1].is_active
            prefix = self.variables.globals.get(".RECIPEPREFIX", Variable("")).text[:1] or "\t"
            if rule and whole.startswith(prefix):
                rule.lines += [whole[1:].replace(f"\n{prefix}", "\n")] * is_active
                continue
            line = syntax.without_comment(syntax.joined(whole)).lstrip()
            word = _FIRST_WORD.match(line)
            keyword, rest = (word[1], line[word.end() :]) if word else ("", line)
            if not line:
                continue
            if keyword in (*_CONDITIONALS, "else", "endif"):
                self._branch(conditionals, keyword, rest.strip())
            elif word and (define := _DEFINE.match(line)):
                body = _definition(lines)
                if is_active:
                    self.assign((define[1] + define[2], define[3] or "=", body))
            elif is_active:
                rule = self._statement(keyword, rest, line, whole)
            elif not all(each.is_known for each in conditionals) and (skipped := syntax.assignment_in(line)):
                self.variables.perhaps_set.update(skipped[0].split()[-1:])

    def assign(self, assignment: Assignment, into: dict[str, Variable] | None = None) -> None:
        left, operator, value = assignment
        name = _MODIFIERS.sub("", left, count=1)
        modifiers = left.removesuffix(name).split()
        name = self.variables.expand(name).strip()
        if self._including and _DOTENV.search(self._including[-1]):
            value = without_secrets(name, value)
        self.variables.assign(name, operator, value, "override" if "override" in modifiers else "file", into)
        if "export" in modifiers:
            self.variables.exports[name] = True

    def _branch(self, conditionals: list[_Conditional], keyword: str, rest: str) -> None:
        if keyword in _CONDITIONALS:
            is_skipped = bool(conditionals) and not conditionals[-1].is_active
            conditionals.append(_Conditional(False, is_skipped, True))
        elif keyword == "endif" or not conditionals:
            del conditionals[-1:]
            return
        elif word := _FIRST_WORD.match(rest):
            keyword, rest = word[1], rest[word.end() :]
        current = conditionals[-1]
        current.is_active = not current.is_over and (
            keyword not in _CONDITIONALS or self._holds(keyword, rest, current)
        )
        current.is_over = current.is_over or current.is_active

    def _holds(self, keyword: str, text: str, conditional: _Conditional) -> bool:
        variables = self.variables
        if keyword.endswith("def"):
            name = variables.expand(text).strip()
            variable = variables.find(name)
            left, right = variable.text if variable else variables.value(name), ""
        elif text.startswith("("):
            left, right = (
                variables.expand(each.strip())
                for each in syntax.arguments_of(text[1 : syntax.closing(text, 0)], 2)
            )
        else:
            quoted = [double or single for double, single in re.findall(r""""([^"]*)"|'([^']*)'""", text)]
            left, right = map(variables.expand, [*quoted, "", ""][:2])
        conditional.is_known = conditional.is_known and is_known(left + right)
        return variables.are_equal(left, right) == (keyword in ("ifeq", "ifndef"))

    def _statement(self, keyword: str, rest: str, line: str, whole: str) -> Rule | None:
        variables = self.variables
        if keyword in ("include", "-include", "sinclude"):
            for name in variables.expand(rest).split():
                self._include(name, is_optional=keyword != "include")
        elif assignment := syntax.assignment_in(line):
            self.assign(assignment)
        elif keyword in ("export", "unexport"):
            names = variables.expand(rest)
            variables.exports.update(dict.fromkeys(names.split(), keyword == "export"))
            if not rest.strip() or not is_known(names):
                variables.exports_all = keyword == "export"
        elif keyword == "undefine":
            variables.globals.pop(variables.expand(rest).strip(), None)
        elif keyword != "vpath":
            return self._rule(line, whole)
        return None

    def _include(self, name: str, is_optional: bool) -> None:
        if is_glob(name):
            for each in self.variables.wildcard(name).split():
                if not is_glob(each):
                    self._include(each, is_optional)
            return
        if name in self._including or name.endswith((".d", ".Po", ".Plo")):  # a compiler's list of headers
            return
        name = self._recipes.call.with_home(name)
        places = [name, *(f"{folder}/{name}" for folder in self._folders)]
        if found := self._recipes.first(map(self._state.absolute, places)):
            self.load(name, found[1])
            return
        self.files.append(name)
        if not is_optional or not is_known(name):
            self.variables.is_partial = True

    def _rule(self, line: str, whole: str) -> Rule | None:
        expand = self.variables.expand
        if (colon := syntax.find(line, ":")) < 0:
            line = expand(line).replace("$", "$$")
            if (colon := line.find(":")) < 0:
                return None
        targets = [each.removeprefix("./") for each in expand(line[:colon].removesuffix("&")).split()]
        is_double = line.startswith("::", colon)
        rest = line[colon + 1 + is_double :]
        if assignment := syntax.assignment_in(rest):
            name, operator, value = assignment
            if operator.startswith(":"):
                value = expand(value).replace("$", "$$")
            for target in targets:
                self.settings.setdefault(target, []).append((name, operator, value))
            return None
        rule = Rule(targets, [], is_double)
        if (semicolon := syntax.find(rest, ";")) >= 0:
            # From the whole line, since `#` is the shell's there.
            at = syntax.find(whole, ";")
            rule.lines.append(whole[at + 1 :] if at >= 0 else rest[semicolon + 1 :])
            rest = rest[:semicolon]
        if (second := syntax.find(rest, ":")) >= 0:
            rule.pattern, rest = expand(rest[:second]).strip().removeprefix("./"), rest[second + 1 :]
        rule.prerequisites = expand(rest).replace("|", " | ").split()
        self._add(rule)
        return rule

    def _add(self, rule: Rule) -> None:
        self._recipes.spend(len(rule.targets) // 8)
        if (
            len(rule.targets) == 1
            and not rule.prerequisites
            and (old := _SUFFIX_RULE.fullmatch(rule.targets[0]))
        ):
            self.rules.setdefault(old[0], []).append(rule)
            self.patterns.append(Rule([f"%{old[2]}"], [f"%{old[1]}"], lines=rule.lines))
            return
        if any("%" in target for target in rule.targets):
            self.patterns.append(rule)
            return
        for target in rule.targets:
            self.rules.setdefault(target, []).append(rule)
            if target == ".EXPORT_ALL_VARIABLES":
                self.variables.exports_all = True
            elif (target[:1] != "." or "/" in target) and not self._has_default_goal():
                self.variables.globals[".DEFAULT_GOAL"] = Variable(target)

    def _has_default_goal(self) -> bool:
        return bool(self.variables.globals.get(".DEFAULT_GOAL", Variable("")).text)


def _definition(lines: Iterator[str]) -> str:
    body, depth = [], 1
    for line in lines:
        if not line.startswith("\t"):
            depth += bool(_DEFINE.match(line.strip())) - bool(re.match(r"\s*endef\b", line))
        if not depth:
            break
        body.append(line)
    return "\n".join(body)
