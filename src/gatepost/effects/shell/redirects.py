"""Where a command's redirects lead its input and output."""

from __future__ import annotations

from gatepost.effects.shell.expansion import Expander
from gatepost.effects.shell.syntax import Redirect
from gatepost.effects.shell.system import System
from gatepost.effects.shell.values import Origin, unknown

# Besides a path, output can lead to where it led before: stdout, or any of the other descriptors.
_STDOUT, _ELSEWHERE = "stdout", "elsewhere"


class Descriptors:
    def __init__(self, system: System, expander: Expander, stdin: str | None) -> None:
        self.stdin = stdin
        self._system = system
        self._expander = expander
        self._outputs = {"1": _STDOUT}

    def apply(self, redirect: Redirect) -> None:
        operator, target, descriptor = redirect
        if operator.startswith("<<"):
            self._feed(descriptor, self._expander.text(target) + "\n" * (operator == "<<<"))
            return
        for word in self._expander.arguments([tuple(target)]):
            if operator[0] == "<":
                self._read(operator, word, descriptor)
            else:
                self._write(operator, word, descriptor or "1")

    def deliver(self, printed: str, diverted: str, stdout: list[str], elsewhere: list[str]) -> None:
        """Hands on what the command printed to its stdout, and what it sent to other descriptors."""
        first = self._outputs.pop("1")
        others = dict.fromkeys(self._outputs.values())
        if first == _ELSEWHERE:
            diverted += printed
        elif first == _STDOUT:
            stdout.append(printed)
        else:
            self._system.store(first, printed + diverted * (first in others))
        (stdout if _STDOUT in others else elsewhere).append(diverted)
        for place in others:
            if place not in (_STDOUT, _ELSEWHERE, first):
                self._system.store(place, unknown("error output"))

    def _feed(self, descriptor: str, text: str) -> None:
        if descriptor in ("", "0"):
            self.stdin = text
        else:
            self._system.store(f"/dev/fd/{descriptor}", text)

    def _read(self, operator: str, word: str, descriptor: str) -> None:
        if operator == "<&" and _is_descriptor(word):
            path = f"/dev/fd/{word.rstrip('-')}"
        else:
            path = self._expander.state.absolute(word)
            self._system.open(path, "a" if operator == "<>" else "r")
        if operator == "<>" and descriptor not in ("", "0"):
            self._outputs[descriptor] = path
        elif path not in ("/dev/stdin", "/dev/fd/0", "/dev/fd/"):
            self._feed(descriptor, unknown(path, Origin.FILE))

    def _write(self, operator: str, word: str, descriptor: str) -> None:
        if operator == ">&" and _is_descriptor(word):
            self._outputs[descriptor] = self._outputs.get(word.rstrip("-"), _ELSEWHERE)
            return
        path = self._expander.state.absolute(word)
        self._system.open(path, "a" if operator.endswith(">>") else "w")
        self._outputs[descriptor] = self._outputs["1"] if path in ("/dev/stdout", "/dev/fd/1") else path
        if "&" in operator:
            self._outputs["2"] = self._outputs["1"]


def _is_descriptor(word: str) -> bool:
    return word == "-" or word.rstrip("-").isdigit()
