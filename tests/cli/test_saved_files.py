"""Files as people really save them."""

import json
from unicodedata import normalize

import pytest

_SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "blank lines, no final newline": lambda text: ("\n" + text.replace("\n", "\n\n")).rstrip().encode(),
}


@pytest.fixture(params=_SAVED)
def save(request, home):
    def write(name, text):
        home.write(name, "").write_bytes(_SAVED[request.param](text))
        return str(home.path / name)

    return write


def test_a_policy_and_a_batch(gatepost, save):
    save(".config/gatepost/policy.toml", '[[rule]]\ncommand = "echo café"\nverdict = "Deny"\n')
    save("project/.gatepost.toml", '[[rule]]\ncommand = "echo thé"\nverdict = "ASK"\n')
    lines = "".join(f'{{"command": "echo {word}"}}\n' for word in ("café", "thé", "water"))
    answers = gatepost("check", "--batch", save("my cafe\u0301.jsonl", lines)).splitlines()
    assert [json.loads(answer)["verdict"] for answer in answers] == ["deny", "ask", "allow"]


@pytest.mark.parametrize(("written", "typed"), [("NFC", "NFD"), ("NFD", "NFC")])
@pytest.mark.parametrize("matcher", ['command = "touch café/*"', 'path = "café/*"'])
def test_a_deny_rule_holds_for_either_form_of_an_accent(home, matcher, written, typed):
    home.policy(normalize(written, f'[[rule]]\n{matcher}\nverdict = "deny"'))
    assert home.decide(normalize(typed, "touch café/menu")).verdict == "deny"
    assert home.decide("touch cafe/menu").verdict == "allow"


def test_a_choice_may_be_in_any_letter_case(home, gatepost):
    home.policy('[approvals]\nmode = "Smart"\n[[reviewer]]\nurl = "http://a"\nmodel = "M"\napi = "OpenAI"')
    shown = json.loads(gatepost("policy", "show", "--json"))
    assert shown["settings"]["approvals.mode"]["value"] == "smart"
    assert (shown["reviewers"][0]["api"], shown["reviewers"][0]["model"]) == ("openai", "M")


@pytest.mark.parametrize(
    ("line", "cause"), [('profile =\xa0"strict"', "no-break space"), ("profile = “strict”", "quotation mark")]
)
def test_a_lookalike_in_a_policy_is_named(home, gatepost, line, cause):
    home.policy(f"# mine\r\n{line}\r\n")
    assert cause in gatepost("policy", "show", status=2)
