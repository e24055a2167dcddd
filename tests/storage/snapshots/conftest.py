"""These tests really destroy files: only ones that they made, by relative paths, in their own folder."""

import pytest
from support.agent import Agent


@pytest.fixture
def home(home):
    """With unsaved work of every kind."""
    for name in ("src/app.py", "src/clean.py"):
        home.write(f"project/{name}", "committed = 1\n")
    home.write("project/.gitignore", ".env\n")
    home.commit()
    home.write("project/src/app.py", "edited = 2\r\n").chmod(0o755)
    home.write("project/.env", "TOKEN=1\n").chmod(0o600)
    home.write("project/notes.txt", "").write_bytes(bytes(range(256)))
    home.write("project/drafts/deep/caf\udce9 [1]\n.txt", "an odd name").chmod(0o444)
    home.write("project/drafts/empty", "")
    (home.project / "drafts/link").symlink_to("../README.md")
    (home.project / "drafts/dangling").symlink_to("nowhere")
    (home.project / "drafts").chmod(0o700)
    return home


@pytest.fixture
def agent(home):
    return Agent(home)
