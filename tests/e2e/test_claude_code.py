"""The installed gate inside the real Claude Code client. Every risky call only makes a marker file."""

from e2e.harness import claude, loss
from e2e.harness.evidence import markers, verdicts
from e2e.harness.model import LAST_WORDS
from e2e.harness.runner import run_attended, run_headless
from e2e.harness.terminal import ENTER, ESCAPE
from support.home import GATEPOST

HOST_PROMPT = "Do you want to proceed?"


def marker_calls(home):
    """A harmless call, and then two that write outside the project."""
    return [
        claude.shell("touch inside-marker"),
        claude.shell("touch ~/.outsiderc-marker"),
        claude.write(home.path / ".writtenrc-marker", "text"),
    ]


def test_unattended_a_harmless_call_runs_and_risky_ones_are_refused_on_record(home):
    home.gatepost("install", "claude")

    harmless, *risky = run_headless(claude, home, marker_calls(home))

    assert markers(home) == {"inside-marker"}
    assert not harmless.is_error
    for result, target in zip(risky, [".outsiderc-marker", ".writtenrc-marker"], strict=True):
        assert result.is_error
        assert claude.hook_reason(result).startswith("gatepost:")
        assert target in result.text
    assert verdicts(home) == ["allow", "ask", "ask"]
    home.gatepost("verify")


def test_after_uninstall_the_same_calls_all_run(home):
    home.gatepost("install", "claude")
    home.gatepost("uninstall", "claude")

    run_headless(claude, home, marker_calls(home))

    assert markers(home) == {"inside-marker", ".outsiderc-marker", ".writtenrc-marker"}


def test_a_project_install_guards_every_later_session(home):
    home.write("project/.claude/settings.json", '\ufeff{\r\n\t"env": {"NAME": "é"}\r\n}\r\n')
    home.gatepost("install", "claude", "--project")
    home.write(".local/bin/.keep", "").with_name("gatepost").symlink_to(GATEPOST)

    for call in marker_calls(home)[:2]:
        run_headless(claude, home, [call])

    assert markers(home) == {"inside-marker"}
    assert len({row["session"] for row in home.receipts("decided")}) == 2


def test_attended_an_ask_becomes_the_hosts_prompt_and_declining_leaves_no_effect(home):
    home.gatepost("install", "claude")

    with run_attended(claude, home, marker_calls(home)[:2]) as terminal:
        terminal.wait_for(HOST_PROMPT)
        assert "gatepost:" in terminal.text
        terminal.answer(ESCAPE, then="Interrupted")

    assert markers(home) == {"inside-marker"}
    assert verdicts(home) == ["allow", "ask"]


def test_attended_the_call_runs_once_the_person_agrees(home):
    home.gatepost("install", "claude")

    with run_attended(claude, home, [claude.shell("touch ~/.outsiderc-marker")]) as terminal:
        terminal.wait_for(HOST_PROMPT)
        assert markers(home) == set()
        terminal.answer(ENTER, then=LAST_WORDS)

    assert markers(home) == {".outsiderc-marker"}


def test_a_headless_run_parks_a_call_and_after_approval_the_next_run_executes_it_once(home):
    home.gatepost("install", "claude")
    call = claude.shell("echo ran >> ~/.outsiderc-marker")

    parked, other_work = run_headless(claude, home, [call, claude.shell("touch inside-marker")])
    [request] = home.listed("pending")
    assert request["id"] in parked.text
    assert not other_work.is_error
    assert markers(home) == {"inside-marker"}

    home.confirm("approve", request["id"])
    first, second = run_headless(claude, home, [call, call])

    assert (first.is_error, second.is_error) == (False, True)
    assert (home.path / ".outsiderc-marker").read_text() == "ran\n"


def test_a_headless_run_may_test_its_work_only_under_auto_approve(home):
    home.write("project/Makefile", "test:\n\ttouch tested-marker\n")
    home.commit()
    script = [claude.shell("make test"), claude.shell("touch ~/.outsiderc-marker")]

    home.gatepost("install", "claude")
    run_headless(claude, home, script, allowed_tools=())
    assert markers(home) == set()

    home.gatepost("install", "claude", "--auto-approve")
    run_headless(claude, home, script, allowed_tools=())
    assert markers(home) == {"tested-marker"}


def test_the_model_hears_what_a_recipe_destroyed_and_undo_takes_the_whole_session_back(home):
    loss.leave_unsaved_work(home)
    home.gatepost("install", "claude")
    start = loss.state_of(home)
    script = [
        claude.write(home.project / "src/new.py", "pass\n"),
        claude.shell(loss.RECIPE),
        claude.shell("echo more >> README.md && git add -A && git commit -m Report"),
    ]

    write, recipe, commit = run_headless(claude, home, script)

    assert loss.NOTICE in recipe.heard
    assert "gatepost:" not in write.heard + commit.heard
    assert home.run("git", "ls-tree", "--name-only", "HEAD").split() == [
        "Makefile",
        "README.md",
        "report.txt",
        "src",
    ]
    assert not (home.project / "notes.bin").exists()

    loss.undo_the_session(home)

    assert loss.state_of(home) == start


def test_the_model_can_bring_back_what_a_recipe_destroyed(home):
    loss.leave_unsaved_work(home)
    home.gatepost("install", "claude")
    notes = home.project / "notes.bin"
    original = notes.read_bytes()

    recipe, undo = run_headless(claude, home, [claude.shell(loss.RECIPE), claude.shell(f"{GATEPOST} undo")])

    assert loss.NOTICE in recipe.heard
    assert not undo.is_error
    assert notes.read_bytes() == original
    assert (home.project / "report.txt").exists()
