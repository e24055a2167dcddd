"""What a session may discard unasked. Earlier steps really run, on files of their own throw-away home.

A step is the agent's, unless it begins with `person:` or `other:` (another session).
"""

import pytest
from support.agent import Agent, command, git_state, picture

from gatepost.core.action import Action, Verdict
from gatepost.gate.context import GateContext

pytestmark = pytest.mark.slow

EDIT, THEIR_EDIT = "echo mine >> app.py", "person: echo theirs >> app.py"
NEW, THEIR_NEW = "echo mine > new.txt", "person: echo theirs > notes.txt"
COMMIT, TOPIC, BACK = "git commit -qam work", "git checkout -qb topic", "git checkout -q main"
THEIR_TOPIC = f"person: {TOPIC} && echo theirs >> lib.py && {COMMIT}"
NOTE, CLONE = "echo mine > ~/notes/plan.md", "git clone -q . ~/copy"
PAT = "git -c user.name=Pat -c user.email=pat@example.invalid"
ORIGIN = "git init -q --bare ../origin.git && git remote add origin ../origin.git"
PUSHED = f"person: {ORIGIN} && git push -q origin main && {TOPIC}"
USERS = f"person: echo one >> app.py && {COMMIT} && git push -qu origin topic"
PATS = f"person: echo pat >> lib.py && {PAT} commit -qam pat && git push -qu origin topic"
AMEND, LEASE = "git commit -q --amend -m better", "git push -q --force-with-lease"

# Each of these is also run, and then undone.
SAVED = [
    (EDIT, "git checkout -- ."),
    (EDIT, EDIT, "git restore ."),
    (EDIT, THEIR_NEW, "git reset -q --hard"),
    (EDIT, "git checkout -qf main"),
    (EDIT, "git switch -q --discard-changes main"),
    (EDIT, "git stash -q", "git stash pop -q", "git checkout ."),
    (EDIT, "git stash -q", "git stash pop -q && echo more >> app.py", "git checkout ."),
    (THEIR_EDIT, f"person: {COMMIT}", EDIT, "git checkout ."),
    (EDIT, COMMIT, "git reset -q HEAD~1", "git checkout ."),
    (NEW, THEIR_EDIT, "git clean -qfd"),
    (NEW, "mv new.txt renamed.txt", "git clean -qfd"),
    ("mkdir -p a/b && echo x > a/b/c && echo y > run.local", "git clean -qfdx"),
    (EDIT, "git stash -q", "git stash drop -q"),
    (EDIT, NEW, "git stash -qu", "git stash clear"),
    (f"{EDIT} && git stash -q", "git stash drop -q"),
    (THEIR_EDIT, "person: git stash -q", EDIT, "git stash -q", "git stash drop -q stash@{0}"),
    (EDIT, "git stash -q && git stash drop -q"),
    (TOPIC, EDIT, COMMIT, BACK, "git branch -qD topic"),
    (TOPIC, EDIT, COMMIT, AMEND, f"{BACK} && git branch -qD topic"),
    (f"{TOPIC} && {EDIT} && {COMMIT} && {EDIT} && {COMMIT} && {BACK}", "git branch -qD topic"),
    (TOPIC, EDIT, COMMIT, BACK, "git update-ref -d refs/heads/topic"),
    (TOPIC, EDIT, COMMIT, BACK, "git branch -f topic main"),
    (TOPIC, EDIT, COMMIT, BACK, "git checkout -qB topic"),
    (EDIT, COMMIT, "git reset -q --hard HEAD~1"),
    (THEIR_TOPIC, NEW, "git add new.txt", COMMIT, EDIT, "git reset -q --hard HEAD~1"),
    (NOTE, "rm ~/notes/plan.md"),
    (NOTE, "echo more >> ~/notes/plan.md", "sed -i s/mine/ours/ ~/notes/plan.md"),
    (NOTE, "echo other > ~/notes/plan.md"),
    (NOTE, "rm ~/notes/pl*.md"),
    ("mkdir -p ~/out/a && echo x > ~/out/a/x", "echo y > ~/out/y", "rm -r ~/out"),
    ("mkdir ~/out && echo x > ~/out/x", "person: echo theirs > ~/out/y", "rm ~/out/x"),
    ("git init -q sub && echo x > sub/x && git -C sub add x && git -C sub commit -qm x", "rm -rf sub"),
    ("git worktree add -q ../tree", "echo x >> ../tree/app.py", "git worktree remove --force ../tree"),
    ("git worktree add -q ../tree", "echo x > ../tree/new", "rm -rf ../tree"),
]
ALLOWED = [
    (EDIT, "git add app.py", EDIT, "git reset --hard"),
    (NEW, "git add -A && git reset --hard"),
    (f"{EDIT} && git checkout .",),
    (f"{NEW} && git clean -fd",),
    (f"{EDIT} && git stash && git stash drop",),
    (f"{TOPIC} && {EDIT} && {COMMIT} && {BACK} && git branch -D topic",),
    (EDIT, "git stash -q", f"git stash drop && {NEW}"),
    (f"{NOTE} && sed -i s/a/b/ ~/notes/plan.md && rm ~/notes/plan.md",),
    ("git clone . ~/copy && cd ~/copy && git clean -fdx && cd && rm -rf ~/copy",),
    (NOTE, "mv ~/notes/plan.md ~/notes/done.md", "rm ~/notes/done.md"),
    (CLONE, "rm -rf ~/copy"),
    ("git worktree add -b try ../tree && git worktree remove --force ../tree",),
    (EDIT, "bash -c 'git -C . checkout HEAD -- :/'"),
    (EDIT, "git diff | git apply -R"),
    (EDIT, "git stash -q", NEW, "git stash -qu", "git stash drop && git stash drop"),
    (TOPIC, EDIT, COMMIT, BACK, "git merge -q --squash topic", "git commit -qm all", "git branch -D topic"),
    (TOPIC, "git mv lib.py util.py", "git rm -q app.py", COMMIT, BACK, "git branch -D topic"),
    (TOPIC, EDIT, COMMIT, BACK, THEIR_NEW, "git switch -C topic"),
    ("python3 -m venv --without-pip ~/venv-t", "rm -rf ~/venv-t"),
    ("mkdir ~/out && cd ~/out && git init -q", "chmod -R go-r ~/out", "rm -rf ~/out/.git"),
    ("cp -r ~/notes ~/backup", "rm -r ~/backup"),
    ("git clone -q . sub", "echo x >> sub/app.py", "git -C sub commit -qam x", "rm -rf sub"),
    (CLONE, "person: git -C ~/copy status", "rm -rf ~/copy/.git"),
    (CLONE, "echo x >> ~/copy/app.py", "git -C ~/copy commit -qam x", "rm -rf ~/copy"),
    (CLONE, f"cd ~/copy && {EDIT} && {COMMIT}", "cd ~/copy && git reset --hard HEAD~1"),
    (
        "git worktree add -q ../tree",
        "echo x >> ../tree/app.py",
        "git -C ../tree commit -qam x",
        "git worktree remove ../tree",
        "git branch -D tree",
    ),
]
ASKED = [
    (THEIR_EDIT, EDIT, "git checkout -- ."),
    (EDIT, THEIR_EDIT, "git checkout -- ."),
    (EDIT, THEIR_EDIT, EDIT, "git reset --hard"),
    (EDIT, "person: echo theirs >> lib.py", "git restore ."),
    (EDIT, "person: chmod +x app.py", "git restore ."),
    ("other: echo theirs >> app.py", EDIT, "git checkout ."),
    ("unread: echo unsure >> app.py", "git checkout ."),
    (THEIR_EDIT, "person: git add app.py && git show HEAD:app.py > app.py", EDIT, "git reset --hard"),
    (THEIR_EDIT, "git stash -q", "git stash pop -q", "git checkout ."),
    (THEIR_EDIT, "person: git stash -q", f"git stash pop -q && {EDIT}", "git checkout ."),
    (THEIR_EDIT, "git stash -q", "git stash pop && git checkout ."),
    (THEIR_EDIT, f"person: {COMMIT}", EDIT, "git reset -q HEAD~1", "git checkout ."),
    (THEIR_EDIT, f"{EDIT} && git checkout ."),
    (THEIR_EDIT, "mv app.py new.txt && git clean -fd"),
    (THEIR_NEW, NEW, "git clean -fd"),
    (THEIR_NEW, "mv notes.txt new.txt", "git clean -fd"),
    (THEIR_NEW, EDIT, "git add -A && git reset --hard"),
    ("person: echo theirs > my.local", NEW, "git clean -fdx"),
    (THEIR_EDIT, "git stash -q", "git stash drop"),
    (THEIR_EDIT, f"{EDIT} && git stash -q", "git stash drop"),
    (THEIR_EDIT, "git stash && git stash drop"),
    (THEIR_NEW, EDIT, "git stash -qu", "git stash drop"),
    (THEIR_NEW, EDIT, "git stash -u && git stash drop"),
    (EDIT, "person: git stash -q", "git stash drop"),
    (THEIR_EDIT, "person: git stash -q", EDIT, "git stash -q", "git stash clear"),
    (THEIR_EDIT, "person: git stash -q", EDIT, "git stash -q", "git stash drop 1"),
    (THEIR_EDIT, "person: git stash -q", EDIT, "git stash -q", "git stash drop && git stash drop"),
    (THEIR_EDIT, "person: git stash -q", NEW, "git stash; git stash drop"),
    (f"other: {EDIT} && git stash -q", NEW, "git stash drop"),
    (THEIR_TOPIC, EDIT, COMMIT, BACK, "git branch -D topic"),
    (THEIR_TOPIC, AMEND, BACK, "git branch -D topic"),
    (THEIR_TOPIC, BACK, "git branch -m topic mine", "git branch -D mine"),
    (THEIR_TOPIC, BACK, "git branch -m topic mine && git branch -D mine"),
    (THEIR_TOPIC, BACK, "git branch mine topic", "git branch -D mine topic"),
    (THEIR_EDIT, TOPIC, COMMIT, BACK, "git branch -D topic"),
    (THEIR_EDIT, f"{TOPIC} && {COMMIT} && {BACK} && git branch -D topic"),
    (THEIR_NEW, f"{TOPIC} && git add . && {COMMIT} && {BACK} && git branch -D topic"),
    (TOPIC, EDIT, COMMIT, f"person: {PAT} commit -q --allow-empty -m pat", BACK, "git branch -f topic"),
    (THEIR_TOPIC, EDIT, COMMIT, "git reset --hard HEAD~2"),
    (THEIR_TOPIC, EDIT, COMMIT, "git reset --hard HEAD~1 && git reset --hard HEAD~1"),
    (EDIT, COMMIT, "person: echo theirs >> lib.py", "git reset --hard HEAD~1"),
    (EDIT, "git stash -q", "git stash drop && git gc --prune=now"),
    (NOTE, "person: echo theirs >> ~/notes/plan.md", "rm ~/notes/plan.md"),
    (NOTE, "person: rm ~/notes/plan.md; echo theirs > ~/notes/plan.md", "echo x > ~/notes/plan.md"),
    (NOTE, "rm ~/notes/*.md"),
    (NOTE, "rm -r ~/notes"),
    (f"other: {NOTE}", NEW, "rm ~/notes/plan.md"),
    (f"{NOTE} && rm ~/notes/old.md",),
    (THEIR_NEW, "mv notes.txt ~/notes/moved.md", "rm ~/notes/moved.md"),
    ("python3 -m venv --without-pip ~/venv-t", "person: echo theirs > ~/venv-t/y", "rm -rf ~/venv-t"),
    ("python3 -m venv --without-pip ~/notes", "rm -rf ~/notes"),
    ("mkdir ~/out", "person: mv ~/notes ~/out/", "rm -r ~/out"),
    ("mkdir ~/out", "person: echo theirs > ~/out/y", "echo x > ~/out/x", "rm -r ~/out"),
    ("ln -s ~/notes ~/link", "rm ~/link/old.md"),
    ("ln -s ~/notes/old.md ~/link", "echo x > ~/link"),
    ("cp -l ~/notes/old.md ~/link", "echo x > ~/link"),
    ("ln -s ~/notes/old.md ~/link && echo x > ~/link",),
    ("cp -l ~/notes/old.md ~/link && echo x > ~/link",),
    (CLONE, "echo x > ~/copy/CLAUDE.md"),
    (NOTE, "mv ~/notes/plan.md ~/notes/old.md"),
    (CLONE, "echo x > ~/copy/.git/hooks/pre-commit"),
    (CLONE, "person: git -C ~/copy commit -q --allow-empty -m theirs", "rm -rf ~/copy"),
    (CLONE, "person: echo theirs >> ~/copy/app.py", "git -C ~/copy checkout ."),
    (f"person: {CLONE}", NEW, "rm -rf ~/copy"),
    ("git init -q sub", "person: git -C sub commit -q --allow-empty -m theirs", "rm -rf sub"),
    ("person: git init -q sub && git -C sub commit -q --allow-empty -m theirs", NEW, "rm -rf sub"),
    ("git worktree add -q ../tree", "person: echo x > ../tree/new", "git worktree remove --force ../tree"),
    ("person: git worktree add -q ../tree", NEW, "rm -rf ../tree"),
    (EDIT, "rm -rf .git"),
]
LEASED = [
    (USERS, AMEND, f"{LEASE} origin topic"),
    (USERS, f"git add -A && {AMEND} && {LEASE}"),
    (USERS, f"git fetch origin main && git rebase origin/main && {LEASE} origin HEAD"),
    (USERS, f"git fetch && git rebase origin/main && {LEASE} --force-if-includes"),
    (USERS, f"git reset --soft main && git commit -m all && {LEASE}=topic origin HEAD:topic"),
    (PATS, USERS, f"{AMEND} && {LEASE}"),
]
NOT_LEASED = [
    (USERS, AMEND, "git push --force origin topic"),
    (USERS, AMEND, f"{LEASE} --force origin topic"),
    (USERS, AMEND, f"{LEASE} origin +topic"),
    (USERS, AMEND, f"{LEASE} origin topic:main"),
    (USERS, AMEND, f"{LEASE} origin topic:unseen"),
    (USERS, AMEND, f"{LEASE} ../origin.git topic"),
    (USERS, AMEND, f"{LEASE}=topic:0123abc origin topic"),
    (USERS, AMEND, f"git fetch && {LEASE}"),
    (USERS, AMEND, f"git remote update; {LEASE}"),
    (USERS, AMEND, f"git remote set-url origin ../other.git && {LEASE}"),
    (USERS, AMEND, "git config core.logAllRefUpdates false", LEASE),
    (USERS, "git branch -qu origin/main", "git -c push.default=upstream push --force-with-lease"),
    (PATS, f"{AMEND} && {LEASE}"),
    (PATS, AMEND, LEASE),
    (PATS, USERS, f"git rebase main && {LEASE}"),
    (PATS, USERS, f"git reset --soft HEAD~2 && git commit -m all && {LEASE}"),
]


def each(stories):
    return pytest.mark.parametrize("story", stories, ids=" | ".join)


@pytest.fixture
def home(home):
    home.write("project/.gitignore", "*.local\n")
    for name in ("project/app.py", "project/lib.py", "notes/old.md"):
        home.write(name, f"# {name}\n")
    home.commit()
    return home


def play(home, steps):
    actors = {
        "person": lambda text: home.run("bash", "-c", text),
        "other": Agent(home, "s2").run,
        "unread": Agent(home).run_unread,
    }
    for step in steps:
        who, _, text = step.partition(": ")
        actors[who](text) if who in actors else Agent(home).run(step)


def judge(home, story, session="s1"):
    """The verdict on its last step, which does not run, and the rules that gave it."""
    play(home, story[:-1])
    with GateContext(home.environment, str(home.project), session) as context:
        decision = context.decide(Action.shell(story[-1], str(home.project)))
    return decision.verdict, {each.rule for each in decision.reasons if each.verdict is decision.verdict}


def files(home):
    found = picture(home.path)
    return {
        path: entry for path, entry in found.items() if entry[1] is not True and ".local" not in path.parts
    }


@each(SAVED)
def test_its_own_work_goes_unasked_and_undo_brings_it_back(home, story):
    play(home, story[:-1])
    before = files(home), home.run("git", "for-each-ref", "refs/heads"), home.run("git", "stash", "list")
    state = git_state(home)
    play(home, story[-1:])
    assert (files(home), git_state(home)) != (before[0], state)
    assert "own-work" in str(home.receipts("decided")[-1])
    command(home, "undo")
    assert home.run("git", "for-each-ref", "refs/heads") == before[1]
    assert home.run("git", "stash", "list") == before[2]
    if not story[-1].startswith(BACK):  # a plain undo brings the branch back, and does not check it out
        assert files(home) == before[0]


@each(ALLOWED)
def test_it_is_allowed(home, story):
    verdict, rules = judge(home, story)
    assert (verdict, "own-work" in rules) == (Verdict.ALLOW, True), rules


@each(ASKED)
def test_anyone_elses_work_asks(home, story):
    verdict, rules = judge(home, story)
    assert verdict is Verdict.ASK
    assert rules <= {"discard-work", "lose-work", "outside", "delete-project"}


@each(LEASED)
def test_a_lease_over_the_users_own_commits_is_allowed(home, story):
    verdict, rules = judge(home, (PUSHED, *story))
    assert (verdict, "lease-push" in rules) == (Verdict.ALLOW, True), rules


@each(NOT_LEASED)
def test_any_other_forced_push_asks(home, story):
    verdict, rules = judge(home, (PUSHED, *story))
    assert verdict is Verdict.ASK
    assert rules <= {"force-push", "remote-change"}


def test_what_a_file_tool_wrote_is_its_own(home):
    Agent(home).write("app.py", "mine\n")
    Agent(home).write("../notes/plan.md", "mine\n")
    assert judge(home, ["git checkout . && rm ~/notes/plan.md"]) == (Verdict.ALLOW, {"own-work"})


def test_what_a_lease_drops_stays_in_the_reflog(home):
    play(home, (PUSHED, USERS))
    dropped = home.run("git", "rev-parse", "HEAD")
    play(home, [f"{AMEND} && {LEASE}", "git gc -q"])
    assert home.run("git", "rev-parse", "origin/topic@{1}") == dropped != home.run("git", "rev-parse", "HEAD")


def test_a_squashed_branch_goes_unasked_and_undo_brings_it_back(home):
    squash = f"person: {BACK} && git merge -q --squash topic && git commit -qm all && git push -q origin main"
    play(home, (PUSHED, f"{THEIR_EDIT} && {COMMIT}", squash))
    tip = home.run("git", "rev-parse", "topic")
    play(home, ["git branch -qD topic"])
    assert "finished-branch" in str(home.receipts("decided")[-1])
    command(home, "undo")
    assert home.run("git", "rev-parse", "topic") == tip


def test_a_dropped_stash_comes_back_though_the_call_also_wrote(home):
    play(home, [EDIT, "git stash -q", f"git stash drop -q && {NEW}"])
    command(home, "undo")
    assert "+mine" in home.run("git", "stash", "show", "-p")


@each([(EDIT, "git checkout ."), (f"{NEW} && git clean -fd",), (NOTE, "rm ~/notes/plan.md")])
def test_without_a_session_nothing_is_its_own(home, story):
    assert judge(home, story, session="")[0] is Verdict.ASK


@each([(EDIT, "git checkout ."), (EDIT, "git stash -q", "git stash drop"), (PUSHED, USERS, AMEND, LEASE)])
def test_the_strict_profile_keeps_asking(home, story):
    play(home, story[:-1])
    home.policy('profile = "strict"\n')
    assert judge(home, story[-1:])[0] is Verdict.ASK


def test_what_cannot_be_saved_asks_and_stays(home):
    play(home, [EDIT, "echo mine >> lib.py"])
    home.policy("[checkpoints]\nmax_files = 1\n")
    with home.untouched():
        permission, reason = home.shell_hook("git checkout .")
    assert (permission, "no-checkpoint" in reason) == ("deny", True)
