"""The disks and files that are handed to a program we have no entry for."""

from __future__ import annotations

import re

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.vocabulary import KIND_OF_WORD, words_of
from gatepost.effects.shell.values import is_known, show, show_command

_DISK = r"/dev/(?:sd|hd(?!mi)|vd|xvd|nvme|mmcblk|r?disk|md|mapper/|dm-|dasd|mtd|ubi|a?da\d|r?dsk/)"
_WRITES_A_DISK = frozenset("format create init write flash mkfs burn make install restore zero".split())
_LOOKS_AT_A_DISK = frozenset("dump examine detail details identify report health smart log temp size".split())
_NAMED_FOR_LOOKING = r"""(?x) ^(?:ls|dump|show|get|read|smart|blk(?:id|trace|parse))
    | (?:info|stats?|top|temp|ls|list|dump|view|display|scan|id|prober?|type|ping|frag|snoop|latency)$"""
_OUTPUTS = "-o -out --out --output -outfile --outfile --out-file --output-file --outdir --output-dir"
_IN_PLACE = frozenset("--in-place --inplace -in-place -inplace --overwrite-original".split())


def read_paths(call: Call) -> None:
    _read_disks(call)
    for option, path in Options(call.arguments, _OUTPUTS, bundles=False).given:
        if option in _OUTPUTS.split() and path and _is_a_path(path):
            call.write(path, append=option.endswith("dir") or call.overlay.is_directory(call.path(path)))
    if not _IN_PLACE.isdisjoint(call.arguments):
        call.affect(Kind.OVERWRITE, *(word for word in call.arguments if _names_files(call, word)))


def _read_disks(call: Call) -> None:
    """Whatever is handed a raw disk may write it, unless a word says that it only looks."""
    given = [word for word in call.arguments if not word.startswith("if=")]
    if not (disks := [word for word in given if re.match(_DISK, word.rpartition("=")[2])]):
        return
    others = (word for word in given if "=" not in word and word not in disks)
    words = {part for word in (call.name, *others) for part in words_of(word)}
    if not words.isdisjoint(_WRITES_A_DISK):
        call.add(Kind.DESTROY, show_command(call.argv))
    elif not any(map(_only_looks, words)) and not re.search(_NAMED_FOR_LOOKING, call.name):
        disk = show(disks[0].rpartition("=")[2])
        call.add(Kind.SYSTEM, disk, f"hand the disk {disk} to {call.name}, which may write it")


def _only_looks(word: str) -> bool:
    is_a_reading_verb = KIND_OF_WORD.get(word) is Kind.READ or word.startswith(("get", "list", "read"))
    return is_a_reading_verb or word in _LOOKS_AT_A_DISK


def _is_a_path(word: str) -> bool:
    return is_known(word) and ("/" in word or "." in word) and not any(mark in word for mark in ":={")


def _names_files(call: Call, word: str) -> bool:
    """The other words may be subcommands, patterns or code."""
    if word[:1] in ("", "-") or not is_known(word) or call.overlay.is_directory(path := call.path(word)):
        return False
    return call.overlay.exists(path) or word.startswith(f"{call.facts.home}/") or "*." in word
