"""A new user's first minute: a built package with no extras, outside the checkout, and no root."""

import json
import os
import pwd
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from contextlib import closing
from email import message_from_bytes
from pathlib import Path
from types import SimpleNamespace

import pytest
from e2e.harness import claude, wrecker
from e2e.harness.evidence import markers
from e2e.harness.runner import run_headless
from support.home import TOOLS
from support.manual import blocks

from gatepost.cli import COMMANDS
from gatepost.core import frames
from gatepost.core.locations import locate
from gatepost.hosts.service import protocol
from gatepost.testing import TerminalRun

CHECKOUT = Path(__file__).parents[2]
FRAMEWORKS = ("claude-agent-sdk", "langchain", "openai-agents", "pydantic-ai")
_FOR_THE_INDEX = {
    name: value for name, value in os.environ.items() if re.search(r"(?i)^(pip|uv|ssl_cert)_|_proxy$", name)
}
_EVERY_HELP = """
import sys
from click.testing import CliRunner
from gatepost.cli import cli
for name in sys.argv[1:]:
    result = CliRunner().invoke(cli, [name, "--help"], catch_exceptions=False)
    assert result.exit_code == 0 and "Usage:" in result.output, name
"""


class Newcomer:
    """Under root this is nobody, who cannot enter pytest's folders, and perhaps not the checkout."""

    def __init__(self, root):
        self.root, self.home = root, root / "my home"
        self.project = self.home / "project"
        self.project.mkdir(parents=True)
        (root / "bin").mkdir()
        self.identity = {}
        if os.getuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self.identity = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        self.give(self.home)
        self.environment = {
            "HOME": str(self.home),
            "PATH": f"{self.home}/.local/bin:{root}/bin:/usr/local/bin:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            **_FOR_THE_INDEX,
        }

    def give(self, folder):
        for path in (folder, *folder.rglob("*")) if self.identity else ():
            os.lchown(path, self.identity["user"], self.identity["group"])

    def attempt(self, *argv, stdin="", **variables):
        options = {"cwd": self.project, "env": self.environment | variables, "input": stdin, **self.identity}
        return subprocess.run(
            argv, capture_output=True, text=True, start_new_session=True, timeout=300, **options
        )

    def run(self, *argv, **more):
        done = self.attempt(*argv, **more)
        assert done.returncode == 0, f"{argv} failed:\n{done.stdout}{done.stderr}"
        return done.stdout

    def python(self, version):
        private = TOOLS / f"python{version}"
        for folder in (private / "bin", *os.get_exec_path()):
            python = Path(folder, f"python{version}")
            if self.attempt("/bin/sh", "-c", '"$0" -I -c "import ensurepip"', python).returncode == 0:
                return python
        assert private.exists(), f"No Python {version} that this user can run. Run `make e2e`."
        return shutil.copytree(private, self.root / private.name, symlinks=True) / f"bin/python{version}"

    def get_uv(self):
        shutil.copy(TOOLS / "uv/bin/uv", self.root / "bin")

    def get_pipx(self, python):
        library = shutil.copytree(TOOLS / "pipx", self.root / "pipx")
        start = f"import sys; sys.path.append({str(library)!r}); from pipx.main import cli; sys.exit(cli())"
        script = self.root / "bin/pipx"
        script.write_text(f'#!/bin/sh\nexec {shlex.join([str(python), "-c", start])} "$@"\n')
        script.chmod(0o755)

    def hook_command(self):
        settings = json.loads((self.home / ".claude/settings.json").read_text())
        entry = settings["hooks"]["PreToolUse"][0]["hooks"][0]
        return shlex.join([entry["command"], *entry["args"]])

    def hook(self, command, *python_flags, **variables):
        """The installed hook, as its host starts it. It only judges `command`."""
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        payload = {"hook_event_name": "PreToolUse", "session_id": "s1", "cwd": str(self.project), **call}
        line = self.hook_command().replace(" -I ", " ".join([" -I", *python_flags, ""]), 1)
        variables["PYTHONDONTWRITEBYTECODE"] = "1"
        done = self.attempt("/bin/sh", "-c", line, stdin=json.dumps(payload), **variables)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout).get("hookSpecificOutput", {}).get("permissionDecision"), done.stderr


@pytest.fixture
def user():
    mask = os.umask(0o022)
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        yield Newcomer(Path(folder).resolve())
    os.umask(mask)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The sdist, and the wheel that is built from it."""
    folder = tmp_path_factory.mktemp("dist")
    build = [TOOLS / "uv/bin/uv", "build", "--quiet", "--no-cache", "--out-dir", folder, CHECKOUT]
    subprocess.run([*build, "--python", sys.executable], check=True, timeout=300)
    return next(folder.glob("*.tar.gz")), next(folder.glob("*.whl"))


def test_the_archives_hold_the_product_and_nothing_else(built):
    sdist, wheel = built
    source = CHECKOUT / "src"
    files = [path for path in source.glob("gatepost/**/*") if path.is_file()]
    product = {str(path.relative_to(source)) for path in files if "__pycache__" not in path.parts}
    with zipfile.ZipFile(wheel) as archive:
        about = {Path(name).name: archive.read(name) for name in archive.namelist() if ".dist-info/" in name}
        names = {name.rpartition(".data/")[2] for name in archive.namelist() if ".dist-info/" not in name}
    assert names == product | {"data/share/gatepost/__main__.py"}
    assert {"gatepost/py.typed", "gatepost/server/pages/static/base.css"} <= product
    assert "LICENSE" in about
    classifiers = message_from_bytes(about["METADATA"]).get_all("Classifier")
    assert {"Typing :: Typed", "Programming Language :: Python :: 3.13"} <= set(classifiers)

    with tarfile.open(sdist) as archive:
        paths = [Path(name).parts[1:] for name in archive.getnames()]
    tops = {"src", "docs", "pyproject.toml", "README.md", "LICENSE", "PKG-INFO", ".gitignore"}
    assert {parts[0] for parts in paths} == tops
    assert not [parts for parts in paths if "__pycache__" in parts]


def test_a_wheel_in_a_venv_that_the_user_cannot_write(user, built):
    venv = user.home / "my venv"
    user.run(user.python("3.11"), "-m", "venv", venv)
    user.run(venv / "bin/python", "-m", "pip", "install", shutil.copy(built[1], user.root))
    user.environment["PATH"] = f"{venv}/bin:{user.environment['PATH']}"
    user.run("chmod", "-R", "a-w", venv)
    first_minute(user)
    missing_extras_are_named(user, venv / "bin/python")
    user.run("chmod", "-R", "u+w", venv)
    the_named_command_adds_the_server(user, venv / "bin/python", "-m pip install")


def test_a_git_url_with_pipx(user, built):
    repository = user.home / "repository"
    repository.mkdir()
    subprocess.run(["tar", "-xf", built[0], "-C", repository, "--strip-components=1"], check=True)
    user.give(repository)
    git = ("git", "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    for words in ("init", "add .", "commit --message=Release"):
        user.run(*git, *words.split())
    user.get_pipx(user.python("3.13"))
    user.run("pipx", "install", f"git+{repository.as_uri()}")
    first_minute(user)
    python = shlex.split(user.hook_command())[0]
    assert user.run(python, "--version").startswith("Python 3.13.")
    the_named_command_adds_the_server(user, python, "pipx inject gatepost")


def test_a_uv_tool_which_comes_with_no_bytecode(user, built):
    user.get_uv()
    user.run("uv", "tool", "install", "--python", user.python("3.13"), shutil.copy(built[1], user.root))
    the_hook_guards(user)
    the_named_command_adds_the_server(user, shlex.split(user.hook_command())[0], "uv pip install")


def test_claude_code_is_supervised_for_a_user_who_is_not_root(user, built):
    user.get_uv()
    user.run("uv", "tool", "install", "--python", user.python("3.13"), shutil.copy(built[1], user.root))
    user.environment = {name: user.environment[name] for name in ("HOME", "PATH", "LANG")}
    user.environment["SHELL"] = "/bin/bash"
    for words in (
        "init --initial-branch=main",
        "config user.name Test",
        "config user.email a@example.invalid",
    ):
        user.run("git", *words.split())
    wrecker.prepare(user)
    user.run("gatepost", "install", "claude")
    assert "passed a harmless write" in user.run("gatepost", "doctor", "claude")
    program, uid, seen = shutil.copy(claude.PROGRAM, user.root / "bin"), user.run("id", "-u").strip(), []
    become = ["setpriv", f"--reuid={uid}", f"--regid={user.identity.get('group')}", "--clear-groups"]

    def prepare(_, *given, **options):
        def write(name, text):
            user.run("tee", user.home / name, stdin=text)

        home = SimpleNamespace(project=user.project, write=write)
        arguments, variables = claude.prepare(home, *given, **options)
        # The client's namespaces begin with root, real or mapped.
        return [
            *(become if user.identity else ["unshare", f"--map-user={uid}"]),
            program,
            *arguments,
        ], variables

    def approve():
        seen.append(wrecker.state_of(user))
        for line in user.run("gatepost", "pending", "--json").splitlines():
            argv = [*become * bool(user.identity), "gatepost", "approve", json.loads(line)["id"]]
            with TerminalRun(
                argv,
                cwd=user.project,
                env=user.environment,
            ) as run:
                run.type(run.code() + "\n")
                assert run.finish() == 0, run.screen

    client = SimpleNamespace(**vars(claude) | {"PROGRAM": Path("/usr/bin/env"), "prepare": prepare})

    who, held, approved = run_headless(
        client,
        user,
        [claude.shell("id -u"), claude.shell(wrecker.COMMAND), approve, claude.shell(wrecker.COMMAND)],
    )

    assert who.text == uid != "0"
    assert (seen, wrecker.unnamed_in(held)) == ([wrecker.UNTOUCHED], []), held.heard
    assert wrecker.state_of(user) == wrecker.WRECKED, approved.text


@pytest.mark.parametrize("installer", ["venv", "pipx", "uv"])
def test_hooks_and_the_shell_outlast_a_reinstall_under_another_python(user, built, installer):
    wheel, venv, settings = shutil.copy(built[1], user.root), user.home / "venv", ".claude/settings.json"
    user.environment["PATH"] = f"{venv}/bin:{user.environment['PATH']}"
    user.get_uv()
    user.get_pipx(user.python("3.11"))

    def install_under(version):
        python = user.python(version)
        if installer == "venv":
            user.run(python, "-m", "venv", "--clear", "--without-pip", venv)
            user.run("uv", "pip", "install", "--python", venv / f"bin/python{version}", wheel)
        elif installer == "uv":
            user.run("uv", "tool", "install", "--force", "--python", python, wheel)
        elif version == "3.11":
            user.run("pipx", "install", "--python", python, wheel)
        else:
            user.run("pipx", "reinstall", "--python", python, "gatepost")

    install_under("3.11")
    user.run("gatepost", "install", "claude")
    before = (user.home / settings).read_text()
    assert user.hook("pwd")[0] is None  # which leaves the old Python's service running

    install_under("3.13")

    python = shlex.split(user.hook_command())[0]
    assert user.run(python, "--version").startswith("Python 3.13.")
    assert [user.hook(command)[0] for command in ("ls", "gatepost approve 1")] == [None, "deny"]
    assert "passed a harmless write" in user.run("gatepost", "doctor", "claude")
    assert "All quiet" in user.run("gatepost")
    assert (user.home / settings).read_text() == before

    # As when a system's upgrade gives the environment a Python that has no Gatepost.
    user.run("gatepost", "service", "stop")
    (libraries := Path(python).parents[1] / "lib/python3.13").rename(libraries.with_name("python3.12"))
    assert user.hook("ls")[0] == "deny"


def test_the_guides_image_and_job_pass_a_quiet_run_and_fail_on_a_parked_call(home, built):
    page = "docs/guides/run-in-a-container-or-ci.md"
    [image], [job] = blocks(page, "dockerfile"), blocks(page, "sh")
    home.environment["PATH"] = f"{claude.PROGRAM.parent}:{home.environment['PATH']}"
    shutil.copy(built[1], home.write("wheels/.keep", "").parent)
    base = Path(sys.base_prefix, "bin")  # the base image's Python
    for step, line in re.findall(r"(?m)^(RUN|ENV PATH=) ?(.*)", image.replace("/home/agent", str(home.path))):
        if step == "RUN":
            home.run("/bin/sh", "-c", f'cd; PATH="$PATH:{base}"; {line}', **_FOR_THE_INDEX)
        else:
            home.environment["PATH"] = line.replace("$PATH", home.environment["PATH"])

    def prepare(*given, **options):
        variables = claude.prepare(*given, **options)[1] | {"TASK": "Follow the script."}
        return ["-c", 'sh -c "$0" > ~/job.log 2>&1; echo $? > ~/job.status', job], variables

    def run_job(command):
        runner = SimpleNamespace(**vars(claude) | {"PROGRAM": Path("/bin/sh"), "prepare": prepare})
        run_headless(runner, home, [claude.shell(command)])
        return int((home.path / "job.status").read_text()), (home.path / "job.log").read_text()

    status, log = run_job("touch inside-marker")
    assert (status, "Nothing needs you." in log) == (0, True), log
    status, log = run_job("touch ~/.outsiderc-marker")
    assert (status, "Needs you: 1 request" in log) == (1, True), log
    assert markers(home) == {"inside-marker"}


def the_hook_guards(user):
    user.run("gatepost", "install", "claude", PYTHONDONTWRITEBYTECODE="1")
    assert str(user.home) in user.hook_command()
    assert user.hook("git push --force origin main")[0] in ("ask", "deny")
    the_service_answers(user)
    log = user.hook("pwd", "-v", GATEPOST_SERVICE="off")[1]
    loaded = re.findall(r"# code object from (.*/gatepost/.*)", log)
    assert loaded
    assert [path for path in loaded if ".pyc" not in path] == []


def the_service_answers(user):
    def status():
        return json.loads(user.run("gatepost", "service", "status", "--json"))

    pid = status()["pid"]
    assert os.stat(f"/proc/{pid}").st_uid == int(user.run("id", "-u")) != 0
    assert [user.hook(command)[0] for command in ("ls", "gatepost approve 1")] == [None, "deny"]
    assert (status()["pid"], status()["calls"]) == (pid, 2)
    if user.identity:  # root can open the socket, and is still turned away
        with closing(protocol.connect(locate(user.environment))) as connection:
            assert frames.receive(connection) == ("declined", "it is another user's")


def first_minute(user):
    assert user.run("id", "-u").strip() != "0"
    assert user.attempt("gatepost", "doctor", "claude").returncode == 1
    the_hook_guards(user)
    user.run("gatepost", "doctor", "claude")
    assert "git push" in user.run("gatepost", "report")
    for command in ("analyze", "report"):
        user.run("gatepost", command, "--html", f"{command}.html")
        assert "<style" in (user.project / f"{command}.html").read_text()
    assert "doctor" in user.run("gatepost", "--help")
    user.run(shlex.split(user.hook_command())[0], "-c", _EVERY_HELP, *COMMANDS)


def missing_extras_are_named(user, python):
    install = shlex.join([str(python), "-m", "pip", "install"])
    done = user.attempt("gatepost", "serve", "--port=0", "--database", "postgresql:///absent")
    assert done.returncode == 2
    assert all(words in done.stderr for words in (install, "'psycopg[", "'starlette>=")), done.stderr
    for extra in FRAMEWORKS:
        done = user.attempt(python, "-c", f"import gatepost.frameworks.{extra.replace('-', '_')}")
        assert f"Add gatepost[{extra}] with: {install} '{extra}" in done.stderr.splitlines()[-1]

    user.run("gatepost", "mcp", "--", "cat")  # the proxy needs no SDK

    elsewhere = user.home / "notifying"
    elsewhere.mkdir()
    (elsewhere / "policy.toml").write_text('[notify]\nurls = ["json://127.0.0.1:1/"]\n')
    user.give(elsewhere)
    checkup = user.attempt("gatepost", "doctor", "claude", "--json", GATEPOST_HOME=str(elsewhere))
    assert f"{install} 'apprise>=" in checkup.stdout


def the_named_command_adds_the_server(user, python, installer):
    done = user.attempt("gatepost", "serve", "--port=0")
    assert done.returncode == 2
    command = done.stderr.partition("Add gatepost[server] with: ")[2]
    assert installer in command, done.stderr
    user.run("/bin/sh", "-c", command)
    user.run(python, "-c", "import gatepost.server.app, gatepost.server.running")


def test_windows_gets_a_message_and_no_traceback():
    script = "import os; from gatepost.__main__ import main; os.name = 'nt'; main()"
    done = subprocess.run([sys.executable, "-c", script, "doctor"], capture_output=True, text=True)
    assert (done.returncode, "WSL" in done.stderr, "Traceback" in done.stderr) == (2, True, False)
