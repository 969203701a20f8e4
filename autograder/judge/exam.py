"""Takes one student through the tests, and applies the rules that span a question."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from autograder.judge.failures import WRONG
from autograder.judge.sitting import Sitting
from autograder.judge.suite import Check, Suite
from autograder.judge.tally import Tally, is_non_answer
from autograder.judge.trial import Miss, Trial
from autograder.judge.work import Case
from autograder.results import Failure, Kind, Verdict

_AFTER_LIMIT = Failure(Kind.NOT_RUN, "Not run, because an earlier test of this question went over a limit.")
_AFTER_FORBIDDEN = Failure(Kind.NOT_RUN, "Not run, because this answer calls a forbidden package.")
_AFTER_FAILURE = Failure(Kind.NOT_RUN, "Not run, because an earlier test failed.")
_NON_ANSWER = Failure(
    Kind.NON_ANSWER,
    "Your code got through this test, but so could code that works nothing out. "
    "It counts once another test of this question finds a real value right.",
)


class Outcome(NamedTuple):
    check: Check
    tally: Tally
    miss: Miss | None = None
    case: int = 0  # the number of the first case missed


def sit_tests(
    suite: Suite,
    checks: Sequence[Check],
    cases: Mapping[str, list[Case]],
    sitting: Sitting,
    seconds: float,
    *,
    stop_early: bool = False,
) -> dict[str, list[Outcome]]:
    """Outcomes by question. Every public test runs before any hidden input is sent."""
    outcomes: dict[str, list[Outcome]] = {check.question: [] for check in checks}
    used: dict[str, float] = defaultdict(float)
    barred: dict[str, Failure] = {}
    changed = set()  # changing an argument costs one test, not all of them
    for check in sorted(checks, key=lambda check: check.test.hidden):
        question = check.question
        if question in barred:
            outcomes[question].append(Outcome(check, Tally(), Miss(barred[question], [])))
            continue
        trial = Trial(suite, check, sitting, seconds - used[question], notice_changes=question not in changed)
        trial.run(enumerate(cases[check.test.id]))
        used[question] += trial.seconds
        case, miss = next(iter(trial.misses.items()), (0, None))
        outcomes[question].append(Outcome(check, trial.tally, miss, case))
        kind = miss.failure.kind if miss else None
        if kind is Kind.CHANGED_ARGUMENT and check.test.points:
            changed.add(question)
        if kind is Kind.LIMIT or kind is Kind.FORBIDDEN:
            barred[question] = _AFTER_LIMIT if kind is Kind.LIMIT else _AFTER_FORBIDDEN
        if miss and stop_early:
            barred = dict.fromkeys(outcomes, _AFTER_FAILURE)
    return outcomes


def verdicts(outcomes: Sequence[Outcome]) -> tuple[Verdict, ...]:
    misses = [outcome.miss.failure for outcome in outcomes if outcome.miss]
    forbidden = next((failure for failure in misses if failure.kind is Kind.FORBIDDEN), None)
    lucky = is_non_answer(
        [outcome.tally for outcome in outcomes if not outcome.miss],
        [
            outcome.tally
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


def _returns_values(outcomes: Sequence[Outcome], hidden_too: bool) -> bool:
    """If it does elsewhere, a None with some printing is an ordinary wrong answer."""
    return any(one.tally.returned for one in outcomes if hidden_too or not one.check.test.hidden)
