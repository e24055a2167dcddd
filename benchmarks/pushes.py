"""How often pushing maintainers' own commits would ask for a credential's sake.

Takes paths of git clones, bare or not. Each of the latest commits is judged as a push to a remote that has
its parents. Nothing is checked out, pushed or run.
"""

from __future__ import annotations

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from gatepost.core.action import Action
from gatepost.policy.decide import decide
from gatepost.policy.settings import Policy
from gatepost.policy.zones import OwnFiles
from gatepost.storage.workspace.disk import DiskFacts


def git(folder: str, *arguments: str, feed: str = "") -> str:
    command = ["git", "-C", folder, *arguments]
    return subprocess.run(command, input=feed, stdout=subprocess.PIPE, text=True, check=True).stdout


def pushes(clone: str, count: int, show: bool) -> Iterator[tuple[bool, float]]:
    """Whether each asks, and the seconds that its decision takes."""
    objects = git(clone, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    with tempfile.TemporaryDirectory() as home:
        project = f"{home}/project"
        git(home, "init", "--quiet", project)
        git(project, "remote", "add", "origin", "https://example.invalid/project")
        Path(project, ".git/objects/info/alternates").write_text(objects)
        for line in git(clone, "rev-list", "--parents", "--min-parents=1", f"-{count}", "HEAD").splitlines():
            commit, *parents = line.split()
            tips = {"heads/topic": commit, "remotes/origin/a": parents[0], "remotes/origin/b": parents[-1]}
            git(
                project,
                "update-ref",
                "--stdin",
                feed="".join(f"update refs/{r} {c}\n" for r, c in tips.items()),
            )
            facts = DiskFacts(project, {"HOME": home, "PATH": os.environ["PATH"]})
            action, started = Action.shell("git push origin topic", project), time.perf_counter()
            decision = decide(action, Policy(), facts, OwnFiles("/-", "/-", "/-"))
            seconds = time.perf_counter() - started
            asks = [reason.message for reason in decision.reasons if reason.rule == "push-secret"]
            if show and asks:
                print(f"{commit[:10]}:", *asks[:3])
            yield bool(asks), seconds


def row(name: str, results: list[tuple[bool, float]]) -> str:
    asks, times = sum(asked for asked, _ in results), [seconds * 1000 for _, seconds in results]
    rate = f"{asks} of {len(results)} ask ({asks / len(results):.1%})"
    return f"{name}: {rate}; median {statistics.median(times):.0f} ms, longest {max(times):.0f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", metavar="CLONE")
    parser.add_argument("-n", "--commits", type=int, default=200, help="of each clone (default: %(default)s)")
    parser.add_argument("--show", action="store_true", help="print each commit that asks, and why")
    options, everything = parser.parse_args(), []
    for clone in options.clones:
        results = list(pushes(clone, options.commits, options.show))
        print(row(clone, results), flush=True)
        everything += results
    print(row("all", everything))


if __name__ == "__main__":
    main()
