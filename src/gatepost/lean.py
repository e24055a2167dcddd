"""Cheaper spellings of standard names, for code that every hook process imports.

`typing` and `hashlib` are slow to import, and `namedtuple` compiles source code for each class.
Together they would add about a third to a hook's CPU time.
"""

import json
import sys

__all__ = ["NamedTuple", "digest_of", "find_installed_packages", "sha256"]

_CANONICAL = json.JSONEncoder(sort_keys=True, default=repr)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hashlib import sha256
    from typing import NamedTuple
else:
    from operator import itemgetter

    try:
        sha256 = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
    except ImportError:
        from hashlib import sha256

    _new = tuple.__new__

    class _Record(tuple):
        __slots__ = ()

        def __new__(cls, *values, **named):
            rest = cls._rest_after.get(len(values))
            if named or rest is None:
                return _new(cls, cls._complete(values, named))
            return _new(cls, values + rest)

        @classmethod
        def _complete(cls, values, named):
            rest, given = cls._fields[len(values) :], {**cls._field_defaults, **named}
            if len(values) > len(cls._fields) or named.keys() - rest or not given.keys() >= set(rest):
                raise TypeError(f"{cls.__name__} takes {', '.join(cls._fields)}")
            return (*values, *map(given.get, rest))

        @classmethod
        def _make(cls, values):
            return cls(*values)

        def _replace(self, **changes):
            changed = _new(type(self), map(changes.pop, self._fields, self))
            if changes:
                raise ValueError(f"{type(self).__name__} has no {', '.join(changes)}")
            return changed

        def _asdict(self):
            return dict(zip(self._fields, self, strict=True))

        def __getnewargs__(self):
            return tuple(self)

        def __repr__(self):
            return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in self._asdict().items())})"

    class _BuildsRecord(type):
        def __new__(cls, name, bases, body):
            if not bases:
                return super().__new__(cls, name, bases, body)
            fields = tuple(body["__annotations__"])
            defaults = {field: body[field] for field in fields if field in body}
            body |= {field: property(itemgetter(n)) for n, field in enumerate(fields)}
            body |= {"__slots__": (), "__match_args__": fields, "_fields": fields}
            last, required = tuple(defaults.values()), len(fields) - len(defaults)
            rest_after = {required + n: last[n:] for n in range(len(last) + 1)}
            body |= {"_field_defaults": defaults, "_rest_after": rest_after}
            return type(name, (_Record,), body)

    class NamedTuple(metaclass=_BuildsRecord):
        """`typing.NamedTuple`, for modules that use `from __future__ import annotations`."""


def digest_of(value: object) -> str:
    """Of a JSON value."""
    return sha256(_CANONICAL.encode(value).encode()).hexdigest()


def find_installed_packages() -> None:
    """A hook starts without `site`. Call this before importing a library."""
    if "site" not in sys.modules:
        import site

        site.main()
