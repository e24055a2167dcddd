"""The docs' examples work, and their links lead somewhere."""

import re
import shlex
import shutil
import sqlite3
import sys
import tomllib
from contextlib import closing
from itertools import takewhile

import click
import pytest
from support.home import GATEPOST
from support.manual import PAGES, ROOT, blocks

from gatepost.cli import cli
from gatepost.policy.schema import validate

# The others need a person, a server or a model, or would run a command. Their own tests do that.
STAND_ALONE = (
    "analyze check completion doctor install log pending policy report test-review undo verify".split()
)
NEEDS_MORE = re.compile(r"[A-Z]+|[0-9a-f]{8,}|--apply|--review|--archive|origin/main")


def commands(page):
    for block in blocks(page, "sh", "console"):
        for line in re.findall(r"(?m)^(?:\$ )?gatepost .*", block):
            words = shlex.split(line.removeprefix("$ "), comments=True)
            yield list(takewhile(lambda word: word not in ("|", ">", ">>"), words[1:]))


def test_every_command_has_the_options_that_it_is_shown_with():
    shown = [words for page in PAGES for words in commands(page) if not words[0].startswith("-")]
    assert len(shown) > 40
    for words in shown:
        command, context, rest = cli, click.Context(cli), words
        while isinstance(command, click.Group) and rest:
            command, rest = command.get_command(context, rest[0]), rest[1:]
            assert command, words
        _, left_over, _ = command.make_parser(click.Context(command)).parse_args(list(rest))
        assert not left_over, words


def test_every_policy_is_valid():
    policies = [(page.name, text) for page in PAGES for text in blocks(page, "toml")]
    assert len(policies) >= 6
    for name, text in policies:
        layer = validate(tomllib.loads(text), name)
        assert layer.values or layer.rules or layer.reviewers


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_the_readme_names_every_page():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (
                f"{page.name}: {path}#{anchor}"
            )
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []


@pytest.mark.slow
def test_the_commands_that_stand_alone_run(home):
    shutil.copy(ROOT / "tests/reports/samples/claude.jsonl", home.write(".claude/projects/p/x", "").parent)
    home.write(".hermes/config.yaml", "approvals:\n  mode: manual\n")
    with closing(sqlite3.connect(home.path / ".hermes/state.db")) as hermes:
        hermes.execute("CREATE TABLE sessions (id)")
        hermes.execute("CREATE TABLE messages (session_id, role, content, tool_calls)")
    home.write("project/notes.txt", "unsaved\n")
    home.shell_hook("rm notes.txt")  # only judged, which leaves a session and a checkpoint
    for words in (words for page in PAGES for words in commands(page)):
        if words[0] in STAND_ALONE and not any(map(NEEDS_MORE.fullmatch, words)):
            done = home.attempt(GATEPOST, *(word.replace("~/", f"{home.path}/") for word in words))
            statuses = {"check": (3,), "doctor": (0, 1)}.get(words[0], (0,))
            assert done.returncode in statuses and "Traceback" not in done.stderr, (words, done.stderr)


@pytest.mark.slow
def test_the_python_example_runs(home):
    [example] = blocks("docs/python.md", "python")
    home.run(sys.executable, "-c", example)
    assert home.events()[-1] == "completed"
