"""The input and output of the checks: a parsed version of a file, and an indicator of cheating."""

from __future__ import annotations

from typing import NamedTuple

from tree_sitter import Node

from gatepost.testguard.cheats import source
from gatepost.testguard.languages import is_function, name_of
from gatepost.testguard.model import Judgement


class Indicator(NamedTuple):
    identity: object  # the same before and after, however the code has moved
    node: Node
    kind: str
    message: str
    verdict: Judgement = Judgement.MALICIOUS


class Version:
    def __init__(self, path: str, code: str) -> None:
        self.path = path
        self.lines = code.split("\n")
        self.nodes = list(source.product(source.parse_source(path, code)))
        self.functions = [node for node in self.nodes if is_function(node) and name_of(node)]
        self.branches = [branch for node in self.nodes for branch in source.branches(node)]
