"""A push asks if it would send a credential. The set-up runs; the line is only judged."""

import pytest
from support.made_up import characters, private_key, token

from gatepost.storage.workspace import outgoing

TOKEN, PASSWORD, LIVE = token(), characters(24, 1), characters(24, 2)
ENV = f"printf 'PORT=1\\nDB_PASSWORD={PASSWORD}\\n' > .env"
IGNORED = f"{ENV}; echo .env > .gitignore"
PASTE = f"printf 'a\\nkey = \"{TOKEN}\"\\n' > app.py"
SAVE = "git add -A; git commit -qm work"
PASTED = f"{PASTE}; {SAVE}"
PUSHED = f"{PASTED}; git push -q origin topic"
SEND = "git commit -m x && git push"
ALL = f"git add -A && {SEND}"
IN_APP, IN_ENV = "(app.py, line 2)", "DB_PASSWORD (.env, line 2)"


@pytest.fixture
def asks(home):
    start = "git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main"
    home.environment["SERVICE_TOKEN"] = LIVE

    def judge(before, line):
        home.run("bash", "-ec", f"{start}; git checkout -qb topic; {before}")
        said = " ".join(each.message for each in home.decide(line).reasons if each.rule == "push-secret")
        assert not any(value in said for value in (TOKEN, PASSWORD, LIVE))
        return said

    return judge


@pytest.mark.parametrize(
    ("before", "line", "named"),
    [
        *(
            (PASTED, line, f"{IN_APP}, in commit ")
            for line in (
                *(
                    "git push",
                    "git push -u origin HEAD",
                    "git push -f origin +topic:other",
                    "gh pr create -f",
                ),
                *("git push https://example.invalid/r topic", "cd / && git -C ~/project push origin topic"),
                *("git tag v1 && git push origin v1", "git checkout main && git merge topic && git push"),
                "git checkout -b new && git push origin new",
            )
        ),
        (f"{PASTED}; git checkout -q main", "git push --all", IN_APP),
        (f"{PASTED}; git tag v1; git checkout -q main", "git push --tags", IN_APP),
        (f"{PASTED}; git rm -q app.py; {SAVE}", "git push", IN_APP),
        (f"echo '* -diff' > .gitattributes; {PASTED}", "git push", IN_APP),
        (PASTED, "git commit --amend -m x && git push", IN_APP),
        (PUSHED, "gh repo create x --public --source=. --push", IN_APP),
        (PUSHED, "git remote set-url origin https://example.invalid/r && git push", IN_APP),
        (f"mkdir lib; cd lib; {PASTED}", "git subtree push -P lib origin lib", "lib/app.py"),
        (f"{ENV}; {SAVE}", "git push", IN_ENV),
        (f"{ENV}; iconv -t UTF-16 .env > x; mv x .env; {SAVE}", "git push", IN_ENV),
        (f"echo {LIVE} > 'a b'; {SAVE}", "git push", "SERVICE_TOKEN (a b, line 1)"),
        (f"printf '\\0 {LIVE}' > db; {SAVE}", "git push", "SERVICE_TOKEN (db"),
        (f"echo '{private_key()}' > k; {SAVE}", "git push", "a private key (k,"),
        (
            f"echo '{private_key()}' > k; {PUSHED}; echo '{private_key(1)}' > k; {SAVE}",
            "git push",
            "a private key (k,",
        ),
        (f"git commit -q --allow-empty -m {TOKEN}", "git push", "the message of"),
        (f"git tag -m {TOKEN} v1", "git push origin v1", "the message of tag v1"),
        (
            f"git merge -q --no-commit --no-ff $(git commit-tree -p main -m b main:); {PASTED}",
            "git push",
            IN_APP,
        ),
        (ENV, ALL, IN_ENV),
        (ENV, f"mv .env settings && {ALL}", "DB_PASSWORD (settings, line 2)"),
        (f"mkdir ../lib; cd ../lib; {PASTE}", f"cp -r ../lib lib && {ALL}", "(lib/app.py, line 2)"),
        ("ln -s project ../link", f"cd ../link && echo {TOKEN} > a && {ALL}", "(a, line 1)"),
        (f"{PASTED}; git checkout -q main", "git branch new topic && git push origin new", IN_APP),
        (f"{PASTED}; git checkout -q main", "git tag v1 topic && git push --tags", IN_APP),
        (f"git tag -m {TOKEN} v1", "git push --follow-tags", "the message of tag v1"),
        (ENV, "git add . && git commit -m x && git branch -M main && git push -u origin main", IN_ENV),
        (ENV, "git add . && git commit -m x && gh pr create", IN_ENV),
        (IGNORED, f"git add -f .env && {SEND}", IN_ENV),
        (IGNORED, f"cp .env x && {ALL}", "DB_PASSWORD (x, line 2)"),
        (f"{PASTE}; git add .; echo > app.py", SEND, IN_APP),
        (f"echo {TOKEN} >> README.md", "git commit -am x && git push", "README.md, line 2"),
        (f"echo {TOKEN} >> README.md", "git commit -m x README.md && git push", "README.md, line 2"),
        (":", f"cat > app.py <<E\na\n{TOKEN}\nE\n{ALL}", IN_APP),
        (":", f"{ENV}; {ALL}", IN_ENV),
        (":", f"git commit -m 'use {TOKEN}' && git push", "in a message"),
        (":", f"git tag -m {TOKEN} v1 && git push --tags", "in a message"),
        (f"rm -rf .git; {ENV}", f"git init && git add . && {SEND} https://example.invalid/r main", IN_ENV),
    ],
    ids=lambda text: text[-40:],
)
def test_a_credential_that_would_leave_is_named(asks, before, line, named):
    assert named in asks(before, line)


@pytest.mark.parametrize(
    ("before", "line"),
    [
        (PASTED, "git push origin main"),
        (PASTED, "git push --dry-run; git push origin :old; git push -d origin topic"),
        (PASTED, "git rm --cached app.py && git commit --amend --no-edit && git push"),
        (PASTED, f"git reset --soft HEAD~1 && git restore --staged app.py && {SEND}"),
        (f"{PASTED}; mkdir lib; echo > lib/a; {SAVE}", "git subtree push -P lib origin lib"),
        (PUSHED, "git push; git push ../remote topic"),
        (f"{PUSHED}; git mv app.py b.py; echo more >> b.py; {SAVE}", "git push"),
        (f"{PUSHED}; echo more >> app.py", ALL),
        (PUSHED, f"git mv app.py b.py && {SEND}"),
        (ENV, "git add -A && git commit -m x"),
        (ENV, "git push && git add -A && git commit -m x"),
        (ENV, "git add -A && git push"),
        (ENV, "git commit -am x && git push"),
        (ENV, f"git add README.md && {SEND}"),
        (ENV, f"git add . ':!.env' && {SEND}"),
        (ENV, f"git add -A && git reset .env && {SEND}"),
        (ENV, f"echo .env >> .gitignore && {ALL}"),
        (ENV, f"{ALL} origin main"),
        (f"{ENV}; git add .", "git commit -m x README.md && git push"),
        (IGNORED, ALL),
        (f"touch .env; {SAVE}; {ENV}", f"git rm --cached .env && echo .env >> .gitignore && {ALL}"),
        (ENV, f"rm .env && {ALL}"),
        (f"{PASTED}; git tag v1; git checkout -q main", "git push --follow-tags"),
        ("git update-index --add --cacheinfo 160000,$(printf %040d 7),sub; git commit -qm x", "git push"),
        (IGNORED, f"sed 's/=.*/=/' .env > .env.example && {ALL}"),
        ("echo .env > .gitignore", f"{ENV}; {ALL}"),
        (f"rm -rf .git; {IGNORED}", f"git init && git add . && {SEND} https://example.invalid/r main"),
        (f"echo API_KEY=your-key-here > .env.example; {SAVE}", "git push"),
        (f"head -c 30000000 /dev/zero | tr '\\0' a > big; head -c 99999 /dev/zero > bin; {SAVE}", "git push"),
    ],
    ids=lambda text: text[-40:],
)
def test_what_stays_here_or_has_left_already_is_quiet(asks, before, line):
    assert asks(before, line) == ""


def test_the_policy_can_name_fixtures(home, asks):
    home.policy('[secrets]\nignore = ["fixtures"]')
    said = asks(f"mkdir fixtures; echo {token(5)} > fixtures/a; {PASTED}", "git push")
    assert IN_APP in said and "fixtures" not in said


@pytest.mark.parametrize(
    ("limit", "why"),
    [("MOST_COMMITS", "0 commits"), ("MOST_TEXT", "MB of text"), ("SECONDS_ALLOWED", "seconds")],
)
def test_past_a_limit_it_asks_and_says_why(asks, monkeypatch, limit, why):
    monkeypatch.setattr(outgoing, limit, 0)
    assert why in asks(f"echo plain > a; {SAVE}", "git push")


def test_the_hook_refuses_and_changes_nothing(home, asks):
    asks(ENV, ":")
    with home.untouched():
        permission, reason = home.shell_hook(ALL)
    assert (permission, IN_ENV in reason, PASSWORD in reason) == ("deny", True, False)
