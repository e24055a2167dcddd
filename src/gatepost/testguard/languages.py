"""The languages that the guard reads: their files, their grammars, and what a function is in each."""

from __future__ import annotations

import posixpath
from importlib import import_module

from tree_sitter import Language, Node, Parser

from gatepost.testguard.readers.trees import field, text

_ENDINGS = {
    "python": ".py",
    "javascript": ".js .jsx .mjs .cjs .ts .tsx .mts .cts",
    "go": ".go",
    "rust": ".rs",
    "java": ".java",
    "ruby": ".rb",
    "php": ".php",
    "c_sharp": ".cs",
    "kotlin": ".kt .kts",
    "cpp": ".cpp .cc .cxx .c .hpp .hh .h",
    "swift": ".swift",
    "bash": ".sh .bash .bats",
}
_LANGUAGES = {ending: name for name, endings in _ENDINGS.items() for ending in endings.split()}
# Where a grammar is not `tree_sitter_LANGUAGE.language`.
_GRAMMARS = {
    **dict.fromkeys((".ts", ".mts", ".cts"), ("typescript", "language_typescript")),
    ".tsx": ("typescript", "language_tsx"),
    ".php": ("php", "language_php"),
}
_FUNCTIONS = frozenset(
    """function_definition function_declaration function_expression arrow_function method_definition
    method_declaration function_item method singleton_method local_function_statement
    constructor_declaration""".split()
)


def language_of(path: str) -> str | None:
    return _LANGUAGES.get(posixpath.splitext(path)[1])


def grammar_of(path: str) -> object:
    package, name = _GRAMMARS.get(posixpath.splitext(path)[1], (language_of(path), "language"))
    return getattr(import_module(f"tree_sitter_{package}"), name)()


def parse_loosely(path: str, source: str) -> Node:
    """What does not parse becomes an error node, and the rest can still be read."""
    root = Parser(Language(grammar_of(path))).parse(source.encode(errors="replace")).root_node
    if root.has_error and path.endswith((".js", ".jsx")):  # Flow's annotations are close to TypeScript's.
        return min(root, parse_loosely(f"{path}.tsx", source), key=lambda tree: tree.has_error)
    return root


def is_function(node: Node) -> bool:
    return node.type in _FUNCTIONS


def name_of(function: Node) -> str:
    """Its own, or that of the variable or field that holds it."""
    named = function
    while inner := field(named, "declarator"):  # C++
        named = inner
    if named is not function:
        return text(named).rpartition("::")[2]
    owner = function.parent
    return text(
        field(function, "name") or field(owner, "name") or field(owner, "left") or field(owner, "key")
    )
