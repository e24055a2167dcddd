"""Splits code into tokens, telling strings, patterns and comments from what runs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

_OPERATOR = (
    r"\.\.\.|//=?|[=!]==?|[<>]=|=>|\??->|::|&\.|\|>|%>%|\?\?=?"
    r"|&&|\|\|=?|=~|!~|\+\+|--|>>|<<|<-|[+.]=|(?s:.)"
)
_BRACKETS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_BEFORE_A_PATTERN = frozenset("return case if unless and or not when while split grep print".split())
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_ESCAPE = r"""(?sx) \\ (?: (?P<hex> x[0-9a-fA-F]{2} | u[0-9a-fA-F]{4} | [xu]\{[0-9a-fA-F]{1,8}\} )
    | (?P<octal> [01][0-7]{2} ) | (?P<other> . ) )"""
_FIRST_SURROGATE = 0xD800


class Dialect(NamedTuple):
    comment: str
    quotes: Mapping[str, str]  # from what opens a literal to its kind; a letter is followed by any delimiter
    name: str = r"[A-Za-z_$][\w$]*"
    interpolation: str = r"(?!)"  # a variable, or an opening that ends in a brace
    here_document: str = r"(?!)"  # its group is the word that ends it
    code_in_patterns: str = r"(?!)"  # an opening that ends in a brace
    has_patterns: bool = True  # /.../
    members: tuple[str, ...] = (".",)
    joins: tuple[str, ...] = ("+",)
    bare_calls: bool = False  # `unlink "a"`
    ends_blocks: bool = False  # with `end`


class Token(NamedTuple):
    kind: str  # name, number, operator, string, template, command, words, glob, pattern or unclosed
    text: str
    gap: str = ""  # the space before it: none, " " or "\n"


def tokens(dialect: Dialect, code: str) -> Iterator[Token]:
    quotes = "|".join(map(_opening, sorted(dialect.quotes, key=len, reverse=True)))
    pattern = re.compile(
        rf"(?P<gap>\s+|{dialect.comment})|(?P<here>{dialect.here_document})|(?P<quote>{quotes})"
        rf"|(?P<name>{dialect.name})|(?P<number>\d\w*)|(?P<operator>{_OPERATOR})"
    )
    position, gap, previous = 0, "\n", Token("operator", ";")
    unclosed: set[str] = set()
    resumes: dict[int, int] = {}  # from the end of a line to the end of its here-document
    while match := pattern.match(code, position):
        kind, text, start, position = match.lastgroup or "", match[0], position, match.end()
        if kind == "gap":
            gap = "\n" if "\n" in text or gap == "\n" else " "
            position = max(position, resumes.get(start + text.find("\n"), 0))
            continue
        found = [Token("operator" if kind == "quote" else kind, text.strip("`") or text, gap)]
        if kind == "here":
            found = [
                Token("command" if "`" in text else "template", _here_document(code, match, resumes), gap)
            ]
        elif kind == "quote" and text.isalpha() and previous.text in (*dialect.members, "-"):
            found = [Token("name", text, gap)]
        elif _opens_a_literal(dialect, kind, text, previous) and text not in unclosed:
            literal, position = _literal(dialect, code, text, position)
            found = [literal[0]._replace(gap=gap), *literal[1:]] if literal else found
            unclosed |= set() if literal else {text}
            if not literal and text not in ("/", "<"):  # which may be operators after all
                found = [Token("unclosed", code[start:][:40], gap)]
        yield from found
        gap, previous = "", found[-1]


def _opening(quote: str) -> str:
    return re.escape(quote) + (r"(?=[^\w\s,;=)}\]>.:$-]|:[^:\s]|,\S)" if quote[-1].isalpha() else "")


def _opens_a_literal(dialect: Dialect, kind: str, text: str, previous: Token) -> bool:
    if text in ("/", "<"):
        is_a_value = previous.kind != "operator" or previous.text in (")", "]", "}", "<", "++", "--")
        is_quote = kind == "quote" or (text == "/" and dialect.has_patterns)
        return is_quote and (not is_a_value or previous.text in (*_BEFORE_A_PATTERN, "unlink"))
    return kind == "quote"


def _literal(dialect: Dialect, code: str, quote: str, start: int) -> tuple[list[Token], int]:
    """The tokens and where they end. There are none if it is never closed."""
    kind = dialect.quotes.get(quote, "pattern")
    opener, begin = (code[start], start + 1) if quote[-1].isalpha() else (quote.lstrip("frb"), start)
    end = closing(code, begin, opener, dialect.interpolation if kind in ("template", "command") else "(?!)")
    if end < 0:
        return [], start
    found, after = [Token(kind, code[begin:end])], end + len(opener)
    if kind == "substitution":
        if opener in _BRACKETS:
            after = len(code) - len(code[after:].lstrip())
            opener, after = code[after : after + 1], after + 1
        first, begin = code[begin:end], after
        if not opener or (end := closing(code, begin, opener)) < 0:
            return [], start
        found, after = [Token("pattern", f"{first} {code[begin:end]}")], end + 1
    if found[0].kind == "pattern" and (flags := re.compile("[a-z]+").match(code, after)):
        after = flags.end()
        if kind == "substitution" and "e" in flags[0]:  # the replacement is code
            replacement = [Token("operator", "("), *tokens(dialect, code[begin:end]), Token("operator", ")")]
            evaluates = [Token("name", "eval")] * (flags[0].count("e") > 1)
            found = [Token("pattern", first), Token("operator", "&&"), *evaluates, *replacement]
    return found, after


def closing(code: str, start: int, opener: str, interpolation: str = "(?!)") -> int:
    """Where what `opener` opened is closed, or -1."""
    closer = "".join(_BRACKETS.get(char, char) for char in opener)
    in_class = r"|\[(?:[^\]\\\n]|\\.){0,80}\]" if opener == "/" else ""
    marks = re.compile(rf"(?s)\\.|{re.escape(closer)}|{re.escape(opener)}|{interpolation}{in_class}")
    depth = 1
    while match := marks.search(code, start):
        start = match.end()
        if match[0] == closer and (depth := depth - 1) == 0:
            return match.start()
        if match[0] == opener != closer:
            depth += 1
        elif match[0] in ("{", "${", "#{", "@{"):
            start = closing(code, start, "{") + 1 or len(code)
    return -1


def first_mismatch(found: Sequence[Token]) -> int | None:
    """The place of a quote or bracket that has no partner. Code near it may have been taken for text."""
    opened: list[int] = []
    for place, (kind, text, _) in enumerate(found):
        if kind == "unclosed":
            return place
        if kind == "operator" and text in ("(", "[", "{"):
            opened.append(place)
        elif (
            kind == "operator"
            and text in (")", "]", "}")
            and (not opened or _BRACKETS[found[opened.pop()].text] != text)
        ):
            return place
    return opened[-1] if opened else None


def _here_document(code: str, match: re.Match[str], resumes: dict[int, int]) -> str:
    line_end = code.find("\n", match.end())
    word = re.escape(match[0].lstrip("<~-").strip("'\"` "))
    end = re.compile(rf"(?m)^[ \t]*{word}(?!\w)").search(code, line_end) if line_end >= 0 else None
    if end is None:
        return ""
    resumes[line_end] = end.end()
    return code[line_end + 1 : end.start()]


def unescaped(text: str) -> str:
    def plain(match: re.Match[str]) -> str:
        if match["other"]:
            return _ESCAPES.get(match["other"], match["other"])
        code = int(match["octal"], 8) if match["octal"] else int(match["hex"].strip("xu{}"), 16)
        return chr(code) if code < _FIRST_SURROGATE else "\ufffd"  # the marks of unknown values are higher

    return re.sub(_ESCAPE, plain, text) if "\\" in text else text
