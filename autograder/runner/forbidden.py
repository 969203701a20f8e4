"""Notices the student's own code using something that the assignment forbids.

The student's code gets wrappers in place of forbidden functions and classes, while libraries keep the real
ones, so their inner use never counts. Methods cannot be wrapped that way. They are seen by a profiler, which
slows code down, and so runs only for code that could call one.
"""

import ast
import builtins
import importlib
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import islice
from types import FrameType, ModuleType
from typing import Any

from autograder.runner.absent_plotting import PLOTTING_PACKAGES, Blank
from autograder.runner.banned_names import BannedNames
from autograder.runner.given_lines import GivenLines
from autograder.runner.made_with import Calls, MadeWith, Namespace, Violation
from autograder.runner.sources import Sources
from autograder.wire.loading import Load

_ABSENT: Any = object()


class Forbidden(BaseException):
    pass


class Guard:
    """Entered for the length of a graded call."""

    def __init__(self, sources: Sources) -> None:
        self.violation: Violation | None = None
        self.banned = BannedNames()
        self._sources = sources
        self._given: set[str] = set()
        self._given_lines = GivenLines()
        self._made_with = MadeWith(sources)
        self._modules: dict[str, ModuleType] = {}
        self._statements: list[tuple[Namespace, Calls]] = []  # the top-level ones that are running
        self._attributes: set[str] = set()  # all that the student's code names
        self._live: Namespace | None = None
        self._replaced: Namespace = {}
        self._depth = 0
        self._objects_about = False  # a forbidden package may have made objects, such as a fitted model

    def exempt_given_code(self, load: Load) -> None:
        """The staff's files, and the starter's own statements, count as a library."""
        self._given = {str(self._sources.folder / path) for path in load.given}
        self._given_lines = GivenLines(load.given_code)

    def watch_imports(self, forbidden: Collection[str]) -> None:
        self.banned = BannedNames(forbidden)
        builtins.__import__ = self._watched(builtins.__import__)
        importlib.import_module = self._watched(importlib.import_module)

    def watch_calls(self, forbidden: Collection[str], namespace: Namespace | None = None) -> None:
        """For a live notebook, whose imports have already run. It is changed only during graded calls."""
        self.banned = BannedNames(forbidden)
        self._live = namespace if forbidden else None
        self._attributes = set(self.banned.methods)
        self._objects_about = any(package in sys.modules for package in self.banned.packages)

    @contextmanager
    def statement(self, node: ast.stmt, namespace: Namespace) -> Iterator[None]:
        """Run a top-level statement in this. A forbidden call counts only if an answer depends on it."""
        if not self.banned.names or namespace.get("__file__") in self._given:
            yield
            return
        if any("." in name for name in self.banned.names):  # or else none is a method
            self._attributes |= {part.attr for part in ast.walk(node) if isinstance(part, ast.Attribute)}
        self._wrap_builtins(namespace)
        before, profiler = dict(namespace), sys.getprofile()
        self._statements.append((namespace, {}))
        if self._may_call_method():
            sys.setprofile(self._profile)
        try:
            yield
        finally:
            sys.setprofile(profiler)
            if isinstance(node, ast.ImportFrom):  # `from pylab import *` brings NumPy's functions
                self.banned.look_up()
                self._wrap_values(namespace, [n for n in namespace if namespace[n] is not before.get(n)])
            self._made_with.follow(node, namespace, self._statements.pop()[1], before)

    def check_answer(self, namespace: Namespace, name: str) -> None:
        """Call in a graded call, for a global that it uses."""
        if violation := self._made_with.of_name(namespace, name):
            self.violation = violation
            raise Forbidden

    def __enter__(self) -> None:
        self._depth += 1
        if self._depth > 1 or not self.banned.names:
            return
        self.violation = None
        if self._live is not None:
            self._replaced = self._wrap_values(self._live, list(self._live)) | self._wrap_builtins(self._live)
        if self._objects_about or self._may_call_method():
            sys.setprofile(self._profile)

    def __exit__(self, *error: object) -> None:
        self._depth -= 1
        if self._depth or not self.banned.names:
            return
        if sys.getprofile():
            sys.setprofile(None)
        while self._live is not None and self._replaced:
            name, value = self._replaced.popitem()
            self._live[name] = value
            if value is _ABSENT:
                del self._live[name]

    def notice_call(self, name: str, frame: FrameType | None) -> None:
        if not self._depth and name in self.banned.packages:
            self._objects_about = True
        while frame is not None and not self._is_students(frame):
            frame = frame.f_back
        filename, line = (frame.f_code.co_filename, frame.f_lineno) if frame else ("", 0)
        if self._given_lines.has(filename, line):
            return
        violation = Violation(name, self._sources.place(filename, line))
        if self._statements:
            namespace, calls = self._statements[-1]
            calls.setdefault(_top_level_position(frame, namespace), violation)
        elif self._depth:
            self.violation = violation
            raise Forbidden

    def wrap(self, value: Any, path: str) -> Any:
        """What the student's code gets for the value of the dotted name `path`."""
        if isinstance(value, Guarded | _GuardedModule):
            return value
        if isinstance(value, ModuleType):
            if value.__name__.partition(".")[0] not in self.banned.packages:
                return value
            return self._modules.setdefault(value.__name__, _GuardedModule(self, value))
        if isinstance(value, type) and issubclass(value, BaseException):
            return value  # `except` takes only real classes
        name = callable(value) and (self.banned.of_value(value) or self.banned.of_path(path))
        return Guarded(self, name, value) if name else value

    def _wrap_builtins(self, namespace: Namespace) -> Namespace:
        names = [name for name in self.banned.builtins if name not in namespace]
        namespace.update({name: Guarded(self, name, getattr(builtins, name)) for name in names})
        return dict.fromkeys(names, _ABSENT)

    def _wrap_values(self, namespace: Namespace, names: list[str]) -> Namespace:
        """Returns the values that it replaced."""
        wrapped = {name: self.wrap(namespace[name], "") for name in names if not name.startswith("__")}
        old = {name: namespace[name] for name in wrapped if wrapped[name] is not namespace[name]}
        namespace.update(wrapped)
        return old

    def _is_students(self, frame: FrameType) -> bool:
        return self._sources.owns(frame) and frame.f_code.co_filename not in self._given

    def _may_call_method(self) -> bool:
        return not self._attributes.isdisjoint(self.banned.methods)

    def _profile(self, frame: FrameType, event: str, argument: Any) -> None:
        if event == "c_call":
            if argument.__name__ in self.banned.methods and self._is_students(frame):
                self._notice_method(argument.__name__, argument.__self__, frame)
        elif event == "call" and frame.f_back and self._is_students(frame.f_back):
            code, module = frame.f_code, str(frame.f_globals.get("__name__"))
            if self._sources.owns(frame) or code.co_name.startswith("<"):
                return
            if self._depth and code.co_name != "__getattr__" and (name := self.banned.of_path(module)):
                self.notice_call(name, frame.f_back)
            elif code.co_name in self.banned.methods and code.co_argcount:
                self._notice_method(code.co_name, frame.f_locals.get(code.co_varnames[0]), frame.f_back)

    def _notice_method(self, method: str, receiver: Any, frame: FrameType) -> None:
        if name := self.banned.of_method(method, receiver):
            self.notice_call(name, frame)

    def _watched(self, do_import: Callable[..., Any]) -> Callable[..., Any]:
        def watched(name: str, *args: Any, **kwargs: Any) -> Any:
            package = name.partition(".")[0]
            banned = package in self.banned.packages and self._is_students(sys._getframe(1))
            if not (banned or package in PLOTTING_PACKAGES) or not self._sources.owns(sys._getframe(1)):
                return do_import(name, *args, **kwargs)
            if package not in sys.modules and not find_spec(package):
                entry = self.banned.of_path(name)
                if entry or package in PLOTTING_PACKAGES:
                    return Guarded(self, entry, _ABSENT) if entry else Blank()
            module = do_import(name, *args, **kwargs)
            self.banned.look_up()
            if (self._depth or self._statements) and self._may_call_method():
                sys.setprofile(self._profile)
            return self.wrap(module, name) if banned else module

        return watched


def _top_level_position(frame: FrameType | None, namespace: Namespace) -> tuple[int, int]:
    """The line and column that the running top-level statement has reached."""
    while frame is not None and not (frame.f_globals is namespace and frame.f_code.co_name == "<module>"):
        frame = frame.f_back
    if frame is None:
        return 0, 0
    line, _, column, _ = next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))
    return line or 0, column or 0


class _GuardedModule(ModuleType):
    """A module of a package in which something is forbidden. What is allowed comes through as it is."""

    __slots__ = ("__guard", "__module")

    def __init__(self, guard: Guard, module: ModuleType) -> None:
        super().__init__(module.__name__, module.__doc__)
        super().__setattr__("_GuardedModule__guard", guard)
        super().__setattr__("_GuardedModule__module", module)

    def __getattr__(self, name: str) -> Any:
        if name == "__all__" and not hasattr(self.__module, name):
            return [name for name in vars(self.__module) if not name.startswith("_")]
        value = self.__guard.wrap(getattr(self.__module, name), f"{self.__name__}.{name}")
        if callable(value) or isinstance(value, ModuleType):
            vars(self)[name] = value
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        vars(self).pop(name, None)
        setattr(self.__module, name, value)

    def __dir__(self) -> list[str]:
        return dir(self.__module)


class Guarded:
    """A forbidden function or class, or anything in a forbidden package that is not installed."""

    def __init__(self, guard: Guard, name: str, target: Any) -> None:
        self.__guard, self.__name, self.__target = guard, name, target

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_Guarded") or (name.startswith("__") and self.__target is _ABSENT):
            raise AttributeError(name)
        if self.__target is _ABSENT:
            return self
        value = getattr(self.__target, name)
        is_call = callable(value) and (name in ("__call__", "__wrapped__") or not name.startswith("__"))
        return Guarded(self.__guard, self.__name, value) if is_call else value

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self.__guard.notice_call(self.__name, sys._getframe(1))
        if self.__target is _ABSENT:
            raise ModuleNotFoundError(f"No module named {self.__name.partition('.')[0]!r}")
        return self.__target(*args, **kwargs)

    def __mro_entries__(self, bases: object) -> tuple[type, ...]:
        self.__guard.notice_call(self.__name, sys._getframe(1))
        return () if self.__target is _ABSENT else (self.__target,)

    def __instancecheck__(self, instance: object) -> bool:
        return self.__target is not _ABSENT and isinstance(instance, self.__target)

    # An annotation such as `set[int] | None` is no use of the class.
    def __getitem__(self, key: Any) -> "Guarded":
        return self

    def __or__(self, other: Any) -> Any:
        return self if self.__target is _ABSENT else self.__target | other

    __ror__ = __or__
