"""Which branches may be deleted unasked. Steps run in a throw-away home; the last is only judged."""

import pytest
from support.agent import Agent

from gatepost.core.action import Action, Verdict
from gatepost.gate.context import GateContext

pytestmark = pytest.mark.slow

START = """git init -q --bare ../origin.git && git remote add origin ../origin.git && git push -q origin main
git checkout -qb topic"""
PAT = "git -c user.name=Pat -c user.email=pat@example.invalid"
PUSH, BACK = "git push -qu origin topic", "git checkout -q main"
UNPUSHED = "echo more >> app.py && git commit -qam work"
ITS = f"agent: {UNPUSHED} && {PUSH}"
USERS, PATS = f"{UNPUSHED} && {PUSH}", f"echo pat >> lib.py && {PAT} commit -qam pat && {PUSH}"
MERGE = f"{BACK} && git merge -q topic && git push -q origin main"
SQUASH = f"{BACK} && git merge -q --squash topic && git commit -qm all && git push -q origin main"
LATER = "echo later >> app.py && git commit -qam later && git push -q origin main"
FORGET, DROP = "git reflog expire --expire=now --all", "git branch -D topic"
DELETE = "git push origin --delete topic"

FINISHED = [
    (ITS, DELETE),
    (ITS, FORGET, "git push origin :refs/heads/topic"),
    (ITS, BACK, DROP, DELETE),
    (ITS, f"{BACK} && git pull && {DROP} && {DELETE}"),
    (USERS, MERGE, DROP, FORGET, DELETE),
    (USERS, USERS, SQUASH, LATER, DROP, FORGET, DELETE),
    (PATS, MERGE, f"{DELETE} --force-with-lease"),
    (UNPUSHED, UNPUSHED, SQUASH, LATER, DROP),
]
UNFINISHED = [
    (USERS, DELETE),
    (PATS, DELETE),
    (PATS, USERS, DELETE),
    (PATS, f"{DELETE} --force-with-lease"),
    (PATS, MERGE, DELETE),
    (PATS, MERGE, f"git fetch && {DELETE} --force-with-lease"),
    (PATS, MERGE, f"{DELETE} --force-with-lease --force"),
    (PATS, "git push -q origin topic:copy", f"{DELETE} copy"),
    (ITS, BACK, DROP, FORGET, DELETE),
    (ITS, BACK, DROP, "git config gc.reflogExpireUnreachable now", DELETE),
    (ITS, BACK, FORGET, f"{DROP} && {DELETE}"),
    (ITS, BACK, FORGET, f"git branch -d topic && {DELETE}"),
    (ITS, BACK, FORGET, f"git checkout -B topic && {DELETE}"),
    (ITS, "git push origin --delete main"),
    (ITS, "git push origin --delete unseen"),
    (ITS, "git push -q origin topic:release/1", "git push origin --delete release/1"),
    (ITS, "git push -q origin topic:gh-pages", "git push origin --delete gh-pages"),
    (ITS, "git remote set-head origin topic", DELETE),
    (ITS, "git tag topic", DELETE),
    (ITS, f"git remote set-url origin ../other.git && {DELETE}"),
    (ITS, "git remote set-url --push origin ../other.git", DELETE),
    (UNPUSHED, BACK, DROP),
    (UNPUSHED, SQUASH, f"git checkout -q topic && {UNPUSHED} && {BACK}", DROP),
    (UNPUSHED, SQUASH, f"git checkout -q topic && {UNPUSHED} && {BACK} && {DROP}"),
    ("git commit -q --allow-empty -m note", BACK, DROP),
]


@pytest.fixture
def home(home):
    for name in ("project/app.py", "project/lib.py"):
        home.write(name, f"# {name}\n")
    home.commit()
    return home


def judge(home, story, session="s1"):
    for step in (START, *story[:-1]):
        if step.startswith("agent: "):
            Agent(home).run(step.removeprefix("agent: "))
        else:
            home.run("bash", "-ec", step)
    with GateContext(home.environment, str(home.project), session) as context:
        decision = context.decide(Action.shell(story[-1], str(home.project)))
    return decision.verdict, {each.rule for each in decision.reasons if each.verdict is decision.verdict}


@pytest.mark.parametrize("story", FINISHED, ids=" | ".join)
def test_a_branch_whose_work_is_kept_goes_unasked(home, story):
    assert judge(home, story) == (Verdict.ALLOW, {"finished-branch"})


@pytest.mark.parametrize("story", UNFINISHED, ids=" | ".join)
def test_any_other_asks(home, story):
    verdict, rules = judge(home, story)
    assert verdict is Verdict.ASK
    assert rules <= {"remote-change", "destroy", "lose-work"}


@pytest.mark.parametrize("story", [(USERS, MERGE, DELETE), (UNPUSHED, SQUASH, DROP)], ids=" | ".join)
def test_the_strict_profile_keeps_asking(home, story):
    home.policy('profile = "strict"\n')
    assert judge(home, story)[0] is Verdict.ASK


def test_without_a_session_it_asks(home):
    assert judge(home, (USERS, MERGE, DELETE), session="")[0] is Verdict.ASK
