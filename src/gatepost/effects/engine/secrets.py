"""Follows credentials through the texts that a line makes.

A text holds one in three ways: as its value, as the unknown value of its variable, or by a marker. A marker
says "this text also has that one in it", for a file or an environment that the text only stands for.
Only programs that are known to print what they are given pass a marker on.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from gatepost.core import credentials
from gatepost.core.credentials import SHORTEST, Credential
from gatepost.core.facts import Facts, FactsUnavailable
from gatepost.core.paths import covers, expand, has_wildcard, is_within, normal
from gatepost.effects.shell.state import State
from gatepost.effects.shell.values import Origin, is_known, label_of, replace_unknown, unknown, unknown_parts

_MOST_FILES = 200
# An expansion that gives the value, or more than a glimpse of it.
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)(?:(?::?[-=?]|[#%^,@]|: *\d+(?::\d\d+)?(?=\})).*)?\})")
_GLIMPSE = re.compile(r":1[0-2]\}$")
_OWN_ENVIRONMENT = re.compile(r"/proc/(?:self|[^/]*[^\d/][^/]*)/environ")
_ELSE = unknown("…")


class Exposure(NamedTuple):
    """A text with real values in it. It is never shown or stored."""

    text: str
    credentials: tuple[Credential, ...]
    is_copy: bool = False  # of a file or an environment, and not the line's own words

    def after(self, text: str) -> Exposure:
        """What is left once a filter has made `text` of it. Half of a value gives it away."""
        return self._replace(text=text, credentials=tuple(c for c in self.credentials if _is_in(c, text)))


def _is_in(credential: Credential, text: str) -> bool:
    value = credential.value
    half = max(SHORTEST, len(value) // 2)
    return value[:half] in text or value[-half:] in text


class Secrets:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._marked: list[Exposure] = []

    def marker(self, exposures: Iterable[Exposure]) -> str:
        first = len(self._marked)
        self._marked += exposures
        return "".join(unknown(str(number), Origin.SECRET) for number in range(first, len(self._marked)))

    def in_text(self, text: str, *, shapes: bool = False) -> list[Exposure]:
        """With `shapes`, a token counts even if it is none of the live ones."""
        if len(text) < SHORTEST and is_known(text):
            return []
        copies: list[Exposure] = []
        found: list[Credential] = []

        def real(part: str) -> str:
            if part[0] != Origin.SECRET:
                variable = self._variable(part)
                found.extend([variable] if variable else ())
                return variable.value if variable else ""
            exposure = self._marked[int(label_of(part))]
            if any(each.value == exposure.text.strip("\"' \r\n") for each in exposure.credentials):
                found.extend(exposure.credentials)  # it was cut out of its file, and is used like a variable
                return exposure.text.strip()
            copies.append(exposure)
            return ""

        own = replace_unknown(text, real)
        for each in self._facts.inherited_credentials:  # a database's address comes without its password
            if "://" in (address := self._facts.environment.get(each.name, "")):
                own = own.replace(address, address.replace("://", f"://:{each.value}@", 1))
        found += credentials.in_text(own, self._facts.credentials, shapes=shapes) if own.strip() else ()
        distinct = tuple({each.value: each for each in reversed(found)}.values())
        return [*copies, Exposure(own, distinct)] if distinct else copies

    def in_input(self, text: str) -> list[Exposure]:
        """Also in the files that it stands for, unless some program has been through them."""
        parts = unknown_parts(text)
        is_as_it_was = not any(part[0] in (Origin.SECRET, Origin.ANYTHING) for part in parts)
        files = [label_of(part) for part in parts if part[0] == Origin.FILE and is_as_it_was]
        return [*self.in_text(text), *(each for file in files for each in self.in_files(file))]

    def in_files(self, pattern: str, *, shapes: bool = False) -> list[Exposure]:
        """A list of files that some program has picked is taken to hold none."""
        if _OWN_ENVIRONMENT.fullmatch(pattern):
            return self.in_environment(State.starting("/", {}))
        if "**" in pattern:
            is_named = bool(pattern.rpartition("/")[2].strip("*?"))
            paths = [file for file in self.env_files("/") if is_named and covers(normal(pattern), file)]
        elif has_wildcard(pattern):
            paths = []
            with suppress(FactsUnavailable):
                paths = expand(pattern, self._facts)[:_MOST_FILES]
        else:
            paths = [pattern]
        return [each for path in paths if (each := self._in_file(path, shapes)).credentials]

    def _in_file(self, path: str, shapes: bool) -> Exposure:
        found, text = self._facts.credentials_in(path), ""
        with suppress(FactsUnavailable):
            text = (self._facts.read_text(path) or "") if found or shapes else ""
        text = text or "".join(f"{each.name}={each.value}\n" for each in found)  # UTF-16, or very long
        known = {each.value for each in found}
        others = credentials.in_text(text, file=path) if shapes else []
        return Exposure(text, (*found, *(each for each in others if each.value not in known)), is_copy=True)

    def in_output(self, text: str) -> list[Exposure]:
        """The live ones, in what a program is known to print."""
        found = credentials.in_text(text, self._facts.credentials, shapes=False)
        return [Exposure(text, tuple(found), is_copy=True)] if found else []

    def env_files(self, folder: str) -> list[str]:
        """Those at or under it that hold a live credential."""
        files = dict.fromkeys(each.file for each in self._facts.credentials if each.file)
        return [file for file in files if is_within(file, self._facts.real_path(folder))]

    def in_environment(self, state: State, names: Iterable[str] | None = None) -> list[Exposure]:
        """As `env` lists it; or the values alone, of those `names`."""
        inherited = [each.name for each in self._facts.inherited_credentials]
        lines = [
            f"{name}={state.get(name)}" if names is None else state.get(name)
            for name in (dict.fromkeys([*inherited, *sorted(state.exported)]) if names is None else names)
        ]
        found = [each for line in lines for each in self.in_text(line)]
        whole = "\n".join(each.text for each in found) + "\n"
        return [Exposure(whole, tuple(c for each in found for c in each.credentials), True)] if found else []

    def hidden(self, text: str) -> str:
        """`text`, so that it holds none."""
        text = replace_unknown(
            text, lambda part: "" if part[0] == Origin.SECRET else _ELSE if self._variable(part) else part
        )
        for exposure in self.in_text(text):
            for each in exposure.credentials:
                text = text.replace(self._facts.environment.get(each.name) or each.value, _ELSE)
        return text

    def _variable(self, part: str) -> Credential | None:
        """Also one of an env file's, which the agent's shell may have loaded before."""
        match = _VARIABLE.fullmatch(label_of(part))
        if not match or _GLIMPSE.search(match[0]):
            return None
        return next((each for each in self._facts.credentials if each.name == (match[1] or match[2])), None)
