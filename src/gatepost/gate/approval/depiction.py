"""A tool's call in the form that a person reads best: edits as a diff, and long texts unescaped. Pure.

Every argument that has an effect ends up in the headline or in an exhibit, redacted.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import NamedTuple

from gatepost.core.redact import redact, redact_value
from gatepost.core.requests import Exhibit

# The hosts' names for the same things.
_PATHS = ("file_path", "filePath", "path", "target_file", "notebook_path", "target_notebook")
_REPLACEMENTS = (
    ("old_string", "new_string"),
    ("oldString", "newString"),
    ("old_str", "new_str"),
    ("oldText", "newText"),
)
_CONTENTS = ("content", "contents", "file_text")
_WRITERS = ("write", "write_file", "create", "str_replace_editor")
_PATCH_HEADINGS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")
_LINES_OF_CONTEXT = 3
_MOST_LINES_MATCHED = 4000  # matching takes quadratic time, and a hook has a deadline

Arguments = Mapping[str, object]


class Depiction(NamedTuple):
    headline: str = ""  # empty where the call reads well as it is
    exhibits: tuple[Exhibit, ...] = ()


def depict(tool: str, arguments: Arguments, replaced: str | None = None) -> Depiction:
    """`replaced` is the text of the file that the call would write over."""
    rest = _redacted(arguments, tool)
    path = _text_key(rest, _PATHS)
    if path and (edits := _edits(arguments, rest)):
        subject, exhibits = str(rest.pop(path)), edits
    elif path and tool.lower() in _WRITERS and (key := _text_key(rest, _CONTENTS)):
        subject, exhibits = str(rest.pop(path)), _written(str(arguments[key]), replaced)
        del rest[key]
    elif key := next((key for key, value in rest.items() if _is_patch(value)), ""):
        patch = str(rest.pop(key))
        subject, exhibits = ", ".join(_patched(patch)), [Exhibit("diff", "Patch", patch)]
    else:
        subject, exhibits = "", []
    leaves = [leaf for name, value in rest.items() for leaf in _leaves(name, value)]
    exhibits += [Exhibit("text", name, str(value)) for name, value in leaves if _has_lines(value)]
    others = [f"{name}: {_as_json(value)}" for name, value in leaves if not _has_lines(value)]
    headline = redact("\n".join([f"{tool} {subject}".rstrip(), *others]))
    return Depiction(headline, tuple(exhibits)) if exhibits else Depiction()


def depict_text(call: str) -> Depiction:
    """For a request that has only its call's text: a tool's name, and then indented JSON."""
    tool, _, text = call.partition(" ")
    try:
        return depict(tool, json.loads(text)) if text.startswith('{\n  "') else Depiction()
    except (ValueError, RecursionError):
        return Depiction()


def kind_of(line: str) -> str:
    """Of a line in a diff or a patch."""
    if line.lstrip().startswith(_PATCH_HEADINGS):
        return "file"
    return {"+": "added", "-": "removed", "@": "hunk", "*": "hunk"}.get(line[:1], "same")


def lines_of(text: str) -> list[str]:
    """Not splitlines(): a form feed or U+2028 must not begin what looks like a line of its own."""
    return text.removesuffix("\n").split("\n") if text else []


def size_of(exhibit: Exhibit) -> str:
    """Of a diff, as in "+12 -3". Else empty."""
    kinds = [kind_of(line) for line in lines_of(exhibit.text)] if exhibit.kind == "diff" else []
    return f"+{kinds.count('added')} -{kinds.count('removed')}" if kinds else ""


def _redacted(arguments: Arguments, tool: str) -> dict[str, object]:
    copy = redact_value(arguments, tool)
    assert isinstance(copy, dict)
    return copy


def _text_key(arguments: Arguments, keys: tuple[str, ...]) -> str:
    return next((key for key in keys if isinstance(arguments.get(key), str)), "")


def _replacement(edit: object) -> tuple[str, str] | None:
    """The keys of the old text and the new."""
    given = edit if isinstance(edit, dict) else {}
    return next((pair for pair in _REPLACEMENTS if all(isinstance(given.get(k), str) for k in pair)), None)


def _edits(arguments: Arguments, rest: dict[str, object]) -> list[Exhibit]:
    """Takes the texts that it shows out of `rest`, the redacted copy of `arguments`."""
    if _replacement(rest):
        return _changes([_taken(arguments, rest)])
    given, copies = arguments.get("edits"), rest.get("edits")
    if not (
        isinstance(given, list) and isinstance(copies, list) and copies and all(map(_replacement, copies))
    ):
        return []
    pairs = [_taken(edit, copy) for edit, copy in zip(given, copies, strict=True)]
    del rest["edits"]
    rest.update({f"edit {number}": copy for number, copy in enumerate(copies, 1) if copy})
    return _changes(pairs)


def _taken(edit: Arguments, copy: dict[str, object]) -> tuple[str, str]:
    keys = _replacement(copy)
    assert keys
    del copy[keys[0]], copy[keys[1]]
    for flag in ("replace_all", "replaceAll"):
        if copy.get(flag) is False:  # the default
            del copy[flag]
    old, new = (str(edit[key]) for key in keys)
    # An edit that adds or drops a line's end shows an empty line.
    end = "\n" if old and new and old.endswith("\n") != new.endswith("\n") else ""
    return old + end, new + end


def _changes(pairs: list[tuple[str, str]]) -> list[Exhibit]:
    """Lines that stay the same must not push a change behind the fold."""

    def joined(context: int | None) -> str:
        diffs = [_diff(old, new, context) for old, new in pairs]
        return (
            diffs[0]
            if len(diffs) == 1
            else "\n".join(f"@@ edit {n}\n{each}" for n, each in enumerate(diffs, 1))
        )

    short, whole = joined(_LINES_OF_CONTEXT), joined(None)
    if not short or whole.count("\n") - short.count("\n") <= 2 * _LINES_OF_CONTEXT:
        return [Exhibit("diff", "Change", whole)]
    return [Exhibit("diff", "Change", short), Exhibit("file", "With the unchanged lines", whole)]


def _written(new: str, old: str | None) -> list[Exhibit]:
    if not old:
        return [Exhibit("diff", "Contents", _diff("", new) or "@@ empty")]
    change = _diff(old, new, _LINES_OF_CONTEXT) or "@@ the same lines"
    # The file may change before the call runs, so what would be written is there too.
    return [Exhibit("diff", "Change", change), Exhibit("file", "New contents in full", redact(new))]


def _diff(old: str, new: str, context: int | None = None) -> str:
    """The originals are compared, so that one secret put in place of another shows as a change."""
    before, after = lines_of(old), lines_of(new)
    removed, added = lines_of(redact(old)), lines_of(redact(new))
    keeps_lines = (len(removed), len(added)) == (len(before), len(after))
    if not keeps_lines or len(before) + len(after) > _MOST_LINES_MATCHED:
        return "\n".join([*(f"-{line}" for line in removed), *(f"+{line}" for line in added)])
    matcher, lines = SequenceMatcher(None, before, after), []
    for hunk in matcher.get_grouped_opcodes(context) if context else [matcher.get_opcodes()]:
        lines += ["@@ …"] if hunk and hunk[0][1] else []
        for tag, old_start, old_end, start, end in hunk:
            lines += [f"-{line}" for line in removed[old_start:old_end] if tag != "equal"]
            lines += [(" " if tag == "equal" else "+") + line for line in added[start:end]]
    return "\n".join(lines)


def _is_patch(value: object) -> bool:
    return isinstance(value, str) and value.lstrip().startswith("*** Begin Patch")


def _patched(patch: str) -> list[str]:
    return [line.partition(":")[2].strip() for line in lines_of(patch) if kind_of(line) == "file"]


def _leaves(name: str, value: object) -> Iterator[tuple[str, object]]:
    """Opens a list or an object only if there is a text of several lines in it."""
    if isinstance(value, dict | list) and "\\n" in _as_json(value):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(f"{name}.{key}", member)
    else:
        yield name, value


def _has_lines(value: object) -> bool:
    return isinstance(value, str) and "\n" in value


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=repr)
