"""One git command, with the repository that it works on."""

from __future__ import annotations

import posixpath

from gatepost.core.action import Dropped, Kind
from gatepost.core.facts import FactsUnavailable, Repository
from gatepost.core.paths import SOME_FILES, covers, is_glob, normal
from gatepost.core.properties import cached_property
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.shell.values import is_bounded, is_known, show, unknown

_COMMITS_NAMED = 200


class Git:
    def __init__(self, call: Call, options: Options, arguments: list[str]) -> None:
        self.call = call
        self.arguments, self.global_options = arguments, options
        self.settings = {
            key.lower(): value for key, _, value in (s.partition("=") for s in options.values("-c"))
        }
        variables = call.state.environment()
        directory = call.state.cwd
        for step in options.values("-C"):
            directory = posixpath.join(directory, step) if is_bounded(step[:1]) else step
        git_dir = options.value("--git-dir", variables.get("GIT_DIR", ""))
        tree = options.value("--work-tree", variables.get("GIT_WORK_TREE", git_dir.removesuffix(".git")))
        self.state = call.moved_to(posixpath.join(directory, tree) if tree else directory)
        self.directory = call.overlay.followed(self.state.cwd)

    @cached_property
    def repository(self) -> Repository | None:
        call = self.call
        is_new = any(
            covers(made, self.directory) for made in call.overlay.notes.get("git roots", "").splitlines()
        )
        is_on_disk = call.is_local and is_known(self.directory) and not is_new
        return call.facts.repository(self.directory) if is_on_disk else None

    @property
    def root(self) -> str:
        return self.repository.root if self.repository else self.directory

    def options(self, value_options: str = "", long_options: str = "") -> Options:
        return Options(self.arguments, value_options, long_options=long_options)

    def ask(self, *arguments: str) -> str | None:
        """What git answers, or None if it cannot be asked or fails."""
        if self.repository is None or not all(map(is_known, arguments)):
            return None
        answer = self.call.facts.git(self.repository, *arguments)
        return None if answer is None else answer.strip()

    def configured(self, key: str) -> str | None:
        return self.recall(f"config {key}") or self.ask("config", "--get", key)

    def setting(self, key: str) -> str | None:
        """As `configured`, or as this command's own `-c` gives it."""
        return self.settings.get(key.lower()) or self.configured(key)

    def remember(self, key: str, value: str = "yes") -> None:
        """For the later commands of the line."""
        self.call.overlay.notes[f"git {self.root} {key}"] = value

    def recall(self, key: str) -> str | None:
        return self.call.overlay.notes.get(f"git {self.root} {key}")

    @property
    def earlier(self) -> list[tuple[str, ...]]:
        """The line's git commands in this repository so far, each from its subcommand on."""
        return self.call.overlay.events.setdefault(f"git {self.root} commands", [])

    @property
    def taken(self) -> list[tuple[Kind, str]]:
        """The unsaved files that the line has staged, committed or stashed so far, as in `Dropped.swept`."""
        return self.call.overlay.events.setdefault(f"git {self.root} taken", [])

    @property
    def branch(self) -> str:
        on_disk = self.repository.branch if self.repository else None
        return self.recall("branch") or on_disk or unknown("the current branch")

    def path(self, pathspec: str) -> str:
        if pathspec.startswith(":"):  # `:/`, `:(glob)...`, `:!...`: any of them may reach the whole tree
            return self.root
        if not is_bounded(pathspec[:1]):
            return pathspec
        if is_glob(pathspec) and "/" not in pathspec:  # git's `*` crosses directories
            pathspec = "." if pathspec == "*" else f"**/{pathspec}"
        path = posixpath.join(self.directory, pathspec)
        return normal(path) if is_known(path) else path

    def discard(self, kind: Kind, pathspecs: list[str]) -> None:
        """With no pathspec, the whole tree."""
        for path in map(self.path, pathspecs or [":/"]):
            # What a stash has just taken is not lost. It may have failed, so the files are still saved.
            is_stashed = kind is Kind.REVERT and path == self.root and self.recall("edits stashed")
            self.call.affect(kind, f"{path}/{SOME_FILES}" if is_stashed else path)
            if path == self.root and self.recall("unstashed"):
                self.lose("discard the stash that this same command took out")
            if path == self.root and (tip := self.recall("uncommitted")) and self.abandons_commits(tip):
                self.lose_branch("discard the commits that this same command undid", self.branch, tip)
            if not pathspecs and not (self.recall("committed") or self.recall("stashed")):
                for how, added in self.taken:  # once staged, new files go too
                    self.call.affect(how, added)
            # Naming a file that the line has just changed is deliberate. Sweeping it up is not.
            for written in sorted(self.call.overlay.written - {path}):
                was_there = self.call.facts.file_type(written) is not None
                if covers(path, written) and was_there == (kind is Kind.REVERT):
                    moved = [(Kind.DELETE, source) for source in self.call.overlay.moved_into(path)]
                    drops = Dropped(self.root, swept=((kind, path), *moved))
                    self.lose(f"discard what this same command wrote to {show(written)}", drops=drops)

    def lose(self, detail: str, commits: tuple[str, ...] = (), drops: Dropped | None = None) -> None:
        self.call.add(Kind.LOSE_WORK, self.root, detail, commits, drops)

    def lose_branch(self, detail: str, branch: str, *others: str, is_merged: bool = False) -> None:
        """The commits that it holds, and that neither `others` nor any other reference does."""
        named = self.commits(*self._only_on(branch, others))
        if self.recall("renamed") or self.recall("unstashed"):
            self.lose(detail, named)
        elif self.recall(f"made {branch}") and self.ask("for-each-ref", f"refs/heads/{branch}") == "":
            self.lose(detail, named, None if self.recall("rewound") else self.dropping(()))
        else:
            # Once the line has moved a branch back, a name such as `HEAD~1` may mean any older commit.
            only_on = self._only_on(branch, () if self.recall("rewound") else others)
            drops = self.dropping(self.commit_ids(*only_on))
            self.lose(detail, named, drops._replace(branch=branch) if drops and is_merged else drops)

    def dropping(self, commits: tuple[str, ...] | None) -> Dropped | None:
        """With what the line itself may have put among them."""
        return None if commits is None else Dropped(self.root, commits, tuple(self.taken))

    def commit_ids(self, *revisions: str) -> tuple[str, ...] | None:
        """All that `rev-list` finds, children first. None if git cannot tell, or they are very many."""
        try:
            found = self.ask("rev-list", f"--max-count={_COMMITS_NAMED}", "--topo-order", *revisions, "--")
        except FactsUnavailable:
            return None
        return None if found is None or len(ids := found.split()) == _COMMITS_NAMED else tuple(ids)

    def commits(self, *revisions: str) -> tuple[str, ...]:
        """The newest that `rev-list` finds, in words. The verdict does not hang on them."""
        try:
            found = self.ask(
                "rev-list", f"--max-count={_COMMITS_NAMED}", "--pretty=oneline", *revisions, "--"
            )
        except FactsUnavailable:
            return ()
        return tuple(
            f"the commit {line[:12]} ({line.split(' ', 1)[-1]})" for line in (found or "").splitlines()
        )

    def abandons_commits(self, tip: str) -> bool:
        """Whether moving the current branch to `tip` may leave commits that nothing holds."""
        return self.holds_commits_alone(self.branch, tip) and self.holds_commits_alone(self.branch)

    def holds_commits_alone(self, branch: str, *others: str) -> bool:
        """Whether `branch` may hold commits that no other branch, tag or remote does."""
        return (
            bool(self.recall("committed"))
            or self.ask("rev-list", "-1", *self._only_on(branch, others), "--") != ""
        )

    def _only_on(self, branch: str, others: tuple[str, ...]) -> tuple[str, ...]:
        gone = [branch, *(self.recall("deleted") or "").split()]
        unpushed = (f"--exclude={name}" for name in (self.recall("unpushed") or "").split())
        elsewhere = (*(f"--exclude={name}" for name in gone), "--branches", "--tags", *unpushed, "--remotes")
        return f"refs/heads/{branch}", "--not", *elsewhere, *others
