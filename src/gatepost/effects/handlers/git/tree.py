"""git's subcommands that change the work tree."""

from __future__ import annotations

from collections.abc import Callable

from gatepost.core.action import Dropped, Kind
from gatepost.core.paths import SOME_FILES, is_glob
from gatepost.effects.engine.file_operations import move
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.git.context import Git
from gatepost.effects.shell.values import Origin, is_known, show, unknown

_FROM_FILE = "--pathspec-from-file"


def _pathspecs(options: Options, operands: list[str]) -> list[str]:
    return [SOME_FILES] if options.has(_FROM_FILE) else operands


def _checkout(git: Git) -> None:
    options = git.options(f"-b -B --orphan --conflict {_FROM_FILE}", "--force")
    words = options.operands
    if options.dashes is not None:
        paths = words[options.dashes :]
    else:
        paths = words if words and _names_a_file(git, words[0]) else words[1:]
    if paths := _pathspecs(options, paths):
        git.discard(Kind.REVERT, paths)
    else:
        _change_branch(git, options, creates="-b -B --orphan", resets="-B")


def _names_a_file(git: Git, word: str) -> bool:
    if not is_known(word):
        return False
    return word.startswith((".", ":")) or is_glob(word) or git.call.overlay.exists(git.path(word))


def _switch(git: Git) -> None:
    creates = "-c -C --create --force-create --orphan"
    _change_branch(git, git.options(creates, "--force --discard-changes"), creates, "-C --force-create")


def _change_branch(git: Git, options: Options, creates: str, resets: str) -> None:
    git.call.add(Kind.RUN, "git")
    if options.has("-f --force --discard-changes"):
        git.discard(Kind.REVERT, [])
    new = options.value(creates)
    start = (options.operands or ["HEAD"])[0]
    is_reset = options.has(resets) and git.ask("rev-parse", "--verify", "--quiet", f"refs/heads/{new}")
    if is_reset and git.holds_commits_alone(new, start):
        git.lose_branch(f"abandon the commits that only the branch {show(new)} holds", new, start)
    if is_reset:
        git.remember("rewound")
    if new:
        git.remember(f"made {new}")
        git.remember(f"start {new}", git.branch if start == "HEAD" else start)
    if name := new or "".join(options.operands[:1]):
        name = name.partition("/")[2] if options.has("-t --track") and not new else name
        git.remember("branch", unknown("the previous branch") if name in ("-", "@{-1}") else name)


def _restore(git: Git) -> None:
    options = git.options(f"-s --source {_FROM_FILE}", "--staged --worktree")
    git.call.add(Kind.RUN, "git")
    paths = _pathspecs(options, options.operands)
    if paths and (options.has("-W --worktree") or not options.has("-S --staged")):
        git.discard(Kind.REVERT, paths)


def _reset(git: Git) -> None:
    options = git.options(long_options="--hard --merge")
    git.call.add(Kind.RUN, "git")
    may_be_hard = git.arguments and not is_known(git.arguments[0][:1]) and git.arguments[0][0] != Origin.NAME
    if options.has("--hard --merge") or may_be_hard or not all(is_known(word) for word, _ in options.given):
        git.discard(Kind.REVERT, [])
    target = (options.operands or ["HEAD"])[0]
    if target in ("HEAD", "@") or target.startswith("-"):
        return
    if not options.has("--hard"):
        if len(options.operands) == 1 and options.dashes is None and not _names_a_file(git, target):
            git.remember("uncommitted", target)
    elif git.abandons_commits(target):
        loss = f"abandon the commits after {show(target)} that no other branch holds"
        git.lose_branch(loss, git.branch, target)
    git.remember("rewound")


def _clean(git: Git) -> None:
    options = git.options("-e --exclude", "--force --dry-run")
    if options.has("-n --dry-run"):
        return
    if not options.has("-X"):
        git.discard(Kind.CLEAN, options.operands or ["."])
    if options.has("-x -X"):
        git.call.affect(Kind.CLEAN_IGNORED, *map(git.path, options.operands or ["."]))


def _rm(git: Git) -> None:
    options = git.options(_FROM_FILE, "--force --cached --dry-run")
    git.call.add(Kind.RUN, "git")
    # Without --force, git refuses to remove what is not committed.
    if not options.has("--cached -n --dry-run"):
        paths = _pathspecs(options, options.operands)
        git.call.affect(Kind.MOVE, *map(git.path, paths))  # into history
        if options.has("-f --force"):
            git.call.affect(Kind.REVERT, *map(git.path, paths))


def _mv(git: Git) -> None:
    options = git.options(long_options="--force")
    *sources, last = [git.path(word) for word in options.operands] or [""]
    for source in sources if not options.has("-n --dry-run") else ():
        is_into = git.call.overlay.is_directory(last)
        destination = f"{last}/{source.rpartition('/')[2]}" if is_into else last
        move(git.call, source, destination, keeps_the_old=not options.has("-f --force"))


def _stash(git: Git) -> None:
    options = git.options("-m --message")
    verb = (options.operands or ["push"])[0]
    if verb in ("list", "show"):
        return
    git.call.add(Kind.RUN, "git")
    if verb in ("drop", "clear"):
        if git.recall("stashed") or git.ask("for-each-ref", "refs/stash") != "":
            named = "".join(options.operands[1:2]) or "0"
            one = ("--no-walk", f"stash@{{{named}}}" if named.isdigit() else named)
            stashes = git.commits(*one) if verb == "drop" else git.commits("--walk-reflogs", "refs/stash")
            git.lose(
                "drop a stash" if verb == "drop" else "drop every stash",
                stashes,
                _stashed(git, one[1] if verb == "drop" else None),
            )
    elif verb == "pop":
        git.remember("unstashed")
    elif verb != "apply":
        git.remember("stashed")
        git.taken.append((Kind.REVERT, git.root))
        git.taken.extend([(Kind.CLEAN, git.root)] * options.has("-u -a --include-untracked --all"))
        git.taken.extend([(Kind.CLEAN_IGNORED, git.root)] * options.has("-a --all"))
        is_partial = options.has("-k --keep-index -p --patch -S --staged") or options.dashes is not None
        if not is_partial and (verb == "save" or options.operands in ([], ["push"])):
            git.remember("edits stashed")
        written, takes_new_files = git.call.overlay.written, options.has("-u -a --include-untracked --all")
        written -= {path for path in written if takes_new_files or git.call.facts.file_type(path)}


def _stashed(git: Git, name: str | None) -> Dropped | None:
    """What one stash holds, or all do. After another stash command on the line, a name may mean any."""
    if git.recall("unstashed") or git.recall("uncommitted"):
        return None
    if git.ask("for-each-ref", "refs/stash") == "":
        return git.dropping(())
    stashes = (git.ask("rev-list", "--walk-reflogs", "refs/stash", "--") or "").split()
    is_renumbered = any(
        subcommand == "stash" and rest[:1] not in (["list"], ["show"], ["apply"])
        for subcommand, *rest in git.earlier
    )
    dropped = stashes if not name or is_renumbered else (git.ask("rev-parse", "--verify", name) or "").split()
    held = ("HEAD", "--branches", "--tags", "--remotes", *(each for each in stashes if each not in dropped))
    return git.dropping(git.commit_ids(*dropped, "--not", *held)) if dropped else None


def _worktree(git: Git) -> None:
    options = git.options("-b -B --reason", "--force")
    match options.operands:
        case ["add", path, *_]:  # a linked work tree is part of the project, wherever it is
            git.call.add(Kind.RUN, "git")
            git.call.overlay.directories.add(git.path(path))
        case ["remove", *paths] if options.has("-f --force"):
            listed = (git.ask("worktree", "list", "--porcelain") or "").splitlines()
            trees = [line.removeprefix("worktree ") for line in listed if line.startswith("worktree ")]
            paths += [tree for tree in trees for name in paths if tree.endswith(f"/{name}")]
            for kind in (Kind.REVERT, Kind.CLEAN, Kind.CLEAN_IGNORED):
                git.call.affect(kind, *map(git.path, paths))
        case ["remove" | "move" | "prune" | "repair", *_]:
            git.call.add(Kind.RUN, "git")


def _submodule(git: Git) -> None:
    verb, *rest = Options(git.arguments, in_order=True).operands or ["status"]
    git.call.add(Kind.RUN, "git")
    if verb == "foreach":
        line = " ".join(Options(rest, in_order=True).operands)
        git.call.shell(line, state=git.call.moved_to(f"{git.root}/{unknown('each submodule')}"))
    elif verb in ("deinit", "update") and (options := Options(rest)).has("-f --force"):
        git.discard(Kind.REVERT, options.operands)


def _checkout_index(git: Git) -> None:
    options = git.options("--prefix --stage", "--force")
    git.call.add(Kind.RUN, "git")
    if (prefix := options.value("--prefix")).strip("./"):
        git.call.affect(Kind.UNPACK if options.has("-f --force") else Kind.WRITE, git.path(prefix))
    elif options.has("-f --force"):
        git.discard(Kind.REVERT, options.operands)


def _read_tree(git: Git) -> None:
    git.call.add(Kind.RUN, "git")
    if git.options().has("-u") and not git.options().has("-n --dry-run --prefix"):
        git.discard(Kind.REVERT, [])


def _merge_file(git: Git) -> None:
    options = git.options("-L --marker-size")
    if not options.has("-p --stdout --object-id"):
        git.call.affect(Kind.OVERWRITE, *map(git.path, options.operands[:1]))


def _sparse_checkout(git: Git) -> None:
    git.call.add(Kind.RUN, "git")
    if git.arguments[:1] == ["clean"] and not git.options().has("-n --dry-run"):
        git.discard(Kind.CLEAN, [])


def _for_each_repo(git: Git) -> None:
    words = Options(git.arguments, "--config", in_order=True).operands
    git.call.run(["git", *words], git.call.moved_to(f"/{unknown('each repository')}"))


SUBCOMMANDS: dict[str, Callable[[Git], str | None]] = {
    "checkout": _checkout,
    "switch": _switch,
    "restore": _restore,
    "reset": _reset,
    "clean": _clean,
    "rm": _rm,
    "mv": _mv,
    "stash": _stash,
    "worktree": _worktree,
    "submodule": _submodule,
    "checkout-index": _checkout_index,
    "read-tree": _read_tree,
    "merge-file": _merge_file,
    "sparse-checkout": _sparse_checkout,
    "for-each-repo": _for_each_repo,
}
