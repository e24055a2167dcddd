"""Tells a credential that is sent as content from one that logs the request in."""

from __future__ import annotations

import re

from gatepost.core.credentials import Credential
from gatepost.core.token_shapes import PRIVATE_KEY
from gatepost.effects.engine.secrets import Exposure

_LOGIN_FIELD = re.compile(
    r"""(?ix) (?: (?: auth\w* | key | token | secret | pass\w* | pwd | cookie | credentials? | signature
        | appid | assertion | jwt )
        \\?["']? \s* [:=] \s* \\?["']? (?: [\w-]+ [ =] )? | :// [^\s/:@]* :? ) $"""
)
_LONGEST_FIELD = 80
# Where a shape's name does not begin with a part of its provider's address.
_ADDRESSES = {"gcp": "google", "api": "", "weights": "wandb", "gitlab": "", "vault": "", "artifactory": ""}


def as_content(exposure: Exposure, host: str) -> list[Credential]:
    """Those that are not just the value of a login's field, in a request to `host`."""
    return [
        each for each in exposure.credentials if exposure.is_copy or not _logs_in(each, exposure.text, host)
    ]


def _logs_in(credential: Credential, text: str, host: str) -> bool:
    provider = credential.shape.partition("-")[0]
    if credential.shape == PRIVATE_KEY or (host and _ADDRESSES.get(provider, provider) not in host.lower()):
        return False
    befores = text.split(credential.value)[:-1]
    return all(_LOGIN_FIELD.search(before[-_LONGEST_FIELD:]) for before in befores)
