"""Artifact registries and package repositories."""

from __future__ import annotations

from gatepost.effects.engine.call import Call


def artifactory_curl(call: Call, rest: list[str]) -> str:
    return call.run(["curl", *(f"https://artifactory{word}" if word[:1] == "/" else word for word in rest)])


def wrapped_tool(call: Call, _: list[str]) -> str:
    return call.run(call.arguments)
