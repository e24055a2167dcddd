"""What a GET does. Most only read, but some APIs act on one and some answer with a secret."""

from __future__ import annotations

import re

from gatepost.core.action import Kind
from gatepost.effects.engine.endpoints import Request, is_loopback
from gatepost.effects.engine.vocabulary import KIND_OF_WORD, words_of
from gatepost.effects.handlers.http import payloads

_PLAINLY_DESTROYS = frozenset("delete destroy purge drop flush wipe remove terminate truncate".split())
_PLAINLY_CHANGES = frozenset("undeploy unload reboot shutdown poweroff".split())
_CHANGES_IF_NAMED = frozenset(
    "set modify stop restart send disable suspend restore revoke reset kill deregister detach".split()
)
IGNORE_THE_METHOD = ("slack.com/api/", "api.telegram.org/bot")
_TRIGGERS = r"""(?x) api\.render\.com/deploy/ | api\.vercel\.com/v1/integrations/deploy/ | hooks\.zapier\.com/
    | maker\.ifttt\.com/trigger/ | /nic/update$ | duckdns\.org/update | /job/.*/build(?:WithParameters)?$
    | /manager/text/(?:stop|start|reload|deploy|expire)$ | /json-api/(?:remove|kill|suspend)
    | \.upstash\.io/(?:flushall|flushdb|del|set)\b | /factory[_-]?(?:reset|default)"""
_CREDENTIALS = r"""(?x) /namespaces/[^/]+/secrets\b | /security-credentials/. | /service-accounts/[^/]+/token$
    | /identity/oauth2/token$ | /secrets/[^/]+/versions/[^/]+:access$"""
_VAULT_SECRETS = r"/v1/(?:secret/(?!metadata)|[\w-]+/(?:data|creds)/)."
_FILES = tuple(".go .js .ts .py .rb .rs .java .svg .png .gif .css .txt .yaml".split())
_TALKS_ABOUT = frozenset(
    """doc docs documentation reference methods wiki help blog html md search audit log logs events history
    github crates packages""".split()
)


def kind_of_get(request: Request) -> Kind:
    """Older APIs take their verb in the address: `?action=DELETE`, `/api/chat.delete`, `?q=DROP TABLE`."""
    address, fields = request.address, request.fields
    if address.startswith(IGNORE_THE_METHOD):
        return payloads.kind_of_procedure(request.last_part)
    if _reveals_a_secret(request):
        return Kind.SECRET
    words = set(words_of(address))
    if not _TALKS_ABOUT.isdisjoint(words):
        return Kind.READ
    names = re.findall(r"(?i)(?:^|&)(?:action|op|cmd|cmnd|command|method)=([^&]*)", fields)
    named = set(map(_first_verb, names))
    is_a_page = not fields and (
        "-" in request.last_part or request.last_part.endswith(_FILES)
    )  # `/delete-policy`
    is_a_device = request.host.replace(".", "").isdigit() or request.host.endswith(".local")
    is_an_api = is_loopback(request.host) or is_a_device or not words.isdisjoint(("api", "admin", "manager"))
    verbs = named | {_first_verb(request.last_part)} if is_an_api and not is_a_page else named
    if not _PLAINLY_DESTROYS.isdisjoint(verbs) or "stream.body=<delete>" in fields:
        return Kind.DESTROY
    takes_sql = request.path.strip("/") in ("", "query", "sql", "exec") and "q" in fields
    if takes_sql and payloads.kind_of_statements(fields) is Kind.DATABASE:
        return Kind.DESTROY
    changes = not _PLAINLY_CHANGES.isdisjoint(verbs) or not _CHANGES_IF_NAMED.isdisjoint(named)
    return Kind.REMOTE_CHANGE if changes or re.search(_TRIGGERS, address) else Kind.READ


def _reveals_a_secret(request: Request) -> bool:
    is_a_vault = "x-vault-token" in request.headers.lower() and "list=true" not in request.query
    is_a_page = "docs" in words_of(request.address)
    return not is_a_page and bool(re.search(_VAULT_SECRETS if is_a_vault else _CREDENTIALS, request.path))


def _first_verb(name: str) -> str:
    return next((word for word in words_of(name) if word in KIND_OF_WORD or word in _PLAINLY_CHANGES), "")
