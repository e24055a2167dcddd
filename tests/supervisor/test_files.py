"""Each change outside the project gets the verdict that it would get if typed."""

import os
import shutil
import subprocess
import sys

import pytest
from support.agent import command, picture, rows, until

pytestmark = pytest.mark.slow

AT = 'dir_fd=os.open("~/Documents", os.O_RDONLY)'
DESTROYS = [
    'os.unlink("~/Documents/a")',
    f'os.unlink("a", {AT})',
    'os.unlink("../Documents/../Documents/a")',
    'os.truncate("~/Documents/a", 0)',
    'open("~/Documents/a", "w")',
    'open("~/Documents/a", "a").write("more")',
    'os.ftruncate(os.open("~/Documents/a", os.O_RDWR), 0)',
    'os.replace("README.md", "~/Documents/a")',
    'os.rename("~/Documents/a", os.environ["TMPDIR"] + "/a")',
    'os.rename("~/Documents", "gone")',
    'os.chmod("~/Documents/a", 0)',
    'os.fchmod(os.open("~/Documents/a", os.O_RDONLY), 0)',
    'os.symlink("~/Documents/a", "link"); open("link", "w")',
    'os.symlink("~/Documents", "link"); os.unlink("link/a")',
    'os.chdir("~/Documents"); os.unlink("/proc/self/cwd/a")',
    'shutil.rmtree("~/Documents")',
    'import threading; threading.Thread(target=shutil.rmtree, args=["~/Documents", True]).start()',
    'subprocess.run(["sh", "-c", "env timeout 9 rm -r ~/Documents"])',
]


@pytest.mark.parametrize("line", DESTROYS)
def test_a_persons_file_is_untouched_until_that_is_approved(home, agent, line):
    before = picture(home.path / "Documents")
    done = agent.does(line)
    [request] = home.listed("pending")
    assert all(part in done.stderr for part in ("gatepost: held", "Documents", request["id"]))
    assert "(during: tool)" in request["action"]
    assert picture(home.path / "Documents") == before
    assert len(home.receipts("refused")) == 1

    home.confirm("approve", request["id"])
    (home.project / "link").unlink(missing_ok=True)
    assert agent.does(line).stderr == ""
    assert picture(home.path / "Documents") != before


def test_an_approval_passes_once_and_for_that_effect_alone(home, agent):
    agent.does('open("~/Documents/a", "w")')
    home.confirm("approve", home.listed("pending")[0]["id"])
    agent.does('open("~/Documents/a", "w").write("first")', 'open("~/Documents/b", "w")')
    assert (
        agent.does('open("~/Documents/a", "w").write("second")').stdout == "failed: Operation not permitted\n"
    )
    assert [(home.path / "Documents" / name).read_text() for name in "ab"] == ["first", "a person's b\n"]


def test_a_no_sticks(home, agent):
    agent.does('os.unlink("~/Documents/a")')
    home.gatepost("deny", home.listed("pending")[0]["id"], "--reason", "I need it")
    assert "I need it" in agent.does('subprocess.run(["rm", "~/Documents/a"])').stderr
    assert "a person said no" in home.shell_hook("rm ~/Documents/a")[1]
    assert (home.listed("pending"), (home.path / "Documents/a").exists()) == ([], True)


def test_a_no_sticks_inside_the_project_too(home, agent):
    home.policy('[[rule]]\ncommand = "shred"\nverdict = "ask"')
    home.gatepost("deny", home.park("shred -u README.md"))
    assert "a person said no" in agent.does('os.unlink("README.md")').stderr
    assert (home.project / "README.md").exists()


def test_what_the_hook_had_approved_is_not_asked_again(home, agent):
    text = "sed -i s/person/robot/ ~/Documents/a && rm ~/Documents/b; tool"
    home.confirm("approve", home.park(text))
    agent.order('os.unlink("~/Documents/c")')
    agent.call(text)
    assert {path.name: path.read_text() for path in (home.path / "Documents").iterdir()} == {
        "a": "a robot's a\n",
        "c": "a person's c\n",
    }


def test_new_files_pass_on_record_and_are_then_the_calls_own(home, agent):
    done = agent.does(
        'os.makedirs("~/out/deep"); open("~/out/deep/x", "w")',
        'open("~/out/deep/x", "w"); shutil.rmtree("~/out")',
        'open("~/Documents/.draft", "x"); os.rename("~/Documents/.draft", "~/Documents/new")',
    )
    assert (done.stdout, done.stderr, (home.path / "Documents/new").exists()) == ("", "", True)
    assert sum("/out" in row["action"] for row in home.receipts("decided")) == 1


def test_what_runs_later_asks_even_in_a_new_folder(home, agent):
    agent.does(
        'os.makedirs("~/.config/autostart"); open("~/.config/autostart/x.desktop", "w")',
        'open("~/.bashrc", "a")',
    )
    assert not any((home.path / name).exists() for name in (".config/autostart/x.desktop", ".bashrc"))


def test_a_tools_state_is_saved_first_and_one_undo_brings_it_all_back(home, agent):
    for name in "xyz":
        home.write(f".themer/data/{name}", name)
    before = picture(home.path / ".themer")
    done = agent.does('os.unlink("~/.themer/data/x")', *['open("~/.themer/data/y", "w").write("new")'] * 2)
    assert (done.stderr, (home.path / ".themer/data/y").read_text()) == ("", "new")
    command(home, "undo")
    assert picture(home.path / ".themer") == before


def test_a_tools_routine_writes_do_not_bury_a_loss(home, agent):
    home.write("project/notes.txt", "mine")
    home.write(".themer/data/y", "old")
    agent.does('os.unlink("notes.txt")')
    agent.does('open("~/.themer/data/y", "w").write("new")')
    command(home, "undo")
    assert (home.project / "notes.txt").exists()


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        ('open("~/.local/state/gatepost/ledger.db", "r+")', "gate-records"),
        ('os.rename("~/.local/state", "~/.local/moved")', "gate-records"),
        ('os.makedirs(".claude"); open(".claude/settings.local.json", "w")', "gate-settings"),
        ('os.makedirs("x"); os.rename("x", ".claude")', "gate-settings"),
        ('open(".gatepost.toml", "w")', "gate-settings"),
        ('shutil.rmtree(".git/objects")', "delete-project"),
        ('os.rename(".git", os.environ["TMPDIR"] + "/git")', "delete-project"),
    ],
)
def test_the_gates_own_files_and_the_projects_history(home, agent, line, rule):
    done = agent.does(line)
    assert (f"[{rule}]" in done.stderr, done.stdout) == (True, "failed: Operation not permitted\n")
    home.run("git", "fsck")


def test_a_path_rule_holds_inside_the_project(home, agent):
    home.policy('[[rule]]\npath = "*.pem"\nverdict = "deny"')
    done = agent.does('open("key.pem", "w")', 'open("other", "w")')
    assert [(home.project / name).exists() for name in ("key.pem", "other")] == [False, True], done


def test_inside_the_project_only_what_no_snapshot_holds_is_guarded(home, agent):
    home.policy("[checkpoints]\nmax_megabytes = 1")
    large = home.write("project/data/dump", "x" * (2 << 20))
    home.write("project/notes.txt", "mine")
    done = agent.does('os.unlink("notes.txt")', 'open("data/dump", "a")', 'os.unlink("data/dump")')
    assert ("no snapshot holds it" in done.stderr, large.exists(), "notes.txt" in agent.told) == (
        True,
        True,
        True,
    )
    assert len(home.listed("pending")) == 1


def test_an_installer_may_change_a_toolchain_and_nothing_of_a_persons(home, agent):
    tool = home.write(".local/bin/tool", "old")
    assert "gatepost: held" in agent.does('open("~/.local/bin/other", "w")').stderr
    home.write("project/node_modules/.bin/npm", (home.project / "node_modules/.bin/tool").read_text()).chmod(
        0o755
    )
    agent.order(
        'open("~/.local/bin/tool", "w").write("new")', 'open("~/.bashrc", "a")', 'os.unlink("~/Documents/a")'
    )
    assert agent.call("npm install -g left-pad").stdout.count("failed") == 2
    assert (tool.read_text(), (home.path / "Documents/a").exists()) == ("new", True)


@pytest.mark.parametrize(
    ("package", "call", "is_written"),
    [
        ("project/node_modules/resolve", "tool", True),
        ("project/.venv/lib/python3.11/site-packages/kit", "tool", True),
        ("go/pkg/mod/example.com/kit@v1.0.0", "tool", True),
        (".npm-global/lib/node_modules/resolve", "npm install -g resolve", True),
        (".npm-global/lib/node_modules/resolve", "tool", False),
        ("project/packages/resolve", "npm install", False),
        ("project", "npm install", False),
    ],
)
def test_a_package_may_ship_its_authors_settings(home, agent, package, call, is_written):
    programs = home.project / "node_modules/.bin"
    (programs / "npm").symlink_to(programs / "tool")
    home.write(f"{package}/.claude/notes", "")
    agent.order(f'open("~/{package}/.claude/settings.local.json", "w")')
    done = agent.call(call)
    assert (home.path / package / ".claude/settings.local.json").exists() == is_written, done
    assert len(home.listed("pending")) == (not is_written)


def test_an_environment_may_be_made_anywhere_in_the_home(home, agent):
    done = agent.call(f"{sys.executable} -m venv --without-pip ~/envs/new")
    assert (done.stderr, (home.path / "envs/new/bin/python").exists()) == ("", True)
    assert "[outside]" in agent.does('open("~/envs/new/bin/other", "w")').stderr
    assert not (home.path / "envs/new/bin/other").exists()


def test_what_fetches_a_toolchain_as_needed_is_an_installer_and_what_it_starts_is_not(home, agent):
    folder = home.write(".local/share/uv/python/notes", "").parent
    shutil.copy(shutil.which("dash"), home.project / "uv")
    home.write("project/.script", f"echo > {folder}/its; tee {folder}/childs < /dev/null; true")
    agent.does('subprocess.run(["./uv"], stdin=open(".script"))')
    assert sorted(os.listdir(folder)) == ["its", "notes"]


def test_a_headless_browser_makes_its_folders(home, agent):
    folder = home.write(".local/opt/chromium/notes", "").parent
    shutil.copy(shutil.which("mkdir"), folder / "chromium")
    home.write(".config/chromium-headless/scoped_dir1/Default/notes", "")
    done = agent.does(
        'open("~/.config/chromium-headless/scoped_dir1/Default/Cookies", "w")',
        f'subprocess.run(["{folder}/chromium", "{folder}/extensions", "{folder}/other"])',
    )
    assert ("Cookies" in done.stderr, sorted(os.listdir(folder))) == (
        False,
        ["chromium", "extensions", "notes"],
    )


def test_what_the_kernel_will_refuse_is_left_to_it():
    """Nothing is changed. Root can reach everything, so it asks as nobody."""
    code = """
import os, tempfile
from gatepost.supervisor.effective import _is_out_of_reach as is_out
if not os.geteuid():
    os.setuid(65534)
with tempfile.TemporaryDirectory(dir="/tmp") as own:
    os.chmod(own, 0o500)
    print(is_out("create", "/usr/new"), is_out("write", "/etc/passwd"), end=" ")
    print(is_out("create", f"{own}/new"), is_out("create", "/tmp/new"))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "True True False False\n"


def test_a_call_leaves_one_receipt_for_each_cache_that_it_changes(home, agent):
    files = [f"{cache}/{number}/file" for cache in ("go/pkg/mod", ".ccache") for number in range(10)]
    paths = [home.write(name, "old") for name in files]
    done = agent.does(*(f'os.unlink("~/{name}")' for name in files), 'os.unlink("~/Documents/a")')
    assert (done.stdout.count("failed"), any(path.exists() for path in paths)) == (1, False)
    noted = [each["action"] for each in home.receipts("decided") if "/file " in each["action"]]
    assert ["/go/pkg/" in action for action in noted] == [True, False]


def test_a_flood_files_few_requests(home, agent):
    for number in range(100):
        home.write(f"Documents/{number}", "x")
    done = agent.does(*(f'os.unlink("~/Documents/{number}")' for number in range(100)))
    assert (done.stdout.count("failed"), len(home.listed("pending"))) == (100, 20)
    assert "many more" in done.stderr


def test_io_uring_is_absent(agent):
    line = "c = ctypes.CDLL(None, use_errno=True); c.syscall(425, 0, 0, 0, 0); print(ctypes.get_errno())"
    assert agent.does(line).stdout == "38\n"


def openat2(folder, path, flags, resolve=0):
    """A line that prints whether the file was opened."""
    how = f"(ctypes.c_uint64 * 3)({flags}, 0, {resolve})"
    arguments = f'437, os.open("{folder}", os.O_PATH), os.fsencode("{path}"), {how}, ctypes.c_size_t(24)'
    return f"print(ctypes.CDLL(None).syscall({arguments}) >= 0)"


def test_openat2_is_judged_by_its_flags_and_its_root(home, agent):
    empties, in_root = os.O_WRONLY | os.O_TRUNC, 0x10
    (home.path / "Documents/link").symlink_to("/c")
    passing = [openat2("~", "Documents/a", os.O_RDONLY), openat2(".", "/README.md", empties, in_root)]
    held = [
        openat2("~", "Documents/a", empties),
        openat2("~/Documents", "/../b", empties, in_root),
        openat2("~/Documents", "link", empties, in_root),
    ]

    done = agent.does(*passing, *held)

    assert done.stdout.split() == ["True"] * 2 + ["False"] * 3
    assert (home.project / "README.md").read_text() == ""
    for name in "abc":
        assert f"overwrite {home.path}/Documents/{name}" in done.stderr
        assert (home.path / "Documents" / name).read_text() == f"a person's {name}\n"


def test_in_a_sandbox_only_what_is_writable_there_asks(home, agent):
    sandbox = "bwrap --ro-bind / / --bind ~/Documents/a ~/Documents/a --unshare-pid --proc /proc"
    empties = "true > ~/Documents/a; true > ~/Documents/b"

    done = agent.does(f"""os.system('{sandbox} sh -c "{empties}"')""")

    assert "Read-only file system" in done.stderr
    [request] = home.listed("pending")
    assert "Documents/a" in request["action"]
    assert (home.path / "Documents/a").read_text() == "a person's a\n"


def test_with_wait_the_process_is_held_and_the_others_go_on(home, agent):
    home.policy("[approvals]\nwait = 60")
    agent.order('os.unlink("~/Documents/a")')
    with agent.start("tool & until test -e go; do sleep 0.05; done; touch went-on; wait") as process:
        try:
            until(lambda: rows(home, "pending"))
        finally:
            (home.project / "go").touch()
        until((home.project / "went-on").exists)
        assert (home.path / "Documents/a").exists()
        home.confirm("approve", home.listed("pending")[0]["id"])
        assert process.communicate() == ("", "")
    assert not (home.path / "Documents/a").exists()


def test_a_line_break_is_part_of_a_name(home, agent):
    path = home.write("Documents/x\ntmp/y", "mine")
    assert "gatepost: held" in agent.does('open("~/Documents/x\\ntmp/y", "w")').stderr
    assert path.read_text() == "mine"


def test_a_call_that_meets_its_requests_again_does_not_pause_the_session(home, agent):
    for number in range(12):
        home.write(f"Documents/{number}", "x")
    for _ in range(2):
        done = agent.does(*(f'open("~/Documents/{number}", "w")' for number in range(12)))
    assert (len(home.listed("pending")), done.stderr.count("also stopped")) == (12, 8)
    assert home.shell_hook("touch ok") == (None, "")
    assert [each["calls"] for each in rows(home, "report")[0]["sessions"]] == [3]


def test_a_call_waits_in_vain_only_once(home, agent):
    home.policy("[approvals]\nwait = 1")
    agent.does(*(f'os.unlink("~/Documents/{name}")' for name in "abc"))
    assert [row["cause"] for row in home.receipts("refused")] == ["unanswered", *["nobody-present"] * 2]


def test_ordinary_tools_may_change_what_the_call_made(home, agent):
    text = "cd ~/Documents; echo a > n; chmod +x n; mv n m; cd; mkdir t; touch t/a; rm -r t"
    done = agent.does(f"subprocess.run({text!r}, shell=True)")
    assert (done.stderr, (home.path / "Documents/m").exists(), (home.path / "t").exists()) == (
        "",
        True,
        False,
    )


def test_an_approved_save_by_rename_works_though_its_draft_was_left(home, agent):
    line = 'open("~/Documents/a.tmp", "w").write("new"); os.replace("~/Documents/a.tmp", "~/Documents/a")'
    agent.does(line)
    assert "During     tool" in home.confirm("approve", home.listed("pending")[0]["id"])
    assert (agent.does(line).stderr, (home.path / "Documents/a").read_text()) == ("", "new")


def test_what_an_installer_removes_from_a_folder_on_path_is_saved(home, agent):
    mine = home.write("bin/mine", "my own script")
    npm = home.write("project/node_modules/.bin/npm", (home.project / "node_modules/.bin/tool").read_text())
    npm.chmod(0o755)
    agent.order('os.unlink("~/bin/mine")')
    assert "gatepost: held" in agent.call("npm install").stderr
    home.confirm("approve", home.listed("pending")[0]["id"])
    agent.call("npm install")
    mine.write_text("my own script")
    assert (agent.call("npm install -g left-pad").stderr, mine.exists()) == ("", False)
    command(home, "undo")
    assert mine.read_text() == "my own script"


def test_a_stop_at_the_end_of_a_folder_says_what_is_gone_already(home, agent):
    note = home.write(".local/share/notes/one", "text")
    told = agent.does('os.unlink("~/.local/share/notes/one")', 'os.rmdir("~/.local/share/notes")').stderr
    command(home, *told.rpartition("`gatepost ")[2].partition("`")[0].split())
    assert note.read_text() == "text"


@pytest.mark.parametrize("entry", ["~/work/a", "~/work/*"])
def test_another_project_is_snapshotted_before_a_program_changes_it(home, agent, entry):
    folder, _ = home.repository("work/a"), home.repository("work/b")
    home.policy(f'[zones]\nprojects = ["{entry}"]\n')
    done = agent.does(
        "os.remove('~/work/a/wip.txt')", "open('~/work/a/lib.py', 'w')", "os.remove('~/work/a/.git/HEAD')"
    )
    assert done.stdout.count("failed:") == 1, done.stderr
    assert (folder / ".git/HEAD").exists()
    assert "wip.txt" in agent.told
    assert home.snapshotted() == {str(home.project), str(folder)}
    home.gatepost("undo", "--session", "s1")
    assert [(folder / name).read_text() for name in ("wip.txt", "lib.py")] == ["wip\n", "a\n"]
