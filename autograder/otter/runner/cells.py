"""Runs a submission as otter does: cell by cell, in order, as `__main__`. An error ends its cell."""

import builtins
import os
import random
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import ModuleType

import numpy as np

from autograder.otter.messages import Plan, PlannedCell
from autograder.otter.runner.checks import Checker
from autograder.otter.runner.kernel import InlineFigures, draw_inline
from autograder.runner.interpreter import Interpreter
from autograder.runner.shell import Shell, captured
from autograder.runner.sources import Sources
from autograder.runner.statements import parse
from autograder.submission.code import read_sources
from autograder.wire.loading import Depth, Problem, Starting
from autograder.wire.messages import Message


class CellRunner:
    def __init__(
        self, plan: Plan, sources: Sources, checker: Checker, send: Callable[[Message], None]
    ) -> None:
        self._plan, self._sources, self._checker, self._send = plan, sources, checker, send
        self._functions: set[str] = set()
        self._figures = InlineFigures(())

        entry = sources.folder / plan.entry
        os.chdir(entry.parent)
        sys.path += ["", str(entry.parent)]
        sys.argv = [entry.name]
        module = sys.modules["__main__"] = ModuleType("__main__")
        self._namespace = vars(module)
        self._interpreter = Interpreter(self._namespace)
        shell = Shell(self._namespace, sources.folder, self._run_file, draw_inline)
        vars(builtins)["get_ipython"] = self._namespace["get_ipython"] = lambda: shell
        self._namespace.update(__builtins__=builtins, __file__=str(entry))

    def run(self) -> None:
        self._figures.start()
        for cell in self._plan.cells:
            self._interpreter.start_cell(cell.source)
            with captured(cell.source, self._namespace):
                self._run_cell(cell)
            with suppress(Exception):
                self._figures.take_new()
            if cell.checks and self._plan.depth == Depth.ALL:
                self._seed()
                with suppress(FileNotFoundError):
                    for stem in cell.checks:
                        self._checker.check(stem, self._namespace)
        self._checker.finish(self._namespace)

    def _run_cell(self, cell: PlannedCell) -> None:
        if cell.source and not cell.source.startswith("%%"):
            self._seed()
        *_, statements, errors = parse(self._sources, self._plan.entry, cell.number, cell.source)
        if errors:
            self._send(errors[0])
            return
        self._functions |= {statement.defines for statement in statements}
        for statement in statements:
            if statement.key in self._plan.skip or not statement.runs_at(self._plan.depth, self._functions):
                continue
            self._send(Starting(statement.key, statement.place))
            try:
                self._interpreter.execute(statement)
            except BaseException as error:
                text = self._sources.summarise(error)
                if statement is not statements[-1]:
                    text += f"\nThe rest of the {'file' if cell.number is None else 'cell'} did not run."
                self._send(Problem(text, statement.place))
                break

    def _run_file(self, path: Path) -> None:
        file = Path(os.path.relpath(path, self._sources.folder)).as_posix()
        for number, source in read_sources(file, path.read_bytes()):
            *_, statements, errors = parse(self._sources, file, number, source)
            if errors:
                raise SyntaxError(f"{file}: {errors[0].text}")
            for statement in statements:
                self._interpreter.execute(statement)

    def _seed(self) -> None:
        seed, variable = self._plan.seed, self._plan.seed_variable
        if seed is not None and variable:
            self._namespace[variable] = seed
        elif seed is not None:
            np.random.seed(seed)
            random.seed(seed)
