"""Clients for testing and calling APIs: signed requests, load generators, GraphQL and gRPC."""

from __future__ import annotations

import re

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.endpoints import split_url
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.http.payloads import kind_of_procedure
from gatepost.effects.handlers.http.requests import read_request
from gatepost.effects.shell.values import Origin, unknown

_GRPCURL_VALUE_OPTIONS = "-d -H -rpc-header -proto -import-path -protoset -cacert -cert -key"
_LISTED_REQUEST = r"(?m)^(POST|PUT|PATCH|DELETE|GET) +(\S+)((?:\n(?![A-Z]+ ).*)*)"


def client(*, method: str, body: str = "", body_file: str = "") -> Program:
    """Requests each operand that is a URL. The arguments name its options for these parts of a request."""

    def program(call: Call) -> str:
        options = Options(call.arguments, f"{method} {body} {body_file} -H --header", bundles=False)
        fields = [call.read(each[1:]) if each[:1] == "@" else each for each in options.values(body)]
        text = "&".join([*fields, *map(call.read, options.values(body_file))])
        verb = options.value(method, "POST" if text else "GET")
        headers = "\n".join(options.values("-H --header"))
        urls = [word for word in options.operands if "://" in word]
        for url in urls:
            read_request(call, verb, url, text, headers)
        return unknown(" ".join(urls), Origin.DOWNLOAD)

    return program


def request_list(call: Call) -> None:
    """Hurl's files and Vegeta's targets begin each request with a line `METHOD url`."""
    options = Options(call.arguments, "-targets", bundles=False)
    paths = [word for word in options.operands if word.endswith(".hurl")] + options.values("-targets")
    text = call.contents(call.read(*paths) if paths else call.stdin or "")
    for method, url, body in re.findall(_LISTED_REQUEST, text):
        if "{{" not in split_url(url)[0]:  # a test suite, whose server is set elsewhere
            read_request(call, method, url, body)


def graphql(call: Call) -> None:
    options = Options(call.arguments, "-q --query --queryFile -H --header -v --variable -V")
    query = options.value("-q --query") or call.read(*options.values("--queryFile")) or call.stdin or ""
    for url in options.operands[:1] if query else ():
        read_request(call, "POST", f"{url.removesuffix('/graphql')}/graphql", query)


def _call_procedure(call: Call, address: str, procedure: str, body: str) -> None:
    name = procedure.replace("/", ".").rpartition(".")[2]
    server = split_url(address)[0]
    read_request(call, "GET" if kind_of_procedure(name) is Kind.READ else "POST", f"{server}/{name}", body)


def grpcurl(call: Call) -> None:
    options = Options(call.arguments, _GRPCURL_VALUE_OPTIONS, bundles=False)
    if len(options.operands) > 1 and {"list", "describe"}.isdisjoint(options.operands):
        address, procedure = options.operands[-2:]
        _call_procedure(call, address, procedure, options.value("-d"))


def grpc_cli(call: Call, rest: list[str]) -> None:
    address, procedure, body = [*Options(rest, "--metadata --protofiles").operands, "", "", ""][:3]
    _call_procedure(call, address, procedure, body)


def evans(call: Call, rest: list[str]) -> None:
    options = Options(rest, "--host -p --port -f --file --proto --path --header")
    _call_procedure(
        call, options.value("--host", "localhost"), "".join(options.operands[-1:]), call.stdin or ""
    )
