"""Says why a question failed: a known mistake by name or, failing that, a clue."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from inspect import isclass
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from autograder.course import Assignment, Variant
from autograder.course.outline import Outline, QuestionOutline
from autograder.judge.bounds import OutOfTime, time_limit
from autograder.judge.feedback.mistakes import KnownMistakes, behaviour
from autograder.judge.feedback.observing import ObservedCase, Unobservable, observe
from autograder.judge.loaded_reference import LoadedReference
from autograder.judge.questions import QuestionRun
from autograder.judge.tester import Tester
from autograder.remote.session import Session
from autograder.results import Diagnosis, Kind
from autograder.testing.reference import value_of

if TYPE_CHECKING:
    from autograder.judge.feedback.sealed import SealedMistakes

_ABOUT_RESULTS = {Kind.WRONG, Kind.RAISED, Kind.NO_ERROR, Kind.PRINTED}
_ALSO_OBSERVABLE = {Kind.CHANGED_ARGUMENT, Kind.PARTIAL}
_SLOW_ANSWER = 2.0  # CPU seconds; a slower one is not run again for the sake of a clue
_SEARCH_SECONDS = 10


class Findings(NamedTuple):
    mistakes: tuple[Diagnosis, ...] = ()
    behaviour: str = ""
    clues: tuple[str, ...] = ()


class Diagnoser:
    """One for each judge. With `public_only` it uses neither the reference nor the mistakes' code."""

    def __init__(
        self,
        assignment: Assignment,
        outline: Outline,
        tester: Tester,
        reference: LoadedReference | None,
        load_variant: Callable[[Variant], AbstractContextManager[Session]],
        *,
        public_only: bool,
    ) -> None:
        self._assignment, self._outline, self._tester = assignment, outline, tester
        self._reference, self._load_variant, self._public_only = reference, load_variant, public_only
        self._mistakes = assignment.mistakes(outline.ids) if reference and not public_only else []
        self._known = KnownMistakes(tester, self._mistakes, load_variant)

    def diagnose(self, run: QuestionRun, *, is_wanted: bool) -> Findings:
        """Nothing that goes wrong here may cost the grade, which is already known."""
        findings = Findings(behaviour=behaviour(run.outcomes))
        if not is_wanted:
            return findings
        if named := self._known.diagnose(run):
            return findings._replace(mistakes=tuple(map(self._named, named)))
        with suppress(Exception, OutOfTime):
            return self._observed(run, findings)
        return findings

    def sealed_mistakes(self) -> bytes:
        """The contents of the release's `sealed.FILE`."""
        from autograder.judge.feedback.sealed import SealedMistakes, seal

        hints = {}
        parameters: dict[str, list[str]] = {}
        for question in self._outline.questions:
            if not self._is_quiz(question):
                parameters |= self._parameters(question)
                hints[question.id] = seal(self._public_behaviours(question))
        return msgspec.json.encode(
            SealedMistakes(hints, parameters, self._assignment.config.hints_need_reveal)
        )

    def _observed(self, run: QuestionRun, findings: Findings) -> Findings:
        question = self._outline.question(run.question)
        is_observable = run.kinds & _ABOUT_RESULTS and run.kinds <= _ABOUT_RESULTS | _ALSO_OBSERVABLE
        if not question or not is_observable or run.seconds > _SLOW_ANSWER or self._is_quiz(question):
            return findings
        # A variable's clue comes from the value that a test expects, and its rerun may load a whole notebook.
        has_expected = any(one.miss and one.miss.failure.expected for one in run.outcomes)
        has_sealed = self._sealed and self._sealed.hints.get(question.id)
        if question.names == question.variables and not (has_sealed or (question.names and has_expected)):
            return findings
        # Late, so that a right answer does not wait for them.
        from autograder.judge.feedback.clues import clues_for
        from autograder.judge.feedback.samples import answers_in

        cases = observe(self._tester, [one.collected for one in run.outcomes], run.session)
        if self._sealed and (mistake := self._sealed.find(question.id, cases)):
            return findings._replace(mistakes=(mistake,))
        failed = {
            one.collected.test.id
            for one in run.outcomes
            if one.miss and one.miss.failure.kind in _ABOUT_RESULTS
        }
        if not failed <= {case.collected.test.id for case in cases if case.failed}:
            return findings
        parameters = self._sealed.parameters if self._sealed else self._parameters(question)
        reference = {} if self._public_only else self._functions(question)
        with time_limit(_SEARCH_SECONDS):
            clues = clues_for(answers_in(cases, question.names, parameters, reference), question.names)
        return findings._replace(clues=clues)

    @cached_property
    def _sealed(self) -> "SealedMistakes | None":
        from autograder.judge.feedback.sealed import read_sealed

        return None if self._reference else read_sealed(self._assignment.folder)

    def _is_quiz(self, question: QuestionOutline) -> bool:
        if self._assignment.config.hints_need_reveal or (self._sealed and self._sealed.is_quiz):
            return True
        return self._reference is not None and self._reference.is_quiz_question(question)

    def _functions(self, question: QuestionOutline) -> dict[str, Any]:
        if self._reference is None:
            return {}
        at_question = self._reference.at(question.id)
        values = {
            name: value_of(at_question, name) for name in question.names if name not in question.variables
        }
        return {name: value for name, value in values.items() if callable(value) and not isclass(value)}

    def _parameters(self, question: QuestionOutline) -> dict[str, list[str]]:
        from autograder.judge.feedback.samples import parameters_of

        return {name: parameters_of(function) for name, function in self._functions(question).items()}

    def _public_behaviours(self, question: QuestionOutline) -> dict[Diagnosis, Sequence[ObservedCase]]:
        public = [one for one in self._tester.tests_of(question.id) if not one.test.hidden]
        found: dict[Diagnosis, Sequence[ObservedCase]] = {}
        for mistake in self._mistakes:
            if public and mistake.question == question.id:
                with self._load_variant(mistake) as session, suppress(Unobservable):
                    found[self._named(mistake)] = observe(self._tester, public, session)
        return found

    def _named(self, mistake: Variant) -> Diagnosis:
        return Diagnosis(mistake.id, mistake.title, mistake.hint, self._assignment.config.hints_need_reveal)
