"""What a night's work looks like afterwards: in the report, the log and the session's page."""

import re
import shlex
from html import unescape

import pytest
from support.agent import Agent, command, rows, until
from support.server import Server
from support.team import Team

from gatepost.gate.failures import explain

pytestmark = pytest.mark.slow

OLD, NEW = "q8Zr2LmX0vT7bKw4", "Hn5Yc9Ws3JdP6gRa"
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
MARKUP = "</pre><script>alert(1)</script>"


def a_night(home, agent):
    home.write("project/cart.py", "def total(items):\n    return sum(items)\n")
    home.commit()
    home.run("bash", "-c", "git init -q --bare ../origin.git && git remote add origin ../origin.git")
    home.write("project/notes.txt", "my own notes\n")
    agent.write("cart.py", f"def total(items):\n    # {MARKUP}\n    return sum(items) * 1.2\n")
    agent.write("data/rates.csv", "".join(f"{n},0.2\n" for n in range(300)))
    agent.run("git checkout -qb tax && git add cart.py && git commit -qm 'Add tax' && git push -q origin tax")
    agent.run_unread("rm notes.txt")
    fail(agent, "make deploy-check", f"Exit code 2\nchecking\nfatal: {TOKEN} was not accepted\ndone here")


def fail(agent, text, error):
    agent.event("PostToolUseFailure", **agent.begin("Bash", command=text), error=error)


def pause(home, agent):
    """Then it tries a call to which the policy has no objection."""
    for number in range(20):
        fail(agent, f"ls missing-{number}", f"Exit code 2\nls: cannot access missing-{number}")
    assert home.shell_hook("touch harmless", agent.session)[0] == "deny"


def page_of(browser, path):
    reply = browser.get(path)
    assert reply.status == 200, reply.text
    return reply.text


def test_the_report_shows_the_work_and_its_command_takes_it_back(home):
    a_night(home, Agent(home))
    [changes] = rows(home, "report")[0]["changes"]
    cart, rates, notes = changes["files"]
    assert (cart["path"], cart["added"], cart["removed"]) == ("cart.py", 2, 1)
    assert (rates["added"], rates["lines_left_out"], notes["change"]) == (300, 101, "deleted")
    assert [each["subject"] for each in changes["commits"]] == ["Add tax"]
    text = command(home, "report")
    assert all(part in text for part in ("│ -    return sum(items)", "origin/tax", "undo --session s1"))
    assert ("+7,0.2" in text, "+7,0.2" in command(home, "report", "--all")) == (False, True)

    command(home, *shlex.split(changes["commands"][-1])[1:])
    assert (home.project / "notes.txt").exists()
    assert "have been taken back" in command(home, "report")
    assert rows(home, "report")[0]["changes"][0]["commands"] == ["gatepost changes --session s1 --diff"]


@pytest.mark.slow
def test_the_pages_show_it_as_text_and_links_lead_to_the_running_server(home):
    a_night(home, Agent(home, is_real=True))
    request = home.park("git push --force origin main")
    report = home.path / "report.html"
    command(home, "report", "--html", str(report))
    assert "href" not in report.read_text()  # no inbox has ever run
    with Server(home) as server:
        browser = server.browser("ada")
        command(home, "report", "--html", str(report))
        links = set(re.findall(r'href="([^"]+)"', report.read_text()))
        assert links == {f"{server.url}/{page}" for page in ("", f"requests/{request}", "session?id=s1")}
        pages = {link: page_of(browser, link) for link in links}
    assert re.search(r"Made \w+ \d{4}-\d\d-\d\d \d\d:\d\d", report.read_text())
    session = pages[f"{server.url}/session?id=s1"]
    for page in (session, report.read_text()):
        assert (MARKUP in page, MARKUP in unescape(page), TOKEN in page) == (False, True, False)
        assert all(part in page for part in ("Add tax", "origin/tax", "gatepost undo --session s1"))
        assert f"gatepost undo {home.receipts('lost')[0]['checkpoint']}" in page
    for timeline in (session, command(home, "log")):
        assert "Exit status 2: fatal: [redacted] was not accepted" in timeline


@pytest.mark.slow
def test_a_teams_page_shows_the_receipts_and_says_where_the_rest_is(home, tmp_path):
    with Server(home, tmp_path / "team.db") as server:
        team = Team(server, tmp_path)
        machine = team.machine()
        try:
            a_night(machine, Agent(machine, is_real=True))
            until(lambda: "deploy-check" in team.admin.get("/api/receipts?event=completed").text)
        finally:
            team.stop_sync_workers()
        page = page_of(server.browser("ada"), "/session?agent=machine-0&id=s1")
    card = page[page.index("What happened") : page.index("Timeline")]
    wanted = ("cart.py", "commit, push", "notes.txt", "stay on the machine of", "changes --session s1 --diff")
    assert [part for part in wanted if part not in card] == []


@pytest.mark.slow
def test_a_refused_call_is_not_shown_as_allowed_and_a_late_resume_is_told(home):
    pause(home, Agent(home))
    assert re.findall(r"(\w+) +touch harmless", command(home, "log")) == ["stopped"]
    assert re.search(r"allow +ls missing-19", command(home, "log"))
    refusal = home.receipts("refused")[-1]["seq"]
    with Server(home) as server:
        ada, bob = server.browser("ada"), server.browser("bob")
        for path in ("/session?id=s1", f"/session?id=s1&before={refusal}", "/ledger?event=decided"):
            verdicts = re.findall(r'badge (\w+)">(allow|stopped)<', page_of(ada, path))
            assert verdicts[:2] == [("bad", "stopped"), ("good", "allow")]
        form = {"token": home.receipts("paused")[0]["resume"], "id": "s1", "agent": ""}
        first, late = (each.post("/sessions/resume", form=form | {"csrf": each.csrf}) for each in (ada, bob))
        assert "Already resumed" not in page_of(ada, first.headers["location"])
        assert "Already resumed</strong> by ada" in page_of(bob, late.headers["location"])
    assert len(home.receipts("resumed")) == 1


@pytest.mark.parametrize("is_snapshotted", [True, False])
def test_a_copy_of_a_secret_stays_hidden_after_a_person_rotates_it(home, is_snapshotted):
    agent = Agent(home, is_real=True)
    home.write("project/.env", f"DB_PASSWORD={OLD}\n")
    agent.write("db.py", f"connect('db', '{OLD}')\n")
    home.write("project/.env", f"DB_PASSWORD={NEW}\n")
    if is_snapshotted:
        agent.write("other.txt", "x\n")
    # In new processes, which have never met the old value.
    for shown in (home.gatepost("changes", "--diff"), home.gatepost("report", "--json")):
        assert "+connect('db', '[redacted]')" in shown


@pytest.mark.parametrize(
    ("name", "line"),
    [(".env", "STRIPE={}"), ("config.yml", "db_pw: {}"), ("db.py", "connect('db', '{}')")],
)
def test_the_value_that_an_agent_rotated_is_hidden(home, name, line):
    home.write("project/.env.local", f"DB_PASSWORD={NEW}\n")
    home.write(f"project/{name}", line.format(OLD) + "\nPORT=80\n")
    Agent(home, is_real=True).run_unread(f"sed -i 's/{OLD}/{NEW}/; s/=80/=81/' {name}")
    shown = home.gatepost("changes", "--diff")
    assert (OLD in shown, NEW in shown, "-PORT=80\n+PORT=81" in shown) == (False, False, True)


@pytest.mark.parametrize(
    ("output", "status", "reason"),
    [
        ("Exit code 1\n\x1b[31m=== 2 failed, 3 passed ===\x1b[0m", 1, "2 failed, 3 passed"),
        ("Output: no rule\nError: (none)\nExit Code: 2\nProcess Group PGID: 7", 2, "Output: no rule"),
        ('{"output": "a b\\nsh: x: not found", "exit_code": 127}', 127, "sh: x: not found"),
        ('{"type": "tool_execution_failed", "message": "the disk is full"}', None, "the disk is full"),
        ("it broke\n<exited with exit code 3>", 3, "it broke"),
        ("String to replace not found in file.", None, "String to replace not found in file."),
        (f"Exit code 1\n{OLD}", 1, None),
    ],
)
def test_a_failure_is_explained_from_each_hosts_words(output, status, reason):
    fields = explain(output)
    assert (fields.get("exit_code"), fields.get("failure")) == (status, reason)
