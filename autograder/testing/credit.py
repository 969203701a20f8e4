"""Lets a test give a share of its points."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from typing import NamedTuple, SupportsFloat


class Credit(NamedTuple):
    share: Fraction  # 0 or more, and less than 1
    message: str


_collected: ContextVar[list[Credit] | None] = ContextVar("collected", default=None)


def partial_credit(fraction: SupportsFloat, message: str = "") -> None:
    """Give only `fraction` of this test's points, and tell the student `message`.

        @question("fit", points=10)
        def test_accuracy(student):
            accuracy = accuracy_score(y_test, student.fit(X, y).predict(X_test))
            partial_credit((accuracy - 0.5) / 0.4, f"Accuracy {accuracy:.1%}; 90% earns full marks.")

    A fraction above 1 counts as 1, and one below 0, or NaN, as 0. The test goes on, and earns nothing if it
    then fails. Of several calls, parameters or inputs, the lowest fraction counts. The reference must earn 1,
    so under plain pytest anything less fails the test. A hidden test's message needs `--reveal`.
    """
    __tracebackhide__ = True
    if isinstance(fraction, str | bytes):
        raise TypeError(f"partial_credit takes a number and then a message, not {fraction!r}")
    number = float(fraction)
    number = 0.0 if math.isnan(number) else min(max(number, 0.0), 1.0)
    share = Fraction(number).limit_denominator(10_000)  # so that rounding errors cost nothing
    if share == 1:
        return
    collected = _collected.get()
    if collected is None:
        raise AssertionError(f"The reference must earn full credit, but it got {number:.4g}. {message}")
    collected.append(Credit(share, str(message)))


@contextmanager
def collecting_credit() -> Iterator[list[Credit]]:
    """While a student is graded, `partial_credit` adds to this list instead of failing."""
    collected: list[Credit] = []
    token = _collected.set(collected)
    try:
        yield collected
    finally:
        _collected.reset(token)
