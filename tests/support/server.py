"""A real `gatepost serve` on a free loopback port, and a small client for it."""

import http.client
import json as jsonlib
import re
import select
import subprocess
import tempfile
from contextlib import closing, contextmanager
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from gatepost.core.locations import locate
from gatepost.server.store.accounts import Accounts
from gatepost.server.store.database import open_database
from support.home import GATEPOST


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return jsonlib.loads(self.text)


class Client:
    """Follows no redirect. `headers` go with every request, and a browser's `csrf` is for its forms."""

    def __init__(self, port, headers=None):
        self.port, self.headers, self.csrf = port, headers or {}, None

    def get(self, path, **more):
        return self.request("GET", path, **more)

    def post(self, path, json=None, **more):
        return self.request("POST", path, json=json, **more)

    def request(self, method, path, **more):
        with self.open(method, path, **more) as response:
            return Reply(response.status, response.headers, response.read().decode())

    @contextmanager
    def open(self, method, path, json=None, form=None, body=None, headers=None):
        """The response, unread, as a stream needs it. `path` may be a whole URL of this server."""
        kind = {}
        if json is not None:
            body, kind = jsonlib.dumps(json), {"Content-Type": "application/json"}
        if form is not None:
            body, kind = urlencode(form), {"Content-Type": "application/x-www-form-urlencoded"}
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
            target = re.sub(r"^https?://[^/]+", "", path)
            connection.request(method, target, body, kind | self.headers | (headers or {}))
            yield connection.getresponse()


class Server:
    """`with Server(home) as server:`. A `database` (path or URL) makes it a team's; `options` go to serve."""

    def __init__(self, home, database=None, options=()):
        self.home, self.database, self.options = home, database and str(database), options
        self.port, self.process, self.output = 0, None, ""

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start(self):
        """After `stop`, on the same port."""
        database = ["--database", self.database] if self.database else []
        self._errors = tempfile.TemporaryFile("w+")  # noqa: SIM115
        self.process = subprocess.Popen(
            [GATEPOST, "serve", "--port", str(self.port), *database, *self.options],
            cwd=self.home.project,
            env=self.home.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            bufsize=0,
            start_new_session=True,
        )
        try:
            assert select.select([self.process.stdout], [], [], 60)[0]
            line = self.process.stdout.readline().decode()
            self.output += line
            self.port = int(re.search(r"http://127\.0\.0\.1:(\d+)", line)[1])
            assert self.client().get("/healthz").status == 200
        except Exception as error:
            self.stop(kill=True)
            raise AssertionError(f"the server did not start:\n{self.output}") from error
        return self

    def stop(self, kill=False):
        """Returns the exit status. `output` then holds stdout and stderr."""
        process, self.process = self.process, None
        if process is None:
            return None
        with process, self._errors:
            process.kill() if kill else process.terminate()
            try:
                process.wait(15)
            finally:
                process.kill()
            self._errors.seek(0)
            self.output += process.stdout.read().decode() + self._errors.read()
        return process.returncode

    @contextmanager
    def accounts(self):
        with closing(open_database(self.database or locate(self.home.environment).server)) as database:
            yield Accounts(database)

    def token(self, name, role):
        with self.accounts() as accounts:
            return accounts.issue_token(name, role)

    def login_link(self, name):
        with self.accounts() as accounts:
            return f"{self.url}/login?token={accounts.issue_link(name)}"

    def client(self, token=None):
        return Client(self.port, {"Authorization": f"Bearer {token}"} if token else {})

    def browser(self, name):
        """A client that has logged in with a link, and holds the cookie."""
        secret = urlsplit(self.login_link(name)).query.removeprefix("token=")
        reply = self.client().post("/login", form={"token": secret})
        assert reply.status == 303, reply.text
        client = Client(self.port, {"Cookie": reply.headers["set-cookie"].split(";")[0]})
        client.csrf = re.search(r'name="csrf" value="(\w+)"', client.get("/").text)[1]
        return client
