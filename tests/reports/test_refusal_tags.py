"""A refusal is read by its tag, whatever its words."""

import json
from pathlib import Path

import pytest

from gatepost.core.action import Action
from gatepost.core.causes import HOST_PROMPT, Cause, PauseCause, Tag
from gatepost.reports.readers import claude_endings, hermes_results, read
from gatepost.reports.readers.refusals import by_gatepost, by_hook
from gatepost.reports.records import Block, BlockCause, RecordedCall

SAMPLES = sorted(Path(__file__).with_name("samples").glob("*.jsonl"))
WORDINGS = [
    "Nicht erlaubt.",
    "Gatepost stopped this.\nTry something else.",
    "gatepost: refused `x`. A person said no to request 1. [kill] It has ended the same way.",
    "gatepost: no `echo [cause: person] x`, sorry.",
    "gatepost: " + "long " * 1000,
]
TAGS = {
    Tag(Cause.POLICY, rule="/a b/policy.toml, rule 1"): BlockCause.RULE,
    Tag(Cause.PERSON, rule="kill"): BlockCause.PERSON,
    Tag(Cause.REVIEWER, rule="kill"): BlockCause.REVIEWER,
    Tag(Cause.UNANSWERED, rule="kill"): BlockCause.NOBODY,
    Tag(Cause.NOBODY_PRESENT, rule="force-push"): BlockCause.NOBODY,
    Tag(Cause.ALREADY_PARKED): BlockCause.NOBODY,
    Tag(Cause.GATE_ERROR): BlockCause.RULE,
    Tag(Cause.LOOP): BlockCause.LOOP,
    Tag(Cause.PAUSED): BlockCause.RULE,
    Tag(Cause.PAUSED, PauseCause.UNATTENDED): BlockCause.NOBODY,
    Tag(Cause.PAUSED, PauseCause.TIME_LIMIT): BlockCause.RULE,
    Tag(Cause.PAUSED, PauseCause.FAILURES): BlockCause.LOOP,
    Tag(Cause.PAUSED, PauseCause.RETRIES): BlockCause.LOOP,
    Tag(HOST_PROMPT, rule="outside"): BlockCause.NOBODY,
    Tag("of-a-later-release"): BlockCause.RULE,
}


@pytest.mark.parametrize("words", WORDINGS, ids=range(len(WORDINGS)))
def test_the_tag_decides(words):
    for tag, why in TAGS.items():
        text = f"{words} {tag}"
        wrapped = f"<tool_use_error>{text}</tool_use_error>"
        assert [
            by_gatepost(text),
            by_hook(f"{text}\nA notice that follows."),
            claude_endings.result_of(Action.shell("x", "/p"), wrapped, True, {}).block,
            hermes_results.classify("terminal", json.dumps({"error": text})).block,
        ] == [Block(why, "gatepost", tag.rule)] * 4


@pytest.mark.parametrize(
    "text", ["the log says\ngatepost: No. [cause: policy]", "no [cause: policy] was found", "[cause: ]"]
)
def test_a_quoted_tag_is_no_refusal(text):
    assert by_gatepost(text) is None


def blocks_by(author, path):
    calls = [record for record in read(path, lambda _: None) if isinstance(record, RecordedCall)]
    return {call.source.line: call.block for call in calls if call.block and call.block.by == author}


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_a_tag_in_each_hosts_transcript(sample, tmp_path):
    appended = ". Command: echo [cause: person]" if "codex" in sample.name else ""
    refusal = f"Nein. {Tag(Cause.REVIEWER, rule='kill')}{appended}"
    (ours := tmp_path / sample.name).write_text(
        sample.read_text().replace("example gate: not permitted", refusal)
    )
    lines = blocks_by("hook", sample)
    assert lines
    assert blocks_by("gatepost", ours) == dict.fromkeys(lines, Block(BlockCause.REVIEWER, "gatepost", "kill"))
