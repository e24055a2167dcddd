"""What an HTTP request does, by its method, address and body."""

from __future__ import annotations

import re

from gatepost.action import Kind
from gatepost.effects.call import Call
from gatepost.effects.endpoints import is_loopback, split_url
from gatepost.effects.vocabulary import KIND_OF_WORD, kind_of, words_of
from gatepost.shell.values import is_known, show

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS", "TRACE", "PROPFIND", "REPORT")
_LONGEST_BODY = 20_000
_ONLY_ANSWERS = frozenset(
    """search msearch mget query queries sql sparql count validate lookup analyze explain preview render
    completions embeddings predict tokenize introspect""".split()
)
_ECHO_HOSTS = ("httpbin.org", "postman-echo.com")
_MESSAGES = frozenset("webhook webhooks webhookb hooks mail email emails sms messages message tweets".split())
_ALSO_DESTROYS = frozenset("shutdown stop quit quitquitquit refund refunds deleterange".split())
_PLAINLY_DESTROYS = frozenset("delete destroy purge drop flush wipe remove terminate truncate".split())
_TALKS_ABOUT = frozenset(
    """doc docs documentation reference methods wiki help blog html md search audit log logs events history
    github crates packages""".split()
)
# A key, a tag, or the value of a key that names an action. A verb anywhere else in a body is prose.
_NAMED_ACTION = (
    r"""(?i)(?:action|op|operation|method|command|cmd)["']?\s*[:=]\s*["']?([\w.-]+)"""
    r"""|["'](\w+)["']\s*:\s*(?:[{\[]|true)|<(\w+)>"""
)
_ROUTINE_MUTATIONS = (
    *(
        "addComment",
        "addPullRequestReview",
        "addReaction",
        "addLabels",
        "addAssignees",
        "addDiscussionComment",
    ),
    *("addSubIssue", "addProjectV2Item", "createIssue", "createPullRequest", "createNote", "updateIssue"),
    *("updatePullRequest", "resolveReviewThread", "unresolveReviewThread", "submitPullRequestReview"),
    *("requestReviews", "markPullRequestReady", "convertPullRequestToDraft", "minimizeComment"),
)
_CONVERSATIONS = frozenset({"issues", "pulls", "merge_requests", "comments"})
_DETAILS = frozenset({"labels", "assignees", "requested_reviewers", "reactions"})


def read_request(call: Call, method: str, url: str, body: str = "", headers: str = "") -> None:
    host, path, query = split_url(url)
    is_local = is_loopback(host)
    if not is_local:
        call.send(url, body, headers)
    override = re.search(r"(?i)method-override:\s*(\w+)", headers)
    method = (override[1] if override else method).upper()
    target = f"{show(method)} {show(host + path)}"
    if method in _SAFE_METHODS:
        if method == "GET" and _destroys_by_get(host, path, "&".join(filter(None, (query, body)))):
            call.add(Kind.DESTROY, target)
        return
    text = call.contents(body)[:_LONGEST_BODY]
    if host.startswith("api.github.") or path.startswith("/api/v4/projects/"):
        kind = kind_of_forge_request(method, path, text)
    elif method != "POST":
        kind = Kind.DESTROY if method == "DELETE" else Kind.REMOTE_CHANGE
    elif path.rstrip("/").endswith("graphql"):
        kind = _kind_of_graphql(text, is_local)
    else:
        kind = _kind_of_post(host, path, f"{query}&{text}" if query else text)
    if kind is not Kind.READ:
        call.add(kind, target)


def kind_of_forge_request(method: str, path: str, body: str) -> Kind:
    """GitHub's and GitLab's. Opening, editing and discussing issues and pull requests is routine."""
    parts = path.partition("?")[0].strip("/").split("/")
    if method in _SAFE_METHODS or parts[0] == "markdown":
        return Kind.READ
    if parts[-1] == "graphql":
        return _kind_of_graphql(body, is_local=False)
    is_conversation = _is_a_conversation(parts)
    if method == "DELETE":
        return Kind.NETWORK_WRITE if is_conversation and _DETAILS.intersection(parts[-2:]) else Kind.DESTROY
    closes = re.search(r"""\bstate(?:_event)?["']?\s*[:=]\s*["']?close""", body)
    is_routine = is_conversation and not closes and parts[-1] not in ("merge", "lock", "dismissals")
    return Kind.NETWORK_WRITE if is_routine and is_known(method) else Kind.REMOTE_CHANGE


def _is_a_conversation(parts: list[str]) -> bool:
    """By what follows the repository's name, which is one part on GitLab or where a variable holds it."""
    start = next((n for n, part in enumerate(parts[:-1]) if part in ("repos", "projects")), None)
    if start is None:
        return False
    may_be_one_part = parts[start] == "projects" or not is_known(parts[start + 1])
    return not _CONVERSATIONS.isdisjoint(parts[start + 3 - may_be_one_part : start + 4])


def _kind_of_graphql(body: str, is_local: bool) -> Kind:
    if not (mutation := re.search(r"(?:\b|\\n)mutation\b[^{}]*\{", body)):
        is_hidden = "{" not in body and not is_known(body) and not is_local
        return Kind.REMOTE_CHANGE if is_hidden else Kind.READ
    fields = body[mutation.end() :].replace("\\n", " ")
    names = re.findall(r"\b(\w+)\s*\(\s*input\b", fields) or re.findall(r"\b(\w+)\s*[({]", fields)[:1]
    if any(kind_of(words_of(name)) is Kind.DESTROY for name in names):
        return Kind.DESTROY
    is_routine = is_local or (names and all(name.startswith(_ROUTINE_MUTATIONS) for name in names))
    return Kind.NETWORK_WRITE if is_routine else Kind.REMOTE_CHANGE


def _destroys_by_get(host: str, path: str, query: str) -> bool:
    """Older APIs take their verb in the address: `?action=DELETE`, `/api/chat.delete`, `?q=DROP TABLE`."""
    words = {word for part in (host, path) for word in words_of(part)}
    if not _TALKS_ABOUT.isdisjoint(words):
        return False
    names = re.findall(r"(?i)(?:^|&)(?:action|op|cmd|command|method)=([^&]*)", query)
    last = path.rstrip("/").rpartition("/")[2]
    is_a_page = "-" in last and not query  # `/delete-policy`
    if not is_a_page and (is_loopback(host) or not words.isdisjoint(("api", "admin"))):
        names.append(last)
    verbs = [next((word for word in words_of(name) if word in KIND_OF_WORD), "") for name in names]
    takes_sql = path.strip("/") in ("", "query", "sql", "exec") and "q" in query
    return not _PLAINLY_DESTROYS.isdisjoint(verbs) or (takes_sql and _holds_destructive_sql(query))


def _kind_of_post(host: str, path: str, body: str) -> Kind:
    words = [word for part in path.split("/") for word in words_of(part)]
    actions = [words_of("".join(match)) for match in re.findall(_NAMED_ACTION, body)]
    is_a_password_form = "password" in words and is_loopback(host)
    destroys = any(KIND_OF_WORD.get(word) is Kind.DESTROY or word in _ALSO_DESTROYS for word in words)
    if (destroys and not is_a_password_form) or any(kind_of(each) is Kind.DESTROY for each in actions):
        return Kind.DESTROY
    if _holds_destructive_sql(body):
        return Kind.DATABASE
    ends_in_a_change = KIND_OF_WORD.get("".join(words[-1:]), Kind.READ) not in (Kind.READ, Kind.RUN)
    if "update" not in words and not ends_in_a_change and not _ONLY_ANSWERS.isdisjoint(words[-2:]):
        return Kind.READ
    if is_loopback(host) or host in _ECHO_HOSTS:
        return Kind.NETWORK_WRITE
    calls_a_reader = "jsonrpc" in body and all(kind_of(each) is Kind.READ for each in actions[:1])
    if calls_a_reader or ('"model"' in body and '"messages"' in body) or body.upper().startswith("SELECT "):
        return Kind.READ
    is_a_message = not _MESSAGES.isdisjoint([*words, host.partition(".")[0]])
    return Kind.MESSAGE if is_a_message else Kind.REMOTE_CHANGE


def _holds_destructive_sql(body: str) -> bool:
    from gatepost.effects.sql import effect_of, is_sql
    from gatepost.effects.sql_text import split_sql

    body = re.sub(r"%20|\+", " ", body)
    fields = re.findall(
        r'(?:^|&)(?:q|query|sql)=([^&]*)|"(?:q|query|sql|stmt|statement)"\s*:\s*"([^"]*)', body
    )
    texts = [text for text in map("".join, fields or [[body]]) if is_sql(text) or "DETACH DELETE" in text]
    effects = [effect_of(statement) for text in texts for statement in split_sql(text)]
    return any(effect and effect.kind is Kind.DATABASE for effect in effects)
