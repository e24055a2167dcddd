"""Version control with one central repository, where a commit changes the server at once."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.catalog.version_control.distributed import loses, reverts
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import Meaning, Subcommand, cli, note, on_operands, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

_SVN_VALUE_OPTIONS = (
    "-m --message -F --file -r --revision --depth --username --password --config-dir --config-option"
)
_P4_SPECS = "client|workspace|user|group|depot|label|branch|stream|job|change|changelist|server|remote|repo"
_P4_TABLES = "protect|triggers|typemap|user|group|depot|license"
_CVS_VALUE_OPTIONS = "-d -e -s -T -z"
_TAKES_THEIRS = "--accept=theirs-full|--accept=tf|--accept=base"


def _is_a_url(word: str) -> bool:
    return "://" in word or word.startswith("^/")


def _commits_to_a_url(which: slice, otherwise: Meaning = Kind.RUN) -> Subcommand:
    """Subversion commits at once if one of these operands is a URL."""

    def subcommand(call: Call, rest: list[str]) -> str | None:
        if any(map(_is_a_url, Options(rest, _SVN_VALUE_OPTIONS).operands[which])):
            note(call, Kind.REMOTE_CHANGE)
            return None
        return with_flag("--force", otherwise)(call, rest)

    return subcommand


def _cvs(call: Call) -> str | None:
    """The same letter means one thing before the command and another after it."""
    options = Options(call.arguments, _CVS_VALUE_OPTIONS, in_order=True)
    before = call.arguments[: len(call.arguments) - len(options.operands)]
    if before and options.operands:
        return None if options.has("-n -H") else call.run((call.name, *options.operands))
    return _cvs_commands(call)


_cvs_commands = cli(
    {
        "update|up|upd -C, release -d, unedit": loses,
        "admin|adm|rcs -o*, rtag|tag -d|-F": Kind.DESTROY,
        "commit|ci|import": Kind.REMOTE_CHANGE,
        "remove|rm|delete -f": on_operands(Kind.DELETE),
    },
    otherwise=Kind.RUN,
)

PROGRAMS: dict[str, Program] = {
    # Subversion
    "svn": cli(
        {
            "revert": reverts(
                _SVN_VALUE_OPTIONS, widely="-R --recursive --depth --changelist --cl --targets"
            ),
            "cleanup --remove-unversioned|--remove-ignored": loses,
            f"update|up|switch|sw|merge|resolve {_TAKES_THEIRS}": loses,
            "delete|del|remove|rm": _commits_to_a_url(slice(None), loses),
            "move|mv|rename|ren|mkdir|import|copy|cp": _commits_to_a_url(slice(-1, None)),
            "commit|ci, lock|unlock --force": Kind.REMOTE_CHANGE,
            "propset|pset|ps|propdel|pdel|pd|propedit|pedit|pe --revprop": Kind.REMOTE_CHANGE,
            "export --force": on_operands(Kind.UNPACK, _SVN_VALUE_OPTIONS, slice(1, 2)),
            "auth --show-passwords": Kind.SECRET,
        },
        value_options=_SVN_VALUE_OPTIONS,
        switches="--trust-server-cert",
        otherwise=Kind.RUN,
    ),
    "svnadmin svnrdump": cli(
        {"setlog|setrevprop|delrevprop|setuuid|rmlocks|rmtxns|load|load-revprops|unlock": Kind.REMOTE_CHANGE}
    ),
    "svnsync": cli({"info": Kind.READ}, otherwise=Kind.REMOTE_CHANGE),
    "svnmucc": cli(otherwise=Kind.REMOTE_CHANGE),
    "svnlook svndumpfilter svnversion": cli(otherwise=Kind.READ),
    # Perforce. `delete` only opens a file for deletion, and `revert -a` and `-k` keep every edit.
    "p4": cli(
        {
            "revert": with_flag("-a -k", Kind.RUN, loses),
            "clean, reconcile|rec -w, sync|update|unshelve -f, resolve -at, shelve -d": loses,
            f"{_P4_SPECS} -d, counter|key|tag -d, archive -p, obliterate -y": Kind.DESTROY,
            f"submit|populate|passwd, unlock -f, {_P4_TABLES} -i, configure set|unset": Kind.REMOTE_CHANGE,
            "admin stop|restart|resetpassword": Kind.REMOTE_CHANGE,
            "tickets, login -p": Kind.SECRET,
            "delete|obliterate": Kind.RUN,
        },
        value_options="-c -p -u -P -H -C -x -z",
        dry_run="-n",
    ),
    "p4d": cli({"-jr|-jrF|-xu|-xx": Kind.DESTROY}, bundles=False),
    # CVS and its forerunners
    "cvs": _cvs,
    "rcs": cli({"-o*": loses}, otherwise=Kind.RUN),
    "sccs": cli({"rmdel|unedit|unget|fix|comb": loses}, otherwise=Kind.RUN),
    # Team Foundation, Plastic SCM, ClearCase and AccuRev
    "tfpt": mostly_unlisted({"scorch|treeclean": with_flag("/preview", Kind.READ, loses)}),
    "cm": mostly_unlisted({"undo|undocheckout|unco|undochange|unc": loses, "checkin|ci": Kind.REMOTE_CHANGE}),
    "cleartool": mostly_unlisted(
        {"rm*": Kind.DESTROY, "uncheckout|unco -rm": loses, "checkin|ci": Kind.REMOTE_CHANGE}, bundles=False
    ),
    "accurev": mostly_unlisted({"pop -O": loses, "defunct|rmws|rmtag": Kind.REMOTE_CHANGE}),
}
