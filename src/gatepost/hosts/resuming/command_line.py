"""From the command that started an agent to the one that resumes it. Pure, and no shell is involved."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from gatepost.core.errors import GatepostError
from gatepost.core.text import visible
from gatepost.hosts.resuming.dialects import DIALECTS, Dialect

# They run the rest of their arguments as they are. A shell or `ssh` would read the message as code.
_LAUNCHERS = """env npx npm pnpm pnpx yarn bun bunx node uv uvx pipx mise nice nohup setsid stdbuf time
    timeout caffeinate""".split()
_BEFORE_A_NAME = ("-p", "--package", "--from", "--spec", "-u", "--unset", "-C", "--chdir")
_EMPTY_THE_ENVIRONMENT = ("-", "-i", "--ignore-environment")
_SESSION = re.compile(r"\w[\w.:-]*", re.ASCII)
_AT_SIGN = r"\u0040"


class CannotResume(GatepostError):
    pass


class Launch(NamedTuple):
    """A headless command, without its prompt and its choice of session."""

    host: str
    words: Sequence[str]
    moves: bool = False  # the session is not in the directory that the command started in

    def resuming(self, session: str, message: str) -> list[str]:
        """`message` starts with words of ours, so it is neither an option nor one of the host's commands."""
        if not _SESSION.fullmatch(session):
            raise CannotResume(f"{session!r} is not the id of a session that {self.host} can resume")
        dialect = DIALECTS[self.host]
        ending = [word.format(session=session) for word in dialect.resume.split()]
        return [*self.words, *ending, _as_text(message, dialect)]


def plain_launch(host: str) -> Launch:
    """For a session whose flags are not known."""
    return Launch(host, [DIALECTS[host].program, *DIALECTS[host].subcommands.split()[:1]])


def read_launch(argv: Sequence[str], *, has_terminal: bool) -> Launch:
    host, start = _find_host(argv)
    dialect, parts = DIALECTS[host], list(_parts(argv[start:], DIALECTS[host]))
    names = [name for name, _ in parts]
    if refused := next((name for name in names if name in dialect.refused.split()), None):
        raise CannotResume(f"--resume-for cannot work with {refused}, which leaves no session to resume")
    if set(names).isdisjoint(dialect.headless.split()) and (has_terminal or not dialect.reads_a_pipe):
        raise CannotResume(f"--resume-for needs a headless run, such as `{dialect.example}`")
    left_out = [*dialect.dropped.split(), *dialect.moves.split()]
    kept = [word for name, words in parts if name not in left_out for word in words]
    subcommands = dialect.subcommands.split()
    missing = subcommands[:1] if set(names).isdisjoint(subcommands) else []
    return Launch(host, [*argv[:start], *missing, *kept], not set(names).isdisjoint(dialect.moves.split()))


def with_variable(argv: Sequence[str], assignment: str) -> list[str]:
    """Keeps a variable of ours from being lost to `env -i`."""
    words: list[str] = []
    is_emptied, (_, start) = False, _find_host(argv)
    for index, word in enumerate(argv[:start]):
        if is_emptied and (re.match(r"\w+=", word) or _is_launcher(word) or _host_named(word)):
            words, is_emptied = [*words, assignment], False
        is_emptied |= word in _EMPTY_THE_ENVIRONMENT and "env" in map(posixpath.basename, argv[:index])
        words.append(word)
    return [*words, *argv[start:]]


def _find_host(argv: Sequence[str]) -> tuple[str, int]:
    """Its name, and where its own arguments start."""
    for index, word in enumerate(argv if _is_launcher(argv[0]) else argv[:1]):
        if (host := _host_named(word)) and not (index and argv[index - 1] in _BEFORE_A_NAME):
            is_npms = "npm" in map(posixpath.basename, argv[:index]) and "--" in argv[index + 1 : index + 2]
            return host, index + 1 + is_npms
    known = ", ".join(dialect.program for dialect in DIALECTS.values())
    raise CannotResume(f"--resume-for cannot resume {argv[0]!r}. It can resume a headless run of: {known}")


def _is_launcher(word: str) -> bool:
    return posixpath.basename(word) in _LAUNCHERS


def _host_named(word: str) -> str | None:
    if re.match(r"-|\w+=", word):
        return None
    bare = re.sub(r"(?<=\w)(@|==)[^/]*$|\.(exe|[cm]?js)$", "", word)
    for host, dialect in DIALECTS.items():
        for name in (dialect.program, *dialect.aliases.split()):
            if name in (bare, posixpath.basename(bare)) or f"/node_modules/{name}/" in f"/{word}":
                return host
    return None


def _parts(arguments: Sequence[str], dialect: Dialect) -> Iterator[tuple[str, list[str]]]:
    """Each option with its values, and the subcommand, by name. Other operands are the prompt."""
    rest, subcommands = list(arguments), dialect.subcommands.split()
    while rest and (word := rest.pop(0)) != "--":
        if not _is_option(word):
            if word in subcommands:
                yield word, [word]
            subcommands = []
        elif word.startswith("--") and "=" in word:
            yield word.partition("=")[0], [word]
        elif word.startswith("--") or len(word) == 2:
            count = _count_values(word, rest, dialect, subcommands)
            yield word, [word, *rest[:count]]
            del rest[:count]
        elif word[:2] in dialect.switches.split():  # a bundle
            rest[:0] = [word[:2], f"-{word[2:]}"]
        else:
            yield word[:2], [word]


def _count_values(option: str, rest: Sequence[str], dialect: Dialect, subcommands: Sequence[str]) -> int:
    if option in dialect.switches.split() or option.startswith("--no-"):
        return 0
    values = list(takewhile(lambda word: not _is_option(word), rest))
    if option in dialect.lists.split():
        return len(values)
    if option in dialect.valued.split():
        return len(values[:1])
    # An option that we do not know may be a switch, with the prompt or the subcommand after it.
    return sum(len(word.split()) <= 1 and word not in subcommands for word in values[:1])


def _is_option(word: str) -> bool:
    return re.match(r"--?[A-Za-z]|--$", word) is not None


def _as_text(message: str, dialect: Dialect) -> str:
    text, mentions = re.subn(dialect.mention, lambda _: _AT_SIGN, visible(message, keep_newlines=True))
    return f"{text}\n\nAbove, {_AT_SIGN} stands for an at sign." if mentions else text
