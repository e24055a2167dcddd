"""An analysis as one page that loads nothing and runs nothing."""

from __future__ import annotations

from gatepost.reports.render import charts, summary
from gatepost.reports.render.comparison import compare
from gatepost.reports.render.page import render
from gatepost.reports.results import Analysis


def as_html(analysis: Analysis) -> str:
    return render(
        "analysis.html",
        analysis=analysis,
        comparison=compare(analysis),
        timeline=charts.timeline(analysis),
        causes=charts.causes(analysis),
        summary=summary,
    )
