"""A profile beside what the transcripts showed: the judgements that traps and fixes share."""

from __future__ import annotations

from dataclasses import dataclass

from gatepost.reports.hermes_config.profile import HARD_STOP, HEADLESS_HARD_STOP, Profile
from gatepost.reports.hermes_config.release import Release
from gatepost.reports.needs import Needs
from gatepost.reports.records import Why

UNPROMPTED = {"cron": "cron_mode", "single-query": "single_query_mode"}  # a block's mode, and its setting


@dataclass(frozen=True)
class Situation:
    profile: Profile  # empty if no config was given
    needs: Needs  # with Hermes' own blocks only
    release: Release
    has_config: bool

    @property
    def mode(self) -> str:
        return self.profile.mode(self.release.default_mode)

    @property
    def is_headless(self) -> bool:
        needs = self.needs
        return needs.has_headless_sessions or any(one.block.why is Why.NOBODY for one in needs.held)

    @property
    def may_wait_for_nobody(self) -> bool:
        """With no transcripts, nothing shows that a person is there."""
        return self.mode == "manual" and (self.is_headless or self.needs == Needs())

    @property
    def lacks_hard_stop(self) -> bool:
        if self.profile.is_on(HARD_STOP, default=False):
            return False
        stops_headless = self.release.is_later and self.profile.is_on(HEADLESS_HARD_STOP, default=True)
        return bool(self.needs.unstopped_loops) or (self.has_config and not stops_headless)

    @property
    def unmet_seconds(self) -> float:
        """How long a command needed, if the timeout is too short for that. Otherwise 0."""
        needs, limit = self.needs, self.profile.timeout
        if limit is None:
            return 0
        # A command that hit a lower limit ran under older settings, or under one that the model chose.
        was_cut = needs.timeouts and (needs.longest_timeout >= limit or not self.has_config)
        slowest = needs.longest_command if needs.longest_command > limit else 0
        return max(needs.longest_timeout if was_cut else 0, slowest)
