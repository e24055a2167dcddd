"""Which words of a command line are subcommands, in a program whose options we may not know."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from gatepost.effects.engine.vocabulary import (
    KIND_OF_WORD,
    RESOURCES,
    ROUTINE,
    STARTS_A_TITLE,
    TAKE_A_NAME,
    words_of,
)
from gatepost.effects.shell.values import unknown

_MOST_WORDS = 7
_HELP_AT_THE_END = (("-h",), ("-?",))
_DRY_RUNS = "--dry-run --dryrun -dry-run --dry --what-if --whatif --noop --no-op --simulate --pretend".split()
_SHELL_SETUP = frozenset("init hook shellenv completion completions shell-init activate".split())
_SHELLS = frozenset("bash zsh sh fish ksh posix".split())
_SWITCHES = frozenset(
    """-y -v -vv -q -f --yes --force --verbose --debug --quiet --silent --json --all --insecure --confirm
    --non-interactive --recursive --global --wait --color --sudo""".split()
)
_SWITCH_ENDINGS = tuple(
    "-yes -force -all -interactive -approve -confirm -confirmation -prompt -verify -insecure -verbose".split()
)
_VALUED = frozenset(
    """-m -e -k -t -n -o -p -c -s --name --label --tag --type --kind --filter --grep --match --query --mode
    --action --format --output --message --title --text --status --state --event --method --operation --verb
    --pattern --search --strategy --policy --rule --only --skip --exclude --include --command
    --task""".split()
)


def is_rehearsal(arguments: Sequence[str], dry_run: str = "") -> bool:
    """Help, or a real dry run. `--dry-run=false` is none."""
    own = arguments[: arguments.index("--")] if "--" in arguments else arguments
    if (
        "--help" in own
        or "-help" in own
        or tuple(own[-1:]) in _HELP_AT_THE_END
        or tuple(own[:1]) == ("help",)
    ):
        return True
    flags = _DRY_RUNS + dry_run.split()
    settings = [
        word.partition("=")[2] or "".join(own[n + 1 : n + 2])
        for n, word in enumerate(own)
        if word.partition("=")[0] in flags
    ]
    return (
        bool(settings)
        and settings[-1].lower() not in ("false", "none", "0", "no")
        and "--no-dry-run" not in own
    )


def subcommand_places(arguments: Sequence[str], value_options: str = "", switches: str = "") -> list[int]:
    """Where the words stand that are neither options nor their values."""
    valued, bare = value_options.split(), switches.split()
    places: list[int] = []
    previous = ""
    for place, word in enumerate(arguments):
        if word == "--" or len(places) == _MOST_WORDS:
            break
        if word[:1] == "-" and previous not in valued:
            previous = "" if "=" in word else word
            continue
        if not previous or (previous not in valued and _is_switch(previous, bare, arguments[place:], places)):
            places.append(place)
        previous = ""
    return places


def _is_switch(option: str, switches: list[str], following: Sequence[str], places: list[int]) -> bool:
    if option in switches or option in _SWITCHES or option.startswith("--no-"):
        return True
    if option.endswith(_SWITCH_ENDINGS):
        return True
    # `--unheard-of delete thing`: before any subcommand, a verb with an operand is the subcommand.
    has_operand = len(following) > 1 and following[1][:1] != "-" and following[1] not in KIND_OF_WORD
    return not places and option not in _VALUED and following[0] in KIND_OF_WORD and has_operand


def before_operands(words: Sequence[str]) -> Sequence[str]:
    """Up to the first name in several parts that is no subcommand, such as `remove-old-flags`."""
    for place, (before, word) in enumerate(pairwise(words), 1):
        parts = words_of(word)
        if len(parts) < 2 or not re.fullmatch(r"[\w-]+", word):
            continue
        nouns = {part.removesuffix("s") for part in parts}
        # A subcommand is short, as `delete-invoice` is, or names what it acts on, or has operands itself.
        is_a_title = len(parts) > 2 and nouns.isdisjoint(RESOURCES) and place == len(words) - 1
        if is_a_title or before in TAKE_A_NAME or parts[0] in STARTS_A_TITLE:
            return words[:place]
    return words


def required_places(arguments: Sequence[str], value_options: str = "", switches: str = "") -> list[int]:
    """As `subcommand_places`, for a program that needs a subcommand: `--ci destroy` has one after all."""
    if places := subcommand_places(arguments, value_options, switches):
        return places
    valued = _VALUED.union(value_options.split())
    for place, (option, word) in enumerate(pairwise(arguments), 1):
        if option not in valued and KIND_OF_WORD.get(word) not in (None, *ROUTINE):
            return [place]
    return []


def shell_setup(arguments: Sequence[str]) -> str | None:
    """What `tool init bash` prints. To `eval` it is the tool's own business, and anywhere else unknown."""
    if not arguments or arguments[0] not in _SHELL_SETUP:
        return None
    shells = [word.rpartition("=")[2].lstrip("-") for word in arguments[1:3] if word not in ("-s", "--shell")]
    is_for_a_shell = shells[0] in _SHELLS if shells else arguments[0] in ("shellenv", "completion")
    return f"# {unknown('its set-up for the shell')}" if is_for_a_shell else None
