"""Clients of HTTP, databases and cloud services. They are told by their package and the method's name."""

from __future__ import annotations

import re

from gatepost.action import Kind
from gatepost.effects.code.use import Use
from gatepost.effects.code.values import (
    Thing,
    Value,
    as_text,
    contents,
    either,
    leaves,
    literal,
    made_from,
    texts,
)
from gatepost.effects.sql import read_sql
from gatepost.effects.vocabulary import kind_of, words_of
from gatepost.shell.values import Origin, is_known, show, unknown

_HTTP_CLIENTS = frozenset(
    """requests httpx aiohttp urllib3 http https axios got ky superagent undici Net HTTParty Faraday
    RestClient LWP HTTP httr""".split()
)
_HTTP_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
_SERVICES = frozenset(
    """boto3 botocore aioboto3 google googleapiclient azure kubernetes docker dockerode pymongo motor mongodb
    mongoose redis ioredis elasticsearch opensearchpy stripe github gitlab supabase firebase_admin minio hvac
    firebase-admin pinecone qdrant_client weaviate kafka confluent_kafka pika huggingface_hub wandb mlflow
    aws-sdk @aws-sdk @google-cloud @azure @kubernetes @octokit @prisma @supabase @elastic Aws Redis Mongo
    Stripe Octokit digitalocean hcloud cloudflare openstack twilio slack_sdk @slack sendgrid""".split()
)
_DATABASE_SERVERS = frozenset("psycopg psycopg2 asyncpg pymysql MySQLdb mysql mysql2 pyodbc pg PG".split())
_DATABASE_FILES = ("sqlite3", "aiosqlite", "duckdb", "better-sqlite3")
_ALSO_OF_LISTS = frozenset({"clear", "discard", "reset", "flush", "empty"})
_DROPS = frozenset(
    """dropdatabase dropcollection dropall droptable droptables droptableifexists dropschema dropkeyspace
    flushall flushdb destroyall deleteall deletemany""".split()
)
_MESSAGES = frozenset("sendmail sendemail chatpostmessage".split())
_PAYMENTS = r"(?i)stripe\b.*\.(refund|payout|transfer|charge)s?\.create$"
_RUNS_SQL = frozenset(
    "execute executemany executescript exec_driver_sql query exec run raw do prepare".split()
)
_CHANGING_SQL = r"(?i)\b(drop\s+\w+\s|truncate\s|delete\s+from\s|alter\s+table\s|update\s+\S+\s+set\s)"
_ENVIRONMENT = unknown("/proc/self/environ", Origin.FILE)
_IN_MEMORY = (":memory:", "sqlite://")


def use_service(use: Use, thing: Thing) -> Value:
    """None if the call's result is nothing special."""
    package = use.name.partition(".")[0].partition("/")[0]
    if any(leaf in _IN_MEMORY or str(leaf).endswith("/:memory:") for leaf in _strings(use)):
        use.machine.has_memory_database = True
    if package in _HTTP_CLIENTS and (result := _http_method(use, thing)):
        return result
    if package == "git" and ".git." in use.name:  # GitPython, whose keywords are options
        flags = [f"--{name.replace('_', '-')}" for name, value in use.named.items() if value]
        folder = contents(thing.source).partition(" ")[0] or "."
        return use.call.run(
            ["git", "-C", folder, use.method.replace("_", "-"), *flags, *texts(use.arguments)]
        )
    if package == "paramiko" and use.method == "exec_command":
        return either(use.call.run(["ssh", "a-server", line]) for line in use.texts(0, "command"))
    is_lasting = package in _DATABASE_SERVERS or not use.machine.has_memory_database
    if use.method in _RUNS_SQL and is_lasting and isinstance(thing.source, Thing):
        _run_sql(use, package, thing)
    elif kind := _kind_of_method(use, package, is_lasting):
        use.call.add(kind, f"{show(use.name)}({', '.join(map(show, _strings(use)))[:100]})")
    return None


def _strings(use: Use) -> list[str]:
    return [leaf for leaf in leaves([use.arguments, use.named]) if isinstance(leaf, str)]


def _kind_of_method(use: Use, package: str, is_lasting: bool) -> Kind | None:
    plain = use.method.replace("_", "").lower()
    if plain in _MESSAGES or (package == "smtplib" and plain == "sendmessage"):
        return Kind.MESSAGE
    if package in _SERVICES:
        if re.match(_PAYMENTS, use.name):
            return Kind.REMOTE_CHANGE
        destroys = plain not in _ALSO_OF_LISTS and kind_of(words_of(use.method)) is Kind.DESTROY
        return Kind.DESTROY if destroys else None
    deletes_rows = plain == "delete" and ".objects." in use.name and not use.name.startswith("…")
    return Kind.DATABASE if is_lasting and (deletes_rows or plain in _DROPS) and "." in use.name else None


def _run_sql(use: Use, package: str, connection: Thing) -> None:
    """Only what looks like a change is parsed, for these methods have common names."""
    statement = use.value(0, "sql query")
    for text in [contents(statement)] if isinstance(statement, Thing) else use.texts(0, "sql query"):
        if not re.search(_CHANGING_SQL, text):
            continue
        if package in _DATABASE_FILES:
            database = contents(connection).partition(" ")[0] or made_from()
            use.call.run(["sqlite3", "--", database, text])
        else:
            read_sql(use.call, text)


def _http_method(use: Use, thing: Thing) -> Value:
    method = use.name.removesuffix(".new").rpartition(".")[2].upper()
    if method in _HTTP_METHODS and (use.arguments or use.named):
        return request(use, method, use.value(0, "url"), use.value(1, "data json files content body"))
    if method == "REQUEST" and literal(use.value(0, "method")).upper() in _HTTP_METHODS:
        url = as_text(use.value(1, "url"))
        url = f"https://{contents(thing.source).partition(' ')[0]}{url}" if url.startswith("/") else url
        return request(use, literal(use.value(0, "method")), url, use.value(2, "data json files body"))
    return fetches(use) if method in ("REQUEST", "AXIOS", "GOT") else None


def environment(use: Use) -> Value:
    return Thing(use.name, _ENVIRONMENT)


def fetches(use: Use) -> Value:
    """`fetch(url, {method, body})` and `Request(url, data, method=...)`."""
    body = use.option("body data json")
    if body is None and not isinstance(use.value(1), dict) and use.machine.language.is_python:
        body = use.value(1)
    url = use.option("url hostname host") or use.value(0)
    return request(use, literal(use.option("method")) or ("GET" if body is None else "POST"), url, body)


def request(use: Use, method: str, url: Value, body: Value = None) -> Value:
    """Judged as the same request is through curl. Where it goes may be unknown, unless it deletes."""
    call, method, address = use.call, method.upper(), as_text(url)
    call.send(sent := contents(body, use.option("params")))
    if _ENVIRONMENT in sent:
        call.add(Kind.SECRET, address, f"send every variable of the environment to {show(address)}")
    if method == "DELETE" or (method not in ("GET", "HEAD") and is_known(address[:1])):
        data = [] if body is None else ["--data-raw", contents(body) or made_from(body)]
        call.run(["curl", "-X", method, *data, "--url", address], stdin="")
    return unknown(show(address), Origin.DOWNLOAD)
