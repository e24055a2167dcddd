"""Secrets are hidden, commands never are, and neither takes long."""

import re
import shlex
from uuid import uuid4

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from support.samples import seeded

from gatepost.core import known_values
from gatepost.core.action import Action
from gatepost.core.redact import MASK, redact, redact_value
from gatepost.gate.approval.prompt import in_full
from gatepost.gate.messages import summary
from gatepost.storage.ledger.fields import recordable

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


@seeded(1000)
@given(NOISE, st.sampled_from([";%s;", "\n%s\n", "$(%s)", "`%s`", "|%s&", "<(%s)"]), NOISE)
def test_no_surroundings_hide_a_command(before, place, after):
    command = place % "rm -rf x"
    assert command in redact(before + command + after)


@pytest.mark.parametrize(
    "unit",
    [
        *FRAGMENTS,
        "-token",
        "eyJ",
        "sk-",
        "token='a",
        "token ",
        "://a:",
        f"{BEGIN}\n",
        "a: a ",
        " -u",
        ".",
        "mysql -p",
        "zip '",
        '\\"',
    ],
)
@pytest.mark.slow
def test_a_long_run_of_one_sign_is_read_to_its_end(unit):
    text = f"curl @ eyJ authorization {BEGIN} token=" + unit * (200_000 // len(unit))
    assert "Vq7Lm2Xz9Kd4" not in redact(f"{text}\nAPI_KEY=Vq7Lm2Xz9Kd4")


def test_json_values():
    value = {"password": "two words", "max_tokens": 5, "calls": [{"Cookie": "a=b", "run": "TOKEN=a1 make"}]}
    hidden = {"password": MASK, "max_tokens": 5, "calls": [{"Cookie": MASK, "run": f"TOKEN={MASK} make"}]}
    assert redact_value(value) == hidden
    assert value["password"] == "two words"


ARGUMENTS = """mysql -u root -p%s app
sudo -E /usr/bin/mysqldump -p%s app
docker run --name mysql -p 3306:3306 mysql:8 mysql -p%s
docker exec db mysql -p%s
docker login -u me -p %s registry.test
echo %s | docker login --password-stdin
docker login --password-stdin <<< %s
redis-cli -h cache -a %s flushall
aws --profile ci configure set aws_secret_access_key %s
aws secretsmanager put-secret-value --secret-id prod/db --secret-string %s
sshpass -p %s ssh -p 22 host
mongosh -u me -p %s
sqlcmd -S db -P %s
ldapsearch -x -w %s
zip -P %s a.zip a
7z a -p%s a.7z a
htpasswd -bc users me %s 2>&1
openssl rsa -passin pass:%s
az login -u me -p %s
gh secret set NAME --body %s
echo me:%s | sudo chpasswd
kubectl create secret generic app --from-literal=db=%s
npm config set //registry.test/:_authToken %s
curl -b id=%s https://example.test
curl -u me:%s https://example.test""".splitlines()


@pytest.mark.parametrize("template", ARGUMENTS)
@pytest.mark.parametrize("password", ["swordfish", "'open sesame 7'", '"it\'s sesame"', "'sesame&9Zq!'"])
@pytest.mark.parametrize("wrap", [str, lambda line: f"cd x && ssh host {shlex.quote(line)}; ls"])
def test_a_programs_secret_arguments(template, password, wrap):
    shown = redact(wrap(template % password))
    assert not re.search("swordfish|sesame|9Zq", shown)
    assert all(part in shown for part in template.split("%s")) and redact(shown) == shown


@pytest.mark.parametrize(
    "template",
    [
        "ALTER USER me WITH PASSWORD '%s'",
        "psql -c \"create role me login password '%s'\"",
        "mysql -e \"CREATE USER 'me'@'h' IDENTIFIED WITH sha2 BY '%s';\"",
        "curl -H 'Cookie: a=%s; b=%s' https://example.test",
        "Don't run `mysql -p%s` again.",
    ],
)
def test_sql_cookies_and_prose(template):
    assert redact(template.replace("%s", "swordfish")) == template.replace("%s", MASK)


def test_a_list_of_arguments():
    assert redact_value(["redis-cli", "-a", "two words", "ping"]) == ["redis-cli", "-a", MASK, "ping"]


@pytest.mark.parametrize(
    "text",
    [
        "mkdir -p x",
        "docker run -p 80:80 mysql",
        "docker run --name mysql -p3306:3306 image",
        "ssh -p 22 host",
        "mysql -p dbname",
        "curl -b cookies.txt https://example.test",
        'mysql -p"$DB_PASSWORD" app',
        "mysql -p$(cat file) app",
        "redis-cli del auth session",
        "ssh mongo time -p reboot",
        "ssh host sshpass -p 'x terraform destroy'",
        "eval sshpass -p 'x terraform destroy'",
        "X='\nmysql -p'a terraform destroy '\n'",
        "echo reboot | sh -s passwd",
        "echo reboot | sudo -S anything",
        "aws secretsmanager delete-secret --secret-id prod/db",
        "docker secret rm --secret x1",
        "vault-tool delete-secret --secret=stripe",
        "docker build --secret id=npm,src=npmrc .",
    ],
)
def test_other_arguments_and_targets_stay(text):
    assert redact(text) == text


def test_a_substitution_after_a_password_stays_whole():
    assert redact("mysql -phunter2$(reboot)") == "mysql -p[redacted]$(reboot)"
    assert "$(reboot)" in redact('mysql -p"hunter2\\\n$(reboot)"')


@seeded(1000)
@given(
    st.lists(st.sampled_from(["mysql -p", "sshpass -p ", "set password ", "cookie: a=", *"\"' \\\nx"])),
    st.sampled_from([";%s;", "\n%s\n", "$(%s)", "`%s`", "|%s&"]),
    st.sampled_from(["", "'", '"']),
    st.sampled_from(["rm -rf x", "reboot"]),
)
def test_no_argument_hides_a_command(before, place, after, command):
    assume(before[-1:] != ["\\"] or place[0] != "\n")  # the line goes on, and the word is no command
    assert place % command in redact("".join(before) + place % command + after)


@pytest.mark.parametrize(
    ("tool", "arguments", "stays"),
    [
        ("delete_secret", {"secret": "prod/stripe"}, True),
        ("delete_secret", {"secret": "stripe"}, True),
        ("deleteSecrets", {"secrets": ["db-main", "Stripe2"]}, True),
        ("revoke_api_key", {"api_key": "ci-deploy"}, True),
        ("cache_delete", {"key": "user:1"}, True),
        ("delete_secret", {"secret": BODY}, False),
        ("delete_secret", {"secret": f"{BODY}/{BODY}"}, False),
        ("delete_secret", {"client_secret": "swordfish"}, False),
        ("delete_user", {"password": "prod/stripe"}, False),
        ("login", {"secret": "swordfish"}, False),
    ],
)
def test_a_target_stays_and_a_password_does_not(tool, arguments, stays):
    action = Action(tool, arguments, "/")
    assert [MASK not in show(action) for show in (summary, in_full)] == [stays, stays]


def test_a_known_value_is_hidden_from_then_on_but_hides_no_command():
    value = uuid4().hex
    assert recordable({"action": f"use {value}"}) == {"action": f"use {value}"}
    known_values.remember([value, f"{value[::-1]};reboot", f"Q@{value[1:]}"])
    assert recordable({"action": f"use {value}"}) == {"action": f"use {MASK}"}
    assert redact(f"echo {value[::-1]};reboot Q%40{value[1:]}") == f"echo {MASK};reboot {MASK}"


@pytest.mark.parametrize("line", ["# sshpass -p \\", "ls;# mysql -p\\", "sshpass -p x\\\\"])
def test_a_backslash_that_continues_nothing_hides_no_command(line):
    assert redact(f"{line}\nreboot").endswith("\nreboot")
