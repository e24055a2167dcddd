"""Advice on Hermes' settings, and applying it. The commands here are data: none is run."""

import os
import re
import sys
from collections import Counter
from pathlib import Path

import pytest

from gatepost.cli import apply_fixes
from gatepost.core.errors import GatepostError
from gatepost.hosts.setup.yaml_text import parse
from gatepost.reports.hermes_config import advise
from gatepost.reports.host_stats import BlockedCall, HostStats
from gatepost.reports.records import Block, BlockCause
from gatepost.testing import TerminalRun

SECRET = "sk-ant-api03-abcdefghijklmnopqrstuvwxyz012345"
MANUAL = "approvals:\n  mode: manual\n"
TRAPPED = f"""\
# worker
approvals:
  mode: manual  # careful
  single_query_mode: deny
command_allowlist:
  - rm  # cleanup
  - "cd * && make"
api_key: {SECRET}
terminal:
  timeout: 60
tool_loop_guardrails:
  warn_after: 3  # early
  hard_stop_enabled: no
"""


def held(
    command="rm -rf build", why=BlockCause.NOBODY, mode="prompt", *, harmless=True, by="hermes", pattern=""
):
    return BlockedCall("terminal", command, Block(why, by, pattern, mode), harmless)


def needing(*blocks, **more):
    return HostStats(held=Counter(blocks), **more)


def fixes(advice):
    return {fix.id.removeprefix("hermes-"): fix for fix in advice.fixes}


def traps(advice):
    return {trap.id for trap in advice.traps}


@pytest.fixture
def config(tmp_path):
    def write(text, name="config.yaml"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    return write


@pytest.fixture
def agreed(home, monkeypatch):
    """A person who says yes, in a throw-away home."""
    for name in [name for name in os.environ if name.startswith(("XDG_", "GATEPOST_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home.path))
    monkeypatch.setattr(apply_fixes, "confirm", lambda *_: None)


def test_each_trap_has_its_line(config):
    advice = advise(config(TRAPPED), needing(held(), versions={"0.19.0"}, timeouts=1, longest_timeout=60))
    assert sorted((trap.line, trap.id) for trap in advice.traps) == [
        (0, "no-fallback"),
        (3, "manual-headless"),
        (4, "ignored-key"),
        (6, "dead-allowlist-entry"),
        (7, "dead-allowlist-entry"),
        (10, "short-timeout"),
        (12, "scalar-threshold"),
        (13, "hard-stop-off"),
    ]


def test_a_sound_config_draws_nothing(config):
    text = """\
command_allowlist: [recursive delete, "podman *", execute_code]
fallback_model: {provider: a, model: b}
tool_loop_guardrails: {hard_stop_enabled: on, warn_after: {exact_failure: 2}}
"""
    advice = advise(config(text), HostStats(has_headless_sessions=True))
    assert (advice.traps, advice.fixes) == ([], [])


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        *((value, {"approvals-off"}) for value in ("off", "false", "no", '"off"')),
        *((value, {"unknown-mode", "manual-headless"}) for value in ("auto", "true", '"no"')),
        ("Manual", {"manual-headless"}),
        ("smart", set()),
    ],
)
def test_modes_are_read_as_hermes_reads_them(config, value, expected):
    advice = advise(config(f"approvals:\n  mode: {value}\n"), HostStats())
    assert traps(advice) - {"no-fallback", "hard-stop-off"} == expected


def test_manual_is_no_trap_with_a_person_there(config):
    assert "manual-headless" not in traps(advise(config(MANUAL), needing(held(why=BlockCause.PERSON))))


@pytest.mark.parametrize(
    ("text", "versions", "expected", "assumed"),
    [
        ("", set(), {"hard-stop-off"}, "nothing names a version"),
        ("_config_version: 20", set(), {"hard-stop-off", "manual-headless"}, "before 0.19"),
        ("_config_version: 20", {"0.9.0", "0.20.5"}, set(), "0.20.5, from the transcripts"),
        ("approvals: {unattended_mode: deny}", set(), set(), "from the key approvals.unattended_mode"),
        ("approvals: {unattended_mode: deny}", {"0.19.0"}, {"hard-stop-off", "ignored-key"}, "0.19.0"),
    ],
)
def test_traps_depend_on_the_version(config, text, versions, expected, assumed):
    advice = advise(config(text), HostStats(versions, has_headless_sessions=True))
    assert traps(advice) - {"no-fallback"} == expected
    assert all(assumed in trap.message for trap in advice.traps)


def test_a_glob_misses_compound_commands(config):
    advice = advise(config("command_allowlist: ['make *']"), needing(held("make a && make b")))
    assert "glob-misses-compound" in traps(advice)


def test_the_allowlist_fix_counts_by_replay(config):
    blocks = [held(), held(), held(" rm -rf build\n", mode="cron"), held("rm -rf dist"), held("rm -rf tmp/a")]
    blocks += [held(by="gatepost"), held("rm -rf src", harmless=False), held("rm -rf keep")]
    path = config("command_allowlist: ['rm -rf tmp/*']\napprovals: {deny: ['*KEEP']}")
    fix = fixes(advise(path, needing(*blocks)))["allowlist"]
    assert (parse(fix.change), fix.removes) == ({"command_allowlist": ["rm -rf build", "rm -rf dist"]}, 4)


@pytest.mark.parametrize(
    "blocks",
    [
        *([held(text)] for text in ("bash", "rm -rf *.o", "rm a[1]", "rm -r ${OUT}", "rm a\x1b b", "")),
        *([held(text)] for text in ("cd a && rm b", "python -c 'a; b'", f"tool --token {SECRET}")),
        [held("find -delete", pattern="find -delete")],
        [held(mode="hardline")],
        [held(why=BlockCause.REVIEWER, mode="smart")],
        [held(), held(harmless=False)],
        [held(), held(why=BlockCause.PERSON)],
    ],
)
def test_what_is_never_allowlisted(blocks):
    assert "allowlist" not in fixes(advise(None, needing(*blocks)))


def test_without_a_config_fixes_come_from_needs_alone():
    assert advise(None, HostStats()).fixes == []
    advice = advise(
        None, needing(held(), timeouts=2, longest_timeout=180, unstopped_loops=1, provider_errors=3)
    )
    assert advice.traps == []
    assert list(fixes(advice)) == ["allowlist", "hard-stop", "terminal-timeout", "fallback", "smart-mode"]
    with pytest.raises(GatepostError, match="--config"):
        apply_fixes.apply_advice(advice)


def test_risky_fixes_are_shown_and_not_applied(config):
    advice = advise(config(MANUAL), needing(held(), held("rm -rf src", mode="cron", harmless=False)))
    assert [fix.id for fix in advice.left] == ["hermes-fallback", "hermes-smart-mode", "hermes-cron-approve"]
    after = parse(advice.changes()[0].after)
    assert after["approvals"] == {"mode": "manual"}
    assert "fallback_providers" not in after


def test_only_the_profile_that_explains_the_blocks_gets_entries(config):
    root, worker = config("").parent, config(MANUAL, "profiles/worker/config.yaml")
    changes = advise(root, needing(held())).changes()
    assert [change.path for change in changes if "rm -rf build" in change.after] == [worker]
    config(MANUAL, "profiles/other/config.yaml")
    advice = advise(root, needing(held()))
    assert fixes(advice)["allowlist"] in advice.left
    assert not any("rm -rf build" in change.after for change in advice.changes())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: [", "not valid YAML at line 1"),
        ("a: \0", "not valid YAML"),
        ("- a", "mapping of settings"),
        ("approvals: manual", "approvals at line 1 must be a mapping"),
        ("command_allowlist: rm", "must be a list"),
        ("command_allowlist:\n- echo a: b", "at line 2 must be text"),
        ("terminal: {timeout: 5m}", "number of seconds"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(config, text, cause):
    path = config(text)
    with pytest.raises(GatepostError, match=f"{re.escape(str(path))}: .*{cause}"):
        advise(path, HostStats())


@pytest.mark.parametrize("name", ["", "absent.yaml"])
def test_a_missing_config_is_an_error(tmp_path, name):
    with pytest.raises(GatepostError, match="cannot read"):
        advise(tmp_path / name, HostStats())


@pytest.mark.parametrize(
    "text",
    [
        "approvals: {mode: smart}\n" + MANUAL,
        "a: &shared\n  - ls x\ncommand_allowlist: *shared\n" + MANUAL,
        '{approvals: {mode: manual, cron_mode: "off"}}',
    ],
)
def test_a_file_that_cannot_be_edited_safely_is_still_diagnosed(config, text):
    advice = advise(config(text), needing(held()))
    assert "manual-headless" in traps(advice)
    with pytest.raises(GatepostError, match="left as it is"):
        advice.changes()


@pytest.mark.usefixtures("agreed")
def test_apply_keeps_the_file_as_it_was_kept_and_is_idempotent(config, home, capsys):
    before = TRAPPED.replace("\n", "\r\n")
    real = config(before, "dotfiles/hermes.yaml")
    real.chmod(0o640)
    link = real.parents[1] / "config.yaml"
    link.symlink_to(real)
    stats = needing(held(), versions={"0.19.0"}, timeouts=1, longest_timeout=60)
    for _ in range(2):
        apply_fixes.apply_advice(advise(link, stats), [Path("/my runs/state.db")])
    after, shown = real.read_bytes().decode(), capsys.readouterr().out
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    assert after.count("\n") == after.count("\r\n")
    assert re.findall("# .*", after) == re.findall("# .*", before)
    assert traps(advise(link, stats)).isdisjoint({"short-timeout", "scalar-threshold", "hard-stop-off"})
    assert [backup.read_bytes().decode() for backup in link.parent.glob("*.bak")] == [before]
    assert "+  - rm -rf build" in shown
    assert re.search(r"gatepost analyze '/my runs/state.db' --compare \d{4}-\S+Z\n", shown)
    assert shown.endswith("There is nothing to apply.\n")
    assert home.events() == ["applied"]
    assert SECRET not in shown + str(home.receipts())


@pytest.mark.usefixtures("agreed")
def test_secrets_stay_out_of_traps_and_the_diff(config, capsys):
    key = "key: |\n  -----BEGIN PRIVATE KEY-----\n" + "  c2VjcmV0\n" * 5 + "  -----END PRIVATE KEY-----\n"
    advice = advise(config(f"command_allowlist: ['a {SECRET} | b']\n{key}"), HostStats())
    apply_fixes.apply_advice(advice)
    assert "dead-allowlist-entry" in traps(advice)
    assert not re.search(f"{SECRET}|c2VjcmV0", repr(advice) + capsys.readouterr().out)


@pytest.mark.usefixtures("agreed")
def test_a_change_during_the_prompt_leaves_every_file_alone(config, monkeypatch):
    first, second = config(MANUAL), config(MANUAL, "profiles/a/config.yaml")
    monkeypatch.setattr(apply_fixes, "confirm", lambda *_: second.write_text("# theirs\n"))
    with pytest.raises(GatepostError, match="meanwhile"):
        apply_fixes.apply_advice(advise(first.parent, HostStats()))
    assert (first.read_text(), second.read_text()) == (MANUAL, "# theirs\n")


APPLY = """\
import click, pathlib
from gatepost.cli.apply_fixes import apply_advice
from gatepost.reports.hermes_config import advise
from gatepost.reports.host_stats import HostStats
click.command("apply")(lambda: apply_advice(advise(pathlib.Path.home() / ".hermes", HostStats())))()
"""


def test_on_a_terminal_the_code_applies_it(home):
    path = home.write(".hermes/config.yaml", MANUAL)
    with TerminalRun([sys.executable, "-c", APPLY], cwd=home.project, env=home.environment) as run:
        code = run.code()
        assert "+  hard_stop_enabled: true" in run.screen
        assert path.read_text() == MANUAL
        run.type(code + "\n")
        assert run.finish() == 0, run.screen
    assert "hard_stop_enabled: true" in path.read_text()


def test_a_wrong_code_or_no_terminal_changes_nothing(home):
    home.write(".hermes/config.yaml", MANUAL)
    with home.untouched():
        assert home.attempt(sys.executable, "-c", APPLY, stdin="y\n").returncode == 126
        with TerminalRun([sys.executable, "-c", APPLY], cwd=home.project, env=home.environment) as run:
            run.code()
            run.type("y\n")
            assert run.finish() == 126
    assert home.events() == ["unconfirmed"] * 2
