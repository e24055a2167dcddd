"""From the JSON that an approver gives to the values that a tool gets."""

import dataclasses
import enum
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pydantic
import pytest

from gatepost.core.redact import redact_value
from gatepost.core.requests import Edit
from gatepost.frameworks.library.edits import applied
from gatepost.frameworks.library.values import identify
from gatepost.gate.approval.edits import BadEdit, edited


class Speed(enum.Enum):
    SLOW = "slow"
    FAST = "fast"


@dataclasses.dataclass(frozen=True)
class Line:
    price: Decimal


class Order(pydantic.BaseModel):
    total: Decimal
    code: pydantic.SecretStr


def edit(value, given):
    real = {"x": value, "db": (db := object())}
    shown = redact_value(identify(real, ["db"]).shown)
    result = applied(Edit("", "", shown, edited("refund", shown, {"x": given}), "", ""), real)
    assert result["db"] is db
    return result["x"]


@pytest.mark.parametrize(
    ("value", "given", "expected"),
    [
        (80.0, 20, 20.0),
        (Decimal("80.00"), 20, Decimal(20)),
        (Speed.SLOW, "fast", Speed.FAST),
        (Path("a"), "b", Path("b")),
        (datetime(2030, 1, 1, tzinfo=UTC), "2031-01-01T00:00:00Z", datetime(2031, 1, 1, tzinfo=UTC)),
        ((Line(Decimal(1)), Line(Decimal(2))), [{"price": "2"}], (Line(Decimal(2)),)),
        ([Decimal(1)], ["1", 5], [Decimal(1), Decimal(5)]),
        (None, "note", "note"),
        (
            {"n": 1, "password": "hunter2"},
            {"n": 2, "password": "[redacted]"},
            {"n": 2, "password": "hunter2"},
        ),
        (
            Order(total=9, code="hunter2"),
            {"total": "3", "code": "[redacted]"},
            Order(total=3, code="hunter2"),
        ),
    ],
)
def test_what_is_changed_keeps_its_type_and_the_rest_its_value(value, given, expected):
    result = edit(value, given)
    assert (result, repr(result)) == (expected, repr(expected))


@pytest.mark.parametrize(
    ("value", "given", "cause"),
    [
        (80, "20", "must be a number"),
        ("ada", None, "must be text"),
        (1, True, "must be a number"),
        ("deploy --password=hunter2 a", "deploy --password=[redacted] b", "holds a redacted value"),
        ({"password": "hunter2"}, {"password": "other"}, "holds a redacted value"),
        ([{"password": "a1"}, {"password": "b2"}], [{"password": "[redacted]"}], "holds a redacted value"),
        ("deploy", "deploy --password=hunter2", "holds a secret"),
        (Speed.SLOW, "warp", "is no Speed"),
        (Line(Decimal(1)), {"cost": "1"}, "is no Line"),
        (b"a", "b", "cannot be edited"),
    ],
)
def test_an_edit_is_refused_by_its_cause(value, given, cause):
    with pytest.raises(BadEdit, match=cause):
        edit(value, given)
