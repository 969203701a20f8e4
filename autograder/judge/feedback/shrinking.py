"""Searches for smaller counterexamples, once the verdicts are in."""

from collections.abc import Mapping, Sequence
from contextlib import closing, suppress

from autograder.errors import AssignmentError, Unreadable
from autograder.judge import hypothesis_driver
from autograder.judge.cases import TestRun
from autograder.judge.jobs import Case
from autograder.judge.pytest_driver import Suite
from autograder.judge.questions import TestOutcome
from autograder.limits import Limits
from autograder.remote.session import Session
from autograder.results import Kind

_SMALL_CALL = 240  # characters


def shrink_counterexamples(
    suite: Suite,
    cases: Mapping[str, list[Case]],
    outcomes: dict[str, list[TestOutcome]],
    session: Session,
    limits: Limits,
) -> None:
    """Changes `outcomes`. A fresh runner takes the public tests first, so no hidden input can reach them."""
    wanted = [outcome for results in outcomes.values() if (outcome := _worth_shrinking(results, cases))]
    if not wanted:
        return
    with suppress(Unreadable, AssignmentError), closing(session.again()) as fresh:
        for outcome in sorted(wanted, key=lambda outcome: outcome.check.test.hidden):
            check = outcome.check
            test_run = TestRun(suite, check, fresh, limits.call_seconds * 2, notice_changes=False)
            test_run.run([(0, cases[check.test.id][outcome.case])], shrink=True)
            miss = test_run.misses.get(0)
            if (
                miss
                and outcome.miss
                and len(miss.failure.call) <= max(len(outcome.miss.failure.call), _SMALL_CALL)
            ):
                smaller = outcome._replace(miss=outcome.miss._replace(failure=miss.failure))
                results = outcomes[check.question]
                results[:] = [smaller if one is outcome else one for one in results]


def _worth_shrinking(outcomes: Sequence[TestOutcome], cases: Mapping[str, list[Case]]) -> TestOutcome | None:
    """A question's first failed property, unless replay or a fixed case has found a small input."""
    failed = [(one, one.miss.failure) for one in outcomes if one.miss]
    failed = [pair for pair in failed if pair[0].check.test.hidden == failed[0][0].check.test.hidden]
    wrong = (one for one, failure in failed if failure.kind in (Kind.WRONG, Kind.RAISED, Kind.NO_ERROR))
    first = next((one for one in wrong if hypothesis_driver.is_property(one.check.items[0].obj)), None)
    if first is None or any(failure.kind is Kind.LIMIT for _, failure in failed):
        return None
    leads_and_ran_live = first is failed[0][0] and cases[first.check.test.id][first.case].inputs is None
    return first if leads_and_ran_live or all(len(one.call) > _SMALL_CALL for _, one in failed) else None
