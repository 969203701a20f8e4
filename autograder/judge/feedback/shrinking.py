"""Searches for smaller counterexamples, once the verdicts are in."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress

from autograder.judge import hypothesis_driver
from autograder.judge.cases import ABOUT_VALUES, TestRun
from autograder.judge.jobs import Case
from autograder.judge.questions import QuestionRun, TestOutcome
from autograder.judge.tester import Tester
from autograder.remote.session import Session
from autograder.results import Kind

_SMALL_CALL = 240  # characters
_SECONDS = 10  # behind the bound on the number of calls


def shrink_counterexamples(tester: Tester, runs: Iterable[QuestionRun]) -> None:
    """Changes the runs' outcomes. Fresh runners take the public tests first, so no hidden input is shown."""
    wanted = [(run, outcome) for run in runs if (outcome := _worth_shrinking(run.outcomes, tester.cases))]
    fresh: dict[Session, Session] = {}
    with ExitStack() as stack:
        for run, outcome in sorted(wanted, key=lambda pair: pair[1].collected.test.hidden):
            with suppress(Exception):  # the counterexample that was found will do
                if run.session not in fresh:
                    fresh[run.session] = stack.enter_context(closing(run.session.again()))
                smaller = _shrunk(tester, outcome, fresh[run.session])
                run.outcomes = [smaller if one is outcome else one for one in run.outcomes]


def _shrunk(tester: Tester, outcome: TestOutcome, session: Session) -> TestOutcome:
    test_run = TestRun(tester, outcome.collected, session, _SECONDS, notice_changes=False)
    test_run.run([(0, tester.cases[outcome.collected.test.id][outcome.case])], shrink=True)
    old, new = outcome.miss, test_run.misses.get(0)
    if not old or not new or new.failure.kind not in ABOUT_VALUES:
        return outcome
    is_smaller = len(new.failure.call) <= max(len(old.failure.call), _SMALL_CALL)
    return outcome._replace(miss=old._replace(failure=new.failure)) if is_smaller else outcome


def _worth_shrinking(outcomes: Sequence[TestOutcome], cases: Mapping[str, list[Case]]) -> TestOutcome | None:
    """A question's first failed property, unless replay or a fixed case has found a small input."""
    failed = [(one, one.miss.failure) for one in outcomes if one.miss]
    failed = [pair for pair in failed if pair[0].collected.test.hidden == failed[0][0].collected.test.hidden]
    wrong = (one for one, failure in failed if failure.kind in ABOUT_VALUES)
    first = next((one for one in wrong if hypothesis_driver.is_property(one.collected.items[0].obj)), None)
    if first is None or any(failure.kind is Kind.LIMIT for _, failure in failed):
        return None
    leads_and_ran_live = first is failed[0][0] and cases[first.collected.test.id][first.case].inputs is None
    return first if leads_and_ran_live or all(len(one.call) > _SMALL_CALL for _, one in failed) else None
