"""Dotfile managers and folder synchronisers, which replace files that the command does not name."""

from __future__ import annotations

import posixpath

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import does, does_with
from gatepost.effects.handlers.builders.transfers import transfer
from gatepost.effects.handlers.builders.verbs import cli, service, with_flag

_REPLACES = (Kind.SYSTEM, "replace or remove files in the user's home")
_SYNCS = (Kind.REMOTE_CHANGE, "copy changes and deletions between two places")
_GIT_CHANGES = "checkout|restore|reset|clean|rm|pull|merge|rebase|switch"
_PUSH = with_flag("-f --force --force-with-lease --delete --mirror", Kind.FORCE_PUSH)


def _stow(call: Call) -> None:
    """It links into the parent of its folder, unless it is told where."""
    options = Options(call.arguments, "-d -t --dir --target --ignore --defer --override")
    if options.operands and not options.has("-n --no --simulate"):
        parent = posixpath.join(options.value("-d --dir", "."), "..")
        call.affect(Kind.WRITE, call.with_home(options.value("-t --target", parent)))


def _fpsync(call: Call) -> str | None:
    options = Options(call.arguments, "-n -f -s -w -d -t -o -O -m -M -T -r")
    return transfer(call, options.operands, merges=True, mirrors=options.has("-E"))


PROGRAMS: dict[str, Program] = {
    # Dotfiles
    "stow xstow": _stow,
    "chezmoi": cli(
        {
            "apply|update|merge|merge-all, init|edit -a|--apply|--one-shot": _REPLACES,
            "update --apply=false, * -n": Kind.RUN,
            "forget|unmanage": Kind.DESTROY,
            "decrypt, secret keyring get": Kind.SECRET,
        },
        value_options="-S -D -c --source --destination --config",
    ),
    "yadm": cli(
        {
            f"{_GIT_CHANGES}|clone|decrypt|bootstrap|alt, stash": _REPLACES,
            "stash list|show, checkout -b, rm --cached": Kind.RUN,
            "push": _PUSH,
            "git-crypt export-key, transcrypt -d|--display": Kind.SECRET,
        }
    ),
    "vcsh": cli(
        {
            f"clone|pull, * {_GIT_CHANGES}": _REPLACES,
            "push, * push": _PUSH,
        }
    ),
    "homeshick homesick": cli({"link|symlink|unlink|pull|track": _REPLACES}, dry_run="-p"),
    "dotdrop": cli({"install|uninstall": _REPLACES}, dry_run="-d"),
    "dotter": cli({"init|gen-completions": Kind.RUN}, dry_run="-d", otherwise=_REPLACES),
    "dotbot rcup rcdn mkrc": does(*_REPLACES, unless="-h -V -g --dry-run"),
    "tuckr": cli({"add|set|rm|unset": _REPLACES}, dry_run="-n"),
    "mackup": cli({"backup|restore|uninstall|link": _REPLACES}, dry_run="-n"),
    "konsave": cli({"-a|--apply": _REPLACES, "-r|-w": Kind.DESTROY}),
    # Synchronisers
    "unison": does_with("-auto -batch -silent -force -prefer -repeat", *_SYNCS),
    "fpsync": _fpsync,
    "lsyncd osync.sh csync2 FreeFileSync nextcloudcmd owncloudcmd": does(*_SYNCS, unless="-h -v -T --dry"),
    "syncthing": cli({"--reset-database|-reset-database": Kind.DESTROY}),
    "onedrive": service(
        {"-s|--sync|--synchronize|-m|--monitor|--resync": _SYNCS, "--remove-directory": Kind.DESTROY}
    ),
    "maestral dropbox": service({"start|stop|pause|resume|autostart": Kind.RUN, "exclude add": Kind.DESTROY}),
}
