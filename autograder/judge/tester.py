"""What every run of a test needs: the collected tests, their inputs, and the `student` fixture."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from autograder.judge.jobs import Case
from autograder.judge.pytest_driver import CollectedTest, Suite
from autograder.judge.skipping import KnownCases, Skipper
from autograder.remote.evidence import Evidence
from autograder.remote.forms import Form
from autograder.remote.proxies import StudentModule
from autograder.remote.session import Session

T = TypeVar("T")

_SECONDS_OF_BATCHES = 1.0  # of each submission: a slower one gains little, and would cost more to start again


class CalledTooFar(BaseException):
    """A batch made calls that a question's test would not have made, so the judging must start again."""

    def __init__(self, question: str) -> None:
        self.question = question


class Tester:
    """One for each judge. `reference_for` gives the reference as it stands for a question."""

    def __init__(self, suite: Suite, reference_for: Callable[[str], object]) -> None:
        self.suite = suite
        self.seconds = float("inf")  # for each question, which the judge sets from the job's limits
        self.cases = {one.test.id: [Case(item) for item in range(len(one.items))] for one in suite.tests}
        self.forms: Mapping[str, set[Form]] = {}  # of the reference's results, by test
        self.staff_functions: Mapping[str, Any] = {}  # tests get these in place of the student's edited ones
        self.known_cases = KnownCases()
        self._batches_until = 0.0
        self._unbatched: set[str] = set()
        self._reference_for = reference_for
        self._current: StudentInUse | None = None

    def tests_of(self, question: str) -> list[CollectedTest]:
        return [one for one in self.suite.tests if one.question == question]

    def begin_test(self, session: Session, collected: CollectedTest) -> "StudentInUse":
        if self._current is None or self._current.session is not session:
            self._drop_fixtures()
            self._current = StudentInUse(session, self.staff_functions)
        elif session.conversation.runner_lost:  # and with it the objects that fixtures hold
            self._drop_fixtures()
        self.suite.use(self._current.fixture)
        self.suite.arrays_may_differ |= collected.may_change_arguments
        self.suite.fixtures.reference = self._reference_for(collected.question)
        return self._current

    def with_batches(self, judge: Callable[[], T]) -> T:
        """Gives what `judge` would if each call waited for the one before. It may be called again."""
        self._batches_until, self._unbatched = time.monotonic() + _SECONDS_OF_BATCHES, set()
        try:
            while True:
                try:
                    return judge()
                except CalledTooFar as error:
                    self._unbatched.add(error.question)
                    if len(self._unbatched) > 1:
                        self._batches_until = 0.0
        finally:
            self._batches_until = 0.0

    def skipper(
        self,
        session: Session,
        collected: CollectedTest,
        cases: Sequence[Case],
        *,
        to_the_end: bool,
        in_batches: bool,
    ) -> Skipper | None:
        """Call after `begin_test`. None if every case of this run must run its body."""
        if self.staff_functions or not self.known_cases.is_worth_trying(collected.test.id):
            return None
        if self.suite.reads_clock or not self.suite.is_as_saved():
            return None
        in_batches &= time.monotonic() < self._batches_until and collected.question not in self._unbatched
        return Skipper(
            self.known_cases,
            self.suite,
            collected,
            session,
            cases,
            to_the_end=to_the_end,
            in_batches=in_batches,
        )

    def release(self) -> None:
        """Let go of a submission."""
        self._drop_fixtures()
        self.suite.arrays_may_differ = True
        self._current, self.staff_functions = None, {}

    def _drop_fixtures(self) -> None:
        if self._current:
            # Between tests nothing watches the runner, which may be gone, so a teardown must not call it.
            self._current.session.conversation.end_with(RuntimeError("the tests are over"))
            self._current.shared.clear()
        self.suite.drop_fixtures()


class StudentInUse:
    """A session, for as long as tests run on it and on no other."""

    def __init__(self, session: Session, staff_functions: Mapping[str, Any]) -> None:
        self.session = session
        self.shared: dict[str, tuple[Evidence, set[str]]] = {}  # what each longer-lived fixture saw and used
        wrapped = _StudentFixture(self._look_up, session.student, "")
        self.fixture = wrapped if staff_functions else session.student
        self._staff_functions = staff_functions

    def _look_up(self, module: StudentModule, prefix: str, name: str) -> Any:
        if prefix + name in self._staff_functions:
            self.session.conversation.evidence.touched = True
            return self._staff_functions[prefix + name]
        value = getattr(module, name)
        is_module = type(value) is StudentModule
        return _StudentFixture(self._look_up, value, f"{prefix}{name}.") if is_module else value


class _StudentFixture:
    def __init__(self, look_up: Callable[[StudentModule, str, str], Any], module: Any, prefix: str) -> None:
        self.__look_up, self.__module, self.__prefix = look_up, module, prefix

    def __getattr__(self, name: str) -> Any:
        return self.__look_up(self.__module, self.__prefix, name)

    def __repr__(self) -> str:
        return repr(self.__module)
