"""Notes the credentials that a push would send, with what the same line commits before it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from gatepost.core import credentials
from gatepost.core.action import Kind
from gatepost.core.credentials import Credential
from gatepost.core.facts import FactsUnavailable
from gatepost.core.outgoing import Leak, Outgoing, Version, WorkTree
from gatepost.core.paths import is_within
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.usages import find_fits, options_in
from gatepost.effects.handlers.git.context import Git
from gatepost.effects.handlers.git.staging import Add, Commit, Index, Merge, Rewind, Tag, Unstage, events
from gatepost.effects.shell.values import Origin, is_known, label_of, replace_unknown, unknown_parts

BRANCHES, TAGS, EVERYTHING = "refs/heads/*", "refs/tags/*", "refs/*"
_ALL_TAGS = "refs/tags"  # for `git for-each-ref`, whose `*` crosses no slash


def check_push(
    git: Git, remote: str | None, sources: Sequence[str], folder: str = "", *, follows_tags: bool = False
) -> None:
    """`sources` are the left sides of refspecs. Without a `remote`, it is the branch's own."""
    call = git.call
    is_new = git.repository is None and git.root in call.overlay.notes.get("git roots", "").splitlines()
    if not sources or not call.is_local or not is_known(git.root) or not (git.repository or is_new):
        return
    try:
        remote = default_remote(git) if remote is None else remote
        is_fetched = is_known(remote) and not git.recall(f"moved {remote}")
        push = Outgoing(
            WorkTree(git.root, is_new), remote * is_fetched, tags=(_ALL_TAGS,) * follows_tags, folder=folder
        )
        leaks = call.facts.leaks(_with_the_line(git, push, sources))
    except FactsUnavailable as error:
        detail = f"push what could not be searched for credentials, because {error}"
        call.add(Kind.PUSH_SECRET, f"what is outgoing from {git.root}", detail)
        return
    for source, (credential, place) in reversed(
        {each.credential.source: each for each in leaks[::-1]}.items()
    ):
        what = credential.describe(call.facts.project)
        call.add(Kind.PUSH_SECRET, source, f"push {what}" + f", in {place}" * bool(place))


def pushing(program: Program, usages: str, *, to_a_new_remote: str = "") -> Program:
    """A tool that pushes the current branch in these usages, which are as in `usages.py`."""
    remotes = {usages: None} | ({to_a_new_remote: ""} if to_a_new_remote else {})

    def handler(call: Call) -> str | None:
        options = Options(call.arguments, "-R --repo -s --source")
        if not options.has("--help -h --dry-run -H --head"):
            for fit in list(find_fits(remotes, options.operands, options_in(call.arguments)))[:1]:
                folder = options.value("-s --source", ".") if fit.key == to_a_new_remote else "."
                check_push(Git(call, Options(["-C", folder], "-C"), []), remotes[fit.key], ["HEAD"])
        return program(call)

    return handler


def default_remote(git: Git) -> str:
    keys = (f"branch.{git.branch}.pushRemote", "remote.pushDefault", f"branch.{git.branch}.remote")
    return next(filter(None, (git.setting(key) for key in keys)), "origin")


def _credentials_in(call: Call, text: str) -> list[Credential]:
    """In text that the line has made."""
    copied = [each for path in _copied_files(text) for each in call.facts.credentials_in(path)]
    expanded = [each for exposure in call.secrets.in_text(text) for each in exposure.credentials]
    return credentials.in_text(_spelled_out(call, text), call.facts.credentials) + copied + expanded


def _with_the_line(git: Git, push: Outgoing, sources: Sequence[str]) -> Outgoing:
    happened = events(git)
    names = [git.branch if each in ("HEAD", "@") else each.removeprefix("refs/heads/") for each in sources]
    revisions = [_revision(git, name) for name in names]
    merged = [name for each in happened if isinstance(each, Merge) for name in each.revisions]
    # What the line makes may lie under any name that the disk does not know yet.
    takes_all = bool(merged) or revisions != names
    if TAGS in names:  # those that the line makes are not on disk yet
        merged += [each.name for each in happened if isinstance(each, Tag)]
    tags = [name if name.startswith("refs/") else f"refs/tags/{name}" for name in names if is_known(name)]
    tags = [_ALL_TAGS if tag in (TAGS, EVERYTHING) else tag for tag in (*tags, *push.tags) if tag != BRANCHES]
    revisions += [_revision(git, name) for name in merged]
    # Under a supervisor, git is not asked about names in scratch. The search skips those that are missing.
    revisions += [name for name in names if is_known(name) and name[:1] != "-" and "*" not in name]

    commits = [each for each in happened if isinstance(each, Commit) and (takes_all or each.branch in names)]
    messages = [each.message for each in commits] + [
        each.message for each in happened if isinstance(each, Merge)
    ]
    messages += [
        each.message
        for each in happened
        if isinstance(each, Tag) and {_ALL_TAGS, f"refs/tags/{each.name}"} & {*tags}
    ]
    since = ""
    rewind = next((each for each in happened if isinstance(each, Rewind)), None)
    if rewind and git.repository and rewind.branch == git.repository.branch:
        since = git.ask("rev-parse", "--verify", "--quiet", rewind.tip) or ""
        # A first commit has no parent to compare with, so all that it holds is staged anew.
        parents = since or "HEAD^@"
        since = since or git.ask("hash-object", "-t", "tree", "/dev/null") or ""
        revisions = [parents if each in (rewind.branch, "HEAD") else each for each in revisions]
        if rewind.keeps_message:
            messages.append(git.ask("log", "-1", "--format=%B") or "")

    call, versions = git.call, list(_committed(git, push.tree, commits, since)) if commits else []
    versions = [each for each in versions if is_within(each.path, push.folder or git.root)]
    leaks = [
        Leak(replace(each, file="", line=0), "a message")
        for message in filter(None, messages)
        for each in _credentials_in(call, message)
    ]
    leaks += [
        Leak(replace(each, file=path, line=each.line or 1))
        for path, _, text in versions
        for each in (_credentials_in(call, text) if text else ())
    ]
    return push._replace(
        revisions=() if push.tree.is_new else tuple(dict.fromkeys(revisions)),
        tags=() if push.tree.is_new else tuple(tags),
        versions=tuple(dict.fromkeys(each for version in versions for each in _readable(call, version))),
        leaks=tuple(leaks),
    )


def _revision(git: Git, name: str) -> str:
    """As the disk knows it now."""
    if not is_known(name):
        return "HEAD" if name == git.branch else "--branches"
    if "*" in name:
        return f"--glob={name}"
    for each in (git.recall(f"start {name}"), name):
        if each and not each.startswith("-") and git.ask("rev-parse", "--verify", "--quiet", each):
            return each
    return "HEAD"


def _committed(git: Git, tree: WorkTree, pushed: list[Commit], since: str) -> Iterator[Version]:
    index = Index(git, tree, since)
    for event in events(git):
        match event:
            case Add():
                index.add(event)
            case Unstage():
                index.unstage(event)
            case Commit():
                versions = index.commit(event.only)
                yield from versions if event in pushed else ()


def _readable(call: Call, version: Version) -> Iterator[Version]:
    if version.text is not None:
        yield version._replace(text=_spelled_out(call, version.text))
    # A program such as a formatter may write back what the file holds now.
    if not version.text or any(part[0] == Origin.ANYTHING for part in unknown_parts(version.text)):
        yield version._replace(text=None)


def _copied_files(text: str) -> list[str]:
    """Whole copies only. A file that follows a program's unknown output is only where that came from."""
    whole, is_filtered = [], False
    for piece in replace_unknown(text, lambda part: f"\0{part}\0").split("\0"):
        if piece[:1] == Origin.FILE and not is_filtered:
            whole.append(label_of(piece))
        elif piece:
            is_filtered = not is_known(piece)
    return whole


def _spelled_out(call: Call, text: str) -> str:
    copies = {}
    for path in _copied_files(text):
        with suppress(FactsUnavailable):  # too large
            copies[path] = call.facts.read_text(path) or ""
    return replace_unknown(
        text, lambda part: copies.get(label_of(part), "") if part[0] == Origin.FILE else "$(…)"
    )
