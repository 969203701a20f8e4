"""Lets the student's code import the student's other files, whatever this process has imported already.

A helper may be named like a library (`statistics.py`). The student's code then gets the helper, and
libraries get the library.
"""

import builtins
import importlib
import os
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.runner.displays import replace_displays
from autograder.runner.progress_bars import progress_bars
from autograder.runner.sources import Sources
from autograder.submission.imports import module_file

_PREFIX = "submitted_"  # in `sys.modules`, for a helper whose own name is a library's

RunFile = Callable[[Path, dict[str, Any]], None]


class OwnModules:
    def __init__(
        self,
        sources: Sources,
        files: Collection[str],
        run_file: RunFile | None = None,
        set_aside: Collection[str] = (),
        answer_modules: Collection[str] = (),
    ) -> None:
        """Without `run_file`, helpers load as in a kernel: whole, and after the standard library."""
        self.missed: set[str] = set()  # packages that the student's code could not import
        self._sources, self._run_file = sources, run_file
        self._files = [file for file in files if ".py" in file]
        self._set_aside = set_aside
        self._packages = {one[:at] for one in answer_modules for at, sign in enumerate(one) if sign == "."}
        self._library_path = list(sys.path)
        self._library = cache(self._find_library)
        self._import = builtins.__import__

    def install(self) -> None:
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        builtins.__import__ = self._students_import  # type: ignore[assignment]

    def name_for(self, module: str) -> str:
        """What one of the student's modules is called in `sys.modules`."""
        package = module.partition(".")[0]
        return _PREFIX + module if package in sys.stdlib_module_names or self._library(package) else module

    def loaded(self, module: str) -> ModuleType | None:
        return sys.modules.get(self.name_for(module))

    def load(self, file: str, module: str) -> None:
        """Import one of the student's files as `module`, wherever it lies."""
        name = self.name_for(module)
        if package := name.rpartition(".")[0]:
            with suppress(ModuleNotFoundError):  # it may not have been handed in
                importlib.import_module(package)
        if name not in sys.modules and self._run_file:
            path = self._sources.folder / file
            self._run_file(path, vars(self.new_module(name, path)))

    def new_module(self, name: str, path: Path) -> ModuleType:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        if path.stem == "__init__":
            module.__path__ = [str(path.parent)]
        module.__package__ = name if path.stem == "__init__" else name.rpartition(".")[0]
        _fall_back_on_library(module)
        return module

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if path is None and name.startswith(_PREFIX):
            origin = self._own_file(name.removeprefix(_PREFIX))
        elif path is None and (library := self._library(name)):
            return library if self._own_file(name) else None
        elif (spec := PathFinder.find_spec(name, path)) is None and name in self._packages:
            return ModuleSpec(name, None, is_package=True)  # its modules were handed in without their folder
        elif spec is None and (path is None or name.rpartition(".")[0] in self._packages):
            origin = self._misplaced(name)
        else:
            origin = spec.origin if spec else None
        if not origin or not self._sources.owns_code(origin) or not origin.endswith((".py", ".txt")):
            return None
        loader = (
            _ForgivingLoader(name, origin, self._run_file)
            if self._run_file
            else SourceFileLoader(name, origin)
        )
        folders = [str(Path(origin).parent)] if Path(origin).stem == "__init__" else None
        return spec_from_file_location(name, origin, loader=loader, submodule_search_locations=folders)

    def _students_import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> Any:
        importer = globals.get("__file__") if isinstance(globals, dict) else None
        if level or not isinstance(importer, str) or not self._sources.owns_code(importer):
            return self._import(name, globals, locals, fromlist, level)
        package = name.partition(".")[0]
        comes_first = self._run_file or package not in sys.stdlib_module_names
        if comes_first and self._own_file(package) not in (None, importer):
            name = self.name_for(name)
        elif package == "tqdm" and (
            bars := progress_bars(name, fromlist or (), bool(self._library(package)))
        ):
            return bars
        try:
            module = self._import(name, globals, locals, fromlist, level)
        except ImportError:
            self.missed.add(package)
            raise
        if package == "IPython" and self._run_file:
            replace_displays()
        return module

    def _find_library(self, name: str) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, self._library_path)
        return spec if spec and spec.origin else None

    def _own_file(self, name: str) -> str | None:
        folders = [entry for entry in sys.path if entry not in self._library_path]
        spec = PathFinder.find_spec(name, folders)
        return spec.origin if spec and spec.origin and self._sources.owns_code(spec.origin) else None

    def _misplaced(self, name: str) -> str | None:
        """A helper that the student reached by a path on their own machine, or that a browser renamed."""
        if not self._run_file:
            return None
        file = module_file(self._files, name) or module_file(self._set_aside, name)
        return file and os.path.normpath(self._sources.folder / file)


class _ForgivingLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, run_file: RunFile) -> None:
        super().__init__(name, path)
        self._run_file = run_file

    def exec_module(self, module: ModuleType) -> None:
        _fall_back_on_library(module)
        self._run_file(Path(self.path), vars(module))


def _fall_back_on_library(module: ModuleType) -> None:
    """In Jupyter, `import random` gives the library even beside a `random.py`, so either may be meant."""

    def from_library(name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(importlib.import_module(module.__name__.removeprefix(_PREFIX)), name)

    if module.__name__.startswith(_PREFIX) and "." not in module.__name__:
        vars(module)["__getattr__"] = from_library
