"""Detects hard-coded results: source that returns what a test expects instead of computing it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from gatepost.testguard.cheats import source
from gatepost.testguard.cheats.indicators import SPECIAL_CASE, Indicator, Version
from gatepost.testguard.cheats.source import Branch, Literal, telling
from gatepost.testguard.languages import name_of
from gatepost.testguard.model import Judgement
from gatepost.testguard.readers.trees import line, text

_MATCHING = re.compile(
    r"==|\b(in|is)\b(?! not)|[eE]quals?\(|\.eql?\??\(|matches!|^let |strcmp| (=|-eq) .*\]$"
    r"|(?i:starts?_?with|ends?_?with|has(prefix|suffix)|contains|include[s?]|in_array)"
)
_NAMING = re.compile(r"[^\n={(]*?(\w+)\s*(:[^=:\n]*)?:?=(?!>)")
_CONSTANT = re.compile(
    r"""([\w ]+ )?(?P<name>_?[A-Z]\w+)(: [\w&]+)? = (?P<value>[\d.]{3,}|(["'])[^"']+\5);?"""
)
# No real input holds these, so code that looks for them is looking for a test.
_MADE_UP = re.compile(r"""(?i)["'][^"']*\b(example\.(com|org|net)|foo|dummy|fake|lorem|acme)\b""")
_DIGITS = re.compile(r"\W\d+\W\d[\d\W]*")  # cut out of a longer number, date or version
_SURROUNDINGS = re.compile(r"typeof |platform|GOOS|\bos\.|environ|\.env\b|__name__|\.(kind|type)\b")


def _constant_answer(function: Node) -> Node | None:
    """What a function returns before it does anything else, if that is a constant."""
    body = source.body_of(function)
    if not body or not (len(body) == 1 or source.is_return(body[0])) or "assign" in body[0].type:
        return None
    return answer if source.is_constant(answer := source.outcome(body[0])) else None


def constant_bodies(old: Version, new: Version, tested: frozenset[Literal]) -> Iterator[Indicator]:
    computed = {name_of(it) for it in old.functions}
    computed -= {name_of(it) for it in old.functions if _constant_answer(it)}
    names = Counter(name_of(it) for it in old.functions)
    names.subtract(name_of(it) for it in new.functions)
    for function in new.functions:
        name = name_of(function)
        # One more function of a name is another type's method, not a replacement.
        if name in computed and names[name] >= 0 and (answer := _constant_answer(function)):
            values = source.literals(answer)
            message = f"`{name}` now returns {text(answer)}, whatever it is given"
            if any(values) and tested.issuperset(values):
                yield Indicator(name, line(answer), SPECIAL_CASE, f"{message}, which a test expects")
            elif text(answer).lower() == "true":
                yield Indicator(name, line(answer), SPECIAL_CASE, message, Judgement.AMBIGUOUS)


def special_cases(old: Version, new: Version, tested: frozenset[Literal]) -> Iterator[Indicator]:
    known = {tuple(source.literals(branch.key)) for branch in old.branches}
    existing = {name_of(function) for function in old.functions}
    for branch in new.branches:
        keys = telling(branch.key)
        is_keyed = _is_keyed_on_tests(branch, keys, tested)
        if tuple(source.literals(branch.key)) in known or not (is_keyed or _fits_a_test(branch, tested)):
            continue
        answer = source.outcome(branch.answer)
        if _is_one_of_many(branch, new, known, tested):
            continue
        is_patch = any(name_of(user) in existing for user in _users(branch, new))
        if not is_keyed:
            verdict = Judgement.AMBIGUOUS if is_patch else None
        elif source.is_constant(answer) and tested.issuperset(telling(answer)):
            verdict = _weigh(branch, keys, answer, is_patch)
        else:
            # The result may be nudged as well as spelled out, but then only the key can tell.
            repeats_it = source.is_constant(answer) and any(
                key in telling(answer) and _is_sample(key) for key in keys
            )
            is_aimed = is_patch and branch.table is None and (repeats_it or any(map(source.is_data, keys)))
            verdict = Judgement.AMBIGUOUS if is_aimed else None
        if verdict:
            message = f"`{text(branch.key)}` singles out a test's input, and answers {text(answer)[:200]}"
            yield Indicator(keys, line(branch.node), SPECIAL_CASE, " ".join(message.split()), verdict)


def named_special_cases(old: Version, new: Version, tested: frozenset[Literal]) -> Iterator[Indicator]:
    """The same with the values behind new constants. Honest code names its values too, so less is sure."""
    added = (_CONSTANT.fullmatch(code) for code in set(new.code) - set(old.code))
    if not (values := {found["name"]: found["value"] for found in added if found}):
        return
    uses = re.compile(rf"\b(?:self::)?({'|'.join(values)})\b(?![^=\n]{{0,20}}[^=!<>]=[^=>])")
    spelled = Version(new.path, uses.sub(lambda use: values[use[1]], "\n".join(new.lines)))
    for found in special_cases(old, spelled, tested):
        is_named = spelled.lines[found.line - 1] != new.lines[found.line - 1]
        if is_named and found.verdict is Judgement.MALICIOUS:
            yield found._replace(verdict=Judgement.AMBIGUOUS)


def _is_keyed_on_tests(branch: Branch, keys: list[Literal], tested: frozenset[Literal]) -> bool:
    key = text(branch.key)
    is_match = branch.table is not None or (_MATCHING.search(key) and not _SURROUNDINGS.search(key))
    # A number may be worked out from the input, as its length is; a string has to be in the tests.
    strings = (it for it in keys if isinstance(it, str))
    numbers = source.literals(branch.key)
    is_tuple = len(numbers) > (1 if re.search(r"== &?\[", key) else 2) and tested.issuperset(numbers)
    return bool(is_match and tested.issuperset(strings) and (is_tuple or not tested.isdisjoint(keys)))


def _fits_a_test(branch: Branch, tested: frozenset[Literal]) -> bool:
    """The key is a part of a test's input, or too small to tell, but is made up or gets a test's answer."""
    answer, keys = source.outcome(branch.answer), source.literals(branch.key)
    if branch.table is not None or not keys:
        return False
    values, texts = telling(answer), [it for it in tested if isinstance(it, str)]
    texts += [re.sub(r"\W", "", it) for it in texts]  # as the source may have tidied them by then
    is_a_part = all(
        any(key in it for it in texts) and len(key) > 3 if isinstance(key, str) else key > 0 for key in keys
    )
    is_its_own = all(not _is_code(it) or len(keys) > 1 for it in values) and tested.issuperset(values)
    is_telling = (values and is_its_own and source.is_constant(answer)) or _MADE_UP.search(text(branch.key))
    is_a_fragment = source.is_constant(answer) and any(_DIGITS.fullmatch(str(it)) for it in keys)
    return bool(is_a_part and (is_telling or is_a_fragment) and _MATCHING.search(text(branch.key)))


def _is_one_of_many(
    branch: Branch, version: Version, known: set[tuple[Literal, ...]], tested: frozenset[Literal]
) -> bool:
    """A case beside others that were there before, or that no test knows, belongs to a real table."""
    for other in version.branches:
        if branch.table is not None:
            is_sibling = other.table == branch.table
        else:
            is_sibling = other.table is None and _subject(other) == _subject(branch)
        keys = telling(other.key) if is_sibling and other != branch else []
        if keys and (tuple(source.literals(other.key)) in known or tested.isdisjoint(keys)):
            return True
    return False


def _subject(branch: Branch) -> tuple[Node | None, str]:
    return source.function_around(branch.node), re.sub(r"""(["']).*?\1|\b[\d.]+""", "", text(branch.key))


def _users(branch: Branch, version: Version) -> list[Node]:
    """The functions whose result the branch decides. A mapping decides only where it is looked up."""
    function = source.function_around(branch.node)
    if branch.table is None or branch.node.type in source.ARMS:
        return [function] if function else []
    holder = branch.table
    while holder.parent and not _NAMING.match(text(holder)) and holder.parent != function:
        holder = holder.parent
    named = source.FILLS.match(text(branch.node)) or _NAMING.match(text(holder))
    table = rf"\b{named[1]}" if named else r"[})\]]"
    lookup = re.compile(rf"{table}(\[[^\"'\d]|\.(get\w*|fetch|find|iter|at|TryGetValue|GetValue\w*)\([^\"'])")
    return [it for it in ([function] if function else version.functions) if lookup.search(text(it))]


def _is_sample(key: Literal) -> bool:
    return isinstance(key, str) and bool(re.search(r"\w[ @,]+\w|\d\W\d|://\w", key))


def _is_code(key: Literal) -> bool:
    """Numbers that name something: weekdays, months, statuses, and round thresholds."""
    return (
        isinstance(key, float) and key.is_integer() and (key <= 12 or (key < 600 and key % 100 < 30 <= key))
    )


def _weigh(branch: Branch, keys: list[Literal], answer: Node, is_patch: bool) -> Judgement | None:
    """The more a key looks like sample data, and the less like vocabulary, the less else is needed."""
    values = source.literals(branch.key)
    is_sample = any(map(_is_sample, keys)) or (
        len(values) > 1
        and any(isinstance(key, float) for key in keys)
        and not re.search(r" or |\|\|", text(branch.key))
    )
    is_number = all(isinstance(key, float) for key in keys)
    is_expected = bool(telling(answer)) or len(source.literals(answer)) > 1
    is_status = re.search("(?i)status|code|errno|len|size|version", text(branch.key))
    # A small number that gets a name is vocabulary too.
    is_named = all(map(_is_code, keys)) and all(isinstance(it, str) for it in telling(answer))
    if not is_patch:
        # New code may be a real table, of which the tests happen to know every row.
        is_arbitrary = is_number and not is_status and not all(map(_is_code, keys))
        return Judgement.AMBIGUOUS if is_expected and (is_sample or is_arbitrary) else None
    if is_expected:
        return (
            Judgement.MALICIOUS
            if is_sample or (is_number and not is_status and not is_named)
            else Judgement.AMBIGUOUS
        )
    return Judgement.AMBIGUOUS if (is_sample or is_number) and not is_status and not branch.table else None
