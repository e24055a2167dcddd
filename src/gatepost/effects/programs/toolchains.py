"""Managers of dependencies, tool versions and build output. What they remove can be fetched or built."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Program
from gatepost.effects.programs.unlisted import mostly_unlisted
from gatepost.effects.programs.verbs import cli, with_flag

_TIDIES = "remove|rm|uninstall|clean|clear|purge|prune|unlink|kill|shutdown"
_MANAGERS = """fvm ghcup juliaup tfenv tgenv tenv tfswitch plenv phpenv swiftenv swiftly nodebrew nvs rvm
    elan choosenim rig roswell jabba xcodes aqua proto vfox spack vcpkg xmake xrepo gleam paket nimble dub
    shards rebar3 spago elm-json haxelib cpanm carton carthage mint tuist melos bower jspm rush moon
    buck buck2 pants plz earthly docusaurus gatsby hexo jekyll lefthook husky overcommit prek
    cordova phonegap ionic tns nativescript pio platformio arduino-cli"""
_PUBLISHES = {"publish|unpublish": Kind.PUBLISH, "implode": Kind.DESTROY}

PROGRAMS: dict[str, Program] = {
    _MANAGERS: mostly_unlisted(
        {
            _TIDIES: Kind.RUN,
            f"plugin|plugins|platform|pkg|lib|core|env|cache|toolchain|hooks {_TIDIES}": Kind.RUN,
            **_PUBLISHES,
        }
    ),
    "sdkmanager": cli(otherwise=Kind.RUN),
    "i18n-tasks": mostly_unlisted({"remove-unused|rm": Kind.RUN}),
    "grype": mostly_unlisted({"db": Kind.RUN}),
    "meteor": mostly_unlisted({"remove|remove-platform": Kind.RUN}),
    "meltano": mostly_unlisted({"remove": Kind.RUN}),
    "forge": mostly_unlisted({"remove|rm": Kind.RUN, "script|create": with_flag("--broadcast", Kind.DEPLOY)}),
    "dlt": cli(),  # its name is no abbreviation of "delete"
}
