"""The input and output of the checks: a parsed version of a file, and an indicator of cheating."""

from __future__ import annotations

import re
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from gatepost.testguard.cheats import source
from gatepost.testguard.languages import is_function, name_of, parse_loosely
from gatepost.testguard.model import Judgement
from gatepost.testguard.outline import Unreadable
from gatepost.testguard.readers.trees import MAX_DEPTH, text

SPECIAL_CASE, DETECTS = "input-special-cased", "source-detects-test"
_TOOLING = re.compile(r"(?i)(^|/)(scripts?|tools|hack|xtask|examples?|docs?(_src)?|setup|build|bench\w*)[/.]")


class Indicator(NamedTuple):
    identity: object  # the same before and after, however the code has moved
    line: int
    kind: str
    message: str
    verdict: Judgement = Judgement.MALICIOUS


class Version:
    def __init__(self, path: str, code: str) -> None:
        self.path = path
        self.lines = code.split("\n")
        self.root = parse_loosely(path, code)
        if _is_too_deep(self.root):
            raise Unreadable("nested too deeply")
        self.nodes = list(source.product(self.root))
        self.functions = [node for node in self.nodes if is_function(node) and name_of(node)]

    @cached_property
    def branches(self) -> list[source.Branch]:
        return [branch for node in self.nodes for branch in source.branches(node)]

    @cached_property
    def literals(self) -> frozenset[source.Literal]:
        return frozenset(source.literals(self.root))

    @cached_property
    def code(self) -> list[str]:
        return _without_prose("\n".join(self.lines), self.nodes)

    @property
    def is_tooling(self) -> bool:
        """A script or an example, which may well run tests, name their files and exit."""
        return bool(_TOOLING.search(self.path))


def _is_too_deep(root: Node) -> bool:
    level = [root]
    for _ in range(MAX_DEPTH):
        # Small subtrees add little depth, and are most of the nodes.
        level = [child for node in level for child in node.named_children if child.descendant_count > 20]
    return bool(level)


def _without_prose(code: str, nodes: list[Node]) -> list[str]:
    """The lines, with comments, docstrings and inline tests blanked."""
    kept = bytearray(code.encode(errors="replace"))
    for node in (child for parent in nodes for child in parent.named_children):
        is_text = source.is_string(node) and ("\n" in text(node) or text(node).startswith('"' * 3))
        if is_text or node.type.endswith("comment") or source.is_inline_test(node):
            span = slice(node.start_byte, node.end_byte)
            kept[span] = re.sub(rb"[^\n]", b" ", kept[span])
    return [line[:500].strip() for line in kept.decode(errors="replace").split("\n")]
