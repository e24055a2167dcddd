"""Finds the passwords among programs' arguments, by the table beside this file, and in SQL and cookies.

The text may be a command, or prose or JSON that quotes one, so it is only split into words, a line at a time.
Each quoted word is read again as a line, which covers `sh -c`, `ssh` and `docker exec`.
"""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

Span = tuple[int, int]

_DEEPEST = 4
_MOST_ARGUMENTS = 200
_NAME = re.compile(r"\w[\w-]*+")
_LINE = re.compile(r"(?:\\\\|\\\n|(?<![^\s;&|(])#.*|.)++")  # a backslash continues no comment
_QUOTED = r"""'[^']*+'|"(?:\\.|[^"\\])*+"|\\."""
_TOKEN = re.compile(rf"""(?s)(?P<word>(?:{_QUOTED}|[^\s;&|<>()`'"\\])++)|<<<|[<>]&?|\|\||\S""")
_PIECE = re.compile(rf"""(?s){_QUOTED}|[^'"\\]++""")
_CLOSED = re.compile(rf"""(?s)(?:{_QUOTED}|[^'"\\])*+""")
# With one of these, what is quoted may be split again and run.
_EVALUATES = re.compile(r"\b(?:eval|alias|function|xargs)\b|\$\{?_\b|\(\) *+[{(]|\| *+(?:ba|z|da)?sh\b")
_SPLITS_AGAIN = frozenset({"ssh", "watch", "parallel"})
# The options after one of these are its own: in `ssh mongo mkdir -p x`, mongo is a host.
_OTHER_PROGRAMS = frozenset(
    """sh bash zsh dash env sudo su doas time command exec xargs watch strace nsenter unshare flock
    ssh scp sftp rsync mkdir cp install docker podman kubectl psql""".split()
)
_RUNS_ITS_INPUT = frozenset("sh bash zsh dash su at python python3 node psql mysql sqlite3".split())
_BEFORE_A_NAME = frozenset({"-u", "--user", "-g", "--name", "-h", "--host"})

_HINTS = frozenset({"password", "identified", "cookie", "set-cookie"})
_IS_SQL = r"(?i)\b(?:create|alter|grant|set|change)\b"
_SQL_PASSWORD = (
    r"(?i)(?:password(?: for \S{1,80})?(?: *+[=(])?|identified(?: with \w++)? by) *+"
    r"""(?:[EN]?'((?:[^'\n]|'')++)'|"([^"\n]++)")(?![\w'"\\])|identified by (?!password|random)([\w#]++)"""
)
_COOKIES = r"""(?i)\bcookie["']?: *+["']?((?:[\w.-]++=[^\s;'"\\]*+(?:; ?)?)++)"""


class Secret(NamedTuple):
    start: int
    end: int
    is_one_word: bool  # its spaces are surely quoted, and no shell will split it


class _Rule(NamedTuple):
    subcommands: list[list[str]]
    options: Sequence[str] = ()
    attached: Sequence[str] = ()
    after: str = ""
    word: str = ""
    last: bool = False
    stdin: bool = False
    when: str = ""
    part: str = "(?s)(.+)"


class _Word(NamedTuple):
    text: str  # without its quotes
    places: Sequence[int]  # of each character, in the text that is searched


class _Command(NamedTuple):
    words: list[_Word]
    stdin: list[_Word]


def secrets_in(text: str) -> Iterator[Secret]:
    """In no order, and they may overlap. It takes linear time."""
    if not _is_worth_reading(text):
        return
    quotes_hold = not _EVALUATES.search(text)
    for line in _LINE.finditer(text):
        yield from _in_line(_Word(line[0], range(*line.span())), quotes_hold, _DEEPEST)
        quotes_hold = quotes_hold and bool(_CLOSED.fullmatch(line[0]))


def secrets_in_argv(argv: Sequence[str]) -> Iterator[tuple[int, Span]]:
    """Each with the position of its word."""
    for start, rule in _rules_for(argv):
        for index, offset in _values(rule, argv[start : start + _MOST_ARGUMENTS]):
            yield from ((start + index, span) for span in _parts(rule, argv[start + index], offset))


def _is_worth_reading(text: str) -> bool:
    lowered = text.lower()
    return any(hint in lowered for hint in _HINTS) or not _table().keys().isdisjoint(_NAME.findall(text))


def _in_line(line: _Word, quotes_hold: bool, depth: int) -> Iterator[Secret]:
    if not depth or not _is_worth_reading(line.text):
        return
    yield from (_located(line, span, quotes_hold) for span in _in_sql_and_cookies(line.text))
    for words, stdin in _commands(line):
        argv = [word.text for word in words]
        splitter = next((at for at, word in enumerate(argv) if word in _SPLITS_AGAIN), len(argv))
        for index, span in secrets_in_argv(argv):
            yield _located(words[index], span, quotes_hold and index < splitter)
        for rule in _reading_stdin(argv):
            yield from (
                _located(word, span, quotes_hold) for word in stdin for span in _parts(rule, word.text)
            )
        for word in (*words, *stdin):
            if " " in word.text:
                yield from _in_line(word, quotes_hold, depth - 1)


def _reading_stdin(argv: list[str]) -> list[_Rule]:
    """Input for a shell or a database is a command, whatever its arguments are called."""
    if not _RUNS_ITS_INPUT.isdisjoint(word.rpartition("/")[2] for word in argv):
        return []
    return [rule for _, rule in _rules_for(argv) if rule.stdin]


def _located(word: _Word, span: Span, is_one_word: bool) -> Secret:
    return Secret(word.places[span[0]], word.places[span[1] - 1] + 1, is_one_word)


def _in_sql_and_cookies(text: str) -> Iterator[Span]:
    if re.search(_IS_SQL, text):
        yield from (found.span(found.lastindex or 0) for found in re.finditer(_SQL_PASSWORD, text))
    for header in re.finditer(_COOKIES, text):
        yield from (value.span(1) for value in re.compile("=([^;]+)").finditer(text, *header.span(1)))


def _commands(line: _Word) -> list[_Command]:
    commands, operator = [_Command([], [])], ""
    for token in _TOKEN.finditer(line.text):
        words, stdin = commands[-1]
        if token["word"]:
            word = _unquoted(line, token)
            is_descriptor = word.text.isdigit() and line.text.startswith(">", token.end())
            if word.text and not is_descriptor and operator in ("", "<<<"):
                (stdin if operator else words).append(word)
            operator = ""
        elif token[0][0] in "<>":
            operator = token[0]
        else:
            commands.append(_Command([], _printed(words) if token[0] == "|" else []))
            operator = ""
    return commands


def _printed(words: list[_Word]) -> list[_Word]:
    if not words or words[0].text not in ("echo", "printf"):
        return []
    return [word for word in words[1:] if not re.match(r"-[neE]+$|%s", word.text)]


def _unquoted(line: _Word, token: re.Match[str]) -> _Word:
    kept: list[int] = []
    for piece in _PIECE.finditer(line.text, *token.span()):
        start, end = piece.span()
        if piece[0][0] == '"':
            escapes = {start + each.start() for each in re.finditer(r'\\["\\$`]', piece[0][:-1])}
            kept += (at for at in range(start + 1, end - 1) if at not in escapes)
        elif piece[0] != "\\\n":
            kept += range(start + (piece[0][0] in "'\\"), end - (piece[0][0] == "'"))
    return _Word("".join(line.text[at] for at in kept), [line.places[at] for at in kept])


def _rules_for(argv: Sequence[str]) -> Iterator[tuple[int, _Rule]]:
    """Each with the position after its subcommands. Under a wrapper, any word may be the program."""
    programs = {
        name: at + 1
        for at, word in enumerate(argv)
        if (name := word.rpartition("/")[2]) in _table() and not (at and argv[at - 1] in _BEFORE_A_NAME)
    }
    for name, after_program in programs.items():
        for rule in _table()[name]:
            start, rest = after_program, iter(range(after_program, len(argv)))
            for names in rule.subcommands:
                start = next((at + 1 for at in rest if argv[at] in names), 0)
            if start and (
                not rule.when or any(re.fullmatch(rule.when, word) for word in argv[after_program:])
            ):
                yield start, rule


def _values(rule: _Rule, arguments: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The position of each secret word, and where in it the value starts."""
    prefixes = [*rule.attached, *(each if len(each) == 2 else f"{each}=" for each in rule.options)]
    for at, (before, word) in enumerate(zip(["", *arguments], arguments, strict=False)):
        if before in rule.options or (rule.after and re.fullmatch(rule.after, before)):
            if not re.fullmatch(r"--?[a-z-]*|-[A-Z]", word):
                yield at, 0
        elif word in _OTHER_PROGRAMS and not before.startswith("-"):
            return
        elif prefix := next(filter(word.startswith, prefixes), ""):
            yield at, len(prefix)
        elif rule.word and re.fullmatch(rule.word, word):
            yield at, 0
    if rule.last and (operands := [at for at, word in enumerate(arguments) if not word.startswith("-")]):
        yield operands[-1], 0


def _parts(rule: _Rule, word: str, offset: int = 0) -> Iterator[Span]:
    for part in re.finditer(rule.part, word[offset:]):
        yield offset + part.start(1), offset + part.end(1)


@cache
def _table() -> dict[str, list[_Rule]]:
    table: dict[str, list[_Rule]] = {}
    for entry in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))["secrets"]:
        for command in entry.pop("commands"):
            programs, *subcommands = (word.split("|") for word in command.split())
            for program in programs:
                table.setdefault(program, []).append(_Rule(subcommands, **entry))
    return table
