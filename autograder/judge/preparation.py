"""Runs a test on the reference, and records the inputs that every student will then get."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import Any

import cloudpickle

from autograder.errors import AssignmentError
from autograder.judge import hypothesis_driver
from autograder.judge.bounds import describe_fault, time_limit
from autograder.judge.jobs import Case
from autograder.judge.pytest_driver import CollectedTest, Suite
from autograder.judge.python_text import show
from autograder.runner.randomness import reseed

_LONG_TEXT = 400  # inputs that are longer in print go by their size in bytes, which is quicker to find


def record(
    suite: Suite, collected: CollectedTest, reference: object, seconds: float, most_inputs: int | None
) -> list[Case]:
    """`reference` holds the variables as they stand for the test's question."""
    suite.arrays_may_differ = True
    suite.fixtures.reference = reference
    suite.fixtures.while_sharing = nullcontext
    cases = []
    for number, item in enumerate(collected.items):
        recorder = _Recorder(number, item.name, most_inputs)
        try:
            reseed()
            with time_limit(seconds):
                suite.run(item, recorder.run)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            text = describe_fault(error, suite.memory)
            given = f"\nThe input: {show(recorder.last)}" if recorder.last else ""
            where = suite.locate(error, collected.where)
            raise AssignmentError(
                f"{where}: {item.name} does not pass on the reference. {text}{given}"
            ) from None
        cases += recorder.cases()
    return cases


class _HasEnough(BaseException):
    """Gets out of Hypothesis, which would go on."""


class _Recorder:
    def __init__(self, item: int, name: str, most_inputs: int | None) -> None:
        self.last: dict[str, Any] = {}
        self._item, self._name, self._most_inputs = item, name, most_inputs
        self._sizes: dict[bytes, tuple[int, int]] = {}
        self._live = self._rejected = False

    def run(self, function: Any, fixtures: dict[str, Any]) -> None:
        if hypothesis_driver.is_property(function):
            with suppress(_HasEnough):
                hypothesis_driver.generate(function, fixtures, self._name, self._visit)
        else:
            function(**fixtures)

    def cases(self) -> list[Case]:
        if self._live or not self._sizes:
            return [Case(self._item, None, self._rejected)]
        return [Case(self._item, inputs) for inputs in sorted(self._sizes, key=self._sizes.__getitem__)]

    def _visit(self, body: Callable[[], None], inputs: dict[str, Any]) -> None:
        self.last = inputs
        self._live = self._live or hypothesis_driver.is_interactive(inputs)
        copy, size = b"", min(len(show(inputs, _LONG_TEXT)), _LONG_TEXT)
        try:
            copy = b"" if self._live else cloudpickle.dumps(inputs)
        except Exception:
            self._live = True
        try:
            body()
        except hypothesis_driver.UnsatisfiedAssumption:
            self._rejected = True
            raise
        self._sizes[copy] = size, len(copy) * (size == _LONG_TEXT)
        if len(self._sizes) == self._most_inputs and not self._live:
            raise _HasEnough
