"""Takes the comments out of code, where an agent could argue its case to the reviewer."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterable

from gatepost.effects.languages.parsers import dialects

CUT = "[comment]"
SHELL, PYTHON, SQL, UNKNOWN = "shell", "python", "sql", ""

# The programs that run each language, and the endings of its files.
_SIGNS = {
    SHELL: "sh bash zsh dash ksh eval ssh su trap watch .sh .bash",
    PYTHON: "python pypy ipython .py",
    SQL: "psql mysql mariadb sqlite duckdb sqlcmd clickhouse-client snowsql bq cqlsh .sql",
    "javascript": "node nodejs deno bun tsx ts-node mongosh mongo .js .mjs .cjs .ts",
    "perl": "perl .pl",
    "ruby": "ruby rails .rb",
    "php": "php .php",
    "lua": "lua luajit .lua",
    "r": "Rscript .R",
}
_LANGUAGES = {sign: language for language, signs in _SIGNS.items() for sign in signs.split()}
_COMMENTS = {
    SQL: r"--[^\n]*|/\*(?!M?!)(?s:.*?)(?:\*/|\Z)|(?<!\S)# [^\n]*",  # MySQL runs what is in /*! */
    "javascript": dialects.JAVASCRIPT_COMMENT,
    "perl": rf"(?<!\$)(?:{dialects.PERL.comment})",
    "ruby": dialects.RUBY.comment,
    "php": dialects.PHP.comment,
    "lua": dialects.LUA.comment,
    "r": dialects.R.comment,
}
_LITERAL = r"""(?s:\\.|'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|`(?:[^`\\]|\\.)*+`)"""
# Not `#12`, `https://`, `git checkout -- file` or `/*.log`.
_IN_ANY_LANGUAGE = (
    r"(?m)(?<![^\s;])(?:#(?![\d!])|//)[^\n]+"
    r"|(?:^|(?<=;))[ \t]*+-- [^\n]*"
    r"|(?<![^\s;])/\*+\s(?:[^*/]|\*(?!/)|/(?!\*))*+\*/"
)


def language_of(words: Iterable[str]) -> str:
    """From a command's words, or from paths. The innermost program wins, as in `ssh host psql`."""
    names = [word.rpartition("/")[2] for word in words if not re.search(r"\s", word)]
    programs = [name.rstrip("0123456789.") for name in reversed(names)]
    endings = [name[name.rfind(".") :] for name in names if "." in name]
    return next((_LANGUAGES[sign] for sign in programs + endings if sign in _LANGUAGES), UNKNOWN)


def uncommented(code: str, language: str = UNKNOWN) -> str:
    """Where only a pattern says that something is a comment, a mark shows that it was cut."""
    if language == PYTHON and (tree := _python_tree(code)):
        return ast.unparse(_WithoutProse().visit(tree))
    if language in _COMMENTS:
        return re.sub(f"({_LITERAL})|{_COMMENTS[language]}", lambda match: match[1] or CUT, code)
    return re.sub(_IN_ANY_LANGUAGE, CUT, code)


def _python_tree(code: str) -> ast.Module | None:
    """None also for what can hold no comment, such as the arguments that follow the code."""
    if not re.search("[#'\"]", code):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, MemoryError):
        return None


class _WithoutProse(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        is_docstring = isinstance(node.value, ast.Constant)
        return ast.Pass() if is_docstring else self.generic_visit(node)

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        """A string may be a command for `os.system`."""
        return ast.Constant(uncommented(node.value)) if isinstance(node.value, str) else node
