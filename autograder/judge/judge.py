"""One judge: it records the tests' inputs, and turns a submission's files into a result."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import PurePosixPath

from autograder.course import Assignment, Variant
from autograder.errors import AssignmentError
from autograder.judge.diagnosis import Diagnostician, behaviour
from autograder.judge.exam import Outcome, sit_tests, verdicts
from autograder.judge.loading import BrokenScript, Loaded
from autograder.judge.recording import record, unrecorded
from autograder.judge.shrinking import shrink_counterexamples
from autograder.judge.sitting import Sitting
from autograder.judge.submission import Code, Unreadable, modules_to_warm, read_code
from autograder.judge.suite import Suite
from autograder.judge.trial import time_limit
from autograder.judge.work import Case, Work, reference_work
from autograder.limits import Limits
from autograder.results import Diagnosis, Kind, Question, QuestionResult, Result, Status
from autograder.sandbox.process import Launcher
from autograder.testing.reference import Reference
from autograder.wire.messages import Depth, Found, Load


class Judge:
    def __init__(self, assignment: Assignment, suite: Suite, launcher: Launcher, public_only: bool) -> None:
        self._assignment, self._suite, self._launcher = assignment, suite, launcher
        self._data = assignment.data_files()
        self._cases = {check.test.id: unrecorded(check) for check in suite.checks}
        released = assignment.config.released
        self._variables = released.variables if released else ()
        mistakes = []
        if assignment.reference_folder is not None:
            self._load_reference()
            mistakes = [] if public_only else assignment.mistakes(suite.all_questions)
        seconds = assignment.config.limits.question_seconds
        self._diagnostician = Diagnostician(suite, self._cases, mistakes, self._seat_variant, seconds)

    def questions(self) -> tuple[Question, ...]:
        return self._suite.questions

    def record(self, test: str) -> list[Case]:
        with time_limit(max(self._assignment.config.limits.question_seconds, 120)):
            return record(self._suite, next(check for check in self._suite.checks if check.test.id == test))

    def use_cases(self, cases: dict[str, list[Case]]) -> None:
        self._cases.update(cases)

    def grade(self, work: Work) -> Result:
        try:
            code = read_code(work.files, work.entry, self._assignment.name, self._suite.all_questions)
        except Unreadable as error:
            return Result(Status.UNREADABLE, reason=str(error), flags=(str(error),))
        try:
            return self.grade_code(work, code)
        except Unreadable as error:
            problems = (error.problem,) if isinstance(error, BrokenScript) else ()
            flags = (*code.flags, str(error))
            return Result(Status.UNREADABLE, code.entry, str(error), (), problems, code.notes, flags)
        except AssignmentError as error:
            return Result(Status.FAULT, code.entry, str(error), flags=(str(error),))

    def grade_code(self, work: Work, code: Code) -> Result:
        limits = work.limits or self._assignment.config.limits
        checks = [c for c in self._suite.checks if work.questions is None or c.question in work.questions]
        with closing(self._seat(work, code, limits)) as sitting:
            seconds = limits.question_seconds
            outcomes = sit_tests(
                self._suite, checks, self._cases, sitting, seconds, stop_early=work.stop_early
            )
            calls = sitting.call_count
            named = {
                question: self._diagnose(sitting, results) if work.diagnose else ()
                for question, results in outcomes.items()
            }
        if work.shrink:
            shrink_counterexamples(self._suite, self._cases, outcomes, sitting, limits)
        questions = tuple(
            QuestionResult(question, verdicts(results), named[question], behaviour(results))
            for question, results in outcomes.items()
        )
        loaded = sitting.loaded
        return Result(
            Status.PARTIAL if loaded.problems else Status.GRADED,
            code.entry,
            questions=questions,
            load_problems=tuple(loaded.problems),
            notes=(*code.notes, *loaded.notes),
            flags=(*code.flags, *_flags(loaded, questions)),
            calls=calls,
            slowest_call=sitting.slowest_call,
        )

    def _load_reference(self) -> None:
        solution = self._assignment.solution
        try:
            self._suite.reference = reference = Reference(solution)
        except Exception as error:
            where = self._suite.locate(error, f"{solution}:1")
            raise AssignmentError(
                f"{where}: {type(error).__name__}: {getattr(error, 'msg', error)}"
            ) from None
        for check in self._suite.checks:
            if not hasattr(reference, check.question):
                raise AssignmentError(f"{check.where}: {solution} does not define {check.question}.")
        names = self._suite.all_questions
        self._variables = tuple(name for name in names if not callable(getattr(reference, name, callable)))

    def _seat(self, work: Work, code: Code, limits: Limits) -> Sitting:
        packages = self._assignment.config.packages
        home = PurePosixPath(code.entry).parent
        files = work.files | {str(home / name): content for name, content in self._data.items()}
        if code.entry.lower().endswith(".ipynb"):
            files.pop(code.entry, None)  # its cells are sent, and its outputs may be large
        load = Load(
            files, code.entry, code.cells, self._suite.all_questions, self._variables, packages.forbidden
        )
        warm = modules_to_warm(work.files, code, packages.allowed)
        return Sitting(partial(self._launcher.start, limits, warm), load, limits)

    @contextmanager
    def _seat_variant(self, variant: Variant) -> Iterator[Sitting]:
        work = reference_work(self._assignment, variant)
        try:
            sitting = self._seat(
                work, read_code(work.files, work.entry, "", ()), self._assignment.config.limits
            )
        except Unreadable as error:
            raise AssignmentError(f"{variant.path}:1: {error}") from None
        with closing(sitting):
            yield sitting

    def _diagnose(self, sitting: Sitting, outcomes: Sequence[Outcome]) -> tuple[Diagnosis, ...]:
        withheld = self._assignment.config.hints_need_reveal
        mistakes = self._diagnostician.diagnose(sitting, outcomes)
        return tuple(Diagnosis(mistake.id, mistake.title, mistake.hint, withheld) for mistake in mistakes)


def _flags(loaded: Loaded, questions: Sequence[QuestionResult]) -> Iterator[str]:
    if loaded.found and all(found is Found.MISSING for found, _, _ in loaded.found.values()):
        yield "The file defines none of the answers. Is it for another assignment?"
    if loaded.load.depth is not Depth.ALL:
        yield "Its top-level code passed the limits, so only definitions were loaded."
    failed_imports = " ".join(
        p.place.source for p in loaded.problems if p.place and "No module named" in p.message
    )
    for question in questions:
        failures = [verdict.failure for verdict in question.verdicts if verdict.failure]
        if forbidden := [failure for failure in failures if failure.kind is Kind.FORBIDDEN]:
            yield f"{question.id}: {forbidden[0].summary}"
        text = " ".join(failure.message for failure in failures if failure.kind is Kind.RAISED)
        undefined = set(re.findall(r"name '(\w+)' is not defined", text))
        if "No module named" in text or undefined & set(re.findall(r"\w+", failed_imports)):
            yield f"{question.id} fails for want of a module that is neither installed nor handed in."
        elif undefined and loaded.problems:
            yield f"{question.id} fails on an undefined name, which the part that did not load may define."
