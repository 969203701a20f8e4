"""Says which objects the entries of `forbidden` stand for.

An entry is a package (`sklearn`), a module (`numpy.linalg`), a function or class (`sorted`, `numpy.polyfit`)
or a method (`list.sort`, `pandas.DataFrame.corr`).
"""

import builtins
import pkgutil
import sys
from collections.abc import Collection
from types import ModuleType
from typing import Any


def exists(name: str) -> bool:
    """Whether `name` is a builtin, an installed package, or something in one. Imports the package."""
    return _find(name) is not None


def _find(name: str) -> Any:
    try:
        return pkgutil.resolve_name(f"builtins:{name}" if _is_builtin(name) else name)
    except Exception:
        return None


def _is_builtin(name: str) -> bool:
    return hasattr(builtins, name.partition(".")[0])


def _within(name: str, parent: str) -> bool:
    return name == parent or name.startswith(f"{parent}.")


class BannedNames:
    """An entry is looked up only once its package has been imported, so an unused one costs nothing."""

    def __init__(self, names: Collection[str] = ()) -> None:
        self.names = tuple(names)
        self.packages = {name.partition(".")[0] for name in names if not _is_builtin(name)}
        self.builtins = [name for name in names if "." not in name and _is_builtin(name)]
        self.packages.update(["builtins"] if self.builtins else [])
        self.methods: dict[str, list[tuple[type, str]]] = {}  # by the method's own name: class and entry
        self._objects: dict[int, tuple[Any, str]] = {}
        self._waiting = list(names)
        self.look_up()

    def look_up(self) -> None:
        """Call when a package may have been imported."""
        ready = [name for name in self._waiting if _is_builtin(name) or name.partition(".")[0] in sys.modules]
        self._waiting = [name for name in self._waiting if name not in ready]
        for name in ready:
            parent, _, member = name.rpartition(".")
            if parent and isinstance(owner := _find(parent), type):
                self.methods.setdefault(member, []).append((owner, name))
            elif callable(value := _find(name)):
                self._objects[id(value)] = value, name

    def of_path(self, path: str) -> str | None:
        """The entry that covers a dotted name, such as a module's."""
        return next((name for name in self.names if _within(path, name) and not _is_builtin(name)), None)

    def of_value(self, value: Any) -> str | None:
        """The entry that covers a function or class, under whatever name it was reached."""
        if id(value) in self._objects:
            return self._objects[id(value)][1]
        if isinstance(value, ModuleType) or not callable(value):
            return None
        # A library's subclass of a banned class does the same work. One of `dict` or `set` need not.
        for kind in value.__mro__ if isinstance(value, type) else ():
            if id(kind) in self._objects and kind.__module__ != "builtins":
                return self._objects[id(kind)][1]
        return self.of_path(str(getattr(value, "__module__", "")))

    def of_method(self, name: str, receiver: Any) -> str | None:
        kind = receiver if isinstance(receiver, type) else type(receiver)
        return next((entry for owner, entry in self.methods.get(name, ()) if issubclass(kind, owner)), None)
