"""Managers of dependencies, tool versions and build output. What they remove can be fetched or built."""

from __future__ import annotations

from collections.abc import Mapping

from gatepost.core.action import Kind
from gatepost.effects.catalog.packages.other_languages import (
    DELETES_AN_INSTALLATION,
    after_dashes,
    runs_a_task,
    sets_up_the_shell,
)
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.runners import launches, manager, with_runners
from gatepost.effects.handlers.builders.verbs import Meaning, cli, starts
from gatepost.effects.handlers.general.unlisted import mostly_unlisted
from gatepost.effects.handlers.recipes.mise import read_mise
from gatepost.effects.handlers.recipes.session import with_recipes

_TIDIES = """remove rm del uninstall clean cleanup clear purge prune gc unlink disable deactivate kill killall
    shutdown"""
_PARTS = """plugin plugins platform platforms pkg package lib core env venv cache toolchain hooks module
    modules dep deps dependencies source sources repository remote config alias daemon extension driver"""
_VERSION_MANAGERS = """ghcup juliaup tfenv tgenv tenv tfswitch swiftly nodebrew nvs frum
    elan choosenim rig roswell jabba xcodes aqua proto vfox n bob gvm goup kerl kiex perlbrew phpbrew
    zvm zigup aftman rokit eim emsdk espup dvm bvm solc-select svm foundryup pkgx"""
_PACKAGE_MANAGERS = """spack vcpkg xmake xrepo nimble dub shards spago elm-json cpan cpm carton carthage
    mint tuist melos bower jspm buck buck2 pants plz scarb forc alr raco zef pecl pear phive pie cs
    coursier jbang wapm bpkg basher gup circup nrm yrm esy lake wally trex vpm
    vf pew rugby mops jpm akku cask eldev mpm dune libman
    v kas catkin colcon appium skills"""
_MISE_COMMANDS = """install i use u ls list ls-remote upgrade up trust tasks task doctor config settings set
    fmt generate plugins outdated where which version reshim current lock latest search registry help sync"""
_HOOK_MANAGERS = "lefthook husky overcommit prek simple-git-hooks"


def tidies(verbs: Mapping[str, Meaning] | None = None, value_options: str = "") -> Program:
    """A tool whose `remove` and its like take away only what it installed. `verbs` are its other ways."""
    parts, removes = "|".join(_PARTS.split()), "|".join(_TIDIES.split())
    common: dict[str, Meaning] = {
        f"{removes}, {parts} {removes}|delete|reset": Kind.RUN,
        "publish|unpublish": Kind.PUBLISH,
        "implode": Kind.DESTROY,
    }
    return mostly_unlisted({**common, **(verbs or {})}, value_options=value_options)


def _mise_task(call: Call, rest: list[str]) -> str | None:
    return with_recipes(lambda recipes: read_mise(recipes, rest), lambda call: runs_a_task(call, rest))(call)


def _mise_word(call: Call, rest: list[str]) -> str | None:
    """A word that is none of its own commands is a task's name."""
    word = "".join(Options(rest, "-C --cd -E").operands[:1])
    if word and word not in _MISE_COMMANDS.split():
        return _mise_task(call, rest)
    runs_a_task(call, rest)
    return None


_HEX: dict[str, Meaning] = {
    "hex publish|cut": Kind.PUBLISH,
    "hex retire|revert, hex owner add|remove|transfer": Kind.REMOTE_CHANGE,
}

PROGRAMS: dict[str, Program] = {
    # Tool versions
    _VERSION_MANAGERS: tidies({"rollback|erase|delete": Kind.RUN}),
    "rvm": tidies({"gemset": Kind.RUN}),
    "fvm": tidies({"destroy": Kind.RUN, "flutter|dart": starts("flutter")}),
    "rustup": with_runners({"run": launches(skip=1)}, manager({"self uninstall": DELETES_AN_INSTALLATION})),
    "mise rtx": with_runners(
        {"exec|x": after_dashes, "run|r|tasks run|watch": _mise_task},
        cli(
            {
                "activate|env|hook-env|completion": sets_up_the_shell,
                "implode": DELETES_AN_INSTALLATION,
                "uninstall|remove|rm|prune|cache|unset|unuse": Kind.RUN,
            },
            otherwise=_mise_word,
        ),
        "-C --cd -E",
    ),
    "pyenv rbenv nodenv goenv jenv plenv phpenv swiftenv exenv luaenv asdf": with_runners(
        {"exec": launches()}, manager({"init|virtualenv-init": sets_up_the_shell})
    ),
    "fnm nvm volta sdk": with_runners(
        {"exec|run": after_dashes}, manager({"env|completions": sets_up_the_shell})
    ),
    "direnv": with_runners({"exec": launches(skip=1)}, manager({"hook|export": sets_up_the_shell})),
    "module": tidies(),  # environment modules
    "sdkmanager": cli(otherwise=Kind.RUN),
    # Dependencies
    f"{_PACKAGE_MANAGERS} {_HOOK_MANAGERS}": tidies(),
    "gleam rebar3": tidies(_HEX),
    "tlmgr": tidies({"remove|uninstall --all": DELETES_AN_INSTALLATION, "restore|backup|conf": Kind.RUN}),
    "cpanm": cli(otherwise=Kind.RUN),
    "haxelib": tidies({"submit": Kind.PUBLISH}),
    "paket": tidies({"push": Kind.PUBLISH}),
    "buf": tidies({"push": Kind.PUBLISH}),
    "rush": tidies({"deploy|init-deploy": Kind.RUN}),  # these copy projects to a folder
    "yalc": cli(otherwise=Kind.RUN),  # its registry is a folder
    # Build systems
    "moon": tidies({"run": runs_a_task, "teardown, docker prune": Kind.RUN}),
    "earthly": tidies({"--push": Kind.PUBLISH}),
    "nuke": mostly_unlisted({"compile|Compile|test|Test|clean|Clean|restore|Restore|pack|Pack": Kind.RUN}),
    # Scanners' databases and settings
    "grype": mostly_unlisted({"db": Kind.RUN}),
    "trunk": mostly_unlisted({"check|actions|tools|daemon|cache|clean": Kind.RUN}),
    "i18n-tasks": mostly_unlisted({"remove-unused|rm": Kind.RUN}),
}
