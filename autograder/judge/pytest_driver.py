"""Collects an assignment's tests once, with pytest itself, and reruns any of them on demand."""

import os
import re
import sys
import traceback
from collections.abc import Callable, Collection, Generator
from contextlib import suppress
from dataclasses import dataclass, field
from inspect import getdoc
from pathlib import Path
from typing import Any

import pytest

from autograder.course import Assignment
from autograder.course.assignment import HIDDEN_TESTS, PUBLIC_TESTS
from autograder.course.variants import split_docstring
from autograder.errors import AssignmentError
from autograder.judge.bounds import describe_fault, preparation_seconds, time_limit
from autograder.judge.fixtures import Fixtures
from autograder.judge.saved_state import SavedState
from autograder.remote.connection import Stop
from autograder.results import Test
from autograder.sandbox.own_memory import MemoryLimit

Body = Callable[[Any, dict[str, Any]], None]  # given the test function and its fixtures

_CLOCK = re.compile(
    rb"^[ \t]*(?:from|import)\b.*\b(?:time|timeit|datetime|cProfile)\b|\.(?:now|times)\(", re.MULTILINE
)
_OPTIONS = ["-qq", "--capture=no", "--import-mode=prepend", f"--config-file={os.devnull}"]
_UNUSED_PLUGINS = ["cacheprovider", "faulthandler", "logging", "threadexception", "unraisableexception"]
_UNUSED_PLUGINS += ["junitxml", "pastebin", "setuponly", "setupplan", "stepwise"]  # these only slow the start


@dataclass
class CollectedTest:
    """A test function, with one pytest item for each of its parameters."""

    test: Test
    question: str
    may_change_arguments: bool
    where: str  # file and line
    items: list[pytest.Function] = field(default_factory=list)


class Suite:
    """A pytest plugin. `open` runs its argument in place of pytest's loop over the tests."""

    def __init__(self, assignment: Assignment, public_only: bool, only: Collection[str] | None) -> None:
        self.tests: list[CollectedTest] = []
        self.all_tests: list[CollectedTest] = []  # whatever `only` says
        self.fixtures = Fixtures()
        self.memory = MemoryLimit(assignment.config.limits.memory_mb)
        self.comparison: tuple[str, Any, Any] | None = None  # the last one in a failed `assert`
        self.arrays_may_differ = False  # from the saved ones, which the next change of student puts back
        self.reads_clock = False  # some test may time the student's code
        self._assignment, self._only = assignment, only
        names = [PUBLIC_TESTS] if public_only else [PUBLIC_TESTS, HIDDEN_TESTS]
        self._files = [assignment.folder / name for name in names if (assignment.folder / name).is_file()]
        self._error: BaseException | None = None
        self._saved = SavedState(())
        self._parameters: dict[pytest.Function, SavedState] = {}
        self._last_item: pytest.Function | None = None
        self._is_as_saved: bool | None = None  # None once a test has run, until it is asked
        self._changing: set[pytest.Function] = set()  # items that were seen to change their parameters

    def open(self, use: Callable[[], None]) -> None:
        folder = self._assignment.folder
        if not self._files and self._assignment.config.manual:
            use()
            return
        if not self._files:
            raise AssignmentError(f"{folder} has no {PUBLIC_TESTS}.")
        self._use, self._collected = use, False
        options = [*_OPTIONS, f"--rootdir={folder}", f"--confcutdir={folder}", "--disable-plugin-autoload"]
        options += [f"-pno:{name}" for name in _UNUSED_PLUGINS]
        pytest.main(
            [*options, *map(str, self._files)], plugins=[self, self.fixtures, self.fixtures.definitions()]
        )
        if self._error:
            raise self._error
        if not self._collected:
            raise AssignmentError(f"pytest could not start in {folder}. Run `pytest` there to see why.")

    def save_state(self, reference: object) -> None:
        """Remember the data of the tests and the reference, before any test has run."""
        own = {name: one for name, one in sys.modules.copy().items() if self._is_own(_file_of(one))}
        items = [item for collected in self.tests for item in collected.items]
        examples = [
            (example.args, example.kwargs)
            for item in items
            for example in getattr(item.obj, "hypothesis_explicit_examples", ())
        ]
        sources = (Path(_file_of(module)) for module in own.values())
        tests = [path for path in sources if path.is_relative_to(self._assignment.folder) and path.is_file()]
        self.reads_clock = any(_CLOCK.search(path.read_bytes()) for path in tests)
        self._saved = SavedState([*own.values(), reference, *examples], own.keys())
        self._parameters = {
            item: SavedState(item.callspec.params.values(), own.keys())
            for item in items
            if hasattr(item, "callspec")
        }

    def use(self, student: object) -> None:
        """Run tests on `student` from now on, with nothing left over from the one before."""
        if student is not self.fixtures.student:
            self.drop_fixtures()
            self._saved.restore(arrays=self.arrays_may_differ)
            self.fixtures.student, self.arrays_may_differ = student, False
            self._is_as_saved = self._is_as_saved or None

    def is_as_saved(self) -> bool:
        """Whether the data of the tests and the reference is known to be as it was before any test."""
        if self._is_as_saved is None:
            self._is_as_saved = self._saved.is_unchanged()
        return self._is_as_saved

    def stands_alone(self, item: pytest.Function) -> bool:
        """Whether the item has no fixture, instance or parameter that could take state from case to case."""
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        homes = {name: defs[-1].func.__module__ for name, defs in item._fixtureinfo.name2fixturedefs.items()}
        ours = dict.fromkeys(("student", "reference"), Fixtures.__module__)
        ours |= dict.fromkeys(parameters, pytest.Function.__module__)  # unless they are indirect
        return item.cls is None and item not in self._changing and homes.items() <= ours.items()

    def drop_fixtures(self) -> None:
        """Tear down the fixtures that outlive a test. The next test to ask builds them again."""
        self._leave(None)
        self.fixtures.finish_all()

    def run(self, item: pytest.Function, body: Body) -> None:
        """Set up the item's fixtures, run `body`, and tear down its own. Raises what any of these raise."""
        self._body = body
        if self._last_item and self._last_item.parent is not item.parent:
            self._leave(item)
        self._last_item, self._is_as_saved = item, None
        try:
            item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        finally:
            if item in self._parameters and not self._parameters[item].is_unchanged():
                self._changing.add(item)
                self._parameters[item].restore()

    def locate(self, error: BaseException, default: str) -> str:
        """The innermost line of the course's own files in a traceback."""
        if isinstance(error, SyntaxError) and error.filename:
            return f"{error.filename}:{error.lineno}"
        for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
            if self._is_own(frame.f_code.co_filename):
                return f"{frame.f_code.co_filename}:{line}"
        return default

    def _is_own(self, file: str) -> bool:
        folders = (self._assignment.folder, self._assignment.reference_folder)
        # A student's environment may lie inside the assignment's folder.
        return "site-packages" not in file and file.startswith(tuple(f"{f}{os.sep}" for f in folders if f))

    def _leave(self, next_item: pytest.Function | None) -> None:
        """Tear down the fixtures that `next_item` does not share. Their tests have their verdicts."""
        item, self._last_item = self._last_item, None
        for node in (
            item.listchain() if item else ()
        ):  # a teardown that fails leaves the outer scopes standing
            with suppress(BaseExceptionGroup, Exception, Stop, pytest.fail.Exception):
                node.session._setupstate.teardown_exact(next_item)
                return

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self) -> Generator[None, Any, Any]:
        seconds = preparation_seconds(self._assignment.config.limits)
        with self.memory.applied(), time_limit(seconds):
            return (yield)

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "question: the question that a test counts towards")

    def pytest_exception_interact(self, node: pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        if call.excinfo and not self._error:
            error = call.excinfo.value
            error = error.__cause__ or error if isinstance(error, node.CollectError) else error
            where = self.locate(error, f"{node.path}:1")
            self._error = AssignmentError(f"{where}: {describe_fault(error, self.memory)}")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped:
            path = self._assignment.folder / report.fspath
            self._error = AssignmentError(f"{path}:1: this file skips its tests, so they cannot be graded.")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self._collected = True
        try:
            if not self._error:
                self._gather(session.items)
                self._use()
        except BaseException as error:
            self._error = error
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Function) -> bool:
        """pytest's own would format each failure, which costs fifty times more than the test."""
        item._initrequest()
        try:
            item.ihook.pytest_runtest_setup(item=item)
            self._body(item.obj, {name: item.funcargs[name] for name in item._fixtureinfo.argnames})
        finally:
            self._tear_down(item)
        return True

    def _tear_down(self, item: pytest.Function) -> None:
        try:
            # With its parent as the next item, only the test's own fixtures end.
            item.ihook.pytest_runtest_teardown(item=item, nextitem=item.parent)
        except BaseException:
            self.drop_fixtures()
            raise

    def pytest_assertrepr_compare(self, op: str, left: Any, right: Any) -> None:
        self.comparison = op, left, right

    def _gather(self, items: list[pytest.Item]) -> None:
        tests: dict[tuple[str, int], CollectedTest] = {}
        for item in items:
            where = f"{item.path}:{(item.location[1] or 0) + 1}"
            mark = _question_mark(item, where)
            assert isinstance(item, pytest.Function)
            name = item.nodeid.partition("[")[0]
            if (name, id(mark)) not in tests:
                title, hint = split_docstring(getdoc(item.obj))
                title = title or item.originalname.removeprefix("test_").replace("_", " ").capitalize()
                twins = sum(other == name for other, _ in tests)  # parameters may carry their own marks
                hidden = item.path.name != PUBLIC_TESTS
                test = Test(
                    f"{name}#{twins + 1}" if twins else name, title, mark.kwargs["points"], hidden, hint
                )
                tests[name, id(mark)] = CollectedTest(
                    test, mark.args[0], mark.kwargs["may_change_arguments"], where
                )
            tests[name, id(mark)].items.append(item)
        self.all_tests = list(tests.values())
        if not tests and not self._assignment.config.manual:
            raise AssignmentError(f"{self._files[0]}:1: there are no tests.")
        questions = dict.fromkeys(collected.question for collected in self.all_tests)
        if unknown := [name for name in self._only or () if name not in questions]:
            raise AssignmentError(f"There is no question {unknown[0]}. There are: {', '.join(questions)}.")
        self.tests = [one for one in self.all_tests if self._only is None or one.question in self._only]


def _file_of(module: object) -> str:
    """Without `getattr`, which would make a lazy module import itself."""
    return str(getattr(module, "__dict__", {}).get("__file__") or "")


def _question_mark(item: pytest.Item, where: str) -> pytest.Mark:
    marks = list(item.iter_markers("question"))
    if (
        not isinstance(item, pytest.Function)
        or len(marks) != 1
        or "may_change_arguments" not in marks[0].kwargs
    ):
        raise AssignmentError(
            f'{where}: {item.name} needs one @question("name", points=...), from autograder.'
        )
    if item.get_closest_marker("xfail"):
        raise AssignmentError(f"{where}: {item.name} is marked xfail, so it cannot earn points.")
    if item.path.name == PUBLIC_TESTS and "reference" in item.fixturenames:
        raise AssignmentError(f"{where}: {item.name} is public, and students do not have the reference.")
    return marks[0]
