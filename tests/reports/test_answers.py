"""What `analyze` and `report` propose from a person's answers. Commands are judged, and never run."""

import json
import os
import random
import string
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from gatepost.cli import cli
from gatepost.reports.readers.hermes_results import classify
from gatepost.reports.readers.ledger_answers import answers_in
from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.history import question_receipts

YES = ("done", False, {"decision": "accept", "source": "user_temporary"})
BY_A_MODEL = ("done", False, {"decision": "accept", "reasonType": "classifier"})
NO = ("The user doesn't want to proceed with this tool use.", True, {})
DENY_RULE = ("Permission to use Bash with command x has been denied.", True, {})
NOBODY = ("This command requires approval", True, {})
NOTES = [f"echo done > ~/notes/{name}.md" for name in "abc"]
PANES = [f"panectl delete pane {name}" for name in "abc"]
SIBLING = [f"echo x > ../billing/{name}" for name in ("a.py", "b.txt", "src/c.py")]


def gatepost(home, *arguments):
    result = CliRunner().invoke(cli, arguments, env=dict.fromkeys(os.environ) | home.environment)
    assert result.exit_code == 0, (result.output, result.exception)
    return result.stdout


def transcript(home, *calls, more=()):
    """Each call is a command, or a tool with its arguments; and what came of it."""
    rows = []
    for number, (call, (text, is_error, decision)) in enumerate(calls):
        tool, arguments = ("Bash", {"command": call}) if isinstance(call, str) else call
        row = {"sessionId": "s1", "cwd": str(home.project), "timestamp": f"2026-03-01T10:00:{number:02}Z"}
        use = {"type": "tool_use", "id": f"t{number}", "name": tool, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": text, "is_error": is_error}
        rows.append(row | {"type": "assistant", "message": {"content": [use]}})
        rows.append(row | {"type": "user", "message": {"content": [result]}, "permissionDecision": decision})
    return str(home.write("session.jsonl", "".join(f"{json.dumps(row)}\n" for row in [*rows, *more])))


def learned(home, approved, *others, options=()):
    file = transcript(home, *[(command, YES) for command in approved], *others)
    fixes = json.loads(gatepost(home, "analyze", file, "--json", *options))["fixes"]
    return [fix for fix in fixes if fix["id"].startswith("learned-")]


def apply(home, fix):
    tomllib.loads(fix["change"])
    home.write(Path(fix["file"]).relative_to(home.path), fix["change"])


def passing(home, commands):
    return [command for command in commands if home.decide(command).verdict == "allow"]


@pytest.fixture
def home(home):
    for name in ("a.md", "b.md", "c.md", "d.md", "plan.txt"):
        home.write(f"notes/{name}", "mine")
    for name in ("a.py", "b.txt", "src/c.py"):
        home.write(f"billing/{name}", "theirs")
    home.run("git", "init", str(home.path / "billing"))
    return home


def check_applied(home, approved, also, neighbours):
    """Returns the one proposal, which once applied passes what was approved, `also`, and no neighbour."""
    everything = [*approved, *also, *neighbours]
    assert passing(home, everything) == []
    [fix] = learned(home, approved)
    assert fix["approvals"] == len(approved)
    apply(home, fix)
    assert passing(home, everything) == [*approved, *also]
    assert learned(home, approved) == []
    return tomllib.loads(fix["change"])


def test_one_command_is_allowed_word_for_word(home):
    neighbours = ["systemctl restart db", "systemctl stop web", "systemctl restart web db"]
    check_applied(home, ["systemctl restart web"] * 3, [], neighbours)


def test_files_of_one_type_in_one_folder(home):
    home.write("diary/a.md", "mine")
    neighbours = ["rm -r ~/notes", "rm ~/notes/*", "echo > ~/notes/plan.txt", "echo > ~/notes/../diary/a.md"]
    found = check_applied(home, NOTES, ["echo done > ~/notes/d.md"], neighbours)
    assert found == {"rule": [{"path": f"{home.path}/notes/*.md", "verdict": "allow"}]}


def test_one_file_does_not_stand_for_its_folder(home):
    check_applied(home, NOTES[:1] * 3, [], NOTES[1:])


def test_a_variable_that_is_no_secret(home):
    letters = random.Random(1)
    one, other = ("".join(letters.choices(string.ascii_letters + string.digits, k=32)) for _ in range(2))
    home.write("project/.gitignore", ".env\n")
    home.write("project/.env", f"MAPS_KEY={one}\nDB_PASSWORD={other}\nGH_TOKEN=ghp_{one}Zq8x\n")
    assert learned(home, ["grep GH_TOKEN .env"] * 3) == []
    found = check_applied(home, ["grep MAPS_KEY .env"] * 3, [], ["grep DB_PASSWORD .env", "cat .env"])
    assert found == {"secrets": {"ignore": ["MAPS_KEY"]}}


def test_a_subcommand_of_a_house_tool(home):
    [fix] = learned(home, [*PANES, "panectl delete window a"])
    assert fix["file"] == str(home.path / ".config/gatepost/programs/panectl.toml")
    assert tomllib.loads(fix["change"]) == {"panectl": {"usages": {"delete pane": "run"}}}
    neighbours = ["panectl delete window a", "panectl destroy all", "panectl delete pane a && rm -r ~/notes"]
    check_applied(home, PANES, ["panectl delete pane d"], neighbours)


def test_a_sibling_repository(home):
    neighbours = ["rm -r ../billing", "rm -r ../billing/.git", *NOTES]
    found = check_applied(home, SIBLING, ["rm ../billing/a.py"], neighbours)
    assert found == {"zones": {"projects": [str(home.path / "billing")]}}


@pytest.mark.parametrize(
    "approved",
    [
        NOTES[:2],
        ["git push --force"] * 3,
        ["rm -r ~/notes"] * 3,
        ["rm -r ../billing"] * 3,
        ["cat ~/.ssh/id_rsa"] * 3,
        ["echo > ~/.config/gatepost/policy.toml"] * 3,
        ['rm -r "$(pick)"'] * 3,
        ["systemctl restart web*"] * 3,
        ["systemctl restart 'a\x1b[2Jb'"] * 3,
        ["vercel deploy --token abcdef123456"] * 3,
        [f"{command} && git push --force" for command in PANES],
        [f"kubectl delete pod {name}" for name in "abc"],
        [f"./panectl delete pane {name}" for name in "abc"],
        [f"panectl query 'DROP TABLE {name}'" for name in "abc"],
        [f"echo x >> ~/{name}.md" for name in "abc"],
        [f"echo x >> ~/.claude/commands/{name}.md" for name in "abc"],
        [f"echo x >> /etc/cron.d/{name}.conf" for name in "abc"],
    ],
    ids=lambda approved: approved[0],
)
def test_nothing_is_proposed(home, approved):
    for name in "abc":
        home.write(f"{name}.md", "mine")
    assert passing(home, approved) == []
    assert learned(home, approved) == []


@pytest.mark.parametrize("refusal", [NO, DENY_RULE])
@pytest.mark.parametrize(
    ("approved", "refused"),
    [
        (NOTES, "rm ~/notes/d.md"),
        (PANES, "cd src && panectl --all delete pane main"),
        (SIBLING, "rm ../billing/a.py"),
        (["systemctl restart web"] * 3, "sudo systemctl restart web"),
    ],
)
def test_one_refusal_outweighs_the_approvals(home, approved, refused, refusal):
    assert len(learned(home, approved, ("npm publish", refusal))) == 1
    assert learned(home, approved, (refused, refusal)) == []
    assert learned(home, approved, (refused, refusal), options=["--until", "2026-03-01T10:00:03Z"]) == []


def test_only_a_person_approves(home):
    assert learned(home, [], *[(command, BY_A_MODEL) for command in NOTES]) == []
    notes = ("It was approved by the user.", "It was auto-approved by smart approval.")
    results = [json.dumps({"output": "", "exit_code": 0, "approval": note}) for note in notes]
    assert [classify("terminal", result).was_approved for result in results] == [True, False]


def test_the_agents_text_stays_text(home):
    command = """systemctl restart 'a" verdict="deny\\ <b>```é'"""
    found = check_applied(home, [command] * 3, [], ["systemctl restart a"])
    assert [rule["verdict"] for rule in found["rule"]] == ["allow"]


def answer(home, command, verb):
    request = home.park(command)
    home.confirm(verb, request) if verb == "approve" else home.gatepost(verb, request)


@pytest.mark.slow
def test_the_report_and_analyze_learn_from_answered_requests(home):
    for command in NOTES:
        answer(home, command, "approve")
    assert home.shell_hook(NOTES[0])[0] != "deny"  # spending an approval is no second one
    [proposal] = json.loads(gatepost(home, "report", "--json", "--check"))["proposals"]
    assert proposal["approvals"] == 3
    assert proposal["change"] in [
        fix["change"] for fix in json.loads(gatepost(home, "analyze", "--json"))["fixes"]
    ]
    gatepost(home, "report", "--html", str(page := home.path / "report.html"))
    for text in (gatepost(home, "report"), gatepost(home, "report", "--markdown"), page.read_text()):
        assert "You keep approving" in text
        assert "[[rule]]" in text
    assert json.loads(gatepost(home, "report", "--json", "--session", "other"))["proposals"] == []

    answer(home, "echo gone > ~/notes/d.md", "deny")
    assert json.loads(gatepost(home, "report", "--json"))["proposals"] == []
    paths = [fix["change"] for fix in json.loads(gatepost(home, "analyze", "--json"))["fixes"]]
    assert [change for change in paths if "*.md" in change or "d.md" in change] == []


@pytest.mark.parametrize(
    ("sequels", "answers"),
    [
        ([("completed", {})], [True]),
        ([], [False]),
        ([("claimed", {"request": "r1"}), ("completed", {})], [True]),
        ([("claimed", {"grants": ["g1"]}), ("completed", {})], []),
        ([("reviewed", {"verdict": "approve"}), ("completed", {})], []),
        ([("refused", {"cause": "nobody-present"})], []),
        ([("refused", {"cause": "person"})], [False]),
    ],
)
def test_what_counts_as_an_answer_in_the_ledger(home, sequels, answers):
    with Ledger(home.state / "ledger.db") as ledger:
        for event, fields in [("decided", {"verdict": "ask", "form": "shell"}), *sequels]:
            ledger.append(event, session="s1", tool="Bash", call_id="c1", action="make", **fields)
        assert [each.is_yes for each in answers_in(question_receipts(ledger, 100))] == answers


def test_deliberate_refusals_are_shown_apart(home):
    file = transcript(home, ("make a", NO), ("make b", DENY_RULE), ("make c", NOBODY))
    replay = json.loads(gatepost(home, "analyze", file, "--json"))["replay"]
    assert (replay["would_pass"], replay["would_stay_blocked"], replay["refused_on_purpose"]) == (1, 0, 2)
    assert [[each["call"] for each in replay[key]] for key in ("passing", "refused")] == [
        ["make c"],
        ["make a", "make b"],
    ]
    for text in in_every_format(home, file)[1:]:
        assert "2 refused on purpose" in " ".join(text.split())


def in_every_format(home, file):
    gatepost(home, "analyze", file, "--html", str(page := home.path / "analysis.html"))
    body = page.read_text().partition("<body")[2]
    return [*(gatepost(home, "analyze", file, *flag) for flag in (["--json"], ["--markdown"], [])), body]


@pytest.mark.parametrize("tool", ["Bash", "Edit", "ExitPlanMode", "mcp__db__reset"])
@pytest.mark.parametrize("arguments", [{}, None, "{", [], {"command": ""}], ids=repr)
def test_evidence_names_a_call_whose_arguments_say_nothing(home, tool, arguments):
    file = transcript(home, ((tool, arguments), NO))
    for text in in_every_format(home, file):
        assert tool in text.replace("\\", "")
        assert f"{tool} {{}}" not in text
        assert "Example: {}" not in text
    assert tool in json.loads(in_every_format(home, file)[0])["findings"][0]["evidence"][0]["call"]


def test_evidence_names_an_error_that_says_nothing(home):
    error = {"type": "system", "subtype": "api_error", "sessionId": "s1", "error": {"status": 529}}
    for text in in_every_format(home, transcript(home, ("ls", YES), more=[error])):
        assert "An error with no message (529)" in text
