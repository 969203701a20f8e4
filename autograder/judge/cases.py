"""Runs one test on one student: replays its recorded inputs, or lets Hypothesis drive it."""

import pickle
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from autograder.errors import AssignmentError, AutograderError
from autograder.judge import explain, hypothesis_driver
from autograder.judge.jobs import Case
from autograder.judge.pytest_driver import CollectedTest, Suite
from autograder.remote.connection import Stop
from autograder.remote.conversation import NOTHING
from autograder.remote.proxies import Handle
from autograder.remote.session import Session
from autograder.results import Failure, Kind
from autograder.runner.randomness import reseed
from autograder.testing.values import AnyOrder, Mismatch

_SHRINK_CALLS = 120
_SLOW_TO_CHECK = Failure(Kind.LIMIT, "Checking your result took too long. (Limit: `question_seconds`.)")


class CaseFailure(NamedTuple):
    """A failed case, and what the student's code gave in it."""

    failure: Failure
    outputs: list[Any]
    any_order: bool = False


class _Enough(BaseException):
    """Gets out of Hypothesis, which would go on."""


class _Missed(Exception):
    """Tells Hypothesis to shrink."""


class TestRun:
    """Raises `AssignmentError` where the test is at fault."""

    def __init__(
        self,
        suite: Suite,
        check: CollectedTest,
        session: Session,
        seconds_left: float,
        *,
        notice_changes: bool = True,
    ) -> None:
        self.misses: dict[int, CaseFailure] = {}  # by the case's number
        self.seconds = 0.0
        self._suite, self._check, self._session = suite, check, session
        self._seconds_left, self._notice_changes = seconds_left, notice_changes
        self._conversation = session.conversation
        self._number = 0

    def run(
        self, cases: Iterable[tuple[int, Case]], *, to_the_end: bool = False, shrink: bool = False
    ) -> None:
        """Stops at the first miss, unless `to_the_end`."""
        self._to_the_end, self._shrink = to_the_end, shrink
        self._suite.student = self._session.student
        self._conversation.begin_test(
            self._seconds_left, may_change_arguments=self._check.may_change_arguments
        )
        self.evidence = self._conversation.evidence
        reseed()
        with suppress(_Enough), time_limit(max(self._seconds_left, 10), self._session):
            for item, group in groupby(cases, key=lambda pair: pair[1].item):
                self._run_item(item, list(group))
        try:
            self.seconds = self._conversation.end_test()
        except Stop as stop:
            self.misses[self._number] = CaseFailure(stop.failure, [])
        if not self.misses and not self.evidence.touched and not to_the_end:
            raise AssignmentError(f"{self._check.where}: this test never uses `student`.")

    def _run_item(self, item: int, cases: list[tuple[int, Case]]) -> None:
        self._number = cases[0][0]
        self._conversation.begin_case()
        try:
            self._suite.run(self._check.items[item], partial(self._body, cases))
        except (_Enough, KeyboardInterrupt, AutograderError):
            raise
        except BaseException as error:  # from a fixture, or from Hypothesis itself
            self._note(self._miss(error))

    def _body(self, cases: list[tuple[int, Case]], function: Any, fixtures: dict[str, Any]) -> None:
        case = cases[0][1]
        if not hypothesis_driver.is_property(function):
            self._note(self._attempt(partial(function, **fixtures)))
        elif case.inputs is None or self._shrink:
            self._go_live(function, fixtures, case)
        else:
            body = hypothesis_driver.body_of(function)
            with hypothesis_driver.replay_context(function):
                for self._number, case in cases:
                    self._conversation.begin_case()
                    self._note(self._attempt(partial(body, **fixtures, **pickle.loads(case.inputs or b""))))

    def _go_live(self, function: Any, fixtures: dict[str, Any], case: Case) -> None:
        calls_left = _SHRINK_CALLS

        def visit(body: Callable[[], None], inputs: dict[str, Any]) -> None:
            nonlocal calls_left
            self._conversation.begin_case()
            miss = self._attempt(body, may_reject=case.may_reject)
            if not self._shrink:
                self._note(miss)
                return
            calls_left -= bool(self.misses)
            if calls_left < 0 or (miss and miss.failure.kind in (Kind.LIMIT, Kind.CRASHED)):
                raise _Enough
            if miss:
                self.misses[self._number] = miss  # Hypothesis tries only what is simpler than its best
                raise _Missed

        try:
            name = self._check.items[case.item].name
            hypothesis_driver.generate(function, fixtures, name, visit, shrink=self._shrink)
        except Exception:
            if not self._shrink:
                raise

    def _attempt(self, body: Callable[[], None], *, may_reject: bool = False) -> CaseFailure | None:
        self._suite.comparison = None
        try:
            body()
        except (KeyboardInterrupt, AutograderError, hypothesis_driver.StopTest):
            raise
        except BaseException as error:
            if (
                may_reject
                and isinstance(error, hypothesis_driver.UnsatisfiedAssumption)
                and not self._conversation.verdict
            ):
                raise
            return self._miss(error)
        if self._conversation.verdict:
            return self._miss(self._conversation.verdict)
        calls = self._conversation.calls
        if self._notice_changes and (call := next((call for call in calls if call.changed), None)):
            place = self._session.place_of(self._check.question)
            return CaseFailure(explain.changed_argument(call, calls, place), [call.changed])
        return None

    def _miss(self, error: BaseException) -> CaseFailure:
        error = self._conversation.verdict or error
        if explain.is_fault_of_test(error, self.evidence.touched):
            where = self._suite.locate(error, self._check.where)
            raise AssignmentError(f"{where}: the test itself failed. {type(error).__name__}: {error}")
        calls = self._conversation.calls
        place = self._session.place_of(self._check.question)
        outputs = [
            type(call.error).__name__ if call.result is NOTHING else call.result
            for call in calls
            if not isinstance(call.result, Handle)
        ]
        any_order = isinstance(error, Mismatch) and isinstance(error.expected, AnyOrder)
        shown = () if self._to_the_end else calls  # such misses are compared, never shown
        return CaseFailure(explain.explain(error, shown, self._suite.comparison, place), outputs, any_order)

    def _note(self, miss: CaseFailure | None) -> None:
        if miss:
            self.misses[self._number] = miss
            if not self._to_the_end or miss.failure.kind in (Kind.LIMIT, Kind.CRASHED):
                raise _Enough


@contextmanager
def time_limit(seconds: float, session: Session | None = None) -> Iterator[None]:
    """Bounds the judge's own CPU time: a result can be built to keep a test busy."""
    if not hasattr(signal, "setitimer"):
        yield
        return

    def interrupt(*_: object) -> None:
        if session is None:
            raise TimeoutError(f"it ran for more than {seconds:g} seconds")
        session.close()
        raise Stop(_SLOW_TO_CHECK)

    signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
