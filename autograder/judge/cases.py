"""Runs one test on one student: replays its recorded inputs, or lets Hypothesis drive it."""

import errno
import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from fractions import Fraction
from functools import partial
from itertools import chain, groupby
from typing import Any, NamedTuple

from autograder.errors import AssignmentError, AutograderError, WorkerFault
from autograder.judge import explain, hypothesis_driver
from autograder.judge.bounds import OutOfTime, time_limit
from autograder.judge.jobs import Case
from autograder.judge.pytest_driver import CollectedTest
from autograder.judge.tester import CalledTooFar, Tester
from autograder.remote.calls import Call
from autograder.remote.connection import Stop
from autograder.remote.errors import StudentError, clean
from autograder.remote.session import Session
from autograder.results import Failure, Kind, Place
from autograder.runner.randomness import reseed
from autograder.testing.credit import Credit, collecting_credit
from autograder.testing.values import AnyOrder, Mismatch

ABOUT_VALUES = (Kind.WRONG, Kind.RAISED, Kind.NO_ERROR)

_SHRINK_CALLS = 120
_SLOW_TO_CHECK = Failure(Kind.LIMIT, "Checking your result took too long. (Limit: `question_seconds`.)")
_LARGE_TO_CHECK = Failure(Kind.LIMIT, "Checking your result took too much memory. (Limit: `memory_mb`.)")
_HOSTS_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE, errno.EIO)
_UNEXPLAINED = Failure(Kind.WRONG, explain.WRONG)

# Given a case's calls, and what failed it or None.
CaseWatcher = Callable[[list[Call], BaseException | None], None]


class CaseFailure(NamedTuple):
    """A failed case, and what the student's code gave in it."""

    failure: Failure
    outputs: list[Any]
    any_order: bool = False
    share: Fraction = Fraction(0)  # of the points, where the test gave partial credit
    where: str = ""  # the line of the test that failed, for its author


class _Enough(BaseException):
    """Gets out of Hypothesis, which would go on."""


class _Unsteady(BaseException):
    """A body did not make the calls that were made ahead of it: its inputs are random, say."""


class _Missed(Exception):
    """Tells Hypothesis to shrink."""


class TestRun:
    """One run of one test on one session. Raises `AssignmentError` where the test is at fault."""

    def __init__(
        self,
        tester: Tester,
        collected: CollectedTest,
        session: Session,
        seconds_left: float,
        *,
        notice_changes: bool = True,
        watch: CaseWatcher | None = None,
    ) -> None:
        """With `watch` and `to_the_end`, a miss says no more than that it was one, or passed a limit."""
        self._watch = watch
        self.misses: dict[int, CaseFailure] = {}  # by the case's number
        self.seconds = 0.0
        self._tester, self._suite = tester, tester.suite
        self._collected, self._session = collected, session
        self._seconds_left, self._notice_changes = seconds_left, notice_changes
        self._conversation = session.conversation
        self._number = 0
        self._credits: list[Credit] = []
        self._lowest_credit: tuple[int, CaseFailure] | None = None

    def run(
        self,
        cases: Iterable[tuple[int, Case]],
        *,
        to_the_end: bool = False,
        shrink: bool = False,
        in_batches: bool = False,
    ) -> None:
        """Stops at the first miss, unless `to_the_end`. `in_batches` pays only if it is unlikely to stop."""
        self._to_the_end, self._shrink, self._in_batches = to_the_end, shrink, in_batches
        cases, calls_before = list(cases), self._conversation.call_count
        try:
            self._run(cases)
        except _Unsteady:
            self._require_no_extra_calls()
            self._tester.known_cases.give_up_on(self._collected.test.id)
            self._conversation.end_runner()  # it has had calls that the test does not make
            self.misses, self._lowest_credit, self._conversation.call_count = {}, None, calls_before
            self._run(cases)
        self._require_no_extra_calls()

    def _require_no_extra_calls(self) -> None:
        """A limit counts as one, since a batch is measured as a whole."""
        is_over = any(miss.failure.kind is Kind.LIMIT for miss in self.misses.values())
        if self._conversation.is_ahead or (is_over and self._skipper and self._skipper.has_batched):
            raise CalledTooFar(self._collected.question)

    def _run(self, cases: list[tuple[int, Case]]) -> None:
        self._student = self._tester.begin_test(self._session, self._collected)
        self._suite.fixtures.while_sharing = self._sharing
        self._conversation.begin_test(
            self._seconds_left, may_change_arguments=self._collected.may_change_arguments
        )
        self.evidence = self._conversation.evidence
        self._skipper = None
        if not (self._watch or self._shrink):
            self._skipper = self._tester.skipper(
                self._session,
                self._collected,
                [case for _, case in cases],
                to_the_end=self._to_the_end,
                in_batches=self._in_batches,
            )
        self._has_run_pytest = False
        self.names_used = self._session.names_used = set[str]()
        try:
            with (
                suppress(_Enough),
                time_limit(max(self._seconds_left, 10)),
                collecting_credit() as self._credits,
            ):
                for item, group in groupby(cases, key=lambda pair: pair[1].item):
                    self._run_item(item, self._cases_to_run(group))
        except OutOfTime as error:
            self.misses[self._number] = self._miss(error)
        if self._skipper:
            self._skipper.learn(has_passed=not self.misses)
        try:
            self.seconds = self._conversation.end_test()
        except Stop as stop:
            self.misses[self._number] = CaseFailure(stop.failure, [])
        if not self.misses and not (self.evidence.touched or self.names_used or self._to_the_end):
            raise AssignmentError(f"{self._collected.where}: this test never uses `student`.")
        if self._lowest_credit and not self.misses:
            self.misses.update([self._lowest_credit])

    @contextmanager
    def _sharing(self, fixture: str) -> Iterator[None]:
        """Later tests get this fixture ready-made, and must be credited with what it saw."""
        try:
            with self._conversation.lasting():
                yield
        finally:
            self._student.shared[fixture] = (
                deepcopy(self.evidence),
                self.names_used | self._session.names_used,
            )

    def _cases_to_run(self, cases: Iterable[tuple[int, Case]]) -> Iterator[Case]:
        """Begins each case in turn, and leaves out those whose replies are known."""
        for self._number, case in cases:
            self._conversation.begin_case()
            if self._skipper and (end := self._skipper.skip_next()):
                self.names_used |= end.names
                self._note(end.miss)
            else:
                yield case

    def _run_item(self, item: int, cases: Iterator[Case]) -> None:
        for fixture in self._student.shared.keys() & self._collected.items[item].fixturenames:
            evidence, names = self._student.shared[fixture]
            self.evidence.include(evidence)
            self.names_used |= names
        try:
            if first := next(cases, None):
                if not self._has_run_pytest:
                    reseed()
                    self._has_run_pytest = True
                self._suite.run(self._collected.items[item], partial(self._body, first, cases))
        except (_Enough, _Unsteady, KeyboardInterrupt, AutograderError):
            raise
        except BaseException as error:  # from a fixture, or from Hypothesis itself
            self._note(self._miss(error))

    def _body(self, first: Case, later: Iterator[Case], function: Any, fixtures: dict[str, Any]) -> None:
        if not hypothesis_driver.is_property(function):
            self._run_case(first, partial(function, **fixtures))
        elif first.inputs is None or self._shrink:
            self._go_live(function, fixtures, first)
        else:
            body = hypothesis_driver.body_of(function)
            if self._conversation.calls or not self._conversation.verdict:
                self._conversation.begin_case()  # the calls of fixtures are no part of the first
            with hypothesis_driver.replay_context(function):
                for case in chain([first], later):
                    self._run_case(case, partial(body, **fixtures, **pickle.loads(case.inputs or b"")))

    def _run_case(self, case: Case, body: Callable[[], None]) -> None:
        names = self._session.names_used = set[str]()
        try:
            miss = self._attempt(body)
        finally:
            self.names_used |= names
            self._session.names_used = self.names_used
        if self._conversation.made_ahead and not (miss and miss.failure.kind is Kind.LIMIT):
            raise _Unsteady
        is_repeatable = not miss or (self._to_the_end and miss.failure.kind in ABOUT_VALUES)
        if self._skipper and is_repeatable and not self._gave_credit:
            self._skipper.note_end(case, names, miss)
        self._note(miss)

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
            name = self._collected.items[case.item].name
            hypothesis_driver.generate(function, fixtures, name, visit, shrink=self._shrink)
        except Exception:
            if not self._shrink:
                raise

    def _attempt(self, body: Callable[[], None], *, may_reject: bool = False) -> CaseFailure | None:
        self._suite.comparison = None
        error: BaseException | None = None
        try:
            body()
        except (KeyboardInterrupt, AutograderError, hypothesis_driver.StopTest):
            raise
        except BaseException as raised:
            is_rejected = isinstance(raised, hypothesis_driver.UnsatisfiedAssumption)
            if may_reject and is_rejected and not self._conversation.verdict:
                raise
            error = raised
        finally:
            credits, self._credits[:] = self._credits[:], ()  # a fixture's among them
        error = self._conversation.verdict if error is None else error
        self._gave_credit = bool(credits)
        miss = self._miss(error) if error is not None else self._shortfall(credits)
        if self._watch:
            error = self._conversation.verdict or error or (AssertionError() if credits else None)
            self._watch(self._conversation.calls, error)
        return miss

    def _shortfall(self, credits: list[Credit]) -> CaseFailure | None:
        """What a case that ran to its end may still have done wrong."""
        calls = self._conversation.calls
        if self._notice_changes and (call := next((call for call in calls if call.changed), None)):
            place = self._place(call.name)
            return CaseFailure(explain.changed_argument(call, calls, place), [call.changed])
        return self._partly_right(min(credits)) if credits and not self._shrink else None

    def _partly_right(self, credit: Credit) -> CaseFailure | None:
        """The other cases still run: one may earn less, or fail."""
        summary = f"Your answer earned {float(credit.share) * 100:.4g}% of this test's points."
        kind = Kind.PARTIAL if credit.share else Kind.WRONG
        failure = Failure(kind, summary, clean(credit.message), place=self._place())
        miss = CaseFailure(failure, explain.outputs_of(self._conversation.calls, None), share=credit.share)
        if self._to_the_end:
            return miss
        if self._lowest_credit is None or credit.share < self._lowest_credit[1].share:
            self._lowest_credit = self._number, miss
        return None

    def _miss(self, error: BaseException) -> CaseFailure:
        if limit := self._judges_limit(error):
            self._session.close()  # the runner may be in the middle of a call
            return CaseFailure(limit, [])
        error = self._conversation.verdict or error
        if explain.is_fault_of_test(error, self.evidence.touched):
            where = self._suite.locate(error, self._collected.where)
            raise AssignmentError(f"{where}: the test itself failed. {type(error).__name__}: {error}")
        if self._watch and self._to_the_end:
            return CaseFailure(error.failure if isinstance(error, Stop) else _UNEXPLAINED, [])
        any_order = isinstance(error, Mismatch) and isinstance(error.expected, AnyOrder)
        shown = () if self._to_the_end else self._conversation.calls  # such misses are compared, never shown
        comparison = self._suite.comparison
        place = self._place(explain.name_at_fault(error, shown, comparison))
        failure = explain.explain(error, shown, comparison, place)
        outputs = explain.outputs_of(self._conversation.calls, explain.values_compared(error, comparison))
        return CaseFailure(failure, outputs, any_order, where=self._suite.locate(error, ""))

    def _judges_limit(self, error: BaseException) -> Failure | None:
        """Raises `WorkerFault` if the judge ran into a limit of the machine's, which must cost no points."""
        if isinstance(error, StudentError):
            return None
        is_memory = isinstance(error, MemoryError)
        if (is_memory and self._suite.memory.hosts_is_lower()) or (
            isinstance(error, OSError) and error.errno in _HOSTS_ERRORS
        ):
            where = self._suite.locate(error, self._collected.where)
            raise WorkerFault(f"{where}: this machine could not run the test. {error!r}")
        return _LARGE_TO_CHECK if is_memory else _SLOW_TO_CHECK if isinstance(error, OutOfTime) else None

    def _place(self, at_fault: str = "") -> Place | None:
        """A method has no known place, and another of the question's functions must not take its blame."""
        names = self._session.loaded.load.names_of(self._collected.question)
        others = () if at_fault and len(names) > 1 else names
        return next(filter(None, map(self._session.place_of, [at_fault, *others])), None)

    def _note(self, miss: CaseFailure | None) -> None:
        if miss:
            self.misses[self._number] = miss
            if not self._to_the_end or miss.failure.kind in (Kind.LIMIT, Kind.CRASHED):
                raise _Enough
