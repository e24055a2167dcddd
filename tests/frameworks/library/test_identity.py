"""Which calls are the same call, and whose an answer is."""

import asyncio
import dataclasses
import enum
import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from uuid import UUID, uuid4

import pydantic
import pytest

from gatepost import Gate


@pytest.fixture(autouse=True)
def in_the_project(home, monkeypatch):
    monkeypatch.setattr("os.environ", home.environment)
    monkeypatch.chdir(home.project)


class Till(list):
    def __call__(self, **arguments):
        self.append(arguments)
        return len(self)


@pytest.fixture
def till():
    return Till()


def refund(gate, till, call_id="c1", **arguments):
    return gate.call("payment_refund", arguments, till, call_id=call_id)


@pytest.mark.parametrize("call_id", ["c1", None])
@pytest.mark.parametrize("step", ["approve", "deny"])
def test_an_answer_is_for_one_session(home, till, call_id, step):
    alice, bob = Gate("alice"), Gate("bob")
    request = refund(alice, till, call_id).request_id
    assert refund(bob, till, call_id).request_id != request
    (home.confirm if step == "approve" else home.gatepost)(step, request)
    assert (refund(bob, till, call_id).status, till) == ("parked", [])
    assert refund(alice, till, call_id).status == ("completed" if step == "approve" else "refused")


@pytest.mark.parametrize("by", ["session", "call id"])
@pytest.mark.slow
def test_equal_refunds_that_are_all_approved_are_all_paid(till, by):
    calls = [(Gate(f"s{n}"), "c") if by == "session" else (Gate("s"), f"c{n}") for n in range(60)]
    assert {refund(gate, till, call_id, amount=10).status for gate, call_id in calls} == {"parked"}
    assert all(gate.answer(call_id, True) for gate, call_id in calls)
    assert {refund(gate, till, call_id, amount=10).status for gate, call_id in calls} == {"completed"}
    assert len(till) == 60


def test_an_approval_is_for_one_call_id_unless_retries_get_new_ones(till):
    gate = Gate("s")
    refund(gate, till)
    gate.answer("c1", True)
    assert (refund(gate, till, "c2").status, till) == ("parked", [])

    def loose(call_id):
        return gate.call("delete_account", {}, till, call_id=call_id, retry_keeps_id=False).status

    assert (loose("d1"), gate.answer("d1", True), loose("d2"), loose("d3")) == (
        "parked",
        True,
        "completed",
        "parked",
    )


def test_an_application_answers_only_its_own_sessions_request(till):
    request = refund(Gate("alice"), till, None).request_id
    assert not Gate("bob").answer(None, True, request_id=request)
    assert Gate("alice").answer(None, True, request_id=request)
    assert refund(Gate("alice"), till, None).status == "completed"


class Plan(enum.Enum):
    FREE = 1
    PAID = 2


@dataclasses.dataclass
class Refund:
    amount: int = dataclasses.field(repr=False)


@dataclasses.dataclass
class Charge:
    amount: int


class Order(pydantic.BaseModel):
    amount: int = pydantic.Field(1, exclude=True)
    card: pydantic.SecretStr = pydantic.SecretStr("")
    items: list[int] = pydantic.Field(default_factory=list)
    created: datetime = pydantic.Field(default_factory=datetime.now)
    key: UUID = pydantic.Field(default_factory=uuid4)


def with_an_item():
    (order := Order()).items.append(1)
    return order


@pytest.mark.parametrize(
    ("make", "other"),
    [
        (lambda: Decimal(10), "10"),
        (lambda: Decimal(10), "Decimal('10')"),
        (lambda: date(2020, 1, 1), "2020-01-01"),
        (lambda: datetime(2020, 1, 1), datetime(2020, 1, 1, tzinfo=UTC)),
        (lambda: timedelta(1), timedelta(2)),
        (lambda: UUID(int=1), UUID(int=2)),
        (lambda: Plan.FREE, 1),
        (lambda: bytes(1000), bytes(500) + b"x" + bytes(499)),
        (lambda: {1: "a", "1": "b"}, {1: "c", "1": "b"}),
        (lambda: {"b", "a"}, ["a", "b"]),
        (lambda: Refund(10), Refund(11)),
        (lambda: Refund(10), Charge(10)),
        (Order, Order(amount=2)),
        (Order, with_an_item()),
        (Order, Order(created=datetime(2020, 1, 1))),
        (lambda: Order(card="4242"), Order(card="4243")),
    ],
)
def test_an_approval_is_for_a_value(till, make, other):
    gate = Gate("s")
    refund(gate, till, value=make())
    assert gate.answer("c1", True)
    assert (refund(gate, till, value=other).status, till) == ("parked", [])
    assert [refund(gate, till, value=make()).value for _ in range(2)] == [1, 1]


def test_an_amount_that_a_default_supplies_is_part_of_the_call(till):
    class Fee(pydantic.BaseModel):
        amount: Decimal = pydantic.Field(default_factory=iter([Decimal(10), Decimal(9000)]).__next__)

    gate = Gate("s")
    refund(gate, till, fee=Fee())
    gate.answer("c1", True)
    assert (refund(gate, till, fee=Fee()).status, till) == ("parked", [])


def test_a_replay_spells_amounts_and_ids_plainly():
    result = {"paid": Decimal("8.50"), "id": UUID(int=1)}
    _, again = (Gate("s").call("add_note", {}, lambda: result, call_id="c") for _ in range(2))
    assert again.value == {"paid": "8.50", "id": str(UUID(int=1))}


def test_an_edit_may_hold_the_context_that_the_call_ignores(till):
    gate = Gate("s")

    def call(amount):
        return gate.call(
            "payment_refund", {"amount": amount, "db": Table()}, till, call_id="c1", ignore=["db"]
        )

    call(80)
    assert gate.answer("c1", True, arguments={"amount": 20, "db": Table()})
    assert call(20).status == "completed"


def test_an_approver_gets_real_values_and_a_listener_json(till):
    asked, heard = [], []
    gate = Gate("s", lambda request: asked.append(request.arguments) or True, listener=heard.append)
    refund(gate, till, amount=Decimal("10.50"), order=Refund(1))
    assert asked == till == [{"amount": Decimal("10.50"), "order": Refund(1)}]
    assert json.loads(json.dumps(heard[0]))["arguments"] == {"amount": "10.50", "order": {"amount": 1}}


class Table:
    def __repr__(self):
        return "[100 rows]"


@pytest.mark.parametrize("call_id", ["c1", None])
def test_what_has_no_value_to_go_by_is_refused_by_name_where_it_needs_approval(home, till, call_id):
    outcome = refund(Gate("s", lambda _: True), till, call_id, job={"rows": Table()})
    assert (outcome.status, till, home.listed("pending")) == ("refused", [], [])
    assert "'job.rows' is a Table" in outcome.value["message"]


def test_a_harmless_tool_takes_anything_and_one_that_may_write_still_runs_once(till):
    gate = Gate("s")
    assert {
        gate.call("search", {"rows": Table()}, lambda rows: "", call_id="c").status for _ in range(25)
    } == {"completed"}
    first, again = (gate.call("summarise", {"rows": Table()}, till, call_id="d") for _ in range(2))
    assert (first.status, again.status, len(till)) == ("completed", "refused", 1)
    saves = gate.call("write_file", {"path": "a.txt", "rows": Table()}, till, call_id="e")
    assert (saves.status, len(till)) == ("refused", 1)


def test_ignored_context_reaches_the_tool_as_it_is_and_is_no_part_of_the_call(till):
    gate, log = Gate("s", lambda request: request.arguments == {"amount": 10}), []
    gate.register("payment_refund", ignore=["client", "log"])
    assert [refund(gate, till, amount=10, client=Table(), log=log).value for _ in range(2)] == [1, 1]
    assert till[0]["log"] is log


@pytest.mark.parametrize("tool", ["payment_refund", "add_note"])
def test_a_started_id_with_other_arguments_waits_for_a_person(home, till, tool):
    gate = Gate("s", lambda _: True)
    gate.call(tool, {"amount": 10}, till, call_id="c1")
    again = gate.call(tool, {"amount": 20}, till, call_id="c1")
    assert (again.status, len(till)) == ("parked", 1)
    assert "has already started" in home.confirm("approve", again.request_id)
    assert gate.call(tool, {"amount": 20}, till, call_id="c1").value == 2


def test_an_id_is_free_for_a_read_and_after_a_frameworks_signal(till):
    gate = Gate("s")
    assert [gate.call("search", {"n": n}, till, call_id="c1").value for n in range(2)] == [1, 2]
    with pytest.raises(KeyError):
        gate.call("add_note", {"n": 1}, lambda n: {}[n], call_id="c2", control_flow=(KeyError,))
    assert gate.call("add_note", {"n": 2}, till, call_id="c2").value == 3


def test_of_racing_calls_under_one_id_one_runs(till):
    gate = Gate("s", lambda _: True)
    with ThreadPoolExecutor(8) as pool:
        statuses = sorted(pool.map(lambda n: refund(gate, till, amount=n).status, range(8)))
    assert (statuses, len(till)) == (["completed"] + ["parked"] * 7, 1)


@pytest.mark.parametrize("is_an_edit", [True, False])
def test_a_lower_amount_ends_the_request_for_the_higher(home, till, is_an_edit):
    gate = Gate("s")
    gate.register(
        "payment_refund", dangerous=lambda arguments: arguments["amount"] > (0 if is_an_edit else 500)
    )
    refund(gate, till, amount=600)
    if is_an_edit:
        assert gate.answer("c1", True, arguments={"amount": 300})
    assert (refund(gate, till, amount=300).status, home.listed("pending")) == ("completed", [])
    assert not gate.answer("c1", True)
    assert (refund(gate, till, amount=600).status, till) == ("parked", [{"amount": 300}])


def test_a_repeat_of_a_running_call_is_told_just_that():
    gate, began, may_end = Gate("s"), threading.Event(), threading.Event()
    with ThreadPoolExecutor() as pool:
        pool.submit(gate.call, "add_note", {}, lambda: began.set() or may_end.wait(20), call_id="c")
        assert began.wait(20)
        message = gate.call("add_note", {}, dict, call_id="c").value["message"]
        may_end.set()
    assert "still running" in message and "settle" not in message


def test_a_parked_call_outlives_a_change_of_directory(home, till):
    gate = Gate("s")
    refund(gate, till, amount=10)
    os.chdir(home.path)
    assert (refund(gate, till, amount=10).status, gate.answer("c1", True)) == ("parked", True)
    assert refund(gate, till, amount=10).status == "completed"


def test_unless_an_argument_then_names_another_file(home, till):
    gate, elsewhere = Gate("s"), home.write("elsewhere/README.md", "").parent
    gate.register("shred", dangerous=True)
    gate.call("shred", {"name": "README.md"}, till, call_id="c1")
    gate.answer("c1", True)
    os.chdir(elsewhere)
    again = gate.call("shred", {"name": "README.md"}, till, call_id="c1")
    assert (again.status, till, f"{elsewhere}/README.md" in again.value["message"]) == ("parked", [], True)
    assert gate.answer("c1", True, request_id=again.request_id)
    assert gate.call("shred", {"name": "README.md"}, till, call_id="c1").status == "completed"


def test_a_call_judged_ahead_meets_a_deny_that_came_since(home, till):
    gate = Gate("s")
    assert not asyncio.run(gate.must_wait("add_note", {}, call_id="c1"))
    home.policy('[[rule]]\ntool = "add_note"\nverdict = "deny"')
    assert (gate.call("add_note", {}, till, call_id="c1").status, till) == ("refused", [])


def test_a_call_judged_ahead_is_judged_anew_if_it_would_now_do_more(home, till):
    answers = iter([True, False])
    gate, script = Gate("s", lambda _: next(answers)), home.write("project/job.sh", "git push -f origin a\n")
    gate.register("sh", shell="line")
    for call_id, line in (("c1", "bash job.sh"), ("c2", "rm -f new.txt")):
        assert not asyncio.run(gate.must_wait("sh", {"line": line}, call_id=call_id))
    script.write_text("git push -f origin main\n")
    home.write("project/new.txt", "unsaved")
    assert (gate.call("sh", {"line": "bash job.sh"}, till, call_id="c1").status, till) == ("refused", [])
    assert gate.call("sh", {"line": "rm -f new.txt"}, till, call_id="c2").status == "completed"
    assert len(home.receipts("checkpoint")) == 1


def test_a_deny_that_comes_while_the_approver_thinks_holds(home, till):
    gate = Gate("s", lambda _: home.policy('[[rule]]\ntool = "refund"\nverdict = "deny"') or True)
    assert (refund(gate, till).status, till) == ("refused", [])
