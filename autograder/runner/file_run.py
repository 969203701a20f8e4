"""Runs one script or notebook a statement at a time, so that a statement which fails costs only itself."""

import ast
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from autograder.runner.blocks import cut_off
from autograder.runner.interpreter import Interpreter
from autograder.runner.shell import captured
from autograder.runner.sources import Sources
from autograder.runner.statements import ASSIGNMENTS, IMPORTS, ParsedCell, Statement
from autograder.runner.uses import UNBOUND, global_value
from autograder.wire.loading import Load


class Supervisor(Protocol):
    """What a `FileRun` needs of the loader."""

    load: Load
    sources: Sources
    missed: set[str]  # the packages that the latest statement could not import

    def has_stopped(self) -> bool: ...

    def attempt(self, run: "FileRun", statement: Statement, *, is_retry: bool) -> BaseException | None:
        """Execute a statement, unless loading stops just before it, and give its error."""


class FileRun:
    def __init__(self, loader: Supervisor, cells: Sequence[ParsedCell], namespace: dict[str, Any]) -> None:
        self.cells, self.namespace = cells, namespace
        self.statements = [statement for cell in cells for statement in cell.statements]
        self.interpreter = Interpreter(namespace)
        self.failed: dict[Statement, BaseException] = {}
        self._loader = loader
        self._tried: list[Statement] = []
        self._functions = {statement.defines for statement in self.statements}
        self._began_stopped = loader.has_stopped()  # then it is needed whole, by what ran before the stop
        self._is_main = namespace.get("__name__") == "__main__"
        self._main_block = [
            inner for guard in self.statements if not self._is_main for inner in self._body(guard)
        ]

    def run(self, end_cell: Callable[[int | None], None] = lambda cell: None) -> None:
        for cell in self.cells:
            if cell.number is not None:
                self.interpreter.start_cell(cell.source)
            with captured(cell.source, self.namespace):
                self._run_all(cell.statements)
            end_cell(cell.number)
            if self._is_cut_short:
                break
        self.retry()

    def retry(self) -> None:
        """Cells are often run out of order, so a statement may need a name that only a later cell makes."""
        for _ in range(3):
            waiting = self._worth_retrying()
            for statement in waiting:
                if self._loader.attempt(self, statement, is_retry=True) is None:
                    del self.failed[statement]
            if all(statement in self.failed for statement in waiting):
                break

    def run_main_block(self, lacking: set[str]) -> bool:
        """Run what is under `if __name__ == "__main__":`, as far as it bears on names that answers lack."""
        block = self._main_block
        lacking = lacking | {
            error.name for error in self.failed.values() if isinstance(error, NameError) and error.name
        }
        needed = [
            n for n, statement in enumerate(block) if (statement.binds | statement.alters) & {*lacking, "*"}
        ]
        nodes = (node for statement in self.statements for node in ast.walk(statement.node))
        if any(isinstance(node, ast.Global) and lacking.intersection(node.names) for node in nodes):
            needed.append(len(block))  # any call in it may bind them
        if needed:
            self._main_block, self._began_stopped = block[needed[-1] + 1 :], self._loader.has_stopped()
            self._run_all(block[: needed[-1] + 1])
            self.retry()
        return bool(needed)

    @property
    def has_main_block(self) -> bool:
        return bool(self._main_block)

    def main_block_binds(self, name: str) -> bool:
        return any(name in statement.binds for statement in self._main_block)

    @property
    def _is_cut_short(self) -> bool:
        return self._loader.has_stopped() and not self._began_stopped

    def _body(self, guard: Statement) -> list[Statement]:
        return guard.inner(self._loader.sources, guard.main_block)

    def _run_all(self, statements: Sequence[Statement]) -> None:
        load = self._loader.load
        for statement in statements:
            if self._is_cut_short:
                return
            if statement.main_block and self._is_main:
                self._run_all(self._body(statement))
            elif statement.key not in load.skip and statement.runs_at(load.depth, self._functions):
                self._run_one(statement)

    def _run_one(self, statement: Statement) -> None:
        self._tried.append(statement)
        if (error := self._loader.attempt(self, statement, is_retry=False)) is not None:
            self.failed[statement] = error
        if self._loader.missed and not statement.defines:
            rest = statement.inner(self._loader.sources, cut_off(statement.node, self._loader.missed) or ())
            # Where the student's own `except` dealt with it, what that bound must stand.
            self._run_all(rest if error else [one for one in rest if self._is_wanting(one, statement)])

    def _is_wanting(self, inner: Statement, block: Statement) -> bool:
        if inner.defines:  # it may replace a stub, but not a fallback of the same name
            return sum(getattr(part, "name", "") == inner.defines for part in block.parts) == 1
        return bool(inner.binds) and all(
            global_value(self.namespace, name) is UNBOUND for name in inner.binds
        )

    def _worth_retrying(self) -> list[Statement]:
        """Failed definitions, assignments and imports, unless a later statement has bound the same name."""
        waiting: list[Statement] = []
        bound_later: set[str] = set()
        # `Answers` knows the order of an answer's definitions, so these cannot displace a later one.
        answers = set(self._loader.load.all_names)
        for statement in reversed(self._tried if self.failed else []):
            if (error := self.failed.get(statement)) is None:
                bound_later |= statement.binds - answers
            elif not statement.binds & bound_later and (
                statement.defines
                or (isinstance(error, NameError) and isinstance(statement.node, ASSIGNMENTS))
                or (isinstance(error, ModuleNotFoundError) and isinstance(statement.node, IMPORTS))
            ):
                waiting.append(statement)
        return waiting[::-1]
