"""grep and its kin: which files of a folder one looks in, and what it would print of a text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from gatepost.core.action import Action
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.coreutils.patterns import NotFollowed, compiled
from gatepost.effects.shell.values import is_known

_LIKE_RIPGREP = ("rg", "rga", "ag", "ack")
SEARCHES = (
    *"grep egrep fgrep ggrep zgrep bzgrep xzgrep zstdgrep pcregrep pcre2grep ugrep".split(),
    *_LIKE_RIPGREP,
)
_TOOLS = ("Grep", "grep", "rg", "grep_search", "search_file_content", "search_files")
_VALUE_OPTIONS = """-e -f -m -A -B -C -d -D --regexp --file --max-count --include --exclude --exclude-dir
    --context --after-context --before-context --directories --binary-files"""
_RIPGREP_VALUE_OPTIONS = (
    "-g -t -T -j -M -r -E --glob --iglob --type --type-not --max-depth --replace --sort --pre"
)


class Scope(NamedTuple):
    """The files of a folder that a program opens. By default all, as a copy or an archive does."""

    descends: bool = True
    skips_hidden: bool = False
    skips_binary: bool = False
    skips_ignored: bool = False
    only: Sequence[str] = ()  # globs for a file's name
    but: Sequence[str] = ()  # globs for a name or a path that is left out

    def holds(self, relative: str) -> bool:
        names = relative.split("/")
        # A glob that picks a hidden folder makes ripgrep enter it.
        hidden = [name for name in names if name.startswith(".") and not self._picks(name)]
        if not self.descends or (self.skips_hidden and hidden):
            return False
        globs = [glob.removeprefix("./").removeprefix("**/") for glob in self.but]
        globs = [each for glob in globs for each in _alternatives(re.sub(r"/\**$", "", glob), "")]
        left_out = any(fnmatchcase(n, g) or relative.startswith(f"{g}/") for g in globs for n in names)
        return not left_out and (not self.only or self._picks(names[-1]))

    def _picks(self, name: str) -> bool:
        globs = [each for glob in self.only for each in _alternatives(glob.rpartition("/")[2], "*")]
        return any(fnmatchcase(name, glob) for glob in globs)


def _alternatives(glob: str, otherwise: str) -> list[str]:
    """From a second pair of braces on, it is `otherwise`."""
    start, _, rest = glob.partition("{")
    choices, _, end = rest.partition("}")
    return [start + each + (otherwise if "{" in rest else end) for each in choices.split(",")]


class Search:
    def __init__(self, program: str, arguments: Sequence[str]) -> None:
        self._program, self._arguments = program, arguments
        self.is_ripgrep = program in _LIKE_RIPGREP
        self.options = options = Options(
            arguments, f"{_VALUE_OPTIONS} {_RIPGREP_VALUE_OPTIONS * self.is_ripgrep}"
        )
        count = not options.has("-e -f --regexp --file --files")
        self._patterns = options.values("-e --regexp") + options.operands[:count]
        self.paths = options.operands[count:]
        lists = "-l --files --files-with-matches --files-without-match" + " -L" * (program != "rg")
        self.lists_names = options.has(lists)
        self.shows_contents = not self.lists_names and not options.has("-c -q --count --quiet --silent")

    @staticmethod
    def of_tool(action: Action, usual_mode: str = "content") -> Search | None:
        """A host's own tool for searching is ripgrep."""
        given = action.arguments
        if action.tool not in _TOOLS:
            return None
        mode = given.get("output_mode", usual_mode)
        globs = [str(given.get(key) or "") for key in ("glob", "file_glob", "include", "include_pattern")]
        words = ["--hidden", "-i", "-e", str(given.get("pattern") or given.get("query") or "")]
        words += ["-l"] * (mode != "content" or given.get("target") == "files")
        words += [f"-C{given[key]}" for key in ("-A", "-B", "-C", "context") if given.get(key)]
        words += [f"-g{glob}" for glob in re.findall(r"(?:\{[^{}]*\}|[^\s,])+", " ".join(globs))]
        return Search("rg", words + [f"-t{given.get('type')}"] * bool(given.get("type")))

    @property
    def scope(self) -> Scope:
        options = self.options
        skips_binary = not options.has("-a -z --text --null-data --binary-files --search-binary --pre")
        if not self.is_ripgrep:
            return Scope(
                options.has("-r -R --recursive --dereference-recursive")
                or "recurse" in options.values("-d --directories"),
                skips_binary=skips_binary,
                only=options.values("--include"),
                but=options.values("--exclude --exclude-dir"),
            )
        globs = options.values("-g --glob --iglob")
        only = [glob for glob in globs if not glob.startswith("!")]
        is_plain = self._program != "ack" and not options.has("-u --unrestricted")
        takes_ignored = bool(only) or any(word.startswith("--no-ignore") for word in self._arguments)
        return Scope(
            skips_hidden=is_plain and not options.has("--hidden -."),
            skips_binary=skips_binary,
            skips_ignored=is_plain and not takes_ignored,
            only=only or [f"*.{kind}" for kind in options.values("-t --type")],
            but=[glob[1:] for glob in globs if glob.startswith("!")],
        )

    def may_list(self, text: str) -> bool:
        """Whether a file with this text may be among the names that it prints."""
        return self.options.has("-L --files --files-without-match") or bool(self._matching(text))

    def output(self, text: str) -> str:
        return self._matching(text) if self.shows_contents else ""

    def _matching(self, text: str) -> str:
        """All of it, if the patterns are not known."""
        options, lines = self.options, text.split("\n")
        try:
            patterns = [self._compiled(pattern) for pattern in self._patterns]
        except NotFollowed:
            return text
        if options.has("-f --file") or not patterns:
            return text
        is_inverted = options.has("-v --invert-match")
        hits = [n for n, line in enumerate(lines) if any(p.search(line) for p in patterns) != is_inverted]
        if self.is_ripgrep and options.has("-r --replace") and "$" not in options.value("-r --replace"):
            lines = [patterns[0].sub("", line) for line in lines]
        elif options.has("-o --only-matching"):
            return "\n".join(match[0] for n in hits for each in patterns for match in each.finditer(lines[n]))
        before, after = self._context("-B --before-context"), self._context("-A --after-context")
        shown = {n for hit in hits for n in range(max(0, hit - before), min(len(lines), hit + after + 1))}
        return "\n".join(lines[n] for n in sorted(shown))

    def _compiled(self, pattern: str) -> re.Pattern[str]:
        options = self.options
        is_fixed = self._program == "fgrep" or options.has("-F --fixed-strings")
        is_extended = is_fixed or self._program not in ("grep", "ggrep", "zgrep")
        is_extended = is_extended or options.has("-E -P --extended-regexp --perl-regexp")
        # What comes before `\K` is matched but not printed: to print it too is the safe side.
        pattern = re.escape(pattern) if is_fixed and is_known(pattern) else pattern.replace(r"\K", "")
        ignores_case = options.has("-i -S --ignore-case --smart-case")
        found = compiled(pattern, is_extended=is_extended, ignores_case=ignores_case)
        if options.has("-w --word-regexp") and not found.pattern.startswith("(?"):
            return re.compile(rf"(?<!\w)(?:{found.pattern})(?!\w)", found.flags)
        return found

    def _context(self, names: str) -> int:
        given = self.options.values(f"{names} -C --context")
        given += [word[1:] for word in self._arguments if re.fullmatch(r"-\d+", word)]
        return max((int(each[:6]) for each in given if each.isascii() and each.isdigit()), default=0)
