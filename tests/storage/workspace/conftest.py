import os
import subprocess

import pytest

from gatepost.storage.workspace.disk import DiskFacts


class Folder:
    """A temporary directory, with shorthand for filling it and for asking about it."""

    def __init__(self, path, environ):
        self.path = path
        self.environ = environ
        path.mkdir(parents=True, exist_ok=True)

    def __truediv__(self, name):
        return os.path.join(self.path, name) if name else str(self.path)

    def folder(self, name):
        return Folder(self.path / name, self.environ)

    def write(self, *names, text="new\n"):
        for name in names:
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text(text)

    def git(self, *arguments):
        settings = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *settings, *arguments], cwd=self.path, env=self.environ, check=True)

    def commit(self, *names):
        if not (self.path / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.write(*names, text="old\n")
        self.git("add", "-Af")
        self.git("commit", "-q", "--allow-empty", "-m", "Commit")
        return self

    def facts(self, **variables):
        return DiskFacts(str(self.path), {**self.environ, **variables})

    def unsaved(self, *names):
        """The non-empty groups, with relative names."""
        found = self.facts().unsaved(*(self / name for name in names or [""]))
        return {
            group: [os.path.relpath(path, self.path) for path in paths]
            for group, paths in found._asdict().items()
            if paths
        }


@pytest.fixture
def home(tmp_path):
    path = tmp_path.resolve() / "home"
    return Folder(path, {"HOME": str(path), "PATH": os.environ["PATH"]})


@pytest.fixture
def project(home):
    return home.folder("build/project")  # under a rebuildable name, which must not matter


@pytest.fixture
def repo(project):
    project.write(".gitignore", text=".env\nprivate/\nnode_modules/\n")
    return project.commit("a.py", "src/b.py")
