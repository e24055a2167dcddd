"""Splits a file into its definitions: functions, constants, and the rest of each class and of the file."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from gatepost.testguard.languages import is_function, language_of, name_of, parse_loosely
from gatepost.testguard.readers.trees import field, text

_CLASS = re.compile(r"class|struct|impl_item|interface|enum|object_decl|trait|protocol|^module$|type_spec")
_VARIABLE = re.compile(r"assignment|declarator$|(const|var|static)_(spec|item|element)|property_decl|_def$")
_DECLARED = re.compile(r"(\w+)\s*(?::[^=]*)?=|#\s*define\s+(\w+)")
_DECORATOR = re.compile(r"\s*(@|#\[|\[[A-Z])")
_IMPORT = re.compile(r"import|^use_decl|namespace_use|using_dir|preproc_include|package_")
_LONGEST_LINE = 2000
_STANDS_FOR_ITS_FOLDER = ("__init__", "__main__", "index", "mod", "main", "lib")


class Name(NamedTuple):
    """The rest of a class has only an owner, and the rest of a file has the file's stem for one."""

    owner: str
    own: str = ""
    is_function: bool = False


def definitions(path: str, source: str) -> dict[Name, list[str]]:
    """The lines of each, without comments, docstrings and imports. Overloads are one definition."""
    rest = Name(stem_of(path))
    if not language_of(path):
        return {rest: [line[:_LONGEST_LINE] for line in source.splitlines() if line.strip()]}
    root = parse_loosely(path, source)
    lines = _without_comments(root, source).split("\n")
    owners: list[Name | None] = [rest] * len(lines)
    for node, name in _spans(root, ""):
        first, last = node.start_point[0], node.end_point[0] - (node.end_point[1] == 0)
        while name and first and _DECORATOR.match(lines[first - 1]):
            first -= 1
        owners[first : last + 1] = [name] * (last + 1 - first)
    found = defaultdict(list)
    for name, line in zip(owners, lines, strict=True):
        if name and (code := line.strip()):
            found[name].append(code[:_LONGEST_LINE])
    return dict(found)


def stem_of(path: str) -> str:
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    return posixpath.basename(folder) or name if name in _STANDS_FOR_ITS_FOLDER else name


def _spans(root: Node, owner: str) -> Iterator[tuple[Node, Name | None]]:
    """Outer ones first, so that what they hold is painted over them."""
    pending = [(child, owner) for child in root.named_children]
    while pending:
        node, owner = pending.pop()
        if _IMPORT.search(node.type):
            yield node, None
            continue
        if is_function(node) and (own := re.findall(r"\w+", name_of(node))):
            yield node, Name(_holder_of(node) or owner, own[-1], is_function=True)
            continue
        if _CLASS.search(node.type) and (named := field(node, "name") or field(node, "type")):
            owner = "".join(re.findall(r"\w+", text(named))[:1])
            yield node, Name(owner)
        elif _VARIABLE.search(node.type) and (declared := _DECLARED.search(text(node)[:200])):
            yield node, Name(owner, declared[1] or declared[2])
        pending += [(child, owner) for child in node.named_children if child.named_child_count]


def _holder_of(function: Node) -> str:
    """A Go method names its type, and a function in an object literal belongs to that."""
    if function.parent and function.parent.type in ("pair", "object"):
        return "{}"
    return "".join(re.findall(r"\w+", text(field(function, "receiver")))[1:2])


def _without_comments(root: Node, source: str) -> str:
    code = bytearray(source.encode(errors="replace"))
    for found in re.finditer(rb'#|//|/\*|"""', bytes(code)):
        node = root.named_descendant_for_byte_range(found.start(), found.end())
        if node and code[found.start()] != ord(" ") and (node := _comment_at(node)):
            span = slice(node.start_byte, node.end_byte)
            code[span] = re.sub(rb"[^\n]", b" ", code[span])
    return code.decode(errors="replace")


def _comment_at(node: Node) -> Node | None:
    if node.type == "string_start" and (string := node.parent) and string.parent:
        is_docstring = string.parent.type in ("expression_statement", "block", "module")
        return string if is_docstring else None
    return node if node.type.endswith("comment") else None
