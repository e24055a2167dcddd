"""A task that cannot be read is judged by its name: `db:drop`, `deploy-prod`, `publishToSonatype`."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.endpoints import is_aimed_at_a_live_system
from gatepost.effects.engine.vocabulary import kind_of, words_of
from gatepost.effects.handlers.databases import check_migration
from gatepost.effects.shell.values import show

_DATABASES = frozenset(
    "db database migrate migration migrations schema ecto flyway liquibase prisma alembic doctrine".split()
)
_LOSES_DATA = frozenset(
    """drop reset rollback down downgrade fresh refresh redo undo revert wipe purge truncate replant clean
    flush load restore recreate nuke destroy prev""".split()
)
_MIGRATES = frozenset("migrate up upgrade update push seed run setup deploy".split())
_ONLY_LOOKS = frozenset("status sql check generate gen make create new dump list validate info".split())
_REBUILDABLE = frozenset(
    """cache caches tmp temp log logs build dist pyc pycache assets deps modules coverage venv unused imports
    artifacts generated snapshots compiled config view route optimize local css hooks output outputs
    binaries objects dependencies whitespace gems pods""".split()
)
_CHECKS = frozenset("test tests spec lint check verify validate assemble compile format fmt".split())
_REHEARSALS = frozenset("dry check status plan diff".split())
_ARTIFACTS = frozenset(
    """docker image images gem nuget pypi testpypi registry archives jib bintray artifactory distribution
    testflight chart ecr""".split()
)
_RELEASES_TO = frozenset("ci sonatype sona nexus github gh npm pypi and full".split())
_PREPARES = _ONLY_LOOKS | _REBUILDABLE | frozenset("notes clean version versions changelog".split())
_APPLIES = frozenset("apply rollout upgrade uninstall".split())
_OPERATES = frozenset("restart stop down scale sync push seed".split())
_PUBLISHING_NAMES = frozenset("upload jib pypi ship".split())
_KEPT = frozenset("volume volumes backup backups".split())
_PRODUCTION = frozenset({"prod", "production"})
_INFRASTRUCTURE = _PRODUCTION | frozenset("tf terraform infra k8s helm".split())
_ASKING = (Kind.DESTROY, Kind.PUBLISH, Kind.DEPLOY, Kind.MESSAGE)


def read_task(call: Call, name: str) -> None:
    words = words_of(name.partition("[")[0])
    kind = _kind_of_task(call, words)
    if kind is Kind.RUN and _is_a_migration(set(words)):
        check_migration(call)
    call.add(kind, call.name if kind is Kind.RUN else f"{call.name} {show(name)}")


def is_a_module(name: str) -> bool:
    """Whether the next word completes the task's name, as in `just db reset`."""
    return name in _DATABASES or name in _INFRASTRUCTURE


def migrates(call: Call, rest: list[str]) -> None:
    """Going forward is routine in development."""
    kind = Kind.DATABASE if is_aimed_at_a_live_system(call) else Kind.RUN
    check_migration(call)
    if not any(effect.kind is Kind.DATABASE for effect in call.effects):
        call.add(kind, show(" ".join((call.name, *call.arguments))))


def _is_a_migration(named: set[str]) -> bool:
    return bool(
        named & _DATABASES and named & (_MIGRATES | _LOSES_DATA) and not named & (_ONLY_LOOKS | _REBUILDABLE)
    )


def _kind_of_task(call: Call, words: list[str]) -> Kind:
    named = set(words)
    if not words or words[0] in _CHECKS or named & _REHEARSALS or (named & _DATABASES and "test" in named):
        return Kind.RUN
    if named & _DATABASES and not named & {"cache", "build"}:
        goes_live = named & _MIGRATES and (named & _INFRASTRUCTURE or is_aimed_at_a_live_system(call))
        is_risky = (named & _LOSES_DATA or goes_live) and not named & _ONLY_LOOKS
        return Kind.DATABASE if is_risky or kind_of(words) is Kind.DESTROY else Kind.RUN
    if _publishes(words):
        return Kind.PUBLISH
    if (named & _APPLIES and named & _INFRASTRUCTURE) or (named & _OPERATES and named & _PRODUCTION):
        return Kind.DEPLOY
    if named & _KEPT and named & {"clean", "restore", "down"}:
        return Kind.DESTROY
    kind = kind_of(words)
    is_harmless = "local" in named or (kind is Kind.DESTROY and named & _REBUILDABLE) or words == ["clobber"]
    return kind if kind and kind in _ASKING and not is_harmless else Kind.RUN


def _publishes(words: list[str]) -> bool:
    named = set(words)
    is_a_release = words[0] == "release" or ("release" in named and bool(named & _RELEASES_TO))
    sends = bool(named & {"push", "upload"} and named & _ARTIFACTS)
    return (is_a_release and not named & _PREPARES) or sends or "-".join(words) in _PUBLISHING_NAMES
