"""Pictures, sound, video and documents: converters, optimisers, taggers and downloaders."""

from __future__ import annotations

import posixpath
from itertools import pairwise

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.files.text_rewriters import write_outputs
from gatepost.effects.shell.values import unknown

_FFMPEG_SWITCHES = ("-y", "-n", "-an", "-vn", "-sn", "-shortest", "-hide_banner", "-nostdin")
_EXIFTOOL_VALUE_OPTIONS = "-d -o -p -x -if -ext -@ -api -charset -config -tagsFromFile -TagsFromFile -geotag"
_EXIV2_CHANGES = frozenset("rm delete ad adjust mo modify mv rename in insert fi fixiso fc fixcom".split())
_DOWNLOADER_HOOKS = "--exec --exec-before-download --exec-after"
_DOWNLOADER_FOLDERS = "-P --paths -d --destination -D --directory"


def writes_its_last_operand(call: Call) -> None:
    call.add(Kind.RUN, call.name)
    *before, last = call.arguments or [""]
    if before and "." in last and not last.startswith("-") and before[-1] not in ("--i", "--info"):
        call.write(last)


def ffmpeg(call: Call) -> None:
    """Any file that is no option's value is an output. It replaces one only with `-y`."""
    call.add(Kind.RUN, call.name)
    for before, word in pairwise(call.arguments):
        is_a_value = before[:1] == "-" and before not in _FFMPEG_SWITCHES
        is_last = word == call.arguments[-1] and before != "-i"
        if (is_last or not is_a_value) and "." in word and word[:1] != "-" and "://" not in word:
            call.write(word, append="-y" not in call.arguments)


def _looks_like_a_file(word: str) -> bool:
    return word[:1] != "-" and not {*"/.*"}.isdisjoint(word)


def converts(replaces_input: str | None = None) -> Program:
    """`program INPUT... OUTPUT`. With one operand it makes a new file, or prints."""

    def program(call: Call) -> None:
        call.add(Kind.RUN, call.name)
        files = [word for word in call.arguments if word == "-" or _looks_like_a_file(word)]
        if replaces_input in call.arguments:
            call.affect(Kind.OVERWRITE, *files[:1])
        elif len(files) > 1:
            write_outputs(call, files[-1:])

    return program


def mogrify(call: Call) -> None:
    call.add(Kind.RUN, call.name)
    options = Options(call.arguments, "-path -profile -font", bundles=False)
    if folders := options.values("-path"):
        call.affect(Kind.WRITE, *folders)
    else:
        call.affect(Kind.OVERWRITE, *filter(_looks_like_a_file, options.operands))


def magick(call: Call) -> None:
    if call.arguments[:1] == ("mogrify",):
        mogrify(call)
    elif call.arguments[:1] in (("identify",), ("display",)):
        call.add(Kind.RUN, call.name)
    else:
        writes_its_last_operand(call)


def exiftool(call: Call) -> None:
    """It keeps the originals unless it is told not to."""
    call.add(Kind.RUN, call.name)
    options = Options(call.arguments, _EXIFTOOL_VALUE_OPTIONS, bundles=False)
    names = [name.lower() for name, _ in options.given]
    assigns = any(word[:1] == "-" and ("=" in word or "<" in word) for word in call.arguments)
    if any(
        name.startswith(("-overwrite_original", "-delete_original", "-restore_original")) for name in names
    ):
        call.affect(Kind.OVERWRITE, *options.operands)
    elif options.has("-o"):
        write_outputs(call, options.values("-o"))
    elif (assigns or "-tagsfromfile" in names) and not any(name.startswith("-testname") for name in names):
        call.affect(Kind.WRITE, *options.operands)


def exiv2(call: Call) -> None:
    call.add(Kind.RUN, call.name)
    options = Options(call.arguments, "-a -c -d -e -g -i -K -l -m -M -p -P -r --delete --modify --rename")
    changes = options.has("-a -c -d -i -m -M -r --adjust --delete --insert --modify --rename")
    if changes or _EXIV2_CHANGES.intersection(options.operands[:1]):
        call.affect(Kind.OVERWRITE, *options.operands)


def pdftk(call: Call) -> None:
    call.add(Kind.RUN, call.name)
    if "output" in call.arguments:
        write_outputs(call, call.arguments[call.arguments.index("output") + 1 :][:1])


def cleans_a_pdf(call: Call, rest: list[str]) -> None:
    write_outputs(call, Options(rest, "-p").operands[1:2])


def ghostscript(call: Call) -> None:
    call.add(Kind.RUN, call.name)
    write_outputs(call, Options(call.arguments, "-o", bundles=False).values("-o -sOutputFile"))


def downloader(call: Call) -> None:
    call.add(Kind.RUN, call.name)
    options = Options(call.arguments, f"-o --output {_DOWNLOADER_HOOKS} {_DOWNLOADER_FOLDERS}", bundles=False)
    if options.has("-s --simulate -F --list-formats -j -J --dump-json -g --get-url"):
        return
    folder = call.with_home(options.value(_DOWNLOADER_FOLDERS, "."))
    template = call.with_home(options.value("-o --output"))
    if template != "-":
        call.affect(Kind.WRITE, posixpath.join(folder, template))
    for line in options.values(_DOWNLOADER_HOOKS):
        call.shell(line.replace("{}", '"$1"'), ["sh", posixpath.join(folder, "download" + unknown("name"))])
