"""Changes a YAML document while all other lines keep their exact text.

Loading and dumping it would re-indent the whole file, and drop the comments next to what was removed.
So ruamel.yaml says where each value is, and writes the new ones; the lines are spliced here.
"""

from __future__ import annotations

import io
import re
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import CollectionNode, MappingNode

from gatepost.hosts.setup.alignment import align

_BOM = "\ufeff"
_LINE_END = re.compile(r"\r\n?|\n")
_COMMENTED_LINE = re.compile(r"""(?:[^#'"]|'[^']*'|"[^"]*")*?(?<!\S)(#.*)""")


class _Edit(NamedTuple):
    start: int
    stop: int
    lines: list[str]


def parse(document: str) -> Any:
    """The document's value; an empty document is an empty mapping. Raises ValueError."""
    try:
        value = _yaml().load(document.removeprefix(_BOM))
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise ValueError(
            f"not valid YAML{f' at line {mark.line + 1}' if mark else ''} ({problem})"
        ) from error
    except RecursionError as error:
        raise ValueError("its YAML is nested too deeply") from error
    return {} if value is None else value


def revise(document: str, value: dict[str, Any]) -> str:
    """`document`, which must parse, changed to hold `value`. Raises ValueError."""
    body = document.removeprefix(_BOM)
    lines, endings = _LINE_END.split(body), _LINE_END.findall(body)
    newline = endings[0] if endings else "\n"
    pairs = list(zip(lines, [*endings, newline], strict=True))
    for start, stop, new in reversed(list(_edit_document(lines, parse(body), value))):
        pairs[start:stop] = [(line, newline) for line in new]
    pieces = [piece for pair in pairs for piece in pair]
    revised = document.removesuffix(body) + "".join(pieces[:-1])
    if not _holds(revised, value):
        raise ValueError("it uses YAML anchors or a layout that cannot be edited safely")
    return revised


def _holds(document: str, value: object) -> bool:
    try:
        return bool(parse(document) == value)
    except ValueError:
        return False


def _edit_document(lines: list[str], old: Any, new: Any) -> Iterator[_Edit]:
    root = _yaml().compose("\n".join(lines))
    if _is_block(root):
        yield from _edit_mapping(lines, root, old, new)
    elif root is not None and root.value != "":
        yield _replace(lines, root, root, new)
    else:  # nothing but comments
        end = len(lines) - (not lines[-1])
        yield _Edit(end, end, _write(new, 0))


def _edit_mapping(lines: list[str], node: Any, old: Any, new: Any) -> Iterator[_Edit]:
    for key, value in node.value:
        name = key.value
        if name not in old or (name in new and new[name] == old[name]):
            continue
        if new.get(name) and _is_block(value):
            edit = _edit_mapping if isinstance(value, MappingNode) else _edit_sequence
            yield from edit(lines, value, old[name], new[name])
        else:
            yield _replace(lines, key, value, {name: new[name]} if name in new else None)
    added = {name: value for name, value in new.items() if name not in old}
    yield _Edit(_stop(node), _stop(node), _write(added, node.value[0][0].start_mark.column))


def _edit_sequence(lines: list[str], node: Any, old: Any, new: Any) -> Iterator[_Edit]:
    at = node.start_mark.line
    column = _indent(lines[at])
    for before, after in align(old, new):
        value = None if after is None else [new[after]]
        if before is None:
            yield _Edit(at, at, _write(value, column))
            continue
        item = node.value[before]
        if value != [old[before]]:
            yield _replace(lines, item, item, value)
        at = _stop(item)


def _replace(lines: list[str], first: Any, last: Any, value: object) -> _Edit:
    """Replaces the lines from one node to another, and keeps the comments among them."""
    start = first.start_mark.line
    stop = max(start + 1, _stop(last))
    column = _indent(lines[start])
    comments = [found[1] for found in map(_COMMENTED_LINE.fullmatch, lines[start:stop]) if found]
    return _Edit(start, stop, [*(" " * column + comment for comment in comments), *_write(value, column)])


def _stop(node: Any) -> int:
    """The line after the node's last. A block's own end mark lies past the comments that follow it."""
    if _is_block(node):
        key, value = node.value[-1] if isinstance(node, MappingNode) else (node.value[-1],) * 2
        return max(int(key.start_mark.line) + 1, _stop(value))
    is_absent = node.start_mark.index == node.end_mark.index  # marked at whatever comes next
    return 0 if is_absent else int(node.end_mark.line + bool(node.end_mark.column))


def _is_block(node: object) -> bool:
    return isinstance(node, CollectionNode) and not node.flow_style


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _write(value: object, column: int) -> list[str]:
    if not value:
        return []
    stream = io.StringIO()
    _yaml().dump(value, stream)
    return [" " * column + line for line in stream.getvalue().splitlines()]


def _yaml() -> YAML:
    yaml = YAML(typ="safe", pure=True)
    yaml.default_flow_style = False
    yaml.width = sys.maxsize
    yaml.representer.sort_base_mapping_type_on_output = False
    return yaml
