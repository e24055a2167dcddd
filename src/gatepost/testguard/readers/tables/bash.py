"""Bats, with bats-assert and bats-file. A command that fails ends the test, so a check is an assertion."""

from __future__ import annotations

import re

from tree_sitter import Node

from gatepost.testguard.outline import MarkKind
from gatepost.testguard.readers.generic.dialect import Dialect, Word
from gatepost.testguard.readers.generic.forms import (
    NOTHING,
    Form,
    attribute,
    call,
    form,
    literal,
    name,
    operation,
)
from gatepost.testguard.readers.generic.lowering import Lowerer, number, template
from gatepost.testguard.readers.trees import children, field, text

_COMPARISONS = {
    "=": "==",
    "-eq": "==",
    "-ne": "!=",
    "-lt": "<",
    "-le": "<=",
    "-gt": ">",
    "-ge": ">=",
    "&&": "and",
    "-a": "and",
    "||": "or",
    "-o": "or",
}
_TIDYING = re.compile("rm|rmdir|kill|pkill|wait|unset|chmod|umount|mkdir|docker")
_FILE_TESTS = {"assert_file_exists": "-f", "assert_dir_exists": "-d", "assert_exists": "-e"}
_TRUE, _FALSE, _ZERO = literal(True), literal(False), literal(0)


def _assert(condition: Form) -> Form:
    return call(name("assert"), condition)


def _condition(step: Form) -> Form:
    """What holds when the command succeeds."""
    if step.op == "call" and step.parts[0].value == "assert":
        return step.parts[1]
    return operation("==", attribute(step, name("status")), _ZERO)


def _contains(subject: Form, part: Form, how: str = "contains") -> Form:
    return call(attribute(subject, name(how)), part)


def _output(word: str, arguments: list[Form]) -> Form:
    flags = {str(part.value) for part in arguments if str(part.value).startswith("-")}
    values = [part for part in arguments if str(part.value) not in flags]
    subject = name("stderr" if "stderr" in word else "output")
    if flags & {"-n", "--index"} and values:
        subject = form("index", name("lines"), values.pop(0))
    if not values:
        return operation("!=", subject, literal(""))
    if flags & {"-e", "--regexp"}:
        return _contains(subject, values[0], "matches")
    is_partial = flags & {"-p", "--partial"} or (word.endswith("line") and subject.op == "name")
    return _contains(subject, values[0]) if is_partial else operation("==", subject, values[0])


def _run(arguments: list[Form]) -> Form:
    checks = []
    while arguments and re.fullmatch(r"!|-.*", flag := str(arguments[0].value)):
        arguments = arguments[1:]
        if flag == "!" or flag[1:].isdigit():
            checks.append(
                operation("!=" if flag == "!" else "==", name("status"), number(flag.strip("!-") or "0"))
            )
    command = _invocation(arguments)
    results = (
        form("bind", name(word), attribute(command, name(word)))
        for word in ("status", "output", "stderr", "lines")
    )
    return form("block", command, *results, *map(_assert, checks))


def _invocation(words: list[Form]) -> Form:
    program = words[0] if words else NOTHING
    return call(name(str(program.value)) if program.op == "literal" else program, *words[1:])


def _command(words: list[Form]) -> Form:
    word, arguments = str(words[0].value) if words else "", words[1:]
    match word, arguments:
        case "run", _:
            return _run(arguments)
        case "true" | ":" | "false", _:
            return _assert(_FALSE) if word == "false" else call(name("true"))
        case "return" | "exit", _:
            return _assert(_FALSE) if arguments and arguments[0].value != 0 else form("return", NOTHING)
        case "break" | "continue", _:
            return form("break")
        case "assert_success" | "assert_failure", _:
            symbol = "!=" if word == "assert_failure" and not arguments else "=="
            return _assert(operation(symbol, name("status"), arguments[0] if arguments else _ZERO))
        case "grep", [*flags, pattern, subject]:
            found = _contains(subject, pattern)
            return _assert(operation("not", found) if any("v" in str(f.value) for f in flags) else found)
        case "diff" | "cmp", [*_, left, right]:
            return _assert(operation("==", left, right))
        case ("test", [left, symbol, right]) | ("assert", [Form(value="["), left, symbol, right, _]):
            return _assert(operation(_COMPARISONS.get(str(symbol.value), str(symbol.value)), left, right))
        case "test", [flag, subject]:
            return _assert(_unary(str(flag.value), subject))
    if word in _FILE_TESTS and arguments:
        return _assert(_unary(_FILE_TESTS[word], arguments[0]))
    if re.fullmatch(r"(assert|refute)_(output|line|stderr)", word):
        holds = _output(word, arguments)
        return _assert(operation("not", holds) if word.startswith("refute") else holds)
    return _invocation(words)


def _words(lower: Lowerer, node: Node) -> list[Form]:
    """A command's words, and then what it is given to read."""
    around = node.parent if node.parent and node.parent.type == "redirected_statement" else node
    redirects = {*node.children_by_field_name("redirect"), *around.children_by_field_name("redirect")}
    given = [
        lower(each)
        for each in sorted(redirects, key=lambda each: each.start_byte)
        if each.type != "file_redirect"
    ]
    return lower.parts(node, "name") + lower.parts(node, "argument+") + given


def _pipeline(lower: Lowerer, node: Node) -> Form:
    """What flows in is the next command's last argument."""
    *sources, last = children(node)
    flowing: list[Form] = []
    for source in sources:
        words = _words(lower, source) if source.type == "command" else [lower(source)]
        is_echo = words[0].value in ("echo", "printf")
        flowing = words[-1:] if is_echo else [attribute(_invocation(words + flowing), name("output"))]
    if last.type != "command":
        return form("block", *flowing, lower(last))
    return _command(_words(lower, last) + flowing)


def _list(lower: Lowerer, node: Node) -> Form:
    left, right = lower(children(node)[0]), lower(children(node)[-1])
    is_check = [step.op == "call" and step.parts[0].value == "assert" for step in (left, right)]
    if not any(child.type == "||" for child in node.children):
        return (
            form("block", left, right)
            if is_check[1] or not is_check[0]
            else form("if", _condition(left), right, NOTHING)
        )
    if is_check[1] and _condition(right).op != "literal":
        return _assert(operation("or", _condition(left), _condition(right)))
    if (
        left.op == "call"
        and not is_check[0]
        and right.parts[:1] == (name("true"),)
        and not _TIDYING.fullmatch(str(left.parts[0].value))
    ):
        return form("block", left, call(name("tolerated")))
    return form("try", left, form("catch", form("list"), NOTHING, right))


def _unary(flag: str, subject: Form) -> Form:
    if flag in ("-z", "-n"):
        return operation("==" if flag == "-z" else "!=", subject, literal(""))
    return operation("not", subject) if flag == "!" else call(name(flag), subject)


def _pattern(pieces: list[Form], *, is_glob: bool) -> Form:
    whole = pieces[0] if len(pieces) == 1 else template(*pieces)
    return literal(str(whole.value).strip("*")) if is_glob and whole.op == "literal" else whole


def _binary(lower: Lowerer, node: Node) -> Form:
    symbol, left = text(field(node, "operator")), lower(field(node, "left"))
    is_negated = left[:2] == ("operator", "not") and symbol not in ("&&", "||", "-a", "-o")
    left = left.parts[0] if is_negated else left
    pieces = [
        piece
        for each in node.children_by_field_name("right")
        for piece in (children(each) if each.type == "concatenation" else [each])
    ]
    is_glob = any(piece.type != "string" and "*" in (text(piece)[:1], text(piece)[-1:]) for piece in pieces)
    right = _pattern([lower(piece) for piece in pieces if text(piece) != "*"], is_glob=is_glob)
    if symbol == "=~" or is_glob:
        is_quoted = text(field(node, "right")).startswith(('"', "'", "*"))
        found = _contains(left, right, "contains" if is_quoted or is_glob else "matches")
        test = operation("not", found) if symbol == "!=" else found
    else:
        test = operation(_COMPARISONS.get(symbol, symbol), left, right)
    return operation("not", test) if is_negated else test


def _if(lower: Lowerer, node: Node) -> Form:
    otherwise = lower.shaped("same else_clause", node)
    for branch in reversed([node, *(child for child in node.children if child.type == "elif_clause")]):
        condition, *steps = (lower(child) for child in children(branch) if not child.type.endswith("_clause"))
        holds = _TRUE if text(children(branch)[0]) == "true" else _condition(condition)
        otherwise = form("if", holds, form("block", *steps), otherwise)
    return otherwise


def _text(lower: Lowerer, node: Node) -> Form:
    """Quoted or not, digits are a number."""
    value = lower.shaped("string", node) if text(node)[:1] in "\"'" else literal(text(node))
    if len(value.parts) == 1:  # "$x" is $x
        return value.parts[0]
    return number(str(value.value)) if re.fullmatch(r"0|-?[1-9]\d{0,17}", str(value.value)) else value


def _negated(lower: Lowerer, node: Node) -> Form:
    """The shell lets `! command` fail unnoticed, unless it is the last thing that a function does."""
    check = _assert(operation("not", _condition(lower.shaped("same 0", node))))._replace(node=node)
    around = node.parent
    is_ignored = around and around.type == "compound_statement" and children(around)[-1] != node
    return form("try", check, form("catch", form("list"), NOTHING, NOTHING)) if is_ignored else check


def _assignment(lower: Lowerer, node: Node) -> Form:
    bound = lower.shaped("bind name value", node)
    return call(bound.parts[0]) if bound.parts[0].value == "BATS_TEST_RETRIES" else bound


def _expansion(lower: Lowerer, node: Node) -> Form:
    variable = lower.shaped("same 0", node)
    is_plain = node.child_count == 3 or text(node).endswith(":?}")
    return variable if is_plain else form("expansion", variable, literal(text(node)))


def _function(lower: Lowerer, node: Node) -> Form:
    word = text(field(node, "name"))
    parameters = form("list", *map(name, "" if word.startswith("test__") else "123456789"))
    return form(
        "function", name(word)._replace(node=node), parameters, lower(field(node, "body")), form("list")
    )


def _as_functions(source: str) -> str:
    """`@test "a b" {` is not shell, and the tag that focuses it is only a comment."""
    source = re.sub(r"(?m)^# *bats \w+_tags=.*\bbats:focus\b.*", "bats_focus", source)
    return re.sub(
        r"(?m)^[ \t]*@test\s+(.*?)\s+\{",
        lambda test: "test__" + "_".join(re.findall(r"\w+", test[1])) + "() {",
        source,
    )


DIALECT = Dialect(
    shapes={
        "word number string raw_string regex extglob_pattern test_operator heredoc_body": _text,
        "variable_name special_variable_name": "word",
        "concatenation": "template *",
        "array": "list *",
        "subscript": "index name index",
        "command_name simple_expansion herestring_redirect redirected_statement": "same 0",
        "heredoc_redirect": "same heredoc_body",
        "expansion": _expansion,
        "command_substitution": lambda lower, node: attribute(lower.shaped("group *", node), name("output")),
        "command": lambda lower, node: _command(_words(lower, node)),
        "test_command": lambda lower, node: _assert(lower.shaped("group *", node)),
        "negated_command": _negated,
        "unary_expression": lambda lower, node: _unary(text(node.children[0]), lower(node.children[-1])),
        "binary_expression": _binary,
        "pipeline": _pipeline,
        "list": _list,
        "variable_assignment": _assignment,
        "declaration_command do_group subshell": "block *",
        "if_statement": _if,
        "for_statement": "each variable [value+] body",
        "while_statement": "while _ body",
        "function_definition": _function,
    },
    words={
        Word.TEST_NAME: r"test__\w*",
        Word.SET_UP: r"setup(_file)?\(\)",
        Word.TEAR_DOWN: r"teardown\(\)",
        Word.FAIL: r"fail|flunk",
        Word.FAILURE: r"",
    },
    assertions={r"(assert|refute)(_\w+)?": "subject expected"},
    marks={},
    marking_calls={
        MarkKind.SKIP: r"skip",
        MarkKind.CONDITIONAL_SKIP: r"tolerated|set:\+\w*e\w*",
        MarkKind.FOCUS: r"bats_focus",
        MarkKind.RETRIED: r"BATS_TEST_RETRIES",
    },
    prepare=_as_functions,
)
