"""Reads the frozen wording of release 2415b32, whose refusals have no tag and whose receipts no `form`."""

from __future__ import annotations

import re

from gatepost.core.action import Form
from gatepost.reports.records import Block, BlockCause

# Only a host's label may come first, so that output which quotes a refusal further on is not one.
_REFUSAL = re.compile(
    r"\s*(?:[^\n`]{0,120}?: )?gatepost: (?:refused|held)(?: `.*?`\. |, because )", re.DOTALL
)
_ASKED = re.compile(r"\s*(?:[^\n`]{0,120}?: )?gatepost: ")
_RULE = re.compile(r" \[([\w.:-]+|[^\[\n]+, rule \d+)\](?=\s|\Z)")  # a default, or one of the user's
_LONGEST = 4000
_CAUSES = (
    (r"A person said no|This [^.]*, and a person said no", BlockCause.PERSON),
    (r"A reviewing model said no", BlockCause.REVIEWER),
    (r"It has ended the same way", BlockCause.LOOP),
    (r"This session is paused: a call needed approval|This [^.]*, which is parked as", BlockCause.NOBODY),
    (r"This session is paused: it has used its", BlockCause.RULE),
    (r"This session is paused", BlockCause.LOOP),
    (
        r".*?(?:It needs a person's approval, and nobody|a call needed approval, and nobody)",
        BlockCause.NOBODY,
    ),
)
_NAMES = {
    Form.SHELL: "Bash Shell bash write_bash run_shell_command terminal shell plan program",
    Form.READ: "Read Grep view view_image grep read_file grep_search search_file_content search_files",
    Form.EDIT: "Edit MultiEdit NotebookEdit StrReplace edit str_replace_editor replace patch",
    Form.REPLACE: "Write create write_file",
    Form.REMOVE: "Delete",
}
_FORMS = {tool: form for form, tools in _NAMES.items() for tool in tools.split()}


def refusal(text: str) -> Block | None:
    """`text` is a call's error, out of any JSON that holds it."""
    if not (found := _REFUSAL.match(text[:_LONGEST])):
        return None
    because = text[found.end() : _LONGEST]
    why = next((why for pattern, why in _CAUSES if re.match(pattern, because, re.DOTALL)), BlockCause.RULE)
    return Block(why, "gatepost", _rule(because))


def host_prompt(text: str) -> Block | None:
    """The gate left the question to the host, which had nobody to show it to."""
    rule = _rule(text[:_LONGEST]) if _ASKED.match(text) else ""
    return Block(BlockCause.NOBODY, "gatepost", rule) if rule else None


def form_of(host: str, tool: str, summary: str, has_arguments: bool) -> Form | None:
    """From a receipt's `action`. `has_arguments`: it is the tool's name and a JSON object."""
    if has_arguments or summary in ("", tool):  # the latter is a payload that could not be read
        return None
    form = None if host == "python" else _FORMS.get(tool)  # an application's names may mean anything
    if form is Form.SHELL or not summary.startswith(f"{tool} "):  # only a command lacks its tool's name
        return Form.SHELL
    return None if summary.startswith(f'{tool} {{"') else form


def _rule(because: str) -> str:
    found = _RULE.search(
        re.sub(r'(?:Their reason|request \S+): ".*?"(?= |\Z)', ".", because, flags=re.DOTALL)
    )
    return found[1] if found else ""
