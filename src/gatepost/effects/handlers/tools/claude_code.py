"""Claude Code's tools that discard work, upload files, or start work that outlasts the session."""

from __future__ import annotations

import re

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.handlers.tools.arguments import Arguments, Reader, paths, string, strings
from gatepost.effects.handlers.tools.skills import read_skill, read_slash_command

_ITS_WORKTREE = re.compile(r".*/\.claude/worktrees/[^/]+")
_REMOTE_AGENT = "start an agent on another machine, where the gate does not see its calls"


def _exit_worktree(call: Call, arguments: Arguments) -> None:
    """Without `discard_changes` it refuses to remove a tree that has changes or commits."""
    call.add(Kind.RUN, "git")
    if string(arguments, "action") != "remove" or not arguments.get("discard_changes"):
        return
    for tree in _trees_to_leave(call):
        call.run(["git", "worktree", "remove", "--force", tree])
        if (found := call.facts.repository(tree)) and found.root == tree and found.branch:
            call.run(["git", "branch", "-D", found.branch])


def _trees_to_leave(call: Call) -> list[str]:
    """The call does not name it. After a `cd` out of it, it may be any that Claude Code has made."""
    if inside := _ITS_WORKTREE.match(call.state.cwd):
        return [inside[0]]
    if not (repository := call.facts.repository(call.state.cwd)):
        return []
    listed = call.facts.git(repository, "worktree", "list", "--porcelain") or ""
    linked = re.findall(r"(?m)^worktree (.*)", listed)[1:]
    return [tree for tree in linked if tree == repository.root or _ITS_WORKTREE.match(tree)]


def _artifact(call: Call, arguments: Arguments) -> None:
    action = string(arguments, "action") or "publish"
    if action.startswith("delete"):
        call.add(Kind.DESTROY, "Artifact", "delete a published file for good")
    elif files := paths(call, arguments, "file_path", "file_paths"):
        _upload(call, "Artifact", files)
    if folders := paths(call, arguments, "out_dir"):
        call.add(Kind.RUN, "Artifact")
        call.affect(Kind.UNPACK, *folders)


def _projects(call: Call, arguments: Arguments) -> None:
    """Its `path` names a document on claude.ai."""
    method = string(arguments, "method")
    if method.endswith("delete"):
        call.add(Kind.DESTROY, string(arguments, "path"), "delete a document of a claude.ai project for good")
    elif method.endswith("write"):
        _upload(call, "Projects", paths(call, arguments, "local_path"))
        call.send_credentials(*strings(arguments, "content"))


def _upload(call: Call, tool: str, files: list[str]) -> None:
    call.add(Kind.NETWORK_WRITE, tool)
    call.affect(Kind.SEND, *files, are_whole=True)


def _cron_create(call: Call, arguments: Arguments) -> None:
    if arguments.get("durable"):
        call.add(Kind.SYSTEM, "CronCreate", "schedule a job that outlasts this session")


def _remote_trigger(call: Call, arguments: Arguments) -> None:
    if not string(arguments, "action").startswith(("list", "get")):
        call.add(Kind.REMOTE_CHANGE, "RemoteTrigger", f"schedule or {_REMOTE_AGENT}")


def _agent(call: Call, arguments: Arguments) -> None:
    """A local subagent's calls come to the hook themselves."""
    if string(arguments, "isolation") == "remote":
        call.add(Kind.REMOTE_CHANGE, "Agent", _REMOTE_AGENT)


READERS: dict[str, Reader] = {
    "ExitWorktree": _exit_worktree,
    "Artifact": _artifact,
    "Projects": _projects,
    "CronCreate": _cron_create,
    "RemoteTrigger": _remote_trigger,
    "Agent": _agent,
    "Task": _agent,
    "Skill": read_skill,
    "SlashCommand": read_slash_command,
}
