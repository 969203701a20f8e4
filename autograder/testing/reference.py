"""Runs the reference in this process, and keeps its variables as they stood at each `check` cell."""

import ast
import linecache
import os
import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, chdir, nullcontext, suppress
from copy import deepcopy
from difflib import get_close_matches
from functools import cached_property, reduce, wraps
from importlib import import_module
from itertools import groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from types import FunctionType, ModuleType
from typing import Any

from autograder.course import Assignment
from autograder.course.reference_code import MAIN, Part
from autograder.course.syntax import checked_questions
from autograder.course.tested_names import ANY_QUESTION, names_read
from autograder.runner.figures import Figures
from autograder.runner.outputs import Outputs
from autograder.runner.randomness import reseed
from autograder.runner.shell import Shell
from autograder.testing.reference_folder import fill_folder, use_modules_of
from autograder.wire.encode import MAX_PARTS
from autograder.wire.lists import Drained

__all__ = ["Reference", "ReferenceRun", "at_question", "close_reference", "use_modules_of", "value_of"]

_END = ""
_FILE_WORDS = re.compile(r"open|load|save|read|write|dump|\.to_|txt|file|path|\bos\.|data/", re.IGNORECASE)


class ReferenceRun:
    """The solution after it has run, in a folder of its own."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment, self._code, self._outline = assignment, assignment.code, assignment.outline()
        # A folder like a student's, so that what the solution writes does not end up in the course.
        self._scratch = TemporaryDirectory(prefix="autograder-reference-", ignore_cleanup_errors=True)
        self.folder = Path(self._scratch.name).resolve()
        fill_folder(self.folder, assignment)
        main = ModuleType(f"reference_of_{assignment.name}")
        main.__file__ = str(assignment.solution)
        sys.modules[main.__name__] = main
        self._main = vars(main)
        self._states: dict[str, dict[str, Any]] = {}
        self._present = _END
        # Changing folder for each call is slow enough to notice.
        self._uses_files = bool(assignment.given_paths()) or any(
            _FILE_WORDS.search(part.source) for part in self._code.parts
        )
        self._figures = Figures(self._outline.ids)
        self.outputs = Outputs(self._figures, self.folder, namespace=self._main)
        self._figures.start()
        use_modules_of(assignment)
        os.environ.setdefault("MPLBACKEND", "Agg")
        reseed()
        with ExitStack() as unless_run:
            unless_run.callback(self.close)
            with chdir(self.folder):
                self._run_main()
                self._modules = {name: import_module(name) for name in self._outline.modules}
            unless_run.pop_all()

    def close(self) -> None:
        self._scratch.cleanup()

    def is_module(self, dotted: str) -> bool:
        return any(f"{module}.".startswith(f"{dotted}.") for module in self._modules)

    def namespace(self, question: str, module: str) -> dict[str, Any]:
        self._return_to(question)
        return self._main if module == MAIN else vars(self._modules.get(module) or sys.modules[module])

    def as_at(self, question: str) -> AbstractContextManager[object]:
        """For calling one of its functions, which may read the notebook's variables and open its files."""
        self._return_to(question)
        return chdir(self.folder) if self._uses_files else nullcontext()

    def _return_to(self, question: str) -> None:
        """Functions hold on to one dictionary of globals, so it is the contents that are exchanged."""
        wanted = question if question in self._states else _END
        if wanted != self._present:
            self._states[self._present] = dict(self._main)
            self._main.clear()
            self._main.update(self._states[wanted])
            self._present = wanted

    def _run_main(self) -> None:
        self._figures.watcher.expect("\n".join(part.source for part in self._code.parts_of(MAIN)))
        if not self._code.notebook:
            for part in self._code.parts_of(MAIN):
                self._execute(part, part.tree.body)
            self._figures.end_cell(None)
            return
        shell = Shell(self._main, self.folder, self._run_file, lambda _: None)
        self._main.update(get_ipython=lambda: shell, display=print)
        for part in self._code.parts_of(MAIN):
            for checked, nodes in groupby(_without_main_guard(part.tree.body), checked_questions):
                if checked is None:
                    self._execute(part, list(nodes))
                for question in checked or ():
                    self._figures.end_question(question)
                    self._keep(question)
            self._figures.end_cell(part.cell and part.cell.number)

    def _execute(self, part: Part, nodes: list[ast.stmt]) -> None:
        filename = f"{part.path}, cell {part.cell.number}" if part.cell else str(part.path)
        if part.cell:
            linecache.cache[filename] = len(part.source), None, part.source.splitlines(True), filename
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if part.cell else 0
        outcome = eval(compile(ast.Module(nodes, []), filename, "exec", flags, dont_inherit=True), self._main)
        if outcome is not None:
            self._loop.run_until_complete(outcome)

    @cached_property
    def _loop(self) -> Any:
        """One for all cells, so that a task made in one can be awaited in the next."""
        import asyncio

        return asyncio.new_event_loop()

    def _run_file(self, path: Path) -> None:
        path = path if path.exists() else self._code.folder / path.name
        exec(compile(path.read_bytes(), path, "exec"), self._main)

    def _keep(self, question_id: str) -> None:
        """Later cells may change a value in place, so all that the question's tests can read is copied."""
        question = self._outline.question(question_id)
        if question and not question.is_judged_at_check:
            return
        tests = self._assignment.test_code
        nodes = [*tests.get(question_id, ()), *tests.get(ANY_QUESTION, ())]
        read = names_read(nodes, "student") | names_read(nodes, "reference")
        read.update((*question.names, *question.also_sets) if question else ())
        state = self._states[question_id] = dict(self._main)
        for name in {dotted.partition(".")[0] for dotted in read} & state.keys():
            with suppress(Exception):  # a module or an open file stays as it is
                state[name] = deepcopy(state[name])


def _without_main_guard(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """A notebook is `__main__`, but here that name is taken."""
    for node in body:
        is_guard = isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"
        yield from node.body if is_guard and isinstance(node, ast.If) else [node]


class Reference:
    """`reference.f(x)`, `reference.variable` and `reference.module.f(x)`. Making one runs the solution."""

    def __init__(self, source: Assignment | ReferenceRun, question: str = "", module: str = "") -> None:
        self.__run = source if isinstance(source, ReferenceRun) else ReferenceRun(source)
        self.__question, self.__module = question, module
        self.__views: dict[str, Reference] = {}

    @property
    def _autograder_outputs(self) -> Outputs:
        self.__run.namespace(self.__question, MAIN)  # a name is replaced among this question's variables
        return self.__run.outputs

    def _close(self) -> None:
        self.__run.close()

    def _at_question(self, question: str) -> "Reference":
        if question not in self.__views:
            self.__views[question] = Reference(self.__run, question)
        return self.__views[question]

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_Reference__")):
            raise AttributeError(name)
        dotted = f"{self.__module}.{name}".lstrip(".")
        if self.__run.is_module(dotted):
            return Reference(self.__run, self.__question, dotted)
        namespace = self.__run.namespace(self.__question, self.__module)
        if name not in namespace:
            nearest = get_close_matches(name, namespace, n=1)
            advice = f" Did you mean {nearest[0]}?" if nearest else ""
            raise AttributeError(f"The reference does not define {dotted}.{advice}")
        if isinstance(value := namespace[name], FunctionType):
            value = vars(self)[name] = _as_students(value, self.__run, self.__question)
        return value


def at_question(reference: Reference, question: str) -> Reference:
    """The reference as that question is judged: a notebook's variables as they stood at its `check` cell."""
    return reference._at_question(question)


def close_reference(reference: Reference) -> None:
    """Removes its folder. A process that ends with `os._exit` has to call this."""
    reference._close()


def value_of(reference: Reference, dotted: str) -> Any:
    return reduce(getattr, dotted.split("."), reference)


def _as_students(function: FunctionType, run: ReferenceRun, question: str) -> Any:
    """A student's generator arrives as a list of bounded length, so the reference's does too."""

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        with run.as_at(question):
            result = function(*args, **kwargs)
            if not isinstance(result, Iterator):
                return result
            items = Drained(islice(result, MAX_PARTS + 1))
        if len(items) > MAX_PARTS:
            raise OverflowError(f"{function.__name__} never ends, or yields more than {MAX_PARTS:,} items")
        return items

    return call
