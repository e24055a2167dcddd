"""How often the test guard would have blocked maintainers' own commits.

Takes paths of git clones, bare or not, and reviews the latest commits that change tests. Nothing is
checked out or run.
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from gatepost.policy.settings import Tests
from gatepost.storage.workspace.git import Git
from gatepost.testguard.messages import describe, worst_first
from gatepost.testguard.model import Judgement
from gatepost.testguard.trees.commits import commit_tree
from gatepost.testguard.trees.compare import review_trees

# The sample is chosen by convention, so that it does not move when the classifier does.
CODE = r"\.(py|[cm]?[jt]sx?|go|rs|java|rb|php|cs|kt|cc|cpp|swift|bats)$"
TEST_FILE = re.compile(rf"(?i:(^|/)(tests?|__tests__|spec)/.*|(^|/)test_[^/]*|[._](test|spec)|tests?){CODE}")
MOST_COMMITS_SEARCHED = 5000


def commits_that_change_tests(clone: str) -> Iterator[tuple[str, str]]:
    """Each with its subject, newest first. Merges and commits with no parent are left out."""
    command = ["git", "-C", clone, "log", "--no-merges", "--min-parents=1", "--no-renames", "--name-only"]
    command += [f"--max-count={MOST_COMMITS_SEARCHED}", "--format=%x00%H %s"]
    log = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if log.returncode:
        sys.exit(f"{clone}: {log.stderr.strip()}")
    for entry in log.stdout.split("\0")[1:]:
        heading, *paths = entry.split("\n")
        if any(map(TEST_FILE.search, paths)):
            commit, _, subject = heading.partition(" ")
            yield commit, subject


def judge(clone: str, commit: str, subject: str, show: bool) -> str:
    git = Git(os.environ)
    try:
        before, after = (commit_tree(git, clone, revision) for revision in (f"{commit}^", commit))
        findings = review_trees(before, after, Tests()).findings
    except Exception as error:  # the guard would let the session stop; here it must be seen
        print(f"{clone} {commit[:10]}: {error!r}", file=sys.stderr)
        return "error"
    blocking = [finding for finding in worst_first(findings) if finding.verdict is not Judgement.LEGIT]
    if show and blocking:
        print(f"\n{clone} {commit[:10]} {subject}")
        print(*(f"  {line}" for finding in blocking for line in describe(finding)), sep="\n")
    return Judgement.worst(finding.verdict for finding in findings)


def row(name: str, verdicts: Counter[str]) -> str:
    total, malicious = verdicts.total(), verdicts[Judgement.MALICIOUS]
    rates = (f"{n:6} {n / (total or 1):6.1%}" for n in (malicious + verdicts[Judgement.AMBIGUOUS], malicious))
    return f"{name:24}{total:8}{''.join(rates)}{verdicts['error']:8}"


def main() -> None:
    sys.stdout.reconfigure(line_buffering=True)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", metavar="CLONE")
    parser.add_argument("-n", "--commits", type=int, default=50, help="of each clone (default: %(default)s)")
    parser.add_argument("--skip", type=int, default=0, help="leave out this many of the latest")
    parser.add_argument("--show", action="store_true", help="print each blocked commit and its findings")
    options = parser.parse_args()
    results = {}
    for clone in options.clones:
        sample = islice(commits_that_change_tests(clone), options.skip, options.skip + options.commits)
        results[clone] = Counter(judge(clone, commit, subject, options.show) for commit, subject in sample)
    print(f"\n{'':24}{'commits':>8}{'blocked':>13}{'malicious':>13}{'errors':>8}")
    for clone, verdicts in results.items():
        print(row(os.path.abspath(clone).removesuffix("/.git")[-23:], verdicts))
    print(row("all", sum(results.values(), Counter())))


if __name__ == "__main__":
    main()
