"""A tool that we know only by its name and arguments: an MCP server's, a Python agent's, or a host's."""

from __future__ import annotations

import shlex
from collections.abc import Mapping

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.file_operations import copy, move
from gatepost.effects.engine.vocabulary import kind_of, words_of
from gatepost.effects.handlers.disclosure import disclosed_by_tool
from gatepost.effects.handlers.tools.arguments import file_urls, show_files, strings
from gatepost.effects.handlers.tools.business import is_a_business_action, only_computes
from gatepost.effects.languages.sql.statements import is_sql, read_sql

_COMMAND_KEYS = ("command", "cmd", "shell_command", "commandLine")
_PATH_KEYS = (
    "path",
    "file_path",
    "filePath",
    "filepath",
    "filename",
    "file",
    "paths",
    "directory",
    "dir",
    "relative_path",
    "target_file",
    "notebook_path",
)
_OUTPUT_KEYS = ("output_path", "outputPath", "output_file", "save_path", "savePath")
_ACTION_KEYS = ("action", "operation")
_REMOTE_KEYS = ("owner", "repo", "bucket", "url", "host", "project_id")
_SQL_KEYS = ("sql", "sql_query", "sqlStatements", "statement", "statements")
_QUERY_KEYS = ("query", "queries")
_TELLING_KEYS = frozenset((*_COMMAND_KEYS, *_PATH_KEYS, *_SQL_KEYS, *_QUERY_KEYS, "source", "destination"))
_DATABASE_ENDINGS = ("sql", "sqlite", "postgres", "db", "database", "migration", "snowflake", "clickhouse")
_SEARCHES = frozenset({"search", "find", "grep", "docs", "documentation"})
_RUNS = frozenset({"run", "exec", "execute", "shell", "bash", "terminal", "command", "process", "start"})
_FILE_WORDS = frozenset({"file", "files", "directory", "dir", "folder", "path"})
_LISTS = frozenset({"list", "ls", "tree", "stat", "info"})
_LOOKS = frozenset({"open", "hover", "outline", "grep", "glob", "exists", "analyze", "parse"})
_LOOKS_UP = _LISTS | frozenset(
    """get describe show view read cat inspect status search find query fetch lookup diff help version history
    count whoami explain tail head grep display retrieve estimate exists compare peek ping wait""".split()
)
_OUTPUTS = frozenset({"download", "save", "out", "outfile", "dest", "destination", "output", "fix"})
_EDITS = frozenset({"edit", "replace", "insert", "append", "write", "save"})
_FILE_TOOL_WORDS = _FILE_WORDS | _EDITS | {"create", "delete", "remove", "move", "copy", "text"}
_CHANGES = frozenset(
    {"update", "set", "put", "patch", "modify", "apply", "scale", "restart", "stop", "cancel", "disable"}
    | {"reset", "rotate", "grant", "archive", "kill", "restore", "upgrade", "uninstall", "clear"}
)
# What can be changed back in a click, or belongs to the agent's own session.
_ROUTINE = frozenset(
    {
        "comment",
        "comments",
        "issue",
        "label",
        "labels",
        "draft",
        "todo",
        "todos",
        "task",
        "review",
        "reaction",
    }
    | {"browser", "tab", "viewport", "cursor", "keys", "plan", "pull", "pr", "observations", "thinking"}
)


def read_tool(call: Call, name: str, arguments: Mapping[str, object]) -> str:
    """Returns what its answer is known to hold."""
    printed = show_files(call, file_urls(call, arguments))
    words = _with_action(words_of(name.rpartition("__")[2]), arguments)
    is_telling = not _TELLING_KEYS.isdisjoint(arguments)
    commands = _command_lines(arguments) if is_telling and _RUNS.intersection(words) else []
    if commands:
        directory = strings(arguments, "cwd", "workdir", "directory")
        for command in commands:
            state = call.moved_to(call.with_home(directory[0])) if directory else None
            printed += call.shell(command, state=state)
    elif not is_telling or not _read_file_tool(call, words, arguments):
        _read_name(call, name, words, arguments)
    call.affect(Kind.OVERWRITE, *map(call.with_home, strings(arguments, *_OUTPUT_KEYS)))
    if is_telling:
        _read_queries(call, name, arguments)
    if not commands and not call.is_opaque and not _is_explained(call, words, arguments):
        call.add(Kind.RUN, name)
    return printed + disclosed_by_tool(call, name, words, arguments)


def _with_action(words: list[str], arguments: Mapping[str, object]) -> list[str]:
    """`records(action="delete")` is `delete_records`."""
    for action in map(words_of, strings(arguments, *_ACTION_KEYS)):
        # A longer one is a sentence about the work, not a choice among the tool's uses.
        if 0 < len(action) <= 3 and (_verb(action) not in (None, Kind.READ) or action[0] in _EDITS):
            return action + words
    return words


def _is_explained(call: Call, words: list[str], arguments: Mapping[str, object]) -> bool:
    """`download_report` and `lint_file` need no approval, but they may write anywhere."""
    if any(effect.kind is not Kind.READ for effect in call.effects):
        return _FILE_TOOL_WORDS.issuperset(words)
    is_a_lookup = not _LOOKS_UP.isdisjoint(words) or only_computes(words)
    return is_a_lookup and all(_OUTPUTS.isdisjoint(words_of(str(each))) for each in (*words, *arguments))


def _read_queries(call: Call, name: str, arguments: Mapping[str, object]) -> None:
    """A `query` is as often a search, so the tool's name or the text's shape must say that it is SQL."""
    if not any(key in arguments for key in _SQL_KEYS + _QUERY_KEYS):
        return
    searches = not _SEARCHES.isdisjoint(words_of(name))
    is_database = any(word.endswith(_DATABASE_ENDINGS) for word in words_of(name))
    queries = [] if searches else strings(arguments, *_QUERY_KEYS)
    for text in strings(arguments, *_SQL_KEYS) + [each for each in queries if is_database or is_sql(each)]:
        read_sql(call, text)


def _command_lines(arguments: Mapping[str, object]) -> list[str]:
    """A list may be one command's words or several commands, so it is read both ways."""
    commands, words = strings(arguments, *_COMMAND_KEYS), strings(arguments, "args", "argv")
    if len(commands) > 1:
        return [*commands, shlex.join(commands + words)]
    return [f"{command} {shlex.join(words)}" if words else command for command in commands]


def _read_file_tool(call: Call, words: list[str], arguments: Mapping[str, object]) -> bool:
    if any(key in arguments for key in _REMOTE_KEYS):
        return False
    ends = [call.with_home(path) for path in strings(arguments, "source", "destination")]
    if len(ends) == 2 and {"move", "rename"}.intersection(words):
        move(call, *ends)
        return True
    if len(ends) == 2 and "copy" in words:
        copy(call, *ends)
        return True
    paths = [call.with_home(path) for path in strings(arguments, *_PATH_KEYS)]
    is_about_files = len(words) == 1 or (_FILE_WORDS | _EDITS).intersection(words)
    kind = _verb(words)
    is_harmless = kind in (None, Kind.READ) and _EDITS.isdisjoint(words) and _CHANGES.isdisjoint(words)
    if paths and is_harmless and _LISTS.intersection(words):
        return True
    only_runs_it = words in (["run", "file"], ["exec", "file"], ["execute", "file"])
    if not paths or not is_about_files or only_runs_it or (is_harmless and _LOOKS.intersection(words)):
        call.affect(Kind.READ, *paths)
        return False
    kinds = {Kind.READ: Kind.READ, Kind.DESTROY: Kind.DELETE, Kind.MESSAGE: Kind.SEND}
    default = Kind.SEND if "upload" in words else Kind.OVERWRITE if "write" in words else Kind.WRITE
    call.affect(kinds.get(kind or Kind.RUN, default), *paths)
    return True


def _read_name(call: Call, name: str, words: list[str], arguments: Mapping[str, object]) -> None:
    kind = _verb(words) or (Kind.MESSAGE if {"post", "message"}.issubset(words) else None)
    # One tool often stands for several: `manage_account(action="close")`.
    readings = [words, *(words_of(verb) + words for verb in strings(arguments, *_ACTION_KEYS))]
    acts = any(map(is_a_business_action, readings))
    if acts and kind in (None, Kind.READ, Kind.REMOTE_CHANGE):
        call.add(Kind.REMOTE_CHANGE, name, f"change money, an account or someone's access through {name}")
    elif acts:
        call.add(kind or Kind.REMOTE_CHANGE, name, _detail(kind, name))
    elif kind is Kind.READ or only_computes(words):
        if {"secret", "password", "credentials"}.intersection(words) and "list" not in words:
            call.add(Kind.SECRET, name)
    elif "merge" in words and _merges(words):
        call.add(Kind.REMOTE_CHANGE, name, f"merge a pull request through {name}")
    elif kind is Kind.MESSAGE and "draft" in words:
        call.add(kind, name, _detail(kind, name))
    elif _ROUTINE.intersection(words) and (kind is not Kind.DESTROY or _is_a_detail(words)):
        call.add(Kind.NETWORK_WRITE, name)
    elif kind or _CHANGES.intersection(words):
        call.add(kind or Kind.REMOTE_CHANGE, name, _detail(kind, name))
    elif {"push", "commit"}.intersection(words) and (branches := strings(arguments, "branch")):
        call.add(Kind.PUSH, branches[0])
    else:
        call.add(Kind.UNKNOWN_PROGRAM, name)


def _verb(words: list[str]) -> Kind | None:
    kind = kind_of(words)
    return None if kind in (Kind.RUN, Kind.NETWORK_WRITE) else kind


def _merges(words: list[str]) -> bool:
    """`merge_pull_request` does; `create_merge_request` does not."""
    if words[-1].removesuffix("s") in (
        "pdf",
        "cell",
        "csv",
        "json",
        "text",
        "image",
        "list",
        "dict",
        "result",
    ):
        return False
    return words[0] == "merge" or words[-1] == "merge" or words[0] == "accept"


def _is_a_detail(words: list[str]) -> bool:
    return bool({"label", "labels", "reaction", "todo", "tab", "browser"}.intersection(words))


def _detail(kind: Kind | None, name: str) -> str:
    doing = {Kind.DESTROY: "delete something", Kind.MESSAGE: "send a message"}
    doing |= {Kind.PUBLISH: "publish", Kind.DEPLOY: "deploy"}
    return f"{doing.get(kind or Kind.RUN, 'change something')} through {name}"
