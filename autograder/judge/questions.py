"""Takes one student through the tests, and applies the rules that span a question."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from autograder.judge.cases import CaseFailure, TestRun
from autograder.judge.explain import WRONG
from autograder.judge.jobs import Case
from autograder.judge.non_answers import is_non_answer
from autograder.judge.pytest_driver import CollectedTest, Suite
from autograder.remote.evidence import Evidence
from autograder.remote.session import Session
from autograder.results import Failure, Kind, Verdict

_AFTER_LIMIT = Failure(Kind.NOT_RUN, "Not run, because an earlier test of this question went over a limit.")
_AFTER_FORBIDDEN = Failure(Kind.NOT_RUN, "Not run, because this answer calls a forbidden package.")
_AFTER_FAILURE = Failure(Kind.NOT_RUN, "Not run, because an earlier test failed.")
_NON_ANSWER = Failure(
    Kind.NON_ANSWER,
    "Your code got through this test, but so could code that works nothing out. "
    "It counts once another test of this question finds a real value right.",
)


class TestOutcome(NamedTuple):
    check: CollectedTest
    evidence: Evidence
    miss: CaseFailure | None = None
    case: int = 0  # the number of the first case missed


def run_tests(
    suite: Suite,
    checks: Sequence[CollectedTest],
    cases: Mapping[str, list[Case]],
    session: Session,
    seconds: float,
    *,
    stop_early: bool = False,
) -> dict[str, list[TestOutcome]]:
    """Outcomes by question. Every public test runs before any hidden input is sent."""
    outcomes: dict[str, list[TestOutcome]] = {check.question: [] for check in checks}
    used: dict[str, float] = defaultdict(float)
    barred: dict[str, Failure] = {}
    changed = set()  # changing an argument costs one test, not all of them
    for check in sorted(checks, key=lambda check: check.test.hidden):
        question = check.question
        if question in barred:
            outcomes[question].append(TestOutcome(check, Evidence(), CaseFailure(barred[question], [])))
            continue
        test_run = TestRun(
            suite, check, session, seconds - used[question], notice_changes=question not in changed
        )
        test_run.run(enumerate(cases[check.test.id]))
        used[question] += test_run.seconds
        case, miss = next(iter(test_run.misses.items()), (0, None))
        outcomes[question].append(TestOutcome(check, test_run.evidence, miss, case))
        kind = miss.failure.kind if miss else None
        if kind is Kind.CHANGED_ARGUMENT and check.test.points:
            changed.add(question)
        if kind is Kind.LIMIT or kind is Kind.FORBIDDEN:
            barred[question] = _AFTER_LIMIT if kind is Kind.LIMIT else _AFTER_FORBIDDEN
        if miss and stop_early:
            barred = dict.fromkeys(outcomes, _AFTER_FAILURE)
    return outcomes


def verdicts(outcomes: Sequence[TestOutcome]) -> tuple[Verdict, ...]:
    misses = [outcome.miss.failure for outcome in outcomes if outcome.miss]
    forbidden = next((failure for failure in misses if failure.kind is Kind.FORBIDDEN), None)
    lucky = is_non_answer(
        [outcome.evidence for outcome in outcomes if not outcome.miss],
        [
            outcome.evidence
            for outcome in outcomes
            if outcome.miss and outcome.miss.failure is not _AFTER_FAILURE
        ],
    )
    results = []
    for check, _, miss, _ in outcomes:
        failure = miss.failure if miss else _NON_ANSWER if lucky and check.test.points else None
        if forbidden and not miss:
            failure = Failure(Kind.FORBIDDEN, forbidden.summary)
        if failure and failure.kind is Kind.PRINTED and _returns_values(outcomes, check.test.hidden):
            failure = replace(failure, kind=Kind.WRONG, summary=WRONG)
        results.append(Verdict(check.test, failure))
    return tuple(results)


def _returns_values(outcomes: Sequence[TestOutcome], hidden_too: bool) -> bool:
    """If it does elsewhere, a None with some printing is an ordinary wrong answer."""
    return any(one.evidence.returned for one in outcomes if hidden_too or not one.check.test.hidden)
