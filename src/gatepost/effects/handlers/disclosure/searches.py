"""What grep and its kin would print of a text, and which env files they would look in."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.secrets import Exposure
from gatepost.effects.handlers.coreutils.text import grep_options
from gatepost.effects.handlers.disclosure.patterns import NotFollowed, compiled
from gatepost.effects.shell.values import is_known

_NAMES_ONLY = "-l -c -q --count --quiet --silent --files --files-with-matches --files-without-match"
_CONTEXT = "-C --context"


class Search:
    def __init__(self, program: str, arguments: Sequence[str]) -> None:
        self._program, self._is_grep = program, program.endswith("grep")
        self._arguments = arguments
        self._options: Options = grep_options(program, arguments)
        self._patterns = self._options.values("-e --regexp")
        self._paths = self._options.operands
        if not self._patterns and not self._options.has("-f --file --files"):
            self._patterns, self._paths = self._paths[:1], self._paths[1:]

    def output(self, text: str) -> str:
        options = self._options
        if options.has(_NAMES_ONLY) or (self._is_grep and options.has("-L")):
            return ""
        try:
            patterns = [self._compiled(pattern) for pattern in self._patterns]
        except NotFollowed:
            return text
        lines, is_inverted = text.split("\n"), options.has("-v --invert-match")
        hits = [n for n, line in enumerate(lines) if any(p.search(line) for p in patterns) != is_inverted]
        if options.has("-f --file"):
            return text
        if not self._is_grep and options.has("-r --replace") and "$" not in options.value("-r --replace"):
            lines = [patterns[0].sub("", line) for line in lines]
        elif options.has("-o --only-matching"):
            return "\n".join(match[0] for n in hits for each in patterns for match in each.finditer(lines[n]))
        before, after = self._context("-B --before-context"), self._context("-A --after-context")
        shown = {n for hit in hits for n in range(max(0, hit - before), min(len(lines), hit + after + 1))}
        return "\n".join(lines[n] for n in sorted(shown))

    def _compiled(self, pattern: str) -> re.Pattern[str]:
        options = self._options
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
        given = self._options.values(f"{names} {_CONTEXT}")
        given += [word[1:] for word in self._arguments if re.fullmatch(r"-\d+", word)]
        return max((int(each[:6]) for each in given if each.isascii() and each.isdigit()), default=0)

    def found_under(self, call: Call) -> list[Exposure]:
        """In the env files of the folders that it searches."""
        options = self._options
        if options.has(_NAMES_ONLY) or (self._is_grep and not options.has("-r -R --recursive")):
            return []
        paths = self._paths or ["."] * (self._is_grep or not call.stdin)
        folders = [call.path(path) for path in paths if is_known(path)]
        return [
            exposure
            for folder in folders
            if call.overlay.is_directory(folder)
            for file in call.secrets.env_files(folder)
            if self._looks_in(posixpath.relpath(file, call.facts.real_path(folder)), file, call)
            for exposure in call.secrets.in_files(file)
        ]

    def _looks_in(self, relative: str, file: str, call: Call) -> bool:
        options, names = self._options, relative.split("/")
        globs = options.values("-g --glob --iglob")
        left_out = options.values("--exclude --exclude-dir") + [each[1:] for each in globs if each[:1] == "!"]
        if any(_names(glob, name) for glob in left_out for name in names):
            return False
        if picked := options.values("--include") + [each for each in globs if each[:1] != "!"]:
            return any(_names(glob, names[-1]) for glob in picked)
        if self._is_grep:
            return True
        unrestricted = [name for name, _ in options.given].count("-u")
        skips_hidden = unrestricted < 2 and not options.has("--hidden -.")
        if options.has("-t --type") or (skips_hidden and any(name[0] == "." for name in names)):
            return False
        repository = (
            None
            if unrestricted or options.has("--no-ignore --no-ignore-vcs")
            else call.facts.repository(file)
        )
        return not (repository and call.facts.git(repository, "check-ignore", "--", file))


def _names(glob: str, name: str) -> bool:
    """With one list in braces, as in `*.{ts,env}`."""
    start, _, rest = (
        glob.rstrip("/*" if "/" in glob.rstrip("*")[-1:] else "").rpartition("/")[2].partition("{")
    )
    choices, _, end = rest.partition("}")
    return any(fnmatchcase(name, start + choice + end) for choice in choices.split(","))
