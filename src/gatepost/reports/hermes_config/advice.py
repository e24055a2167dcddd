"""Combines the traps and fixes of all profiles."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from gatepost.core.redact import redact
from gatepost.hosts.setup.changes import Change
from gatepost.reports.hermes_config.context import UNPROMPTED, ProfileContext
from gatepost.reports.hermes_config.edits import Settings, merged, plan, snippet
from gatepost.reports.hermes_config.fixes import Proposal, propose
from gatepost.reports.hermes_config.loading import load_profiles
from gatepost.reports.hermes_config.profile import Profile
from gatepost.reports.hermes_config.release import release_of
from gatepost.reports.hermes_config.traps import find_traps
from gatepost.reports.host_stats import HostStats
from gatepost.reports.results import Fix, Trap

_UNSEEN = Profile(Path("~/.hermes/config.yaml"))


@dataclass(frozen=True)
class Advice:
    traps: list[Trap]
    fixes: list[Fix]  # those that --apply makes come first
    left: list[Fix]  # those of `fixes` that it does not make
    has_config: bool
    edits: list[tuple[Profile, Settings]] = field(repr=False)  # not redacted

    def changes(self) -> list[Change]:
        """Planned on request, since a file that cannot be edited can still be diagnosed."""
        return [plan(profile, settings) for profile, settings in self.edits]


def advise(config: Path | None, stats: HostStats) -> Advice:
    """`config` is a config.yaml, a profile's folder or a Hermes home. Raises GatepostError."""
    own = Counter({one: times for one, times in stats.held.items() if one.block.by == "hermes"})
    stats, has_config = replace(stats, held=own), config is not None
    profiles = [_UNSEEN] if config is None else load_profiles(config)
    contexts = [ProfileContext(one, stats, release_of(one, stats.versions), has_config) for one in profiles]
    proposals = _attributed(contexts)
    edits = []
    for profile, proposed in proposals if has_config else ():
        settings: Settings = {}
        for proposal in proposed:
            settings = settings if proposal.left_because else merged(settings, proposal.settings)
        if settings:
            edits.append((profile, settings))
    made, left = _fixes(proposals, are_left=False), _fixes(proposals, are_left=True)
    traps = [trap for context in contexts if has_config for trap in find_traps(context)]
    return Advice(traps, made + left, left, has_config, edits)


def _attributed(contexts: list[ProfileContext]) -> list[tuple[Profile, list[Proposal]]]:
    """Blocks do not name their profile. An allowlist grows only where one profile explains them."""
    were_prompts = all(one.block.mode not in UNPROMPTED for one in contexts[0].stats.held)
    manual = [one for one in contexts if were_prompts and one.mode == "manual"]
    suspects = [one.profile.path for one in manual or contexts if one.mode != "off"]
    unclear = "several profiles may have been blocked; give --config the one that was"
    result = []
    for context in contexts:
        proposed = []
        for proposal in propose(context):
            if proposal.id != "hermes-allowlist":
                proposed.append(proposal)
            elif context.profile.path in suspects:
                proposed.append(proposal._replace(left_because=unclear if len(suspects) > 1 else ""))
        result.append((context.profile, proposed))
    return result


def _fixes(proposals: list[tuple[Profile, list[Proposal]]], *, are_left: bool) -> list[Fix]:
    """A fix that suits several profiles is listed once."""
    files: dict[Fix, list[str]] = {}
    for profile, proposed in proposals:
        for proposal in proposed:
            if bool(proposal.left_because) == are_left:
                files.setdefault(_fix(proposal), []).append(str(profile.path))
    return [replace(fix, file=redact(", ".join(paths))) for fix, paths in files.items()]


def _fix(proposal: Proposal) -> Fix:
    note = f" --apply leaves this to you: {proposal.left_because}." if proposal.left_because else ""
    return Fix(
        id=proposal.id,
        title=proposal.title,
        file="",
        change=redact(snippet(proposal.settings)),
        removes=proposal.removes,
        basis=proposal.basis,
        risk=proposal.risk,
        limited_by=proposal.limited_by + note,
        addresses=proposal.addresses,
        is_estimate=proposal.is_estimate,
    )
