"""What `install` and `uninstall` do differently for each host."""

import pytest
from support.settings import gatepost, load, move_into, write

from gatepost.hosts.setup import HOSTS, json_text, yaml_text
from gatepost.hosts.setup.installed import installation

CODEX_EVENTS = "SessionStart UserPromptSubmit PreToolUse PostToolUse Stop"
EXPECTED = {
    "codex": (".codex/hooks.json", CODEX_EVENTS, {"type": "command", "timeout": 600}, {"onFailure": "block"}),
    "gemini": (
        ".gemini/settings.json",
        "SessionStart BeforeAgent BeforeTool AfterTool AfterAgent",
        {"name": "gatepost", "type": "command", "timeout": 600_000},
        {},
    ),
    "cursor": (
        ".cursor/hooks.json",
        "sessionStart beforeSubmitPrompt preToolUse postToolUse postToolUseFailure stop",
        {"timeout": 600},
        {"failClosed": True},
    ),
    "copilot": (
        ".copilot/hooks/gatepost.json",
        "sessionStart userPromptSubmitted preToolUse postToolUse postToolUseFailure agentStop",
        {"type": "command", "timeoutSec": 600},
        {},
    ),
}
THEIRS = {"type": "command", "command": "lint"}
OURS = {"type": "command", "command": "gatepost hook codex"}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    return move_into(tmp_path, monkeypatch)


@pytest.mark.parametrize("host", EXPECTED)
def test_each_host_gets_its_own_events_and_fields(home, host):
    name, events, fields, fail_closed = EXPECTED[host]
    assert HOSTS[host].next_step in gatepost("install", host)
    hooks = HOSTS[host].syntax.parse((home / name).read_text())["hooks"]
    assert list(hooks) == events.split()
    for event, [item] in hooks.items():
        [entry] = item.get("hooks", [item])
        assert entry.pop("bash" if host == "copilot" else "command").endswith(f" hook {host} --event {event}")
        assert entry == fields | (fail_closed if event == events.split()[2] else {})
    assert [path for path in home.rglob("*") if path.is_file()] == [home / name]  # no trust was granted
    assert "already" in gatepost("install", host)
    gatepost("uninstall", host)
    assert not (home / name).exists() if host == "copilot" else "gatepost" not in (home / name).read_text()


@pytest.mark.parametrize("host", HOSTS)
def test_auto_approve_is_on_the_pre_tool_command_or_explained(host):
    applies = host in ("claude", "cursor")
    assert ("does not apply" in gatepost("install", host, "--auto-approve")) is not applies
    [path] = HOSTS[host].files(None)
    assert path.read_text().count("--auto-approve") == applies
    assert installation(HOSTS[host], path, None).auto_approves is applies
    gatepost("install", host)
    assert "--auto-approve" not in path.read_text()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("host", "text"),
    [
        ("gemini", '// top\n{\n  /* a */ "url": "http://x/*y*/" // last\n}\n// end\n'),
        (
            "gemini",
            '{\n  "hooks": { // a\n    "BeforeTool": [\n      {"hooks": []} // b\n]}, // c\n"z": 1\n}',
        ),
        ("gemini", '{\n  "hooks": {\n    "notifications": true\n    // more\n  }\n}'),
        ("gemini", "{\n  // nothing yet\n}\n"),
        ("hermes", "# top\nmodel:\n    default: 'x'   # why\n    list:\n    -   null\nempty:\n\n# end\n"),
        ("hermes", "hooks:\n  # a\n  pre_tool_call:\n    - command: lint # b\n\n# c\nz: |\n  text\n"),
        ("hermes", "hooks:\n  output_spill: {max: 1}\n  pre_verify:\n  - command: >\n      lint\nz: yes"),
        ("hermes", "\ufeff---\nbase: &b {a: 1}\nother:\n  <<: *b\n  c: 2\n"),
        ("hermes", "base: &b 1\n# between\nlast: *b\n"),
        ("hermes", "plugins:\n  # a\n  enabled:\n    - mine # b\n  disabled: []\n"),
        ("hermes", "# only a comment\n"),
        ("hermes", "mixed: 1\rendings: 2\n"),
    ],
)
def test_comments_and_layout_survive_both_ways(host, text, newline):
    text = text.replace("\n", newline)
    path = write(HOSTS[host].files(None)[0], text)
    gatepost("install", host)
    assert "already" in gatepost("install", host)
    gatepost("uninstall", host)
    assert path.read_bytes().decode() == text


@pytest.mark.parametrize(
    ("syntax", "parse", "text"),
    [
        (json_text, json_text.parse_commented, '{"a": 1, // one\n"hooks": {"x": [ // two\n]}, "z": 2}'),
        (yaml_text, yaml_text.parse, "a: 1\nhooks: # one\n  # two\n  x: ['#']\nz: 2\n"),
    ],
)
def test_comments_outlive_what_they_stood_in(syntax, parse, text):
    revised = syntax.revise(text, {"a": 1, "z": 2})
    assert parse(revised) == {"a": 1, "z": 2}
    assert " one" in revised and " two" in revised


@pytest.mark.parametrize(
    "text", ["plugins: {}\nz: 1\n", "plugins:\nz: 1\n", "{z: 1}", "---\n", "z: 1\n...\n"]
)
def test_hermes_settings_without_plugins_are_filled(home, text):
    path = write(home / ".hermes/config.yaml", text)
    gatepost("install", "hermes")
    assert yaml_text.parse(path.read_text())["plugins"] == {"enabled": ["gatepost"]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: 1\n b: 2\n", "line 2"),
        ("hooks: 3\n", "hooks must"),
        ("plugins: [a]\n", "plugins must"),
        ("plugins:\n  enabled: a\n", "plugins.enabled must"),
        ("plugins: &h\n  x: []\ncopy: *h\n", "anchors"),
    ],
)
def test_yaml_that_cannot_be_edited_is_left_alone(home, text, cause):
    path = write(home / ".hermes/config.yaml", text)
    assert cause in gatepost("install", "hermes", status=2)
    assert path.read_text() == text


@pytest.mark.parametrize(
    ("groups", "position"),
    [
        ([[OURS], [THEIRS]], (1, 0)),
        ([[OURS, THEIRS]], (0, 1)),
        ([[THEIRS]], (0, 0)),
        ([[OURS], [OURS], [THEIRS]], (2, 0)),
    ],
)
def test_the_users_codex_hooks_keep_the_position_that_codex_trusts(home, groups, position):
    path = write(home / ".codex/hooks.json", {"hooks": {"PreToolUse": [{"hooks": each} for each in groups]}})
    for command in ("install", "uninstall", "install", "uninstall"):
        gatepost(command, "codex")
        now = load(path)["hooks"]["PreToolUse"]
        assert now[position[0]]["hooks"][position[1]] == THEIRS
        assert str(now).count("hook codex") == (command == "install")
    assert len(now) == len(groups)


def test_every_hermes_profile_is_set_up(home):
    profile = write(home / ".hermes/profiles/work/config.yaml", "model: x\n")
    gatepost("install", "hermes")
    assert "gatepost" in profile.read_text() and (profile.parent / "plugins/gatepost/__init__.py").exists()
    gatepost("uninstall", "hermes")
    assert profile.read_text() == "model: x\n"


@pytest.mark.parametrize(("host", "name"), [("codex", "hooks.json"), ("hermes", "config.yaml")])
def test_a_hosts_home_variable_is_honoured(home, monkeypatch, host, name):
    monkeypatch.setenv(f"{host.upper()}_HOME", "~/elsewhere")
    gatepost("install", host)
    assert (home / "elsewhere" / name).exists() and not (home / f".{host}").exists()


def test_with_no_host_named_a_project_install_skips_hermes(home):
    for name in (".hermes", ".copilot"):
        (home / name).mkdir()
    output = gatepost("install", "--project")
    assert "Found Copilot CLI." in output and "no project hooks" in output
    assert load(home / "project/.github/hooks/gatepost.json")["version"] == 1
    assert "no project hooks" in gatepost("install", "hermes", "--project", status=2)


def test_a_gate_that_would_run_twice_is_warned_of(home):
    gatepost("install", "claude", "codex")
    assert "twice" not in gatepost("install", "claude", "--project")
    assert "twice" not in gatepost("install", "codex", "--project")
    write(home / "project/.codex/hooks.json", load(home / ".codex/hooks.json"))  # as earlier releases did
    assert "twice" in gatepost("install", "codex")


def test_a_dry_run_shows_no_secret(home):
    write(home / ".hermes/config.yaml", "model:\n  api_key: abcdef0123456789\n")
    assert "abcdef0123456789" not in gatepost("install", "hermes", "--dry-run")
