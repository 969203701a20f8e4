"""Runs every case of a failed question, where judging stopped each test at its first failure."""

import re
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import pytest

from autograder.judge.cases import TestRun
from autograder.judge.explain import own_results_compared, values_compared
from autograder.judge.pytest_driver import CollectedTest
from autograder.judge.tester import Tester
from autograder.remote.calls import Call
from autograder.remote.connection import Stop
from autograder.remote.session import Session
from autograder.results import Kind

_MOST_CALLS = 20_000
_MOST_SECONDS = 4.0  # of the student's code, for all the tests


class ObservedCase(NamedTuple):
    """One run of a test's body."""

    collected: CollectedTest
    calls: list[Call]
    failed: bool
    compared: tuple[Any, Any] | None = None  # what the test got, and the value that it wanted
    wanted_error: str = ""  # the exception that the last call should have raised, and did not


class Unobservable(Exception):
    """Some cases could not be seen, so nothing can be said to hold of them all."""


def observe(tester: Tester, tests: Iterable[CollectedTest], session: Session) -> list[ObservedCase]:
    cases: list[ObservedCase] = []
    calls_left, seconds_left = _MOST_CALLS, min(tester.seconds, _MOST_SECONDS)

    def watch(collected: CollectedTest, calls: list[Call], error: BaseException | None) -> None:
        nonlocal calls_left
        calls_left -= len(calls)
        if calls_left >= 0 and not isinstance(error, Stop):
            cases.append(_observed(collected, calls, error, tester.suite.comparison))

    for collected in tests:
        before = len(cases)
        run = TestRun(
            tester, collected, session, seconds_left, notice_changes=False, watch=partial(watch, collected)
        )
        run.run(enumerate(tester.cases[collected.test.id]), to_the_end=True)
        seconds_left -= run.seconds
        was_stopped = any(miss.failure.kind is not Kind.WRONG for miss in run.misses.values())
        failed_in_fixture = bool(run.misses) and not any(case.failed for case in cases[before:])
        if calls_left < 0 or was_stopped or failed_in_fixture:
            raise Unobservable
    return cases


def _observed(
    collected: CollectedTest,
    calls: list[Call],
    error: BaseException | None,
    comparison: tuple[str, Any, Any] | None,
) -> ObservedCase:
    if error is None:
        return ObservedCase(collected, calls, False)
    if isinstance(error, pytest.fail.Exception) and str(error).startswith("DID NOT RAISE"):
        names = re.findall(r"(\w+)'>", str(error)) or str(error).split()[3:]
        return ObservedCase(collected, calls, True, wanted_error=" or ".join(names))
    if own_results_compared(error, calls, comparison):
        return ObservedCase(collected, calls, True)
    return ObservedCase(collected, calls, True, values_compared(error, comparison))
