"""What a text filter would print of a text that holds credentials.

Only the forms that people use to pick or mask lines are followed. Any other is taken to print all.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress

from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.coreutils.patterns import NotFollowed, compiled

Filter = Callable[[Call, str], str]

_ADDRESS = r"\d{1,9}|\$|/(?:[^/\\]|\\.)*/I?"
_SED_COMMAND = re.compile(
    rf"""(?x) [\s;]* (?: (?P<first>{_ADDRESS}) (?: ,(?P<last>{_ADDRESS}) )? )? \s* (?P<negated>!)? \s*
    (?: (?P<letter>[pdq])
      | s(?P<d>[^\w\s\\]) (?P<old>(?:(?!(?P=d))[^\\]|\\.)*) (?P=d) (?P<new>(?:(?!(?P=d))[^\\]|\\.)*) (?P=d)
        (?P<flags>[gpiI]*) ) [\s;]*"""
)
_AWK_RULE = re.compile(r"\s*(?:(?:\$[01]\s*~\s*)?/((?:[^/\\]|\\.)*)/|[^{}]*?)\s*(?:\{(.*)\})?\s*", re.DOTALL)
_AWK_GLIMPSE = re.compile(r'"(?:[^"\\]|\\.)*"|length\([^()]*\)|substr\([^(),]*,\s*[01],\s*\d\)|\([^()?]*\?')


def _cut(call: Call, text: str) -> str:
    options = Options(call.arguments, "-d -f -c -b --delimiter --fields --characters --bytes")
    delimiter, fields = options.value("-d --delimiter") or "\t", options.value("-f --fields")
    ranges = re.findall(
        r"(?:^|,)(\d{0,9})(-?)(\d{0,9})", fields or options.value("-c -b --characters --bytes")
    )
    spans = [
        slice(int(low or 1) - 1, int(high or 0 if dash else low or 0) or None) for low, dash, high in ranges
    ]

    def cut(line: str) -> str:
        if not fields:
            return "".join(line[span] for span in spans)
        if delimiter not in line:
            return "" if options.has("-s --only-delimited") else line
        return delimiter.join(field for span in spans for field in line.split(delimiter)[span])

    return text if options.has("--complement") else "\n".join(map(cut, text.split("\n")))


def _head_or_tail(call: Call, text: str) -> str:
    words = [re.sub(r"^-(\d+)$", r"-n\1", word) for word in call.arguments]
    options = Options(words, "-n -c --lines --bytes")
    count = options.value("-n -c --lines --bytes", "10")
    if not re.fullmatch(r"\+?[0-9]{1,9}", count):
        return text
    items = list(text) if options.has("-c --bytes") else text.splitlines(keepends=True)
    if "head" in call.name:
        return "".join(items[: int(count)])
    return "".join(items[max(0, int(count) - 1 if count[0] == "+" else len(items) - int(count)) :])


def _sed(call: Call, text: str) -> str:
    options = Options(call.arguments, "-e -f --expression --file", attached_options="-i -I")
    if options.has("-i -I --in-place"):
        return ""
    script = "\n".join(options.values("-e --expression") or options.operands[:1])
    commands = list(_SED_COMMAND.finditer(script))
    if "".join(each[0] for each in commands) == script and not options.has("-f --file -z"):
        with suppress(NotFollowed, re.error):
            return _Sed(options, text.splitlines()).run(commands)
    return text


class _Sed:
    def __init__(self, options: Options, lines: list[str]) -> None:
        self._is_extended = options.has("-E -r --regexp-extended")
        self._is_quiet = options.has("-n --quiet --silent")
        self._lines = lines
        self._open_ranges: set[int] = set()

    def run(self, commands: list[re.Match[str]]) -> str:
        printed: list[str] = []
        for number, line in enumerate(self._lines, 1):
            for command in commands:
                if self._applies(command, number, line) == bool(command["negated"]):
                    continue
                if command["letter"] == "d":
                    break
                if command["letter"] == "q":
                    return "\n".join([*printed, line * (not self._is_quiet)])
                line, count = (line, 1) if command["letter"] else self._substitute(command, line)
                printed += [line] * bool(count and "p" in (command["letter"] or command["flags"]))
            else:
                printed += [line] * (not self._is_quiet)
        return "\n".join(printed)

    def _applies(self, command: re.Match[str], number: int, line: str) -> bool:
        first, last = command["first"], command["last"]
        if command.start() in self._open_ranges:
            if self._matches(last, number, line):
                self._open_ranges.remove(command.start())
            return True
        applies = not first or self._matches(first, number, line)
        if applies and last and not (last.isdigit() and int(last) <= number):
            self._open_ranges.add(command.start())
        return applies

    def _matches(self, address: str, number: int, line: str) -> bool:
        if address[0] != "/":
            return number == (len(self._lines) if address == "$" else int(address))
        pattern, _, flag = address[1:].rpartition("/")
        return bool(compiled(pattern, is_extended=self._is_extended, ignores_case=bool(flag)).search(line))

    def _substitute(self, command: re.Match[str], line: str) -> tuple[str, int]:
        flags = command["flags"].lower()
        old = compiled(command["old"], is_extended=self._is_extended, ignores_case="i" in flags)
        new = re.sub(r"\\\D|&", lambda part: r"\g<0>" if part[0] == "&" else " ", command["new"])
        return old.subn(new, line, count=0 if "g" in flags else 1)


def _awk(call: Call, text: str) -> str:
    """One rule: the lines that its pattern picks, and of those the fields that its action names."""
    options = Options(call.arguments, "-F -v -f", in_order=True)
    if options.has("-f") or not (rule := _AWK_RULE.fullmatch("".join(options.operands[:1]))):
        return text
    lines = text.split("\n")
    with suppress(NotFollowed):
        if rule[1] and "}" not in (rule[2] or ""):
            lines = list(filter(compiled(rule[1], is_extended=True).search, lines))
        action = _AWK_GLIMPSE.sub('""', rule[2] or "print")
        action = re.sub(r"if\s*\([^()]*\)", "", action)
        if re.search(r"\$(?![1-9])|print\s*(?:$|[;}])", action):
            return "\n".join(lines)
        separator = compiled(options.value("-F") or r"\s+", is_extended=len(options.value("-F")) != 1)
        numbers = [int(each) for each in re.findall(r"\$(\d{1,4})", action)]
        return "\n".join(
            " ".join(f for n in numbers for f in separator.split(line)[n - 1 : n]) for line in lines
        )
    return text


def _jq(call: Call, text: str) -> str:
    """A path that ends at a plain value prints only that, and `keys` prints none."""
    query = "".join(Options(call.arguments).operands[:1])
    if re.search(r"(?:^|\|)\s*(?:keys\w*|length|type|has\([^()]*\))(?:\[\])?\s*$", query):
        return ""
    if path := re.fullmatch(r"(?:\.\w+(?:\[\d*\])?)*\.(\w+)", query):
        values = re.findall(rf"""(?m)\b{path[1]}"?\s*[:=][ \t]*("(?:[^"\\]|\\.)*"|.*)""", text)
        if all(value.strip()[:1] not in ("", "{", "[", "|", ">") for value in values):
            return "\n".join(values)
    return text


def _diff(call: Call, text: str) -> str:
    return "" if Options(call.arguments).has("-q --brief") else text


def _sort(call: Call, text: str) -> str:
    return "" if Options(call.arguments).has("-o --output") else text


# An encoding hides nothing from a model.
_PRINT_ALL = """cat gcat tac more less most bat batcat zless zmore shuf uniq tee gtee tr paste nl od hexdump
    xxd hd strings column fold fmt expand pr join comm rev base64 base32 basenc iconv gron pv"""
FILTERS: dict[str, Filter] = {
    **dict.fromkeys(_PRINT_ALL.split(), lambda call, text: text),
    **dict.fromkeys(("head", "tail", "ghead", "gtail"), _head_or_tail),
    **dict.fromkeys(("sed", "gsed"), _sed),
    **dict.fromkeys(("awk", "gawk", "mawk", "nawk"), _awk),
    **dict.fromkeys(("jq", "gojq", "jaq", "yq"), _jq),
    **dict.fromkeys(("diff", "sdiff", "colordiff"), _diff),
    "cut": _cut,
    "sort": _sort,
}
