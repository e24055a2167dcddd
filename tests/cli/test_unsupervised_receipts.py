"""What `report` and `log` say of calls that ran without a supervisor or a snapshot."""

import json

import pytest

from gatepost.storage.ledger import Ledger, receipts

pytestmark = pytest.mark.slow

SUDO = receipts.Unsupervised("sudo make install", "sudo needs a set-user-id program")
EVERYWHERE = receipts.Unsupervised("", "it needs /proc")


def record(home, *rows):
    with Ledger(home.locations.ledger) as ledger:
        for row in rows:
            ledger.record("s1", row)


def test_the_report_lists_what_was_not_supervised_and_needs_nobody_for_it(home):
    record(home, SUDO, EVERYWHERE)

    text, report = home.gatepost("report", "--check"), json.loads(home.gatepost("report", "--json"))

    assert all(words in text for words in ("Not supervised", SUDO.action, SUDO.why, "Every command"))
    rows = [(row["action"], row["why"], row["is_refused"]) for row in report["unsupervised"]]
    assert rows == [EVERYWHERE, SUDO]
    assert json.loads(home.gatepost("report", "--json", "--session=s2"))["unsupervised"] == []


@pytest.mark.parametrize(
    ("row", "lines"),
    [
        (SUDO, [SUDO.action, "Ran without supervision, because sudo needs a set-user-id program."]),
        (
            receipts.Unsupervised("ls", "it needs /proc", is_refused=True),
            ["ls", "Refused, because the policy requires supervision, and it needs /proc."],
        ),
        (
            receipts.Lost("/p", "make", "c1", ["/p/a", "/p/b"], ["/p/big"]),
            [
                "make",
                "Destroyed a, b.",
                "Destroyed, and in no snapshot: big.",
                "To bring it back: gatepost undo c1",
            ],
        ),
        (receipts.NotSaved("/p", ["/p/big"], "it is large"), ["No snapshot holds big: it is large."]),
        (receipts.NotSaved(None, [], "no project"), ["This session gets no snapshots: no project."]),
    ],
)
def test_the_log_words_it(home, row, lines):
    record(home, row)

    _, *shown = home.gatepost("log").splitlines()

    assert [line.rpartition("  ")[2] for line in shown] == lines
