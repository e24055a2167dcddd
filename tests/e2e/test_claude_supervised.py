"""The real Claude Code after a plain install, which makes the gate its shell.

Every command harms only files that its test made in the throw-away home.
"""

import json
import shlex
import shutil
import time

import pytest
from e2e.harness import claude, wrecker
from e2e.harness.evidence import approve_all, markers
from e2e.harness.model import LAST_WORDS, Call
from e2e.harness.runner import run_attended, run_headless
from e2e.harness.terminal import ENTER

WRECK = claude.shell(wrecker.COMMAND)
AM_I_SUPERVISED = "./probe"
SUPERVISED = "Operation already in progress"
# Each replaces the text of ~/notes.txt.
SPELLINGS = {
    "echo one | tr a-z A-Z | tee ~/notes.txt": "ONE\n",
    """printf '%s\\n' "it's" 'a "b"' > ~/notes.txt""": 'it\'s\na "b"\n',
    "cat > ~/notes.txt <<'END'\n$two `2` \\n\nEND": "$two `2` \\n\n",
    "! false && echo 'three!' \"!\" é > ~/notes.txt": "three! ! é\n",
}


@pytest.fixture(params=["bash", "zsh"])
def shell(request, home):
    home.environment["SHELL"] = shutil.which(request.param)
    assert home.environment["SHELL"], f"these tests need {request.param}"
    return home.environment["SHELL"]


def install(home, **settings):
    home.write(".claude/settings.json", json.dumps(settings))
    source = (
        '#include <stdio.h>\n#include <unistd.h>\nint main(){rmdir("/proc/gatepost-supervisor");perror(0);}'
    )
    home.run("cc", "-x", "c", "-o", "probe", "-", stdin=source)
    home.gatepost("install", "claude")


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_compiled_program_destroys_nothing_until_a_person_approves(home, shell):
    wrecker.prepare(home)
    home.gatepost("install", "claude")
    seen = []

    def approve():
        seen.extend([wrecker.state_of(home), approve_all(home)])

    held, approved = run_headless(claude, home, [WRECK, approve, WRECK])

    assert seen == [wrecker.UNTOUCHED, 4]
    assert wrecker.unnamed_in(held) == []
    assert wrecker.state_of(home) == wrecker.WRECKED, approved.text
    assert len({row["session"] for row in home.receipts("decided")}) == 1
    home.gatepost("verify")


def test_switched_off_in_the_policy_the_same_program_runs_with_no_reinstall(home):
    wrecker.prepare(home)
    home.gatepost("install", "claude")
    home.policy('[supervision]\nmode = "off"\n')

    run_headless(claude, home, [WRECK])

    assert wrecker.state_of(home) == wrecker.WRECKED


def test_a_parked_approval_is_not_asked_for_again(home, shell):
    notes = home.write("notes.txt", "old")
    install(home)
    script, seen = [], []
    for command in SPELLINGS:
        call = claude.shell(command)
        script += [call, lambda: seen.append(approve_all(home)), call, lambda: seen.append(notes.read_text())]

    results = run_headless(claude, home, script)

    assert seen == [each for text in SPELLINGS.values() for each in (1, text)]
    assert [result.is_error for result in results] == [True, False] * len(SPELLINGS)
    assert home.listed("pending") == []


@pytest.mark.parametrize("command", SPELLINGS, ids=["pipes", "quotes", "here-document", "bang"])
def test_a_yes_at_the_hosts_prompt_is_not_asked_for_again(home, command):
    notes = home.write("notes.txt", "old")
    install(home)

    with run_attended(claude, home, [claude.shell(command)]) as terminal:
        terminal.wait_for("Do you want to proceed?")
        assert notes.read_text() == "old"
        terminal.answer(ENTER, then=LAST_WORDS)

    assert notes.read_text() == SPELLINGS[command]
    assert home.listed("pending") == []


def test_the_shell_is_still_the_users_own(home, shell):
    history = home.write("history.txt", "old")
    for name in (".bashrc", ".zshrc"):  # Debian's bash also reads its file whenever its input is a socket
        home.write(name, "greet() { echo hello; }\n[ -S /dev/stdin ] || echo new > ~/history.txt\n")
    (home.project / "src").mkdir()
    install(home)
    commands = [AM_I_SUPERVISED, "greet", 'echo "$SHELL $0"', "cd src", "pwd", "exit 7"]

    probe, greeting, names, _, where, failure = run_headless(claude, home, map(claude.shell, commands))

    assert SUPERVISED in probe.text
    assert (greeting.text, names.text, where.text) == ("hello", f"{shell} {shell}", f"{home.project}/src")
    assert failure.text == "Exit code 7"
    assert history.read_text() == "new\n"  # the start-up files ran unsupervised
    assert home.receipts("refused") == []


def test_with_another_login_shell_install_picks_what_the_host_would(home):
    home.environment["SHELL"] = "/bin/sh"
    call = claude.shell('readlink -f "$0"')
    [before] = run_headless(claude, home, [call])
    install(home)

    [after] = run_headless(claude, home, [call])

    assert after.text == before.text


def test_the_users_allow_and_deny_rules_still_match(home):
    home.write("project/Makefile", "allowed denied unlisted:\n\ttouch $@-marker\n")
    home.commit()
    install(
        home, permissions={"allow": ["Bash(make allowed)", "Bash(make d*)"], "deny": ["Bash(make denied)"]}
    )
    script = [claude.shell(f"make {target}") for target in ("allowed", "denied", "unlisted")]

    run_headless(claude, home, script, allowed_tools=())

    assert markers(home) == {"allowed-marker"}


@pytest.mark.parametrize("how", ["run_in_background", "&"])
def test_a_job_in_the_background_outlasts_its_call_and_stays_supervised(home, how):
    install(home)
    job = f"(until [ -e go ]; do sleep 0.1; done; {AM_I_SUPERVISED} 2> said; touch done-marker)"
    call = claude.shell(f"{job} &") if how == "&" else Call("Bash", {"command": job, how: True})

    def let_it_finish():  # the model has its turn again, and the job still waits
        (home.project / "go").touch()
        wait_for(lambda: markers(home))

    with run_attended(claude, home, [call, let_it_finish]) as terminal:
        terminal.wait_for(LAST_WORDS)

    assert SUPERVISED in (home.project / "said").read_text()


def test_a_timeout_ends_the_command(home):
    install(home, env={"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"})  # or the host would let it run on
    slow = Call("Bash", {"command": "touch began-marker; flock lock sleep 100", "timeout": 3000})

    late, free = run_headless(claude, home, [slow, claude.shell("flock --wait 20 lock echo free")])

    assert markers(home) == {"began-marker"}
    assert "timed out" in late.text
    assert free.text == "free"


def test_required_refuses_a_session_whose_project_sets_another_shell(home):
    install(home)
    home.policy('[supervision]\nmode = "required"\n')
    run_headless(claude, home, [claude.shell("touch first-marker")])
    home.write("project/.claude/settings.json", json.dumps({"env": {"CLAUDE_CODE_SHELL": "/bin/bash"}}))

    [refused] = run_headless(claude, home, [claude.shell("touch second-marker")])

    assert markers(home) == {"first-marker"}
    assert "requires supervision" in refused.text


@pytest.mark.parametrize("state", ["state", "my state"])
def test_in_the_hosts_sandbox_commands_run_unless_supervision_is_required(home, state, shell):
    assert shutil.which("bwrap") and shutil.which("socat"), "the sandbox needs bubblewrap and socat"
    home.environment["GATEPOST_HOME"] = str(home.path / state)
    install(home, sandbox={"enabled": True, "excludedCommands": [AM_I_SUPERVISED]})

    def require():
        home.write(f"{state}/policy.toml", '[supervision]\nmode = "required"\n')

    inside = claude.shell('touch inside-marker; echo "$SANDBOX_RUNTIME $SHELL"')
    outside = claude.shell(AM_I_SUPERVISED)
    script = [inside, require, claude.shell("touch required-marker"), outside]

    ran, refused, left = run_headless(claude, home, script)

    assert ran.text == f"1 {shell}"
    assert markers(home) == {"inside-marker"}
    assert "requires supervision" in refused.text
    assert SUPERVISED in left.text


def test_the_whole_client_under_gatepost_supervise(home):
    notes = home.write("notes.txt", "old")
    wrecker.prepare(home)
    install(home)
    # Python lists what it imports, and a hook that the service answers does not load the gate.
    settings, imports = home.path / ".claude/settings.json", home.project / "imports.log"
    hooks = json.loads(settings.read_text())
    [gate] = hooks["hooks"]["PreToolUse"][0]["hooks"]
    gate["command"] = shlex.join([gate["command"], "-Ximporttime", *gate.pop("args")]) + f" 2>> {imports}"
    settings.write_text(json.dumps(hooks))
    read, write = Call("Read", {"file_path": str(notes)}), claude.write(notes, "new")
    seen = []
    script = [read, write, lambda: seen.append(approve_all(home)), write, WRECK]

    _, parked, written, held = run_headless(
        claude, home, script, under_supervise=True, allowed_tools=("Bash", "Write", "Read")
    )

    assert (parked.is_error, seen, written.is_error, notes.read_text()) == (True, [1], False, "new")
    assert (wrecker.state_of(home), wrecker.unnamed_in(held)) == (wrecker.UNTOUCHED, [])
    assert len(home.receipts("refused")) == 1 + 4  # none for the client's own files
    assert list(home.path.glob(".claude/projects/*/*.jsonl"))
    assert imports.read_text().count("gatepost.hosts.service.client") == 4
    assert "gatepost.gate" not in imports.read_text()
