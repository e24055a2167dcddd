"""Secrets are hidden, commands never are, and neither takes long."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gatepost.core.redact import MASK, redact, redact_value

# Tokens are assembled here, so that secret scanners leave this file alone.
BODY = "a1B2c3D4e5" * 4
PREFIXES = [
    "ghp_",
    "github_pat_",
    "glpat-",
    "sk-ant-",
    "sk_live_",
    "xoxb-",
    "AIza",
    "npm_",
    "hf_",
    "pypi-AgE",
]
BEGIN, END = (f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END"))


@pytest.mark.parametrize(
    "token", [*(prefix + BODY for prefix in PREFIXES), "AKIA" + "A1" * 8, f"eyJ{BODY}.{BODY}.{BODY}"]
)
def test_well_known_tokens(token):
    assert redact(f"echo '{token}' | login") == f"echo '{MASK}' | login"


def test_our_own_credentials():
    assert redact("echo gatepost_agent_" + "0f" * 32) == f"echo {MASK}"


@pytest.mark.parametrize("secret", ["hunter2", "swordfish9", "p@ss$w0rd!"])
@pytest.mark.parametrize(
    "template",
    [
        "psql postgres://admin:%s@db/app",
        "redis://:%s@cache",
        "curl -H 'Authorization: Bearer %s' https://example.test",
        '{"Authorization": "Basic %s"}',
        "curl -u admin:%s https://example.test",
        "curl 'https://example.test/?access_token=%s&page=2'",
        "DB_PASSWORD=%s make deploy",
        "export STRIPE_KEY='%s'; make",
        "docker run --env=API_TOKEN=%s app",
        "login --password %s --host db",
        'login --password="%s"',
        '{"apiKey": "%s", "n": 1}',
        r'-d "{\"password\":\"%s\"}"',
        "password: %s",
        "aws_secret_access_key = %s",
    ],
)
def test_secrets_known_by_their_place(template, secret):
    assert redact(template % secret) == template % MASK
    assert redact(template % MASK) == template % MASK


@pytest.mark.parametrize("gap", ["\n", "\r\n", r"\n", " "])
def test_private_keys(gap):
    key = gap.join([BEGIN, "Proc-Type: 4,ENCRYPTED", BODY, BODY, "Qw==", END])
    assert redact(key) == gap.join([BEGIN, "Proc-Type: 4,ENCRYPTED", MASK, END])
    assert BODY not in redact(gap.join([BEGIN, BODY]))


@pytest.mark.parametrize(
    "text",
    [
        "TOKEN=$(rm -rf x)",
        'TOKEN="$(rm -rf x)"',
        "TOKEN=`rm -rf x`",
        "TOKEN= rm -rf x",
        "TOKEN='rm -rf x'; $TOKEN",
        "TOKEN=/home/me; rm -rf $TOKEN",
        'echo "TOKEN=";reboot;""',
        "env -u --token rm -rf x",
        "env -u --token terraform destroy",
        "env -u authorization: rm -rf x",
        "curl https://a:$(reboot)@example.test",
        'curl -H "Authorization: Bearer $TOKEN"',
        f"# {BEGIN}\nreboot\n# {END}",
        "psql --no-password production",
        "docker login --password-stdin registry",
        "llm --max-tokens 100 sort_key=name PWD=here",
        "git commit -m 'fix token: expiry was ignored'",
        "git switch task-0123456789-0123456789-0123456789",
    ],
)
def test_commands_and_ordinary_text_stay(text):
    assert redact(text) == text


FRAGMENTS = [
    "TOKEN=",
    "--password ",
    '"secret": ',
    "Authorization: ",
    "x://u:",
    "@",
    BEGIN,
    END,
    BODY,
    *"\"' \\\n",
]
NOISE = st.lists(st.sampled_from(FRAGMENTS)).map("".join)


@given(NOISE, st.sampled_from([";%s;", "\n%s\n", "$(%s)", "`%s`", "|%s&", "<(%s)"]), NOISE)
def test_no_surroundings_hide_a_command(before, place, after):
    command = place % "rm -rf x"
    assert command in redact(before + command + after)


@pytest.mark.parametrize(
    "unit",
    [*FRAGMENTS, "-token", "eyJ", "sk-", "token='a", "token ", "://a:", f"{BEGIN}\n", "a: a ", " -u", "."],
)
def test_time_is_linear(unit):
    text = f"curl @ eyJ authorization {BEGIN} token=" + unit * (200_000 // len(unit))
    started = time.process_time()
    redact(text)
    assert time.process_time() - started < 2


def test_json_values():
    value = {"password": "two words", "max_tokens": 5, "calls": [{"Cookie": "a=b", "run": "TOKEN=a1 make"}]}
    hidden = {"password": MASK, "max_tokens": 5, "calls": [{"Cookie": MASK, "run": f"TOKEN={MASK} make"}]}
    assert redact_value(value) == hidden
    assert value["password"] == "two words"
