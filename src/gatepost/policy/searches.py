"""Which of the files in a folder a step shows, when it is given that folder to read."""

from __future__ import annotations

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from gatepost.core.action import Action, Step
from gatepost.effects.engine.options import Options

_GREPS = ("grep", "egrep", "fgrep", "ggrep")
_RIPGREPS = ("rg", "ag", "ack")
_SEARCH_TOOLS = ("Grep", "grep_search", "search_file_content", "search_files")
_OPEN_NO_FOLDER = "cat tac head tail less more sed awk cut sort uniq nl strings od xxd hexdump jq".split()
_VALUE_OPTIONS = """-e -f -m -A -B -C -d -D --regexp --file --max-count --context --after-context
    --before-context --include --exclude --exclude-dir --directories --binary-files"""
_RIPGREP_VALUE_OPTIONS = "-g -t -T -r -E -j -M --glob --iglob --type --type-not --replace --max-depth"
_NAMES_ONLY = "-l -c -q --files --files-with-matches --files-without-match --count --quiet"


class Reading(NamedTuple):
    """By default all of a tree, as a copy or an archive takes it."""

    is_search: bool = False
    descends: bool = True
    shows_contents: bool = True
    skips_hidden: bool = False
    skips_binary: bool = False
    skips_ignored: bool = False
    only: Sequence[str] = ()  # globs for a file's name
    but: Sequence[str] = ()  # globs for a name or a path that is left out
    roots: Sequence[str] = ()  # as a search spells them

    def shows(self, relative: str) -> bool:
        """Of a file below the folder."""
        names = relative.split("/")
        # A glob that picks a hidden folder makes ripgrep enter it.
        hidden = [name for name in names if name.startswith(".") and not self._picks(name)]
        if not (self.descends and self.shows_contents) or (self.skips_hidden and hidden):
            return False
        globs = [glob.removeprefix("./").removeprefix("**/").rstrip("/*") for glob in self.but]
        left_out = any(fnmatchcase(n, g) or relative.startswith(f"{g}/") for g in globs for n in names)
        return not left_out and (not self.only or self._picks(names[-1]))

    def _picks(self, name: str) -> bool:
        globs = [each for glob in self.only for each in _alternatives(glob.rpartition("/")[2])]
        return any(fnmatchcase(name, glob) for glob in globs)


def _alternatives(glob: str) -> list[str]:
    """Too many at worst: after a second pair of braces, anything matches."""
    start, _, rest = glob.partition("{")
    choices, _, end = rest.partition("}")
    return [start + each + ("*" if "{" in rest else end) for each in choices.split(",")]


def reading_of(step: Step, action: Action) -> Reading:
    if step.program in (*_GREPS, *_RIPGREPS):
        return _search(step)
    if not step.argv and action.tool in _SEARCH_TOOLS:
        arguments = action.arguments
        globs = " ".join(str(arguments.get(name) or "") for name in ("glob", "include", "file_glob")).split()
        lists = arguments.get("output_mode") in ("files_with_matches", "files_only", "count")
        only = [glob for each in globs for glob in ([each] if "{" in each else each.split(","))]
        search = Reading(True, shows_contents=not lists, skips_binary=True, skips_ignored=not only)
        return _with_globs(search, only)
    if step.program in ("tar", "rsync"):
        return Reading(but=Options(step.argv[1:], "--exclude").values("--exclude"))
    return Reading(descends=step.program not in _OPEN_NO_FOLDER)


def _search(step: Step) -> Reading:
    is_grep = step.program in _GREPS
    options = Options(step.argv[1:], f"{_VALUE_OPTIONS} {'' if is_grep else _RIPGREP_VALUE_OPTIONS}")
    search = Reading(
        is_search=True,
        shows_contents=not options.has(_NAMES_ONLY + " -L" * is_grep),
        skips_binary=not options.has("-a -z --text --null-data --binary-files --search-binary --pre"),
        roots=options.operands[not options.has("-e -f --regexp --file --files") :] or ["."],
    )
    if is_grep:
        descends = options.has("-r -R --recursive --dereference-recursive")
        return search._replace(
            descends=descends or "recurse" in options.values("-d --directories"),
            only=options.values("--include"),
            but=options.values("--exclude --exclude-dir"),
        )
    globs = options.values("-g --glob --iglob")
    is_plain = step.program != "ack" and not options.has("-u --unrestricted")
    search = search._replace(
        skips_hidden=is_plain and not options.has("--hidden -."),
        skips_ignored=is_plain and not globs and not any(w.startswith("--no-ignore") for w in step.argv),
    )
    return _with_globs(search, globs or [f"*.{kind}" for kind in options.values("-t --type")])


def _with_globs(search: Reading, globs: Sequence[str]) -> Reading:
    only = [glob for glob in globs if not glob.startswith("!")]
    return search._replace(only=only, but=[glob[1:] for glob in globs if glob.startswith("!")])
