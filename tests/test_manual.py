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
from support.manual import PAGES, README, ROOT, blocks

from gatepost.cli import cli
from gatepost.policy.schema import validate

# The others need a person, a server or a model, or would run a command. Their own tests do that.
STAND_ALONE = (
    "analyze check completion doctor install log pending policy report test-review undo verify".split()
)
NEEDS_MORE = re.compile(
    r"[A-Z]+|[0-9a-f]{8,}|--apply|--review|--archive|--database|origin/main|publish|rollback|history"
)


def commands(page):
    for block in blocks(page, "sh", "console"):
        for line in re.findall(r"(?m)^(?:\$ )?gatepost .*", block):
            words = shlex.split(line.removeprefix("$ "), comments=True)
            yield list(takewhile(lambda word: word not in ("|", "<", ">", ">>"), words[1:]))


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
    pages = [page for page in PAGES if page.name != "programs.md"]  # policy/test_programs.py loads those
    policies = [(page.name, text) for page in pages for text in blocks(page, "toml")]
    assert len(policies) >= 6
    for name, text in policies:
        layer = validate(tomllib.loads(text), name)
        assert layer.values or layer.rules or layer.reviewers or layer.budgets


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_link_leads_somewhere(page):
    for target, anchor in links(page):
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{target}#{anchor}"


def test_the_readme_links_to_every_page():
    assert set(PAGES) - {target for target, _ in links(README)} == {README}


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
            statuses = {"check": (0, 3), "doctor": (0, 1)}.get(words[0], (0,))
            assert done.returncode in statuses and "Traceback" not in done.stderr, (words, done.stderr)


@pytest.mark.slow
def test_the_python_examples_run(home):
    home.run(sys.executable, "-c", "\n".join(blocks("docs/guides/gate-a-python-agent.md", "python")))
    assert home.events().count("completed") == 2


@pytest.mark.slow
def test_the_first_guide_shows_what_check_prints(home):
    home.write("project/cart.py", "TOTAL = 0\n")
    home.commit()
    home.write("project/cart.py", "TOTAL = 42\n")
    [session] = [text for text in blocks("docs/getting-started.md", "console") if "$ gatepost check" in text]
    for step in session.split("$ gatepost ")[1:]:
        line, shown = step.split("\n", 1)
        printed = home.attempt(GATEPOST, *shlex.split(line)).stdout
        assert without_paths(printed) == without_paths(shown)


def without_paths(text):
    return [word for word in text.split() if "/" not in word]
