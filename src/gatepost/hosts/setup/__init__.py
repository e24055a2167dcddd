"""Adds the gate to coding agents' settings, and takes it out again. Never imported by a hook."""

from gatepost.hosts.setup.hosts import HOSTS
from gatepost.hosts.setup.model import Setup

__all__ = ["HOSTS", "Setup"]
