"""Turns the forms of an entry into the function that reads a call. `schema.py` has their keys."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from importlib import import_module
from types import FunctionType
from typing import Any

from gatepost.core.action import Kind
from gatepost.core.entries import Form
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.handlers.builders import administration, entries, runners, verbs
from gatepost.effects.handlers.builders.live_services import unless_a_query
from gatepost.effects.handlers.builders.platforms import OWN_SETUP, on_platform
from gatepost.effects.handlers.builders.verbs import Meaning, Subcommand
from gatepost.effects.handlers.general.unlisted import as_unlisted

_ANY_ENTRY_HAS = ("also", "examples", "runners", "runner_options")
# `remove` and its like take away only what a toolchain installed.
_TIDIES = "|".join(
    """remove rm del uninstall clean cleanup clear purge prune gc unlink disable deactivate kill
    killall shutdown""".split()
)
_PARTS = "|".join(
    """plugin plugins platform platforms pkg package lib core env venv cache toolchain hooks module
    modules dep deps dependencies source sources repository remote config alias daemon extension
    driver""".split()
)
_TOOLCHAIN: dict[str, Meaning] = {
    f"{_TIDIES}, {_PARTS} {_TIDIES}|delete|reset": Kind.RUN,
    "publish|unpublish": Kind.PUBLISH,
    "implode": Kind.DESTROY,
}


class Compiler:
    """`document` holds the tables that `like` may name. `unlisted` reads what an entry leaves open."""

    def __init__(self, document: Form, unlisted: Program = as_unlisted) -> None:
        self._document, self._unlisted = document, unlisted

    def program(self, form: Form) -> Program:
        """For a whole command."""
        program = self._program(form)
        if "runners" in form:
            return runners.with_runners(self._table(form["runners"]), program, form.get("runner_options", ""))
        return program

    def meaning(self, form: Form | str) -> Meaning:
        """For one usage. What reads operands gets those after the usage's words."""
        match form:
            case str():
                return Kind(form)
            case {"handler": _}:
                handler, takes_rest = self._handler(form)
                return handler if takes_rest else _on_the_whole(handler)
            case {"like": name}:
                return self.meaning(self._document[name])
            case {"effect": kind} if form.keys() <= {"effect", "detail"}:
                return Kind(kind), form.get("detail", "")
        return ("runners" not in form and self._subcommand(form)) or _on_the_whole(self.program(form))

    def _program(self, form: Form) -> Program:
        match form:
            case {"handler": _}:
                handler, takes_rest = self._handler(form)
                return runners.whole(handler) if takes_rest else handler
            case {"like": name}:
                return self.program(self._document[name])
            case {"effect": "read"}:
                return entries.inert
            case {"effect": kind, "when": words}:
                return entries.does_with(words, Kind(kind), **_given(form, "detail"))
            case {"effect": kind}:
                return entries.does(Kind(kind), **_given(form, "detail unless"))
            case {"operands": "read"} if form.keys().isdisjoint(("take", "values_of", "if_none")):
                return entries.reads(**_given(form, "value_options skip output"))
            case {"changes": _}:
                return self._changes(form)
            case {"each": parts}:
                return administration.each(*map(self.program, parts))
        subcommand = self._subcommand(form)
        return runners.whole(subcommand) if subcommand else self._usages(form)

    def _subcommand(self, form: Form) -> Subcommand | None:
        match form:
            case {"operands": kind, "values_of": options}:
                return verbs.on_values(Kind(kind), options)
            case {"operands": kind}:
                return verbs.on_operands(Kind(kind), **_given(form, "value_options skip take if_none output"))
            case {"wraps": True}:
                return entries.runs_operands(**_given(form, "value_options skip unless output"))
            case {"starts": argv}:
                return verbs.starts(*argv.split())
            case {"if_given": flags}:
                return verbs.with_flag(
                    flags, self.meaning(form["then"]), self.meaning(form.get("else", "run"))
                )
        return None

    def _changes(self, form: Form) -> Program:
        effect = Kind(form["changes"]) if isinstance(form["changes"], str) else self.program(form["changes"])
        terms = _given(form, "only unless value_options bundles any_case")
        if form.get("unless_query"):
            terms["only"], terms["unless"] = administration.all_but_queries(
                form.get("nouns", 0), form.get("unless", "")
            )
        return administration.changes(effect=effect, **terms)

    def _usages(self, form: Form) -> Program:
        table, parsing = self._table(form.get("usages", {})), _given(form, "value_options switches")
        cli: Callable[..., Program] = partial(verbs.cli, **parsing, **_given(form, "dry_run bundles"))
        match form.get("default", "unlisted"):
            case "unlisted":
                return cli(table, otherwise=_on_the_whole(self._unlisted))
            case "toolchain":
                return cli(_TOOLCHAIN | table, otherwise=_on_the_whole(self._unlisted))
            case "by-verb":
                return cli(table, changes=Kind(form.get("change_is", "run")))
            case "service":
                return cli(table, changes=Kind.REMOTE_CHANGE)
            case "platform":
                return cli({OWN_SETUP: Kind.RUN, **table}, otherwise=on_platform(**parsing))
            case "all-but-queries":
                effect = Kind(form.get("change_is", "remote-change"))
                return cli(table, otherwise=unless_a_query(effect, **parsing))
            case "routine":
                return runners.manager(table, **_given(form, "value_options dry_run"))
            case default:
                return cli(table, otherwise=self.meaning(default))

    def _table(self, usages: Form) -> dict[str, Any]:
        return {usage: self.meaning(form) for usage, form in usages.items()}

    def _handler(self, form: Form) -> tuple[Callable[..., str | None], bool]:
        """The function, and whether it takes the remaining arguments as well as the call.

        The other keys are its keyword arguments. One that takes no call first makes the handler from them.
        """
        module, _, name = form["handler"].rpartition(".")
        function: FunctionType = getattr(import_module(f"gatepost.effects.handlers.{module}"), name)
        arguments = {
            key: self._argument(value, function.__annotations__[key])
            for key, value in form.items()
            if key not in ("handler", *_ANY_ENTRY_HAS)
        }
        if function.__code__.co_varnames[0] != "call":
            function, arguments = function(**arguments), {}
        needs = function.__code__.co_argcount - len(function.__defaults__ or ())
        return partial(function, **arguments), needs == 2

    def _argument(self, value: Any, annotation: str) -> object:
        if annotation == "Program":
            return self.program(value)
        if annotation in ("Kind", "Meaning"):
            return self.meaning(value)
        if annotation == "slice":
            return slice(*value, *[None] * (len(value) == 1))
        return self._table(value) if annotation.startswith("Mapping") else value


def _given(form: Form, keys: str) -> dict[str, Any]:
    return {key: form[key] for key in keys.split() if key in form}


def _on_the_whole(program: Program) -> Subcommand:
    def subcommand(call: Call, rest: list[str]) -> str | None:
        return program(call)

    return subcommand
