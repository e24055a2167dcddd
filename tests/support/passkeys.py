"""Chromium's virtual authenticator, and servers with a host name for it."""

import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect

from support.browser import PHONE, visit
from support.postgres import free_port
from support.server import Server


def named_server(home, database=None, url=None):
    """Its `public` address is `url`, or its own port of localhost."""
    port = free_port()
    url = url or f"http://localhost:{port}"
    server = Server(home, database, ["--url", url])
    server.port, server.public = port, url
    return server


@contextmanager
def tls_proxy(folder, port, to):
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost".split()
    subprocess.run([*make, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    listen = f"OPENSSL-LISTEN:{port},bind=127.0.0.1,fork,reuseaddr,verify=0,cert={certificate},key={key}"
    with (folder / "socat.log").open("w") as log, (folder / "socat.log").open() as written:
        proxy = subprocess.Popen(["socat", "-d", "-d", listen, f"TCP:127.0.0.1:{to}"], stderr=log)
        with proxy:
            try:
                while "listening on" not in written.readline():
                    assert proxy.poll() is None, "socat did not start"
                yield
            finally:
                proxy.terminate()


class Device:
    """One browser profile with an authenticator of its own."""

    def __init__(self, tab, server):
        self.tab, self.page, self.server = tab, tab.page, server
        self._cdp = self.page.context.new_cdp_session(self.page)
        self._cdp.send("WebAuthn.enable")
        abilities = dict.fromkeys(("hasResidentKey", "hasUserVerification", "isUserVerified"), True)
        options = {"protocol": "ctap2", "transport": "internal", **abilities}
        self._own = self._cdp.send("WebAuthn.addVirtualAuthenticator", {"options": options})

    def stop_verifying(self):
        """It still signs, but no longer says that it has checked a PIN or a face."""
        self._cdp.send("WebAuthn.setResponseOverrideBits", {**self._own, "isBadUV": True})

    def press(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).click()

    def open(self, path):
        self.page.goto(self.server.public + path)
        self.page.wait_for_url("**/b/**")

    def log_in(self, name):
        self.page.goto(f"{self.server.public}/login?{urlsplit(self.server.login_link(name)).query}")
        self.press("Log in")
        expect(self.page.get_by_role("button", name="Log out")).to_be_visible()

    def add_passkey(self, label):
        self.page.get_by_role("link", name="Passkeys").click()
        self.page.get_by_label("Name of this device").fill(label)
        self.press("Add a passkey")
        expect(self.card(f"Passkey {label}")).to_contain_text("just added")

    def card(self, name):
        return self.page.get_by_role("article", name=name)


@contextmanager
def device(browser, server, name, **options):
    with visit(browser, "about:blank", PHONE, **options) as tab:
        own = Device(tab, server)
        own.log_in(name)
        yield own
