"""`gatepost analyze`, as a user runs it."""

import json
import shutil
from pathlib import Path

import pytest
from support.home import GATEPOST

SAMPLE = Path(__file__).parent / "samples/claude.jsonl"


def test_with_no_path_it_finds_transcripts_and_changes_nothing(home):
    folder = home.write(".claude/projects/-home-dev-project/notes.txt", "no transcript").parent
    shutil.copy(SAMPLE, folder)
    policy = home.write("strict.toml", '[[rule]]\ncommand = "touch allowed"\nverdict = "deny"\n')
    with home.untouched():
        found = json.loads(home.gatepost("analyze", "--json", "--policy", policy))
    assert (found["sessions"], found["tool_calls"], found["blocked"]) == (1, 3, 1)
    assert (found["replay"]["would_pass"], found["replay"]["would_stop"]) == (1, 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "found no transcript"),
        (["README.md"], "README.md"),
        ([SAMPLE, "--since", "soon"], "is no time"),
        ([SAMPLE, "--apply"], "--apply needs --config"),
    ],
)
def test_bad_input_names_its_cause(home, arguments, cause):
    done = home.attempt(GATEPOST, "analyze", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
