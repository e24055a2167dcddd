"""What a new user meets: `gatepost` alone, help, completion and colour."""

import re
import sys

import click
import pytest
from support.home import GATEPOST

from gatepost import __version__
from gatepost.cli import COMMANDS, cli
from gatepost.testing import no_side_effects

_COLOUR = re.compile(r"\x1b\[(?:\d+;)*(?:[349]\d|10\d)(?:;\d+)*m")


def _steps(output):
    return re.findall(r"^  gatepost (\S+)", output, re.MULTILINE)


@pytest.fixture
def asking(home):
    home.policy('[[rule]]\ncommand = "echo marker"\nverdict = "ask"')


def test_alone_it_suggests_a_start_and_creates_nothing(home, gatepost):
    with no_side_effects(home.path):
        assert _steps(gatepost()) == ["analyze", "install", "--help"]


def test_alone_it_follows_the_real_state(home, gatepost, asking):
    gatepost("install", "Claude")
    assert all(part in gatepost() for part in ("Claude Code", "All quiet"))
    home.park("echo marker")
    assert "1 request." in gatepost()
    assert _steps(gatepost())[:2] == ["pending", "report"]


def test_a_paused_session_waits_too(home, gatepost):
    home.policy('[[rule]]\ncommand = "echo marker"\nverdict = "ask"\n[approvals]\nunattended = "halt"')
    home.shell_hook("echo marker")
    assert "1 paused session" in gatepost()
    assert "gatepost resume pause-" in gatepost("pending")


@pytest.mark.parametrize(
    "name", [".claude/settings.json", ".config/gatepost/policy.toml", ".local/state/gatepost/ledger.db"]
)
def test_alone_it_names_a_broken_file(home, gatepost, name):
    home.write(name, "{ broken" * 20)
    output = gatepost()
    assert name in output
    assert _steps(output)[0] == "doctor"


def _every_command(command=cli, path=()):
    yield path
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from _every_command(command.get_command(context, name), (*path, name))


def test_all_help_has_an_example_and_fits_80_columns(gatepost):
    for path in _every_command():
        text = gatepost(*path, "--help")
        assert " ".join(("gatepost", *path)) in text.partition("Example")[2], path
        assert max(map(len, text.splitlines())) <= 80, path


def test_help_lists_every_command_and_imports_none(home):
    script = "import sys, gatepost.cli as c; c.cli(['--help'], standalone_mode=False); print(*sys.modules)"
    output = home.run(sys.executable, "-c", script)
    assert all(f"\n  {name} " in output for name in COMMANDS)
    assert re.findall(r"gatepost\.cli\.\w+|\brich\b|sqlite3", output) == ["gatepost.cli.table"]


def test_version(gatepost):
    assert gatepost("--version") == f"gatepost {__version__}\n"


@pytest.mark.parametrize(
    ("typed", "meant"), [("aprove", "approve"), ("Install", "install"), ("help", "--help"), ("zzz", None)]
)
def test_a_mistyped_command_suggests_the_nearest(gatepost, typed, meant):
    assert re.findall(r"mean `gatepost (.+)`", gatepost(typed, status=2)) == [meant] * bool(meant)


@pytest.mark.parametrize("words", ["git push --force", "git status"])
def test_check_says_that_a_command_needs_quotes(gatepost, words):
    assert "in quotes" in gatepost("check", *words.split(), status=2)


def _tab(home, line):
    """What a real bash offers after `line`."""
    script = (
        'eval "$(gatepost completion bash)"; COMP_WORDS=($1); [[ $1 == *" " ]] && COMP_WORDS+=("");'
        'COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _gatepost_completion gatepost; echo "${COMPREPLY[@]}"'
    )
    path = f"{GATEPOST.parent}:{home.environment['PATH']}"
    return home.run("bash", "-c", script, "bash", line, PATH=path).split()


@pytest.mark.slow
def test_a_real_shell_completes(home, asking):
    assert _tab(home, "gatepost approve 0") == []
    assert not home.state.exists()
    request = home.park("echo marker")
    assert sorted(_tab(home, "gatepost un")) == ["undo", "uninstall"]
    assert _tab(home, "gatepost install --dr") == ["--dry-run"]
    assert sorted(_tab(home, "gatepost install co")) == ["codex", "copilot"]
    assert _tab(home, "gatepost policy sh") == ["show"]
    assert _tab(home, "gatepost approve ") == [request]
    assert _tab(home, f"gatepost deny {request[:2]}") == [request]


@pytest.mark.parametrize("shell", ["bash", "zsh", "Fish"])
def test_each_shell_has_a_script(gatepost, shell):
    assert f"_GATEPOST_COMPLETE={shell.lower()}_complete" in gatepost("completion", shell)


@pytest.mark.slow
@pytest.mark.parametrize(
    "words", ["", "check ls", "install claude --dry-run", "doctor", "pending", "report", "verify", "log"]
)
def test_no_color_is_honoured_on_a_terminal(home, asking, words):
    home.park("echo marker")

    def screen():
        with home.on_terminal(*words.split()) as run:
            run.finish()
            return run.screen

    assert _COLOUR.search(screen())
    home.environment["NO_COLOR"] = "1"
    assert not _COLOUR.search(screen())
