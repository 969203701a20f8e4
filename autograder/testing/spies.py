"""Functions that remember how student code called them."""

from collections.abc import Callable
from inspect import signature
from typing import Any, NamedTuple

from autograder.wire.changes import snapshot


class SpiedCall(NamedTuple):
    args: tuple[Any, ...]  # in the order of the parameters, even if passed by keyword
    result: Any


class Spy:
    """Wraps a function that a test passes to the student, and lists its `calls`.

    The function runs in the judge. Student code can call it, and can neither read nor alter the list.

        fit = Spy(lambda X, y: y.mean())
        student.cross_validate(fit, X, y, folds=5)
        assert len(fit.calls) == 5
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self.__name__ = getattr(function, "__name__", "spy")
        self.calls: list[SpiedCall] = []

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        seen = snapshot(signature(self._function).bind(*args, **kwargs).args if kwargs else args)
        result = self._function(*args, **kwargs)
        self.calls.append(SpiedCall(seen, result))
        return result
