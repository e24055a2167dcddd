"""The cheaper spellings must mean what the standard ones do: stored hashes depend on it."""

from __future__ import annotations

import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gatepost.core.lean import NamedTuple, cached_property, json_writer

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


class Point(NamedTuple):
    x: int
    y: int = 2


@pytest.mark.parametrize("settings", [{"sort_keys": True}, {"ensure_ascii": False, "separators": (",", ":")}])
@given(value=VALUES)
def test_json_is_written_as_the_standard_library_writes_it(settings, value):
    assert json_writer(default=repr, **settings)(value) == json.dumps(value, default=repr, **settings)


def test_a_record_takes_its_fields_as_a_named_tuple_does():
    assert Point(1) == Point(y=2, x=1) == Point(1, 3)._replace(y=2) == (1, 2)
    assert pickle.loads(pickle.dumps(Point(1, 3))).y == 3
    for wrong in (Point, lambda: Point(1, 2, 3), lambda: Point(1, z=2)):
        with pytest.raises(TypeError, match="Point"):
            wrong()


def test_a_cached_property_is_computed_once_for_each_instance():
    class Box:
        @cached_property
        def contents(self):
            return object()

    one, other = Box(), Box()
    assert one.contents is one.contents is not other.contents
