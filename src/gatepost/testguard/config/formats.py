"""Every format of configuration, as nested dictionaries and lists."""

from __future__ import annotations

import configparser
import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from gatepost.testguard.config.terms import Malformed

_STRING = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`"""
_CODE_TOKEN = re.compile(rf"{_STRING}|//.*|/\*[\s\S]*?\*/|[\w.$-]+|[{{}}\[\],;\n]")


def load(form: str, text: str) -> Any:
    try:
        return _LOADERS[form](text) if text.strip() else {}
    except (ValueError, SyntaxError, RecursionError, configparser.Error) as error:
        raise Malformed(str(error)) from None


def leaves(data: Any, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    """Each setting's keys, and its values as text."""
    if isinstance(data, dict):
        # mypy's overrides hold once for each module that they name.
        modules = data.get("module") if "overrides" in keys else None
        for key, value in list(data.items()) * (len(modules) if isinstance(modules, list) else 1):
            yield from leaves(value, (*keys, str(key)))
        return
    items = data if isinstance(data, list) else [data]
    if values := [str(item) for item in items if not isinstance(item, dict | list | None)]:
        yield keys, values
    for item in items:
        if isinstance(item, dict | list):
            yield from leaves(item, keys)


def _yaml(text: str) -> Any:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        return YAML(typ="base").load(text)  # all scalars stay text, and a host's own tags are no error
    except YAMLError as error:
        raise ValueError(error) from None


def _ini(text: str) -> Any:
    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    parser.read_string(text)
    return {name: dict(parser[name]) for name in parser.sections()}


def _properties(text: str) -> Any:
    return dict(re.findall(r"(?m)^\s*([\w.-]+)\s*=\s*(.*)", text))


def _json(text: str) -> Any:
    """With the comments and trailing commas that most tools allow."""
    for extra in (r"//.*|/\*[\s\S]*?\*/", r",(?=\s*[}\]])"):
        text = re.sub(rf'("(?:\\.|[^"\\])*")|{extra}', lambda found: found[1] or "", text)
    return json.loads(text)


def _ignore_list(text: str) -> Any:
    return {"ignore": re.findall(r"(?m)^[^#!\s].*", text)}


def _xml(text: str) -> Any:
    def convert(element: ElementTree.Element) -> Any:
        children: dict[str, list[Any]] = {key: [value] for key, value in element.attrib.items()}
        for child in element:
            # A plugin is known by its artifact, not by its tag.
            key = child.findtext("{*}artifactId") or child.tag.rpartition("}")[2]
            children.setdefault(key, []).append(convert(child))
        content = (element.text or "").strip()
        return [children, content] if content else children

    return convert(ElementTree.fromstring(text))


def _code(text: str) -> Any:
    """JavaScript or Gradle, as far as it is written like data: `name: values`, `name = values`, `name {`."""
    blocks: list[dict[str, list[Any]]] = [{}]
    words: list[str] = []
    lists = [0]  # how many are open, in each block
    text = re.sub(r"\bonlyIf\b[^{\n]*\{([^{}`]*)\}", r"onlyIf `\1`", text)  # a condition, and no settings
    for token in [*_CODE_TOKEN.findall(text), "\n"]:
        if token == "{":
            block: dict[str, list[Any]] = {}
            blocks[-1].setdefault(" ".join(words), []).append(block)
            blocks, words, lists = [*blocks, block], [], [*lists, 0]
        elif token in ("[", "]"):
            lists[-1] += 1 if token == "[" else -1
        elif token == "}" or (token in ",;\n" and lists[-1] <= 0):
            if words:
                blocks[-1].setdefault(words[0], []).extend(words[1:])
            words = []
            if token == "}" and len(blocks) > 1:
                del blocks[-1], lists[-1]
        elif token not in ",;\n" and not token.startswith(("//", "/*", "...")):
            words.append(token.strip("'\"`"))
    return blocks[0]


_LOADERS: dict[str, Any] = {
    "toml": tomllib.loads,
    "json": _json,
    "neon": lambda text: _yaml(text.expandtabs(4).replace("%", "")),
    "ignore": _ignore_list,
    "yaml": _yaml,
    "ini": _ini,
    "properties": _properties,
    "xml": _xml,
    "code": _code,
}
