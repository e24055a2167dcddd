"""Undoes `Action.summary`, as far as that can be done. What was redacted or cut stays so."""

from __future__ import annotations

import json

from gatepost.core.action import Form, Input

_NAMES = {
    Form.SHELL: "Bash Shell bash write_bash run_shell_command terminal shell plan program",
    Form.READ: "Read Grep view view_image grep read_file grep_search search_file_content search_files",
    Form.EDIT: "Edit MultiEdit NotebookEdit StrReplace edit str_replace_editor replace patch",
    Form.REPLACE: "Write create write_file",
    Form.REMOVE: "Delete",
}
_FORMS = {tool: form for form, tools in _NAMES.items() for tool in tools.split()}


def rebuild(host: str, tool: str, summary: str) -> tuple[dict[str, object], tuple[Input, ...]]:
    """The action's arguments and inputs."""
    if summary in ("", tool):  # a payload that could not be read
        return {}, ()
    form = None if host == "python" else _FORMS.get(tool)  # an application's names may mean anything
    rest = summary.removeprefix(f"{tool} ")
    if rest != summary and (arguments := _object(rest)) is not None:
        return arguments, ()
    if form is Form.SHELL or rest == summary:  # only a command is recorded without its tool's name
        return {"command": summary}, (Input(Form.SHELL, summary),)
    if form and not rest.startswith('{"'):
        return {"path": rest}, (Input(form, rest),)
    return {"summary": rest}, ()  # which still tells one call from another


def _object(text: str) -> dict[str, object] | None:
    try:
        return json.loads(text) if text.startswith("{") else None
    except (ValueError, RecursionError):
        return None
