"""Watches what the student's own code imports, and notices a forbidden package being called."""

import builtins
import importlib
import sys
from collections.abc import Callable, Collection
from importlib.util import find_spec
from types import FrameType, ModuleType
from typing import Any

from autograder.runner.absent_plotting import PLOTTING_PACKAGES, Blank
from autograder.runner.sources import Sources
from autograder.wire.messages import WirePlace

_ABSENT: Any = object()


class Forbidden(BaseException):
    pass


class Guard:
    """Entered for the length of a graded call."""

    def __init__(self, sources: Sources) -> None:
        self.violation: tuple[str, WirePlace] | None = None
        self._sources = sources
        self._forbidden: Collection[str] = ()
        self._calls = 0
        self._profiling = False

    def watch_imports(self, forbidden: Collection[str]) -> None:
        self._forbidden = forbidden
        builtins.__import__ = self._watched(builtins.__import__)
        importlib.import_module = self._watched(importlib.import_module)

    def watch_calls(self, forbidden: Collection[str]) -> None:
        """The slow way, for objects that did not come straight from a watched import."""
        self._forbidden = forbidden
        self._profiling = any(package in sys.modules for package in forbidden)

    def __enter__(self) -> None:
        self._calls += 1
        if self._calls == 1:
            self.violation = None
            if self._profiling:
                sys.setprofile(self._profile)

    def __exit__(self, *error: object) -> None:
        self._calls -= 1
        if self._profiling and not self._calls:
            sys.setprofile(None)

    def notice_call(self, package: str, frame: FrameType | None) -> None:
        if not self._calls:
            self._profiling = True  # what this call makes (a fitted model, say) may be used in a graded one
            return
        while frame is not None and not self._sources.owns(frame):
            frame = frame.f_back
        filename, line = (frame.f_code.co_filename, frame.f_lineno) if frame else ("", 0)
        self.violation = package, self._sources.place(filename, line)
        raise Forbidden

    def _profile(self, frame: FrameType, event: str, argument: Any) -> None:
        if event == "call":
            package = str(frame.f_globals.get("__name__")).partition(".")[0]
            if package in self._forbidden and frame.f_back and self._sources.owns(frame.f_back):
                self.notice_call(package, frame.f_back)

    def _watched(self, do_import: Callable[..., Any]) -> Callable[..., Any]:
        def watched(name: str, *args: Any, **kwargs: Any) -> Any:
            package = name.partition(".")[0]
            special = package in self._forbidden or package in PLOTTING_PACKAGES
            if not special or not self._sources.owns(sys._getframe(1)):
                return do_import(name, *args, **kwargs)
            module = do_import(name, *args, **kwargs) if find_spec(package) else _ABSENT
            if package in self._forbidden:
                return Guarded(self, package, module)
            return Blank() if module is _ABSENT else module

        return watched


class Guarded:
    """A module, function or class of a forbidden package, installed or not."""

    def __init__(self, guard: Guard, package: str, target: Any) -> None:
        self.__guard, self.__package, self.__target = guard, package, target

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_Guarded") or (name.startswith("__") and self.__target is _ABSENT):
            raise AttributeError(name)
        if self.__target is _ABSENT:
            return self
        value = getattr(self.__target, name)
        if name.startswith("__") or not (callable(value) or isinstance(value, ModuleType)):
            return value
        return Guarded(self.__guard, self.__package, value)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self.__guard.notice_call(self.__package, sys._getframe(1))
        if self.__target is _ABSENT:
            raise ModuleNotFoundError(f"No module named {self.__package!r}")
        return self.__target(*args, **kwargs)

    def __mro_entries__(self, bases: object) -> tuple[type, ...]:
        return () if self.__target is _ABSENT else (self.__target,)

    def __instancecheck__(self, instance: object) -> bool:
        return self.__target is not _ABSENT and isinstance(instance, self.__target)
