"""Cheaper spellings of standard names, for code that every hook process imports.

`typing` and `hashlib` are slow to import, and `namedtuple` compiles source code for each class.
Together they would add about a third to a hook's CPU time. In Python 3.11, `cached_property` takes a lock
that all instances share.
"""

from __future__ import annotations

import json
import sys

__all__ = ["NamedTuple", "cached_property", "digest_of", "find_installed_packages", "json_writer", "sha256"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from functools import cached_property
    from hashlib import sha256
    from typing import Any, NamedTuple
else:
    from collections import _tuplegetter
    from functools import cache

    try:
        sha256 = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
    except ImportError:
        from hashlib import sha256

    _new = tuple.__new__

    class cached_property:
        def __init__(self, compute):
            self._compute, self.__doc__ = compute, compute.__doc__

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            value = instance.__dict__[self._compute.__name__] = self._compute(instance)
            return value

    @cache
    def _constructor_for(size):
        """Compiled once for each number of fields. Each class then puts in its own names."""
        names = "".join(f"a{n}, " for n in range(size))
        return eval(f"lambda _cls, {names}: _new(_cls, ({names}))")

    def _constructor(name, fields, defaults):
        model = _constructor_for(len(fields))
        code = model.__code__.replace(co_varnames=("_cls", *fields), co_qualname=name)
        return type(model)(code, globals(), "__new__", defaults)

    class _Record(tuple):
        __slots__ = ()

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
            body |= {field: _tuplegetter(n, None) for n, field in enumerate(fields)}
            body |= {
                "__slots__": (),
                "__match_args__": fields,
                "_fields": fields,
                "_field_defaults": defaults,
            }
            body["__new__"] = _constructor(name, fields, tuple(defaults.values()))
            return type(name, (_Record,), body)

    class NamedTuple(metaclass=_BuildsRecord):
        """`typing.NamedTuple`, for modules that use `from __future__ import annotations`."""


def json_writer(**settings: Any) -> Callable[[object], str]:
    """`JSONEncoder(**settings).encode`, which spends more on setting itself up than on a small value."""
    slow = json.JSONEncoder(**settings)
    if (make := vars(json.encoder).get("c_make_encoder")) is None:
        return slow.encode
    quote = json.encoder.encode_basestring_ascii if slow.ensure_ascii else json.encoder.encode_basestring
    separators = (slow.key_separator, slow.item_separator)
    pieces = make(None, slow.default, quote, None, *separators, slow.sort_keys, slow.skipkeys, slow.allow_nan)
    return lambda value: "".join(pieces(value, 0))


_canonical = json_writer(sort_keys=True, default=repr)


def digest_of(value: object) -> str:
    """Of a JSON value."""
    return sha256(_canonical(value).encode()).hexdigest()


def find_installed_packages() -> None:
    """A hook starts without `site`. Call this before importing a library."""
    if "site" not in sys.modules:
        import site

        site.main()
