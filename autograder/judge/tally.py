"""Tells an answer from a non-answer, such as `pass` or `return 0`, that gets through a test by luck."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.judge.student import Handle


@dataclass(slots=True)
class Tally:
    """What the student's code gave in one test."""

    touched: bool = False  # the test used `student` at all
    real: bool = False  # something came back that is not None, zero or empty
    returned: bool = False  # something came back that is not None
    varies: bool = False
    requests: set[bytes] = field(default_factory=set)  # two of each are enough to tell
    replies: set[bytes] = field(default_factory=set)

    def add(self, request: bytes | None, reply: bytes, value: Any) -> None:
        """A `request` of None is the reading of a variable, whose answer may well be 0."""
        if isinstance(value, Handle):
            return
        if request is None:
            self.add_effect()
            return
        self.real = self.real or _is_real(value)
        self.returned = self.returned or value is not None
        if len(self.requests) < 2:
            self.requests.add(request)
        if len(self.replies) < 2:
            self.replies.add(reply)

    def add_effect(self) -> None:
        """The code did something that its result does not show."""
        self.real = self.varies = True


def is_non_answer(passed: Sequence[Tally], failed: Sequence[Tally]) -> bool:
    """Whether a question's passed tests were passed by luck. Passing all of them is never luck."""
    if not failed:
        return False
    if not any(tally.real for tally in passed):
        return True
    tallies = [*passed, *failed]
    return (
        any(tally.replies for tally in failed)
        and not any(tally.varies for tally in tallies)
        and len({reply for tally in tallies for reply in tally.replies}) == 1
        and len({request for tally in tallies for request in tally.requests}) > 1
    )


def _is_real(value: Any) -> bool:
    if isinstance(value, list | tuple | set | frozenset):
        return any(map(_is_real, value))
    if isinstance(value, np.ndarray):
        return bool(value.any()) if value.dtype.kind in "biufc" else value.size > 0
    if isinstance(value, Handle) or value is None:
        return False
    if hasattr(value, "__len__"):
        return len(value) > 0
    return bool(value != 0 and value == value)
