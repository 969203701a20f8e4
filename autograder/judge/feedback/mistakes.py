"""Names a known mistake when a student's answer behaves just as that mistake does."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

from autograder.course import Variant
from autograder.judge.cases import CaseFailure, TestRun
from autograder.judge.jobs import Case
from autograder.judge.python_text import show
from autograder.judge.questions import QuestionRun, TestOutcome
from autograder.judge.tester import Tester
from autograder.remote.session import Session
from autograder.results import Kind
from autograder.testing.values import any_order, same

_NO_BEHAVIOUR = {Kind.MISSING, Kind.STUB, Kind.FORBIDDEN, Kind.SIGNATURE}

Misses = dict[str, TestOutcome]  # the failed tests, by id
Probed = dict[int, CaseFailure]


class KnownMistakes:
    """A mistake is run when a student first fails its question, and its behaviour kept for the others."""

    def __init__(
        self,
        tester: Tester,
        mistakes: Sequence[Variant],
        load_variant: Callable[[Variant], AbstractContextManager[Session]],
    ) -> None:
        self._tester, self._mistakes, self._load_variant = tester, mistakes, load_variant
        self._misses: dict[str, Misses] = {}
        self._probed: dict[str, dict[str, Probed]] = {}

    def diagnose(self, run: QuestionRun) -> list[Variant]:
        """Nothing that goes wrong here may cost the grade, which is already known."""
        try:
            return self._diagnose(run.session, run.outcomes)
        except Exception:
            return []

    def _diagnose(self, session: Session, outcomes: Sequence[TestOutcome]) -> list[Variant]:
        """One mistake that accounts for all the failed tests, or several that each account for their own."""
        misses = _misses(outcomes)
        if not misses or any(one.miss and one.miss.failure.kind in _NO_BEHAVIOUR for one in misses.values()):
            return []
        question = outcomes[0].collected.question
        found = [
            one for one in self._mistakes if one.question == question and self._starts_alike(one, misses)
        ]
        tests = sorted({test for mistake in found for test in self._misses[mistake.id]})
        probed = {test: self._probe(session, misses[test]) for test in tests}
        found = [mistake for mistake in found if self._goes_on_alike(mistake, probed)]
        found = [mistake for mistake in found if self._misses[mistake.id].keys() == misses.keys()] or found
        explained = [test for mistake in found for test in self._misses[mistake.id]]
        # Forgetting to raise an error is a slip of its own, which says nothing against the others.
        rest = [misses[test].miss for test in misses.keys() - explained]
        is_clear = len(explained) == len(set(explained))
        return found if is_clear and all(miss and miss.failure.kind is Kind.NO_ERROR for miss in rest) else []

    def _starts_alike(self, mistake: Variant, student: Misses) -> bool:
        if mistake.id not in self._misses:
            with self._load_variant(mistake) as session:
                run = QuestionRun(self._tester, mistake.question, session, may_pass=False)
                run.run_public()
                run.run_hidden()
            self._misses[mistake.id] = _misses(run.outcomes)
        known = self._misses[mistake.id]
        return bool(known) and all(
            test in student and student[test].case == one.case and _alike(student[test].miss, one.miss)
            for test, one in known.items()
        )

    def _goes_on_alike(self, mistake: Variant, student: dict[str, Probed]) -> bool:
        misses = self._misses[mistake.id]
        if not any(map(self._later_cases, misses.values())):
            return True
        if mistake.id not in self._probed:
            with self._load_variant(mistake) as session:
                self._probed[mistake.id] = {test: self._probe(session, misses[test]) for test in misses}
        return all(
            student[test].keys() == known.keys() and all(_alike(student[test][n], known[n]) for n in known)
            for test, known in self._probed[mistake.id].items()
        )

    def _later_cases(self, outcome: TestOutcome) -> list[tuple[int, Case]]:
        if outcome.miss and outcome.miss.failure.kind in (Kind.LIMIT, Kind.CHANGED_ARGUMENT):
            return []
        return list(enumerate(self._tester.cases[outcome.collected.test.id]))[outcome.case + 1 :]

    def _probe(self, session: Session, outcome: TestOutcome) -> Probed:
        """The misses after the first, at which the test itself stopped."""
        if not (later := self._later_cases(outcome)):
            return {}
        test_run = TestRun(
            self._tester, outcome.collected, session, self._tester.seconds, notice_changes=False
        )
        test_run.run(later, to_the_end=True, in_batches=True)
        return test_run.misses


def behaviour(outcomes: Sequence[TestOutcome]) -> str:
    """A digest that is equal for answers which first fail on the same inputs with the same outputs."""
    parts = [
        (test, one.case, one.miss.failure.kind.value, _roughly(one.miss.outputs))
        for test, one in _misses(outcomes).items()
        if one.miss
    ]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16] if parts else ""


def _roughly(outputs: list[Any]) -> str:
    try:
        return show(outputs, rough=True)
    except Exception:  # too strange to show
        return ""


def _misses(outcomes: Sequence[TestOutcome]) -> Misses:
    return {
        one.collected.test.id: one
        for one in outcomes
        if one.miss and one.miss.failure.kind is not Kind.NOT_RUN
    }


def _alike(student: CaseFailure | None, known: CaseFailure | None) -> bool:
    if student is None or known is None or _kind(student) is not _kind(known):
        return False
    wanted = [_unordered(output) for output in known.outputs] if known.any_order else known.outputs
    try:
        return same(student.outputs, wanted)
    except Exception:  # a result too strange to compare is like no known mistake
        return False


def _kind(miss: CaseFailure) -> Kind:
    return Kind.WRONG if miss.failure.kind is Kind.PRINTED else miss.failure.kind


def _unordered(value: Any) -> Any:
    return any_order(map(_unordered, value)) if isinstance(value, list | tuple | set | frozenset) else value
