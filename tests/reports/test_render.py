import io
import json
from dataclasses import fields, replace
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from gatepost.core import formatting
from gatepost.reports.render import escape
from gatepost.reports.render.html import as_html
from gatepost.reports.render.json_report import as_json
from gatepost.reports.render.markdown import as_markdown
from gatepost.reports.render.terminal import print_analysis
from gatepost.reports.results import Analysis, Bucket, Diagnosis, Evidence, Fix, Replay, Trap

NOON = 1_767_268_800
EMPTY = Analysis(0, 0, 0, 0, "", [], [], [], [], Replay("default", ""), [], {}, 0, {})
AWKWARD = [
    "\"><script>alert(1)</script><img src='x'> &amp;",
    "![a](x.png) [b](https://example.invalid) <https://example.invalid> www.example.invalid @someone",
    "a | b \\| c ` d `` e `www.example.invalid`",
    "x\n```\n# heading\n~~~\n- item",
    "[bold red]x[/] [/nothing] :smile: **a** _b_ ~~c~~",
    "\x1b[2J\x1b]0;title\x07\r\x9b\u202e\ud800",
    "1. one",
    "---",
]


def saying(text):
    """An analysis with `text` wherever words can go."""
    evidence = [Evidence(text, 7, text, NOON, text, text)]
    analysis = Analysis(
        sessions=2,
        tool_calls=40,
        blocked=10,
        seconds_lost=600,
        root_cause=text,
        findings=[Diagnosis("blocked", text, 10, 2, 600, text, text, {text: 10}, evidence)],
        fixes=[Fix(text, text, text, text, 9, text, text, text)],
        no_fix=[text],
        traps=[Trap(text, text, 3, text, text)],
        replay=Replay(text, text, 40, 9, 1, 1, evidence, evidence),
        timeline=[Bucket(NOON, 60, 40, 10), Bucket(NOON + 60, 60)],
        hosts={text: 40},
        files=1,
        skipped={text: 1},
    )
    return replace(analysis, before=replace(analysis, blocked=20))


def as_terminal(analysis):
    console = Console(file=io.StringIO(), width=80, color_system=None)
    print_analysis(analysis, console)
    return console.file.getvalue()


def from_markdown(text):
    return MarkdownIt().enable(["table", "strikethrough"]).render(text)


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, [name for name, _ in attrs]))

    def handle_data(self, data):
        self.text += data


each_format = pytest.mark.parametrize("show", [as_terminal, as_markdown, as_html])
each_text = pytest.mark.parametrize("text", AWKWARD, ids=range(len(AWKWARD)))


@each_text
def test_text_changes_nothing_in_the_structure_of_the_page(text):
    assert Parsed(as_html(saying(text))).tags == Parsed(as_html(saying("plain"))).tags


@each_text
def test_text_changes_nothing_in_the_structure_of_markdown(text):
    def structure(text):
        return [tag for tag in Parsed(from_markdown(as_markdown(saying(text)))).tags if tag[0] != "code"]

    assert structure(text) == structure("plain")


@pytest.mark.parametrize("text", [text for text in AWKWARD if text.isprintable()])
def test_text_reads_as_it_was_written(text):
    assert Parsed(from_markdown(escape.markdown(text))).text.strip() == text
    assert Parsed(from_markdown(escape.markdown_code(text))).text.strip() == text
    assert text in Parsed(as_html(saying(text))).text
    assert text in as_terminal(saying(text))


def test_addresses_become_code_which_github_does_not_link():
    assert escape.markdown("see https://a.invalid, @b") == "see `https://a.invalid,` `@b`"


@each_format
def test_hidden_characters_are_spelled_out(show):
    shown = show(saying("a\x1b[2J\u202e\ud800"))
    assert shown.replace("\n", "").isprintable()
    assert r"a\x1b[2J\u202e\ud800" in shown


def test_a_change_can_be_copied_from_the_terminal():
    change = f'[[rule]]\ncommand = "{"long " * 30}"\n  nested: true'
    analysis = saying("plain words " * 5)
    shown = as_terminal(replace(analysis, fixes=[replace(analysis.fixes[0], change=change)]))
    assert f"\n{change}\n" in shown
    assert max(map(len, shown.replace(change, "").splitlines())) <= 80


@each_format
def test_a_comparison_comes_first_and_keeps_findings_that_are_gone(show):
    before = replace(saying("Gone now"), before=None)
    shown = show(replace(EMPTY, tool_calls=50, blocked=1, root_cause="The cause", before=before))
    assert (
        shown.index("Blocks fell from 25 to 2 per 100") < shown.index("Gone now") < shown.index("The cause")
    )


@each_format
def test_a_period_without_calls_is_no_cure(show):
    shown = show(replace(EMPTY, before=replace(saying("plain"), before=None)))
    assert "The later period has no tool calls" in shown
    assert "fell" not in shown


@each_format
def test_an_empty_analysis_has_no_empty_sections(show):
    assert "No tool calls were found." in show(EMPTY)
    assert not [title for title in ("Findings", "Fixes", "Replay", "Skipped") if title in show(EMPTY)]
    assert "Nothing got stuck" in show(replace(EMPTY, tool_calls=3))


def test_json_has_every_field_and_readable_times():
    report = json.loads(json.dumps(as_json(replace(saying("time"), since=NOON, until=1e30))))
    assert list(report) == [field.name for field in fields(Analysis)]
    assert report["since"] == report["before"]["timeline"][0]["start"] == "2026-01-01T12:00:00Z"
    assert report["until"] is None
    assert report["findings"][0].items() >= {"kind": "blocked", "count": 10, "patterns": {"time": 10}}.items()


def test_durations():
    shown = [formatting.duration(seconds) for seconds in (0, 0.2, 59.7, 200, 7199, 93_900)]
    assert shown == ["0 s", "under 1 s", "1 min", "3 min 20 s", "2 h", "26 h 5 min"]
