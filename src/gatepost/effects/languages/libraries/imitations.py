"""Whether a call goes to an imitation of a service, or to a database in memory, where it loses nothing."""

from __future__ import annotations

import re

from gatepost.effects.engine.vocabulary import words_of
from gatepost.effects.languages.libraries.packages import Role, is_a_wrapped_client, package_of, role_of
from gatepost.effects.languages.use import Use
from gatepost.effects.languages.values import Route, Symbol, Value, contents, leaves, options
from gatepost.effects.shell.values import show

# What these make is an imitation, or the address of a throw-away server.
_IMITATIONS = frozenset("fakeredis mongomock ioredis-mock testcontainers mongodb-memory-server".split())
_IN_MEMORY = r"sqlite://|(.*/|sqlite:)?:memory:"
_ADDRESS = r"\w[\w+]*://\S*"
_THROW_AWAY_HOST = r"([\w+]+://([^/@]*@)?)?\W?(testcontainers|mongodb-memory-server)\."
# The last word in the name of a connection or an address, as opposed to data that was read through one.
_CONNECTIONS = frozenset(
    "redis valkey mock client connect connection conn pool engine database db url uri host ip".split()
)
_BEHIND_MOTO = frozenset("boto3 botocore awswrangler".split())
_AWS_CLIENTS = frozenset("s3 dynamodb sqs".split())
_DEFAULT_CONNECTIONS = ("mongoose.connect", "mongoengine.connect")
_OPENS_A_DATABASE = ("create_engine", "create_async_engine", "Sequelize", "knex")
_PATCHES = ("unittest.mock.patch", "mock.patch")


class Imitations:
    """What a program has put in place of real services, at the point that is being read."""

    def __init__(self) -> None:
        self.imported: set[str] = set()
        self.active: list[Symbol] = []  # mocks that were entered or started, and not yet left
        self.connected: set[str] = set()  # mappers whose default connection is to an imitation
        self.has_memory_settings = False

    def note_import(self, name: str) -> None:
        self.imported |= {package_of(name)} & {"moto", *_IMITATIONS}

    def leave(self, *mocks: Symbol) -> None:
        for mock in mocks:
            if mock in self.active:
                self.active.remove(mock)

    def follow(self, use: Use, symbol: Symbol) -> Route:
        """Where this call goes, and so the calls on its result. Notes what it switches on or off."""
        route = self._route(use, symbol)
        if use.method == "start":
            self.active += mocks_in(symbol.source)
        elif use.method in ("stop", "stopall"):
            self.leave(*(mocks_in(symbol.source) or self.active * (use.method == "stopall")))
        elif use.name in _DEFAULT_CONNECTIONS and not use.option("alias"):
            self.connected.discard(package_of(use.name))
            self.connected |= {package_of(use.name)} if route is Route.IMITATION else set()
        elif not self.has_memory_settings:
            self.has_memory_settings = _sets_memory_database(use)
        return route

    def excuses(self, use: Use, symbol: Symbol, route: Route) -> bool:
        if route is Route.IMITATION or route is Route.ELSEWHERE:
            return route is Route.IMITATION
        return package_of(use.name) in self.connected or any(
            _is_intercepted(mock, use, symbol) for mock in self.active
        )

    def holds_the_models(self, use: Use, route: Route) -> bool:
        """Whether the project's own models, which name no connection, are kept in an imitation."""
        is_a_model = route is Route.DEFAULT and not role_of(use.name) and not is_a_wrapped_client(use.name)
        is_set_up = self.has_memory_settings or bool(self.connected)
        return is_set_up and is_a_model and not use.method.lower().startswith("flush")

    def _route(self, use: Use, symbol: Symbol) -> Route:
        package, role = package_of(use.name), role_of(use.name)
        if package in _IMITATIONS or any(_is_replaced(mock, use) for mock in self.active):
            return Route.IMITATION
        if package in _BEHIND_MOTO and "moto" not in self.imported:
            return Route.ELSEWHERE  # moto hooks only into the clients that are made after its import
        given = _routes_given(use)
        is_a_client = role is not None and symbol.route is not None
        if is_a_client and use.method not in ("connect", "client", "resource", "create_client"):
            return symbol.route or Route.DEFAULT  # its arguments are data
        if given:
            return Route.IMITATION if given == {Route.IMITATION} else Route.ELSEWHERE
        if role in (None, Role.STORE, Role.SQL_FILE) and any(map(_is_in_memory, use.strings)):
            return Route.IMITATION
        has_an_address = use.method in _OPENS_A_DATABASE or use.option("endpoint_url")
        return Route.ELSEWHERE if has_an_address else symbol.route or Route.DEFAULT


def mocks_in(value: Value) -> list[Symbol]:
    """The value, if it surely is something that replaces a service while it is active."""
    if not isinstance(value, Symbol):
        return []
    # Texts among the settings of these can name what is let through.
    is_moto = value.name.startswith("moto.mock_") and not contents(value)
    is_mongomock = value.name == "mongomock.patch" and "pymongo" not in contents(value).split()
    is_patch = value.name in _PATCHES and value.route is Route.IMITATION
    return [value] if is_moto or is_mongomock or is_patch else []


def _is_replaced(mock: Symbol, use: Use) -> bool:
    """Whether the mock has put an imitation in the place of this constructor."""
    if mock.name == "mongomock.patch":
        return use.name == "pymongo.MongoClient"
    return mock.name in _PATCHES and use.name == contents(mock).partition(" ")[0]


def _is_intercepted(mock: Symbol, use: Use, client: Symbol) -> bool:
    """`mock_aws` imitates all of AWS, and the older `mock_s3` one service."""
    if not mock.name.startswith("moto."):
        return False
    owners = {part.lower().removesuffix("client").strip("_") for part in use.name.split(".")[:-1]}
    if package_of(use.name) not in _BEHIND_MOTO and (role_of(use.name) or _AWS_CLIENTS.isdisjoint(owners)):
        return False
    service = mock.name.removeprefix("moto.mock_")
    return service in ("aws", "all", *owners, *contents(client).split())


def _routes_given(use: Use) -> set[Route]:
    """Of the connections and addresses among the arguments."""
    found: set[Route] = set()
    for argument in [*use.arguments, *use.named.values()]:
        for value in argument.values() if isinstance(argument, dict) else [argument]:
            if any(routes := [_route_of(each) for each in options(value)]):
                found.update(route or Route.ELSEWHERE for route in routes)
    return found


def _route_of(value: Value) -> Route | None:
    if isinstance(value, Symbol) and not _CONNECTIONS.isdisjoint(words_of(value.name)[-1:]):
        is_imitation = value.route is Route.IMITATION or package_of(value.name) in _IMITATIONS
        return Route.IMITATION if is_imitation else Route.ELSEWHERE
    if not isinstance(value, str):
        return None
    if not value.isascii() and re.match(_THROW_AWAY_HOST, show(value)):
        return Route.IMITATION
    is_an_address = "://" in value and re.fullmatch(_ADDRESS, value) and not value.startswith("s3:")
    return Route.ELSEWHERE if is_an_address and not _is_in_memory(value) else None


def _is_in_memory(text: Value) -> bool:
    return isinstance(text, str) and text.endswith((":", "/")) and bool(re.fullmatch(_IN_MEMORY, text))


def _sets_memory_database(use: Use) -> bool:
    """Django's and Flask's settings have names in capitals."""
    holders = [use.named, *(each for each in use.arguments if isinstance(each, dict))]
    settings = [value for holder in holders for name, value in holder.items() if name.isupper()]
    texts = [leaf for leaf in leaves(settings) if isinstance(leaf, str)]
    names_a_server = any(re.search(r"postgres|mysql|mariadb|oracle|mssql", text) for text in texts)
    return any(map(_is_in_memory, texts)) and not names_a_server
