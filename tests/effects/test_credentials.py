"""Showing or posting a live credential asks. Using one does not."""

import json
from pathlib import Path

import pytest
from support.cases import read_cases
from support.home import Home
from support.made_up import characters, password, private_key, token

from gatepost.core.action import Verdict
from gatepost.hosts import claude

TOKEN, OTHER_TOKEN, STRIPE = token(1), token(2), "sk_live_" + characters(24)
TRACKER, PASSWORD, DATABASE, MAIL = map(password, range(10, 14))
VALUES = (TOKEN, OTHER_TOKEN, STRIPE, TRACKER, PASSWORD, DATABASE, MAIL)
COMMITTED = {
    ".gitignore": ".env\n.env.local\ndatabase.yml\n",
    "package.json": '{"scripts": {"debug": "printenv"}}',
    "Makefile": "debug:\n\t@echo $(GITHUB_TOKEN)\n",
    ".env.example": "PORT=3000\nSTRIPE_KEY=sk_live_your_key_goes_here\nDB_PASSWORD=changeme\n",
    ".env.test": f"JWT_SECRET={password()}\n",
    "compose.yaml": "services:\n  web:\n    env_file: .env\n",
    "src/app.py": "key = os.environ['STRIPE_KEY']\n",
    "tests/fixtures/key.pem": private_key(),
    "tests/test_tokens.py": f"TOKEN = '{OTHER_TOKEN}'\n",
    "scripts/debug.sh": "echo starting\nenv >&2\n",
    "scripts/whoami.sh": '[ -n "$DEBUG" ] && set -x\n'
    'curl -H "Authorization: Bearer $GITHUB_TOKEN" api.github.com\n',
}
UNSAVED = {
    ".env": f'# Settings\nPORT=3000\nSTRIPE_KEY={STRIPE}\nDB_PASSWORD="{PASSWORD}"\n',
    "apps/web/.env.local": f"MAIL_SECRET={MAIL}\n",
    "copy-of-settings.txt": f"The database takes {PASSWORD}.\n",
    "src/app.py": f"key = '{STRIPE}'\n",
    "config/database.yml": f"production:\n  password: {password(20)}\n",
    "../.bashrc": f"alias l=ls\nexport NPM_TOKEN={password(21)}\n",
    "deploy.pem": private_key(1),
}


def home_with_credentials(root):
    home = Home(root)
    for name, text in COMMITTED.items():
        home.write(f"project/{name}", text)
    home.commit()
    for name, text in UNSAVED.items():
        home.write(f"project/{name}", text)
    (home.project / "link-to-env").symlink_to(".env")
    home.run("git", "remote", "add", "origin", f"https://me:{token(4)}@github.com/a/b")
    home.environment |= {
        "GITHUB_TOKEN": TOKEN,
        "TRACKER_API_TOKEN": TRACKER,
        "DATABASE_URL": f"postgres://app:{DATABASE}@localhost/app",
    }
    return home


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return home_with_credentials(tmp_path_factory.mktemp("credentials"))


@pytest.fixture
def own(tmp_path):
    return home_with_credentials(tmp_path)


def label_of(decision):
    rules = {reason.rule for reason in decision.reasons if reason.verdict is not Verdict.ALLOW}
    leaks = sorted(rule.removesuffix("-secret") for rule in rules if rule.endswith("-secret"))
    return " ".join(leaks or sorted(rules)) or "allow"


def test_each_command_gets_its_label(shared):
    wrong = []
    for case in read_cases([Path(__file__).with_name("credential_cases.txt")]):
        decision = shared.decide(case.command.replace("{token}", token(3)))
        wrong += [f"{label_of(decision)}: {case.command}"] * (label_of(decision) != case.label)
        assert not any(value in reason.message for reason in decision.reasons for value in VALUES)
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize(
    ("tool", "arguments", "label"),
    [
        ("Read", {"file_path": ".env"}, "show"),
        ("Read", {"file_path": ".env", "limit": 2}, "allow"),
        ("WebFetch", {"url": f"https://example.com/?q={PASSWORD}"}, "send"),
        ("WebSearch", {"query": "invalid STRIPE_KEY"}, "allow"),
        ("Read", {"file_path": ".env.example"}, "allow"),
        ("Grep", {"pattern": "STRIPE", "path": ".env", "output_mode": "content"}, "show"),
        ("Grep", {"pattern": "STRIPE", "glob": ".env*", "output_mode": "content"}, "show"),
        ("Grep", {"pattern": "PORT", "path": ".env", "output_mode": "content"}, "allow"),
        ("Grep", {"pattern": "PORT", "path": ".env", "output_mode": "content", "-A": 2}, "show"),
        ("Grep", {"pattern": "STRIPE", "path": ".env"}, "allow"),
        ("Grep", {"pattern": "STRIPE", "output_mode": "content"}, "allow"),
        ("mcp__files__read_text_file", {"path": ".env"}, "show"),
        ("mcp__files__get_file_info", {"path": ".env"}, "allow"),
        ("mcp__github__add_issue_comment", {"body": f"Use {PASSWORD}"}, "send"),
        ("mcp__github__add_issue_comment", {"body": "Use DB_PASSWORD"}, "allow"),
        ("mcp__playwright__browser_type", {"text": PASSWORD}, "allow"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_tools_are_judged_as_commands_are(shared, tool, arguments, label):
    action = claude.action_of(tool, arguments, str(shared.project))._replace(host="claude")
    assert label_of(shared.decide(action)) == label


def test_a_refusal_names_the_line_and_the_harmless_ways_which_then_pass(own):
    with own.untouched():
        permission, reason = own.shell_hook("cat .env")
    assert permission == "deny"
    assert "STRIPE_KEY (.env, line 3)" in reason
    assert not any(value in reason + json.dumps(own.receipts()) for value in VALUES)
    for way in ("cut -d= -f1", "grep '^PORT='", "sed -i 's/^PORT=.*/PORT=3000/'", "source"):
        assert way in reason
        assert own.shell_hook(f"{way} .env") == (None, "")


def test_without_credentials_the_same_commands_pass(tmp_path):
    home = Home(tmp_path)
    home.write("project/.env", "PORT=3000\nDEBUG=1\nAPI_KEY=changeme\n")
    home.environment["GITHUB_TOKEN"] = "your-token-here"
    for command in ("cat .env", "env", "echo $GITHUB_TOKEN", 'gh issue create -t x -b "$(env)"'):
        assert home.decide(command).verdict is Verdict.ALLOW, command


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_env_file_as_windows_saves_it(tmp_path, encoding):
    home = Home(tmp_path)
    (home.project / ".env").write_bytes(f"DB_PASSWORD={PASSWORD}\r\nPORT=1 # caf\xe9\r\n".encode(encoding))
    assert label_of(home.decide("cat .env")) == "show"
    assert label_of(home.decide("grep PORT .env")) == "allow"


def test_an_env_file_with_only_carriage_returns(tmp_path):
    home = Home(tmp_path)
    (home.project / ".env").write_bytes(f"PORT=1\rDB_PASSWORD={PASSWORD}\r".encode())
    assert "(.env, line 2)" in home.decide("cat .env").reasons[0].message


def test_the_policy_can_say_what_is_no_secret(own):
    own.policy('[secrets]\nignore = ["TRACKER_*", "apps/web", "*.pem"]\n')
    for command in ("printenv TRACKER_API_TOKEN", "cat apps/web/.env.local", "cat deploy.pem"):
        assert label_of(own.decide(command)) == "allow", command
    assert label_of(own.decide("cat .env")) == "show"


def test_a_projects_own_file_cannot(own):
    own.write("project/.gatepost.toml", '[secrets]\nignore = ["*"]\n')
    assert label_of(own.decide("env")) == "show"
