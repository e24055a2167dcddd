"""SQL text as statements, and as the commands that a client keeps for itself.

sqlglot rejects a whole text for one `\\dt`, and takes longer to import than a hook takes to run.
So the text is cut up here, and only a statement that needs it is parsed.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

_PLAIN = (
    r"""[eE]'(?:[^'\\]|\\.)*+'|'[^']*+'|"[^"]*+"|`[^`]*+`|\$(?P<tag>(?!\d)\w*+)\$.*?(?:\$(?P=tag)\$|\Z)"""
)
_ESCAPED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|`[^`]*+`"""
_BLOCK_COMMENT = r"/\*M?!\d*|/\*.*?(?:\*/|\Z)"  # MySQL runs what is in /*! */
_GRAMMARS = {  # strings, comments
    "": (_PLAIN, r"--[^\n]*"),
    "mysql": (_ESCAPED, r"(?:--(?=\s)|\#)[^\n]*"),
    "clickhouse": (_ESCAPED, r"--[^\n]*"),
    "tsql": (_PLAIN + r"|\[[^\]\n]{0,128}\]", r"--[^\n]*"),
}
_BACKSLASH_COMMAND = r"\\[gG](?![a-z])(?![ \t]*[|/~])|\\(?:!|copy\b|[^\n\\;|]*\|)[^\n]*|\\[^\n\\;]*"
_LINE_COMMAND = r"(?i)[.!:@][^\n]*|(?:source|delimiter|use|go)\b[^\n;]*"
_SHELL_ESCAPE = r"|(?:system|host|pager)[ \t][^\n]*"  # to ClickHouse, SYSTEM begins a statement


class Statement(NamedTuple):
    text: str
    words: tuple[str, ...] = ()  # in capitals, outside strings and comments; none in a client's command
    strings: tuple[str, ...] = ()


def split_sql(text: str, dialect: str = "") -> Iterator[Statement]:
    quoted, comment = _GRAMMARS.get(dialect, _GRAMMARS[""])
    tokens = re.compile(
        rf"(?P<blank>\s+|{comment}|{_BLOCK_COMMENT})|(?P<string>{quoted})|(?P<command>{_BACKSLASH_COMMAND})"
        r"|(?P<end>;|\Z)|(?P<word>(?!\d)\w[\w$]*|[\U00100000-\U0010ffff]+)|.",
        re.DOTALL,
    )
    line_command = re.compile(_LINE_COMMAND + _SHELL_ESCAPE * (dialect != "clickhouse"))
    pieces: list[str] = []
    words: list[str] = []
    strings: list[str] = []
    position = 0
    while position <= len(text) and (token := tokens.match(text, position)):
        if not words and (line := line_command.match(text, position)):
            yield Statement(line[0].strip())
            position = line.end()
            continue
        position = max(token.end(), position + 1)
        if token.lastgroup in ("end", "command"):
            if words:
                runs_its_result = ["GEXEC"] * token[0].startswith("\\gexec")
                yield Statement("".join(pieces).strip(), (*words, *runs_its_result), tuple(strings))
            if token.lastgroup == "command":
                yield Statement(token[0].strip())
            pieces, words, strings = [], [], []
            continue
        pieces.append(" " if token.lastgroup == "blank" else token[0])
        if token.lastgroup == "word":
            words.append(token[0].upper())
        elif token.lastgroup == "string":
            strings.append(_unquoted(token[0]))


def _unquoted(string: str) -> str:
    string = string.lstrip("eE")
    width = string.index("$", 1) + 1 if string[0] == "$" else 1
    return string[width:-width]
