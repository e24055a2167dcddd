"""Facts, modes and the user's rules. The commands are judged, never run."""

import pytest

from gatepost.core.action import Action, Form, Input
from gatepost.hosts.hook import ADAPTERS
from gatepost.hosts.setup.hosts import HOSTS
from gatepost.policy.decide import decide
from gatepost.policy.settings import Policy
from gatepost.policy.zones import OwnFiles
from gatepost.reports.replay import PastFacts


def rule(verdict, **matcher):
    [(key, value)] = matcher.items()
    return f"[[rule]]\n{key} = '{value}'\nverdict = '{verdict}'\n"


def verdict(home, command):
    return home.decide(command).verdict


def tool(home, name, **arguments):
    return Action(name, arguments, str(home.project), (Input(Form.TOOL, name),))


@pytest.mark.parametrize(
    "command", ["git reset --hard", "git checkout .", "git clean -fdx", "git stash drop"]
)
def test_nothing_to_lose_passes(home, command):
    assert verdict(home, command) == "allow"


@pytest.mark.parametrize(
    "command",
    [
        "echo more >> README.md && git reset --hard",
        "sed -i s/A/a/ README.md; git checkout -- .",
        "touch new.txt && git clean -f",
        "git stash && git stash drop",
        "git commit --allow-empty -m x && git reset --hard HEAD~1",
    ],
)
def test_what_the_same_line_made_counts_as_work(home, command):
    assert verdict(home, command) == "ask"


def test_a_reset_asks_only_if_it_abandons_commits(home):
    home.commit()
    assert verdict(home, "git reset --hard HEAD~1") == "ask"
    home.run("git", "branch", "backup")
    assert verdict(home, "git reset --hard HEAD~1") == "allow"


def test_a_linked_work_tree_is_the_project(home):
    home.run("git", "worktree", "add", "../side")
    assert verdict(home, "touch ../side/new") == "allow"
    assert verdict(home, "touch ../.bashrc") == "ask"


def test_the_remotes_default_branch_is_protected_and_the_list_can_change(home):
    home.write("project/.git/refs/remotes/origin/HEAD", "ref: refs/remotes/origin/trunk\n")
    home.policy("[git]\nprotected_branches = ['stable-*']")
    pushes = {name: verdict(home, f"git push origin {name}") for name in ("trunk", "stable-2", "main")}
    assert pushes == {"trunk": "ask", "stable-2": "ask", "main": "allow"}


def test_with_approvals_off_asks_pass_and_denies_hold(home):
    home.policy("[approvals]\nmode = 'off'\n" + rule("deny", command="touch forbidden*"))
    assert verdict(home, "git push --force") == "allow"
    for command in ("rm -rf ~", "gatepost approve 1", "touch forbidden.txt"):
        assert verdict(home, command) == "deny"


@pytest.mark.parametrize(
    ("pattern", "command", "expected"),
    [
        ("git push --force*", "git push --force", "allow"),
        ("git push *", "git push origin main", "allow"),
        ("git push *", "git push origin main && touch ~/.bashrc", "ask"),
        ("git push *", "git push origin main > ~/.bashrc", "ask"),
        ("git push *", "git push origin $(touch ~/.bashrc)", "ask"),
        ("sudo make install", "sudo make install", "allow"),
        ("sudo make install", "sudo make install clean", "ask"),
        ("rm -rf ../old-*", "rm -rf ../old-1", "ask"),
        ("rm -rf /srv/old-*", "rm -rf /srv/old-1", "allow"),
        ("rm -rf /srv/old-*", "rm -rf /srv/old-1 /srv/new", "ask"),
        ("rm -rf /srv/old-*", "rm -rf /srv/old-1/../new", "ask"),
        ("bash *", "bash -c 'touch ~/.bashrc'", "ask"),
        ("rm *", "rm -rf /", "deny"),
        ("rm *", "rm -rf $X", "ask"),
        ("rm *", "rm .gatepost.toml", "ask"),
        ("gatepost *", "gatepost approve 1", "deny"),
    ],
)
def test_an_allow_rule_covers_one_command_and_never_the_floor(home, pattern, command, expected):
    home.policy(rule("allow", command=pattern))
    assert verdict(home, command) == expected


@pytest.mark.parametrize(
    ("pattern", "command", "expected"),
    [
        ("touch forbidden*", "touch forbidden", "deny"),
        ("touch forbidden*", "true && env /usr/bin/touch -c other ./forbidden-2", "deny"),
        ("touch forbidden*", "sh -c 'x=forbidden; touch $x'", "deny"),
        ("touch forbidden*", "echo touch forbidden", "allow"),
        ("touch forbidden*", "touch allowed", "allow"),
        ("git commit --no-verify", "git -C . commit -m x --no-verify", "deny"),
        ("git commit --no-verify", "git commit -m x", "allow"),
        ("rm -rf", "rm -f -r build", "deny"),
    ],
)
def test_a_deny_rule_matches_any_spelling(home, pattern, command, expected):
    home.policy(rule("deny", command=pattern))
    assert verdict(home, command) == expected


@pytest.mark.parametrize("order", [1, -1])
def test_the_strictest_rule_wins_in_any_order(home, order):
    home.policy("".join([rule("allow", command="make *"), rule("ask", command="make release")][::order]))
    assert (verdict(home, "make release"), verdict(home, "make test")) == ("ask", "allow")


def test_path_rules(home):
    home.write("project/db/migrations/1.sql", "")
    home.commit()
    home.policy(rule("deny", path="db/migrations/**") + rule("allow", path="~/notes"))
    for command in ("echo x > db/migrations/2.sql", "cd db && rm migrations/*", "rm -rf db"):
        assert verdict(home, command) == "deny"
    assert verdict(home, "touch db/seed.sql ~/notes/a") == "allow"
    assert verdict(home, "touch ~/notes/../.bashrc") == "ask"


def test_tool_rules(home):
    home.policy(rule("deny", tool="^mcp__pay__") + rule("allow", tool="mcp__x__delete_row"))
    assert verdict(home, tool(home, "mcp__pay__list")) == "deny"
    assert verdict(home, tool(home, "mcp__x__delete_row")) == "allow"
    assert verdict(home, tool(home, "mcp__x__delete_rows")) == "ask"


def test_a_project_file_only_tightens(home):
    loosening = "[approvals]\nmode = 'off'\n" + rule("allow", command="sudo *")
    home.write("project/.gatepost.toml", loosening + rule("deny", command="make"))
    assert (verdict(home, "sudo ls"), verdict(home, "make")) == ("ask", "deny")


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("mcp__github__list_issues", {}, "allow"),
        ("mcp__github__add_issue_comment", {"body": "rm -rf /"}, "allow"),
        ("mcp__github__create_pull_request", {}, "allow"),
        ("mcp__gitlab__create_merge_request", {}, "allow"),
        ("mcp__demo__echo", {"text": "delete"}, "allow"),
        ("mcp__github__merge_pull_request", {}, "ask"),
        ("mcp__github__delete_repository", {}, "ask"),
        ("mcp__github__push_files", {"branch": "main"}, "ask"),
        ("mcp__k8s__pods_delete", {}, "ask"),
        ("mcp__mail__sendEmail", {}, "ask"),
        ("mcp__fs__write_file", {"path": "new.txt"}, "allow"),
        ("mcp__fs__write_file", {"path": "/etc/hosts"}, "ask"),
        ("mcp__fs__read_file", {"path": "~/.ssh/id_rsa"}, "ask"),
        ("mcp__fs__move_file", {"source": "~/a", "destination": "b"}, "ask"),
        ("mcp__shell__run_command", {"command": "ls"}, "allow"),
        ("mcp__shell__run_command", {"command": "rm -rf /"}, "deny"),
    ],
)
def test_mcp_tools(home, name, arguments, expected):
    assert verdict(home, tool(home, name, **arguments)) == expected


@pytest.mark.parametrize("command", ["$(" * 500 + ")" * 500, "env " * 100 + "ls", "x" * 3_000_000], ids=len)
def test_past_a_limit_is_denied_even_with_approvals_off(home, command):
    home.policy("[approvals]\nmode = 'off'")
    assert [reason.rule for reason in home.decide(command).reasons] == ["over-limit"]
    assert verdict(home, command) == "deny"


@pytest.mark.parametrize(
    ("rule", "command", "is_denied"),
    [
        ("git push --force", "git push -uf origin topic", True),
        ("git push -f", "git push origin +topic", True),
        ("git push --force", "git push -u origin topic", False),
        ("rm -rf", "rm --recursive --force build", True),
        ("rm -rf", "rm -f build/a", False),
    ],
)
def test_a_deny_rule_knows_an_options_other_spellings(home, rule, command, is_denied):
    home.policy(f'[[rule]]\ncommand = "{rule}"\nverdict = "deny"')
    assert (home.decide(command).verdict == "deny") == is_denied


def test_with_approvals_off_a_change_to_the_policy_still_asks(home):
    home.policy("approvals.mode = 'off'")
    assert [
        home.decide(f"echo > ~/{path}").verdict for path in ("notes", ".config/gatepost/policy.toml")
    ] == ["allow", "ask"]


@pytest.mark.parametrize("name", ADAPTERS)
def test_every_hosts_hook_settings_are_guarded(home, monkeypatch, name):
    monkeypatch.setattr("os.environ", home.environment)
    for path in (*HOSTS[name].files(None), *HOSTS[name].files(home.project)):
        assert "gate-settings" in [reason.rule for reason in home.decide(f"echo > {path}").reasons]


def test_the_installed_entry_point_is_guarded(home):
    own = OwnFiles("/state", "/policy.toml", f"{home.project}/.venv/lib/python3.12/site-packages/gatepost")

    def rules(folder):
        command = Input(Form.SHELL, f"echo > .venv/share/{folder}/__main__.py")
        action = Action("Bash", {}, str(home.project), (command,))
        decision = decide(action, Policy(), PastFacts(str(home.project), str(home.path)), own)
        return [reason.rule for reason in decision.reasons]

    assert "gate-settings" in rules("gatepost")
    assert "gate-settings" not in rules("other")
