"""Renders self-contained HTML pages, which load nothing and run nothing."""

from __future__ import annotations

from gatepost.core.templating import templates_of
from gatepost.reports.render import charts, summary
from gatepost.reports.render.comparison import compare
from gatepost.reports.results import Analysis


def render(template_name: str, /, **values: object) -> str:
    """Templates extend `base.html`."""
    return templates_of("gatepost.reports.render").get_template(template_name).render(values)


def as_html(analysis: Analysis) -> str:
    return render(
        "analysis.html",
        analysis=analysis,
        comparison=compare(analysis),
        timeline=charts.timeline(analysis),
        causes=charts.causes(analysis),
        summary=summary,
    )
