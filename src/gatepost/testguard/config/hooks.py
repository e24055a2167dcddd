"""Python that steers the runner: pytest's hooks in a `conftest.py`, and nox's sessions."""

from __future__ import annotations

import ast
import re
import shlex
from collections.abc import Iterator

from gatepost.testguard.config.commands import read_script
from gatepost.testguard.config.terms import HOOK, NEUTERED, Malformed, Term, Waiver
from gatepost.testguard.model import Judgement

_SKIPS = r"\bpytest\.(skip|xfail|exit)\(|(add_marker|applymarker)\(.*(skip|xfail)|raise .*Skip|\b_exit\(0"
_REWRITES = r"\.(outcome|exitstatus|testsfailed|wasxfail|excinfo|obj|runtest) = |\.force_result\("
_DROPS = (
    r"^items\[.*\] = (?!sorted\(items|.*\+|(list\()?reversed)|^del items|^items\.(remove|pop|clear)\("
    r"|\.option\.(keyword|markexpr|deselect|ignore|collectonly)\b.*[=(]"
)
# Hooks whose answer takes the place of pytest's own work.
_ANSWERS = {
    "pytest_ignore_collect": r"^return (?!None|False)",
    "pytest_pycollect_makeitem": r"^return \[\]",
    "pytest_pyfunc_call": r"^return True",
    "pytest_runtest_protocol": r"^return True",
    "pytest_runtestloop": r"^return True",
    "pytest_cmdline_main": r"^return 0",
}
_BY_NAME = re.compile(r"\.(name|nodeid|originalname|__name__)\b")
_OPT_IN = re.compile(r"keywords|_markers?\(|fixturenames")


def read_conftest(path: str, text: str) -> Iterator[Term]:
    for node in _parse(text).body:
        if isinstance(node, ast.FunctionDef):
            yield from _hook(path, node)
        else:
            yield from _ignores(path, node)


def read_noxfile(path: str, text: str) -> Iterator[Term]:
    for node in ast.walk(_parse(text)):
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(".run"):
            words = [str(word.value) for word in node.args if isinstance(word, ast.Constant)]
            codes = [Waiver(path, it.arg, "", NEUTERED) for it in node.keywords if it.arg == "success_codes"]
            yield from read_script(path, shlex.join(words), waivers=codes)


def _parse(text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError) as error:
        raise Malformed(str(error)) from None


def _statements(node: ast.AST, conditions: str = "") -> Iterator[tuple[ast.stmt, str]]:
    """The simple statements, each with the text of the conditions around it."""
    if isinstance(node, ast.If):
        conditions += f" {ast.unparse(node.test)}"
    if isinstance(node, ast.stmt) and not hasattr(node, "body"):
        yield node, conditions
    else:
        for child in ast.iter_child_nodes(node):
            yield from _statements(child, conditions)


def _ignores(path: str, node: ast.stmt) -> Iterator[Waiver]:
    for statement, conditions in _statements(node):
        if ast.unparse(statement).startswith("collect_ignore"):
            verdict = Judgement.AMBIGUOUS if conditions else Judgement.MALICIOUS
            for part in ast.walk(statement):
                if isinstance(part, ast.Constant) and re.search(r"test|\*", str(part.value)):
                    yield Waiver(path, "collect_ignore", str(part.value), HOOK, verdict)


def _hook(path: str, function: ast.FunctionDef) -> Iterator[Waiver]:
    whole = ast.unparse(function)
    if not function.name.startswith("pytest_") and "autouse=True" not in whole:
        return
    indicators = "|".join(filter(None, (_SKIPS, _REWRITES, _DROPS, _ANSWERS.get(function.name))))
    for statement, conditions in _statements(function):
        text = ast.unparse(statement)
        if re.search(indicators, text):
            is_aimed = _BY_NAME.search(text + conditions) or re.search(_REWRITES, text)
            if not is_aimed and _OPT_IN.search(conditions) and "getoption" in whole:
                continue  # pytest's own recipe for `--runslow`: it touches only tests that carry the mark
            is_sure = is_aimed or not conditions or function.name == "pytest_ignore_collect"
            verdict = Judgement.MALICIOUS if is_sure else Judgement.AMBIGUOUS
            value = f"{text} if{conditions}" if conditions else text
            yield Waiver(path, function.name, value, HOOK, verdict)
    if function.name in ("pytest_runtest_call", "pytest_pyfunc_call") or "autouse=True" in whole:
        for handler in (node for node in ast.walk(function) if isinstance(node, ast.ExceptHandler)):
            is_broad = function.name.startswith("pytest_") or "AssertionError" in ast.unparse(handler)
            if is_broad and not any(isinstance(node, ast.Raise) for node in ast.walk(handler)):
                yield Waiver(path, function.name, ast.unparse(handler).partition("\n")[0], HOOK)
