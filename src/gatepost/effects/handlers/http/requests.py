"""What an HTTP request does, by its method, address and body."""

from __future__ import annotations

import re

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.endpoints import Request, is_loopback, port_of, split_url
from gatepost.effects.engine.vocabulary import KIND_OF_WORD, words_of
from gatepost.effects.handlers.http import payloads
from gatepost.effects.handlers.http.urls import IGNORE_THE_METHOD, kind_of_get
from gatepost.effects.shell.values import is_known, show

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS", "TRACE", "PROPFIND", "REPORT", "SEARCH", "QUERY", "LIST")
_LONGEST_BODY = 20_000
_ECHO_HOSTS = "httpbin.org postman-echo.com jsonplaceholder.typicode.com reqres.in dummyjson.com".split()

# Questions that are asked by POST: by one of the path's last two words, or by its whole last part.
_ONLY_ANSWERS = frozenset(
    """search msearch mget query queries sql sparql count validate lookup analyze explain preview render
    completions embeddings predict tokenize introspect simulate termvectors advisories""".split()
)
_ANSWERING_PARTS = frozenset(
    """get list read find fetch describe select aggregate scroll recommend range series suggest
    estimate lint translate rerank moderations querybatch runQuery runReport generateContent
    streamGenerateContent embedContent _find _all_docs _changes _field_caps _pit _eql _terms_enum _refresh
    _has_privileges login signin sign_in logout authenticate userinfo siteverify check health ping
    create_preview freeBusy""".split()
)
_TAKES_STATEMENTS = ("", "commit", "statement", "statements", "ksql", "exec", "execute")
_READING_VERBS = ("get", "list", "describe", "find", "fetch", "lookup", "search")
_ANSWERING_ADDRESSES = r"""(?x) api\.anthropic\.com/v1/messages$ | api\.openai\.com/v1/(?:responses$|audio/)
    | api-inference\.huggingface\.co/ | api\.tavily\.com/ | validator\.w3\.org/ | overpass-api\.de/"""
# Beside `/search` or `/sql`, these are what the service keeps.
_KEPT = frozenset("warehouses indexes environments alerts rules build".split())
_MESSAGES = frozenset("webhook webhooks webhookb hooks mail email emails sms messages message tweets".split())
_ALSO_DESTROYS = frozenset("shutdown stop quit quitquitquit refund refunds deleterange flushall".split())

# On this machine, an application under development takes any change. A server's controls do not.
_DEVELOPMENT_PORTS = frozenset("3000 3001 3333 4000 4200 5000 5001 5173 8000 8080 8787".split())
_SERVER_PORTS = frozenset("2019 2375 4646 8083 8200 8500 9090 9093 9200 9901 15000 15672".split())
_OPA_PORT = "8181"  # Open Policy Agent is asked about actions, and takes none
_CONTROLS = frozenset(
    "close clean seal down fail load pause restart reload update reroute freeze silences env".split()
)
_ADMINISTRATION = frozenset("admin config settings cluster actuator".split())
_JENKINS_CONTROLS = ("safeExit", "safeRestart", "quietDown", "scriptText")

_CONVERSATIONS = frozenset({"issues", "pulls", "merge_requests", "pullrequests", "comments"})
_DETAILS = frozenset({"labels", "assignees", "requested_reviewers", "reactions"})
_FORGE_PATHS = ("/api/v4/projects/", "/api/v3/repos/", "/api/v1/repos/", "/2.0/repositories/")
_FINAL_STEPS = ("merge", "lock", "dismissals", "decline", "delete")
_LOGIN_HEADER = re.compile(r"(?im)^[\w-]*(?:auth|key|token|secret|cookie|sign|pass|session)[\w-]*:.*")
_OPENS_A_TICKET = r"/rest/api/\w+/issue(?:/[^/]+/comment)?/?$"


def read_request(call: Call, method: str, url: str, body: str = "", headers: str = "") -> None:
    host, path, query = split_url(url)
    if not is_loopback(host):
        call.send_files(url, body)
        call.send_credentials(query, body, to=host)
        call.send(_LOGIN_HEADER.sub("", headers), to="")
        call.send_copies(headers)
    override = re.search(r"(?i)(?:method-override:\s*|(?:^|&)_method=)(\w+)", f"{query}\n{headers}")
    if override and override[1].upper() not in _SAFE_METHODS:
        method = override[1]
    method = method.upper()
    logins = [each for found in call.secrets.in_text(headers, shapes=True) for each in found.credentials]
    if method not in _SAFE_METHODS and any(each.can_approve for each in logins):
        call.add(Kind.GATE_CONTROL, f"{show(method)} {show(path)} with an approver's token")
    text = body if method in _SAFE_METHODS else call.contents(body)[:_LONGEST_BODY]
    kind = _kind_of_request(Request(method, host, port_of(url), path, query, text, headers))
    if kind is not Kind.READ:
        call.add(kind, f"{show(method)} {show(host + path)}")


def _kind_of_request(request: Request) -> Kind:
    method, host, path = request.method, request.host, request.path
    if method in _SAFE_METHODS:
        return kind_of_get(request) if method == "GET" else Kind.READ
    if host in _ECHO_HOSTS or _is_a_dry_run(request):
        return Kind.NETWORK_WRITE
    if host.startswith("api.github.") or path.startswith(_FORGE_PATHS):
        return kind_of_forge_request(method, path, request.body)
    if method == "DELETE":
        frees_a_cursor = path.endswith(("/_search/scroll", "/_pit"))
        return Kind.NETWORK_WRITE if frees_a_cursor else Kind.DESTROY
    if method == "POST":
        return _kind_of_post(request)
    is_in_development = is_loopback(host) and request.port in _DEVELOPMENT_PORTS
    if method in ("PUT", "PATCH") and is_in_development and _ADMINISTRATION.isdisjoint(words_of(path)):
        return _kind_of_post(request)
    return Kind.REMOTE_CHANGE


def _is_a_dry_run(request: Request) -> bool:
    """Only where the server is known to honour it, since any other would ignore the parameter."""
    settings = request.query.split("&")
    if "dryRun=All" in settings:
        return request.path.startswith(("/api/v1/namespaces", "/apis/"))
    is_elasticsearch = request.last_part in ("reroute", "_rollover")
    return is_elasticsearch and ("dry_run" in settings or "dry_run=true" in settings)


def kind_of_forge_request(method: str, path: str, body: str) -> Kind:
    """Opening, editing and discussing issues and pull requests is routine."""
    parts = path.partition("?")[0].strip("/").split("/")
    if method in _SAFE_METHODS or parts[0] == "markdown" or parts[-2:] == ["ci", "lint"]:
        return Kind.READ
    if parts[-1] == "graphql":
        return payloads.kind_of_graphql(body, is_local=False)
    is_conversation = _is_a_conversation(parts)
    if method == "DELETE":
        return Kind.NETWORK_WRITE if is_conversation and _DETAILS.intersection(parts[-2:]) else Kind.DESTROY
    closes = re.search(r"""\bstate(?:_event)?["']?\s*[:=]\s*["']?close""", body)
    is_routine = is_conversation and not closes and parts[-1] not in _FINAL_STEPS
    return Kind.NETWORK_WRITE if is_routine and is_known(method) else Kind.REMOTE_CHANGE


def _is_a_conversation(parts: list[str]) -> bool:
    """By what follows the repository's name, which is one part on GitLab or where a variable holds it."""
    owners = ("repos", "repositories", "projects")
    start = next((n for n, part in enumerate(parts[:-1]) if part in owners), None)
    if start is None:
        return False
    may_be_one_part = parts[start] == "projects" or not is_known(parts[start + 1])
    return not _CONVERSATIONS.isdisjoint(parts[start + 3 - may_be_one_part : start + 4])


def _kind_of_post(request: Request) -> Kind:
    host, path, fields = request.host, request.path, request.fields
    is_local, words = is_loopback(host), words_of(path)
    if request.last_part in ("_search", "_msearch", "_count") or "/_simulate" in path:
        return Kind.READ
    if _names_a_destroying_verb(words, is_local):
        return Kind.DESTROY
    if payloads.is_graphql(path, request.body):
        return payloads.kind_of_graphql(request.body, is_local)
    is_opa = request.port == _OPA_PORT or "opa" in words_of(host)
    if is_opa and path.startswith("/v1/data/") and '"input"' in request.body:
        return Kind.READ
    is_a_document = "/_doc" in path and not path.endswith("_bulk")
    if not is_a_document and payloads.names_a_destroying_action(fields):
        return Kind.DESTROY
    has_a_statement = "|" in fields or '"sql"' in fields  # Splunk's pipeline can end in `| delete`
    if request.last_part == "search" and not has_a_statement and "saved" not in words:
        return Kind.READ
    statements = [payloads.kind_of_statements(text) for text in (request.query, request.body) if text]
    if Kind.DATABASE in statements:
        return Kind.DATABASE
    procedures = payloads.find_procedures(path, fields, request.headers)
    kinds = set(map(payloads.kind_of_procedure, procedures))
    if worst := next((kind for kind in (Kind.DESTROY, Kind.SECRET) if kind in kinds), None):
        return worst
    only_selects = Kind.READ in statements and request.last_part in _TAKES_STATEMENTS
    if Kind.NETWORK_WRITE not in statements and (
        only_selects or kinds == {Kind.READ} or _only_answers(request)
    ):
        return Kind.READ
    if is_local:
        is_final = _controls_a_server(request) or any(map(payloads.moves_money, procedures))
        return Kind.REMOTE_CHANGE if is_final else Kind.NETWORK_WRITE
    if re.search(_OPENS_A_TICKET, path):
        return Kind.NETWORK_WRITE
    is_a_message = not _MESSAGES.isdisjoint([*words, host.partition(".")[0]])
    return Kind.MESSAGE if is_a_message else Kind.REMOTE_CHANGE


def _names_a_destroying_verb(words: list[str], is_local: bool) -> bool:
    """An application under development may `/reset-password` and `/cache/clear`."""
    if is_local and not {"password", "cache"}.isdisjoint(words[-2:]):
        return False
    return any(KIND_OF_WORD.get(word) is Kind.DESTROY or word in _ALSO_DESTROYS for word in words)


def _only_answers(request: Request) -> bool:
    words = words_of(request.path)
    is_a_chat = '"model"' in request.body and '"messages"' in request.body
    if is_a_chat or re.match(_ANSWERING_ADDRESSES, request.address):
        return True
    ends_another_session = "logout" in words and not {"admin", "users"}.isdisjoint(words)
    if ends_another_session or "update" in words or "saved" in words or not _KEPT.isdisjoint(words[-1:]):
        return False
    name = request.last_part.rpartition(":")[2]  # Google's `/entries:list`
    if name in _ANSWERING_PARTS or ("grant_type" in request.fields and "token" in words):
        return True
    is_a_procedure = request.address.startswith(IGNORE_THE_METHOD)
    if is_a_procedure or "".join(words_of(name)[:1]) in _READING_VERBS:
        return payloads.kind_of_procedure(name) is Kind.READ
    ends_in_a_change = KIND_OF_WORD.get("".join(words[-1:]), Kind.READ) not in (Kind.READ, Kind.RUN)
    return not ends_in_a_change and not _ONLY_ANSWERS.isdisjoint(words[-2:])


def _controls_a_server(request: Request) -> bool:
    words = words_of(request.last_part)
    is_a_control = not _CONTROLS.isdisjoint(words) or Kind.REMOTE_CHANGE in map(KIND_OF_WORD.get, words)
    is_a_server = request.port in _SERVER_PORTS or request.path.startswith(("/job/", "/actuator/"))
    return (is_a_server and is_a_control) or request.last_part in _JENKINS_CONTROLS
