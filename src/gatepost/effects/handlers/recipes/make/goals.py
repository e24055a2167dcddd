"""Walks from a goal through its prerequisites, and hands each recipe to the shell.

Times are not compared, so whatever has a prerequisite counts as out of date.
"""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from gatepost.core.paths import is_glob
from gatepost.effects.handlers.recipes.make.functions import directories, file_names, stem_of
from gatepost.effects.handlers.recipes.make.makefile import Makefile, Rule
from gatepost.effects.handlers.recipes.make.syntax import logical_lines
from gatepost.effects.handlers.recipes.session import Recipes
from gatepost.effects.shell.state import State
from gatepost.effects.shell.values import is_known

MAX_FILES_PER_RULE = 12  # one rule treats all its files alike
_PREFIX = re.compile(r"[\s@+-]*")
_RECURSES = re.compile(r"\$[({]MAKE[)}]")


class _Job(NamedTuple):
    rule: Rule
    prerequisites: list[str]
    stem: str = ""


class Goals:
    def __init__(
        self, recipes: Recipes, makefile: Makefile, state: State, *, rehearses: bool, remakes_all: bool
    ) -> None:
        self._recipes, self._makefile, self._state = recipes, makefile, state
        self._rehearses, self._remakes_all = rehearses, remakes_all
        self._variables = makefile.variables
        self._phony = {name for rule in makefile.rules.get(".PHONY", ()) for name in rule.prerequisites}
        self._patterned = [pattern for pattern in makefile.settings if "%" in pattern]
        self._seen: dict[str, bool] = {}
        self._uses: Counter[Rule] = Counter()

    def make(self, target: str, chain: tuple[Rule, ...] = (), *, is_goal: bool = False) -> bool:
        """False if no rule makes it. `chain` holds the pattern rules that led here."""
        target = target.removeprefix("./")
        if target in self._seen:
            return self._seen[target]
        self._recipes.spend(2 + len(self._makefile.patterns) // 4)
        jobs = self._jobs(target, chain)
        self._seen[target] = bool(jobs)
        if not jobs:
            return False
        patterns = [each for each in self._patterned if stem_of(each, target) is not None]
        with self._variables.scope({}) as own:
            for key in (*patterns, target):
                for assignment in self._makefile.settings.get(key, ()):
                    self._makefile.assign(assignment, own)
            for job in jobs:
                self._do(target, job, chain, is_goal)
        return True

    def _do(self, target: str, job: _Job, chain: tuple[Rule, ...], is_goal: bool) -> None:
        words = job.prerequisites
        if "$" in "".join(words):  # under `.SECONDEXPANSION`
            with self._variables.scope(_automatic(target, [], job.stem)):
                words = self._variables.expand(" ".join(words)).split()
        words = [
            each
            for word in words
            for each in (self._variables.wildcard(word).split() if is_glob(word) else [word])
        ]
        for name in words:
            if name != "|":
                self.make(name, (*chain, job.rule) if job.rule in self._makefile.patterns else ())
        needed = words[: words.index("|")] if "|" in words else words
        is_file = target not in self._phony and not is_goal
        if is_file and not (needed or self._remakes_all or job.rule.is_double) and self._exists(target):
            return
        self._uses[job.rule] += is_file and "." in posixpath.basename(target)
        if job.rule.lines and self._uses[job.rule] <= MAX_FILES_PER_RULE:
            with self._variables.scope(_automatic(target, needed, job.stem)):
                self._run(job.rule.lines)

    def _jobs(self, target: str, chain: tuple[Rule, ...]) -> list[_Job]:
        jobs = []
        for rule in self._makefile.rules.get(target, ()):
            stem = stem_of(rule.pattern, target) or "" if rule.pattern else ""
            jobs.append(
                _Job(
                    rule, [word.replace("%", stem, 1) if stem else word for word in rule.prerequisites], stem
                )
            )
        if jobs and jobs[0].rule.is_double:
            return jobs
        main = next((job for job in reversed(jobs) if job.rule.lines), None)
        if not main and target not in self._phony and is_known(target):
            main = self._implicit(target, chain, has_rule=bool(jobs))
        if not (main := main or next(iter(jobs), None)):
            return []
        ordered = [
            " ".join(job.prerequisites).partition("|")
            for job in [main, *(job for job in jobs if job is not main)]
        ]
        words = [*(needed for needed, _, _ in ordered), "|", *(later for _, _, later in ordered)]
        return [main._replace(prerequisites=" ".join(words).split())]

    def _implicit(self, target: str, chain: tuple[Rule, ...], has_rule: bool) -> _Job | None:
        fitting = sorted(self._fitting(target, chain), key=lambda job: len(job.stem))
        for job in fitting:
            if all(self._is_at_hand(name) for name in job.prerequisites if name != "|"):
                is_for_anything = job.rule.targets == ["%"]
                return None if is_for_anything and (chain or self._exists(target)) else job
        if self._exists(target):
            return None
        # Its source may be made by another pattern, or lie on a search path.
        fallbacks = [job for job in fitting if job.rule.targets != ["%"]]
        if not has_rule and not chain:
            fallbacks += [_Job(rule, []) for rule in self._makefile.rules.get(".DEFAULT", ())]
        return next(iter(fallbacks), None)

    def _fitting(self, target: str, chain: tuple[Rule, ...]) -> Iterator[_Job]:
        folder, slash, name = target.rpartition("/")
        for rule in self._makefile.patterns if len(chain) < 3 else ():
            for pattern in rule.targets if rule.lines and rule not in chain else ():
                start = "" if "/" in pattern else folder + slash
                if stem := stem_of(pattern, name if start else target):
                    needs = [
                        start + word.replace("%", stem, 1) if "%" in word else word
                        for word in rule.prerequisites
                    ]
                    yield _Job(rule, needs, start + stem)

    def _is_at_hand(self, name: str) -> bool:
        return name in self._makefile.rules or "$" in name or self._exists(name)

    def _exists(self, name: str) -> bool:
        return self._recipes.call.overlay.exists(self._state.absolute(name))

    def _run(self, sources: list[str]) -> None:
        variables = self._variables
        commands = []
        for source in sources:
            for line in logical_lines(variables.expand(source)):
                command = _PREFIX.sub("", line, count=1)
                is_forced = "+" in line.removesuffix(command) or _RECURSES.search(source)
                commands += [(command, source)] * bool(command and (is_forced or not self._rehearses))
        if ".ONESHELL" in self._makefile.rules and commands:
            commands = [("\n".join(command for command, _ in commands), "\n".join(sources))]
        shell = f"{variables.value('SHELL')} {variables.value('.SHELLFLAGS')}".split()
        state = variables.state()
        for command, source in commands:
            self._recipes.run_with(shell, command, source, state)


def _automatic(target: str, prerequisites: list[str], stem: str) -> dict[str, str]:
    distinct = " ".join(dict.fromkeys(prerequisites))
    values = {"@": target, "<": "".join(prerequisites[:1]), "^": distinct, "?": distinct}
    values |= {"+": " ".join(prerequisites), "*": stem or posixpath.splitext(target)[0]}
    for name in "@<*":
        values[f"{name}D"] = directories(values[name]).rstrip("/")
        values[f"{name}F"] = file_names(values[name])
    return values
