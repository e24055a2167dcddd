"""Notices the credentials that a call's output held, and records which. A value is never kept."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from gatepost.core import known_values, outputs
from gatepost.core.action import Action, Kind, Step
from gatepost.core.credentials import SHORTEST, Credential, in_environment, in_text
from gatepost.core.digest import digest_of
from gatepost.core.facts import Facts, FactsUnavailable
from gatepost.core.locations import home_directory
from gatepost.gate import messages
from gatepost.gate.context import GateContext
from gatepost.policy.secrets import is_credential_store, is_ignored, is_named_like_a_secret
from gatepost.storage.ledger import exposures, receipts
from gatepost.storage.workspace import live_values

_MOST_FILES = 20
_MOST_NAMED = 5


class Scan(NamedTuple):
    exposed: Sequence[Credential] = ()
    typed: Sequence[str] = ()  # fingerprints of the tokens in the call itself, which a later output may echo


def scan(action: Action, steps: Sequence[Step], output: str, context: GateContext) -> Scan:
    """It may ask git, so call it outside a transaction."""
    typed = outputs.as_read(dict(action.arguments))
    marks = [_fingerprint(each, action.session) for each in in_text(typed)[: outputs.MOST_FOUND]]
    if len(output) < SHORTEST:
        return Scan(typed=marks)
    read = [each.target for step in steps for each in step.effects if each.kind is Kind.READ][:_MOST_FILES]
    projects = (context.project, *context.other_projects.in_use)
    live = (
        *(each for project in projects for each in live_values.in_env_files(project)),
        *in_environment(context.environ),
    )
    found = outputs.shown_in(outputs.as_read(output), typed, (*live, *_in_secret_files(read, context)))
    known_values.remember(each.value for each in found)  # a failed call's receipt quotes its output
    return Scan(_to_rotate(found, live, read, action.session, context) if found else (), marks)


def record(action: Action, exposed: Sequence[Credential], context: GateContext) -> str:
    """Call it inside a transaction. Returns what to tell the agent, once a session for each credential."""
    if not exposed:
        return ""
    session, project, names = action.session, context.project, []
    known = exposures.recorded(context.ledger, session)  # a call beside this one may have come first
    for each in exposed:
        if (mark := _fingerprint(each, session)) not in known:
            which = (each.name, mark, each.file, each.line, each.shape)
            context.ledger.record(session, receipts.Exposed(messages.name_of(action), project, *which))
            names.append(each.describe(project))
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED:] = [f"and {len(names) - _MOST_NAMED} more"]
    return messages.exposure_notice(action, ", ".join(names)) if names else ""


def _fingerprint(credential: Credential, session: str) -> str:
    """A password could be guessed from its digest, so it goes by its name and file."""
    return digest_of([session, credential.value if credential.shape else credential.source])[:12]


def _in_secret_files(read: Sequence[str], context: GateContext) -> list[Credential]:
    """Such as `~/.aws/credentials`, whose values are neither live nor of a provider's shape."""
    home, found = home_directory(context.environ), list[Credential]()
    if paths := [path for path in read if is_named_like_a_secret(path) or is_credential_store(path, home)]:
        facts = context.facts()
        with suppress(FactsUnavailable):
            found += (each for path in paths for each in facts.credentials_in(path))
    return found


def _to_rotate(
    found: list[Credential], live: Sequence[Credential], read: list[str], session: str, context: GateContext
) -> list[Credential]:
    facts, ledger, project = context.facts(), context.ledger, context.project
    recorded, typed = exposures.recorded(ledger, session), exposures.typed(ledger, session)
    ignored = context.known_policy().secrets.ignore
    # Ignoring a variable or a file also covers the same value under another name.
    harmless = {each.value for each in live if is_ignored(each.source, ignored, project)}
    new = []
    for each in found:
        mark = _fingerprint(each, session)
        if mark in recorded or each.value in harmless:
            continue
        if each in live:
            new.append(each)
        elif mark not in typed:
            each = _located(each, read, facts)
            if not is_ignored(each.source, ignored, project) and not _is_a_dependencys(each, facts):
                new.append(each)
    made_up = live_values.made_up(new, live, project, context.environ)
    return [each for each in new if each.value not in made_up]


def _located(credential: Credential, read: Sequence[str], facts: Facts) -> Credential:
    """In the first of the files that the call read to hold it."""
    for path in () if credential.file else read:
        with suppress(FactsUnavailable):
            if found := in_text(facts.read_text(path) or "", [credential], path, shapes=False):
                return found[0]
    return credential


def _is_a_dependencys(credential: Credential, facts: Facts) -> bool:
    """Installed packages bring their own made-up tokens and keys."""
    with suppress(FactsUnavailable):
        return bool(credential.file) and facts.is_rebuildable(credential.file)
    return False
