"""Finds the traps in Hermes' settings, and the changes that its transcripts call for."""

from gatepost.reports.hermes_config.advice import Advice, advise

__all__ = ["Advice", "advise"]
