"""What the shared suite needs from a framework. To add one, write a `Driver` and name it in `conftest.py`."""

import os
from pathlib import Path
from typing import Any, NamedTuple, Protocol

SESSION = "support-42"


class Till:
    """Payments are lines in a file, so that they count across processes."""

    def __init__(self, folder):
        self.folder = Path(folder)

    def pay(self, amount):
        with open(self.folder / "paid", "a") as paid:
            paid.write(f"{amount}\n")
        if (fuse := self.folder / "crash").exists():
            fuse.unlink()
            os._exit(1)
        return f"paid {amount}"

    def crash_after_next_payment(self):
        (self.folder / "crash").touch()

    @property
    def payments(self):
        paid = self.folder / "paid"
        return [int(line) for line in paid.read_text().split()] if paid.exists() else []


class Stop(NamedTuple):
    """Where a run stopped."""

    pause: Any  # all that is needed to resume it, picklable; None if the run ended
    told: list[str]  # the tool results that the model has seen


class Driver(Protocol):
    """An agent behind the gate, whose tool `payment_refund(amount)` calls `till.pay`.

    Its scripted model asks for a refund of 10, `attempts` times in turn, each with a new call id.
    The suite calls `start` and `resume` in a new process each time, in the throw-away home's project.
    """

    def __init__(self, till: Till, attempts: int = 1) -> None: ...

    def start(self) -> Stop: ...

    def resume(self, pause: Any, approved: bool) -> Stop:
        """Answers in the framework's own way."""

    def with_amount(self, pause: Any, amount: int) -> Any:
        """The pause, as if somebody had edited the amount where it is stored."""
