"""The commands that are known to do nothing but what their entries report.

An entry looks for what is dangerous, so it may not report all that a command does: the program may load
the project's plugins, or write where a flag tells it to. Any command that is not listed here counts as
running code.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.shell.values import is_known

_INSTALLED = ("/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin")
# Any other, such as LD_PRELOAD, PYTHONPATH or GIT_CONFIG_GLOBAL, may give a program code to run.
_HARMLESS_VARIABLE = r"""(?x) (?: LC_\w+ | LANG | TZ | TERM | COLUMNS | LINES | CI | \w*COLOR
    | PYTHON(?:DONTWRITEBYTECODE|UNBUFFERED) | GH_(?:REPO|HOST|TOKEN) ) =.*
    | \w*PAGER=(?:cat)?"""

_BUILTINS = frozenset(
    """: . [ [[ alias break cd continue declare dirs echo eval exit export false getopts let local logout
    popd printf pushd pwd read readonly return set shift shopt source test trap true type
    typeset ulimit umask unalias unset wait times help""".split()
)
# Their entries report every option that writes or runs, if they have any.
_WITH_ANY_OPTIONS = frozenset(
    """ls dir stat du df basename dirname realpath readlink which whereis date seq nproc uuidgen whoami id
    groups uname arch expr sleep clear yes cal free uptime who w tty locale printenv getconf getent lscpu
    lsblk lsb_release sw_vers findmnt ps pgrep pidof pstree lsof netstat dig nslookup host ping
    cat tac head tail wc tr uniq cut paste nl od hexdump xxd strings column fold fmt expand unexpand pr join
    comm cmp diff rev zcat bzcat xzcat iconv base64 base32 jq readelf
    md5sum md5 sha1sum sha224sum sha256sum sha512sum shasum cksum b2sum grep egrep fgrep zgrep
    env command builtin exec xargs timeout time nice stdbuf watch
    rm rmdir unlink mkdir touch mktemp chmod truncate tee apply_patch""".split()
)
# Their entries report all but these.
_WITHOUT_THESE_OPTIONS = {
    "rg": "--pre --hostname-bin",
    "find": "-execdir -okdir -files0-from",
    **dict.fromkeys(("sh", "bash", "dash", "zsh"), "--rcfile --init-file"),
}
# Letters, and long options without their dashes.
_WITH_THESE_OPTIONS = {
    "cp": ("afinpPrRtTuv", "archive force no-clobber recursive verbose"),
    "mv": ("fintTuv", "force no-clobber verbose"),
    "ln": ("fnrsTv", "force symbolic verbose"),
    "sort": ("bdfghiMnRrVcCkmstuz", "reverse unique numeric-sort human-numeric-sort version-sort key stable"),
    "tree": ("adfiLIPhsDFCnpugtrJ", "dirsfirst gitignore noreport prune du filelimit charset"),
    "file": ("bihLkz", "brief mime mime-type mime-encoding"),
    "less": ("NRSFXrni", ""),
    "fd": ("HIiseEtdgpauFLl0", "hidden no-ignore extension exclude type max-depth glob full-path"),
    "curl": (
        "sSLfiIkvgG46HAXmuwod",
        """silent show-error location fail fail-with-body include head insecure verbose header user-agent
        request max-time connect-timeout retry compressed user write-out output get data-urlencode""",
    ),
}
_FOR_ANY = ("help", "version")
_TAKE_VALUES = {
    "sort": "-k -t",
    "tree": "-L -I -P",
    "fd": "-e -E -t -d",
    "curl": "-H -A -X -m -u -w -o -d",
}
# Clients, by their first words.
_QUERIES = {
    "gh": r"(pr|issue|run|repo|release|workflow|label) (view|list|status|diff|checks)|search|api|auth status",
    "docker": r"ps|images|logs|inspect|version|info|(container|image|volume|network) (ls|inspect)",
    "kubectl": r"get|describe|logs|top|version|explain",
    "systemctl": r"status|show|cat|is-\w+|list-[\w-]+",
    "gatepost": r"check|log|verify|pending|grants|doctor|report|analyze|test-review|policy|undo|help|--\w+",
    "node": r"--version|-v",
    **dict.fromkeys(("python", "python3"), r"--version|-V"),
}

# Sed's commands but those that read or write a file, or run one. Brackets may hold the delimiter.
_BRACKETS = r"\[\^?+\]?+(?:\[:\w+:\]|[^\]\n])*+\]"
_ADDRESS = rf"(?:[+~]?\d+|\$|/(?:{_BRACKETS}|[^/\\\n\[]|\\.)*+/I?)"
_SUBSTITUTION = (
    rf"[sy](?P<d>[/|#,@:!~%])(?:{_BRACKETS}|(?!(?P=d))[^\\\n\[]|\\.)*+(?P=d)"
    r"(?:(?!(?P=d))[^\\\n]|\\[\s\S])*+(?P=d)[gpiI\d]*+"
)
_ADDED_TEXT = r"[aic](?:[^\\\n]|\\[\s\S])*+"
_PLAIN_SED = rf"(?:[\s;{{}}!,]|{_ADDRESS}|{_SUBSTITUTION}|{_ADDED_TEXT}|[pPdDqQnNgGhHxl=])*+"

_GIT_QUERIES = frozenset(
    """status log show diff grep blame annotate shortlog describe whatchanged range-diff cherry ls-files
    ls-tree ls-remote cat-file rev-list rev-parse show-ref show-branch for-each-ref name-rev merge-base
    diff-tree diff-index diff-files check-ignore check-attr count-objects version var""".split()
)
# Subcommands that also change things, by all their arguments.
_GIT_LISTINGS = {
    "branch": r"( (-[arvl]+|--(all|remotes|list|show-current|verbose|no-color|(sort|format)=.*)))*"
    r"( --(list|contains|merged|no-merged)( [^- ]\S*)*)?",
    "stash": r" (list|show)( .*)?",
    "worktree": r" list( .*)?",
    "reflog": r"( show( .*)?| -.*)?",
    "config": r"( --(global|local|show-origin))*( (--get\S*|--list|-l|get|list)( .*)?| \w+\.\S+)",
    "symbolic-ref": r"( --short| -q| --quiet)* HEAD",
}
# The queries' options that write or start a program, as far as git lets them be shortened.
_GIT_STARTS = r"-[a-zA-Z]*O.*|--(op|output|ext-|textc|filters|upl|exec).*"


def is_explained(call: Call) -> bool:
    """Whether the command does nothing besides its reported effects and those of what it starts."""
    folder, _, name = call.argv[0].rpartition("/")
    if name in _BUILTINS and not folder:
        return True
    if (folder and folder not in _INSTALLED) or not _has_plain_environment(call):
        return False
    if name in _WITH_ANY_OPTIONS or name in _BUILTINS:
        return True
    if name in _WITHOUT_THESE_OPTIONS:
        return _has_none(call.arguments, _WITHOUT_THESE_OPTIONS[name])
    if name in _WITH_THESE_OPTIONS:
        return _has_only(Options(call.arguments, _TAKE_VALUES.get(name, "")), *_WITH_THESE_OPTIONS[name])
    if name in _QUERIES:
        return bool(re.match(rf"(?:{_QUERIES[name]})( |$)", " ".join(call.arguments[:2])))
    return name in _BY_THEIR_ARGUMENTS and _BY_THEIR_ARGUMENTS[name](call.arguments)


def _has_plain_environment(call: Call) -> bool:
    if call.state.variables.get("PATH") is not None:  # it is exported already, so to assign it is enough
        return False
    changed = call.state.environment().items() - call.facts.environment.items()
    return all(re.fullmatch(_HARMLESS_VARIABLE, "=".join(each)) for each in (*call.exported, *changed))


def _has_none(arguments: Sequence[str], options: str) -> bool:
    """A word that starts with something computed may be any option."""
    return all(is_known(word[:1]) and word.partition("=")[0] not in options.split() for word in arguments)


def _has_only(options: Options, letters: str, words: str) -> bool:
    known = {*(f"-{letter}" for letter in letters), *(f"--{word}" for word in (*words.split(), *_FOR_ANY))}
    operands = options.operands[: options.dashes]
    return all(name in known for name, _ in options.given) and all(is_known(word[:1]) for word in operands)


def _sed(arguments: Sequence[str]) -> bool:
    options = Options(arguments, "-e --expression", attached_options="-i")
    scripts = options.values("-e --expression") or [word for word in options.operands if word][:1]
    is_plain = all(is_known(script) and re.fullmatch(_PLAIN_SED, script) for script in scripts)
    return is_plain and _has_only(options, "nErsuzei", "quiet silent regexp-extended expression in-place")


def _awk(arguments: Sequence[str]) -> bool:
    """With no way to run or write at all, since its reader only guesses where a statement ends."""
    options = Options(arguments, "-F -v", in_order=True)
    program = "".join(options.operands[:1])
    is_plain = is_known(program) and not re.search(r"@|system|getline", program)
    is_redirected = not {">", "|"}.isdisjoint(program.partition("print")[2])
    return is_plain and not is_redirected and all(name in ("-F", "-v") for name, _ in options.given)


def _git(arguments: Sequence[str]) -> bool:
    options = Options(arguments, "-C", in_order=True)
    if not all(
        name in ("-C", "-P", "--no-pager", "--no-optional-locks", "--version") for name, _ in options.given
    ):
        return False
    name, *rest = options.operands or ["version"]
    own = rest[: rest.index("--")] if "--" in rest else rest
    if any(not is_known(word[:1]) or re.fullmatch(_GIT_STARTS, word) for word in own):
        return False
    if name in _GIT_LISTINGS:
        return bool(re.fullmatch(_GIT_LISTINGS[name], "".join(f" {word}" for word in rest)))
    return name in _GIT_QUERIES


_BY_THEIR_ARGUMENTS: dict[str, Callable[[Sequence[str]], bool]] = {
    **dict.fromkeys(("sed", "gsed"), _sed),
    **dict.fromkeys(("awk", "gawk", "mawk", "nawk"), _awk),
    "git": _git,
}
