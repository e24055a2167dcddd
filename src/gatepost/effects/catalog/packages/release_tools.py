"""Release tools, which tag, push and upload in one go."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.handlers.builders.entries import asks_for_help, does
from gatepost.effects.handlers.builders.verbs import cli, note, with_flag
from gatepost.effects.handlers.general.reading import read_generally
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

_FASTLANE_UPLOADS = frozenset("deliver pilot supply release beta".split())
_unless_a_snapshot = with_flag(
    "--snapshot --skip=publish --skip-publish -v --version", Kind.RUN, Kind.PUBLISH
)


def _fastlane(call: Call) -> None:
    if asks_for_help(call) or _FASTLANE_UPLOADS.isdisjoint(call.arguments[:2]):
        read_generally(call, call.arguments)
    else:
        note(call, Kind.PUBLISH)


PROGRAMS: dict[str, Program] = {
    # With no subcommand, these release.
    "np release-it": does(Kind.PUBLISH, unless="--dry-run -d --preview --release-version --changelog -h"),
    "gh-pages": does(Kind.PUBLISH, unless="--dry-run -n --no-push"),
    "semantic-release": does(Kind.PUBLISH, unless="--dry-run -d --noop --print changelog generate-config"),
    "goreleaser": cli(
        {"release|publish|announce|continue": _unless_a_snapshot, "*": Kind.RUN}, otherwise=_unless_a_snapshot
    ),
    "fullrelease cpan-upload ghr aurpublish clean-publish ngh angular-cli-ghpages": cli(
        {"--version": Kind.READ}, otherwise=Kind.PUBLISH
    ),
    "bumpp": cli({"--no-push": Kind.RUN}, otherwise=Kind.PUBLISH),
    # With one
    "changeset jsr vsce ovsx": cli(
        {"publish": Kind.PUBLISH, "unpublish|delete-publisher": Kind.DESTROY}, otherwise=Kind.RUN
    ),
    "release-plz knope pdk dzil minil milla github-release shipjs": mostly_unlisted(
        {"release|trigger": Kind.PUBLISH}
    ),
    "jreleaser": mostly_unlisted({"release|full-release": Kind.PUBLISH, "announce": Kind.MESSAGE}),
    "release-please": mostly_unlisted({"github-release|manifest-release": Kind.PUBLISH}),
    "auto": mostly_unlisted({"shipit|release|canary|next|latest": Kind.PUBLISH}, dry_run="-d"),
    "changelogen": cli({"--push|--publish, gh release": Kind.PUBLISH}, otherwise=Kind.RUN),
    "tbump": cli({"--no-push|--only-patch, current-version|init": Kind.RUN}, otherwise=Kind.PUBLISH),
    "cr": mostly_unlisted({"index --push": Kind.PUBLISH}),
    # Documentation sites
    "ghp-import": cli({"-p|--push": Kind.PUBLISH}, otherwise=Kind.RUN),
    "mike": cli({"-p|--push": Kind.PUBLISH}, otherwise=Kind.RUN),  # else it only commits
    # Stores
    "electron-builder": cli(
        {"--publish|-p": Kind.PUBLISH, "--publish=never|-p=never --publish|-p": Kind.RUN}
    ),
    "appcenter": mostly_unlisted({"distribute release, codepush release*|patch": Kind.PUBLISH}),
    "code-push": mostly_unlisted({"release*|patch": Kind.DEPLOY}),
    "shorebird": mostly_unlisted({"release|patch": Kind.DEPLOY}),
    "fastlane": _fastlane,
    "web-ext": mostly_unlisted({"sign": Kind.PUBLISH}),
    "chrome-webstore-upload": cli(otherwise=Kind.PUBLISH),
    "wingetcreate komac": mostly_unlisted({"submit, -s|--submit": Kind.PUBLISH}),
    "steamcmd": cli({"... +run_app_build*": Kind.PUBLISH}, otherwise=Kind.RUN),
    # Distributions' build services
    "koji copr-cli fedpkg bodhi": mostly_unlisted(
        {"build|chain-build|tag-build|untag-build|new-sources, updates new|request": Kind.PUBLISH}
    ),
    "osc": mostly_unlisted({"commit|ci|submitrequest|sr|rdelete|wipebinaries": Kind.REMOTE_CHANGE}),
    "pkgctl": mostly_unlisted({"release, db update|move": Kind.PUBLISH}),
}
