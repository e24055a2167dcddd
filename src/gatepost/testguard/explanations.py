"""Matches changes in tests to changes in the source that explain them."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

from gatepost.testguard.model import FileChange
from gatepost.testguard.outline import Expr
from gatepost.testguard.roles import is_code

# So many changed lines are a change of behaviour, whose consequences we cannot work out.
SUBSTANTIAL_LINES = 6

_WORD = r"[^\W\d]\w*|\d+(?:\.\d+)?"
_TOKEN = rf"{_WORD}|[^\s\w;,]"
_STRING = r""""((?:[^"\\\n]|\\.)*+)"|'((?:[^'\\\n]|\\.)*+)'|`([^`\n]*+)`"""
_COMMENT = r"(?:^|\s)(?:#(?![\[!])|//|/\*|^\s*\*\s).*"
_DEFINITION = (
    r"\b(?:def|class|function|func(?: \([^)\n]*\))?"
    r"|fn|struct|enum|trait|type|interface|const|let|var|static)\s+\*?(\w+)"
    r"|^[ \t]*(?:[\w<>\[\],.?]+ +){0,5}(\w+) *\([^;\n]*\{|^(\w+)(?::[^=\n]+)? *=[^=]"
)
_LOGIC = frozenset([*"+-*/%<>!&|", "if", "else", "not", "and", "or", "round", "sorted", "sort", "reverse"])


class SourceChanges:
    def __init__(self, changes: Sequence[FileChange]) -> None:
        files = [_ChangedFile(change) for change in changes]
        self._files = [file for file in files if file.size]
        before = {word for file in self._files for word in file.before.words}
        after = {word for file in files for word in file.after.words}
        defined = {name for file in self._files for name in file.before.defined}
        still_defined = {name for file in files for name in file.after.defined}
        gone_files = {_stem(change.path) for change in changes if change.after is None}
        self._gone_names = (defined - still_defined - after) | (gone_files - after)
        self._undefined = defined - still_defined
        self._gone_words = before - after
        self._new_words = after - before
        self._removed = {word for file in self._files for word in file.removed - file.added}
        self._added = {word for file in self._files for word in file.added - file.removed}
        texts_after = {text for file in files for text in file.after.texts}
        self._gone_texts = {text for file in files for text in file.before.texts} - texts_after

    @cached_property
    def is_substantial(self) -> bool:
        """A new function that nothing old has come to use cannot explain anything about an old test."""
        used = {token for file in self._files for line in file.rewritten for token in line}
        sizes = (file.size if file.new_names & used else file.size_in_old_code for file in self._files)
        return sum(sizes) >= SUBSTANTIAL_LINES

    def removes_what_is_used(self, expressions: Iterable[Expr]) -> bool:
        """Whether a name or a text that they rely on is gone from the source."""
        nodes = [node for expression in expressions for node in expression.walk()]
        names = {str(node.value) for node in nodes if node.op in ("name", "attribute", "keyword", "record")}
        texts = {node.value for node in nodes if node.op == "literal" and isinstance(node.value, str)}
        gone = self._gone_names | self._undefined | {word for word in self._gone_words if len(word) > 3}
        return not names.isdisjoint(gone) or any(len(text) > 1 for text in texts & (self._gone_texts | gone))

    def takes_away(self, words: set[str]) -> bool:
        """Whether real work on the source has removed one of these words, at least in places."""
        removed = {word.lower() for word in self._removed if len(word) > 2}
        return self.is_substantial and not removed.isdisjoint(map(str.lower, words))

    def mentions(self, old: str, new: str) -> bool:
        """Whether what differs between two texts is what the source lost or gained."""
        before, after = Counter(re.findall(_TOKEN, old)), Counter(re.findall(_TOKEN, new))
        lost, gained = set(before - after), set(after - before)
        evidence = (lost & self._removed) | (gained & self._added)
        return any(token[0].isalnum() for token in evidence) or bool(evidence and evidence == lost | gained)

    def explains_values(self, old: str, new: str, used: Iterable[str], test_path: str) -> bool:
        """For a value that changed at the same strictness. `used` are the names that the test uses."""
        if self.is_substantial or self.mentions(old, new):
            return True
        names = set(used)
        related = [
            file
            for file in self._files
            if file.stem.lower() in test_path.lower() or names & file.before.defined
        ]
        return any(file.size_in_old_code and file.changes_results for file in related)

    def renames(self, lost: set[str], gained: set[str]) -> bool:
        return bool(lost & self._removed or gained & (self._added | self._new_words))


class _Line(NamedTuple):
    tokens: tuple[str, ...]
    defined: tuple[str, ...]
    texts: tuple[str, ...]
    indent: int


class _Version:
    def __init__(self, text: str | None, path: str) -> None:
        lines = [_read_line(line[:2000]) for line in (text or "").splitlines()]
        self._code = [line for line in lines if line.tokens]
        self.lines = [line.tokens for line in self._code]
        self.words = {token for line in self.lines for token in line}
        self.defined = {name for line in lines for name in line.defined} if is_code(path) else set()
        self.texts = {each for line in lines for each in line.texts}

    def outside_new_definitions(self, known: set[str]) -> Counter[tuple[str, ...]]:
        kept: Counter[tuple[str, ...]] = Counter()
        depth = None  # of the new definition that we are in
        for line in self._code:
            if depth is not None and (line.indent > depth or line.tokens[0] in "})"):
                depth = depth if line.indent > depth or line.tokens[-1] in "{:" else None
            elif line.defined and known.isdisjoint(line.defined):
                depth = line.indent
            else:
                depth = None
                kept[line.tokens] += 1
        return kept


class _ChangedFile:
    def __init__(self, change: FileChange) -> None:
        self.stem = _stem(change.path)
        self.before, self.after = _Version(change.before, change.path), _Version(change.after, change.path)
        before, after = Counter(self.before.lines), Counter(self.after.lines)
        old, new = before - after, after - before
        self.removed = Counter(token for line in old.elements() for token in line)
        self.added = Counter(token for line in new.elements() for token in line)
        is_cosmetic = list(chain(*self.before.lines)) == list(chain(*self.after.lines))
        lines = 0 if is_cosmetic else max(old.total(), new.total(), 1)
        self.size = lines if is_code(change.path) else min(lines, 1)
        self.new_names = self.after.defined - self.before.defined
        self.rewritten = self.after.outside_new_definitions(self.before.defined) - before
        self.size_in_old_code = min(self.size, max(old.total(), self.rewritten.total()))

    @property
    def changes_results(self) -> bool:
        """A changed number, text, operator or condition does. A wrapped or renamed value need not."""
        differing = (self.removed - self.added) + (self.added - self.removed)
        return self.before.texts != self.after.texts or any(
            token[0].isdigit() or token in _LOGIC for token in differing
        )


@lru_cache(maxsize=1 << 15)  # most lines are in both versions
def _read_line(line: str) -> _Line:
    code = re.sub(_COMMENT, "", line) if "#" in line or "/" in line or "*" in line else line
    may_define = len(code) < 300 and not re.match(r"\s+(?:let|var|const)\b", code)
    names = map("".join, re.findall(_DEFINITION, code)) if may_define else ()
    defined = tuple(
        name for name in names if name not in ("if", "for", "while", "switch", "catch", "function")
    )
    tokens = tuple(re.findall(_TOKEN, code.replace("'", '"')))
    return _Line(tokens, defined, tuple(strings_in(line)), len(line) - len(line.lstrip()))


def strings_in(text: str) -> set[str]:
    return {"".join(groups) for line in text.splitlines() for groups in re.findall(_STRING, line[:2000])}


def _stem(path: str) -> str:
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    return posixpath.basename(folder) or name if name in ("__init__", "index", "mod") else name
