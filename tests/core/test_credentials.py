"""Credentials are told from settings and placeholders, in files as people save them."""

import subprocess
import sys

import pytest
from support.made_up import characters, private_key, token

from gatepost.core.credentials import in_setting, in_text
from gatepost.storage.workspace.disk import DiskFacts

VALUE = characters(24, 1)


@pytest.mark.parametrize(
    "setting",
    [
        *("API_KEY=your-api-key-here", "API_KEY=changeme", "API_KEY=<paste it>", "TOKEN=${OTHER_TOKEN}"),
        *("TOKEN=ghp_" + "x" * 36, "AWS_KEY=AKIA" + "IOSFODNN7EXAMPLE", "DB_PASSWORD=postgres", "SECRET="),
        *("PORT=3000", "TOKEN_TTL=86400000", "KEY_FILE=/etc/ssl/a.pem", "TOKENIZER=bert-base-uncased"),
        *("DATABASE_URL=postgres://app:password@localhost/app", f"BUILD={VALUE}", f"NEXT_PUBLIC_KEY={VALUE}"),
    ],
)
def test_placeholders_and_plain_settings_are_none(setting):
    assert in_setting(*setting.split("=", 1)) is None


@pytest.mark.parametrize(
    ("name", "template", "value"),
    [
        ("DB_PASSWORD", "{}", VALUE),
        ("clientSecret", "{}", VALUE),
        ("ANYTHING", "{}", token()),
        ("DATABASE_URL", "postgres://app:{}@db/app", VALUE),
        ("AUTHORIZATION", "Bearer {}", VALUE),
    ],
)
def test_a_name_or_a_shape_gives_one_away(name, template, value):
    found = in_setting(name, template.format(value))
    assert (found.name, found.value) == (name, value)
    assert value not in f"{found!r} {found.source} {found.describe()}"


def test_text_is_searched_for_shapes_and_live_values():
    text = f"{characters(40, 3)}\nkey = '{token()}'\n{VALUE}\n{private_key()}"
    found = in_text(text, [in_setting("DB_PASSWORD", VALUE)], "/a")
    assert [(each.line, bool(each.shape)) for each in found] == [(2, True), (3, False), (5, True)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_env_files_as_people_save_them(tmp_path, encoding, ending):
    values = [characters(24, seed) for seed in range(10, 14)]
    text = "A_KEY={}\nexport B_KEY=\"{}\" # ours\nC_KEY = '{}'\n# PORT=1\nD_KEY={} # theirs\n".format(*values)
    text += f'# old: {token()}\nSIGNING="{private_key()}"\n'
    (tmp_path / ".env").write_bytes(text.replace("\n", ending).encode(encoding))
    found = DiskFacts(str(tmp_path), {}).credentials
    assert [each.value for each in found[:5]] == [*values, token()]
    assert [each.line for each in found] == [1, 2, 3, 5, 6, 8]


def test_hostile_text_is_searched_to_its_end():
    """A million characters of each: a search that is quadratic would never get there."""
    program = """if True:
        import sys
        from gatepost.core.credentials import in_settings_file
        begin = "-----BEGIN PRIVATE " + "KEY-----"
        pieces = ("a", "sk-", "a=", " ", "\\n", '{"a', ',"a":"', "://a:", "eyJ", "a.", "\\\\n")
        for piece in (*pieces, begin, begin + " A "):
            text = "KEY=" + piece * (1_000_000 // len(piece)) + "\\n;" + sys.argv[1]
            print(in_settings_file(text, "/a")[-1].value == sys.argv[1])"""
    done = subprocess.run(
        [sys.executable, "-c", program, token()], capture_output=True, text=True, timeout=100
    )
    assert done.stdout.split() == ["True"] * 13, done.stderr
