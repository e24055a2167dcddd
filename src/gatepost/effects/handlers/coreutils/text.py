"""Programs that read files and print text."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence

from gatepost.core.action import Kind
from gatepost.core.paths import SOME_FILES, is_within, normal
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import ids_under, prints_a, reads
from gatepost.effects.shell.values import Origin, is_known, unknown

_GREP_VALUE_OPTIONS = """-e -f -m -A -B -C -d -D --regexp --file --max-count --include --exclude --exclude-dir
    --context --after-context --before-context"""
_LIKE_RIPGREP = ("rg", "rga", "ag", "ack")
_RIPGREP_VALUE_OPTIONS = (
    "-g -t -T -j -M -r -E --glob --iglob --type --type-not --max-depth --replace --sort --pre"
)
# A command of sed's that writes or runs: alone after an address, or as the last flag of `s`.
_SED_SINK = r"(?m)(?:^|[;{]|(?<=[\d$/]))[ \t]*[gpiI]*([wWe])(?:[ \t]+(.+))?$"


def _cat(call: Call) -> str:
    options = Options(call.arguments)
    text = call.read(*options.operands or ["-"])
    return call.unknown_output(text) if options.given else text


def _selects(value_options: str = "", *, alters: str = "", output: str = "") -> Program:
    """Prints some of its input's lines, so all of them stand for what it prints."""

    def program(call: Call) -> str:
        options = Options(call.arguments, f"{value_options} {output}")
        text = call.read(*options.operands or ["-"])
        text = call.unknown_output(text) if options.has(alters) or options.operands else text
        for path in options.values(output):
            call.write(path, text)
        return text

    return program


def _less(call: Call) -> str | None:
    for word in call.arguments:
        if word.startswith("+!"):
            call.shell(word[2:])
    return _selects(output="-o -O --log-file")(call)


def grep_options(program: str, arguments: Sequence[str]) -> Options:
    return Options(arguments, f"{_GREP_VALUE_OPTIONS} {_RIPGREP_VALUE_OPTIONS * (program in _LIKE_RIPGREP)}")


def _grep(call: Call) -> str:
    is_ripgrep, options = call.name in _LIKE_RIPGREP, grep_options(call.name, call.arguments)
    paths = options.operands[not options.has("-e -f --regexp --file --files") :]
    is_recursive = options.has("-r -R --recursive") or (is_ripgrep and (bool(paths) or call.stdin is None))
    paths = paths or ["." if is_recursive else "-"]
    # A search of the whole home shows what is in its keys, unless it prints names or passes them by.
    is_narrow = options.has("-l -L -c -q --include --files --files-with-matches") or not is_recursive
    skips_hidden = is_narrow or (is_ripgrep and not options.has("--hidden -. -u"))
    shown = [
        path for path in paths if not (skips_hidden and is_within(call.facts.home, normal(call.path(path))))
    ]
    text = call.read(*shown, *options.values("-f --file"))
    for preprocessor in options.values("--pre"):
        call.run([preprocessor, *paths])
    if options.has("-l -L --files-with-matches --files-without-match --files"):
        names = [f"**/{name}" for name in options.values("--include")] or [SOME_FILES]
        trees = [path for path in paths if is_recursive and call.overlay.is_directory(call.path(path))]
        found = [posixpath.join(tree, name) for tree in trees for name in names]
        found += [path for path in paths if path not in trees]
        return "".join(f"{path}\n" for path in found) + ids_under(call, paths)
    is_filter = paths == ["-"] and not options.has("-o -c -n -b -H --only-matching --count")
    return text if is_filter else call.unknown_output(text)


def _sed(call: Call) -> str:
    value_options = "-e -f -l --expression --file"
    options = Options(
        call.arguments, value_options, attached_options="-i -I", long_options="--in-place --expression"
    )
    operands = [word for word in options.operands if word]  # `-i ''` on macOS
    scripts = options.values("-e --expression")
    if not scripts and not options.has("-f --file"):
        scripts, operands = operands[:1], operands[1:]
    text = call.read(*operands or ["-"])
    for script in scripts:
        _sed_sinks(call, script, text)
    if options.has("-i -I --in-place"):
        for path in operands:
            edit_in_place(call, path)
            suffix = options.value("-i -I --in-place")
            if suffix and call.is_local:
                call.affect(Kind.OVERWRITE, path + suffix)  # an earlier backup
    return call.unknown_output(text)


def _sed_sinks(call: Call, script: str, text: str) -> None:
    if "w" not in script.lower() and not script.endswith("e") and "e " not in script:
        return
    # What `s` matches and puts in, and what `a`, `i` and `c` add, is only text.
    bare = re.sub(
        r"(?s)\bs([^\w\s\\])(?:(?:(?!\1)[^\\]|\\.)*+\1){2}|(?<=\d)s([/|#])(?:.*?\2){2}", "/", script
    )
    bare = re.sub(r"(?s)/(?:[^/\\\n]|\\.)*+/(?=[ \t]*[,!{a-zA-Z])", "/", bare)
    bare = re.sub(r"(?s)(?:^|(?<=[;{\d$/\n]))[ \t]*[aic]\b.*|(?<=[\d$/])[aic].*", "", bare)
    for command, operand in re.findall(_SED_SINK, bare):
        if command == "e":
            call.shell(operand or call.unknown_output(text))
        elif operand:
            call.write(operand)


def edit_in_place(call: Call, path: str) -> None:
    """The old text goes on standing for the file: most of it is still there."""
    before = call.overlay.reference(call.path(path))
    call.unlink(path)
    call.write(path, before)


def _tee(call: Call) -> str:
    options = Options(call.arguments)
    for path in options.operands:
        call.write(path, call.input(), append=options.has("-a --append"))
    return call.input()


def _codec(decodes: str, value_options: str = "", *, output: str = "") -> Program:
    def program(call: Call) -> str:
        options = Options(call.arguments, f"{value_options} {output}")
        text = call.unknown_output(call.read(*options.operands, *options.values("-i")))
        if options.has(decodes):
            text += unknown(f"by {call.name}", Origin.DECODED)
        for path in options.values(output):
            call.write(path, text)
        return text

    return program


def _xxd(call: Call) -> str:
    options = Options(call.arguments, "-l -s -c -g -o -n")
    source, *outputs = options.operands or ["-"]
    text = call.unknown_output(call.read(source)) + unknown("by xxd", Origin.DECODED) * options.has("-r")
    for path in outputs:
        call.write(path, text)
    return text


def _tr(call: Call) -> str | None:
    """Changing only the separators keeps the words."""
    sets = [word.replace("\\n", "\n").replace("\\0", "\0") for word in call.arguments]
    is_separators = len(sets) == 2 and all(word in ("\n", "\0", " ") for word in sets)
    return call.input().replace(sets[0], sets[1]) if is_separators else None


def _uniq(call: Call) -> str:
    options = Options(call.arguments, "-f -s -w")
    source, *outputs = options.operands or ["-"]
    text = call.read(source)
    for path in outputs:
        call.write(path, text)
    return call.unknown_output(text) if options.has("-c --count") else text


def _line_endings(call: Call) -> None:
    options = Options(call.arguments, "-c", attached_options="-i")
    if not options.has("-i --info -O --to-stdout"):
        call.affect(Kind.WRITE, *options.operands[1::2] if options.has("-n --newfile") else options.operands)


def _jq(call: Call) -> str:
    arguments = list(call.arguments)
    for position in reversed(range(len(arguments))):
        if arguments[position] in ("--arg", "--argjson"):
            del arguments[position : position + 3]
    options = Options(arguments, "--indent -o -p -I")
    operands = options.operands[options.operands[:1] in (["e"], ["eval"], ["ea"], ["eval-all"]) :]
    paths = operands[not options.has("-f --from-file") :]
    if call.name != "jq" and options.has("-i --inplace --in-place"):
        for path in paths:
            edit_in_place(call, path)
    return call.unknown_output(call.read(*filter(is_known, paths)))


PROGRAMS: dict[str, Program] = {
    "cat gcat": _cat,
    "head tail ghead gtail": _selects("-n -c --lines --bytes --pid -s", alters="-c --bytes"),
    "sort shuf gsort gshuf": _selects("-k -t -S -T --key", output="-o --output"),
    "tac more most bat batcat zless zmore": _selects(),
    "less": _less,
    "grep egrep fgrep ggrep zgrep bzgrep xzgrep zstdgrep pcregrep pcre2grep ugrep rg rga ag ack": _grep,
    "sed gsed": _sed,
    "tee gtee sponge": _tee,
    "wc": prints_a(Origin.NAME),
    "tr": _tr,
    "uniq": _uniq,
    "jq gojq jaq yq xq tomlq": _jq,
    "base64 base32 basenc": _codec("-d -D --decode", "-w", output="-o --output"),
    "xxd": _xxd,
    "cut paste": reads("-d -f -c -b"),
    "iconv": reads("-f -t", output="-o --output"),
    "nl od hexdump strings column fold fmt expand unexpand pr join comm cmp diff diff3 sdiff": reads(),
    "rev zcat bzcat xzcat zstdcat lzcat lz4cat nm objdump readelf envsubst": reads(),
    "hexyl hd gron jless glow pygmentize mdcat": reads(),
    "pv": reads("-s -L -N", output="-o --output"),
    "md5sum md5 sha1sum sha224sum sha256sum sha512sum shasum cksum b2sum": prints_a(Origin.NAME),
    "dos2unix unix2dos mac2unix unix2mac": _line_endings,
}
