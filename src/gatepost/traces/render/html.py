"""An analysis as one page that loads nothing and runs nothing."""

from __future__ import annotations

from gatepost.traces.render import charts, summary
from gatepost.traces.render.comparison import compare
from gatepost.traces.render.page import render
from gatepost.traces.results import Analysis


def as_html(analysis: Analysis) -> str:
    return render(
        "analysis.html",
        analysis=analysis,
        comparison=compare(analysis),
        timeline=charts.timeline(analysis),
        causes=charts.causes(analysis),
        summary=summary,
    )
