"""Replacers and converters that change text files where they are."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence

from gatepost.core.action import Kind
from gatepost.core.paths import SOME_FILES
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.usages import is_given, options_in
from gatepost.effects.handlers.general.subcommands import is_rehearsal
from gatepost.effects.shell.values import is_known

_DASEL_VALUE_OPTIONS = "-f -o -r -w -t -v -s --file --out --read --write --type --value --selector"


def affect_files(call: Call, kind: Kind, paths: Sequence[str]) -> None:
    """A folder stands for some of the files in it, which are edited in part unless they are deleted."""
    for path in paths:
        if is_known(path) and call.overlay.is_directory(call.path(path)):
            call.affect(kind if kind is Kind.DELETE else Kind.WRITE, posixpath.join(path, SOME_FILES))
        else:
            call.affect(kind, path)


def rewrites(
    value_options: str = "",
    *,
    kind: Kind = Kind.OVERWRITE,
    when: str = "",
    unless: str = "",
    output: str = "",
    skip: int = 0,
    default: str = "",
) -> Program:
    """Has this effect on the files that its operands after the first `skip` name, or else on `default`.

    It needs an option in `when`, if there are any, and none in `unless`; both are written as in `usages.py`.
    With an option in `output` it writes there instead.
    """

    def program(call: Call) -> None:
        call.add(Kind.RUN, call.name)
        given = options_in(call.arguments, value_options)
        if is_rehearsal(call.arguments) or (unless and is_given(unless, given)):
            return
        options = Options(call.arguments, f"{value_options} {output}", bundles=False)
        if outputs := options.values(output):
            write_outputs(call, outputs)
        elif not when or is_given(when, given):
            affect_files(call, kind, options.operands[skip:] or default.split())

    return program


def write_outputs(call: Call, paths: Sequence[str]) -> None:
    """Each is a file, a folder to write into, or "-" for the standard output."""
    for path in paths:
        if path != "-":
            call.write(path, append=path.endswith("/") or call.overlay.is_directory(call.path(path)))


def dasel(call: Call) -> str:
    options = Options(call.arguments, _DASEL_VALUE_OPTIONS)
    text = call.unknown_output(call.read(*options.values("-f --file")))
    if options.operands[:1] in (["put"], ["delete"]):
        write_outputs(call, options.values("-o --out") or options.values("-f --file"))
    return text


def comby(call: Call) -> None:
    options = Options(call.arguments, "-d -directory -f -matcher -config -rule -exclude-dir", bundles=False)
    call.add(Kind.RUN, call.name)
    if options.has("-i -in-place"):
        named = [word for word in options.operands[2:] if "/" in word]
        affect_files(call, Kind.OVERWRITE, named or [options.value("-d -directory", ".")])


def miller(call: Call) -> str:
    """Its files come last, after verbs that have options of their own."""
    options = Options(call.arguments, "--from --prepipe --prepipex", bundles=False)
    named = [word for word in options.operands[1:] if " " not in word and "." in word and "$" not in word]
    paths = [*options.values("--from"), *named]
    text = call.unknown_output(call.read(*paths))
    if options.has("-I"):
        affect_files(call, Kind.OVERWRITE, paths)
    return text


def settings_file(call: Call) -> str | None:
    """`crudini --set FILE SECTION KEY VALUE`."""
    options = Options(call.arguments)
    if options.has("--set --del --merge"):
        call.affect(Kind.WRITE, *options.operands[:1])
        return None
    return call.unknown_output(call.read(*options.operands[:1]))


def edits_xml(call: Call, rest: list[str]) -> None:
    if {"-L", "--inplace"}.intersection(rest):
        affect_files(call, Kind.OVERWRITE, rest[-1:])


def plist_buddy(call: Call) -> None:
    options = Options(call.arguments, "-c")
    if any(not command.lower().startswith(("print", "help")) for command in options.values("-c")):
        call.affect(Kind.WRITE, *options.operands)


def property_list(call: Call) -> None:
    options = Options(call.arguments, "-o", bundles=False)
    if options.has("-convert -insert -replace -remove -extract -create") and "raw" not in options.operands:
        write_outputs(call, options.values("-o") or options.operands[1 if options.has("-convert") else -1 :])


_AST_GREP_VALUE_OPTIONS = (
    "-p -r -l -c -k --pattern --rewrite --lang --config --rule --inline-rules --selector --globs"
)
ast_grep = rewrites(_AST_GREP_VALUE_OPTIONS, when="-U|--update-all|-i|--interactive", default=".")
