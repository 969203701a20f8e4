"""Runs one of the student's modules again when the notebook has rewritten its file, as `%%writefile` does.

It does not wait for `%autoreload`: a student without it restarts the kernel, and gets the new file too.
"""

import ast
import importlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from autograder.runner.file_run import FileRun
from autograder.runner.uses import UNBOUND
from autograder.submission.definitions import is_blank

Namespace = dict[str, Any]


class _Module(NamedTuple):
    content: bytes
    namespace: Namespace
    earlier: list[Namespace]  # what it held before each reload


class Reloader:
    def __init__(self, run_file: Callable[[Path, Namespace], None], runs: list[FileRun]) -> None:
        """`runs` is the loader's list, which `run_file` adds to."""
        self._run_file, self._runs = run_file, runs
        self._modules: dict[Path, _Module] = {}

    def run_module(self, path: Path, namespace: Namespace) -> None:
        earlier = self._modules[path].earlier if path in self._modules else []
        self._modules[path] = _Module(path.read_bytes(), namespace, earlier)
        self._run_file(path, namespace)

    def reload_changed(self) -> None:
        for path in list(self._modules):
            with suppress(OSError):  # a module whose file is gone stays as it is
                if path.read_bytes() != self._modules[path].content:
                    self._reload(path)

    def _reload(self, path: Path) -> None:
        content, namespace, earlier = self._modules[path]
        earlier.append(dict(namespace))
        # What failed in the old file is no longer a problem.
        self._runs[:] = [run for run in self._runs if run.namespace is not namespace]
        index = len(self._runs)
        self.run_module(path, namespace)
        for statement in self._runs[index].statements:
            if statement.defines and not is_blank(statement.node):  # a stub displaces no answer
                for old in earlier:
                    _upgrade(old.get(statement.defines), namespace.get(statement.defines), namespace)
        if self._modules[path].content.startswith(content):  # what is only added to keeps its variables
            added = (one for one in self._runs[index].statements if one.place.line > content.count(b"\n"))
            anew = {name for statement in added for name in statement.binds | statement.alters}
            namespace |= {
                key: old for key, old in earlier[-1].items() if key not in anew and not callable(old)
            }
        name = path.parent.name if path.stem == "__init__" else path.stem
        for run in self._runs:
            _import_again(run, name, earlier[-1], namespace)


def _upgrade(old: Any, new: Any, namespace: Namespace) -> None:
    """Change a function or a class in place, for the lists, instances and subclasses that hold it."""
    if old is not new and all(getattr(one, "__module__", "") == namespace["__name__"] for one in (old, new)):
        with suppress(Exception):  # as in IPython, some changes cannot be made in place
            importlib.import_module("IPython.extensions.autoreload").update_generic(old, new)


def _import_again(run: FileRun, module: str, old: Namespace, new: Namespace) -> None:
    """Renew the names that `from module import ...` bound, unless the code has since taken them over."""
    for statement in run.statements:
        for node in statement.parts:
            if not isinstance(node, ast.ImportFrom) or (node.module or "").rpartition(".")[2] != module:
                continue
            names = {alias.asname or alias.name: alias.name for alias in node.names}
            if "*" in names:
                names = {name: name for name in new.get("__all__", new) if not name.startswith("_")}
            for here, there in names.items():
                if there in new and run.namespace.get(here, UNBOUND) is old.get(there, UNBOUND):
                    run.namespace[here] = new[there]
            if node is statement.node and new.keys() >= set(names.values()):
                run.failed.pop(statement, None)
