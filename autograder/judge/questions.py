"""Runs one question's tests on one session, and applies the rules that span a question."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from msgspec.structs import replace

from autograder.judge.cases import CaseFailure, TestRun
from autograder.judge.explain import WRONG
from autograder.judge.non_answers import is_non_answer, is_same_for_all
from autograder.judge.pytest_driver import CollectedTest
from autograder.judge.tester import Tester
from autograder.remote.evidence import Evidence
from autograder.remote.session import Session
from autograder.results import Failure, Kind, Verdict

_AFTER = {
    Kind.LIMIT: Failure(Kind.NOT_RUN, "Not run, because an earlier test of this question went over a limit."),
    Kind.FORBIDDEN: Failure(Kind.NOT_RUN, "Not run, because this answer uses something that is forbidden."),
}
_AFTER_FAILURE = Failure(Kind.NOT_RUN, "Not run, because an earlier test failed.")
_SAME_FOR_ALL = Failure(Kind.NON_ANSWER, "Your result is the same in every row, which earns no share.")
_NON_ANSWER = (
    "Your code got through this test, but so could code that works nothing out. "
    "It counts once `{}` gets a value right."
)


class TestOutcome(NamedTuple):
    collected: CollectedTest
    evidence: Evidence
    miss: CaseFailure | None = None
    case: int = 0  # the number of the first case missed


class Score(NamedTuple):
    """For comparing two runs. Tests worth no points break a tie."""

    points: Fraction
    passed: int


class QuestionRun:
    """The public and the hidden tests run apart, so that a caller can finish all public ones first."""

    def __init__(
        self,
        tester: Tester,
        question: str,
        session: Session,
        *,
        stop_early: bool = False,
        may_pass: bool = True,
    ) -> None:
        self.question, self.session = question, session
        self.outcomes: list[TestOutcome] = []
        self.names_used: set[str] = set()  # what the tests asked `student` for
        self._tester, self._stop_early, self._may_pass = tester, stop_early, may_pass
        self._seconds_left = tester.seconds
        self._why_not_run: Failure | None = None
        self._notice_changes = True

    @property
    def has_failed(self) -> bool:
        return any(outcome.miss for outcome in self.outcomes)

    @property
    def seconds(self) -> float:
        """The CPU time that the student's code has taken."""
        return self._tester.seconds - self._seconds_left

    @property
    def kinds(self) -> set[Kind]:
        return {outcome.miss.failure.kind for outcome in self.outcomes if outcome.miss}

    @property
    def score(self) -> Score:
        found = self.verdicts()
        return Score(sum((one.earned for one in found), Fraction(0)), sum(one.passed for one in found))

    def run_public(self) -> None:
        self._run(hidden=False)

    def run_hidden(self) -> None:
        self._run(hidden=True)

    def stop(self) -> None:
        """Mark the remaining tests as not run."""
        self._why_not_run = _AFTER_FAILURE

    def verdicts(self) -> tuple[Verdict, ...]:
        outcomes = self.outcomes
        misses = [outcome.miss.failure for outcome in outcomes if outcome.miss]
        forbidden = next((failure for failure in misses if failure.kind is Kind.FORBIDDEN), None)
        lucky = is_non_answer(
            [one.evidence for one in outcomes if not one.miss or one.miss.share],
            [one.evidence for one in outcomes if one.miss and one.miss.failure is not _AFTER_FAILURE],
        )
        results = []
        for collected, evidence, miss, _ in outcomes:
            test = collected.test
            earns = not miss or miss.share > 0
            if earns and forbidden:
                results.append(Verdict(test, Failure(Kind.FORBIDDEN, forbidden.summary)))
            elif earns and lucky and test.points:
                results.append(Verdict(test, Failure(Kind.NON_ANSWER, _NON_ANSWER.format(self.question))))
            elif earns and miss and is_same_for_all(evidence.forms, self._tester.forms.get(test.id, set())):
                results.append(Verdict(test, _SAME_FOR_ALL))
            elif miss and miss.failure.kind is Kind.PRINTED and _returns_values(outcomes, test.hidden):
                results.append(Verdict(test, replace(miss.failure, kind=Kind.WRONG, summary=WRONG)))
            else:
                results.append(Verdict(test, miss.failure, miss.share) if miss else Verdict(test))
        return tuple(results)

    def _run(self, *, hidden: bool) -> None:
        for collected in self._tester.tests_of(self.question):
            if collected.test.hidden == hidden:
                self.outcomes.append(self._run_test(collected))

    def _run_test(self, collected: CollectedTest) -> TestOutcome:
        if self._why_not_run:
            return TestOutcome(collected, Evidence(), CaseFailure(self._why_not_run, []))
        test_run = TestRun(
            self._tester, collected, self.session, self._seconds_left, notice_changes=self._notice_changes
        )
        cases = self._tester.cases[collected.test.id]
        test_run.run(enumerate(cases), in_batches=self._may_pass and not self.has_failed)
        self._seconds_left -= test_run.seconds
        self.names_used |= test_run.names_used
        case, miss = next(iter(test_run.misses.items()), (0, None))
        if miss:
            self._why_not_run = _AFTER_FAILURE if self._stop_early else _AFTER.get(miss.failure.kind)
            if miss.failure.kind is Kind.CHANGED_ARGUMENT and collected.test.points:
                self._notice_changes = False  # it costs one test, not all of them
        return TestOutcome(collected, test_run.evidence, miss, case)


def _returns_values(outcomes: Sequence[TestOutcome], hidden_too: bool) -> bool:
    """If it does elsewhere, a None with some printing is an ordinary wrong answer."""
    return any(one.evidence.returned for one in outcomes if hidden_too or not one.collected.test.hidden)
