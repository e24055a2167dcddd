"""Issue trackers, documents, automations and translations."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Program
from gatepost.effects.handlers.builders.live_services import all_but_queries
from gatepost.effects.handlers.builders.verbs import cli, service, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

PROGRAMS: dict[str, Program] = {
    # Trackers, where to open and discuss an issue is routine
    "jira linear": cli({"sprint close, project|board|team create": Kind.REMOTE_CHANGE}),
    "bugzilla": cli({"modify -k|--close": Kind.REMOTE_CHANGE}),
    "trello asana": service({"card:create|card:comment": Kind.NETWORK_WRITE}),
    # Office suites and documents
    "gog gws": service({"auth|config": Kind.RUN, "... append|share|respond|reply": Kind.REMOTE_CHANGE}),
    "confluence confluence-cli notion ntn airtable": service(),
    "mark": mostly_unlisted({"-b|--base-url": with_flag("--compile-only", Kind.READ, Kind.PUBLISH)}),
    "ia": mostly_unlisted({"upload": Kind.PUBLISH, "metadata -m|--modify": Kind.REMOTE_CHANGE}),
    # Reports and automations
    "tabcmd": all_but_queries(),
    "clasp": service({"create*|version": Kind.NETWORK_WRITE}),
    "zapier": service({"scaffold|link|invoke": Kind.RUN}),
    # Translations
    "crowdin": service({"pre-translate": Kind.REMOTE_CHANGE}),
    "phrase lokalise2 wlc tolgee": service(),
}
