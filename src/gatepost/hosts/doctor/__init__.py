"""Tells a gate that is installed from one that is live. It changes nothing, and no hook imports it."""

from gatepost.hosts.doctor.checkup import examine
from gatepost.hosts.doctor.findings import Finding, Status

__all__ = ["Finding", "Status", "examine"]
