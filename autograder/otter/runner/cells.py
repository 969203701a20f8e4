"""Runs a submission as otter does: cell by cell, in order, as `__main__`. An error ends its cell."""

import ast
import asyncio
import builtins
import inspect
import os
import random
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import ModuleType

import numpy as np

from autograder.otter.messages import Plan, PlannedCell
from autograder.otter.runner.checks import Checker
from autograder.otter.runner.shell import CommandShell, captured, end_cell
from autograder.runner.sources import Sources
from autograder.runner.statements import FUTURE_FLAGS, Statement, Unparsable, parse
from autograder.text import source_text
from autograder.wire.loading import Depth, Problem, Starting
from autograder.wire.messages import Message

_BARE_MAGIC = re.compile(r"\A\s*((?:cd|mkdir) [^\n=(]*)\s*\Z")  # alone in its cell, it needs no %


class CellRunner:
    def __init__(
        self, plan: Plan, sources: Sources, checker: Checker, send: Callable[[Message], None]
    ) -> None:
        self._plan, self._sources, self._checker, self._send = plan, sources, checker, send
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._functions: set[str] = set()
        self._history = [""]
        self._shown: object = ""

        entry = sources.folder / plan.entry
        os.chdir(entry.parent)
        # As in a kernel, the student's files come after the standard library and before other packages.
        packages = next((n for n, path in enumerate(sys.path) if path.endswith("-packages")), 0)
        sys.path.insert(packages, "")
        sys.path.append(str(entry.parent))
        sys.argv = [entry.name]
        module = sys.modules["__main__"] = ModuleType("__main__")
        self._namespace = vars(module)
        shell = CommandShell(self._namespace, self._run_file, str(entry.parent / "%time"))
        vars(builtins)["get_ipython"] = self._namespace["get_ipython"] = lambda: shell
        self._namespace.update(__builtins__=builtins, __file__=str(entry), In=self._history, _=self._shown)

    def run(self) -> None:
        for cell in self._plan.cells:
            self._history.append(cell.source)
            with captured(cell.source, self._namespace):
                self._run_cell(cell)
            if cell.checks and self._plan.depth == Depth.ALL:
                self._seed()
                with suppress(FileNotFoundError):
                    for stem in cell.checks:
                        self._checker.check(stem, self._namespace)
        self._checker.finish(self._namespace)

    def _run_cell(self, cell: PlannedCell) -> None:
        if cell.source and not cell.source.startswith("%%"):
            self._seed()
        try:
            source = _BARE_MAGIC.sub(r"%\1", cell.source)
            statements = parse(self._sources, self._plan.entry, cell.number, source)
        except Unparsable as error:
            self._send(Problem(error.message, error.place))
            return
        self._functions |= {statement.defines for statement in statements}
        for statement in statements:
            if statement.key in self._plan.skip or not statement.runs_at(self._plan.depth, self._functions):
                continue
            self._send(Starting(statement.key, statement.place))
            try:
                self._execute(statement, is_last=statement is statements[-1])
            except BaseException as error:
                text = f"{type(error).__name__}: {self._sources.describe(error)}".removesuffix(": ")
                if statement is not statements[-1]:
                    text += f"\nThe rest of the {'file' if cell.number is None else 'cell'} did not run."
                self._send(Problem(text, statement.place))
                break
        end_cell()

    def _execute(self, statement: Statement, *, is_last: bool) -> None:
        node, filename = statement.node, statement.filename
        if is_last and isinstance(node, ast.Expr):
            code = compile(ast.Expression(node.value), filename, "eval", self._flags, dont_inherit=True)
        else:
            code = compile(ast.Module([node], []), filename, "exec", self._flags, dont_inherit=True)
        self._flags |= code.co_flags & FUTURE_FLAGS
        outcome = eval(code, self._namespace)
        if code.co_flags & inspect.CO_COROUTINE:
            outcome = asyncio.run(outcome)
        # `_` is the last value shown, until the student takes that name.
        if outcome is not None and self._namespace.get("_") is self._shown:
            self._namespace["_"] = self._shown = outcome

    def _run_file(self, path: Path) -> None:
        exec(compile(source_text(path.read_bytes()), path, "exec", dont_inherit=True), self._namespace)

    def _seed(self) -> None:
        seed, variable = self._plan.seed, self._plan.seed_variable
        if seed is not None and variable:
            self._namespace[variable] = seed
        elif seed is not None:
            np.random.seed(seed)
            random.seed(seed)
