"""Several answers, filters and withdrawals over HTTP, on one machine and on a team's server."""

import html
import re
import shutil

import pytest
from support.backlog import park, push
from support.server import Server
from support.team import Team

pytestmark = pytest.mark.slow


@pytest.fixture(params=["local", "team"])
def site(request, home, tmp_path):
    """A machine, and an approver's client for the server that answers it."""
    is_team = request.param == "team"
    with Server(home, tmp_path / "team.db" if is_team else None) as server:
        team = Team(server, tmp_path)
        yield team.machine() if is_team else home, team.admin
    team.stop_sync_workers()


def listed(api, what="requests", query=""):
    return [each["id"] for each in api.get(f"/api/{what}{query}").json[what]]


def answer(api, request, step, **more):
    return {
        "id": request,
        "digest": api.get(f"/api/requests/{request}").json["digest"],
        "answer": step,
        **more,
    }


def test_each_of_several_answers_is_bound_to_what_was_shown(site):
    machine, api = site
    good, joined, denied = (park(machine, push(branch)) for branch in "abc")
    answers = [answer(api, each, "approve") for each in (good, joined, denied)]
    for wrong in ([], [answers[0]] * 2, [answers[0], {"id": joined, "answer": "approve"}], [answers[0], 1]):
        assert api.post("/api/answers", {"answers": wrong}).status == 400
    assert listed(api) == [good, joined, denied]

    park(machine, push("b"), "s2")
    assert listed(api, query="?session=s2") == [joined]
    assert listed(api, query="?project=/elsewhere") == []
    api.post("/api/answers", {"answers": [answer(api, denied, "deny")]})
    account = api.post("/api/answers", {"answers": answers}).json
    assert account["answered"] == [good]
    why = {each["id"]: each["error"] for each in account["unanswered"]}
    assert "changed" in why[joined] and "already denied" in why[denied]
    assert [machine.shell_hook(push(branch))[0] for branch in "abc"] == ["allow", "deny", "deny"]


def test_overlapping_requests_are_denied_together(site):
    machine, api = site
    ids = [park(machine, push("a")), park(machine, "git push -f origin a", "s2")]
    account = api.post("/api/answers", {"answers": [answer(api, each, "deny") for each in ids]}).json
    assert account == {"answered": ids, "unanswered": []}


def test_what_is_taken_back_or_stranded_says_so_and_passes_nothing(site):
    machine, api = site
    shop = machine.repository("shop")
    approved, granted, _ = (
        park(machine, push("a")),
        park(machine, push("b")),
        park(machine, push("c"), "s2", shop),
    )
    assert api.post(f"/api/approvals/{approved}/withdraw").status == 409
    answers = [answer(api, approved, "approve"), answer(api, granted, "approve", **{"for": 4321})]
    api.post("/api/answers", {"answers": answers})
    assert listed(api, "approvals") == [approved]
    assert api.post(f"/api/approvals/{approved}/withdraw").json["state"] == "withdrawn"
    api.post(f"/api/grants/{granted}/revoke")
    assert api.get(f"/api/requests/{granted}").json["state"] == "revoked"
    shutil.rmtree(shop)
    if "GATEPOST_TOKEN" in machine.environment:
        machine.gatepost("sync")
    assert listed(api) == listed(api, "approvals") == []
    assert [machine.shell_hook(push(branch))[0] for branch in "ab"] == ["deny", "deny"]


def words(page):
    return html.unescape(re.sub("<[^>]*>", "", page.text))


@pytest.fixture(params=["local", "team"])
def pages(request, home, tmp_path):
    """A machine, a token's client and a browser."""
    is_team = request.param == "team"
    with Server(home, tmp_path / "team.db" if is_team else None) as server:
        team = Team(server, tmp_path)
        yield team.machine() if is_team else home, team.admin, server.browser("bob")
    team.stop_sync_workers()


def approve_together(api, browser, ids):
    form = {f"digest.{each}": answer(api, each, "approve")["digest"] for each in ids}
    return words(browser.post("/review/approve", form=form | {"csrf": browser.csrf}))


def test_the_result_of_several_says_how_each_session_resumes(pages):
    machine, api, browser = pages
    ids = [park(machine, push("a")), park(machine, push("b")), park(machine, push("c"), "s2")]
    result = approve_together(api, browser, ids)
    assert f"Request {ids[0]} is approved. Request {ids[1]} is approved. Go on" in result
    assert result.count("--resume") == 2


def test_a_long_edit_shows_both_sides_and_never_its_json(pages):
    machine, api, browser = pages
    old, new = ("".join(f"{word} {n}\n" for n in range(40)) for word in ("old", "new"))
    path = str(machine.path / ".bashrc")
    edit = {"file_path": path, "old_string": old, "new_string": new, "replace_all": False}
    machine.hook(machine.payload("Edit", edit))
    listing = machine.gatepost("pending")
    assert "-old 0" in listing and "+new 0" in listing and "replace_all" not in listing
    unfolded = re.sub('(?s)<details class="rest">.*?</details>', "", browser.get("/").text)
    assert "-old 0" in unfolded and "+new 0" in unfolded and "+new 39" not in unfolded
    result = approve_together(api, browser, listed(api))
    assert "+40 -40" in result and "file_path" not in result


def test_an_option_is_kept_on_one_line_and_stays_text(pages):
    machine, _, browser = pages
    park(machine, "tracker delete --yes '<b>' a-b")
    assert 'delete <span class="option">--yes</span> &#39;&lt;b&gt;&#39; a-b' in browser.get("/").text


def test_a_sessions_page_is_titled_by_its_project_and_task(pages):
    machine, api, browser = pages
    machine.hook(machine.payload("", {}, event="UserPromptSubmit", prompt="Ship it"))
    agent = api.get(f"/api/requests/{park(machine, push('a'))}").json["agent"]
    if agent:
        machine.gatepost("sync")
    page = browser.get(f"/session?id=s1&agent={agent}").text
    assert "<title>Session in project: Ship it" in page and '<p class="prose">Ship it</p>' in page
