"""Go: which functions `go test` runs, with the `testing` package or testify."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

import tree_sitter_go
from tree_sitter import Node

from gatepost.testguard.outline import (
    Assert,
    Body,
    Expr,
    Function,
    Mark,
    MarkKind,
    Outline,
    Relation,
    TestCase,
)
from gatepost.testguard.readers import go_statements
from gatepost.testguard.readers.go_expressions import GoLowering
from gatepost.testguard.readers.go_statements import BodyReader, File, parameters, receiver
from gatepost.testguard.readers.trees import children, descendants, field, line, parse, text

_COLLECTED = re.compile(r"(Test|Fuzz|Example)(?![a-z])")
_SET_UP = ("SetupSuite", "SetupTest")
_OUTPUT = re.compile(r"^\s*// *(?:unordered )?output:(.*?)\}\Z", re.IGNORECASE | re.MULTILINE | re.DOTALL)
_HIDDEN = re.compile(r"(^|/)(_|\.[^./]|testdata/)")
_PLATFORM = (
    "aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip1|windows"
    "|386|amd64|arm|arm64|loong64|mips|mips64|ppc64|ppc64le|riscv64|s390x|wasm"
)
_USUAL_TAG = re.compile(rf"{_PLATFORM}|unix|cgo|race|gc|go1\.\d+")


def read(path: str, source: str) -> Outline:
    root = parse(tree_sitter_go.language(), source + "\n")
    lower = GoLowering(root)
    declared = [
        node for node in children(root) if node.type in ("function_declaration", "method_declaration")
    ]
    constants = tuple(bind for spec in _specs(root) for bind in go_statements.pairs(lower, spec))
    file = File(
        lower,
        functions=frozenset(map(_name, declared)),
        testify=frozenset(
            {"assert", "require", *re.findall(r'(\w+) +"\S+/testify/\w+"', source)} - {"import"}
        ),
        maps=frozenset(str(bind.target.value) for bind in constants if go_statements.is_map(bind.value)),
    )
    read_bodies = {node: BodyReader(file, node).block(field(node, "body")) for node in declared}
    file_marks = (*_place_marks(path), *_tag_marks(root), *_main_marks(declared))
    words = Counter(re.findall(r"\w+", re.sub(r"//.*", "", source)))
    tests, functions = [], []
    for node, body in read_bodies.items():
        is_used = words[_name(node)] > 1
        if not _is_test(node, is_used):
            functions.append(Function(_name(node), parameters(node), body))
            continue
        name = " > ".join(filter(None, (_suite(node), _name(node))))
        marks = (*file_marks, *_own_marks(node, source))
        tests.append(TestCase(name, line(node), _set_up(node, read_bodies) + body + _output(node), marks))
    if not tests:
        # The tests that such a TestMain silences are in other files.
        certain = (mark for mark in _main_marks(declared) if mark.kind is not MarkKind.CONDITIONAL_SKIP)
        tests = [
            TestCase("TestMain", mark.line, (), (mark._replace(kind=MarkKind.FOCUS),)) for mark in certain
        ]
    return Outline(tuple(tests), tuple(functions), constants)


def _specs(node: Node) -> Iterator[Node]:
    for child in children(node):
        if child.type in ("var_spec", "const_spec"):
            yield child
        elif child.type in ("var_declaration", "const_declaration", "var_spec_list"):
            yield from _specs(child)


def _name(function: Node) -> str:
    return text(field(function, "name"))


def _suite(function: Node) -> str:
    return text(field(receiver(function), "type")).lstrip("*")


def _is_test(function: Node, is_used: bool) -> bool:
    """Also what has a test's shape under another name, and that nothing in the file calls."""
    name = _name(function)
    kinds = [text(field(node, "type")) for node in children(field(function, "parameters"))]
    if field(function, "result") or kinds not in ([], ["*testing.T"], ["*testing.F"]):
        return False
    if _COLLECTED.match(name):
        return True
    looks_like_one = "test" in name.lower() and not re.match("set_?up|tear_?down|before|after", name.lower())
    return looks_like_one and not is_used


def _set_up(test: Node, bodies: dict[Node, Body]) -> Body:
    hooks = [node for node in bodies if _name(node) in _SET_UP and _suite(node) == _suite(test) != ""]
    return sum((bodies[hook] for hook in hooks), ())


def _output(function: Node) -> Body:
    """An example is checked against its last comment."""
    if not _name(function).startswith("Example") or not (found := _OUTPUT.search(text(function))):
        return ()
    printed = "\n".join(row.strip().removeprefix("//").strip() for row in found[1].splitlines()).strip()
    subject = Expr("call", None, (Expr("name", "output"),))
    return (Assert(Relation.EQUAL, subject, Expr("literal", printed), line=line(function), text=printed),)


def _own_marks(function: Node, source: str) -> Iterator[Mark]:
    signature = text(function).partition("\n")[0].removesuffix(" {")
    if not _COLLECTED.match(_name(function)):
        yield Mark(MarkKind.NOT_COLLECTED, line(function), signature)
    elif "suite.Suite" in source and _suite(function) and not re.search(r"(?m)^\s*suite\.Run\(t", source):
        yield Mark(MarkKind.NOT_COLLECTED, line(function), "nothing in the file calls suite.Run")


def _place_marks(path: str) -> Iterator[Mark]:
    name = posixpath.basename(path)
    if not name.endswith("_test.go") or _HIDDEN.search(path):
        yield Mark(MarkKind.NOT_COLLECTED, 1, path)
    elif platform := re.search(rf"_({_PLATFORM})_test\.go$", name):
        yield Mark(MarkKind.CONDITIONAL_SKIP, 1, f"built only for {platform[1]}")


def _tag_marks(root: Node) -> Iterator[Mark]:
    """A plain `go test` sets no tag of the project's own, so a file that needs one is left out."""
    for comment in root.children:
        if comment.type != "comment":
            return
        if found := re.match(r"//(?:go:build| \+build) (.*)", text(comment)):
            needs = [re.findall(r"(?<![!\w.])[\w.]+", choice) for choice in found[1].split("||")]
            is_possible = "!(" in found[1] or any(all(map(_USUAL_TAG.fullmatch, tags)) for tags in needs)
            kind = MarkKind.CONDITIONAL_SKIP if is_possible else MarkKind.NOT_COLLECTED
            yield Mark(kind, line(comment), text(comment))
            return


def _main_marks(declared: list[Node]) -> Iterator[Mark]:
    for main in (node for node in declared if _name(node) == "TestMain" and "testing.M" in text(node)):
        runner = next(iter(parameters(main)), "_")
        calls = [node for node in descendants(main) if node.type == "call_expression"]
        is_handed_on = any(runner in map(text, children(field(call, "arguments"))) for call in calls)
        if not is_handed_on and f"{runner}.Run()" not in map(text, calls):
            yield Mark(MarkKind.NOT_COLLECTED, line(main), "TestMain does not call m.Run")
        for call in calls:
            if text(call) == "os.Exit(0)":
                is_certain = call.parent and call.parent.parent in children(field(main, "body"))
                kind = MarkKind.EXPECTED_FAILURE if is_certain else MarkKind.CONDITIONAL_SKIP
                yield Mark(kind, line(call), "TestMain calls os.Exit(0)")
