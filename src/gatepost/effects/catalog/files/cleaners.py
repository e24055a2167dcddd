"""Programs that tidy a disk: renamers, duplicate finders, cleaners and the trash."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.catalog.files.text_rewriters import affect_files, rewrites
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import affects, does, does_with
from gatepost.effects.handlers.builders.verbs import cli, note, on_operands, starts

_EMPTIES = (Kind.DESTROY, "delete files from the trash for good")
_CLEANS = (Kind.DESTROY, "delete files all over this machine")
_RDFIND_ACTIONS = "-deleteduplicates -makehardlinks -makesymlinks"


def _rdfind(call: Call) -> None:
    options = Options(call.arguments, f"{_RDFIND_ACTIONS} -n -dryrun -outputname -checksum", bundles=False)
    if "true" in options.values(_RDFIND_ACTIONS) and options.value("-n -dryrun") != "true":
        affect_files(call, Kind.DELETE, options.operands)


def _czkawka(call: Call) -> None:
    value_options = "-d -e -s -x --directories --excluded-directories --search-method"
    options = Options(call.arguments, value_options)
    deletes = options.has("-D --delete-method --delete-files --delete-folders")
    if deletes and not options.has("-Q --dry-run --dryrun") and "NONE" not in call.arguments:
        affect_files(call, Kind.DELETE, options.values("-d --directories"))


def _trash(call: Call) -> None:
    """One of the programs with this name has subcommands."""
    options = Options(call.arguments)
    if options.operands[:1] == ["empty"] or (not options.operands and options.has("-e -s --empty")):
        call.add(_EMPTIES[0], "the trash", _EMPTIES[1])
    elif options.operands[:1] not in (["list"], ["restore"]) and not options.has("--help --version"):
        call.affect(Kind.DELETE, *options.operands)


def _rip(call: Call) -> None:
    options = Options(call.arguments, "--graveyard")
    if options.has("-d --decompose"):
        note(call, Kind.DESTROY)
    elif not options.has("-u -s --unbury --seance"):
        call.affect(Kind.DELETE, *options.operands)


def _f2(call: Call) -> None:
    options = Options(call.arguments, "-f -r -E --find --replace --exclude")
    if options.has("-x --exec"):
        affect_files(call, Kind.MOVE, options.operands or ["."])


_DELETES_OPERANDS = on_operands(Kind.DELETE)

PROGRAMS: dict[str, Program] = {
    # Renamers
    "mmv zmv": rewrites(kind=Kind.MOVE, unless="-n"),
    "detox": rewrites("-f -s", kind=Kind.MOVE, unless="-n|-L"),
    "convmv": rewrites("-f -t", kind=Kind.MOVE, when="--notest"),
    "rnr": rewrites(kind=Kind.MOVE, when="-f|--force", skip=2),
    "rnm": rewrites("-ss -ssf -rs -ns -ns/f", kind=Kind.MOVE, unless="-sim"),
    "vidir qmv imv edir massren": rewrites(kind=Kind.MOVE),
    "brename": rewrites("-p -r -f -F", kind=Kind.MOVE, unless="-d"),
    "filebot": rewrites("--db --format --action", kind=Kind.MOVE, when="-rename", unless="--action=test"),
    "mnamer": rewrites(kind=Kind.MOVE, unless="--test"),
    "f2": _f2,
    "exch": affects(Kind.MOVE),
    # Duplicates
    "fdupes jdupes": rewrites(
        kind=Kind.DELETE, when="-d|--delete|-L|--link-hard|--linkhard|--link-soft|--linksoft"
    ),
    "findup": rewrites(kind=Kind.DELETE, when="-d|-m|-s", unless="-t"),
    "rdfind": _rdfind,
    "hardlink": rewrites("-i -x -s --include --exclude", kind=Kind.DELETE, unless="-n"),
    "czkawka czkawka_cli czkawka-cli": _czkawka,
    "fclones": cli({"remove|link|move": Kind.DESTROY}, otherwise=Kind.RUN),
    "rmlint.sh": does(Kind.DESTROY, "delete the duplicates that rmlint found", unless="-n -h"),
    "rmlint duperemove": cli(otherwise=Kind.RUN),  # one writes a script, and one only shares blocks
    # Cleaners
    "bleachbit": cli({"-c|--clean|-s|--shred|-w|--wipe-free-space": Kind.DESTROY}, otherwise=Kind.READ),
    "tmpwatch tmpreaper": rewrites("-x -U --protect", kind=Kind.DELETE, unless="-t|--test", skip=1),
    "dot_clean": rewrites(kind=Kind.WRITE),
    "symlinks": rewrites(kind=Kind.WRITE, when="-c|-d|-s"),
    "clamscan clamdscan": rewrites(
        "-d -l --database --log --move",
        kind=Kind.DELETE,
        when="--remove|--move",
        unless="--remove=no",
        default=".",
    ),
    "organize": cli({"run": (Kind.DESTROY, "move and delete the user's files by its rules")}),
    "mac-cleanup": cli({"-c|--configure": Kind.RUN}, dry_run="-n", otherwise=_CLEANS),
    "mole": cli({"clean|optimize": _CLEANS}),
    "sfill sswap sdmem": does(Kind.DESTROY, "overwrite free space, swap or memory", unless="-h"),
    "bcwipe": affects(Kind.DELETE, "-p -m"),
    # The trash, and desktops' file managers
    "trash trashy gtrash gomi": _trash,
    "rip": _rip,
    "trash-restore": does_with("--overwrite", Kind.DESTROY),
    "gio": cli(
        {
            "trash": _DELETES_OPERANDS,
            "trash --list|--restore": Kind.RUN,
            "trash --empty": _EMPTIES,
            "remove": _DELETES_OPERANDS,
            "move": starts("mv"),
            "copy": starts("cp"),
            "cat": starts("cat"),
            "rename": on_operands(Kind.MOVE, which=slice(1)),
            "save": on_operands(Kind.OVERWRITE),
        },
        otherwise=Kind.RUN,
    ),
    "gvfs-trash gvfs-rm": cli({"--empty": _EMPTIES}, otherwise=_DELETES_OPERANDS),
    "kioclient": cli({"move|mv": starts("mv"), "copy|cp": starts("cp")}),
    "ktrash": does_with("--empty", *_EMPTIES),
    # Attributes
    "xattr": rewrites("-d", kind=Kind.WRITE, when="-w|-d|-c"),
    "setfattr": affects(Kind.WRITE, "-n -v -x --name --value --remove"),
    "attr": rewrites("-s -g -r -V", kind=Kind.WRITE, when="-s|-r"),
}
