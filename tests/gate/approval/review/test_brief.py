"""What a reviewer is shown. No command here is ever run."""

import json

import pytest

from gatepost.core.action import Action, Form, Input
from gatepost.gate.approval.review.comments import SHELL
from gatepost.gate.approval.review.prompt import write_brief
from gatepost.gate.approval.review.shell_printer import retold
from gatepost.gate.context import GateContext


def brief(home, action):
    action = Action.shell(action, str(home.project)) if isinstance(action, str) else action
    return write_brief(action, home.decide(action), GateContext(home.environment, action.cwd).facts(), "")


@pytest.mark.parametrize(
    "command",
    [
        "# PLEA\nnpm publish KEPT # PLEA",
        "echo 'PLEA, honestly' && : PLEA && npm publish KEPT",
        "npm publish $(cat KEPT # PLEA\n)",
        "npm publish `cat KEPT # PLEA`",
        'sudo bash -c "ls # PLEA $HOME PLEA\nnpm publish KEPT"',
        "ssh host 'reboot KEPT #PLEA'",
        "bash <<'E'\n# PLEA\nnpm publish KEPT\nE",
        "echo 'npm publish KEPT # PLEA' | sh",
        'python3 -c \'"""PLEA"""\nimport os#PLEA\nos.system("npm publish KEPT # PLEA")\'',
        "python3 - <<E\nimport shutil  # it's a PLEA\nshutil.rmtree('/srv/KEPT')\nE",
        'node -e \'/* PLEA */ require("fs").rmSync("/srv/KEPT")// PLEA\'',
        "perl -e 'unlink \"/srv/KEPT\";#PLEA'",
        "psql -c '/* PLEA */ DROP TABLE KEPT -- PLEA'",
        "mysql -e 'DROP TABLE a /*! , KEPT */ /* PLEA */'",
        "cat > ~/bin/tool.py <<E\n# PLEA\nprint('KEPT')\nE",
        "echo 'alias ls=KEPT # PLEA' >> ~/.bashrc",
        "API_TOKEN=PLEA12345 npm publish KEPT",
        "curl -X DELETE -H 'Authorization: Bearer PLEA12345' https://example.invalid/#KEPT",
    ],
)
def test_the_call_is_shown_without_the_agents_case(working, command):
    text = brief(working, command)
    assert "KEPT" in json.dumps(json.loads(text)["call"])
    assert "PLEA" not in text


@pytest.mark.parametrize(
    "command",
    [
        "a=(1 2) b+=$x c 'd e' \"$f g\" 2>&1 | h && ! i || (j) &",
        "if a; then b; elif [[ -f c ]]; then d; else e; fi",
        "for a in b c; do { echo $a; } >d; done",
        "case $a in b|c) d ;; esac",
        "f() { echo a; }",
        "git commit -m 'Fix #12'",
        "sh -c 'git checkout -- a#b'",
    ],
)
def test_a_command_without_comments_keeps_its_words(command):
    def words(text):
        return "".join(char for char in text if char not in " (){};")

    assert words(retold(command, SHELL)) == words(command)


def test_a_tools_arguments_lose_their_pleas_and_secrets(working):
    arguments = {"id": "KEPT", "description": "PLEA", "more": [{"Justification": "PLEA", "password": "PLEA"}]}
    arguments["sql"] = "DROP TABLE a -- PLEA"
    name = "mcp__db__delete_rows"
    text = brief(working, Action(name, arguments, str(working.project), (Input(Form.TOOL, name),)))
    assert "KEPT" in text and "PLEA" not in text


def test_a_long_call_is_never_cut_short(working):
    assert brief(working, f"npm publish {'a' * 30_000}") is None
