"""Health checks of an installation. They change nothing, and no hook imports them."""

from gatepost.hosts.doctor.checks import run_checks
from gatepost.hosts.doctor.results import CheckResult, Status

__all__ = ["CheckResult", "Status", "run_checks"]
