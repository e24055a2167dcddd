"""Graphical editors, shell helpers, and the managers of their plugins."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.catalog.development.toolchains import tidies
from gatepost.effects.catalog.packages.other_languages import sets_up_the_shell
from gatepost.effects.engine.call import Program
from gatepost.effects.handlers.builders.verbs import cli
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

PROGRAMS: dict[str, Program] = {
    # Editors. Their operands are files to open and extensions to install.
    "code code-insiders codium cursor windsurf subl": cli(
        {
            "tunnel": (Kind.SYSTEM, "open this machine to remote editors"),
            "tunnel status": Kind.READ,
            "*": Kind.RUN,
        },
        otherwise=Kind.RUN,
    ),
    "apm ppm doom": tidies(),
    # The shell's plugins
    "fisher omf zinit zplug zimfw antidote antibody antigen sheldon zgenom bash-it": tidies(
        {"delete|reset": Kind.RUN}
    ),
    "omz": mostly_unlisted({"plugin|theme": Kind.RUN}),
    "dircolors lesspipe starship zoxide register-python-argcomplete": lambda call: "",
    "oh-my-posh mcfly navi": mostly_unlisted({"init|widget": sets_up_the_shell, "cache|disable": Kind.RUN}),
    "wd fasd zshz": cli(otherwise=Kind.RUN),
}
