"""The supervisor's line to its judge. If the judge dies, another is asked the same questions."""

from __future__ import annotations

import _socket

from gatepost.core import frames

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

NO_JUDGE = "gatepost: refused, because the gate cannot start. Tell the user to run `gatepost doctor`."
TERMS = "terms"  # in place of a number, on what the judge sends unasked
_MOST_TRIES = 3  # in a row, with no answer in between


class NoJudge(Exception):
    pass


class Link:
    """Each message is a tuple. A question begins with a number, and so does its answer."""

    def __init__(self, connect: Callable[[], _socket.socket], greeting: tuple[object, ...]) -> None:
        self.open_questions: dict[int, tuple[Any, ...]] = {}
        self.greeting = greeting  # the first question to every judge, numbered 0
        self._connect, self._tries = connect, 0
        self._begin()

    def ask(self, question: tuple[Any, ...]) -> None:
        self.open_questions[question[0]] = question
        self._send(question)

    def receive(self) -> tuple[Any, ...] | None:
        """None if the judge had to be replaced. Raises NoJudge."""
        try:
            answer = frames.receive(self.socket)
        except OSError:
            answer = None
        if isinstance(answer, tuple):
            self._tries = self._tries if answer[0] in (0, TERMS) else 0
            return answer
        self.socket.close()
        self._begin()
        return None

    def wait(self, number: int) -> tuple[Any, ...]:
        """For the answer to one question, while no other is open. Raises NoJudge."""
        while not (answer := self.receive()) or answer[0] != number:
            pass
        self.open_questions.pop(number, None)
        return answer[1:]

    def _begin(self) -> None:
        self._tries += 1
        if self._tries > _MOST_TRIES:
            raise NoJudge
        try:
            self.socket = self._connect()
        except OSError as error:
            raise NoJudge from error
        for question in (self.greeting, *self.open_questions.values()):
            self._send(question)

    def _send(self, question: tuple[object, ...]) -> None:
        try:
            frames.send(self.socket, question)
        except OSError:  # `receive` finds that out too
            return
