"""Our parser and shfmt must find the same commands, with the same arguments and redirects."""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from effects.shell import grammar
from support.samples import samples

from gatepost.effects.shell import syntax
from gatepost.effects.shell.escapes import decode_escapes
from gatepost.effects.shell.parser import LOST_SEMICOLON, parse

SHFMT = Path(sys.executable).with_name("shfmt")
CASES = Path(__file__).with_name("cases")
EXPANSION = "\N{OBJECT REPLACEMENT CHARACTER}"
# Here shfmt differs from bash. The tests against bash cover these forms.
BEYOND_SHFMT = {"echo $((id) )", "((id); ls)", 'cat <<E"O"F\n$(id)\nEOF\nls'}


def cases() -> list[str]:
    separators = {"one-line.txt": "\n", "multi-line.txt": "\n%%\n", "edge.txt": "\n%%\n"}
    texts = {name: (CASES / name).read_text().removesuffix("\n") for name in separators}
    return [case for name, text in texts.items() for case in text.split(separators[name])]


def ours(text: str) -> Counter:
    def spelled(word) -> str:
        return "".join(part.value if isinstance(part, syntax.Text) else EXPANSION for part in word)

    def find(node):
        assert not isinstance(node, syntax.Unreadable) or node.problem == LOST_SEMICOLON
        if isinstance(node, syntax.Simple) and node.words:
            if spelled(node.words[0]) not in ("declare", "typeset", "local", "export", "readonly", "let"):
                yield tuple(map(spelled, node.words))
        elif isinstance(node, syntax.Redirect):
            yield f"{node.descriptor}{node.operator} {spelled(node.target)}"
        for child in node if isinstance(node, tuple | list) else ():
            yield from find(child)

    return Counter(find(parse(text)))


def theirs(text: str) -> Counter | None:
    result = subprocess.run([SHFMT, "-ln=bash", "--to-json"], input=text.encode(), capture_output=True)
    return None if result.returncode else Counter(_find(json.loads(result.stdout)))


def _find(node):
    if isinstance(node, dict):
        if node.get("Type") == "CallExpr" and "Args" in node:
            yield tuple(_spelled(word, ".") for word in node["Args"])
        for redirect in node.get("Redirs", ()):
            yield f"{redirect.get('N', {}).get('Value', '')}{redirect['Op']} {_target(redirect)}"
        node = list(node.values())
    for child in node if isinstance(node, list) else ():
        yield from _find(child)


def _target(redirect: dict) -> str:
    if redirect["Op"] not in ("<<", "<<-"):
        return _spelled(redirect["Word"], ".")
    expands = all(part["Type"] == "Lit" and "\\" not in part["Value"] for part in redirect["Word"]["Parts"])
    body = _spelled(redirect.get("Hdoc", {}), r"[$`\\]" if expands else "(?!)")
    return re.sub(r"(?m)^\t+", "", body) if redirect["Op"] == "<<-" else body


def _spelled(word: dict, escapable: str) -> str:
    pieces = []
    for part in word.get("Parts", ()):
        value = part.get("Value", "")
        match part["Type"]:
            case "Lit":
                pieces.append(re.sub(rf"\\({escapable})", r"\1", value))
            case "SglQuoted":
                pieces.append(decode_escapes(value) if part.get("Dollar") else value)
            case "DblQuoted":
                pieces.append(_spelled(part, r'[$`"\\]'))
            case "ExtGlob":
                pieces.append(f"{part['Op']}{part['Pattern']['Value']})")
            case _:
                pieces.append(EXPANSION)
    return "".join(pieces)


@pytest.mark.parametrize("text", [case for case in cases() if case not in BEYOND_SHFMT])
def test_case(text: str) -> None:
    assert ours(text) == theirs(text)


def test_generated_scripts() -> None:
    compared = 0
    for seed in range(samples(300)):
        text = grammar.script(seed)
        found = ours(text)
        if (expected := theirs(text)) is not None:
            assert found == expected, f"seed {seed}:\n{text}"
            compared += 1
    assert compared > samples(250)
