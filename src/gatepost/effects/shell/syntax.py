"""The syntax tree of a bash script."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, dataclass_transform

if TYPE_CHECKING:

    @dataclass_transform()
    class _Node:
        """Not a tuple to mypy, which takes exponential time to compare recursive tuple types."""
else:
    _Node = NamedTuple


class Text(NamedTuple):
    """Literal characters, with quotes and escapes removed. `""` is an empty quoted text."""

    value: str
    quoted: bool = False


class Parameter(NamedTuple):
    """`$name` or `${...}`."""

    name: str  # "HOME", "1", "@", "?"
    source: str  # as written
    quoted: bool = False
    prefix: str = ""  # "#" for a length, "!" for an indirection
    subscript: Word | None = None
    operator: str = ""  # such as ":-", "##", "//", "^^", "@", or ":" for a substring
    operands: tuple[Word, ...] = ()  # two for a replacement or a substring with a length


class Substitution(NamedTuple):
    """`$(...)` or backticks, with `opener` "$"; `<(...)` or `>(...)`, with "<" or ">"."""

    body: Node
    source: str
    quoted: bool = False
    opener: str = "$"


class Arithmetic(NamedTuple):
    """`$((...))` or `$[...]`. The expression is kept as a word, for the substitutions in it."""

    expression: Word
    source: str


Part = Text | Parameter | Substitution | Arithmetic
Word = tuple[Part, ...]


class Assignment(NamedTuple):
    name: str
    value: Word = ()
    items: tuple[Word, ...] | None = None  # `name=(...)`
    subscript: Word | None = None
    append: bool = False


class Redirect(NamedTuple):
    operator: str  # > >> >| < <> >& <& &> &>> << <<- <<<
    # For a here-document, its body, with every part quoted. A list, as the body is read later.
    target: list[Part]
    descriptor: str = ""  # "2" or "{name}", where one is written


class Simple(_Node):
    """A command. Only the arguments of `declare`, `export` and their kin can be assignments."""

    words: tuple[Word | Assignment, ...]
    assignments: tuple[Assignment, ...] = ()
    redirects: tuple[Redirect, ...] = ()


class Pipeline(_Node):
    """Two or more commands, or one that is negated."""

    commands: tuple[Node, ...]
    negated: bool = False


class AndOr(_Node):
    first: Node
    rest: tuple[tuple[str, Node], ...]  # each after "&&" or "||"


class Block(_Node):
    """Commands in sequence: a script, a body or `{ ...; }`."""

    commands: tuple[Node, ...]


class Subshell(_Node):
    """`( ... )`, or with `background`, `... &` and `coproc`."""

    body: Node
    background: bool = False


class If(_Node):
    branches: tuple[tuple[Node, Node], ...]  # condition and body, for `if` and each `elif`
    otherwise: Node | None = None


class While(_Node):
    """`while` and `until`; also `for ((...))`, with its header as a `Test`."""

    condition: Node
    body: Node


class For(_Node):
    """`for` and `select`. Without `in`, the words are None."""

    name: str
    words: tuple[Word, ...] | None
    body: Node


class Case(_Node):
    subject: Word
    arms: tuple[tuple[tuple[Word, ...], Node], ...]  # patterns and body
    falls_through: bool = False  # an arm ends in ";&" or ";;&"


class Test(_Node):
    """`[[ ... ]]`, or with `arithmetic`, `(( ... ))`."""

    words: tuple[Word, ...]
    arithmetic: bool = False


class Function(_Node):
    name: str
    body: Node


class Redirected(_Node):
    """A compound command with redirects."""

    body: Node
    redirects: tuple[Redirect, ...]


class Unreadable(_Node):
    """Text in backticks or a here-document that is not bash. Bash only finds out when it gets there."""

    text: str
    problem: str


Compound = Block | Subshell | If | While | For | Case | Test | Redirected
Node = Simple | Pipeline | AndOr | Function | Compound | Unreadable


class ParseError(Exception):
    """Not bash. `before` holds the complete lines ahead of the error, which bash would still run."""

    before = Block(())


class LimitExceeded(Exception):
    """The input is past a stated limit on nesting, size or work."""
