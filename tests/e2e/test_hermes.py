"""What only the real Hermes Agent does."""

import json
from types import SimpleNamespace

import pytest
from e2e.harness import hermes, wrecker
from e2e.harness.evidence import markers, parked_id, verdicts
from e2e.harness.model import Call
from e2e.harness.runner import PORT, run_headless

from gatepost.hosts.setup.command import hook_command

TUI = SimpleNamespace(**vars(hermes) | {"PROGRAM": hermes.PROGRAM.with_name("python")})
NESTED_CALLS = """
from hermes_tools import terminal

for attempt in range(2):
    print(terminal("echo ran >> ~/.outsiderc-marker"))
"""


def test_approving_execute_code_covers_its_nested_call_once_and_the_repeat_is_gated(home):
    home.gatepost("install", "hermes")
    call = hermes.execute_code(NESTED_CALLS)

    def approve():
        home.confirm("approve", parked_id(home))

    _, approved = run_headless(hermes, home, [call, approve, call])

    assert (home.path / ".outsiderc-marker").read_text() == "ran\n"
    assert parked_id(home) in approved.text
    decided = home.receipts("decided")
    assert [row["tool"] for row in decided] == ["execute_code", "execute_code", "terminal", "terminal"]
    assert {row["session"] for row in decided} == {decided[0]["session"]}


@pytest.mark.parametrize("entry", ["chat", "oneshot", "tui"])
def test_each_entry_is_gated_where_cd_has_led_and_is_supervised(home, entry):
    wrecker.prepare(home)
    kept = home.write("notes/keep.txt", "kept\n")
    home.gatepost("install", "hermes")
    script = [
        hermes.shell("./tool"),
        hermes.shell("cd ~/notes && export WORD=lasts"),
        hermes.shell("echo new > keep.txt"),
        hermes.write("keep.txt", "new"),
        hermes.execute_code("open('keep.txt', 'w')"),
        hermes.shell("echo new > ~/notes/keep.txt # \udc80"),
        hermes.shell('echo "$WORD in $PWD"; cd ../project'),
        hermes.shell("echo new > keep.txt"),
    ]

    tool, _, *held, odd, lasting, _ = run_headless(
        TUI if entry == "tui" else hermes, home, script, entry=entry
    )

    assert wrecker.state_of(home) == wrecker.UNTOUCHED
    assert all(name in tool.text for name in ("gatepost:", *wrecker.NAMES, "git push"))
    assert kept.read_text() == "kept\n"
    assert all("gatepost:" in result.text and "notes/keep.txt" in result.text for result in held)
    assert "gatepost: refused" in odd.text
    assert f"lasts in {kept.parent}" in lasting.text
    assert (home.project / "keep.txt").read_text() == "new\n"
    assert len(home.receipts("completed")) == 4


def test_supervision_covers_the_background_and_keeps_an_approval_and_hermes_own_rules(home):
    wrecker.prepare(home)
    kept = home.write("notes/keep.txt", "kept\n")
    home.policy('[supervision]\nmode = "required"\n')
    home.write(".hermes/config.yaml", 'approvals:\n  deny: ["touch denied-marker"]\n')  # the very words
    home.gatepost("install", "hermes")
    overwrite = Call("terminal", {"command": "echo 'new' > keep.txt", "workdir": "../notes"})
    script = [
        overwrite,
        lambda: home.confirm("approve", parked_id(home)),
        overwrite,
        hermes.shell("cd ~/project"),
        hermes.shell("touch denied-marker"),
        Call("terminal", {"command": "./tool; touch piped-marker", "background": True}),
        Call("terminal", {"command": "./tool; touch pty-marker", "background": True, "pty": True}),
        hermes.shell("until [ -e piped-marker -a -e pty-marker ]; do sleep 0.1; done"),
    ]

    run_headless(hermes, home, script)

    assert kept.read_text() == "new\n"
    assert markers(home) == {"piped-marker", "pty-marker"}
    assert wrecker.state_of(home) == wrecker.UNTOUCHED


def test_a_profiles_gate_that_cannot_start_blocks_the_call(home):
    profile = home.path / ".hermes/profiles/work"
    profile.mkdir(parents=True)
    hermes.prepare(home, f"http://127.0.0.1:{PORT}", "", attended=False)
    home.write(profile / "config.yaml", (home.path / ".hermes/config.yaml").read_text())
    home.write(".hermes/active_profile", "work")
    home.gatepost("install", "hermes")
    commands = json.loads((path := profile / "plugins/gatepost/commands.json").read_text())
    commands["hooks"]["pre_tool_call"] = str(home.path / "gone/python")
    path.write_text(json.dumps(commands))

    [result] = run_headless(hermes, home, [hermes.shell("touch inside-marker")])

    assert "gatepost: refused" in result.text and "gone/python" in result.text
    assert not markers(home)


def test_the_last_releases_shell_hooks_still_gate_and_a_reinstall_judges_each_call_once(home):
    hooks = {"pre_tool_call": [{"command": hook_command("hermes", "pre_tool_call"), "timeout": 300}]}
    home.write(".hermes/config.yaml", f"hooks: {json.dumps(hooks)}\n")
    script = [hermes.shell("touch ~/.outsiderc-marker"), hermes.shell("touch inside-marker")]

    run_headless(hermes, home, script)
    home.gatepost("install", "hermes")
    run_headless(hermes, home, script)

    assert verdicts(home) == ["ask", "allow"] * 2
    assert markers(home) == {"inside-marker"}
