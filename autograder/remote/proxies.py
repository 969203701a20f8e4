"""What tests hold in place of the student's module and objects."""

from collections.abc import Callable
from typing import Any, Protocol

from autograder.testing.values import Mismatch


class Caller(Protocol):
    """Does in the runner what a test does to a handle."""

    def call(self, function: "Handle", args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any: ...

    def get(self, owner: "Handle", name: str) -> Any: ...

    def set(self, owner: "Handle", name: str, value: Any) -> None: ...


class StudentModule:
    """The `student` fixture."""

    def __init__(self, look_up: Callable[[str], Any]) -> None:
        self.__look_up = look_up

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name.startswith("_pytest"):
            raise AttributeError(name)
        return self.__look_up(name)

    def __repr__(self) -> str:
        return "student"


class Handle:
    """A function, class or instance that stays in the runner. It equals nothing but itself."""

    _caller: Caller
    _token: tuple[Any, ...]
    _label: str  # how a call shows it
    _description: str

    def __init__(self, caller: Caller, token: tuple[Any, ...], label: str, description: str) -> None:
        vars(self).update(_caller=caller, _token=token, _label=label, _description=description)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._caller.call(self, args, kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._caller.get(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._caller.set(self, name, value)

    def __bool__(self) -> bool:
        raise Mismatch(self, wanted="True or False")

    def __deepcopy__(self, memo: object) -> "Handle":
        return self

    def __repr__(self) -> str:
        return self._label or f"<{self._description}>"
