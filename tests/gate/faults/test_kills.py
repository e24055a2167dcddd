"""Hooks and runs that race for one approval, and are killed at seeded random points."""

import json
import random
import subprocess
import time
from collections import Counter

import pytest
from support.home import AS_INSTALLED, GATEPOST

pytestmark = pytest.mark.slow


def start(home, argv, payload=None):
    stdin = home.write("payload.json", json.dumps(payload)).open()
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with stdin:
        process = subprocess.Popen(
            argv, cwd=home.project, env=home.environment, stdin=stdin, start_new_session=True, **options
        )
    (home.path / "payload.json").unlink()
    return process


def race(starters, chance, span):
    """Kills about half of them, somewhere in the time that they take. Returns each one's output."""
    began, racers = time.monotonic(), [each() for each in starters]
    for moment, index in sorted((chance.uniform(0.3, 1) * span, n) for n in range(len(racers))):
        if span and chance.random() < 0.6:
            time.sleep(max(0, began + moment - time.monotonic()))
            racers[index].kill()
    return [each.communicate(timeout=60)[0] for each in racers], time.monotonic() - began


def test_killed_racers_spend_no_approval_twice_and_lose_no_receipt(scene, home):
    home.policy("[[rule]]\ncommand = 'echo'\nverdict = 'ask'")
    chance, span = random.Random(9), 0
    for turn in range(4):  # the first kills nobody, and shows how long a race takes
        hooked, ran = f"echo hook {turn}", [GATEPOST, "run", "echo", "run", str(turn)]
        scene.call(hooked, f"parks-{turn}")
        scene.attempt(*ran)
        scene.answer()
        sessions = [f"racer-{turn}-{n}" for n in range(5)]
        payloads = [home.payload("Bash", {"command": hooked}, session) for session in sessions]
        hooks = [lambda p=p: start(home, [*AS_INSTALLED, "hook", "claude"], p) for p in payloads]
        outputs, took = race(hooks, chance, span and span[0])
        runs, took_to_run = race([lambda ran=ran: start(home, ran)] * 2, chance, span and span[1])
        passes = [sum('"allow"' in each for each in outputs), sum(map(bool, runs))]
        assert max(passes) <= 1 and (span or passes == [1, 1])
        span = span or (took, took_to_run)
        for session, output in zip(sessions, outputs, strict=True):
            if output and "not on record" not in output:
                permission = json.loads(output)["hookSpecificOutput"]["permissionDecision"]
                events = {
                    row[0] for row in scene.sql("SELECT event FROM receipts WHERE session = ?", session)
                }
                assert {"decided", "claimed" if permission == "allow" else "refused"} <= events
    assert set(Counter(row["request"] for row in home.receipts("claimed")).values()) == {1}
    scene.works()
