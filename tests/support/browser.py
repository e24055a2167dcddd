"""The machine's own Chromium, driven by Playwright, asking the network for nothing of its own accord."""

import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field

from playwright.sync_api import Page, sync_playwright

DESKTOP = {"width": 1280, "height": 900}
PHONE = {"width": 375, "height": 740}

# tests/e2e/install-tools looks for the same names.
_NAMES = "chromium chromium-browser google-chrome google-chrome-stable chrome".split()
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
]


@contextmanager
def chromium():
    path = next(filter(None, map(shutil.which, _NAMES)), None)
    assert path, "No Chromium or Chrome on PATH. `make e2e` installs it, or says how to."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_QUIET)
        try:
            yield browser
        finally:
            browser.close()


def log_in(page):
    """A tap before the scripts have run would meet another page than the one under test."""
    page.get_by_role("button", name="Log in").click()
    page.get_by_role("heading", name="Inbox").wait_for()
    page.wait_for_load_state()


@dataclass
class Tab:
    page: Page
    requests: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # what a content security policy refuses is among them

    def scrolls_sideways(self):
        return self.page.evaluate(
            "document.documentElement.scrollWidth > document.documentElement.clientWidth"
        )


@contextmanager
def visit(browser, url, viewport=DESKTOP, **options):
    """A tab with a fresh profile. `options` go to Playwright's `new_context`, such as `color_scheme`."""
    with browser.new_context(viewport=viewport, **options) as context:
        tab = Tab(context.new_page())
        context.on("request", lambda request: tab.requests.append(request.url))
        tab.page.on("pageerror", lambda error: tab.errors.append(error.message))
        tab.page.on("console", lambda line: tab.errors.append(line.text) if line.type == "error" else None)
        tab.page.goto(url)
        yield tab
