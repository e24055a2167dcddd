"""Git libraries. A call is judged as the git command that does the same."""

from __future__ import annotations

from gatepost.effects.engine.vocabulary import words_of
from gatepost.effects.languages.libraries.processes import flag
from gatepost.effects.languages.use import Use
from gatepost.effects.languages.values import Function, Symbol, Value, contents, leaves, texts

_COMMANDS = {
    "reset hard": "reset --hard",
    "delete head": "branch -d",
    "delete local branch": "branch -d",
    "delete local branches": "branch -d",
    "delete branch": "branch -d",
    "stash clear": "stash clear",
    "stash drop": "stash drop",
    "raw": "",
}
_SAME_AS_IN_GIT = frozenset("push reset clean checkout stash branch rm".split())
_CLEAN_MODES = {"FORCE": "f", "DRY_RUN": "n", "RECURSIVE": "d", "IGNORED_INCLUDED": "x", "IGNORED_ONLY": "X"}


def use_repository(use: Use, repository: Symbol) -> Value:
    if use.name.startswith("git.") and (".git." in use.name or use.name.startswith("git.Git.")):
        flags = [flag(name) for name, value in use.named.items() if value]
        words = texts(use.arguments)
        command = words[1:] if use.method == "execute" else [use.method.replace("_", "-"), *flags, *words]
    elif not (command := _command(use)):
        return None
    given = contents(repository.source).split(" ")[".clone_from." in use.name :]
    folder = use.option("dir") or "".join(given[:1]) or "."
    return use.call.run(["git", "-C", *texts(folder)[:1], *command])


def _command(use: Use) -> list[str]:
    name = " ".join(words_of(use.method))
    if name not in _COMMANDS and name not in _SAME_AS_IN_GIT:
        return []
    given: list[Value] = [each for each in use.arguments if not isinstance(each, dict | Function)]
    given = given[use.name.startswith("dulwich.porcelain") :]
    words = [leaf for leaf in leaves([given, use.option("refspec remote"), use.option("ref")]) if leaf]
    constants = [word.name.rpartition(".")[2] for word in words if isinstance(word, Symbol)]
    operands = [word for word in words if isinstance(word, str)]
    is_forced = bool(use.option("force --force -f")) or 1 in words
    if name == "reset":
        modes = [*operands, *constants, *texts(use.option("mode"))]
        is_hard = use.option("working_tree --hard hard") or any(m.lower().endswith("hard") for m in modes)
        return ["reset", "--hard"] if is_hard else []
    if name == "clean":
        return ["clean", *_clean_flags(use, operands, constants, is_forced)]
    if name == "checkout" and is_forced:
        return ["checkout", "--force"]
    if name == "push":
        operands = operands if use.name.startswith("simple-git") else ["origin", *operands[-1:]]
        operands += ["--delete"] * bool(use.option("delete"))
    return [*_COMMANDS.get(name, name).split(), *["--force"] * is_forced, *operands]


def _clean_flags(use: Use, operands: list[str], constants: list[str], is_forced: bool) -> list[str]:
    """simple-git's first argument holds the letters of the flags."""
    if is_forced or not use.name.startswith("simple-git"):
        return ["-fd"]
    letters = "".join(_CLEAN_MODES.get(name, "") for name in constants)
    if not letters and operands and operands[0].isalpha():
        letters, *operands = operands
    return [f"-{letters or 'f'}", *operands]
