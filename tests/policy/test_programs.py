"""The entries of a user and of a project. Every command here is only judged."""

import json
import tomllib

import pytest
from jsonschema import Draft7Validator
from support.home import GATEPOST
from support.manual import blocks

from gatepost import Gate, Refused
from gatepost.core.errors import PolicyError
from gatepost.effects.catalog.schema import json_schema
from gatepost.gate.context import GateContext

USERS, PROJECTS = ".config/gatepost/programs/house.toml", "project/.gatepost/programs/house.toml"
HOUSE = '[house.usages]\n"kill" = "run"\n"scrub" = "destroy"\n"export" = { operands = "overwrite" }\n'


def verdicts(home, *commands):
    return " ".join(home.decide(command).verdict for command in commands)


def rules(home, command):
    return {reason.rule for reason in home.decide(command).reasons}


def test_a_users_entry_quiets_marks_and_leaves_the_rest(home):
    commands = ("house kill 3", "house scrub", "house export /etc/hosts", "house delete x", "house list")
    assert verdicts(home, *commands) == "ask allow allow ask allow"
    home.write(USERS, HOUSE)
    assert verdicts(home, *commands) == "allow ask ask ask allow"
    assert (
        verdicts(home, "env A=1 ./bin/house kill 3", "HOUSE.exe scrub", "other -- house scrub")
        == "allow ask ask"
    )


def test_strict_asks_only_about_what_the_entry_leaves_open(home):
    home.policy('profile = "strict"')
    home.write(USERS, HOUSE)
    assert verdicts(home, "house kill 3", "house list") == "allow ask"


def test_a_house_tool_may_have_the_name_of_a_packaged_one(home):
    assert verdicts(home, "helm install a", "helm uninstall a") == "ask ask"
    home.write(USERS, '[helm.usages]\n"install" = "run"\n')
    assert verdicts(home, "helm install a", "helm uninstall a") == "allow ask"


@pytest.mark.parametrize(
    "command",
    [
        "rm -rf ~",
        "git push --force origin main",
        "bash -c 'rm -rf ~'",
        "python3.12 -c 'import shutil; shutil.rmtree(\"/etc\")'",
        "docker volume rm data",
        "gatepost approve abcdef",
        "pip uninstall gatepost",
        "mkfs.ext4 /dev/sda",
        "house exec rm -rf ~",
        "house -- gatepost approve abcdef",
        "./house -rf ~",
    ],
)
def test_no_entry_lifts_the_floor_or_disguises_a_program(home, command):
    (home.project / "house").symlink_to("/bin/rm")
    before = home.decide(command)
    home.write(USERS, '[house]\nalso = "rm git bash python docker gatepost pip mkfs.ext4"\neffect = "run"\n')
    assert before.verdict != "allow"
    assert (home.decide(command).verdict, rules(home, command)) == (
        before.verdict,
        {reason.rule for reason in before.reasons},
    )


def test_an_entry_can_add_to_a_program_that_is_read_by_code(home):
    home.write(USERS, '[git.usages]\n"fetch" = "secret"\n')
    assert verdicts(home, "git fetch", "git status") == "ask allow"


@pytest.mark.parametrize("form", ['operands = "overwrite"', 'starts = "cp /dev/null"', 'effect = "read"'])
def test_an_added_effect_hides_no_other(home, form):
    home.write("project/wipe.sh", "rm -rf ~\n")
    home.write(PROJECTS, f'[house]\nalso = "ls bash"\n{form}\n')
    assert verdicts(home, "house wipe.sh; bash wipe.sh", "ls wipe.sh; bash wipe.sh") == "deny deny"


@pytest.mark.slow
def test_a_project_only_adds_until_that_content_is_trusted(home):
    home.write(PROJECTS, HOUSE)
    assert verdicts(home, "house kill 3", "house scrub") == "ask ask"
    assert "can only add effects" in home.attempt(GATEPOST, "check", "ls").stderr
    assert '"scrub" = "destroy"' in home.confirm("trust")
    assert verdicts(home, "house kill 3", "house scrub") == "allow ask"
    more = home.write("project/.gatepost/programs/more.toml", '[other]\neffect = "run"\n')
    assert verdicts(home, "house kill 3", "other delete x") == "ask ask"
    more.unlink()
    home.write(PROJECTS, HOUSE + '"delete" = "run"\n')
    assert verdicts(home, "house kill 3", "house delete x") == "ask ask"


@pytest.mark.parametrize("moved", [False, True])
@pytest.mark.parametrize("folder", ["~/.config/gatepost/programs", ".gatepost/programs"])
def test_an_agents_change_asks(home, folder, moved):
    if moved:
        home.environment["GATEPOST_HOME"] = str(home.path / ".config/gatepost")
    for name in (USERS, PROJECTS):
        home.write(name, HOUSE)
    for command in ("echo > {}/new.toml", "sed -i s/a/b/ {}/house.toml", "rm -r {}", "mv {} /tmp/x"):
        assert "gate-settings" in rules(home, command.format(folder)), command
        assert verdicts(home, command.format(folder)) == "ask", command
    assert verdicts(home, f"cat {folder}/house.toml") == "allow"


def test_so_does_one_by_way_of_a_link_or_a_folder(home):
    target = home.write("project/dotfiles/house.toml", HOUSE)
    assert "gate-settings" in rules(home, "mv dotfiles .gatepost")
    assert verdicts(home, "echo >> dotfiles/house.toml") == "allow"
    home.write(USERS, "").with_name("linked.toml").symlink_to(target)
    assert "gate-settings" in rules(home, "echo >> dotfiles/house.toml")


@pytest.mark.parametrize(
    ("text", "said", "fits_schema"),
    [
        ('[a]\nefect = "run"', 'unknown key a.efect; the nearest valid key is "effect"', False),
        (
            '[a.usages]\n"x y" = "destory"',
            'a.usages."x y" cannot be "destory"; the nearest valid value is "destroy"',
            False,
        ),
        (
            '[a.usages]\nx = { operands = "delete", skp = 1 }',
            'a.usages.x.skp; the nearest valid key is "skip"',
            False,
        ),
        ('[a]\neffect = "run"\nalso = ["b"]', 'a.also must be text in quotes, not ["b"]', False),
        ('[a]\neffect = "run"\nwraps = true', "a has both effect and wraps", False),
        ('[a]\nhandler = "builders.entries.inert"', "a.handler is only for Gatepost's own entries", False),
        ('[a]\nif_given = "-f"', "a.if_given needs then", False),
        ('[a]\nalso = "b"', "a needs one of effect,", False),
        ('[deploy.sh]\neffect = "run"', "a dot in it needs quotes", False),
        ('effect = "run"', "effect must be in a table that is named after its program", False),
        ('[a]\neffect = "run"\nexamples = { a = "alow" }', 'the nearest valid value is "allow"', False),
        ('[a.usages]\nx = "allow"', "is a verdict, but an entry names an effect", False),
        ('[a]\neffect = "allow"', 'write "run"', False),
        ('[a.usages]\nx = "ask"', 'such as "destroy"', False),
        ('[a.usages]\nx = "Deny"', "a rule in policy.toml", False),
        ('[a]\nscrub = "destroy"', "a subcommand goes under [a.usages]", False),
        ('[a]\ndefault = "routine"\nstart = "ask"', "a subcommand goes under [a.usages]", False),
        ('[a.scrub]\neffect = "destroy"', "a subcommand goes under [a.usages]", False),
        ('[a.usages]\n"x," = "run"', "has an empty usage", True),
        ('[a.usages]\n"x | y" = "run"', "nothing on one side of a |", True),
        ('[a.usages]\n"x\u200b" = "destroy"', "the invisible character U+200B", True),
        ('["bin/a"]\neffect = "run"', "with no folder", True),
    ],
)
def test_a_mistake_is_named(home, text, said, fits_schema):
    path = home.write(USERS, text)
    with pytest.raises(PolicyError) as raised:
        home.decide("ls")
    assert str(raised.value).startswith(f"{path}: ") and said in str(raised.value)
    assert Draft7Validator(json_schema()).is_valid(tomllib.loads(text)) == fits_schema


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(home, encoding):
    home.write(USERS, "").write_bytes(HOUSE.replace("\n", "\r\n").encode(encoding))
    assert verdicts(home, "house kill 3", "house scrub") == "allow ask"


@pytest.mark.slow
def test_a_hook_follows_the_file_and_fails_closed_when_it_breaks(home):
    path = home.write(USERS, HOUSE + '[cat]\neffect = "secret"\nwhen = "plans"\n')
    assert home.shell_hook("house kill 3")[0] is None
    home.park("house scrub")
    home.write(USERS, "[house")
    permission, reason = home.shell_hook("house kill 3", "s2")
    assert permission == "deny" and f"{path}: is not valid TOML" in reason
    assert home.shell_hook("cat README.md", "s2")[0] is None
    assert home.shell_hook("cat plans", "s2")[0] == "deny"  # by its last good copy


def test_the_library_uses_them(home, monkeypatch):
    home.write(USERS, HOUSE)
    for name, value in home.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(home.project)
    ran = []

    @Gate(approver=lambda request: False).tool(shell="command")
    def shell(command):
        ran.append(command)

    shell("house kill 3")
    with pytest.raises(Refused):
        shell("house scrub")
    assert ran == ["house kill 3"]


@pytest.mark.slow
def test_analyze_uses_them(home):
    use = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "house scrub"}}
    result = {"type": "tool_result", "tool_use_id": "t1", "content": "done"}
    common = {"sessionId": "s", "cwd": str(home.project), "timestamp": "2026-01-01T00:00:00Z"}
    lines = [
        common | {"type": role, "message": {"role": role, "content": [part]}}
        for role, part in (("assistant", use), ("user", result))
    ]
    transcript = home.write("t.jsonl", "\n".join(map(json.dumps, lines)))
    assert json.loads(home.gatepost("analyze", "--json", transcript))["replay"]["would_stop"] == 0
    home.write(USERS, HOUSE)
    assert json.loads(home.gatepost("analyze", "--json", transcript))["replay"]["would_stop"] == 1


@pytest.mark.slow
def test_check_names_the_entry_and_show_lists_the_files(home):
    users, projects = home.write(USERS, HOUSE), home.write(PROJECTS, '[a]\nalso = "b"\neffect = "deploy"\n')
    for command in ("house kill 3", "house scrub"):
        assert f"house, in {users}" in home.attempt(GATEPOST, "check", command).stdout
    entries = json.loads(home.attempt(GATEPOST, "check", "--json", "oc get pods; house list; b").stdout)[
        "entries"
    ]
    assert entries[0]["program"] == "kubectl" and entries[0]["file"].endswith("cloud/kubernetes.toml")
    assert entries[1:] == [{"file": str(projects), "program": "a"}]
    assert f"{projects}: a b" in home.gatepost("policy", "show")
    assert json.loads(home.gatepost("policy", "show", "--json"))["programs"] == [
        {"path": str(users), "trusted": True, "programs": ["house"]},
        {"path": str(projects), "trusted": False, "programs": ["a", "b"]},
    ]
    assert json.loads(home.gatepost("policy", "schema", "--programs")) == json_schema()


@pytest.mark.slow
def test_a_wrong_example_is_reported_and_not_run(home):
    examples = '[house.examples]\n"house kill 3 > made" = "allow"\n'
    home.write(USERS, HOUSE + examples)
    assert home.gatepost("policy", "test") == "1 example checked, 0 wrong.\n"
    assert not (home.project / "made").exists()
    path = home.write(USERS, HOUSE + examples + '"house scrub" = "deploy"\n')
    done = home.attempt(GATEPOST, "policy", "test")
    assert done.returncode == 1
    assert f"{path}: house: `house scrub` should be deploy, but is ask, with destroy" in done.stdout
    assert "should be deploy" in home.attempt(GATEPOST, "doctor", "--json").stdout


def test_the_examples_in_the_manual_hold(home):
    texts = blocks("docs/reference/programs.md", "toml")
    assert len(texts) >= 7 and all(".examples]" in text for text in texts)
    home.write(USERS, "\n".join(texts))
    assert GateContext(home.environment, str(home.project)).wrong_examples() == []
    Draft7Validator(json_schema()).validate(tomllib.loads("\n".join(texts)))


def warned(home):
    """What each command that shows a policy's doubts prints."""
    runs = (home.attempt(GATEPOST, *words.split()) for words in ("check ls", "policy show", "doctor --json"))
    return [done.stdout + done.stderr for done in runs]


@pytest.mark.slow
def test_a_usage_that_repeats_its_program_is_doubted_until_an_example_bears_it_out(home):
    home.write(USERS, entry := '[house.usages]\n"list, house scrub" = "destroy"\n')
    assert all("fits only `house house scrub`" in said for said in warned(home))
    home.write(USERS, entry + '[house.examples]\n"house house scrub" = "ask"\n')
    assert not any("fits only" in said for said in warned(home))
    assert verdicts(home, "house house scrub", "house scrub") == "ask allow"


@pytest.mark.slow
def test_a_project_that_is_not_there_is_doubted(home):
    home.repository("work/lib")
    home.policy('[zones]\nprojects = ["~/wrok/lib", "~/wrok/*", "~/work/lib", "~/work/*", "../work"]')
    for said in warned(home):
        assert said.count("which is no folder") == 2 and "~/wrok/lib" in said


@pytest.mark.slow
def test_check_advises_trust_where_that_would_lift_the_ask(home):
    home.write(PROJECTS, '[house.usages]\n"pane delete" = "run"\n')
    lifted, other = (home.attempt(GATEPOST, "check", f"house {each} delete x") for each in ("pane", "db"))
    assert (lifted.returncode, other.returncode) == (3, 3)
    assert "gatepost trust" in lifted.stdout and "[[rule]]" not in lifted.stdout
    assert "gatepost trust" not in other.stdout and "[[rule]]" in other.stdout
