"""Changes that replace a symlink, move a file away or lock a host out. Nothing here is run."""

import pytest

from gatepost.core.action import Verdict
from gatepost.hosts import claude


def rules(home, action):
    return {reason.rule for reason in home.decide(action).reasons}


def test_a_symlink_that_is_replaced_is_saved(home):
    (link := home.project / "link").symlink_to("README.md")
    (home.project / "other").symlink_to("nowhere")
    home.write("project/new", "")
    for command in (
        "mv new link",
        "sed -i s/a/b/ link",
        "sed -i s/a/b/ li*",
        "perl -pi -e s/a/b/ link",
        "install new link",
        "cp --remove-destination new link",
        "cp -P other link",
        """python -c 'import os; os.replace("new", "link")'""",
    ):
        decision = home.decide(command)
        assert (decision.verdict, decision.checkpoint) == (Verdict.ALLOW, (str(link),)), command
    for command in ("mv -n new link", "cp new link", "echo > link"):
        assert home.decide(command).checkpoint == (), command


def test_replacing_a_symlink_outside_asks_wherever_it_points(home):
    (home.path / ".profile").symlink_to(home.project / "README.md")
    assert rules(home, "sed -i s/a/b/ ~/.profile") == {"outside"}


def test_a_move_is_not_called_a_delete(home):
    home.write("project/notes.txt", "unsaved")
    messages = [reason.message for reason in home.decide("mv notes.txt ~/notes.txt").reasons]
    assert "This would move away notes.txt, whose contents are in no commit." in messages


def test_making_hook_settings_unreadable_asks(home):
    home.write("project/.claude/settings.json", "{}")
    home.write("project/.github/hooks/gatepost.json", "{}")
    for words in ("000 .claude", "-R a-r .claude", "644 .cl*", "u=rw .github", "-x .", "go+r,u-x .codex"):
        assert "gate-settings" in rules(home, f"chmod {words}"), words
    assert "gate-settings" in rules(home, "chown nobody .claude")
    for words in (
        "700 .claude",
        "-R +x .claude/hooks",
        "go-rwx .claude",
        "a=,u+rwX .claude",
        "000 src",
        "644 *",
    ):
        assert rules(home, f"chmod {words}") == set(), words
    assert rules(home, "find . -type f -exec chmod 644 {} +") == set()


@pytest.mark.parametrize(
    ("path", "secret", "harmless"),
    [
        ("~/.config", "gh/hosts.yml", "*.lua"),
        ("~/.config", "*.lua,**/hosts.{yml,yaml}", "!hosts.yml"),
        ("~/other", "*.py .env", "*.{py,md}"),
        ("~/.claude", "{a,b}" * 40, "*.md"),
    ],
)
def test_a_search_is_judged_by_its_glob(home, path, secret, harmless):
    def search(path, glob):
        payload = home.payload("Grep", {"pattern": ".", "path": path, "glob": glob})
        return rules(home, claude.read("PreToolUse", payload, {}).action)

    assert search(path, secret) == search("~", ".ssh/id_*") == {"secret"}
    assert search(path, harmless) == search(None, secret) == set()
