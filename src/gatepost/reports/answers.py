"""Learns from a person's answers which narrow change would spare them the same question."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import NamedTuple

from gatepost.core.action import Step
from gatepost.core.facts import Facts, FactsUnavailable
from gatepost.core.locations import home_directory
from gatepost.gate.context import GateContext
from gatepost.policy.settings import Policy
from gatepost.policy.zones import OwnFiles
from gatepost.reports.patterns import Choices, Judge, choices_for
from gatepost.reports.proposals import Proposal, as_toml, entry_file, on_trial
from gatepost.reports.records import Answer
from gatepost.reports.replay import PastFacts
from gatepost.reports.results import Fix

ENOUGH = 3  # approvals
_MOST_FIXES = 10
_ON_RECORD = "It lifts no deny rule and not the floor. Each call is on record."
_WORDING = {  # the title, and the risk
    "command": ("Allow exactly {}", "It runs unasked, in any project."),
    "path": ("Allow changes to {}", "What matches can be changed or deleted unasked, from any project."),
    "subcommand": ("Let {} pass, whatever its operands", "It runs unasked, in any project."),
    "project": ("Treat {} as a project", "Its files are changed unasked, after a snapshot."),
    "secret": ("Treat {} as no secret", "If it is one, it can be shown, sent or pushed, in any project."),
}


class _Approval(NamedTuple):
    answer: Answer
    questions: list[Choices]  # that the call would raise today


class Answers:
    """A proposal is for calls to come, so they are judged on today's disk where their directory is on it."""

    def __init__(self, policy: Policy, own: OwnFiles, environ: Mapping[str, str]) -> None:
        self._judge = Judge(policy, own, lru_cache(maxsize=64)(partial(_facts_in, environ)))
        self._approvals: dict[object, _Approval] = {}
        self._refused: dict[tuple[Step, str], None] = {}  # each with its session's directory

    def add(self, answer: Answer) -> None:
        action = answer.action
        if not answer.is_yes:
            self._refused |= dict.fromkeys((step, action.cwd) for step in self._judge.decide(action).steps)
            return
        try:
            questions = [choices_for(each, action, self._judge) for each in self._judge.questions(action)]
        except FactsUnavailable:
            return
        if questions and all(each.exact or each.wider for each in questions):
            self._approvals[answer.request or (action.session, action.call_id)] = _Approval(answer, questions)

    def was_refused(self, proposal: Proposal) -> bool:
        return any(proposal.touches(step, self._judge.facts_in(cwd)) for step, cwd in self._refused)

    def fixes(self, policy_file: str, is_recent: Callable[[Answer], bool]) -> list[Fix]:
        """Answers of any age count, but a fix needs a recent one. The most useful comes first."""
        earned = {each for each in _earned(list(self._approvals.values())) if not self.was_refused(each)}
        tables: defaultdict[object, dict[Proposal, None]] = defaultdict(dict)
        spared: defaultdict[object, list[Answer]] = defaultdict(list)
        for approval in self._approvals.values():
            needed = self._needed(approval, earned)
            for proposal in needed:
                tables[_table_of(proposal)][proposal] = None
            for table in dict.fromkeys(map(_table_of, needed)):
                spared[table].append(approval.answer)
        found = [
            self._fix(list(tables[table]), len(answers), policy_file)
            for table, answers in spared.items()
            if any(map(is_recent, answers))
        ]
        return sorted(found, key=lambda fix: -fix.approvals)[:_MOST_FIXES]

    def _needed(self, approval: _Approval, earned: set[Proposal]) -> list[Proposal]:
        """What lets the call pass, as a trial confirms. Empty if it would still ask."""
        needed = [p for each in approval.questions for p in _first_of(earned, each.wider, each.exact)]
        trial = self._judge._replace(policy=on_trial(self._judge.policy, needed))
        return needed if needed and not trial.questions(approval.answer.action) else []

    def _fix(self, proposals: list[Proposal], approvals: int, policy_file: str) -> Fix:
        kind, first = proposals[0]
        title, risk = _WORDING[kind]
        return Fix(
            f"learned-{kind}",
            title.format(" and ".join(each.value for each in proposals)),
            entry_file(first.split()[0], self._judge.own.policy) if kind == "subcommand" else policy_file,
            as_toml(proposals),
            0,
            "a person approved these calls, and refused none that this covers",
            risk,
            _ON_RECORD,
            approvals=approvals,
        )


def _facts_in(environ: Mapping[str, str], directory: str) -> Facts:
    if os.path.isdir(directory):
        return GateContext(environ, directory).facts()
    return PastFacts(directory, home_directory(environ))


def _earned(approvals: list[_Approval]) -> set[Proposal]:
    """Approved often enough; and, for a pattern, in more than one case."""
    cases = defaultdict(set)
    times: Counter[Proposal] = Counter()
    for _, questions in approvals:
        times.update({p for each in questions for p in (each.exact, each.wider) if p})
        for each in questions:
            cases[each.wider].add(each.case)
    return {p for p, n in times.items() if n >= ENOUGH and (p not in cases or len(cases[p]) > 1)}


def _first_of(earned: set[Proposal], *choices: Proposal | None) -> list[Proposal]:
    return [each for each in choices if each and each in earned][:1]


def _table_of(proposal: Proposal) -> object:
    """TOML takes a table only once, so what belongs in one is proposed together."""
    if proposal.kind == "subcommand":
        return proposal.kind, proposal.value.split()[0]
    return proposal.kind if proposal.kind in ("project", "secret") else proposal
