"""Packing and unpacking. What an archive holds is not known, so unpacking may overwrite anything below."""

from __future__ import annotations

import posixpath

from gatepost.core.action import Kind
from gatepost.core.paths import SOME_FILES, TEMPORARY, is_glob, is_within, normal
from gatepost.core.projects import project_of
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.shell.values import Origin, is_known, label_of, origins_of, unknown, unknown_parts

_TAR_LINES = "-I -F --to-command --use-compress-program --info-script --new-volume-script"
_TAR_VALUE_OPTIONS = f"""-f -C -T -X -b --file --directory --files-from --exclude --exclude-from --transform
    --checkpoint-action {_TAR_LINES}"""
_ENDINGS = {
    "gzip": ".gz",
    "pigz": ".gz",
    "bzip2": ".bz2",
    "xz": ".xz",
    "lzma": ".lzma",
    "zstd": ".zst",
    "lz4": ".lz4",
    "pbzip2": ".bz2",
    "lbzip2": ".bz2",
    "bzip3": ".bz3",
    "pixz": ".xz",
    "pzstd": ".zst",
    "brotli": ".br",
    "lzip": ".lz",
    "plzip": ".lz",
    "lzop": ".lzo",
    "lrzip": ".lrz",
    "p7zip": ".7z",
    "compress": ".Z",
}
_KEEP_THEIR_INPUT = (".zst", ".lz4", ".br", ".lzo", ".lrz", ".bz3")
_UNPACKERS = {
    "gunzip": "gzip",
    "bunzip2": "bzip2",
    "unxz": "xz",
    "unzstd": "zstd",
    "unpigz": "pigz",
    "unlzma": "lzma",
    "unlz4": "lz4",
    "lunzip": "lzip",
    "lrunzip": "lrzip",
    "uncompress": "compress",
}
_PACKED = unknown("an archive")


def _unpack(call: Call, archive: str, directory: str, members: list[str], *, keeps_the_old: bool) -> None:
    path = call.path(directory)
    call.add(Kind.WRITE, path)
    if not keeps_the_old:
        for member in members or [SOME_FILES]:
            call.add(Kind.UNPACK, posixpath.join(path, member))
    if not call.overlay.is_directory(path) or normal(path) in call.overlay.directories:
        call.overlay.directories.add(normal(path))
        is_plain = _is_scratch(call, path) and _is_from_disk(call, archive)
        call.overlay.replace(path, origins_of(archive) if is_plain else call.unknown_output(archive))


def _is_scratch(call: Call, path: str) -> bool:
    if not call.is_local or not is_known(path):
        return False
    path = call.facts.real_path(call.overlay.followed(path))
    is_kept = is_within(path, call.facts.home) or project_of(path, call.facts)
    return not is_kept and any(is_within(path, root) for root in TEMPORARY)


def _is_from_disk(call: Call, text: str) -> bool:
    """Whether it stands only for what was here before the line, which may fetch a file unseen."""
    parts = unknown_parts(text)
    files = [label_of(part) for part in parts if part[0] == Origin.FILE]
    if not files or len(files) + parts.count(_PACKED) < len(parts):
        return False
    return _PACKED in parts or not any(is_glob(file) or call.facts.is_absent(file) for file in files)


def _is_untouched_folder(call: Call, sources: list[str], archive: str) -> bool:
    """Packed as `.`, its files keep their names, so a script among them is read from the folder."""
    if len(sources) != 1 or posixpath.basename(sources[0]) != ".":
        return False
    return set(call.overlay.texts.below(normal(call.path(sources[0])))) <= {normal(call.path(archive))}


def _pack(call: Call, archive: str, sources: list[str], *, adds: bool, removes: bool) -> str:
    held = call.read(*sources)
    is_plain = _is_untouched_folder(call, sources, archive) and _is_from_disk(call, held)
    text = _PACKED + held if is_plain else call.unknown_output(held)
    if archive != "-":
        call.write(archive, text, append=adds)
    if removes:
        call.affect(Kind.DELETE, *sources)
    return text


def _tar(call: Call) -> str | None:
    options = Options(
        _with_dashes(call.arguments), _TAR_VALUE_OPTIONS, long_options="--extract --create --remove-files"
    )
    archive, directory = options.value("-f --file", "-"), options.value("-C --directory", ".")
    actions = [action[5:] for action in options.values("--checkpoint-action") if action.startswith("exec=")]
    for line in options.values(_TAR_LINES) + actions:
        call.shell(line)
    if options.has("-c -r -u --create --append --update"):
        listed = [call.contents(call.read(path)) for path in options.values("-T --files-from")]
        sources = [posixpath.join(directory, path) for path in options.operands + listed]
        return _pack(
            call, archive, sources, adds=not options.has("-c --create"), removes=options.has("--remove-files")
        )
    text = call.read(archive)
    if options.has("--delete"):
        call.write(archive)
    elif options.has("-x --extract --get") and not options.has("-O --to-stdout --to-command"):
        keeps = options.has("-k --keep-old-files --skip-old-files")
        _unpack(
            call,
            text,
            "/" if options.has("-P --absolute-names") else directory,
            options.operands,
            keeps_the_old=keeps,
        )
    return call.unknown_output(text)


def _with_dashes(arguments: tuple[str, ...]) -> list[str]:
    """`tar xzfC a.tgz dir` is `tar -x -z -f a.tgz -C dir`."""
    if not arguments or arguments[0].startswith("-"):
        return list(arguments)
    rest, words = list(arguments[1:]), []
    for letter in arguments[0]:
        words += [f"-{letter}", *([rest.pop(0)] if letter in "fCTXIb" and rest else [])]
    return words + rest


def _zip(call: Call) -> None:
    words = call.arguments[: call.arguments.index("-x")] if "-x" in call.arguments else call.arguments
    if "-TT" in words[:-1]:
        call.shell(words[words.index("-TT") + 1])
    options = Options(words, "-P -b -n -t -TT")
    only_looks = "-sf" in words or (options.has("-T") and len(options.operands) == 1)
    if options.operands and not only_looks:
        _pack(call, options.operands[0], options.operands[1:], adds=True, removes=options.has("-m --move"))


def _unzip(call: Call) -> str | None:
    options = Options(call.arguments, "-d -P -x")
    text = call.read(*options.operands[:1])
    if options.operands and not options.has("-l -t -v -p -c -Z -z"):
        # Without -o it asks before each overwrite, and with nobody there takes that for a no.
        _unpack(
            call, text, options.value("-d", "."), options.operands[1:], keeps_the_old=not options.has("-o")
        )
    return call.unknown_output(text)


def _seven_zip(call: Call) -> None:
    options = Options(call.arguments, bundles=False)
    verb, archive, *paths = options.operands if len(options.operands) > 1 else ["", ""]
    if verb in ("a", "u", "m"):
        _pack(call, archive, paths, adds=True, removes=options.has("-sdel -df") or verb == "m")
    elif verb in ("x", "e"):
        named = [name[2:] for name, _ in options.given if name.startswith("-o") and name[2:] not in "+-"]
        folders = [path for path in paths if path.endswith("/") and call.name.endswith("rar")]
        directory = call.with_home([*named, *folders, "."][0])
        _unpack(call, call.read(archive), directory, [], keeps_the_old=not options.has("-y -aoa -o+"))
    elif verb in ("d", "rn"):
        call.write(archive)


def _cpio(call: Call) -> None:
    options = Options(call.arguments, "-D -F -I -O -H --directory")
    if options.has("-p --pass-through") and options.operands:
        _unpack(call, call.input(), options.operands[-1], [], keeps_the_old=not options.has("-u"))
    elif options.has("-i --extract") and not options.has("-t --list"):
        _unpack(
            call, call.input(), options.value("-D --directory", "."), [], keeps_the_old=not options.has("-u")
        )


def _unpacks(folder: str, forces: str, verbs: str = "") -> Program:
    """Into the folder that an option in `folder` names. It replaces files only with an option in `forces`."""

    def program(call: Call) -> None:
        options = Options(call.arguments, folder, bundles=False)
        verb, *rest = options.operands or [""]
        if not verbs or verb in verbs.split():
            text = call.read(*rest if verbs else options.operands)
            _unpack(call, text, options.value(folder, "."), [], keeps_the_old=not options.has(forces))
        elif verb in ("c", "compress", "create") and rest:
            archive = rest.pop(0 if verb == "create" else -1)
            _pack(call, archive, rest, adds=False, removes=False)

    return program


def _ar(call: Call) -> None:
    letters, *paths = [word for word in call.arguments if not word.startswith("--")] or [""]
    if not set(letters).isdisjoint("dmqr"):
        call.affect(Kind.WRITE, *paths[:1])


def _pax(call: Call) -> None:
    options = Options(call.arguments, "-f -s -x -p -b")
    if options.has("-r"):
        directory = options.operands[-1] if options.has("-w") and options.operands else "."
        _unpack(call, call.read(*options.values("-f")), directory, [], keeps_the_old=options.has("-k"))
    elif options.has("-w"):
        _pack(call, options.value("-f", "-"), options.operands, adds=options.has("-a"), removes=False)


def _compress(call: Call) -> str:
    """The contents survive under another name."""
    options = Options(call.arguments, "-S -o -T --suffix --output")
    text = call.unknown_output(call.read(*options.operands or ["-"]))
    ending = _ENDINGS[_UNPACKERS.get(call.name, call.name)] if call.name in _ENDINGS | _UNPACKERS else ""
    unpacks = call.name in _UNPACKERS or options.has("-d --decompress")
    paths, named = options.operands, options.value("-o --output")
    if "lz4" in call.name and len(paths) == 2 and not options.has("-m"):
        paths, named = paths[:1], paths[1]
    for path in paths if not options.has("-c -l -t --stdout --to-stdout --list --test") else ():
        output = named or (path.removesuffix(ending) if unpacks else path + ending)
        call.write(output, text, append=not options.has("-f --force"))
        if options.has("--rm -j -U") or not (options.has("-k --keep") or ending in _KEEP_THEIR_INPUT):
            call.affect(Kind.MOVE if not options.has("-r --recursive") else Kind.WRITE, path)
    return text


PROGRAMS: dict[str, Program] = {
    "tar gtar bsdtar": _tar,
    "zip": _zip,
    "unzip": _unzip,
    "7z 7za 7zz 7zr rar unrar arj": _seven_zip,
    "cpio": _cpio,
    "ar": _ar,
    "pax": _pax,
    "cabextract": _unpacks("-d --directory", ""),
    "unar": _unpacks("-o -output-directory", "-f -force-overwrite"),
    "aunpack atool": _unpacks("-X --extract-to", "-f --force"),
    "unsquashfs": _unpacks("-d -dest", "-f -force"),
    "ouch": _unpacks("-d --dir", "-y --yes", "d decompress"),
    "patool": _unpacks("--outdir", "", "extract"),
    " ".join(_ENDINGS | _UNPACKERS): _compress,
}
