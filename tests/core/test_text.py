import pytest

from gatepost.core.text import decode, nearest, shorten, visible


def test_visible():
    assert visible("é 日本\x1b[2J\r\u202e\udc80\n") == r"é 日本\x1b[2J\r\u202e\udc80\n"
    assert visible("a\n\x9b", keep_newlines=True) == "a\n\\x9b"


def test_shorten():
    assert [shorten("abc", limit) for limit in range(4)] == ["", "…", "a…", "abc"]


def test_nearest():
    assert nearest("timout", ["mode", "timeout"]) == "timeout"
    assert nearest("timout", []) is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_decode_drops_the_byte_order_mark(encoding):
    assert decode("\ufeffé".encode(encoding)) == decode("é".encode()) == "é"
