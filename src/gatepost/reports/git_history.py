"""What a recorded session's git commands, and their output, show of the project's trees and references."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from gatepost.core.action import Action, Kind, Step
from gatepost.core.paths import is_within, normal
from gatepost.effects.engine.options import Options
from gatepost.effects.shell.values import is_known

_VALUE_OPTIONS = "-b -B -c -C -m -o --message --create --reason --push-option"
_ONLY_LOOK = frozenset(
    """status diff log show rev-parse rev-list merge-base ls-files ls-tree ls-remote grep blame remote config
    fetch tag add describe for-each-ref show-ref cat-file check-ignore shortlog clone clean""".split()
)
_LISTED = re.compile(r"^worktree (/.+)$|^(/.+?) +[0-9a-f]{7,} [\[(]", re.M)
_ANNOUNCED = re.compile(r"^ *(?:Worktree:|Created worktree at) (/\S+)", re.M)  # by a host or a work tree tool
_ON_BRANCH = re.compile(r"^(?:On branch |## )(\S+?)(?:\.\.\.\S+(?: \[.*\])?)?$", re.M)
_SHORT_ENTRY = re.compile(r"[ MTADRCU?]{2} (.+)")
_LONG_ENTRY = re.compile(r"^\t(?:[a-z ]+: +)?(.+)$", re.M)
_HOSTS_HEADER = re.compile(r"\A(?:Chunk ID|Exit code|Wall time):(?:.*\n){1,5}?Output:\n|\A\(.* no output\)\Z")
_FETCHED = re.compile(r" -> (\S+/\S+)")
_A_COMMIT = re.compile(r"[0-9a-f]{7,}|.*(?:_HEAD|@\{).*")  # which no branch need hold


class Trees(NamedTuple):
    linked: frozenset[str] = frozenset()  # the project's other work trees
    added: frozenset[str] = frozenset()  # those that the session added
    own: frozenset[str] = frozenset()  # the trees in which all that is unsaved is the session's
    branches: frozenset[tuple[str, str]] = frozenset()  # each tree's current one, where that was shown
    references: frozenset[str] = frozenset()  # branches and stashes that alone hold only its own commits
    pushed: frozenset[str] = frozenset()  # local branches that a remote holds whole


class _Command(NamedTuple):
    name: str
    options: Options
    directory: str


class GitHistory:
    def __init__(self, project: str | None) -> None:
        self._project = project
        self._linked: set[str] = set()
        self._added: set[str] = set()
        self._own: set[str] = set()
        self._branches: dict[str, str] = {}
        self._references: set[str] = set()
        self._pushed: set[str] = set()
        self._stashes: list[bool] = []  # the newest first: whether each is its own
        self._named: dict[str, set[str]] = {}  # by tree: the paths that it changed since that was clean

    @property
    def trees(self) -> Trees:
        stashes = [f"stash@{{{at}}}" for at, is_own in enumerate(self._stashes) if is_own]
        parts = self._linked, self._added, self._own, self._branches.items(), [*self._references, *stashes]
        return Trees._make(map(frozenset, (*parts, self._pushed)))

    def is_in_project(self, path: str) -> bool:
        return bool(self._project and is_within(path, self._project))

    def note_change(self, path: str) -> None:
        if self._named and (root := self._root(path)) in self._named:
            self._named[root].add(path)

    def note_unnamed_changes(self) -> None:
        """As a formatter makes them. The live gate does not take those for the session's."""
        self._own.clear()

    def forget_current_branches(self) -> None:
        self._branches.clear()

    def follow(self, step: Step, succeeded: bool, output: str) -> list[str]:
        """Returns the work trees that it added. One that may have failed only takes ownership away."""
        name, options, directory = _command(step)
        if name == "worktree":
            was_added = succeeded or ("Preparing worktree" in output and "fatal:" not in output)
            return self._worktree(options, directory, was_added)
        if not (root := self._root(directory)):
            return []
        branch, words = self._branches.get(root, ""), options.operands
        if name in ("fetch", "pull"):  # what it brings may be a colleague's
            self._references -= {f"refs/remotes/{each}" for each in _FETCHED.findall(output)}
            self._pushed -= {f"refs/heads/{each.partition('/')[2]}" for each in _FETCHED.findall(output)}
        if name == "remote" and "prune" in words:
            self._pushed.clear()
        if name in ("checkout", "switch") and options.dashes is None and len(words) < 2:
            self._switch(root, options, succeeded, output)
        elif name == "branch":
            self._branch(options, succeeded)
        elif name == "stash":
            self._stash(root, words, succeeded, output)
        elif name == "push":
            self._push(step, words, succeeded, output)
        elif name == "commit":
            self._move(branch)
            if root not in self._own or (options.has("--amend") and not self._is_own(branch)):
                self._disown(branch)
        elif name not in _ONLY_LOOK:
            self._rewrite(root, name, words)
        return []

    def read_output(self, action: Action, steps: Sequence[Step], output: str, failed: bool) -> None:
        commands = [_command(step) for step in steps if step.program == "git"]
        lists = [each for each in commands if (each.name, each.options.operands) == ("worktree", ["list"])]
        if lists and all(self._root(each.directory) for each in lists):
            self._linked.update(one or other for one, other in _LISTED.findall(output))
        elif (
            "orktree" in output
            and not failed
            and all(map(self._root, [action.cwd, *(step.cwd for step in steps if step.argv)]))
            and all(each.kind is not Kind.READ for step in steps for each in step.effects)
        ):
            self._linked.update(_ANNOUNCED.findall(output))
        # Only a status that ends the call is unfiltered, and shows how the call left the tree.
        statuses = [each for each in commands if each.name == "status"]
        ends_the_call = not failed and commands and statuses == commands[-1:] and steps[-1].program == "git"
        if ends_the_call and (root := self._root(statuses[0].directory)):
            is_alone = sum(step.program != "cd" for step in steps) == 1
            self._status(root, statuses[0], _HOSTS_HEADER.sub("", output), is_alone)

    def _status(self, root: str, command: _Command, output: str, is_alone: bool) -> None:
        if heading := next(reversed(list(_ON_BRANCH.finditer(output))), None):
            self._branches[root] = heading[1]
        elif not is_alone:
            return
        if command.options.operands or command.options.has("-u --untracked-files -z"):
            return
        rest = output[heading.end() if heading else 0 :].strip("\n")
        if command.options.has("-s --short --porcelain"):
            names = [
                found[1] if (found := _SHORT_ENTRY.fullmatch(line)) else "" for line in rest.splitlines()
            ]
        else:
            names = _LONG_ENTRY.findall(rest) or [""] * ("working tree clean" not in rest)
        named = self._named.setdefault(root, set()) if not names else self._named.get(root, set())
        if all(name and normal(posixpath.join(command.directory, name)) in named for name in names):
            self._own.add(root)
        else:
            self._forget_edits(root)

    def _rewrite(self, root: str, name: str, words: list[str]) -> None:
        """Any other subcommand may bring somebody else's work into the tree or the branch."""
        self._forget_edits(root)
        if name not in ("pull", "restore", "checkout", "rm", "mv"):
            self._move("" if words[1:] else self._branches.get(root, ""))
            # Another branch that is moved back may leave the session's as the only holder of its commits.
            branch = self._branches.get(root, "")
            self._disown(branch if self._is_own(branch) else "")
        if (name == "rebase" and words[1:]) or name == "symbolic-ref":
            self._branches.pop(root, None)

    def _forget_edits(self, root: str) -> None:
        self._own.discard(root)
        self._named.pop(root, None)

    def _worktree(self, options: Options, directory: str, was_added: bool) -> list[str]:
        verb, *words = options.operands or [""]
        if not (words and directory) or not is_known(path := normal(posixpath.join(directory, words[0]))):
            return []
        if verb in ("remove", "move"):
            for trees in (self._linked, self._added, self._own):
                trees.discard(path)
        if verb != "add" or not was_added:
            return []
        if not self._root(directory):  # another repository's is only a folder that it made
            return [path]
        for trees in (self._linked, self._added, self._own):
            trees.add(path)
        self._named[path] = set()
        self._branches.pop(path, None)
        if new := options.value("-b"):
            self._branches[path] = new
            self._create(new, words[1:])
        return [path]

    def _switch(self, root: str, options: Options, succeeded: bool, output: str) -> None:
        new = options.value("-b -c --create")
        name = new or options.value("-B -C") or "".join(options.operands)
        self._branches.pop(root, None)
        if re.search(rf"^(?:Switched to .*branch|Already on) '{re.escape(name)}'", output, re.M) or (
            new and succeeded
        ):
            self._branches[root] = name
            if new:
                self._create(new, options.operands)
        if options.has("-B -C"):
            self._move(name)
            self._disown("")

    def _branch(self, options: Options, succeeded: bool) -> None:
        names = options.operands
        self._pushed -= {f"refs/heads/{name}" for name in names}
        if options.has("-d -D --delete") and all(map(self._is_own, names)):
            self._references -= {f"refs/heads/{name}" for name in names}
        elif options.has("-d -D --delete -f --force -m -M --move -C"):
            self._disown("")
            if options.has("-m -M --move"):
                self._branches.clear()
        elif names and succeeded and not options.given:
            self._create(names[0], names[1:])

    def _stash(self, root: str, words: list[str], succeeded: bool, output: str) -> None:
        verb = words[0] if words else "push"
        if verb in ("push", "save") and output.count("Saved working directory") == 1:
            self._stashes.insert(0, root in self._own)
        elif verb not in ("list", "show"):
            is_newest = words[1:] in ([], ["0"], ["stash@{0}"])
            if verb != "drop" and not (is_newest and self._stashes[:1] == [True]):
                self._forget_edits(root)
            if verb != "apply":
                is_taken = verb in ("pop", "drop") and is_newest and (succeeded or "Dropped " in output)
                self._stashes = self._stashes[1:] if is_taken else []

    def _push(self, step: Step, words: list[str], succeeded: bool, output: str) -> None:
        remote = words[0] if words else "origin"
        for kind, target, *_ in step.effects:
            branch = target.partition(" on ")[0]
            moved = rf"^ [ *+] (?:\[new branch\]|\w+\.\.\.?\w+) .* -> {re.escape(branch)}(?: |$)"
            # `| tail` often leaves only the last line, which git prints once the push has worked.
            tracks = rf"^[Bb]ranch '{re.escape(branch)}' set up to track "
            is_shown = re.search(moved, output, re.M) or (
                re.search(tracks, output, re.M) and not re.search(r"(?m)^(?:error|fatal):", output)
            )
            if kind in (Kind.PUSH, Kind.FORCE_PUSH) and (succeeded or is_shown):
                self._references.add(f"refs/remotes/{remote}/{branch}")
                if not any(":" in word for word in words):
                    self._pushed.add(f"refs/heads/{branch}")
            elif kind is Kind.REMOTE_CHANGE:
                gone = target.partition(" ")[2]
                self._references.discard(f"refs/remotes/{remote}/{gone}")
                self._move(gone)

    def _move(self, branch: str) -> None:
        """It may now hold what no remote does. Every branch may, if it is not known which."""
        self._pushed = self._pushed - {f"refs/heads/{branch}"} if branch else set()

    def _create(self, branch: str, start: list[str]) -> None:
        if all(is_known(each) and not _A_COMMIT.fullmatch(each) for each in start):
            self._references.add(f"refs/heads/{branch}")

    def _is_own(self, branch: str) -> bool:
        return f"refs/heads/{branch}" in self._references

    def _disown(self, branch: str) -> None:
        """Every local branch, if it is not known which."""
        self._references -= (
            {f"refs/heads/{branch}"}
            if branch
            else {r for r in self._references if r.startswith("refs/heads/")}
        )

    def _root(self, path: str) -> str:
        return root_of(path, self._project, self._linked)


def root_of(path: str, project: str | None, linked: frozenset[str] | set[str]) -> str:
    """The project's work tree that holds `path`, or nothing."""
    return max((root for root in (project, *linked) if root and is_within(path, root)), key=len, default="")


def _command(step: Step) -> _Command:
    before = Options(step.argv[1:], "-C -c --git-dir --work-tree", in_order=True)
    name, *arguments = before.operands or [""]
    is_elsewhere = before.has("--git-dir --work-tree") or any(each[:1] == ("ssh",) for each in step.via)
    directory = "" if is_elsewhere else normal(posixpath.join(step.cwd, *before.values("-C")))
    values = "" if name in ("status", "branch") else _VALUE_OPTIONS
    return _Command(name, Options(arguments, values), directory)
