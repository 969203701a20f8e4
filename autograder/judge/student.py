"""What tests hold in place of the student's module, objects and exceptions."""

import builtins
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from autograder.results import Place
from autograder.testing.values import Mismatch

if TYPE_CHECKING:
    from autograder.judge.sitting import Sitting


class Student:
    """The `student` fixture."""

    def __init__(self, sitting: "Sitting") -> None:
        self.__sitting = sitting

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name.startswith("_pytest"):
            raise AttributeError(name)
        return self.__sitting.look_up(name)

    def __repr__(self) -> str:
        return "student"


class Handle:
    """A function, class or instance that stays in the runner. It equals nothing but itself."""

    _sitting: "Sitting"
    _token: tuple[Any, ...]
    _label: str  # how a call shows it
    _description: str

    def __init__(self, sitting: "Sitting", token: tuple[Any, ...], label: str, description: str) -> None:
        vars(self).update(_sitting=sitting, _token=token, _label=label, _description=description)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._sitting.call(self, args, kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._sitting.get(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._sitting.set(self, name, value)

    def __bool__(self) -> bool:
        raise Mismatch(self, wanted="True or False")

    def __deepcopy__(self, memo: object) -> "Handle":
        return self

    def __repr__(self) -> str:
        return self._label or f"<{self._description}>"


class StudentError(Exception):
    """Mixed into the class of an exception that student code raised."""

    text = ""
    place: Place | None = None

    def __str__(self) -> str:
        return self.text


_KNOWN: dict[tuple[str, str], type[Exception]] = {
    ("builtins", name): kind
    for name, kind in vars(builtins).items()
    if isinstance(kind, type) and issubclass(kind, Exception) and kind is not ExceptionGroup
} | {("numpy.linalg", "LinAlgError"): np.linalg.LinAlgError}


def rebuild_error(ancestry: list[tuple[str, str]], text: str, place: Place | None) -> StudentError:
    """An exception that `pytest.raises` takes for the student's: same name, same well-known ancestors."""
    bases: tuple[Any, ...] = tuple(dict.fromkeys(_KNOWN[key] for key in ancestry if key in _KNOWN))
    kind = _error_class(ancestry[0][1], bases)
    error = kind.__new__(kind)
    error.args, error.text, error.place = (text,), text, place
    return error


@lru_cache(maxsize=256)
def _error_class(name: str, bases: tuple[type[Exception], ...]) -> type[StudentError]:
    name = name if name.isidentifier() and len(name) < 100 else "Exception"
    specific = tuple(base for base in bases if base is not Exception)
    try:
        return type(name, (*specific, StudentError), {"__str__": StudentError.__str__})
    except TypeError:  # no real class has such ancestors
        return type(name, (StudentError,), {})
