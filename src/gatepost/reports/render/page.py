"""Self-contained HTML pages. Templates extend `base.html`."""

from __future__ import annotations

from gatepost.core.templating import templates_of


def render(template_name: str, /, **values: object) -> str:
    return templates_of("gatepost.reports.render").get_template(template_name).render(values)
