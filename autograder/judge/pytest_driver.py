"""Collects an assignment's tests once, with pytest itself, and reruns any of them on demand."""

import os
import traceback
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from inspect import getdoc
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

import pytest

from autograder.course import Assignment
from autograder.course.assignment import HIDDEN_TESTS, PUBLIC_TESTS
from autograder.course.variants import split_docstring
from autograder.errors import AssignmentError
from autograder.results import Question, Test

Body = Callable[[Any, dict[str, Any]], None]  # given the test function and its fixtures

_OPTIONS = ["-qq", "--capture=no", "--import-mode=prepend", f"--config-file={os.devnull}"]
_UNUSED_PLUGINS = ["cacheprovider", "faulthandler", "logging", "threadexception", "unraisableexception"]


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
        self.checks: list[CollectedTest] = []
        self.all_questions: tuple[str, ...] = ()
        self.student: Any = None
        self.reference: Any = None
        self.comparison: tuple[str, Any, Any] | None = None  # the last one in a failed `assert`
        self._assignment, self._only = assignment, only
        names = [PUBLIC_TESTS] if public_only else [PUBLIC_TESTS, HIDDEN_TESTS]
        self._files = [assignment.folder / name for name in names if (assignment.folder / name).is_file()]
        self._error: BaseException | None = None

    @property
    def questions(self) -> tuple[Question, ...]:
        names = dict.fromkeys(check.question for check in self.checks)
        return tuple(Question(n, tuple(c.test for c in self.checks if c.question == n)) for n in names)

    def open(self, use: Callable[[], None]) -> None:
        folder = self._assignment.folder
        if not self._files:
            raise AssignmentError(f"{folder} has no {PUBLIC_TESTS}.")
        self._use, self._collected = use, False
        options = [*_OPTIONS, f"--rootdir={folder}", f"--confcutdir={folder}", "--disable-plugin-autoload"]
        options += [f"-pno:{name}" for name in _UNUSED_PLUGINS]
        pytest.main([*options, *map(str, self._files)], plugins=[self, _fixtures(self)])
        if self._error:
            raise self._error
        if not self._collected:
            raise AssignmentError(f"pytest could not start in {folder}. Run `pytest` there to see why.")

    def run(self, item: pytest.Function, body: Body) -> None:
        """Set up the item's fixtures, run `body`, and tear them down. Raises what any of these raise."""
        self._body = body
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None)

    def locate(self, error: BaseException, default: str) -> str:
        """The innermost line of the course's own files in a traceback."""
        folders = (self._assignment.folder, self._assignment.reference_folder)
        if isinstance(error, SyntaxError) and error.filename:
            return f"{error.filename}:{error.lineno}"
        for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
            if Path(frame.f_code.co_filename).parent in folders:
                return f"{frame.f_code.co_filename}:{line}"
        return default

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "question: the question that a test counts towards")

    def pytest_exception_interact(self, node: pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        if call.excinfo and not self._error:
            error = call.excinfo.value
            error = error.__cause__ or error if isinstance(error, node.CollectError) else error
            where = self.locate(error, f"{node.path}:1")
            self._error = AssignmentError(f"{where}: {type(error).__name__}: {getattr(error, 'msg', error)}")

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
            item.ihook.pytest_runtest_teardown(item=item, nextitem=None)
        return True

    def pytest_assertrepr_compare(self, op: str, left: Any, right: Any) -> None:
        self.comparison = op, left, right

    def _gather(self, items: list[pytest.Item]) -> None:
        checks: dict[tuple[str, int], CollectedTest] = {}
        for item in items:
            where = f"{item.path}:{(item.location[1] or 0) + 1}"
            mark = _question_mark(item, where)
            assert isinstance(item, pytest.Function)
            name = item.nodeid.partition("[")[0]
            if (name, id(mark)) not in checks:
                title, hint = split_docstring(getdoc(item.obj))
                title = title or item.originalname.removeprefix("test_").replace("_", " ").capitalize()
                twins = sum(other == name for other, _ in checks)  # parameters may carry their own marks
                hidden = item.path.name != PUBLIC_TESTS
                test = Test(
                    f"{name}#{twins + 1}" if twins else name, title, mark.kwargs["points"], hidden, hint
                )
                checks[name, id(mark)] = CollectedTest(
                    test, mark.args[0], mark.kwargs["may_change_arguments"], where
                )
            checks[name, id(mark)].items.append(item)
        self.all_questions = tuple(dict.fromkeys(check.question for check in checks.values()))
        if not checks:
            raise AssignmentError(f"{self._files[0]}:1: there are no tests.")
        if unknown := [name for name in self._only or () if name not in self.all_questions]:
            raise AssignmentError(
                f"There is no question {unknown[0]}. There are: {', '.join(self.all_questions)}."
            )
        self.checks = [
            check for check in checks.values() if self._only is None or check.question in self._only
        ]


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


def _fixtures(suite: Suite) -> ModuleType:
    @pytest.fixture(scope="session")
    def student() -> Any:
        return suite.student

    @pytest.fixture(scope="session")
    def reference() -> Any:
        return suite.reference

    @pytest.fixture
    def tmp_path() -> Iterator[Path]:
        """pytest's own needs the test reports that are not made here."""
        with TemporaryDirectory() as folder:
            yield Path(folder)

    plugin = ModuleType("autograder_fixtures")
    vars(plugin).update(student=student, reference=reference, tmp_path=tmp_path)
    return plugin
