"""Programs that read files and print text."""

from __future__ import annotations

import posixpath
import re

from gatepost.core.action import Kind
from gatepost.core.facts import FactsUnavailable
from gatepost.core.paths import SOME_FILES, VISIBLE_FILES, is_within, normal
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import ids_under, prints_a, reads
from gatepost.effects.handlers.coreutils.searches import SEARCHES, Search
from gatepost.effects.shell.values import Origin, is_known, unknown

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


def _grep(call: Call) -> str:
    search = Search(call.name, call.arguments)
    options, scope = search.options, search.scope
    is_recursive = scope.descends and (not search.is_ripgrep or bool(search.paths) or call.stdin is None)
    paths = search.paths or ["." if is_recursive else "-"]
    # A search of the whole home shows what is in its keys, unless it prints names or passes them by.
    is_narrow = (
        not search.shows_contents or not is_recursive or scope.skips_hidden or options.has("--include")
    )
    shown = [
        path for path in paths if not (is_narrow and is_within(call.facts.home, normal(call.path(path))))
    ]
    text = call.read(*shown * (not options.has("--files")), *options.values("-f --file"))
    for preprocessor in options.values("--pre"):
        call.run([preprocessor, *paths])
    if search.lists_names:
        is_tree = {path: is_recursive and call.overlay.is_directory(call.path(path)) for path in paths}
        found = [name for path in paths for name in (listed(call, search, path) if is_tree[path] else [path])]
        return "".join(f"{path}\n" for path in found) + ids_under(call, paths)
    is_filter = paths == ["-"] and not options.has("-o -c -n -b -H --only-matching --count")
    return text if is_filter else call.unknown_output(text)


def listed(call: Call, search: Search, tree: str) -> list[str]:
    """Globs for the files that a search names. Near the top, hidden ones are tried, as settings are there."""
    scope, folder = search.scope, normal(call.path(tree))
    if included := search.options.values("--include"):
        return [posixpath.join(tree, "**", name) for name in included]
    if (scope.holds(".git/HEAD") and not scope.skips_hidden) or not call.is_local or not is_known(folder):
        return [posixpath.join(tree, SOME_FILES)]
    try:
        tops = [] if scope.skips_hidden else call.facts.matches(f"{_escaped(folder)}/.*")
        tops = [top for top in tops if not top.endswith("/.git") and not call.facts.is_rebuildable(top)]
        near = [
            path
            for top in tops
            for depth in ("", "/*", "/*/*")
            for path in call.facts.matches(_escaped(top) + depth)
        ]
        hidden = [
            path
            for path in near
            if scope.holds(posixpath.relpath(path, folder))
            and search.may_list(call.facts.read_text(path) or "")
        ]
    except FactsUnavailable:
        return [posixpath.join(tree, SOME_FILES)]
    return [posixpath.join(tree, VISIBLE_FILES), *hidden]


def _escaped(path: str) -> str:
    return re.sub(r"[*?[]", r"[\g<0>]", path)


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
    " ".join(SEARCHES): _grep,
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
