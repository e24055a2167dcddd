"""git's subcommands that lose nothing. Some print what a later command uses, or change what it means."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from gatepost.core.action import Kind
from gatepost.core.paths import SOME_FILES, TRACKED_FILES, VISIBLE_FILES, fixed_directory
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.coreutils.searches import Search
from gatepost.effects.handlers.coreutils.text import listed
from gatepost.effects.handlers.git.context import Git
from gatepost.effects.handlers.git.reversal import apply_patch
from gatepost.effects.handlers.git.throwaway import has_no_real_helper, note_made
from gatepost.effects.shell.values import Origin, is_known, unknown

_MOST_HIDDEN = 200
_CLONE_VALUE_OPTIONS = "-b -o -c -j --branch --origin --depth --config --reference --filter --template --jobs"

# Settings that run no program, and change neither who commits nor where a push goes.
_PREFERENCES = tuple(
    """color. advice. column. log. status. blame. grep. rerere. pull. rebase.auto rebase.updaterefs
    init.defaultbranch push.autosetupremote fetch.prune branch.sort tag.sort commit.verbose
    merge.conflictstyle merge.ff diff.algorithm diff.colormoved diff.renames core.autocrlf core.eol
    core.filemode core.ignorecase core.longpaths core.quotepath core.whitespace http.postbuffer""".split()
)
_EDITORS = ("", "vi", "vim", "nvim", "nano", "emacs", "hx", "micro", "code --wait", "code -w")


def _reads(git: Git) -> str | None:
    options = git.options("--output")
    git.call.affect(Kind.OVERWRITE, *map(git.path, options.values("--output")))
    if options.has("--no-index"):
        git.call.read(*map(git.path, options.operands))
    return _some_files(git) if options.has("--name-only") else None


def _grep(git: Git) -> str | None:
    printed, search = _reads(git), Search("grep", ["-r", "--exclude-dir=.git", *git.arguments])
    if not search.lists_names:
        return printed
    return _lines(_by_ending(git) or listed(git.call, search, git.directory))


def _diff(git: Git) -> str | None:
    notes = git.call.overlay.notes  # a later command may apply it backwards
    notes["git diffs"] = notes.get("git diffs", "") + "\0".join((git.directory, *git.arguments)) + "\0\0\n"
    return _reads(git)


def _apply(git: Git) -> None:
    _records(git)
    options = git.options("-p -C --directory --include --exclude --whitespace", "--reverse")
    only_looks = options.has("--check --stat --numstat --summary") and not options.has("--apply")
    if "git diffs" in git.call.overlay.notes and not only_looks and not options.has("--cached"):
        files = [word if word == "-" else git.path(word) for word in options.operands]
        apply_patch(git.call, files, backwards=options.has("-R --reverse"))


def _some_files(git: Git, visible: str = VISIBLE_FILES) -> str:
    """A list of git's never holds `.git`, but it may hold any hidden file that is tracked."""
    if named := _by_ending(git):
        return _lines(named)
    words = [word for word in git.arguments if re.fullmatch(r"[\w.].*|--(cached|staged)?", word)]
    if "diff" in git.call.arguments:
        names = git.ask("diff", "--no-ext-diff", "--name-only", *words)
    else:  # a query takes no pattern, so it is given the folder before one
        places = [fixed_directory(word) for word in words if word[0] != "-"] or [""]
        names = git.ask("ls-files", "--", *(posixpath.join(git.directory, place) for place in places))
    if names is None and (names := git.ask("ls-files", "--")) is None:
        return _lines([SOME_FILES])
    hidden = [posixpath.join(git.root, name) for name in names.splitlines() if "/." in f"/{name}"]
    return _lines([visible, *hidden[:_MOST_HIDDEN]])


def _ls_files(git: Git) -> str:
    options = git.options("-x --exclude")
    if options.has("-o --others") and not options.has("--exclude-standard"):
        return _lines(_by_ending(git) or [SOME_FILES])
    is_all = not options.operands and not options.has("-o -m -d -u --others --modified --deleted --unmerged")
    return _some_files(git, TRACKED_FILES if is_all else VISIBLE_FILES)


def _by_ending(git: Git) -> list[str]:
    return [f"**/{word}" for word in git.arguments if word.startswith("*.")]


def _lines(paths: list[str]) -> str:
    return "".join(f"{path}\n" for path in paths)


def _records(git: Git) -> None:
    git.call.add(Kind.RUN, "git")


def _rev_parse(git: Git) -> str | None:
    match git.arguments:
        case ["--show-toplevel"]:
            return git.root + "\n"
        case ["--git-dir" | "--absolute-git-dir" | "--git-common-dir"]:
            return posixpath.join(git.root, ".git\n")
        case ["--abbrev-ref", "HEAD"]:
            return git.branch + "\n"
        case ["HEAD"] | ["--short", _]:
            return unknown("a commit", Origin.NAME)
    return None


def _commit(git: Git) -> None:
    _records(git)
    git.remember("committed")
    git.taken.append((Kind.REVERT, git.root))
    git.call.overlay.written.clear()


def _new_repository(git: Git, directory: str, options: Options, source: str = "") -> None:
    path, overlay = git.path(directory), git.call.overlay
    note_made(git, path, options, source)
    if path != git.root or git.repository is None:
        git.call.add(Kind.WRITE, path)
        overlay.directories.add(path)
        overlay.notes["git roots"] = overlay.notes.get("git roots", "") + path + "\n"


def _clone(git: Git) -> None:
    options = git.options(_CLONE_VALUE_OPTIONS)
    source, *rest = options.operands or [""]
    directory = rest[0] if rest else posixpath.basename(source.rstrip("/")).removesuffix(".git")
    _new_repository(git, directory, options, source)


def _init(git: Git) -> None:
    options = git.options(_CLONE_VALUE_OPTIONS + " --initial-branch")
    _new_repository(git, [*options.operands, "."][0], options)


def _config(git: Git) -> None:
    options = git.options("-f --file --type")
    words = options.operands[options.operands[:1] == ["set"] :]
    is_change = len(words) > 1 or options.has("--unset --unset-all --remove-section")
    if options.has("--get --get-all --get-regexp") or words[:1] in (["get"], ["list"]) or not is_change:
        return
    git.remember(f"config {words[0] if words else ''}", " ".join(words[1:]))
    files = {"--system": "/etc/gitconfig"}
    if not _is_a_preference(*words[words[:1] == ["unset"] :][:2]):
        files["--global"] = git.call.facts.home + "/.gitconfig"
    git.call.affect(Kind.WRITE, *(path for flag, path in files.items() if options.has(flag)))
    git.call.affect(Kind.WRITE, *map(git.path, options.values("-f --file")))
    _records(git)


def _is_a_preference(key: str = "", value: str = "") -> bool:
    key = key.lower()
    if key.startswith("alias."):
        return is_known(value) and not value.startswith(("!", "-"))
    return key.startswith(_PREFERENCES) or (key == "core.editor" and value in _EDITORS)


def _writes_output(git: Git) -> None:
    value_options = "-o --output --output-directory"
    for path in map(git.path, git.options(value_options).values(value_options)):
        git.call.affect(Kind.WRITE if git.call.overlay.is_directory(path) else Kind.OVERWRITE, path)


def _bundle(git: Git) -> None:
    _records(git)
    match git.options().operands:
        case ["create", path, *_] if path != "-":
            git.call.affect(Kind.OVERWRITE, git.path(path))


def _difftool(git: Git) -> None:
    for line in git.options("-x --extcmd").values("-x --extcmd"):
        git.call.shell(line, state=git.state)


def _credential(git: Git) -> None:
    if {"fill", "get"}.intersection(git.arguments):
        git.call.add(Kind.SECRET, "git's stored credentials")
    elif {"reject", "erase"}.intersection(git.arguments):
        git.call.add(Kind.DESTROY, "a password that git has stored")


def _through_helpers(git: Git) -> None:
    if not has_no_real_helper(git):
        _credential(git)


SUBCOMMANDS: dict[str, Callable[[Git], str | None]] = {
    "grep": _grep,
    "status log show blame shortlog describe whatchanged range-diff cherry annotate": _reads,
    "ls-tree ls-remote cat-file rev-list show-ref show-branch for-each-ref name-rev": _reads,
    "diff-tree check-ignore check-attr count-objects fsck help version var": _reads,
    "verify-commit verify-tag verify-pack merge-tree hash-object": _reads,
    "diff diff-index diff-files": _diff,
    "apply": _apply,
    "ls-files": _ls_files,
    "rev-parse": _rev_parse,
    "merge-base": lambda git: unknown("a commit", Origin.NAME),
    "symbolic-ref": lambda git: git.branch + "\n" if git.arguments == ["--short", "HEAD"] else None,
    "add stage pull am revert cherry-pick merge notes remote tag prune-packed multi-pack-index": _records,
    "update-index write-tree commit-tree maintenance rerere replace pack-refs": _records,
    "commit": _commit,
    "clone": _clone,
    "init": _init,
    "config": _config,
    "archive format-patch": _writes_output,
    "bundle": _bundle,
    "difftool": _difftool,
    "credential": _through_helpers,
    "credential-store credential-cache credential-manager credential-manager-core": _credential,
    "credential-osxkeychain credential-libsecret credential-wincred credential-netrc": _credential,
}
