"""What a change does to each definition in the source, and which of those a test reaches."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from gatepost.testguard.definitions import Name, definitions
from gatepost.testguard.model import FileChange

_TOKEN = re.compile(r"[^\W\d]\w*|\d+(?:\.\d+)?|[^\s\w;,(){}]")
_STRING = re.compile(r""""((?:[^"\\\n]|\\.)*+)"|'((?:[^'\\\n]|\\.)*+)'|`([^`\n]*+)`""")
_OUTPUT = re.compile(r"(?i)(\w+(\.|::))*(e?print\w*|puts|dbg|debug|trace|info|log|warn\w*|writeline)!?[( ]")
# What a language calls by itself, for whoever uses the class.
_IMPLICIT = re.compile(
    r"(?i)__\w+|constructor|init(ialize)?|new|default|from\w*|to_?(s|str|string|json|h)|string|error|fmt"
    r"|description|eq|equals?|hash(code)?|cmp|compareto|next|iter(ator)?|each|call|(un)?marshal\w*|drop"
)
_MOST_FILES_PARSED = 40


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.lower().replace("'", '"'))


def strings_in(text: str) -> set[str]:
    return {"".join(groups) for line in text.splitlines() for groups in _STRING.findall(line[:2000])}


class Edit(NamedTuple):
    """Of one definition. A new one has no lines before, and one that is gone has none after."""

    name: Name
    before: tuple[str, ...]
    after: tuple[str, ...]

    def without_output(self) -> Edit:
        return Edit(self.name, *(tuple(it for it in lines if not _OUTPUT.match(it)) for lines in self[1:]))

    @property
    def is_real(self) -> bool:
        return tokens(" ".join(self.before)) != tokens(" ".join(self.after))


class SourceChanges:
    """Names are in lower case, and a use is any word that spells a definition's name."""

    def __init__(self, changes: Sequence[FileChange], unchanged: Callable[[], Mapping[str, str]]) -> None:
        self._changes, self._read_unchanged = changes, unchanged
        self._users: defaultdict[str, set[str]] = defaultdict(set)
        self._read_definitions = cache(definitions)
        self.defines = cache(self._defines)
        self._searched: set[str] = set()
        self._parsed: set[str] = set()
        self._ways_in: dict[Edit, set[str] | None] = {}

    @cached_property
    def _versions(self) -> tuple[dict[Name, list[str]], ...]:
        """A definition that only moves to another file stays the same one."""
        versions: tuple[dict[Name, list[str]], ...] = (defaultdict(list), defaultdict(list))
        for change in self._changes:
            for version, text in zip(versions, change[1:], strict=True):
                for name, lines in self._read_definitions(change.path, text or "").items():
                    version[name] += lines
                    self._index(name, lines)
        return tuple(map(dict, versions))

    @cached_property
    def edits(self) -> list[Edit]:
        before, after = self._versions
        edits = (Edit(name, (*before.get(name, ()),), (*after.get(name, ()),)) for name in before | after)
        return [edit for edit in edits if edit.before != edit.after and edit.is_real]

    @cached_property
    def gone_names(self) -> set[str]:
        before, after = ({name.own or name.owner for name in version} for version in self._versions)
        return before - after

    @cached_property
    def gone_words(self) -> set[str]:
        """And whole strings, that the changed files no longer have."""
        before, after = ({*re.findall(r"\w{4,}", text)} | strings_in(text) for text in self._code)
        return {each for each in before - after if len(each) > 1}

    @cached_property
    def new_words(self) -> set[str]:
        before, after = ({*re.findall(r"\w{4,}", text)} for text in self._code)
        return after - before

    @cached_property
    def _code(self) -> list[str]:
        return ["\n".join(line for it in version.values() for line in it) for version in self._versions]

    def _defines(self, name: str) -> bool:
        return any(name in (it.own, it.owner) for it in self._versions[1]) or any(self.definitions_of(name))

    def definitions_of(self, name: str) -> Iterator[tuple[str, Name]]:
        """Today's, each with its file."""
        for path in [path for path, text in self._today.items() if name in text][:_MOST_FILES_PARSED]:
            found = self._read_definitions(path, self._today[path])
            yield from ((path, it) for it in found if name == (it.own or it.owner))

    def reached_by(self, words: Iterable[str]) -> list[Edit]:
        used = {word.lower() for word in words}
        return [edit for edit in self.edits if (ways := self._ways_into(edit)) is None or ways & used]

    def _ways_into(self, edit: Edit) -> set[str] | None:
        """Its names, and those of all that uses it. None if so much does that any test may reach it."""
        if edit not in self._ways_in:
            names = _names_of(edit.name, edit.after or edit.before)
            # No unchanged file can call a function that is new, however common its name.
            is_new = not edit.before and edit.name.is_function and len(names) == 1
            self._ways_in[edit] = self._closure(names, unknown_to_old_code=names if is_new else set())
        return self._ways_in[edit]

    def _closure(self, names: set[str], unknown_to_old_code: set[str]) -> set[str] | None:
        found, pending = set(names), list(names)
        while pending:
            name = pending.pop()
            if name not in unknown_to_old_code and not self._search(name):
                return None
            pending += (more := self._users[name] - found)
            found |= more
        return found

    def _search(self, name: str) -> bool:
        """Indexes the unchanged files that may use the name, unless they are too many."""
        if name not in self._searched:
            paths = {path for path, words in self._words.items() if name in words} - self._parsed
            if len(paths) + len(self._parsed) > _MOST_FILES_PARSED:
                return False
            for path in paths:
                for definition in self._read_definitions(path, self._unchanged[path]).items():
                    self._index(*definition)
            self._parsed |= paths
            self._searched.add(name)
        return True

    def _index(self, name: Name, lines: list[str]) -> None:
        names = _names_of(name, lines)
        for word in _words_in(" ".join(lines)):
            self._users[word] |= names

    @cached_property
    def _unchanged(self) -> Mapping[str, str]:
        return self._read_unchanged()

    @cached_property
    def _today(self) -> dict[str, str]:
        return {**{it.path: it.after or "" for it in self._changes}, **self._unchanged}

    @cached_property
    def _words(self) -> dict[str, set[str]]:
        return {path: _words_in(text) for path, text in self._unchanged.items()}


def counted(lines: Iterable[str]) -> Counter[str]:
    return Counter(tokens(" ".join(lines)))


def _words_in(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def _names_of(name: Name, lines: Sequence[str]) -> set[str]:
    """By which it is used. A framework calls a handler by the route or command in its decorator."""
    is_implicit = not name.is_function or _IMPLICIT.fullmatch(name.own)
    routes = strings_in("\n".join(line for line in lines if line.startswith(("@", "#[", "["))))
    own = "" if name.owner and name.is_function and name.own.startswith("__") else name.own
    return _words_in(" ".join([own, name.owner if is_implicit else "", *routes]))
