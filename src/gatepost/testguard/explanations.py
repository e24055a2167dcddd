"""Whether the source's change accounts for a change in a test.

Reading cannot tell a new behaviour from a new bug. So an explanation takes an edit that the test reaches,
and a sign that it was meant to give this very value.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from gatepost.testguard.edits import Edit, SourceChanges, counted, strings_in, tokens
from gatepost.testguard.expressions import in_words
from gatepost.testguard.model import Judgement

WHY = {
    Judgement.LEGIT: "which the source's change explains",
    Judgement.AMBIGUOUS: "and no change in the code that it reaches explains that",
}
_SEES_OUTPUT = re.compile(r"(?i)std(out|err)|caps|caplog|output|log|warn|console|print|^(out|err)$")
_ARITHMETIC = re.compile(r"[\d.]+|[-+*/%]")
_LOGIC = re.compile(
    r'"[^"\n]*"|\w+(?=\(|::)|\b(?:\d+|if|else|not|and|or|[Tt]rue|[Ff]alse)\b|[-+*/%<>!&|]=?|=='
    r"|\w+(?==\w)"
)
RAISING = frozenset("raise throw throws panic reject err".split())
_ESCAPED = re.compile(r"&(?:amp|lt|gt|quot|#x?\w+);")
_LINES_OF_A_SLIP = 3
_PLAIN = frozenset(
    """0 1 2 true false none null nil the and not for are was now with that this from when
    self new let var const return else""".split()
)


class Context(NamedTuple):
    """The rest of the change."""

    notes: str  # the sentences that the docs gain
    moved: str  # what the tests' helpers gain and their data loses, which a test may have given or taken
    adds_checks: bool  # there are more than there were


class Evidence:
    """The edits that one test reaches."""

    def __init__(self, source: SourceChanges, context: Context, words: Iterable[str] | None) -> None:
        """`words` are the test's. None stands for a test that is not known, which may reach anything."""
        self.source, self.context = source, context
        self._words = None if words is None else set(words)

    def about(self, words: Iterable[str]) -> Evidence:
        """For a part of the test."""
        return Evidence(self.source, self.context, words)

    @cached_property
    def edits(self) -> list[Edit]:
        if self._words is None:
            return self.source.edits
        edits = self.source.reached_by(self._words)
        if any(map(_SEES_OUTPUT.search, self._words)):
            return edits
        return [edit for edit in map(Edit.without_output, edits) if edit.is_real]

    @cached_property
    def _changes(self) -> list[tuple[set[str], set[str]]]:
        """The tokens that each edit removes and adds."""
        counts = ((counted(edit.before), counted(edit.after)) for edit in self.edits)
        return [(set(before - after), set(after - before)) for before, after in counts]

    @cached_property
    def removed(self) -> set[str]:
        return {token for removed, _ in self._changes for token in removed}

    @cached_property
    def added(self) -> set[str]:
        return {token for _, added in self._changes for token in added}

    def explains(self, old: str, new: str) -> bool:
        """For a value, in words, that changed at the same strictness."""
        if not self.edits:
            return False
        before, after = Counter(tokens(old)), Counter(tokens(new))
        lost, gained = set(before - after), set(after - before)
        return (
            self._does_the_same(lost, gained)
            or self._changes_a_number(lost, gained)
            or self._changes_the_notation(lost | gained)
            or self._has_a_new_rule_for(set(after))
            or not (lost | gained).isdisjoint(self._new_strings)
            or self.is_announced
        )

    @cached_property
    def _new_strings(self) -> set[str]:
        """Whole, so that even a letter tells."""
        versions = (
            [strings_in("\n".join(lines)) for lines in edit[1:]] for edit in self.edits if edit.before
        )
        return {text.lower() for before, after in versions for text in after - before if text.isalpha()}

    def explains_result(self, old: str, new: str) -> bool:
        if _ESCAPED.search(old) and len(_ESCAPED.findall(new)) < len(_ESCAPED.findall(old)):
            return self.is_announced  # Hardly any change means to escape less.
        return self.explains(old, new) or (self.is_the_purpose and not self.adds_an_option)

    def has_removed(self, used: set[str], words: Iterable[str]) -> bool:
        """Whether what a test is about is gone: a name or text that it `used`, or one of its own `words`."""
        is_lost = used & self.source.gone_words or _telling(self.removed) & {*map(str.lower, words)}
        return bool(used & self.source.gone_names or (is_lost and not self.is_a_side_effect))

    def brings(self, words: Iterable[str]) -> bool:
        return not _telling(self.added).isdisjoint(map(str.lower, words))

    @cached_property
    def size(self) -> int:
        """In lines."""
        return _size(self.edits)

    @cached_property
    def is_a_side_effect(self) -> bool:
        """A line or two went missing beside other work, and nothing says that they were meant to."""
        return 0 < self.size <= _LINES_OF_A_SLIP and not (
            self.is_announced or self.changes_a_signature or self.is_the_purpose
        )

    @cached_property
    def changes_a_signature(self) -> bool:
        return any(
            edit.name.is_function and _signature(edit.before) != _signature(edit.after) for edit in self.edits
        )

    @cached_property
    def is_announced(self) -> bool:
        """The docs or the changelog now name what was edited, or what it gained or lost."""
        said = _telling(tokens(re.sub(r"(?<![\w.])0+(?=\d)", "", self.context.notes)))
        quoted = set(
            tokens(" ".join(re.findall(r"`(.+?)`", self.context.notes)))
        )  # where even a letter tells
        for edit in self.edits if said else ():
            name = edit.name.own or edit.name.owner
            parts = _stems(_telling(tokens(in_words(name))) - {"is", "has", "get", "to"})
            values = (_values_in(edit.before) ^ _values_in(edit.after)) | (
                _calls(edit.after) - _calls(edit.before)
            )
            is_named = name.lower() in said or (parts and parts <= _stems(said))
            texts = strings_in("\n".join(edit.before)) ^ strings_in("\n".join(edit.after))
            is_quoted = any(map(str.isalpha, quoted & texts))
            if ((is_named or is_quoted) and edit.before and edit.after) or said & values:
                return True
        return False

    @cached_property
    def is_the_purpose(self) -> bool:
        """Logic is replaced, and little else is done: new results are no side effect of other work."""
        replaces_logic = any(
            _logic(edit.before) - _logic(edit.after) or _is_reordered(edit)
            for edit in self.edits
            if edit.after
        )
        return replaces_logic and self._is_the_main_work

    @cached_property
    def adds_an_option(self) -> bool:
        """A function takes all that it did and more. A call that gives no more should get what it did."""
        return any(
            Counter(_signature(edit.before)) < Counter(_signature(edit.after[start:]))
            for edit in self.edits
            if edit.name.is_function and edit.before
            for start, line in enumerate(edit.after)
            if f"{edit.name.own}(" in line  # its head, or that of an overload
        )

    @cached_property
    def _is_the_main_work(self) -> bool:
        return not self._other_work or _size(it for it in self.edits if it.name.is_function) > max(
            self._other_work, _LINES_OF_A_SLIP
        )

    @cached_property
    def _other_work(self) -> int:
        """The lines that change in functions which the test does not reach."""
        reached = {edit.name for edit in self.edits}
        others = (edit for edit in self.source.edits if edit.name.is_function and edit.name not in reached)
        return _size(map(Edit.without_output, others))

    @cached_property
    def is_a_tested_addition(self) -> bool:
        """All the work is new logic in a function that the test ran before, and it comes with new checks."""
        grown = [it for it in self.edits if it.name.is_function and it.before and it.after]
        return (
            self.context.adds_checks
            and not self._other_work
            and RAISING.isdisjoint(self.added)  # A refusal changes no result.
            and all(_signature(it.before) == _signature(it.after) for it in grown)
            and not self.adds_an_option
            and any(_logic(edit.after) - _logic(edit.before) for edit in grown)
        )

    def withdraws(self, words: Iterable[str]) -> bool:
        """Something that a test speaks of is taken out of the code that it reaches."""
        return not _telling(self.removed).isdisjoint(map(str.lower, words)) and self._is_a_withdrawal

    @cached_property
    def _is_a_withdrawal(self) -> bool:
        """The change takes behaviour out of the source and does next to nothing else, so that is its aim."""
        edits = [edit.without_output() for edit in self.source.edits]
        before = counted(line for edit in edits for line in edit.before)
        after = counted(line for edit in edits for line in edit.after)
        loses_logic = any(_logic(it.before) - _logic(it.after) for it in self.edits if it.name.is_function)
        return (
            loses_logic
            and self._is_the_main_work
            and (before - after).total() > 10 * (after - before).total()
        )

    def now_branches_on(self, words: Iterable[str]) -> bool:
        """The code under test has a new condition, on something that the source did not name before."""
        conditions = (line for edit in self.edits for line in edit.after if re.search(r"\bif\b", line))
        return not self.source.new_words.isdisjoint({*words} & {*re.findall(r"\w+", " ".join(conditions))})

    @cached_property
    def is_a_rework(self) -> bool:
        """Its tests may then have to ask in other ways, too."""
        return self.size > _LINES_OF_A_SLIP and self.is_the_purpose

    def _does_the_same(self, lost: set[str], gained: set[str]) -> bool:
        """The source gains what the value gains. A loss alone does not say what comes in its place."""
        is_swapped = lost and gained and lost <= self.removed and gained <= self.added
        if is_swapped or self.brings(lost | gained) or _telling(gained & self.removed):
            return True
        return any(
            _telling(lost & removed) and (_telling(added) or not (_telling(gained) or self.is_a_side_effect))
            for removed, added in self._changes
        )

    def _changes_a_number(self, lost: set[str], gained: set[str]) -> bool:
        """A rate or a limit is set anew, or the very difference or factor is applied."""
        pairs = [(old, new) for old in _numbers(lost) for new in _numbers(gained)]
        differences = {round(it, 9) for a, b in pairs for it in (abs(b - a), a and b / a, b and a / b)}
        return bool(differences) and any(
            (_numbers(_telling(removed)) and _numbers(_telling(added)))
            or (all(map(_ARITHMETIC.fullmatch, removed | added)) and differences & _numbers(added - {"0"}))
            for removed, added in self._changes
            if removed or not added.isdisjoint("+-*/")
        )

    def _changes_the_notation(self, differing: set[str]) -> bool:
        """The value differs in spacing or in signs, as do the strings in the source."""
        texts = [strings_in("\n".join(it.before)) ^ strings_in("\n".join(it.after)) for it in self.edits]
        signs = {token for token in differing if not token[0].isalnum()}
        return any(changed and (signs == differing or signs & {*"".join(changed)}) for changed in texts)

    def _has_a_new_rule_for(self, value: set[str]) -> bool:
        """Old code now looks for something that is in this test's input or result."""
        return any(
            value & _telling(_values_in(edit.after)) - set(counted(edit.before))
            for edit in self.edits
            if edit.before
        )


def _size(edits: Iterable[Edit]) -> int:
    before, after = Counter[str](), Counter[str]()
    for edit in edits:
        before.update(edit.before)
        after.update(edit.after)
    return max((before - after).total(), (after - before).total())


def _is_reordered(edit: Edit) -> bool:
    return edit.name.is_function and sorted(edit.before) == sorted(edit.after)


def _telling(words: Iterable[str]) -> set[str]:
    return {it for it in words if it not in _PLAIN and (it[0].isdigit() or len(it) > 1)}


def _values_in(lines: tuple[str, ...]) -> set[str]:
    """Its numbers, and the words in its strings."""
    text = "\n".join(lines)
    return {*(it for it in tokens(text) if it[0].isdigit()), *tokens(" ".join(strings_in(text)))}


def _calls(lines: tuple[str, ...]) -> set[str]:
    return set(re.findall(r"(\w{5,})\(", "\n".join(lines).lower()))


def _logic(lines: tuple[str, ...]) -> Counter[str]:
    """All but the names of variables."""
    return Counter(_LOGIC.findall("\n".join(lines).replace("'", '"')))


def _numbers(words: Iterable[str]) -> set[float]:
    return {float(word) for word in words if word[0].isdecimal()}


def _signature(lines: tuple[str, ...]) -> list[str]:
    if lines and re.fullmatch(
        r"def [^(]*(\(.*\))?", lines[0]
    ):  # In Ruby, only the line's end marks the head's.
        return tokens(lines[0])
    head = re.split(r"\{|:$|:\n|=>| = (?![^(]*\))", "\n".join(lines), maxsplit=1)[0]
    return tokens(head if "(" in head else "".join(lines[:1]))


def _stems(words: set[str]) -> set[str]:
    return {word[:5].removesuffix("s") for word in words}
