"""A tool's state in the throw-away home is really changed, and comes back."""

from support.agent import Agent, command, picture, rows

from gatepost.core.action import Action, Form, Input
from gatepost.gate.context import GateContext
from gatepost.gate.pipeline import begin


def tool(home):
    home.write(".tool/sessions/1", "one").parent.chmod(0o700)
    home.write(".tool/log", "first\n").chmod(0o600)
    return home.path / ".tool"


def test_undo_brings_back_the_newest_change_from_the_project(home, agent):
    before = picture(state := tool(home))
    agent.run("rm notes.txt")
    assert agent.run("rm -r ../.tool/sessions") == ""
    assert home.receipts("decided")[-1]["reasons"][0]["rule"] == "tool-state"
    command(home, "undo")
    assert picture(state) == before
    assert not (home.project / "notes.txt").exists()


def test_an_agent_may_undo_its_own_change(home):
    before, agent = picture(state := tool(home)), Agent(home, is_real=True)
    agent.run("echo second >> ../.tool/log; rm ../.tool/sessions/1")
    call = agent.begin("Bash", command="gatepost undo")
    home.gatepost("undo")
    agent.end(call)
    assert picture(state) == before


def test_a_refused_change_saves_nothing(home):
    home.write(".tool/account/token", "secret")
    with home.untouched():
        assert home.shell_hook("rm -r ../.tool/account")[0] == "deny"
    assert rows(home, "undo", "--list") == []


def test_a_session_is_taken_back_with_the_state_that_it_changed(home, agent):
    before = picture(state := tool(home))
    agent.run("echo second >> ../.tool/log")
    agent.run("echo third >> ../.tool/log; rm -r ../.tool/sessions; touch ../new.txt")
    after = picture(state)
    [done] = rows(home, "undo", "--session", "s1")
    assert picture(state) == before
    assert done["restored"] == [f"{state}/log", f"{state}/sessions/1"]
    assert [each["effect"] for each in done["irreversible"]] == [
        f"change {home.path}/new.txt, outside the project"
    ]
    command(home, "undo", done["id"])
    assert picture(state) == after


def test_state_that_someone_else_changed_since_is_left(home, agent):
    log = tool(home) / "log"
    agent.run("echo second >> ../.tool/log")
    log.write_text("theirs")
    [done] = rows(home, "undo", "--session", "s1")
    assert (log.read_text(), done["left"]) == ("theirs", {str(log): "someone else has changed it since"})
    command(home, "undo", "--session", "s1", "--force")
    assert log.read_text() == "first\n"
    command(home, "undo")
    assert log.read_text() == "theirs"


def test_after_a_call_whose_end_is_unknown_the_checkpoint_is_named(home, agent):
    log = tool(home) / "log"
    agent.run("rm notes.txt")
    agent.begin("Bash", command="echo second >> ../.tool/log")
    log.write_text("anybody's")
    [done] = rows(home, "undo", "--session", "s1")
    assert log.read_text() == "anybody's"
    command(home, *done["left"][str(log)].partition("gatepost ")[2].split())
    assert log.read_text() == "first\n"


def test_what_is_saved_while_a_call_runs_is_taken_back_with_it(home, agent):
    log = tool(home) / "log"
    call = agent.begin("Bash", command="house-tool")
    write = Action("file", {}, str(home.project), (Input(Form.EDIT, str(log)),), session="s1")
    with GateContext(home.environment, str(home.project)) as context:
        assert begin(write, context).checkpoint
    log.write_text("changed")
    agent.end(call)
    command(home, "undo", "--session", "s1")
    assert log.read_text() == "first\n"
