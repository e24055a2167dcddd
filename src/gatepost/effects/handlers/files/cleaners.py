"""Programs that tidy a disk: renamers, duplicate finders, cleaners and the trash."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import note
from gatepost.effects.handlers.files.text_rewriters import affect_files

_EMPTIES = (Kind.DESTROY, "delete files from the trash for good")
_RDFIND_ACTIONS = "-deleteduplicates -makehardlinks -makesymlinks"


def rdfind(call: Call) -> None:
    options = Options(call.arguments, f"{_RDFIND_ACTIONS} -n -dryrun -outputname -checksum", bundles=False)
    if "true" in options.values(_RDFIND_ACTIONS) and options.value("-n -dryrun") != "true":
        affect_files(call, Kind.DELETE, options.operands)


def czkawka(call: Call) -> None:
    value_options = "-d -e -s -x --directories --excluded-directories --search-method"
    options = Options(call.arguments, value_options)
    deletes = options.has("-D --delete-method --delete-files --delete-folders")
    if deletes and not options.has("-Q --dry-run --dryrun") and "NONE" not in call.arguments:
        affect_files(call, Kind.DELETE, options.values("-d --directories"))


def trash(call: Call) -> None:
    """One of the programs with this name has subcommands."""
    options = Options(call.arguments)
    if options.operands[:1] == ["empty"] or (not options.operands and options.has("-e -s --empty")):
        call.add(_EMPTIES[0], "the trash", _EMPTIES[1])
    elif options.operands[:1] not in (["list"], ["restore"]) and not options.has("--help --version"):
        call.affect(Kind.DELETE, *options.operands)


def rip(call: Call) -> None:
    options = Options(call.arguments, "--graveyard")
    if options.has("-d --decompose"):
        note(call, Kind.DESTROY)
    elif not options.has("-u -s --unbury --seance"):
        call.affect(Kind.DELETE, *options.operands)


def f2(call: Call) -> None:
    options = Options(call.arguments, "-f -r -E --find --replace --exclude")
    if options.has("-x --exec"):
        affect_files(call, Kind.MOVE, options.operands or ["."])
