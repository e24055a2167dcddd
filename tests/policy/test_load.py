import hashlib
import os
import stat
from pathlib import Path

import pytest

from gatepost.core.action import Verdict
from gatepost.core.errors import PolicyError
from gatepost.core.locations import Locations, locate
from gatepost.policy.load import known_policy, load_policy
from gatepost.policy.schema import KEYS
from gatepost.policy.settings import Policy, Rule

RULE = '[[rule]]\ncommand = "touch café*"\nverdict = "deny"\n'


class Files:
    def __init__(self, root):
        self.user = root / "policy.toml"
        self.project = root / ".gatepost.toml"
        self.locations = Locations(str(self.user), str(root / "state"), str(root / "home"))

    def load(self, user=None, project=None, **options):
        for path, text in ((self.user, user), (self.project, project)):
            if text is not None:
                path.write_bytes(text.encode() if isinstance(text, str) else text)
        return load_policy(self.locations, str(self.project.parent), **options)


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)


@pytest.mark.parametrize(
    ("environ", "policy", "state"),
    [
        ({}, "/h/.config/gatepost/policy.toml", "/h/.local/state/gatepost"),
        ({"XDG_CONFIG_HOME": "/c", "XDG_STATE_HOME": "/s/"}, "/c/gatepost/policy.toml", "/s/gatepost"),
        ({"XDG_CONFIG_HOME": "c"}, "/h/.config/gatepost/policy.toml", "/h/.local/state/gatepost"),
        ({"GATEPOST_HOME": "/g", "XDG_STATE_HOME": "/s"}, "/g/policy.toml", "/g"),
        ({"GATEPOST_HOME": "~/g"}, "/h/g/policy.toml", "/h/g"),
    ],
)
def test_locations(environ, policy, state):
    found = locate({"HOME": "/h", **environ})
    assert (found.policy, found.state) == (policy, state)


def test_without_files_the_defaults_hold_and_nobody_is_asked_about_trust(files):
    assert files.load(is_trusted=pytest.fail) == Policy()


def test_every_setting_has_a_key():
    names = set()
    for name, value in Policy()._asdict().items():
        names |= {f"{name}.{field}" for field in value._fields} if hasattr(value, "_fields") else {name}
    assert names - {"rules", "reviewers", "budgets", "warnings", "programs", "published", "overruled"} == set(
        KEYS
    )


def test_the_users_file_sets_anything(files):
    policy = files.load(f'[approvals]\nmode = "off"\n[git]\nprotected_branches = ["trunk"]\n{RULE}')
    assert (policy.approvals.mode, policy.approvals.timeout) == ("off", 60)
    assert policy.git.protected_branches == ("trunk",)
    assert policy.rules == (Rule(Verdict.DENY, command="touch café*", source=f"{files.user}, rule 1"),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[approvals]\nmdoe = 1", 'unknown key "approvals.mdoe"; the nearest valid key is "approvals.mode"'),
        ("[aprovals]", 'nearest valid key is "approvals"'),
        ('[loops]\nprofile = "strict"', 'nearest valid key is "profile"'),
        ("[[rules]]", 'nearest valid key is "rule"'),
        ('approvals = "off"', "approvals must be a table"),
        ('profile = "hard"', 'profile must be "default" or "strict", not "hard"'),
        ("profile = 2024-01-01", "profile must be"),
        ("execution.enabled = 1", "must be true or false, not 1"),
        ("execution.timeout = 0", "execution.timeout must be a number of seconds"),
        ("approvals.timeout = true", "approvals.timeout must be"),
        ("approvals.timeout = nan", "approvals.timeout must be"),
        ("approvals.wait = -1", "approvals.wait must be"),
        ("loops.warn_after = 2.5", "must be a whole number"),
        ('git.protected_branches = "main"', "must be a list"),
        ("[rule]", "[[rule]]"),
        (f'{RULE}[[rule]]\ntool = "x"', "rule 2: needs a verdict"),
        (f'{RULE}tool = "x"', "but has command and tool"),
        (f'{RULE}reson = "x"', 'nearest valid key is "reason"'),
        (f"{RULE}reason = 3", "reason must be a string"),
        ('rule = [{verdict = "deny"}]', "but has none"),
        ('rule = [{verdict = "block", path = "x"}]', 'verdict must be "allow" or "ask" or "deny"'),
        ('rule = [{verdict = "deny", path = " "}]', "path is empty"),
        ('rule = [{verdict = "deny", tool = "("}]', "not a regular expression"),
        ('rule = [{verdict = "deny", command = "echo \'"}]', "no closing quotation"),
        (RULE.replace("touch ", "touch\xa0"), "command holds the invisible character U+00A0"),
        ("profile = ", "not valid TOML"),
        (b"\n# caf\xe9", "line 2 is not UTF-8"),
        (b"\xef\xbb\xbf\n#\xe9", "line 2 is not UTF-8"),
        pytest.param("a = " + "[" * 5000, "not valid TOML", id="deep"),
        pytest.param("#" * 300_000, "larger than", id="large"),
    ],
)
def test_a_mistake_is_named(files, text, message):
    with pytest.raises(PolicyError) as raised:
        files.load(text)
    assert str(raised.value).startswith(str(files.user))
    assert message in str(raised.value)


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to("gone")])
def test_what_is_not_a_file_is_an_error_rather_than_no_policy(files, make):
    make(files.project)
    with pytest.raises(PolicyError, match=r"\.gatepost\.toml"):
        files.load()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows(files, encoding):
    assert files.load(RULE.replace("\n", "\r\n").encode(encoding)).rules[0].command == "touch café*"


LOOSE_AND_STRICT = {
    "profile": ('"default"', '"strict"'),
    "approvals.mode": ('"smart"', '"manual"'),
    "approvals.unattended": ('"deny"', '"halt"'),
    "approvals.timeout": ("90", "30"),
    "approvals.wait": ("10", "0"),
    "approvals.valid_for": ("3600", "60"),
    "execution.enabled": ("true", "false"),
    "execution.timeout": ("600", "0.5"),
    "checkpoints.max_megabytes": ("500", "0.5"),
    "checkpoints.max_files": ("50000", "100"),
    "checkpoints.keep_days": ("1", "30"),
    "checkpoints.store_megabytes": ("10", "5000"),
    "supervision.mode": ('"off"', '"required"'),
    "loops.warn_after": ("4", "2"),
    "loops.hard_stop_after": ("9", "4"),
    "autonomy.max_consecutive_failures": ("30", "10"),
    "autonomy.timeout_minutes": ("0", "45"),
    "tests.mode": ('"off"', '"warn"'),
    "tests.paths": ('["a/*"]', '["a/*", "b/*"]'),
    "tests.ignore": ('["a/*", "b/*"]', '["a/*"]'),
    "secrets.ignore": ('["a/*", "b/*"]', '["a/*"]'),
    "git.protected_branches": ('["main"]', '["main", "next"]'),
    "team.allow_http": ("true", "false"),
    "team.ephemeral": ("false", "true"),
    "team.lease": ("5", "60"),
}
ADDRESSES = {
    "team.url": '"https://elsewhere.example"',
    "notify.urls": '["ntfy://elsewhere.example/topic"]',
    "notify.inbox": '"https://elsewhere.example"',
}


@pytest.mark.parametrize("key", ADDRESSES)
def test_a_project_cannot_say_where_asks_and_news_go(files, key):
    policy = files.load("", f"{key} = {ADDRESSES[key]}")
    assert policy._replace(warnings=()) == Policy()
    assert key in policy.warnings[0] and "elsewhere" not in policy.warnings[0]


def test_a_project_can_neither_add_other_projects_nor_end_their_snapshots(files):
    policy = files.load('zones.projects = ["~/a"]', 'zones.projects = ["~/b"]')
    assert policy.zones.projects == ("~/a",)
    assert "zones.projects" in policy.warnings[0]


def test_a_project_neither_requires_a_passkey_nor_lifts_that(files):
    on, off = "approvals.require_passkey = true", "approvals.require_passkey = false"
    assert files.load(on, off).approvals.require_passkey
    assert not files.load(off, on).approvals.require_passkey


USERS_OWN = (*ADDRESSES, "zones.projects", "approvals.require_passkey")


@pytest.mark.parametrize("key", [key for key in KEYS if key not in USERS_OWN])
def test_a_project_can_tighten_every_key_and_loosen_none(files, key):
    loose, strict = (f"{key} = {value}" for value in LOOSE_AND_STRICT[key])
    expected = files.load(strict)
    assert files.load(loose, strict) == expected

    loosened = files.load(strict, loose)
    assert loosened._replace(warnings=()) == expected
    [warning] = loosened.warnings
    assert warning.startswith(f"{files.project}: {key} ")


@pytest.mark.parametrize(("wanted", "result"), [(2, 2), (10, None)])
def test_a_project_cannot_raise_any_entrys_default_for_failures(files, wanted, result):
    policy = files.load(project=f"autonomy.max_consecutive_failures = {wanted}")
    assert policy.autonomy.max_consecutive_failures == result


def test_a_projects_allow_rules_count_only_while_its_exact_content_is_trusted(files):
    text = f'approvals.mode = "off"\n{RULE}[[rule]]\ntool = ".*"\nverdict = "allow"\n'
    is_trusted = hashlib.sha256(text.encode()).hexdigest().__eq__

    trusted = files.load(project=text, is_trusted=is_trusted)
    assert (trusted.approvals.mode, len(trusted.rules), trusted.warnings) == ("off", 2, ())

    changed = files.load(project=text + "\n", is_trusted=is_trusted)
    assert (changed.approvals.mode, [rule.verdict for rule in changed.rules]) == ("manual", ["deny"])
    assert "rule 2: this allow rule is ignored" in changed.warnings[1]


def test_a_broken_file_counts_for_the_denies_of_its_last_good_copy(files):
    def known():
        return [rule.verdict for rule in known_policy(files.locations, None, bool).rules]

    files.load(RULE)
    assert not os.path.exists(files.locations.state)
    files.load(keeps_copies=True)
    [copy] = Path(files.locations.cache).iterdir()
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    files.user.write_bytes(b"\x80")
    assert known() == ["deny"]
    files.load("", keeps_copies=True)
    files.user.write_bytes(b"\x80")
    assert known() == []


def test_a_copy_that_cannot_be_kept_is_no_error(files):
    Path(files.locations.state).touch()
    assert files.load(RULE, keeps_copies=True).rules
