"""A diff of the work tree, applied backwards, is `git checkout` of its paths."""

from __future__ import annotations

from gatepost.core.paths import SOME_FILES
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.shell.values import Origin, label_of, unknown_parts

_DIFF_VALUE_OPTIONS = "-S -G -O -I --output --diff-filter --src-prefix --dst-prefix"


def apply_patch(call: Call, files: list[str], *, backwards: bool) -> None:
    """Without `files`, the patch is the standard input."""
    redirected = [label_of(part) for part in unknown_parts(call.stdin or "") if part[0] == Origin.FILE]
    files = [path for path in files if path != "-"] or redirected
    text = "".join(call.overlay.reference(call.path(path)) for path in files) if files else call.stdin
    if all(part[0] != Origin.ANYTHING for part in unknown_parts(text or "")):
        return  # not made by this line
    is_kept = any(not path.startswith("/dev/") for path in files)
    for diff in call.overlay.notes.get("git diffs", "").split("\0\0\n")[:-1]:
        directory, *arguments = diff.split("\0")
        options = Options(arguments, _DIFF_VALUE_OPTIONS)
        if options.has("-R") != backwards and (paths := _paths(call, directory, options)):
            # As with a stash, what a patch file holds is not lost, but is still saved.
            paths = [SOME_FILES] if is_kept and paths in ([":/"], ["."]) else paths
            call.run(("git", "-C", directory, "checkout", "--", *paths))


def _paths(call: Call, directory: str, options: Options) -> list[str]:
    """Empty if it compares two commits."""
    words, start = options.operands, options.dashes
    if start is None:
        start = next((n for n, word in enumerate(words) if _is_a_path(call, directory, word)), len(words))
    if start > 1 or any(".." in word for word in words[:start]) or options.has("--no-index"):
        return []
    return words[start:] or [":/"]


def _is_a_path(call: Call, directory: str, word: str) -> bool:
    is_a_pattern = word.startswith(":") or "*" in word
    return is_a_pattern or call.overlay.exists(word if word.startswith("/") else f"{directory}/{word}")
