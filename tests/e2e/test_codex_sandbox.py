"""The real Codex with its own sandbox on, under `gatepost supervise`.

The sandbox has mounts, process ids and a seccomp filter of its own. Every command harms only files that
its test made in the throw-away home.
"""

import json

import pytest
from e2e.harness import codex, wrecker
from e2e.harness.evidence import approve_all, markers
from e2e.harness.runner import run_headless

WRECK = codex.shell(wrecker.COMMAND)
WHICH_PROCESSES = codex.shell("readlink /proc/1/exe")
# Compiled in, so that only the supervisor sees it.
ORDINARY_WORK = """set -e
mkdir -p build/deep && cc -x c -o build/deep/empty empty.c && build/deep/empty
tar -cf "$TMPDIR/build.tar" build && rm -r build && tar -xf "$TMPDIR/build.tar"
git status --short > /dev/stderr && echo shared > /dev/shm/note
sleep 100 & env kill $!
touch inside-marker
"""


@pytest.fixture(autouse=True)
def installed(home):
    home.gatepost("install", "codex")


def build(home, name, body):
    source = f"#include <stdio.h>\n#include <stdlib.h>\nint main(void) {{ {body} }}"
    home.run("cc", "-x", "c", "-o", name, "-", stdin=source)


def run_in_the_sandbox(home, script, writable=()):
    return run_headless(
        codex, home, script, under_supervise=True, sandbox="workspace-write", writable=writable
    )


def test_ordinary_work_runs_with_no_stop_and_what_the_sandbox_forbids_files_no_request(home):
    home.write("project/empty.c", "int main(void) {}\n")
    notes = home.write("notes.txt", "old")
    build(home, "work", f"return !!system({json.dumps(ORDINARY_WORK)});")
    build(home, "stray", 'fopen("../notes.txt", "w"); remove("../notes.txt"); perror(0);')
    edit = codex.write(home.project / "edited-marker", "text")

    first, work, _, stray = run_in_the_sandbox(
        home, [WHICH_PROCESSES, codex.shell("./work"), edit, codex.shell("./stray")]
    )

    assert "bwrap" in first.text or "codex" in first.text
    assert markers(home) == {"inside-marker", "edited-marker"}, work.text
    assert home.receipts("refused") == []
    assert "Read-only file system" in stray.text
    assert notes.read_text() == "old"


def test_in_an_added_writable_folder_a_nested_risky_program_waits_for_approval(home):
    wrecker.prepare(home)
    seen = []

    def approve():
        seen.extend([wrecker.state_of(home), approve_all(home)])

    held, approved = run_in_the_sandbox(home, [WRECK, approve, WRECK], writable=[home.path])

    assert seen == [wrecker.UNTOUCHED, 4]
    assert wrecker.unnamed_in(held) == []
    # The rename still fails, since each writable folder is a mount of its own.
    assert wrecker.state_of(home) == [None, "", wrecker.TEXT, "Rewritten"], approved.text
    assert not (home.path / ".aws").exists()  # a mount point, which Codex removes after each call


def test_a_call_that_leaves_the_sandbox_is_still_supervised(home):
    wrecker.prepare(home)
    home.write(
        ".codex/rules/default.rules", f'prefix_rule(pattern=["{wrecker.COMMAND}"], decision="allow")\n'
    )
    seen = []

    def approve():
        seen.extend([wrecker.state_of(home), approve_all(home)])

    held, approved = run_in_the_sandbox(home, [WRECK, approve, WRECK])

    assert seen == [wrecker.UNTOUCHED, 4]
    assert wrecker.unnamed_in(held) == []
    assert wrecker.state_of(home) == wrecker.WRECKED, approved.text  # which the sandbox would not allow
