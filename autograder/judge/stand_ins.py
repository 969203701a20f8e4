"""The reference's answers, made ready to stand in for a student's."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

from autograder.course.assignment import GIVEN
from autograder.course.outline import QuestionOutline
from autograder.judge.bounds import OutOfTime, time_limit
from autograder.judge.loaded_reference import LoadedReference
from autograder.remote.callbacks import around_stand_ins
from autograder.testing.reference import value_of
from autograder.wire.loading import StandIn

_REFUSED_EVENTS = ("os.exec", "os.posix_spawn", "os.remove", "os.rename", "os.system", "subprocess.Popen")
_WRITING = os.O_WRONLY | os.O_RDWR

# The assignment's folder, while a stand-in runs. The threads that watch runners see None, and may read /proc.
_guarded: ContextVar[Path | None] = ContextVar("guarded", default=None)


class StandIns:
    """`by_name` is for one session. `called` gathers the questions whose functions student code called."""

    def __init__(self, reference: LoadedReference, questions: Iterable[QuestionOutline]) -> None:
        self._assignment = reference.assignment
        self.called: set[str] = set()
        self.by_name: dict[str, StandIn] = {}
        for question in questions:  # where two share a name, the later one has built on the earlier
            for name in (*question.names, *question.also_sets):
                try:
                    value = value_of(reference.at(question.id), name)
                except AttributeError:
                    continue
                if callable(value) and name in question.names and name not in question.variables:
                    value = self._callback(question.id, value)
                else:  # student code can alter an object that stays here, and tests compare with the original
                    with suppress(Exception):
                        value = deepcopy(value)
                self.by_name[name] = StandIn(value, question.id)

    def _callback(self, question: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            self.called.add(question)
            return function(*args, **kwargs)

        call.__name__ = getattr(function, "__name__", question)
        return call

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """While student code may call them, or the methods of what they return."""
        token = around_stand_ins.set(self._guarding_call)
        try:
            yield
        finally:
            around_stand_ins.reset(token)

    @contextmanager
    def _guarding_call(self) -> Iterator[None]:
        """The student chooses the arguments, and `read_table(path)` must not fetch them the hidden tests."""
        _install_hook()
        with time_limit(self._assignment.config.limits.call_seconds) as is_loading:
            token = _guarded.set(self._assignment.folder)
            try:
                yield
            except OutOfTime as error:
                # A test ends here, while loading goes on as after any statement that fails.
                raise (TimeoutError(str(error)) if is_loading else error) from None
            finally:
                _guarded.reset(token)


@cache
def _install_hook() -> None:
    sys.addaudithook(_audit)


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if (folder := _guarded.get()) is None:
        return
    if event in _REFUSED_EVENTS or event.startswith("socket."):
        raise PermissionError(f"An answer that stands in may not use {event}.")
    if event == "open" and (
        isinstance(args[0], int) or args[2] & _WRITING or not _is_public(args[0], folder)
    ):
        raise PermissionError("An answer that stands in may only read the assignment's data.")


def _is_public(file: str | bytes, folder: Path) -> bool:
    """Libraries count, since they import their parts late."""
    path = Path(os.path.realpath(os.fsdecode(file)))
    roots = [folder / "data", folder / GIVEN, Path(os.__file__).parent]
    is_installed = "site-packages" in path.parts or "dist-packages" in path.parts
    return is_installed or any(path.is_relative_to(os.path.realpath(root)) for root in roots)
