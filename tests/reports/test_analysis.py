"""Diagnoses, replay and fixes, from records made here. No command is run."""

import itertools
import json
import tomllib
from dataclasses import asdict

import pytest

from gatepost.core.action import Action, Form, Input, Verdict
from gatepost.policy.settings import Approvals, Policy, Rule
from gatepost.policy.zones import OwnFiles
from gatepost.reports.analysis import Analyzer, Period
from gatepost.reports.counting import Timeline
from gatepost.reports.records import Block, BlockCause, Ending, ProviderError, RecordedCall, Session, Source
from gatepost.reports.render.summary import gain
from gatepost.reports.replay import Replayer

PROJECT = "/home/dev/project"
NOON = 1_800_000_000
UNANSWERED = Block(BlockCause.NOBODY, "hermes", "recursive delete", "prompt")
PARKED = Block(BlockCause.NOBODY, "gatepost")
numbers = itertools.count(1)


def call(text, block=None, *, session="s1", host="hermes", at=NOON, seconds=1, form=Form.SHELL, **more):
    number, tool = next(numbers), "terminal" if form is Form.SHELL else "execute_code"
    action = Action(tool, {"command": text}, PROJECT, (Input(form, text),), host, session, f"c{number}")
    more.setdefault("ending", Ending.BLOCKED if block else Ending.RAN)
    return RecordedCall(action, Source("trace", number), at, at + seconds, block=block, **more)


def analysis_of(*records, policy=None, periods=None):
    replayer = Replayer(policy or Policy(), OwnFiles("/state", "/policy.toml", "/package"), "/home/dev")
    analyzer = Analyzer(replayer, "policy.toml", periods or [Period()])
    analyzer.take(records)
    return analyzer.conclude()


def counts(analysis):
    return {each.cause or each.kind: each.count for each in analysis.findings}


def test_a_headless_agent_that_waits_and_retries():
    first = call("rm -rf build", UNANSWERED, seconds=60)
    found = analysis_of(
        Session("hermes", "s1", NOON, is_headless=True),
        call("ls"),
        first,
        call("rm -rf build", UNANSWERED, seconds=60),
        call("import shutil; shutil.rmtree('build')", UNANSWERED, seconds=60, form=Form.PYTHON),
        call("rm -rf build", Block(BlockCause.PERSON, "hermes"), session="s2", seconds=4),
    )
    assert (found.sessions, found.tool_calls, found.blocked, found.seconds_lost) == (2, 5, 4, 184)
    assert counts(found) == {"nobody-there": 3, "person": 1, "retry-verbatim": 1, "retry-other-route": 1}
    top = found.findings[0]
    assert (top.sessions, top.patterns, top.evidence[0].line) == (
        1,
        {"recursive delete": 3},
        first.source.line,
    )
    assert found.root_cause.startswith("3 of 4 blocked calls waited for an approval")
    assert "headless" in found.root_cause


def test_unrelated_blocks_are_no_retries():
    found = analysis_of(
        call("rm -rf build", UNANSWERED),
        call("rm -rf dist", UNANSWERED),
        call("print(2 + 2)", UNANSWERED, form=Form.PYTHON),
    )
    assert counts(found) == {"nobody-there": 3}


def test_a_call_counts_once_though_a_resumed_session_or_the_ledger_repeats_it():
    once = call("ls")
    resumed = once._replace(action=once.action._replace(session="s2"))
    ledger = [Session("hermes", "s1", NOON, is_from_ledger=True), call("ls")]
    found = analysis_of(Session("hermes", "s1", NOON), once, once, resumed, *ledger)
    assert (found.tool_calls, found.skipped) == (1, {"a repeated call": 2})


def test_the_same_id_in_another_session_at_another_time_is_another_call():
    one = call("ls")
    other = one._replace(action=one.action._replace(session="s2"), began=NOON + 9)
    assert analysis_of(one, other).tool_calls == 2


def test_a_loop_is_reported_unless_it_was_stopped():
    def loop(**more):
        return [call("make", ending=Ending.FAILED, output="no rule", **more) for _ in range(5)]

    stop = call("make", Block(BlockCause.LOOP, "hermes"))
    assert counts(analysis_of(*loop(was_warned=True))) == {"unstopped-loop": 1}
    assert counts(analysis_of(*loop())) == {"unstopped-loop": 1}
    assert counts(analysis_of(*loop()[:4])) == {}
    assert analysis_of(call("make", UNANSWERED, seconds=60, was_warned=True)).seconds_lost == 60
    assert counts(analysis_of(*loop(was_warned=True), stop)) == {"loop": 1}


def test_trouble_that_is_no_block():
    error = ProviderError("claude", "s1", Source("trace", 1), NOON, "502", "Bad gateway", seconds=5)
    found = analysis_of(
        call("npm test", host="claude", ending=Ending.TIMED_OUT, seconds=120, limit=120),
        call("x", host="claude", ending=Ending.UNREAD),
        error,
        error._replace(time=NOON + 1, fell_back=True),
    )
    kinds = ["command-timeout", "write-before-read", "provider-error", "provider-error-with-fallback"]
    assert counts(found) == dict.fromkeys(kinds, 1)
    assert "timed out" in found.root_cause
    assert {fix.id for fix in found.fixes} == {"claude-timeout", "claude-fallback"}


@pytest.mark.parametrize("mode", ["manual", "off"])
def test_destructive_calls_that_ran_unasked(mode):
    found = analysis_of(
        call("git reset --hard"),
        call("git push --force", was_challenged=True),
        call("rm -rf build; mkdir ~/notes; $TOOL x"),
        policy=Policy(approvals=Approvals(mode=mode)),
    )
    assert counts(found) == {"unchallenged": 1}
    assert [fix.change for fix in found.fixes] == ["gatepost install hermes"]


def test_replay_follows_the_policy():
    records = [call("rm -rf build", UNANSWERED), call("git push -f", UNANSWERED), call("touch a")]
    replay = analysis_of(*records).replay
    assert (replay.would_pass, replay.would_stay_blocked, replay.would_stop) == (1, 1, 0)
    assert "unknown" in replay.note
    assert analysis_of(*records, policy=Policy(rules=(Rule(Verdict.DENY, "touch"),))).replay.would_stop == 1


def test_allow_rules_are_exact_and_never_for_what_destroys_or_was_refused():
    found = analysis_of(
        *[call("systemctl restart web", PARKED) for _ in range(2)],
        call("cd src && systemctl restart web", PARKED),
        call("echo done >> ~/notes/log.txt", PARKED),
        call("git push --force", PARKED),
        call("rm -rf ~/data", PARKED),
        call("vercel deploy --token abcdef123456", PARKED),
        call("vercel deploy --prod", PARKED),
        call("vercel deploy --prod", Block(BlockCause.PERSON, "gatepost")),
    )
    assert [(tomllib.loads(fix.change)["rule"], fix.removes) for fix in found.fixes] == [
        ([{"command": "systemctl restart web", "verdict": "allow"}], 3),
        ([{"path": "/home/dev/notes/log.txt", "verdict": "allow"}], 1),
    ]
    assert "abcdef123456" not in json.dumps(asdict(found))


def test_claude_is_offered_whole_harmless_commands():
    waited = Block(BlockCause.NOBODY, "claude")
    texts = ["npm test", "npm test", "bash", "git push -f"]
    fixes = {fix.id: fix for fix in analysis_of(*[call(t, waited, host="claude") for t in texts]).fixes}
    assert json.loads(fixes["claude-allow"].change) == {"permissions": {"allow": ["Bash(npm test)"]}}
    assert fixes["claude-allow"].removes == 2


def test_two_periods_are_compared():
    records = [call("rm -rf build", UNANSWERED), call("rm -rf build", at=NOON + 100), call("ls", at=0)]
    found = analysis_of(*records, periods=[Period(None, NOON + 50), Period(NOON + 50, None)])
    assert [(each.tool_calls, each.blocked) for each in (found.before, found)] == [(1, 1), (1, 0)]


def test_the_timeline_stays_short_and_loses_no_call():
    timeline = Timeline()
    for number in range(500):
        timeline.add(NOON + number**3, is_blocked=number % 5 == 0)
    bars = timeline.buckets()
    assert len(bars) <= 100
    assert (sum(bar.calls for bar in bars), sum(bar.blocked for bar in bars)) == (500, 100)


def test_the_root_cause_blames_only_the_setting_behind_the_blocks():
    headless = Session("hermes", "s1", NOON, is_headless=True)
    cron = analysis_of(headless, call("rm -rf build", UNANSWERED._replace(mode="cron"))).root_cause
    assert "approvals.cron_mode" in cron
    assert "manual" not in cron
    by_rule = call("rm -rf build", Block(BlockCause.RULE, "hermes"))
    attended = [
        call("make", Block(BlockCause.NOBODY, "claude"), host="claude", session="s2") for _ in range(2)
    ]
    assert "headless" not in analysis_of(headless, by_rule, *attended).root_cause


def test_an_estimate_is_not_promised():
    gains = {fix.id: gain(fix) for fix in analysis_of(call("rm -rf build", UNANSWERED)).fixes}
    assert gains == {"hermes-allowlist": "Removes 1 block", "hermes-smart-mode": "Removes up to 1 block"}


def test_a_secret_in_a_transcripts_name_is_redacted():
    source = Source(f"/traces/ghp_{'Zq8x' * 9}.jsonl", 1)
    assert "Zq8x" not in repr(analysis_of(call("rm -rf build", UNANSWERED)._replace(source=source)))
