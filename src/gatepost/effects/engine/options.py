"""A command line as options and operands."""

from __future__ import annotations

from collections.abc import Sequence


class Options:
    """Lists of option names are written as one string: `value_options="-o --output"`.

    `value_options` names the options that have a value. `attached_options` names the short ones whose value
    is optional, and so is never a separate word. `long_options` names the long ones that may be
    abbreviated. `in_order` ends the options at the first operand. Without `bundles`, `-abc` is one option.
    """

    def __init__(
        self,
        arguments: Sequence[str],
        value_options: str = "",
        *,
        attached_options: str = "",
        long_options: str = "",
        in_order: bool = False,
        bundles: bool = True,
    ) -> None:
        self.given: list[tuple[str, str | None]] = []
        self.operands: list[str] = []
        self.dashes: int | None = None  # how many operands stand before `--`
        self._value_options = value_options.split()
        self._attached_options = attached_options.split()
        self._long_options = long_options.split()
        rest = list(reversed(arguments))
        while rest:
            word = rest.pop()
            if word == "--":
                self.dashes = len(self.operands)
                break
            if len(word) < 2 or word[0] != "-":
                self.operands.append(word)
                if in_order:
                    break
            elif (
                word[1] == "-"
                or not bundles
                or (word[2:] != "=" and word.partition("=")[0] in self._value_options)
            ):
                self._read_whole(word, rest)
            else:
                self._read_bundle(word, rest)
        self.operands += reversed(rest)

    def has(self, names: str) -> bool:
        return not dict(self.given).keys().isdisjoint(names.split())

    def values(self, names: str) -> list[str]:
        wanted = names.split()
        return [value for name, value in self.given if name in wanted and value is not None]

    def value(self, names: str, default: str = "") -> str:
        """The last one given."""
        return (self.values(names) or [default])[-1]

    def _read_whole(self, word: str, rest: list[str]) -> None:
        name, equals, value = word.partition("=")
        if name not in self._long_options and name not in self._value_options:
            name = next((full for full in self._long_options if full.startswith(name)), name)
        if not equals and name in self._value_options and rest:
            self.given.append((name, rest.pop()))
        else:
            self.given.append((name, value if equals else None))

    def _read_bundle(self, word: str, rest: list[str]) -> None:
        for end, letter in enumerate(word[1:], 2):
            name = "-" + letter
            if name in self._value_options or name in self._attached_options:
                is_separate = end == len(word) and name in self._value_options and rest
                self.given.append((name, rest.pop() if is_separate else word[end:]))
                return
            self.given.append((name, None))
