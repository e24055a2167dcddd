"""Reads an action into steps, by handing each of its inputs to the reader for its form."""

from __future__ import annotations

from collections.abc import Sequence

from gatepost.core.action import UNSUPERVISED, Action, Form, Kind
from gatepost.core.entries import Entry
from gatepost.core.facts import Facts, FactsUnavailable
from gatepost.effects.catalog.dispatch import Dispatcher
from gatepost.effects.catalog.overrides import with_what_they_hid
from gatepost.effects.engine.analysis import Analysis, Reading
from gatepost.effects.engine.call import TYPED_LATER
from gatepost.effects.handlers.disclosure import fetches_a_page, shown_by_file_tool
from gatepost.effects.handlers.tools.built_in import READERS
from gatepost.effects.handlers.tools.by_name import read_tool
from gatepost.effects.handlers.tools.patches import read_patch
from gatepost.effects.languages.python import read_python
from gatepost.effects.languages.sql.statements import read_sql
from gatepost.effects.shell.state import State
from gatepost.effects.shell.syntax import LimitExceeded
from gatepost.effects.shell.values import replace_unknown, unknown

MAX_COMMAND_LENGTH = 2_000_000

_FILE_KINDS = {
    Form.READ: Kind.READ,
    Form.EDIT: Kind.WRITE,
    Form.REPLACE: Kind.OVERWRITE,
    Form.REMOVE: Kind.DELETE,
}


def read_action(action: Action, facts: Facts, programs: Sequence[Entry] = ()) -> Reading:
    """`programs` holds the entries of the user and the project."""
    reading = _read_all(action, facts, dispatcher := Dispatcher(programs))
    if not dispatcher.has_added:
        return reading
    steps, scripts = _read_all(action, facts, Dispatcher(programs, adds=False))
    return Reading(with_what_they_hid(reading.steps, steps), tuple(sorted({*reading.scripts, *scripts})))


def _read_all(action: Action, facts: Facts, dispatcher: Dispatcher) -> Reading:
    start = State.starting(unknown("$PWD") if action.is_elsewhere else action.cwd, facts.environment)
    analysis = Analysis(facts, start, dispatcher.dispatch, dispatcher.has_handler)
    analysis.is_supervised = any(form is Form.PROGRAM for form, _ in action.inputs)
    try:
        if fetches_a_page(action):
            analysis.unnamed().send_credentials(repr(action.arguments), to="")
        for form, text in action.inputs:
            _read(analysis, start, form, text, action)
    except (LimitExceeded, RecursionError) as error:
        analysis.unnamed().add(Kind.OVER_LIMIT, str(error))
    except FactsUnavailable as error:
        analysis.unnamed().not_understood(str(error))
    return analysis.finish()


def _read(analysis: Analysis, start: State, form: Form, text: str, action: Action) -> None:
    if len(text) > MAX_COMMAND_LENGTH:
        raise LimitExceeded(f"it is longer than {MAX_COMMAND_LENGTH} characters")
    # The characters that mark unknown values are not the agent's to write.
    text = replace_unknown(text, lambda part: "\ufffd" * len(part)).replace("\0", "")
    if form is Form.UNSUPERVISED:
        analysis.unnamed().add(Kind.PRIVILEGE, text, UNSUPERVISED)
    elif form in (Form.SHELL, Form.PROGRAM):
        printed = analysis.run_shell(text, start, TYPED_LATER if action.takes_typing else None)
        if form is Form.SHELL:  # where a supervised program's output goes is not known
            analysis.show(printed, text)
    elif form is Form.PYTHON:
        analysis.show(read_python(analysis.unnamed(), text), text)
    elif form is Form.PATCH:
        read_patch(analysis.unnamed(), text)
    elif form is Form.SQL:
        read_sql(analysis.unnamed(), text)
    elif form in (Form.DANGEROUS, Form.ROUTINE):
        analysis.unnamed().add(Kind.RUN if form is Form.ROUTINE else Kind.DANGEROUS_TOOL, text)
    elif form is Form.TOOL:
        analysis.show(read_tool(analysis.unnamed(), text, action.arguments))
    elif form is Form.BUILT_IN:
        analysis.show(READERS[text](analysis.unnamed(), action.arguments) or "")
    else:
        call = analysis.unnamed()
        call.affect(_FILE_KINDS[form], call.with_home(text), are_whole=True)
        if form is Form.READ:
            analysis.show(shown_by_file_tool(call, call.with_home(text), action))
