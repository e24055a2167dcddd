"""Directories, Kerberos, single sign-on and permissions."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options


def password_file(call: Call) -> None:
    options = Options(call.arguments, "-C -r -H")
    if not options.has("-n -v"):
        call.affect(Kind.OVERWRITE if options.has("-c -D") else Kind.WRITE, *options.operands[:1])
