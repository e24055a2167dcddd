"""What only the real Hermes Agent does."""

from e2e.harness import hermes
from e2e.harness.evidence import parked_id
from e2e.harness.runner import run_headless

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
