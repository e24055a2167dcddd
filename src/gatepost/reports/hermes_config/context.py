"""A profile with its release and transcript statistics, as traps and fixes query it."""

from __future__ import annotations

from dataclasses import dataclass

from gatepost.reports.hermes_config.profile import HARD_STOP, HEADLESS_HARD_STOP, Profile
from gatepost.reports.hermes_config.release import Release
from gatepost.reports.host_stats import HostStats
from gatepost.reports.records import BlockCause

UNPROMPTED = {"cron": "cron_mode", "single-query": "single_query_mode"}  # a block's mode, and its setting


@dataclass(frozen=True)
class ProfileContext:
    profile: Profile  # empty if no config was given
    stats: HostStats  # with Hermes' own blocks only
    release: Release
    has_config: bool

    @property
    def mode(self) -> str:
        return self.profile.mode(self.release.default_mode)

    @property
    def is_headless(self) -> bool:
        stats = self.stats
        return stats.has_headless_sessions or any(one.block.why is BlockCause.NOBODY for one in stats.held)

    @property
    def may_wait_for_nobody(self) -> bool:
        """With no transcripts, nothing shows that a person is there."""
        return self.mode == "manual" and (self.is_headless or self.stats == HostStats())

    @property
    def lacks_hard_stop(self) -> bool:
        if self.profile.is_on(HARD_STOP, default=False):
            return False
        stops_headless = self.release.is_later and self.profile.is_on(HEADLESS_HARD_STOP, default=True)
        return bool(self.stats.unstopped_loops) or (self.has_config and not stops_headless)

    @property
    def unmet_seconds(self) -> float:
        """How long a command needed, if the timeout is too short for that. Otherwise 0."""
        stats, limit = self.stats, self.profile.timeout
        if limit is None:
            return 0
        # A command that hit a lower limit ran under older settings, or under one that the model chose.
        was_cut = stats.timeouts and (stats.longest_timeout >= limit or not self.has_config)
        slowest = stats.longest_command if stats.longest_command > limit else 0
        return max(stats.longest_timeout if was_cut else 0, slowest)
