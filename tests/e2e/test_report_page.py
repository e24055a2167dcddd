"""The page that `gatepost analyze --html` writes, in a real browser. The commands here are only read."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from support.browser import DESKTOP, PHONE, chromium, visit

SECRET = "ghp_" + "a1B2c3D4e5F6" * 3
MARKUP = "</pre><script>document.title='ran'</script><img id=planted src=planted.png>"
BLOCKED = [f'echo "{MARKUP}"', f"GITHUB_TOKEN={SECRET} gh pr list", "touch " + "long" * 60]
REFUSAL = "PreToolUse:Bash hook error: example gate: not permitted"


def rows_of(number, command, cwd):
    """A call and its result, as Claude Code records them."""
    began = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=3 * number)
    call = {"type": "tool_use", "id": f"toolu_{number}", "name": "Bash", "input": {"command": command}}
    result = {"type": "tool_result", "tool_use_id": call["id"], "content": "ok", "is_error": False}
    denial = {}
    if command in BLOCKED:
        result |= {"content": f"{REFUSAL}: {command}", "is_error": True}
        denial = {
            "toolDenialKind": "permission-rule",
            "permissionDecision": {"decision": "reject", "source": "hook", "reasonType": "hook"},
        }
    for role, part, seconds, more in (("assistant", call, 0, {}), ("user", result, 20, denial)):
        yield {
            "type": role,
            "message": {"role": role, "content": [part]},
            "uuid": f"{role}-{number}",
            "parentUuid": None,
            "timestamp": (began + timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%S.000Z"),
            "sessionId": "session-1",
            "cwd": cwd,
            "version": "2.1.358",
            **more,
        }


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def report(home):
    commands = ["ls", "git status", *BLOCKED, "pwd"]
    rows = [row for numbered in enumerate(commands) for row in rows_of(*numbered, str(home.project))]
    transcript = home.write("session.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    home.gatepost("analyze", transcript, "--html", home.path / "report.html")
    return home.path / "report.html"


def test_the_page_draws_its_charts_and_shows_commands_as_text(browser, report):
    with visit(browser, report.as_uri()) as tab:
        page = tab.page
        assert page.locator(".tiles dd").all_inner_texts()[:3] == ["1", "6", "3"]
        assert page.get_by_role("img", name="Calls and blocks").is_visible()
        for bars in ("#timeline rect.calls", "#timeline rect.blocks", "#causes .blocks rect"):
            box = page.locator(bars).first.bounding_box()
            assert min(box["width"], box["height"]) > 2

        findings = page.locator("#findings").inner_text()
        assert MARKUP in findings
        assert "session.jsonl:" in findings
        assert page.locator("script, img").count() == 0
        assert page.title() == "Gatepost trace analysis"

        assert "gh pr list" in findings
        assert SECRET not in report.read_text()
        assert tab.requests == [report.as_uri()]
        assert tab.errors == []


def test_the_page_fits_the_screen_and_follows_the_theme(browser, report):
    backgrounds = set()
    for viewport, scheme in ((DESKTOP, "light"), (PHONE, "dark")):
        with visit(browser, report.as_uri(), viewport, color_scheme=scheme) as tab:
            assert not tab.scrolls_sideways()
            backgrounds.add(tab.page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_the_page_would_run_no_script_even_if_one_got_in(browser, report):
    report.write_text(report.read_text().replace("<main>", "<main>" + MARKUP))
    with visit(browser, report.as_uri()) as tab:
        assert tab.page.title() == "Gatepost trace analysis"
        assert any("Content Security Policy" in error for error in tab.errors)
