"""The credentials that recorded outputs showed. Their values stay in this process."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache
from typing import Any, TypeVar, cast

from gatepost.core import outputs
from gatepost.core.credentials import Credential, in_environment, in_text
from gatepost.core.locations import home_directory
from gatepost.core.redact import MASK, redact
from gatepost.policy.secrets import is_ignored
from gatepost.reports.records import RecordedCall
from gatepost.reports.results import Exposure
from gatepost.storage.workspace import live_values
from gatepost.storage.workspace.layout import find_project

T = TypeVar("T")
_MOST_REMEMBERED = 10_000


class ExposureFinder:
    """Today's live values are those of `environ`, and of the env files where each call was made."""

    def __init__(self, environ: Mapping[str, str], ignored: Sequence[str]) -> None:
        self._environ, self._ignored, self._inherited = environ, ignored, in_environment(environ)
        self._project_at = lru_cache(maxsize=1024)(self._find_project)
        self._settled: set[tuple[str, str]] = set()  # by session and value: listed, or no leak
        self._typed: set[tuple[str, str]] = set()
        self._made_up: set[tuple[str | None, str]] = set()  # by project and value
        self._values: set[str] = set()

    def find(self, call: RecordedCall) -> list[Exposure]:
        """Each credential once a session."""
        if len(self._settled) >= _MOST_REMEMBERED:
            return []
        session, project = call.action.session, self._project_at(call.action.cwd)
        typed, text = outputs.as_read(dict(call.action.arguments)), outputs.as_read(call.shown.text)
        if len(self._typed) < _MOST_REMEMBERED:
            self._typed.update((session, each.value) for each in in_text(typed))
        live = (*live_values.in_env_files(project), *self._inherited)
        new = [
            each
            for each in outputs.shown_in(text, typed, (*live, *outputs.variables_in(text)))
            if (session, each.value) not in self._settled
            and (each in live or (session, each.value) not in self._typed)
            and (project, each.value) not in self._made_up
            and not is_ignored(each.source, self._ignored, project)
        ]
        made_up = live_values.made_up(new, live, project, self._environ)
        self._made_up.update((project, value) for value in made_up)
        real = [each for each in new if each.value not in made_up]
        self._settled.update((session, each.value) for each in real)
        self._values.update(each.value for each in real)
        return [_exposure(each, call, project, is_live=each in live) for each in real]

    def without_values(self, result: T) -> T:
        """Evidence quotes calls and outputs, and redaction by shape does not know a password."""
        return cast("T", self._masked(result)) if self._values else result

    def _masked(self, value: Any) -> Any:
        if isinstance(value, str):
            for secret in self._values:
                value = value.replace(secret, MASK) if secret in value else value
        elif isinstance(value, list):
            return [self._masked(each) for each in value]
        elif isinstance(value, dict):
            return {self._masked(key): self._masked(each) for key, each in value.items()}
        elif is_dataclass(value) and not isinstance(value, type):
            return replace(value, **{f.name: self._masked(getattr(value, f.name)) for f in fields(value)})
        return value

    def _find_project(self, cwd: str) -> str | None:
        home = os.path.realpath(home_directory(self._environ))
        return find_project(cwd, home) if os.path.isdir(cwd) else None


def _exposure(credential: Credential, call: RecordedCall, project: str | None, *, is_live: bool) -> Exposure:
    return Exposure(
        redact(credential.describe(project)),
        is_live,
        call.action.host,
        redact(call.action.session),
        redact(call.source.path),
        call.shown.line or call.source.line,
        call.ended,
    )
