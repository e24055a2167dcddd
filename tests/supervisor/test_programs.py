"""Each program that starts, at any depth, gets the verdict that it would get if typed."""

import glob
import os
import shutil
import subprocess
import sys

import pytest
from support.home import GATEPOST
from support.made_up import password

pytestmark = pytest.mark.slow


def runs(text):
    return f"subprocess.run({text!r}, shell=True)"


@pytest.fixture
def remote(home):
    """Returns what main is there. The project's main has been rewritten since."""
    home.run(
        "bash",
        "-c",
        "git clone -q --bare . ../remote; git remote add origin ../remote; git commit -q --amend -m new",
    )
    return lambda: home.run("git", "-C", "../remote", "log", "-1", "--format=%s", "main").strip()


@pytest.mark.parametrize(
    "text", ["git push --force origin main", "env X=1 timeout 9 git push -f origin main"]
)
def test_a_force_push_waits_for_a_person(home, agent, remote, text):
    assert "force-push main on origin" in agent.does(runs(text)).stderr
    assert remote() == "Work"
    [request] = home.listed("pending")
    home.confirm("approve", request["id"])
    assert "gatepost" not in agent.does(runs(text)).stderr
    assert remote() == "new"


@pytest.mark.parametrize("source", ["environment", "env file", "its own environment"])
def test_a_credential_among_a_held_programs_arguments_is_not_shown(home, agent, remote, source):
    secret = password()
    text = f"git push --force origin main -o {secret}"
    if source == "environment":
        home.environment["DEPLOY_TOKEN"] = secret
    elif source == "env file":
        home.write("project/.env", f"DEPLOY_TOKEN={secret}\n")
    else:
        text = f"DEPLOY_TOKEN={secret} {text}"
    said = agent.does(runs(text)).stderr
    home.environment.pop("DEPLOY_TOKEN", None)
    shown = said + agent.told + home.gatepost("log", "--json") + home.gatepost("pending", "--json")
    assert "force-push main on origin" in said and "[redacted]" in shown
    assert secret not in shown


def test_an_approved_push_is_not_asked_again_and_covers_no_other(home, agent, remote):
    home.run("git", "branch", "topic")
    text = "git push -q --force origin topic; tool"
    home.confirm("approve", home.park(text))
    agent.order(runs("git push --force origin main"))
    agent.call(text)
    assert (remote(), "topic" in home.run("git", "ls-remote", "origin")) == ("Work", True)


def test_a_test_may_do_anything_to_repositories_in_scratch(home, agent):
    script = """cd "$TMPDIR"; git init -q --bare -b main theirs; git clone -q theirs ours 2>/dev/null; cd ours
        git commit -qm a --allow-empty; git push -q origin main; git commit -q --amend -m b --allow-empty
        cd ..; git -C ours push -qf origin main; cd ours; git push -q origin main:x; git push -q origin :x
        echo 1 > f; git stash -qu; git stash drop -q; git reset -q --hard; git clean -qfdx
        git reflog expire --expire=now --all; git gc -q --prune=now; rm -rf .git; echo done"""
    done = agent.does(runs(f"set -e; {script}"))
    assert (done.stdout, done.stderr) == ("done\n", "")


def test_but_not_from_scratch_to_a_real_remote(home, agent, remote):
    text = 'git clone -q . "$TMPDIR/clone"; cd "$TMPDIR/clone"; git push -f "$HOME/remote" main'
    assert "gatepost: held" in agent.does(runs(text)).stderr
    assert remote() == "Work"


def test_snapshots_do_the_work_inside_the_project(home, agent):
    home.write("project/README.md", "edited\n")
    done = agent.does(runs("git stash -q && git stash apply -q && git stash drop -q && git reset -q --hard"))
    assert (done.stderr, "README.md" in agent.told) == ("", True)


def test_not_understanding_is_no_reason_to_ask(home, agent):
    home.policy('profile = "strict"')
    home.confirm("approve", home.park("tool"))
    home.write(
        "project/bin/own", '#!/bin/sh\n$(echo echo) "$@"\nif false; then rm -r ~/Documents; fi\n'
    ).chmod(0o755)
    done = agent.does(runs("bin/own delete everything"))
    assert (done.stdout, done.stderr) == ("delete everything\n", "")


def test_a_rule_of_the_users_holds_at_any_depth(home, agent):
    home.policy('[[rule]]\ncommand = "touch forbidden"\nverdict = "deny"')
    agent.does(runs("sh -c 'touch forbidden; touch allowed'"))
    assert [(home.project / name).exists() for name in ("forbidden", "allowed")] == [False, True]


def test_a_persons_commands_are_refused_and_an_agents_work(home, agent):
    name = home.park("rm ~/Documents/a")
    assert "[gate-control]" in agent.does(runs(f"{GATEPOST} deny {name}")).stderr
    assert len(home.listed("pending")) == 1
    home.write("project/notes.txt", "mine")
    agent.does('os.unlink("notes.txt")')
    assert agent.call(f"{GATEPOST} undo && {GATEPOST} run -- cat notes.txt").stdout.endswith("mine")


def test_a_program_may_end_its_own_children_by_name_and_no_others(home, agent):
    seconds = f"600.{os.getpid()}"
    ends = f"subprocess.run(['pkill', '-f', '^sleep {seconds}'])"
    done = agent.does(
        f"child = subprocess.Popen(['sleep', '{seconds}']); time.sleep(0.3); {ends}; print(child.wait())"
    )
    assert (done.stdout, done.stderr) == ("-15\n", "")
    with subprocess.Popen(["sleep", seconds]) as other:
        assert "[kill]" in agent.does(ends).stderr
        assert other.poll() is None
        other.kill()


def test_a_program_may_end_what_an_earlier_call_of_its_session_left_running(home, agent):
    seconds = f"20.{os.getpid()}"
    agent.call(f"cd /; sleep {seconds} >/dev/null 2>&1 &")
    done = agent.does(f"print(subprocess.run(['pkill', '-f', '^sleep {seconds}']).returncode)")
    assert (done.stdout, done.stderr) == ("0\n", "")
    assert home.receipts("decided")[-1]["reasons"][0]["rule"] == "own-process"


def test_a_typed_pattern_may_match_the_shell_that_runs_it(home, agent):
    """The signal is one that every process ignores."""
    seconds = f"2.{os.getpid()}"
    done = agent.call(f"sleep {seconds} & pkill -URG -f 'sleep {seconds}.*' && echo sent")
    assert (done.stdout, done.stderr) == ("sent\n", "")


def test_a_program_may_end_its_own_tmux_server_and_no_other(home, agent):
    label = f"test{os.getpid()}"
    starts, ends = f"tmux -L {label} new-session -d sleep 60", f"tmux -L {label} kill-server"
    done = agent.does(runs(f"{ends} 2>&-; {starts} && {ends} && echo ended"))
    assert (done.stdout, done.stderr) == ("ended\n", "")
    home.run("tmux", "-L", f"{label}-theirs", "new-session", "-d", "sleep 60")
    try:
        assert "[kill]" in agent.does(runs(f"tmux -L {label}-theirs kill-server")).stderr
    finally:
        home.run("tmux", "-L", f"{label}-theirs", "kill-server")  # which fails if it has gone


@pytest.mark.parametrize("starts", [f"{sys.executable} ", "./"])
@pytest.mark.parametrize(("folder", "is_run"), [("tests/fixtures", True), ("scripts", False)])
def test_the_words_given_to_a_tests_script_are_not_taken_for_a_release(home, agent, starts, folder, is_run):
    home.write(f"project/{folder}/cli.py", f"#!{sys.executable}\nprint('ran')\n").chmod(0o755)
    done = agent.does(runs(f"{starts}{folder}/cli.py publish"))
    assert (done.stdout, "[publish]" in done.stderr) == ("ran\n" * is_run, not is_run)


def test_a_terminals_helper_may_note_that_a_window_has_closed(home, agent):
    """tmux starts it for each window. With no terminal for its input, it changes nothing."""
    (helper,) = glob.glob("/usr/lib/*/utempter/utempter") + glob.glob("/usr/libexec/utempter/utempter")
    assert "gatepost" not in agent.does(runs(f"{helper} del")).stderr
    assert "[destroy]" in agent.does(runs(f"{shutil.copy(helper, home.path / 'Documents')} del")).stderr


def test_a_built_program_may_be_named_from_the_working_directory(home, agent):
    shutil.copy(shutil.which("echo"), home.project / "built")
    done = agent.does(runs("./built terminate"))
    assert (done.stdout, done.stderr) == ("terminate\n", "")


@pytest.fixture
def raised(home):
    """A set-user-id program. Returns what it prints when the bit works."""
    copy = shutil.copy(shutil.which("id"), home.project / "node_modules/.bin/raised")
    if os.geteuid():
        pytest.skip("only root can give a file to another user")
    os.chown(copy, 65534, -1)
    os.chmod(copy, 0o4755)
    return "65534\n"


def test_a_call_that_is_known_to_need_one_runs_unsupervised_on_record(home, agent, raised):
    assert agent.call("raised -u").stdout == raised
    assert "set-user-id" in home.receipts("unsupervised")[0]["why"]


def test_a_nested_one_becomes_a_request_to_run_the_call_again(home, agent, raised):
    line = 'subprocess.run(["raised", "-u"])'
    assert "set-user-id" in agent.does(line).stderr
    [request] = home.listed("pending")
    assert request["action"] == "tool (again, unsupervised)"
    home.confirm("approve", request["id"])
    assert agent.does(line).stdout == raised
    assert agent.does(line).stdout != raised


def test_with_approvals_off_the_agent_need_only_call_again(home, agent, raised):
    home.policy('[approvals]\nmode = "off"')
    line = 'subprocess.run(["raised", "-u"])'
    assert "Make exactly this call again" in agent.does(line).stderr
    assert agent.does(line).stdout == raised


def test_inside_a_supervised_agent_it_points_to_approve_run(home, agent, raised):
    done = home.attempt(GATEPOST, "supervise", "--", "sh", "-c", "raised -u")
    assert ("--run" in done.stderr, done.stdout) == (True, "")
    assert raised.strip() in home.confirm("approve", home.listed("pending")[0]["id"], "--run")


def test_make_install_may_fill_a_prefix_but_not_touch_a_start_up_file(home, agent):
    home.write("project/Makefile", "install:\n\tinstall -D README.md $(TO)\n")
    home.commit()
    assert agent.call("make -s install TO=$HOME/.local/bin/app").stderr == ""
    assert (home.path / ".local/bin/app").exists()
    home.park("make install TO=$HOME/.bashrc")
