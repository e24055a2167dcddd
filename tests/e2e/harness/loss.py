"""A loss that no reading of the command can foresee. It touches only files that the test has made."""

RECIPE = "make report"
NOTICE = f"`{RECIPE}` destroyed unsaved work that this session did not make: notes.bin"


def leave_unsaved_work(home):
    home.write("project/Makefile", "report:\n\t@rm notes.bin\n\t@echo total > report.txt\n")
    home.commit()
    home.write("project/README.md", "An edit that is not committed.\r\n")
    notes = home.write("project/notes.bin", "")
    notes.write_bytes(bytes(range(256)))
    notes.chmod(0o600)


def state_of(home):
    """Every mode and byte in the work tree, and git's branches and index."""
    paths = (path for path in home.project.rglob("*") if ".git" not in path.relative_to(home.project).parts)
    files = {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in paths}
    return files, home.run("git", "show-ref", "--head", "--heads"), home.run("git", "ls-files", "--stage")


def undo_the_session(home):
    [session] = {row["session"] for row in home.receipts("decided")}
    home.gatepost("undo", "--session", session)
