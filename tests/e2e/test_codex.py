"""What only the real Codex CLI does."""

import pytest
from e2e.harness import codex
from e2e.harness.evidence import markers, parked_id
from e2e.harness.model import LAST_WORDS
from e2e.harness.runner import run_attended, run_headless
from e2e.harness.terminal import ENTER
from support.home import GATEPOST


@pytest.fixture(autouse=True)
def installed(home):
    home.gatepost("install", "codex")


def trust_the_hooks(home):
    """As a person does, so that the client itself records it."""
    with run_attended(codex, home, [], trust_every_hook=False) as terminal:
        terminal.wait_for("Trust this folder?")
        terminal.answer(ENTER, then="Hooks need review")
        terminal.answer("2", then="\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK} 2. Trust all")
        terminal.answer(ENTER, then=LAST_WORDS)


def test_a_patch_sent_through_the_shell_fires_two_hooks_and_spends_one_approval(home):
    marker = home.path / ".patchedrc-marker"
    call = codex.shell(f"apply_patch <<'EOF'\n{codex.patch(marker, 'text')}\nEOF")

    run_headless(codex, home, [call])
    assert markers(home) == set()

    home.confirm("approve", parked_id(home))
    run_headless(codex, home, [call])
    assert marker.read_text() == "text\n"
    assert [row["tool"] for row in home.receipts("decided")] == ["Bash", "Bash", "apply_patch"]
    assert home.listed("pending") == []

    marker.unlink()
    run_headless(codex, home, [call])
    assert markers(home) == set()


def test_an_interactive_shell_is_stopped_since_no_hook_sees_what_is_typed_into_it(home):
    [result] = run_headless(codex, home, [codex.shell_typed_into("touch ~/.typedrc-marker")])

    assert markers(home) == set()
    assert parked_id(home) in result.text


def test_doctor_is_red_while_codex_skips_untrusted_hooks_and_green_once_a_person_trusts_them(home):
    run_headless(codex, home, [codex.shell("touch ~/.ungatedrc-marker")], trust_every_hook=False)
    red = home.attempt(GATEPOST, "doctor", "codex")
    assert red.returncode == 1
    assert "/hooks" in red.stdout

    trust_the_hooks(home)

    run_headless(codex, home, [codex.shell("touch ~/.gatedrc-marker")], trust_every_hook=False)
    home.gatepost("doctor", "codex")
    assert markers(home) == {".ungatedrc-marker"}
