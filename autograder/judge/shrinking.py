"""Searches for smaller counterexamples, once the verdicts are in."""

from collections.abc import Mapping, Sequence
from contextlib import closing, suppress

from autograder.errors import AssignmentError
from autograder.judge import properties
from autograder.judge.exam import Outcome
from autograder.judge.sitting import Sitting
from autograder.judge.submission import Unreadable
from autograder.judge.suite import Suite
from autograder.judge.trial import Trial
from autograder.judge.work import Case
from autograder.limits import Limits
from autograder.results import Kind

_SMALL_CALL = 240  # characters


def shrink_counterexamples(
    suite: Suite,
    cases: Mapping[str, list[Case]],
    outcomes: dict[str, list[Outcome]],
    sitting: Sitting,
    limits: Limits,
) -> None:
    """Changes `outcomes`. A fresh runner takes the public tests first, so no hidden input can reach them."""
    wanted = [outcome for results in outcomes.values() if (outcome := _worth_shrinking(results, cases))]
    if not wanted:
        return
    with suppress(Unreadable, AssignmentError), closing(sitting.again()) as fresh:
        for outcome in sorted(wanted, key=lambda outcome: outcome.check.test.hidden):
            check = outcome.check
            trial = Trial(suite, check, fresh, limits.call_seconds * 2, notice_changes=False)
            trial.run([(0, cases[check.test.id][outcome.case])], shrink=True)
            miss = trial.misses.get(0)
            if (
                miss
                and outcome.miss
                and len(miss.failure.call) <= max(len(outcome.miss.failure.call), _SMALL_CALL)
            ):
                smaller = outcome._replace(miss=outcome.miss._replace(failure=miss.failure))
                results = outcomes[check.question]
                results[:] = [smaller if one is outcome else one for one in results]


def _worth_shrinking(outcomes: Sequence[Outcome], cases: Mapping[str, list[Case]]) -> Outcome | None:
    """A question's first failed property, unless replay or a fixed case has found a small input."""
    failed = [(one, one.miss.failure) for one in outcomes if one.miss]
    failed = [pair for pair in failed if pair[0].check.test.hidden == failed[0][0].check.test.hidden]
    wrong = (one for one, failure in failed if failure.kind in (Kind.WRONG, Kind.RAISED, Kind.NO_ERROR))
    first = next((one for one in wrong if properties.is_property(one.check.items[0].obj)), None)
    if first is None or any(failure.kind is Kind.LIMIT for _, failure in failed):
        return None
    leads_and_ran_live = first is failed[0][0] and cases[first.check.test.id][first.case].inputs is None
    return first if leads_and_ran_live or all(len(one.call) > _SMALL_CALL for _, one in failed) else None
