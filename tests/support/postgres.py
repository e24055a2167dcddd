"""A private PostgreSQL cluster on loopback, in a temporary folder."""

from __future__ import annotations

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg

_TOOLS = Path(__file__).resolve().parents[2] / ".tools"


def find_programs() -> Path:
    """tests/e2e/install-tools looks in the same places."""
    on_path = [Path(found).resolve()] if (found := shutil.which("initdb")) else []
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    for initdb in (*on_path, *debian, _TOOLS / "postgres/bin/initdb"):
        if initdb.with_name("postgres").exists():
            return initdb.parent
    raise RuntimeError("PostgreSQL is not installed; `make e2e` installs it")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    """Runs inside a `with` block. `url` names its first database, and `new_database()` an empty one."""

    def __init__(self, durable: bool = False) -> None:
        self.password, self.port = secrets.token_hex(8), free_port()
        self.url = self._url("postgres")
        self._programs, self._durable = find_programs(), durable
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Postgres:
        # Not under pytest's own folder, which only its owner may enter.
        self._folder = Path(tempfile.mkdtemp(prefix="gatepost-postgres-"))
        try:
            self._create()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop(crash=True)
        shutil.rmtree(self._folder)

    def new_database(self) -> str:
        name = f"test_{secrets.token_hex(4)}"
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def start(self) -> None:
        where = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        self._process = self._spawn("postgres", *where, "-c", f"fsync={self._durable}")
        deadline = time.monotonic() + 60
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                return psycopg.connect(self.url, connect_timeout=5).close()
            except psycopg.OperationalError:
                time.sleep(0.05)
        raise self._failure()

    def stop(self, crash: bool = False) -> None:
        """After a crash, the next start has to recover from the log."""
        if self._process:
            self._process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
            self._process.wait(60)
            self._process = None

    def restart(self, crash: bool = False) -> None:
        self.stop(crash)
        self.start()

    def _url(self, name: str) -> str:
        return f"postgresql://gatepost:{self.password}@127.0.0.1:{self.port}/{name}"

    def _create(self) -> None:
        (self._folder / "password").write_text(self.password)
        if user := _other_user():
            for path in (self._folder, self._folder / "password"):
                os.chown(path, user.pw_uid, user.pw_gid)
        login = ["--username=gatepost", "--pwfile=password", "--auth=scram-sha-256"]
        locale = "C.UTF-8" if os.uname().sysname == "Linux" else "en_US.UTF-8"
        if self._spawn("initdb", "data", "--no-sync", "--encoding=UTF8", f"--locale={locale}", *login).wait():
            raise self._failure()

    def _spawn(self, program: str, *arguments: str) -> subprocess.Popen[bytes]:
        user = _other_user()
        identity = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []} if user else {}
        with (self._folder / "log").open("ab") as log:
            return subprocess.Popen(
                [self._programs / program, *arguments],
                cwd=self._folder,
                env={"PATH": os.defpath, "LC_ALL": "C"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **identity,
            )

    def _failure(self) -> RuntimeError:
        return RuntimeError(f"PostgreSQL did not start:\n{(self._folder / 'log').read_text()[-2000:]}")


def _other_user() -> pwd.struct_passwd | None:
    """PostgreSQL refuses to run as root."""
    return pwd.getpwnam("nobody") if os.getuid() == 0 else None
