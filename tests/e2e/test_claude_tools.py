"""Claude Code's tools that run commands or discard work without `Bash`. They touch only the test's files."""

import re

from e2e.harness import claude
from e2e.harness.evidence import markers, parked_id
from e2e.harness.model import Call
from e2e.harness.runner import run_headless

ALLOWED = ("Bash", "Skill", "EnterWorktree", "ExitWorktree")
DISCARD = Call("ExitWorktree", {"action": "remove", "discard_changes": True})


def test_a_skills_commands_are_judged_with_its_arguments_and_run_once_approved(home):
    home.write("project/.claude/skills/mark/SKILL.md", "---\ndescription: Marks\n---\n!`cp README.md $0`\n")
    kept = home.write("notes/keep.txt", "mine\n")
    home.gatepost("install", "claude")
    risky = Call("Skill", {"skill": "mark", "args": str(kept)})
    seen = []

    def approve():
        seen.append(kept.read_text())
        home.confirm("approve", parked_id(home))

    script = [Call("Skill", {"skill": "mark", "args": "inside-marker"}), risky, approve, risky]
    _, refused, _ = run_headless(claude, home, script, allowed_tools=ALLOWED)

    assert markers(home) == {"inside-marker"}
    assert "notes/keep.txt" in claude.hook_reason(refused)
    assert seen == ["mine\n"]
    assert kept.read_text() == "A project to work in.\n"


def test_leaving_a_worktree_saves_the_edits_that_it_discards_and_waits_if_a_commit_would_go(home):
    home.gatepost("install", "claude")
    edited, committed = (home.project / ".claude/worktrees" / name for name in ("edited", "committed"))

    def edit():
        (edited / "README.md").write_text("A person's edit.\n")

    def commit():
        home.write(committed / "work.txt", "A person's commit.\n")
        home.run("sh", "-c", f"cd '{committed}' && git add . && git commit --message=Work")

    script = [
        *(Call("EnterWorktree", {"name": "edited"}), edit, DISCARD),
        *(Call("EnterWorktree", {"name": "committed"}), commit, DISCARD),
    ]
    home.environment["ENABLE_TOOL_SEARCH"] = "false"
    _, saved, _, refused = run_headless(claude, home, script, allowed_tools=ALLOWED)

    assert parked_id(home) in claude.hook_reason(refused)
    assert (committed / "work.txt").exists()
    assert not edited.exists()

    home.gatepost("undo", re.search(r"gatepost undo (\w+)", saved.heard)[1])

    assert (edited / "README.md").read_text() == "A person's edit.\n"
