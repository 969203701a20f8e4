"""The reference's answers, made ready to stand in for a student's."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from copy import deepcopy
from functools import cache, partial
from inspect import signature
from pathlib import Path
from traceback import walk_stack
from types import FunctionType
from typing import Any

from autograder.course.assignment import GIVEN, Assignment
from autograder.course.outline import QuestionOutline
from autograder.judge.bounds import OutOfTime, time_limit
from autograder.judge.loaded_reference import LoadedReference
from autograder.remote.callbacks import around_stand_ins
from autograder.testing.reference import value_of
from autograder.wire.gradients import gradients_of
from autograder.wire.loading import ClassParts, StandIn

_REFUSED_EVENTS = ("os.exec", "os.posix_spawn", "os.remove", "os.rename", "os.system", "subprocess.Popen")
_WRITING = os.O_WRONLY | os.O_RDWR

# Set while a stand-in runs. The threads that watch runners see None, and may read /proc.
_guarded: ContextVar[Assignment | None] = ContextVar("guarded", default=None)


class StandIns:
    """`by_name` is for one session. `called` gathers the questions whose functions student code called."""

    def __init__(self, reference: LoadedReference, questions: Iterable[QuestionOutline]) -> None:
        self._assignment = reference.assignment
        self.called: set[str] = set()
        self.classes: set[str] = set()  # the questions that a class answers. Its use is not watched
        self.unreliable: set[str] = (
            set()
        )  # of those, the ones built on a library, which may not work from afar
        self.by_name: dict[str, StandIn] = {}
        for question in questions:  # where two share a name, the later one has built on the earlier
            for name in (*question.names, *question.also_sets):
                try:
                    value = value_of(reference.at(question.id), name)
                except AttributeError:
                    continue
                is_function = name in question.names and name not in question.variables
                self.by_name[name] = self._stand_in(question.id, value, is_function=is_function)

    def _stand_in(self, question: str, value: Any, *, is_function: bool) -> StandIn:
        if isinstance(value, type):
            self.classes.add(question)
            parts = _class_parts(value)
            if any(base.__module__.partition(".")[0] not in sys.stdlib_module_names for base in parts.bases):
                self.unreliable.add(question)
            return StandIn(value, question, parts)
        if not (is_function and callable(value)):
            with suppress(Exception):  # student code can alter an object that stays here
                value = deepcopy(value)
            return StandIn(value, question)
        parameters: tuple[str, ...] = ()
        with suppress(ValueError):  # a library's may have no signature
            parameters = tuple(signature(value).parameters)
        gradients = partial(gradients_of, value) if "torch" in sys.modules else None
        return StandIn(self._callback(question, value), question, None, parameters, gradients)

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
        _library_folders()  # finding them opens files
        with time_limit(self._assignment.config.limits.call_seconds) as is_loading:
            token = _guarded.set(self._assignment)
            try:
                yield
            except OutOfTime as error:
                # A test ends here, while loading goes on as after any statement that fails.
                raise (TimeoutError(str(error)) if is_loading else error) from None
            finally:
                _guarded.reset(token)


def _class_parts(kind: type) -> ClassParts:
    """Its methods run here with a handle as `self`, so they find a subclass's attributes and overrides."""
    library = [one for one in kind.__mro__ if _is_from_library(one)]
    members = {
        name: member for one in kind.__mro__[::-1] if one not in library for name, member in vars(one).items()
    }
    methods: dict[str, tuple[str, Any]] = {}
    for name, member in members.items():
        if isinstance(member, FunctionType):
            methods[name] = "method", member
        elif isinstance(member, staticmethod | classmethod) and not name.startswith("__"):
            methods[name] = type(member).__name__, member.__func__
        elif isinstance(member, property):
            methods[name] = "property", member.fget
    plain = {name: one for name, one in members.items() if isinstance(one, int | float | str | tuple | None)}
    bases = [one for one in library if not any(one in other.__mro__[1:] for other in library)]
    return ClassParts(kind.__module__, tuple(bases), methods, {n: plain[n] for n in plain if n[:2] != "__"})


def _is_from_library(kind: type) -> bool:
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    return kind.__module__ == "builtins" or bool(file and _is_installed(Path(file).resolve()))


def _is_installed(path: Path) -> bool:
    return (
        "site-packages" in path.parts
        or "dist-packages" in path.parts
        or any(map(path.is_relative_to, _library_folders()))
    )


@cache
def _library_folders() -> list[Path]:
    """The standard library, and the packages that were installed, wherever that was."""
    folders = [Path(os.__file__).parent]
    for folder in map(Path, sys.path):  # as `pip install --target` leaves them, maybe beside other things
        for record in () if folder.name.endswith("-packages") else folder.glob("*.dist-info/RECORD"):
            names = {
                line.partition("/")[0].partition(",")[0] for line in record.read_text("utf-8").splitlines()
            }
            folders += [folder / name for name in names if name.strip(".")]
    return [folder.resolve() for folder in folders]


@cache
def _install_hook() -> None:
    sys.addaudithook(_audit)


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if (assignment := _guarded.get()) is None:
        return
    is_refused = event in _REFUSED_EVENTS or event.startswith("socket.")
    if not (is_refused or event == "open") or _is_watching_runner():
        return
    if is_refused:
        raise PermissionError(f"An answer that stands in may not use {event}.")
    if isinstance(args[0], int) or args[2] & _WRITING or not _is_public(args[0], assignment):
        raise PermissionError("An answer that stands in may only read the assignment's data.")


def _is_watching_runner() -> bool:
    """While a stand-in waits for a function of the student's, the sandbox reads that runner's usage."""
    modules = (str(frame.f_globals.get("__name__")) for frame, _ in walk_stack(sys._getframe(2)))
    return next((name for name in modules if name.startswith("autograder.")), "").startswith(
        "autograder.sandbox."
    )


def _is_public(file: str | bytes, assignment: Assignment) -> bool:
    """Libraries count, since they import their parts late."""
    path = Path(os.path.realpath(os.fsdecode(file)))
    roots = [os.path.realpath(assignment.folder / name) for name in ("data", GIVEN)]
    if _is_installed(path) or any(map(path.is_relative_to, roots)):
        return True
    # The reference runs in a folder with copies of those, beside whatever it has written.
    name = Path(os.path.relpath(path)).as_posix()
    return name in assignment.given_paths() or name in assignment.data_paths()
