"""Loads a submission one top-level statement at a time, so that one which fails costs only itself."""

import __future__

import ast
import builtins
import os
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any

from autograder.runner.answers import Answers
from autograder.runner.forbidden import Guard
from autograder.runner.magics import Shell
from autograder.runner.sources import Sources
from autograder.runner.statements import ASSIGNMENTS, FUTURE_FLAGS, Statement, Unparsable, parse
from autograder.text import source_text
from autograder.wire.loading import Finished, Load, NotPython, Problem, Starting
from autograder.wire.messages import Message


class Loader:
    def __init__(self, load: Load, sources: Sources, guard: Guard, send: Callable[[Message], None]) -> None:
        self._load, self._sources, self._guard, self._send = load, sources, guard, send
        self._running: list[Statement] = []
        self._loading = True

    def run(self) -> dict[str, Any]:
        """Reports as it goes, and returns the submission's globals."""
        load = self._load
        statements = []
        for cell, source in load.cells:
            try:
                statements += parse(self._sources, load.entry, cell, source)
            except Unparsable as error:
                self._send((NotPython if cell is None else Problem)(error.message, error.place))
                if cell is None:
                    return {}
        namespace = self._set_up()
        answers = Answers(namespace, self._sources, load.questions, load.variables)
        self._execute(statements, namespace, answers)
        found = answers.findings()
        namespace.update(answers.settle())
        self._loading = False
        self._send(Finished(found, answers.notes()))
        return namespace

    def _set_up(self) -> dict[str, Any]:
        entry = PurePosixPath(self._load.entry)
        is_notebook = entry.suffix.lower() == ".ipynb"
        # A submission called `random.py` must not take the library's place.
        has_own_name = not is_notebook and entry.stem.isidentifier() and not _is_taken(entry.stem)
        for name, content in self._load.files.items():
            if name != self._load.entry or has_own_name:
                write_file(self._sources.folder / name, content)
        home = self._sources.folder / entry.parent
        home.mkdir(parents=True, exist_ok=True)
        os.chdir(home)
        sys.path[:0] = dict.fromkeys([str(home), str(self._sources.folder)])
        sys.argv = [entry.name]
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        self._guard.watch_imports(self._load.forbidden)

        module = ModuleType("__main__" if is_notebook else entry.stem if has_own_name else "submission")
        module.__file__ = str(home / entry.name)
        sys.modules[module.__name__] = module
        namespace = vars(module)
        namespace["__builtins__"] = builtins  # as in a notebook or a script; `exec` would put a dict here
        shell = Shell(namespace, lambda path: self._execute_file(path, namespace), str(home / "%time"))
        namespace.update(get_ipython=lambda: shell, display=lambda *values, **options: print(*values))
        return namespace

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """The student's helper files load in the same forgiving way."""
        spec = PathFinder.find_spec(name, path, target)
        if spec and spec.origin and self._sources.owns_code(spec.origin) and spec.origin.endswith(".py"):
            spec.loader = _HelperLoader(name, spec.origin, self._execute_file)
        return spec

    def _execute_file(self, path: Path, namespace: dict[str, Any]) -> None:
        file = path.relative_to(self._sources.folder).as_posix()
        try:
            statements = parse(self._sources, file, None, source_text(path.read_bytes()))
        except Unparsable as error:
            raise ImportError(f"{file}, line {error.place.line}: {error.message}") from None
        self._execute(statements, namespace, Answers(namespace, self._sources, (), ()))
        if self._running:
            self._announce(self._running[-1])

    def _execute(self, statements: list[Statement], namespace: dict[str, Any], answers: Answers) -> None:
        own_functions = {statement.defines for statement in statements}
        get_shell = namespace.get("get_ipython")
        flags = 0
        succeeded: dict[int, Statement] = {}
        failed: dict[int, BaseException] = {}

        def attempt(position: int, extra_flags: int = 0) -> bool:
            nonlocal flags
            statement = statements[position]
            self._announce(statement)
            self._running.append(statement)
            try:
                module = ast.Module([statement.node], type_ignores=[])
                code = compile(module, statement.filename, "exec", flags | extra_flags, dont_inherit=True)
                flags |= code.co_flags & FUTURE_FLAGS & ~extra_flags
                exec(code, namespace)
            except BaseException as error:
                failed.setdefault(position, error)
            else:
                failed.pop(position, None)
                succeeded[position] = statement
            self._running.pop()
            if get_shell and isinstance(statement.node, ast.ImportFrom):
                namespace["get_ipython"] = get_shell  # IPython's own would give None
            answers.look(position, statement.place, statement.defines)
            return position in succeeded

        for position, statement in enumerate(statements):
            if statement.key not in self._load.skip and statement.runs_at(self._load.depth, own_functions):
                attempt(position)

        # Cells are often run out of order, so a definition may need a name that only a later cell makes.
        # Annotations are left unevaluated this time: they may name a package that is not here.
        for _ in range(3):
            waiting = _worth_retrying(statements, failed, succeeded, self._load.questions)
            if not [
                position for position in waiting if attempt(position, __future__.annotations.compiler_flag)
            ]:
                break

        for position, error in failed.items():
            if self._loading and not (isinstance(error, SystemExit) and not error.code):
                text = f"{type(error).__name__}: {self._sources.describe(error)}".removesuffix(": ")
                self._send(Problem(text, statements[position].place))

    def _announce(self, statement: Statement) -> None:
        if self._loading:
            self._send(Starting(statement.key, statement.place))


def _worth_retrying(
    statements: list[Statement],
    failed: dict[int, BaseException],
    succeeded: dict[int, Statement],
    questions: Sequence[str],
) -> list[int]:
    """Failed definitions and assignments, unless a later statement has bound the same name."""
    positions = [
        position
        for position, error in failed.items()
        if statements[position].defines
        or (isinstance(error, NameError) and isinstance(statements[position].node, ASSIGNMENTS))
    ]
    if not positions:
        return []
    last_bound = {name: position for position in sorted(succeeded) for name in succeeded[position].binds()}
    return [
        position
        for position in positions
        # `Answers` knows the order of a question's definitions, so these cannot displace a later one.
        if all(
            last_bound.get(name, -1) < position or name in questions for name in statements[position].binds()
        )
    ]


class _HelperLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, execute: Callable[[Path, dict[str, Any]], None]) -> None:
        super().__init__(name, path)
        self._execute = execute

    def exec_module(self, module: ModuleType) -> None:
        self._execute(Path(self.path), vars(module))


def _is_taken(name: str) -> bool:
    return name in sys.modules or name in sys.stdlib_module_names or find_spec(name) is not None


def write_file(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except (OSError, ValueError):
        pass  # a name that this disk refuses: code that needs the file will say so
