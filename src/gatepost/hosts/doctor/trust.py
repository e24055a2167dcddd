"""Checks that the host trusts the hook. Until it does, a host skips the hook silently."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from gatepost.hosts.doctor import codex_trust, opencode, switches
from gatepost.hosts.doctor.results import CheckResult, failure, note, ok, warning
from gatepost.hosts.doctor.settings import SessionFolders, dig, listed, load
from gatepost.hosts.setup.entries import InstalledHook
from gatepost.hosts.setup.installed import Installation


def check(installed: Installation, site: SessionFolders) -> Iterator[CheckResult]:
    return _CHECKS.get(installed.host.name, _unreadable)(installed, site)


def _codex(installed: Installation, site: SessionFolders) -> Iterator[CheckResult]:
    config = load(installed.host.user_folder() / "config.toml")
    if installed.project:
        levels = (dig(config, "projects", str(at), "trust_level") for at in (installed.project, site.project))
        if next(filter(None, levels), None) != "trusted":
            problem = f"Codex does not trust {installed.project}, so it ignores the project's hooks."
            yield failure("trust", problem, "Start codex there, and trust the folder.")

    def objection(hook: InstalledHook) -> str:
        state = dig(config, "hooks", "state", codex_trust.key_of(installed, hook))
        if (trusted := dig(state, "trusted_hash")) != codex_trust.hash_of(hook):
            return "changed since you trusted it" if trusted else "not trusted"
        return "disabled" if dig(state, "enabled") is False else ""

    yield _each_hook(installed, objection, "Start codex, type /hooks, and trust and enable the gate's hooks.")


def _gemini(installed: Installation, site: SessionFolders) -> Iterator[CheckResult]:
    layers = [load(path) for path in switches.layers(installed.host, site)]
    disabled = [name for settings in layers for name in listed(settings, "hooksConfig", "disabled")]
    if not _gemini_trusts(installed.host.user_folder(), site.cwd):
        problem = f"Gemini does not trust {site.cwd}, so it runs no hook there."
        yield failure("trust", problem, "Start gemini there, and trust the folder.")
        return

    def objection(hook: InstalledHook) -> str:
        return "disabled" if (hook.entry.get("name") or hook.command) in disabled else ""

    yield _each_hook(installed, objection, "Take the gate out of hooksConfig.disabled in Gemini's settings.")


def _gemini_trusts(home: Path, cwd: Path) -> bool:
    forced = os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")
    if os.environ.get("GEMINI_RESTRICTED_MODE") == "true" or forced == "false":
        return False
    if forced == "true" or dig(load(home / "settings.json"), "security", "folderTrust", "enabled") is False:
        return True
    rules = load(Path(os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or home / "trustedFolders.json"))
    for rule in sorted(rules if isinstance(rules, dict) else (), key=len, reverse=True):  # the longest wins
        folder = Path(rule).parent if rules[rule] == "TRUST_PARENT" else Path(rule)
        if cwd.is_relative_to(os.path.realpath(folder)):
            return rules[rule] in ("TRUST_FOLDER", "TRUST_PARENT")
    return False


def _copilot(installed: Installation, site: SessionFolders) -> Iterator[CheckResult]:
    if installed.project and not _copilot_trusts(installed.host.user_folder(), site.cwd):
        problem = f"Copilot CLI does not trust {site.cwd}, so `copilot -p` runs there without the gate."
        fix = "Start copilot there, and trust the folder for future sessions. Or install without --project."
        yield failure("trust", problem, fix)
    for path in switches.layers(installed.host, site):
        if listed(load(path), "disabledHooks"):  # by hashes that only Copilot can make
            problem = f"{path} disables some hooks, and the gate's may be among them."
            yield warning("trust", problem, "Remove disabledHooks from that file.")


def _copilot_trusts(home: Path, cwd: Path) -> bool:
    if "true" in map(os.environ.get, ("COPILOT_ALLOW_ALL", "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS")):
        return True
    config = load(home / "config.json")
    folders = listed(config, "trustedFolders") or listed(config, "trusted_folders")
    named = [each for each in folders if isinstance(each, str) and os.path.isabs(each) and "\0" not in each]
    return any(cwd.is_relative_to(os.path.realpath(each)) for each in named)


def _unreadable(installed: Installation, site: SessionFolders) -> Iterator[CheckResult]:
    if installed.project:
        yield note("trust", f"{installed.host.title} may need you to trust this folder. That is not checked.")


def _each_hook(installed: Installation, objection: Callable[[InstalledHook], str], fix: str) -> CheckResult:
    """Only the pre-tool hook decides whether the gate is live."""
    host, path = installed.host, installed.path
    if all(objections := [objection(gate) for gate in installed.gates]):
        problem = f"The {host.gated_event} hook in {path} is {objections[0]}, so {host.title} skips it."
        return failure("trust", problem, fix)
    if skipped := [hook.event for hook in installed.hooks if objection(hook)]:
        return warning("trust", f"{host.title} skips the hooks for {', '.join(skipped)} in {path}.", fix)
    return ok("trust", f"The hooks in {path} are trusted.")


_CHECKS = {"codex": _codex, "copilot": _copilot, "gemini": _gemini, "opencode": opencode.check}
