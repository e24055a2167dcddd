"""Bash text to a syntax tree: lists, pipelines and compound commands."""

from __future__ import annotations

import re

from gatepost.effects.shell.budget import Budget
from gatepost.effects.shell.commands import CommandReader
from gatepost.effects.shell.scanner import WORD_ENDS
from gatepost.effects.shell.syntax import (
    AndOr,
    Assignment,
    Block,
    Case,
    For,
    Function,
    If,
    LimitExceeded,
    Node,
    ParseError,
    Part,
    Pipeline,
    Redirected,
    Simple,
    Subshell,
    Test,
    Text,
    Unreadable,
    While,
    Word,
)
from gatepost.effects.shell.words import ORDINARY, spelling

_CLOSING_WORDS = frozenset({"then", "elif", "else", "fi", "do", "done", "esac", "}"})
_OPENING_WORDS = frozenset({"{", "[[", "if", "while", "until", "for", "select", "case"})
_ARM_ENDS = (";;&", ";;", ";&")
# In `$(cat <<E ... E` and then `a; b)`, it runs `a b`.
LOST_SEMICOLON = "bash 5.2 drops a `;` after a here-document in `$(...)`, so use a newline"
_SEPARATOR = re.compile(r"&|;(?![;&])")
_PIPE = re.compile(r"\|(?!\|)&?")
_SHORT_WORD = re.compile(r"[a-z{}\[\]!-]{1,8}(?=[ \t\n;&|()<>]|\Z)")


def parse(text: str, budget: Budget | None = None) -> Block:
    """Raises `ParseError` where bash would, and `LimitExceeded`."""
    return _Parser(text, budget or Budget()).script()


def starts_jobs(text: str) -> bool:
    """Whether a script puts anything in the background. One that cannot be parsed may."""
    try:
        pending: list[object] = [parse(text)] if "&" in text else []
    except (ParseError, LimitExceeded, RecursionError):
        return True
    while pending:
        node = pending.pop()
        if isinstance(node, Subshell) and node.background:
            return True
        pending += node if isinstance(node, tuple | list) else ()
    return False


def background_commands(text: str) -> list[tuple[str, ...]]:
    """The words of each command that a script puts in the background, if all of them are literal."""
    try:
        pending: list[tuple[object, bool]] = [(parse(text), False)] if "&" in text.replace("&&", "") else []
    except (ParseError, LimitExceeded, RecursionError):
        return []
    found = []
    while pending:
        node, is_in_job = pending.pop()
        if is_in_job and isinstance(node, Simple):
            words = [word for word in node.words if not isinstance(word, Assignment)]
            if all(isinstance(part, Text) for word in words for part in word):
                found.append(tuple("".join(p.value for p in word if isinstance(p, Text)) for word in words))
        elif isinstance(node, tuple | list):
            is_in_job |= isinstance(node, Subshell) and node.background
            pending += [(each, is_in_job) for each in node]
    return found


def parse_document(text: str, budget: Budget) -> Word:
    """The expansions in text where quotes mean nothing, as in a here-document."""
    return _Parser(text, budget).document()


class _Parser(CommandReader):
    def script(self) -> Block:
        commands: list[Node] = []
        complete = 0
        try:
            self.skip_newlines()
            while self.peek():
                command, is_separated = self._statement()
                commands.append(command)
                self.skip_blanks()
                if self.newline():
                    complete = len(commands)
                elif self.peek() and not is_separated:
                    raise self.error("unexpected text")
                self.skip_newlines()
        except ParseError as error:
            error.before = Block(tuple(commands[:complete]))
            raise
        return Block(tuple(commands))

    def commands_in_parentheses(self) -> Node:
        awaited, outer = self.awaited, (self.in_substitution, self.substitution_has_document)
        self.awaited, self.in_substitution, self.substitution_has_document = [], True, False
        self.expect("(")
        body = self._commands()
        self.expect(")")
        self.awaited = awaited + self.awaited
        self.in_substitution, self.substitution_has_document = outer
        return body

    def commands_in(self, text: str) -> Node:
        try:
            with self.budget:
                return parse(text, self.budget)
        except ParseError as error:
            return Block((error.before, Unreadable(text, str(error))))

    def _keyword(self) -> str:
        """The word that stands here, if it could be a reserved one."""
        self.skip_blanks()
        match = _SHORT_WORD.match(self.text, self.position)
        return match[0] if match else ""

    def _take_keyword(self, keyword: str) -> bool:
        return self._keyword() == keyword and bool(self.take(keyword))

    def _expect_keyword(self, keyword: str) -> None:
        if not self._take_keyword(keyword):
            raise self.error(f"expected {keyword}")

    def _commands(self) -> Block:
        """Up to whatever closes the list, which is left to be read."""
        commands: list[Node] = []
        is_separated = False
        self.skip_newlines()
        with self.budget:
            while self.peek() and not self.at((")", *_ARM_ENDS)) and self._keyword() not in _CLOSING_WORDS:
                if is_separated and self.substitution_has_document:
                    commands.append(Unreadable(self.peek(40), LOST_SEMICOLON))
                command, is_separated = self._statement()
                commands.append(command)
                if not is_separated and not self.at("\n"):
                    break
                self.skip_newlines()
        return Block(tuple(commands))

    def _body(self, closer: str = "") -> Block:
        body = self._commands()
        if not body.commands:
            raise self.error("expected a command")
        if closer:
            self._expect_keyword(closer)
        return body

    def _statement(self) -> tuple[Node, bool]:
        """A command, and whether `;` or `&` ended it."""
        command = self._and_or()
        separator = self.take_match(_SEPARATOR)
        return Subshell(command, background=True) if separator == "&" else command, bool(separator)

    def _and_or(self) -> Node:
        first = self._pipeline()
        rest = []
        while operator := self.take("&&", "||"):
            self.skip_newlines()
            rest.append((operator, self._pipeline()))
        return AndOr(first, tuple(rest)) if rest else first

    def _pipeline(self) -> Node:
        negated = has_prefix = False
        while (prefix := self._keyword()) in ("!", "time"):
            self.take(prefix)
            self.budget.spend()
            has_prefix = True
            negated ^= prefix == "!"
            if prefix == "time":
                self._take_keyword("-p")
                self._take_keyword("--")
        if has_prefix and self.peek() in ("", "\n", ";"):
            return Block(())
        commands = [self._command(prefix)]
        while self.take_match(_PIPE):
            self.skip_newlines()
            commands.append(self._command(self._keyword()))
        return Pipeline(tuple(commands), negated) if negated or len(commands) > 1 else commands[0]

    def _command(self, keyword: str) -> Node:
        if keyword in _CLOSING_WORDS or keyword in ("in", "]]", "!"):
            raise self.error("expected a command")
        self.budget.spend(2)
        if keyword in _OPENING_WORDS or self.at("("):
            return self._compound()
        if keyword == "function":
            self.take(keyword)
            return self._function(self.required_word(), needs_parentheses=False)
        if keyword == "coproc":
            self.take(keyword)
            return self._coprocess()
        command = self.simple_command()
        name = command.words[0] if self.at("(") and command.words else None
        if name and not isinstance(name, Assignment) and command == Simple((name,)):
            return self._function(name, needs_parentheses=True)
        return command

    def _at_compound(self) -> bool:
        return self._keyword() in _OPENING_WORDS or self.at("(")

    def _compound(self) -> Node:
        keyword = self.take(self._keyword())
        match keyword:
            case "{":
                body: Node = self._body("}")
            case "[[":
                body = self._test()
            case "if":
                body = self._if()
            case "while" | "until":
                body = While(self._body("do"), self._body("done"))
            case "for" | "select":
                body = self._for()
            case "case":
                body = self._case()
            case _:
                body = self._parenthesised()
        redirects = self.redirects()
        return Redirected(body, tuple(redirects)) if redirects else body

    def _parenthesised(self) -> Node:
        if (expression := self.arithmetic()) is not None:
            return Test((expression,), arithmetic=True)
        self.expect("(")
        body = self._body()
        self.expect(")")
        return Subshell(body)

    def _function(self, name: Word, needs_parentheses: bool) -> Function:
        self.skip_blanks()
        if parentheses := re.compile(r"\([ \t]*\)").match(self.text, self.position):
            self.position = parentheses.end()
        elif needs_parentheses:
            raise self.error("unexpected text")
        self.skip_newlines()
        if not self._at_compound():
            raise self.error("expected a function's body")
        return Function(spelling(name), self._compound())

    def _coprocess(self) -> Node:
        if not self._at_compound():
            start = self.position
            self.take_match(ORDINARY)
            if self.peek() not in WORD_ENDS or not self._at_compound():
                self.position = start
        return Subshell(self._compound() if self._at_compound() else self.simple_command(), background=True)

    def _if(self) -> If:
        branches = [(self._body("then"), self._body())]
        while self._take_keyword("elif"):
            branches.append((self._body("then"), self._body()))
        otherwise = self._body() if self._take_keyword("else") else None
        self._expect_keyword("fi")
        return If(tuple(branches), otherwise)

    def _for(self) -> Node:
        self.skip_blanks()
        if (header := self.arithmetic()) is not None:
            if sum(part.value.count(";") for part in header if isinstance(part, Text)) < 2:
                raise self.error("expected three expressions")
            return While(Test((header,), arithmetic=True), self._loop_body())
        name = spelling(self.required_word())
        self.skip_newlines()
        if not self._take_keyword("in"):
            return For(name, None, self._loop_body())
        words = []
        self.skip_blanks()
        while word := self.word():
            words.append(word)
            self.skip_blanks()
        return For(name, tuple(words), self._loop_body())

    def _loop_body(self) -> Block:
        self.skip_blanks()
        self.take(";")
        self.skip_newlines()
        if self._take_keyword("{"):
            return self._body("}")
        self._expect_keyword("do")
        return self._body("done")

    def _case(self) -> Case:
        subject = self.required_word()
        self.skip_newlines()
        self._expect_keyword("in")
        arms, falls_through = [], False
        self.skip_newlines()
        while self._keyword() != "esac":
            arms.append((self._patterns(), self._commands()))
            if not (end := self.take(*_ARM_ENDS)):
                break
            falls_through |= end != ";;"
            self.skip_newlines()
        self._expect_keyword("esac")
        return Case(subject, tuple(arms), falls_through)

    def _patterns(self) -> tuple[Word, ...]:
        self.take("(")
        patterns = []
        while True:
            patterns.append(self.required_word())
            self.skip_blanks()
            if not self.take("|"):
                self.expect(")")
                return tuple(patterns)

    def _test(self) -> Test:
        words: list[Word] = []
        self.skip_newlines()
        while not self._take_keyword("]]"):
            self.budget.spend()
            if words and words[-1] == (Text("=~"),):
                words.append(self._regular_expression())
            elif self.at(("<(", ">(")) or not self.take("&&", "||", "(", ")", "<", ">"):
                words.append(self.required_word())
            self.skip_newlines()
        return Test(tuple(words))

    def _regular_expression(self) -> Word:
        parts: list[Part] = []
        while piece := self.group() if self.at("(") else [Text("|")] if self.take("|") else self.word():
            self.budget.spend()
            parts += piece
        return tuple(parts)
