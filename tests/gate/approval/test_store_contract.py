"""What every `ApprovalStore` does: the ledger's, and a team's through a real server."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from support.server import Server
from support.team import Team

from gatepost.core.action import Action
from gatepost.gate.approval.asking import store_for
from gatepost.gate.approval.reach import reach_of
from gatepost.gate.approval.store import Claim, draft_of
from gatepost.gate.context import GateContext

pytestmark = pytest.mark.slow


class Scene:
    def __init__(self, home, inbox, stack):
        self.home, self.inbox, self._stack = home, inbox, stack
        self.store = self.another_store()

    def another_store(self):
        return store_for(self._context("s1"))

    def _context(self, session):
        return self._stack.enter_context(GateContext(self.home.environment, str(self.home.project), session))

    def draft(self, command="rm -rf ~/data", session="s1"):
        action, context = (
            Action.shell(command, str(self.home.project))._replace(session=session),
            self._context(session),
        )
        decision = context.decide(action)
        return draft_of(action, decision, reach_of(action, decision, context.facts()))

    def open(self, *call):
        return self.store.open(self.draft(*call))[0]

    def page(self, request):
        return self.inbox.get(f"/api/requests/{request.id}").json

    def say(self, step, request, **more):
        body = {"digest": self.page(request)["digest"], **more}
        assert self.inbox.post(f"/api/requests/{request.id}/{step}", body).status == 200


@pytest.fixture(params=["local", "team"])
def scene(request, home, tmp_path):
    with (
        Server(home, tmp_path / "team.db" if request.param == "team" else None) as server,
        ExitStack() as stack,
    ):
        team = Team(server, tmp_path)
        yield Scene(team.machine() if request.param == "team" else home, team.admin, stack)


def test_the_same_call_is_one_request_and_its_approval_is_spent_once(scene):
    (request, is_new), (again, is_new_again) = (scene.store.open(scene.draft(session=name)) for name in "ab")
    assert (again.id, is_new, is_new_again) == (request.id, True, False)
    assert (scene.store.claim(request.reach), scene.store.wait(request.id, 0.1).state) == (Claim(), "pending")
    scene.say("approve", request)
    assert scene.store.wait(request.id, 20).state == "approved"
    assert scene.store.claim(scene.draft("rm -rf ~/other").reach) == Claim()
    stores = [scene.another_store() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        claims = list(pool.map(lambda store: store.claim(request.reach), stores))
    assert [claim for claim in claims if claim != Claim()] == [Claim(request.id, by="admin", via="admin")]


@pytest.mark.parametrize("terms", [{}, {"for": "session"}])
def test_an_answer_that_is_used_at_once_is_on_this_machines_record(scene, terms):
    scene.say("approve", request := scene.open(), **terms)
    assert scene.store.claim(request.reach).by == "admin"
    assert [(each["request"], each["by"]) for each in scene.home.receipts("answered")] == [
        (request.id, "admin")
    ]


def test_a_grant_covers_its_parts_and_a_no_from_anywhere_outranks_it(scene):
    whole, part = scene.open(), scene.open("rm -rf ~/data/keep")
    scene.say("approve", whole, **{"for": "session"})
    assert scene.store.wait(part.id, 20).state == "granted"
    assert scene.store.claim(part.reach).grants == [whole.id]
    assert scene.store.answer(part.id, False, "ada", reason="Keep it.")
    assert scene.store.claim(whole.reach) == Claim(denial=part.id, reason="Keep it.")
    assert scene.store.claim(scene.draft("rm -rf ~/data/other").reach).grants == [whole.id]


def test_what_is_withdrawn_or_replaced_cannot_be_claimed(scene):
    scene.say("approve", withdrawn := scene.open())
    scene.store.withdraw(withdrawn.id)
    assert (scene.store.claim(withdrawn.reach), scene.page(withdrawn)["state"]) == (Claim(), "expired")

    scene.home.write("project/one.txt", "1")
    scene.say("approve", first := scene.open("git clean -fd"))
    scene.home.write("project/two.txt", "2")
    second = scene.open("git clean -fd")
    assert (second.state, scene.page(first)["state"]) == ("pending", "expired")
    assert scene.store.claim(first.reach) == Claim()
