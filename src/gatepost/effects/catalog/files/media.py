"""Pictures, sound, video and documents: converters, optimisers, taggers and downloaders."""

from __future__ import annotations

import posixpath
from itertools import pairwise

from gatepost.core.action import Kind
from gatepost.effects.catalog.files.text_rewriters import rewrites, write_outputs
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import cli, on_operands, on_values, with_flag
from gatepost.effects.shell.values import unknown

_FFMPEG_SWITCHES = ("-y", "-n", "-an", "-vn", "-sn", "-shortest", "-hide_banner", "-nostdin")
_EXIFTOOL_VALUE_OPTIONS = "-d -o -p -x -if -ext -@ -api -charset -config -tagsFromFile -TagsFromFile -geotag"
_EXIV2_CHANGES = frozenset("rm delete ad adjust mo modify mv rename in insert fi fixiso fc fixcom".split())
_DOWNLOADER_HOOKS = "--exec --exec-before-download --exec-after"
_DOWNLOADER_FOLDERS = "-P --paths -d --destination -D --directory"


def _writes_its_last_operand(call: Call) -> None:
    call.add(Kind.RUN, call.name)
    *before, last = call.arguments or [""]
    if before and "." in last and not last.startswith("-") and before[-1] not in ("--i", "--info"):
        call.write(last)


def _ffmpeg(call: Call) -> None:
    """Any file that is no option's value is an output. It replaces one only with `-y`."""
    call.add(Kind.RUN, call.name)
    for before, word in pairwise(call.arguments):
        is_a_value = before[:1] == "-" and before not in _FFMPEG_SWITCHES
        is_last = word == call.arguments[-1] and before != "-i"
        if (is_last or not is_a_value) and "." in word and word[:1] != "-" and "://" not in word:
            call.write(word, append="-y" not in call.arguments)


def _looks_like_a_file(word: str) -> bool:
    return word[:1] != "-" and not {*"/.*"}.isdisjoint(word)


def _converts(replaces_input: str | None = None) -> Program:
    """`program INPUT... OUTPUT`. With one operand it makes a new file, or prints."""

    def program(call: Call) -> None:
        call.add(Kind.RUN, call.name)
        files = [word for word in call.arguments if word == "-" or _looks_like_a_file(word)]
        if replaces_input in call.arguments:
            call.affect(Kind.OVERWRITE, *files[:1])
        elif len(files) > 1:
            write_outputs(call, files[-1:])

    return program


def _mogrify(call: Call) -> None:
    call.add(Kind.RUN, call.name)
    options = Options(call.arguments, "-path -profile -font", bundles=False)
    if folders := options.values("-path"):
        call.affect(Kind.WRITE, *folders)
    else:
        call.affect(Kind.OVERWRITE, *filter(_looks_like_a_file, options.operands))


def _magick(call: Call) -> None:
    if call.arguments[:1] == ("mogrify",):
        _mogrify(call)
    elif call.arguments[:1] in (("identify",), ("display",)):
        call.add(Kind.RUN, call.name)
    else:
        _writes_its_last_operand(call)


def _exiftool(call: Call) -> None:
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


def _exiv2(call: Call) -> None:
    call.add(Kind.RUN, call.name)
    options = Options(call.arguments, "-a -c -d -e -g -i -K -l -m -M -p -P -r --delete --modify --rename")
    changes = options.has("-a -c -d -i -m -M -r --adjust --delete --insert --modify --rename")
    if changes or _EXIV2_CHANGES.intersection(options.operands[:1]):
        call.affect(Kind.OVERWRITE, *options.operands)


def _pdftk(call: Call) -> None:
    call.add(Kind.RUN, call.name)
    if "output" in call.arguments:
        write_outputs(call, call.arguments[call.arguments.index("output") + 1 :][:1])


def _cleans_a_pdf(call: Call, rest: list[str]) -> None:
    write_outputs(call, Options(rest, "-p").operands[1:2])


def _ghostscript(call: Call) -> None:
    call.add(Kind.RUN, call.name)
    write_outputs(call, Options(call.arguments, "-o", bundles=False).values("-o -sOutputFile"))


def _downloader(call: Call) -> None:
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


PROGRAMS: dict[str, Program] = {
    # Converters
    "ffmpeg avconv": _ffmpeg,
    "convert composite montage sox": _writes_its_last_operand,
    "magick gm": _magick,
    "mogrify": _mogrify,
    "pdfunite pdfseparate pdftotext pdftoppm pdftocairo ps2pdf pdf2ps ebook-convert ocrmypdf wkhtmltopdf "
    "weasyprint lame opusenc cjxl djxl avifenc heif-convert guetzli": _converts(),
    "qpdf": _converts(replaces_input="--replace-input"),
    "mutool": cli({"clean": _cleans_a_pdf, "-o": on_values(Kind.OVERWRITE, "-o")}),
    "pdftk": _pdftk,
    "gs ghostscript": _ghostscript,
    "soffice libreoffice lowriter": rewrites(when="--outdir", output="--outdir"),
    "flac": rewrites(kind=Kind.DELETE, when="--delete-input-file", output="-o --output-name"),
    # Optimisers
    "optipng": rewrites("-o -i -strip", unless="-simulate", output="-out -dir"),
    "oxipng": rewrites("-o -i --opt --strip", unless="-P|--stdout", output="--out --dir"),
    "jpegoptim": rewrites("-m -S -T", unless="-n|--noaction|--stdout", output="-d --dest"),
    "pngquant": rewrites("--quality --speed --ext", when="-f|--force", output="-o --output"),
    "jpegtran cjpeg djpeg": rewrites(when="-outfile", output="-outfile"),
    "pngcrush": rewrites(when="-ow", output="-d"),
    "advpng advzip advdef": rewrites(when="-z|--recompress"),
    "gifsicle": rewrites(when="-b|--batch", output="-o --output"),
    "svgo": rewrites("--config", unless="--show-plugins|-s|--string", output="-o --output"),
    "ect imageoptim image_optim trimage": rewrites(),
    "sips": rewrites(
        "-g -m --getProperty --matchTo",
        when="-s|-z|-Z|-r|-f|-c|-p|-d|-m|--set*|--resample*|--rotate|--flip|--crop*|--pad*|--delete*|--matchTo",
        output="-o --out",
    ),
    "mp3gain aacgain": rewrites(when="-r|-a|-g|-u"),
    "normalize-audio": rewrites(unless="-n|--no-adjust"),
    # Tags
    "exiftool": _exiftool,
    "exiv2": _exiv2,
    "jhead": rewrites(
        when="-purejpg|-d*|-n*|-ft|-autorot|-norot|-ta*|-ts*|-te|-mkexif|-ce|-ci|-cl|-rgt*|-zt"
    ),
    "mat2": rewrites(when="--inplace"),
    "metaflac": rewrites(when="--remove*|--set-*|--import-*|--add-*"),
    "id3v2 mid3v2": rewrites(when="-*", unless="-l|-L|-f|-R|--list*"),
    "eyeD3": rewrites(
        when="-a|-A|-t|-n|-G|-Y|--artist|--album|--title|--track|--genre|--remove-*|--add-*|--rename|--to-v*"
    ),
    "vorbiscomment": rewrites("-t -c", when="-w|-a|-d|--write|--append|--rm"),
    "mkvpropedit": rewrites("-e -s -d -a --edit --set --delete --add", unless="-l|--list-property-names"),
    "kid3-cli": rewrites("-c", when="-c=set*|-c=remove*|-c=fromtag*|-c=totag*|-c=renamedir*"),
    "MP4Box": rewrites("-add -cat", when="-add|-cat|-rem|-itags", output="-out -new"),
    "AtomicParsley": rewrites(when="-W|--overWrite"),
    # Libraries
    "beet": cli(
        {
            "modify|mod|move|mv|write|update|upd|up|scrub|zero|embedart": Kind.REMOTE_CHANGE,
            "duplicates|dup": with_flag("-d --delete -m --move -M --merge", Kind.DESTROY, Kind.READ),
            "clearart": Kind.DESTROY,
            "import|imp|im -m|--move": on_operands(Kind.DELETE),
        },
        value_options="-c -l -d --config --library --directory",
        dry_run="-p",
    ),
    "calibredb": cli({"set_metadata|set_custom|embed_metadata": Kind.REMOTE_CHANGE}),
    # Downloaders
    "yt-dlp youtube-dl gallery-dl": _downloader,
    "gdown": rewrites(when="-O|--output", output="-O --output"),
    "transmission-remote": cli(
        {"-r|--remove|-rad|--remove-and-delete": Kind.DESTROY, "--move|--exit": Kind.REMOTE_CHANGE},
        bundles=False,
        otherwise=Kind.RUN,
    ),
}
