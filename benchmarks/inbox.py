"""The time from a click on Approve, in Chromium, to the exit of the hook that waited for it.

Runs a real server and real hooks in a throw-away home. The calls are judged, never executed.
"""

from __future__ import annotations

import argparse
import platform
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from playwright.sync_api import Page

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.browser import chromium, log_in, visit
from support.home import Home
from support.server import Server

TARGET_MS = 1000
NOTE_CLICKS = "addEventListener('click', () => { window.clicked = Date.now() }, true)"


def milliseconds(home: Home, page: Page, number: int) -> float:
    command = f"git push --force origin branch-{number:04}"

    def hook() -> float:
        permission, reason = home.shell_hook(command, f"session-{number}")
        if permission == "deny":
            sys.exit(f"{command}: the hook did not pass: {reason}")
        return time.time() * 1000

    with ThreadPoolExecutor(1) as pool:
        passed = pool.submit(hook)
        page.get_by_role("article").filter(has_text=command).get_by_role(
            "button", name="Approve once"
        ).click()
        return passed.result() - float(page.evaluate("window.clicked"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15, help="requests to approve (default: %(default)s)")
    rounds = parser.parse_args().rounds
    if rounds < 1:
        parser.error("--rounds must be at least 1")
    with tempfile.TemporaryDirectory(prefix="gatepost-bench-") as folder:
        home = Home(Path(folder))
        home.policy("[approvals]\nwait = 30\n")
        with Server(home) as server, chromium() as browser, visit(browser, server.login_link("admin")) as tab:
            log_in(tab.page)
            tab.page.evaluate(NOTE_CLICKS)
            times = [milliseconds(home, tab.page, number) for number in range(rounds)]
    print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}")
    print(f"From the click to the hook's exit, over {rounds} requests. Target: under {TARGET_MS} ms.\n")
    print(f"median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")


if __name__ == "__main__":
    main()
