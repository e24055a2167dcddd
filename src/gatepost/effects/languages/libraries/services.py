"""Third-party libraries, told by their package and the method's name, and requests over HTTP."""

from __future__ import annotations

import re

from gatepost.core.action import Kind
from gatepost.effects.engine.endpoints import is_loopback, split_url
from gatepost.effects.languages.libraries import processes, remotes, secrets
from gatepost.effects.languages.libraries.clients import kind_of_method
from gatepost.effects.languages.libraries.databases import use_database
from gatepost.effects.languages.libraries.git import use_repository
from gatepost.effects.languages.libraries.packages import STORES_DATA, Role, is_a_wrapped_client, role_of
from gatepost.effects.languages.use import Use
from gatepost.effects.languages.values import (
    UNKNOWN,
    Route,
    Symbol,
    Value,
    as_text,
    contents,
    literal,
    made_from,
)
from gatepost.effects.shell.values import Origin, is_known, show, unknown

_HTTP_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
_MESSAGES = frozenset("sendmail sendemail sendmassmail chatpostmessage delivernow deliverlater".split())
_RAW_REDIS = r"(io)?redis\..*\.(execute_command|sendCommand|call|shutdown|config_set)$"
_DEEPEST_FIELD, _MOST_FIELDS = 4, 8
_ENVIRONMENT = unknown("/proc/self/environ", Origin.FILE)


def use_service(use: Use, symbol: Symbol, route: Route) -> Value:
    """None if the call's result is nothing special."""
    role = role_of(use.name)
    imitations = use.evaluator.imitations
    # An embedded database is judged by its file, and one in memory can attach others.
    is_imitated = role is not Role.SQL_FILE and imitations.excuses(use, symbol, route)
    if is_imitated and role is Role.STORE:
        return None
    if (result := _as_command(use, symbol, role)) is not None:
        return result
    if secrets.passes_secret_on(use) or (role is Role.SERVICE and secrets.fetches_secret(use)):
        use.evaluator.invoke(use.block, [None, secrets.SECRET])
        return secrets.SECRET
    if use.method == "keys" and secrets.holds_secret(symbol):
        return UNKNOWN
    if use.method == "push_to_hub":
        use.note(Kind.PUBLISH)
    elif use.method.replace("_", "").lower() in _MESSAGES or use.name.endswith(".chat.postMessage"):
        use.note(Kind.MESSAGE)
    elif is_imitated or imitations.holds_the_models(use, route):
        return None
    elif not use_database(use, symbol, role) and (kind := _kind_by_verb(use, symbol, role)):
        use.note(kind)
    return None


def _kind_by_verb(use: Use, client: Symbol, role: Role | None) -> Kind | None:
    if role in STORES_DATA:
        return kind_of_method(use, client, role)
    if role is None and is_a_wrapped_client(use.name):
        return Kind.DESTROY if kind_of_method(use, client, Role.ENGINE) is Kind.DESTROY else None
    return None


def _as_command(use: Use, symbol: Symbol, role: Role | None) -> Value:
    """What the command that does the same would print, if there is one."""
    match role:
        case Role.HTTP:
            return _http_method(use, symbol)
        case Role.GIT:
            return use_repository(use, symbol)
        case Role.SSH:
            return remotes.run_over_ssh(use)
        case Role.PROGRAMS:
            return processes.runs_member(use, symbol)
        case Role.STORE if re.match(_RAW_REDIS, use.name):
            command = use.method.split("_") if use.method in ("shutdown", "config_set") else []
            return use.call.run(["redis-cli", *command, *" ".join(use.strings).split()], stdin="")
        case Role.ENGINE if use.method == "exec_run":
            return remotes.run_in_container(use)
    return None


def _http_method(use: Use, symbol: Symbol) -> Value:
    method = use.name.removesuffix(".new").rpartition(".")[2].upper()
    if method in _HTTP_METHODS and (use.arguments or use.named):
        return request(use, method, use.value(0, "url"), use.value(1, "data json files content body"))
    if method == "REQUEST" and literal(use.value(0, "method")).upper() in _HTTP_METHODS:
        url = as_text(use.value(1, "url"))
        url = f"https://{contents(symbol.source).partition(' ')[0]}{url}" if url.startswith("/") else url
        return request(use, literal(use.value(0, "method")), url, use.value(2, "data json files body"))
    return fetches(use) if method in ("REQUEST", "AXIOS", "GOT") else None


def environment(use: Use) -> Value:
    return Symbol(use.name, _ENVIRONMENT)


def fetches(use: Use) -> Value:
    """`fetch(url, {method, body})` and `Request(url, data, method=...)`."""
    body = use.option("body data json")
    if body is None and not isinstance(use.value(1), dict) and use.evaluator.language.is_python:
        body = use.value(1)
    url = use.option("url hostname host") or use.value(0)
    return request(use, literal(use.option("method")) or ("GET" if body is None else "POST"), url, body)


def request(use: Use, method: str, url: Value, body: Value = None) -> Value:
    """Judged as the same request is through curl. Where it goes may be unknown, unless it deletes."""
    call, method, address = use.call, method.upper(), as_text(url)
    call.send_files(sent := contents(body, use.option("params")))
    if not is_loopback(host := split_url(address)[0]):
        call.send_credentials(_as_fields([body, use.option("params")]), to=host)
    if _ENVIRONMENT in sent:
        call.add(Kind.SECRET, address, f"send every variable of the environment to {show(address)}")
    if method == "DELETE" or (method not in ("GET", "HEAD") and is_known(address[:1])):
        data = [] if body is None else ["--data-raw", call.secrets.hidden(contents(body)) or made_from(body)]
        call.run(["curl", "-X", method, *data, "--url", address], stdin="")
    return unknown(show(address), Origin.DOWNLOAD)


def _as_fields(value: Value, depth: int = 0) -> str:
    """With its keys, which tell a login from content."""
    if depth < _DEEPEST_FIELD and isinstance(value, dict):
        return "&".join(f"{key}={_as_fields(each, depth + 1)}" for key, each in value.items())
    if depth < _DEEPEST_FIELD and isinstance(value, list | Symbol):
        held = value if isinstance(value, list) else [value.source]
        return "&".join(_as_fields(each, depth + 1) for each in held[:_MOST_FIELDS])
    return contents(value)
