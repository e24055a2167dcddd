"""What replay learns from a session's earlier calls, through small transcripts. No command is run."""

import json

import pytest

from gatepost.core.action import Verdict
from gatepost.policy.settings import Policy
from gatepost.policy.zones import OwnFiles
from gatepost.reports import readers
from gatepost.reports.analysis import Analyzer, Period
from gatepost.reports.replay import Replayer

PROJECT, TREE, NOTE = "/home/dev/project", "/home/dev/trees/fix", "/home/dev/notes/a.md"


def ran(command, output="", failed=False, **more):
    return "Bash", {"command": command, **more}, output, failed


def wrote(path, output="The file has been updated."):
    return "Write", {"file_path": path, "content": "x"}, output, False


def rows(session, calls, day):
    for number, (tool, arguments, output, failed) in enumerate(calls):
        name = f"{session}-{day}-{number}"
        common = {"sessionId": session, "cwd": PROJECT, "timestamp": f"2026-01-0{day}T00:00:{number:02}Z"}
        use = {"type": "tool_use", "id": name, "name": tool, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": name, "content": output, "is_error": failed}
        yield {**common, "type": "assistant", "message": {"content": [use]}}
        yield {**common, "type": "user", "message": {"content": [result]}}


@pytest.fixture
def passes(tmp_path):
    """Whether the last call would. One replayer serves all of a test's transcripts."""

    def replay(*transcripts, policy=None):
        for at, (session, calls, day) in enumerate(transcripts):
            lines = (json.dumps(row) + "\n" for row in rows(session, calls, day))
            (tmp_path / f"{at}.jsonl").write_text("".join(lines))
        paths = [tmp_path / f"{at}.jsonl" for at in range(len(transcripts))]
        found = []
        replayer = Replayer(policy or Policy(), OwnFiles("/state", "/policy.toml", "/package"), "/home/dev")
        analyzer = Analyzer(replayer, "policy.toml", [Period()], on_decision=lambda _, d: found.append(d))
        for path in paths:
            [file] = readers.find_files([path], {})
            analyzer.take(readers.read(file, lambda _: None))
        assert all(reason.rule != "gate-error" for each in found for reason in each.reasons)
        return found[-1].verdict is Verdict.ALLOW

    return replay


CLEAN = ran("git status", "On branch work\nnothing to commit, working tree clean")
EDIT = wrote(f"{PROJECT}/a.py")
BRANCH = ran("git checkout -b fix", "Switched to a new branch 'fix'")
COMMIT = ran("git commit -am x", "[fix 1234567] x")
STASH = ran("git stash", "Saved working directory and index state WIP on work")
PUSH = ran("git push -u origin fix", " * [new branch]      fix -> fix")
ADD = ran("git worktree add ../trees/fix -b fix", "Preparing worktree (new branch 'fix')")
LISTING = f"{PROJECT}  1234567 [main]\n{TREE}  89abcde [fix]"
SERVER = ran("nohup node server.js > /tmp/log 2>&1 &\nsleep 1")
CONTAINER = ran("docker run -d --name db postgres", "a" * 64)
CREATE = wrote(NOTE, f"File created successfully at: {NOTE}")
RESET, DELETE, DROP = ran("git reset --hard"), ran("git branch -D fix"), ran("git stash drop")
LEASE, KILL = ran("git push --force-with-lease origin fix"), ran("pkill -f server.js")
BARE_LEASE = ran("git push --force-with-lease")
UNPUSH, TRACKS = ran("git push origin --delete fix"), "branch 'fix' set up to track 'origin/fix'."
IN_TREE, REMOVE = wrote(f"{TREE}/a.py"), ran(f"git worktree remove --force {TREE}")

OWN = {
    "container": [CONTAINER, ran("docker rm -f db")],
    "job": [SERVER, KILL],
    "host's job": [ran("node server.js", run_in_background=True), KILL],
    "edits": [CLEAN, EDIT, RESET],
    "edits, after an empty short status": [ran("git status --short"), EDIT, RESET],
    "edits, shown again": [CLEAN, EDIT, ran("make"), ran("git status -sb", "## work\n M a.py"), RESET],
    "empty branch": [BRANCH, ran("git checkout main", "Switched to branch 'main'"), DELETE],
    "commit": [CLEAN, BRANCH, EDIT, COMMIT, ran("git checkout main && git branch -D fix")],
    "stash": [CLEAN, EDIT, STASH, DROP],
    "lease": [PUSH, LEASE],
    "lease on the current branch": [BRANCH, PUSH, ran("git push --force-with-lease")],
    "lease after a merge that left the branch": [BRANCH, PUSH, ran("gh pr merge 7 -d -R a/b"), BARE_LEASE],
    "a pushed branch": [BRANCH, COMMIT, PUSH, DELETE],
    "its branch on the remote": [PUSH, UNPUSH],
    "a push whose last line shows": [ran("git push -u origin fix | tail -1", TRACKS), UNPUSH],
    "added tree": [ADD, IN_TREE],
    "removing it": [ADD, IN_TREE, REMOVE],
    "listed tree": [ran("git worktree list", LISTING), IN_TREE],
    "announced tree": [ran("workmux add fix", f"Created\n  Worktree: {TREE}\n"), IN_TREE],
    "another project's tree that it added": [ran(f"git -C ../other worktree add {TREE}"), IN_TREE],
    "a port that it used": [SERVER, ran("curl localhost:3000"), ran("kill $(lsof -ti :3000)")],
    "file": [CREATE, ran(f"rm {NOTE}")],
    "folder": [ran("mkdir ~/out"), ran("rm -rf ~/out")],
    "clone": [ran("git clone https://x.test/a ~/a", "Cloning into '/home/dev/a'..."), ran("rm -rf ~/a")],
}
NOT_OWN = {
    "container that failed": [ran("docker run -d --name db postgres", "no", True), ran("docker rm -f db")],
    "container that it removed": [CONTAINER, ran("docker rm -f db"), ran("docker rm -f db")],
    "another process": [SERVER, ran("pkill -f postgres")],
    "another process too": [SERVER, ran("pkill -f server.js; pkill postgres")],
    "every process": [SERVER, ran("pkill -f .")],
    "a port": [SERVER, ran("fuser -k 3000/tcp")],
    "a port that it used with no job": [ran("curl localhost:3000"), ran("kill $(lsof -ti :3000)")],
    "a job that it ended": [SERVER, KILL, KILL],
    "a command beside a job": [ran("sleep 9 & node server.js"), KILL],
    "a person's edits": [ran("git status --short", " M a.py"), EDIT, RESET],
    "a filtered status": [ran("git status --short | grep b.py"), RESET],
    "a partial status": [ran("git status --short src"), RESET],
    "another tree's status": [ran("git -C ../other status --short"), RESET],
    "a formatter's edits": [CLEAN, ran("make format"), RESET],
    "edits that came later": [CLEAN, EDIT, ran("git status -s", " M a.py\n M b.py"), RESET],
    "a popped stash": [CLEAN, ran("git stash pop"), RESET],
    "ignored files": [CLEAN, ran("git clean -fdx")],
    "a branch that was there": [ran("git checkout -b fix || true", "fatal: already exists"), DELETE],
    "a commit of unknown work": [BRANCH, COMMIT, DELETE],
    "a branch that outlived its base": [BRANCH, ran("git branch -D work"), DELETE],
    "a branch that gh left": [BRANCH, PUSH, ran("gh pr checkout 7"), ran("git push --force-with-lease")],
    "a branch that a merge left": [BRANCH, PUSH, ran("gh pr merge 7 -d"), BARE_LEASE],
    "a stash of unknown work": [STASH, DROP],
    "an older stash": [CLEAN, EDIT, STASH, DROP, DROP],
    "a rejected push": [ran("git push origin fix | tail", " ! [rejected] fix -> fix"), LEASE],
    "a fetched branch": [PUSH, ran("git fetch", "   1234567..89abcde  fix -> origin/fix"), LEASE],
    "a renewed lease": [PUSH, ran("git fetch && git push --force-with-lease origin fix")],
    "a commit after the push": [BRANCH, PUSH, COMMIT, DELETE],
    "a pruned branch": [PUSH, ran("git fetch -p", " - [deleted] (none) -> origin/fix"), DELETE],
    "a branch that it took off the remote": [PUSH, UNPUSH, DELETE],
    "a remote branch that has moved": [PUSH, ran("git fetch", "   123..89a  fix -> origin/fix"), UNPUSH],
    "a remote's protected branch": [ran("git push origin main"), ran("git push origin --delete main")],
    "no lease": [PUSH, ran("git push --force origin fix")],
    "a protected branch": [ran("git push origin main"), ran("git push --force-with-lease origin main")],
    "shown to be on main": [ran("git status -sb", "## main...origin/main"), ran("git push")],
    "a tree that failed": [ran(f"git worktree add {TREE}", "Preparing worktree\nfatal: no", True), IN_TREE],
    "another project's tree": [ran("git -C ../other worktree list", LISTING), IN_TREE],
    "a tree that a file names": [ran("cat notes", f"Worktree: {TREE}"), IN_TREE],
    "removing a listed tree": [ran("git worktree list", LISTING), REMOVE],
    "a file that was there": [wrote(NOTE), ran(f"rm {NOTE}")],
    "a new file's folder": [CREATE, ran("rm -rf ~/notes")],
    "a folder that may have been there": [ran("mkdir -p ~/out"), ran("rm -rf ~/out")],
    "the same, on one line": [ran("mkdir -p ~/out && rm -rf ~/out")],
    "a system folder": [ran("mkdir -p /etc/app")],
    "a hidden failure": [ran("mkdir ~/out; ls"), ran("rm -rf ~/out")],
    "a new start-up file": [wrote("/home/dev/.zshrc", "File created successfully at: /home/dev/.zshrc")],
}


@pytest.mark.parametrize("calls", OWN.values(), ids=OWN)
def test_what_it_made_passes_but_not_in_another_session(passes, calls):
    assert passes(("a", calls, 1))
    assert not passes(("a", calls, 1), ("b", calls[-1:], 2))


@pytest.mark.parametrize("calls", NOT_OWN.values(), ids=NOT_OWN)
def test_without_evidence_it_stops(passes, calls):
    assert not passes(("a", calls, 1))


def test_a_write_that_turned_out_to_be_a_new_file_passes(passes):
    assert passes(("a", [CREATE], 1))
    assert passes(("a", [ran("mkdir -p ~/out/a && ls ~/out")], 1))
    assert not passes(("a", [wrote(NOTE)], 1))


@pytest.mark.parametrize("name", ["edits", "stash", "lease", "container", "job", "its branch on the remote"])
def test_strict_keeps_asking(passes, name):
    assert not passes(("a", OWN[name], 1), policy=Policy(profile="strict"))


def test_a_subagent_gains_nothing_from_what_came_after_it(passes):
    assert passes(("a", [CLEAN], 2), ("a", [RESET], 3))
    assert not passes(("a", [CLEAN], 2), ("a", [RESET], 1))


def codex_call(name, arguments, output=""):
    key = json.dumps([name, arguments])
    use = {"type": "function_call", "name": name, "arguments": json.dumps(arguments), "call_id": key}
    result = {"type": "function_call_output", "call_id": key, "output": output}
    return [("response_item", use), ("response_item", result)]


def passes_in_codex(path, *entries):
    path.write_text("".join(json.dumps({"type": kind, "payload": row}) + "\n" for kind, row in entries))
    found = []
    replayer = Replayer(Policy(), OwnFiles("/state", "/policy.toml", "/package"), "/home/dev")
    analyzer = Analyzer(replayer, "policy.toml", [Period()], on_decision=lambda _, d: found.append(d))
    analyzer.take(readers.read(readers.find_files([path], {})[0], lambda _: None))
    return found[-1].verdict is Verdict.ALLOW


@pytest.mark.parametrize(
    ("process", "output", "expected"),
    [(7, PUSH[2], True), (8, PUSH[2], False), (7, " ! [rejected] fix -> fix", False)],
)
def test_a_slow_push_counts_once_a_poll_shows_that_it_worked(tmp_path, process, output, expected):
    assert expected is passes_in_codex(
        tmp_path / "a.jsonl",
        ("session_meta", {"id": "a", "cwd": PROJECT}),
        *codex_call("exec_command", {"cmd": "git push origin fix"}, "Process running with session ID 7\n"),
        *codex_call("write_stdin", {"session_id": process, "chars": ""}, f"Output:\n{output}"),
        *codex_call("exec_command", {"cmd": LEASE[1]["command"]}),
    )


@pytest.mark.parametrize(("began_in", "expected"), [(TREE, True), (PROJECT, False)])
def test_a_fork_has_the_project_that_it_began_in(tmp_path, began_in, expected):
    assert expected is passes_in_codex(
        tmp_path / "a.jsonl",
        ("session_meta", {"id": "fork", "forked_from_id": "parent", "cwd": began_in}),
        ("session_meta", {"id": "parent", "cwd": PROJECT}),
        *codex_call("exec_command", {"cmd": "ls"}),
        ("turn_context", {"cwd": TREE}),
        *codex_call("exec_command", {"cmd": "echo x > a.py"}),
    )


@pytest.mark.parametrize("command", ["npm run build", "just build", "pytest"])
def test_a_transcript_from_windows_is_read_to_its_end(tmp_path, command):
    assert passes_in_codex(
        tmp_path / "a.jsonl",
        ("session_meta", {"id": "a", "cwd": "D:\\project"}),
        *codex_call("exec_command", {"cmd": command}),
    )


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ('git ls-files docs | sort | while read f; do git mv "$f" "attic/$f"; done', True),
        ("git ls-files | xargs rm", False),
        ('find . | while read f; do mv "$f" "attic/$f"; done', False),
        ("cd ~/repos && for n in a b; do git clone -q https://example.com/$n.git $n & done", True),
        ("git clone -q https://example.com/a.git ~/repos/a; echo x > ~/repos/a/README.md", False),
        ("git clone -q https://example.com/a.git ~/.claude/skills/a", False),
    ],
)
def test_what_holds_on_any_disk_needs_no_evidence(passes, command, expected):
    assert passes(("s", [ran(command)], 1)) is expected


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (wrote(r"D:\shop\src\a.py"), True),
        (wrote(r"C:\Users\dev\AppData\Local\Temp\a.txt"), True),
        (ran(r'cd /d/shop && rm a.exe "D:\shop\b.exe" d:/shop/c.exe'), True),
        (wrote(r"D:\other\a.py"), False),
        (wrote(r"D:\shop\.claude\settings.json"), False),
        (ran(r'rm -rf "D:\shop"'), False),
        (ran("rm -rf D:/"), False),
        (ran("rm -rf 'D:\\'"), False),
        (ran("rm -rf /c/Users/dev/Documents"), False),
    ],
)
def test_drive_paths_fall_in_their_zones(passes, monkeypatch, call, expected):
    monkeypatch.setitem(globals(), "PROJECT", r"D:\shop")
    assert passes(("s", [call], 1)) is expected
