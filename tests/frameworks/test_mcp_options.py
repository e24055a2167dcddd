"""What `gatepost mcp --url` refuses before it connects to anything."""

import pytest

from gatepost.core.errors import GatepostError
from gatepost.frameworks.mcp.endpoint import Endpoint
from gatepost.frameworks.mcp.headers import UserHeaders, mirrored_by

URL = "https://server.invalid/mcp"


@pytest.mark.parametrize(
    ("url", "headers", "cause"),
    [
        ("http://server.invalid/hunter2", {}, "plain HTTP"),
        ("http://localhost.server.invalid/", {}, "plain HTTP"),
        ("https://me:hunter2@server.invalid/", {}, "name or password"),
        ("server.invalid/hunter2", {}, "needs an address"),
        ("https://server.invalid:hunter2/", {}, "needs an address"),
        (URL, {"bearer_variable": "hunter2"}, "environment variable"),
        (URL, {"from_variables": ["X-Key=TWO_LINES"]}, "on one line"),
        (URL, {"literal": ["Bearer hunter2"]}, "Name: value"),
        (URL, {"literal": ["Mcp-Name: hunter2"]}, "sets itself"),
        (URL, {"file": "/"}, "cannot read"),
    ],
)
def test_bad_options_name_their_cause_and_no_secret(monkeypatch, url, headers, cause):
    monkeypatch.setenv("TWO_LINES", "hunter2\nHost: other")
    with pytest.raises(GatepostError, match=cause) as raised:
        Endpoint(url, UserHeaders(**headers), allow_http=False)
    assert "hunter2" not in str(raised.value)


def test_plain_http_can_be_allowed():
    assert Endpoint("http://server.invalid/x", UserHeaders(), allow_http=True).name.endswith("server.invalid")


def test_only_plain_properties_go_into_headers():
    marked = {"type": "string", "x-mcp-header": "Region"}

    def mirrored(**properties):
        return mirrored_by({"inputSchema": {"properties": properties}})

    found = mirrored(where={"properties": {"default": marked}}, other={"default": marked})
    assert found == {("where", "default"): "mcp-param-region"}
    assert mirrored(a=marked, b=marked) is mirrored(a={"anyOf": [marked]}) is None
    assert mirrored(a=marked | {"x-mcp-header": "two\nlines"}) is None
