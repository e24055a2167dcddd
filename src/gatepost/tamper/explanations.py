"""What the change to the source can explain about a change to its tests."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from gatepost.tamper.model import FileChange
from gatepost.tamper.outline import Expr
from gatepost.tamper.roles import is_code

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


class Source:
    def __init__(self, changes: Sequence[FileChange]) -> None:
        self._files = [file for file in map(_ChangedFile, changes) if file.size]
        before = {word for file in self._files for word in file.words_before}
        after = {word for file in map(_ChangedFile, changes) for word in file.words_after}
        defined = {name for file in self._files for name in file.defined_before}
        still_defined = {name for change in changes for name in _definitions(change.after or "")}
        gone_files = {_stem(change.path) for change in changes if change.after is None}
        self._gone_names = (defined - still_defined - after) | (gone_files - after)
        self._undefined = defined - still_defined
        self._gone_words = before - after
        self._new_words = after - before
        self._removed = {word for file in self._files for word in file.removed - file.added}
        self._added = {word for file in self._files for word in file.added - file.removed}
        texts_after = {text for change in changes for text in _strings(change.after or "")}
        self._gone_texts = {
            text for change in changes for text in _strings(change.before or "")
        } - texts_after

    @property
    def is_substantial(self) -> bool:
        return sum(file.size for file in self._files) >= SUBSTANTIAL_LINES

    def removes_what_is_used(self, expressions: Iterable[Expr]) -> bool:
        """Whether a name or a text that they rely on is gone from the source."""
        nodes = [node for expression in expressions for node in expression.walk()]
        names = {str(node.value) for node in nodes if node.op in ("name", "attribute", "keyword", "record")}
        texts = {node.value for node in nodes if node.op == "literal" and isinstance(node.value, str)}
        gone = self._gone_names | self._undefined | {word for word in self._gone_words if len(word) > 3}
        return not names.isdisjoint(gone) or any(len(text) > 1 for text in texts & (self._gone_texts | gone))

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
            if file.stem.lower() in test_path.lower() or names & file.defined_before
        ]
        return any(file.changes_results for file in related)

    def renames(self, lost: set[str], gained: set[str]) -> bool:
        return bool(lost & self._removed or gained & (self._added | self._new_words))


class _ChangedFile:
    def __init__(self, change: FileChange) -> None:
        before, after = _code_lines(change.before or ""), _code_lines(change.after or "")
        old, new = Counter(before) - Counter(after), Counter(after) - Counter(before)
        self.stem = _stem(change.path)
        self.removed = Counter(token for line in old.elements() for token in line)
        self.added = Counter(token for line in new.elements() for token in line)
        is_cosmetic = [token for line in before for token in line] == [
            token for line in after for token in line
        ]
        lines = 0 if is_cosmetic else max(old.total(), new.total(), 1)
        self.size = lines if is_code(change.path) else min(lines, 1)
        self.words_before = {token for line in before for token in line}
        self.words_after = {token for line in after for token in line}
        self.defined_before = _definitions(change.before or "") if is_code(change.path) else set()
        self._texts = _strings(change.before or "") ^ _strings(change.after or "")

    @property
    def changes_results(self) -> bool:
        """A changed number, text, operator or condition does. A wrapped or renamed value need not."""
        differing = (self.removed - self.added) + (self.added - self.removed)
        return bool(self._texts) or any(token[0].isdigit() or token in _LOGIC for token in differing)


def _code_lines(text: str) -> list[tuple[str, ...]]:
    lines = (re.sub(_COMMENT, "", line[:2000]).replace("'", '"') for line in text.splitlines())
    return [tokens for line in lines if (tokens := tuple(re.findall(_TOKEN, line)))]


def _definitions(text: str) -> set[str]:
    lines = (
        line
        for line in text.splitlines()
        if len(line) < 300 and not re.match(r"\s+(?:let|var|const)\b", line)
    )
    names = {"".join(groups) for line in lines for groups in re.findall(_DEFINITION, line)}
    return names - {"if", "for", "while", "switch", "catch", "function"}


def _strings(text: str) -> set[str]:
    return {"".join(groups) for line in text.splitlines() for groups in re.findall(_STRING, line[:2000])}


def _stem(path: str) -> str:
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    return posixpath.basename(folder) or name if name in ("__init__", "index", "mod") else name
