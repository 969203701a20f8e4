"""One judge: it records the tests' inputs, and turns a submission's files into a result."""

import os
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import PurePosixPath

from autograder.course import Assignment, Variant
from autograder.errors import AssignmentError, Unreadable
from autograder.judge import hypothesis_driver
from autograder.judge.cases import time_limit
from autograder.judge.feedback.flags import flags_for
from autograder.judge.feedback.mistakes import KnownMistakes, behaviour
from autograder.judge.feedback.shrinking import shrink_counterexamples
from autograder.judge.jobs import Case, reference_job
from autograder.judge.preparation import record, unrecorded
from autograder.judge.pytest_driver import Suite
from autograder.judge.questions import TestOutcome, run_tests, verdicts
from autograder.limits import Limits
from autograder.remote.loading import BrokenScript
from autograder.remote.session import Session
from autograder.results import Diagnosis, Question, QuestionResult, Result, Status
from autograder.sandbox.process import Launcher
from autograder.submission.choice import Code, modules_to_warm, read_code
from autograder.testing.reference import Reference
from autograder.wire.loading import Load
from autograder.workers.grader import Job


def open_judge(
    launcher: Launcher,
    use: Callable[["Judge"], None],
    assignment: Assignment,
    public_only: bool,
    only: Collection[str] | None,
) -> None:
    """Collect the tests, and call `use` from inside pytest, where they can be rerun."""
    sys.dont_write_bytecode = True  # the course is not ours to write in
    os.chdir(assignment.folder)
    hypothesis_driver.make_steady()
    suite = Suite(assignment, public_only, only)
    suite.open(lambda: use(Judge(assignment, suite, launcher, public_only)))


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
        self._mistakes_known = KnownMistakes(suite, self._cases, mistakes, self._load_variant, seconds)

    def questions(self) -> tuple[Question, ...]:
        return self._suite.questions

    def record(self, test: str) -> list[Case]:
        with time_limit(max(self._assignment.config.limits.question_seconds, 120)):
            return record(self._suite, next(check for check in self._suite.checks if check.test.id == test))

    def use_cases(self, cases: dict[str, list[Case]]) -> None:
        self._cases.update(cases)

    def grade(self, job: Job) -> Result:
        try:
            code = read_code(job.files, job.entry, self._assignment.name, self._suite.all_questions)
        except Unreadable as error:
            return Result(Status.UNREADABLE, reason=str(error), flags=(str(error),))
        try:
            return self.grade_code(job, code)
        except Unreadable as error:
            problems = (error.problem,) if isinstance(error, BrokenScript) else ()
            flags = (*code.flags, str(error))
            return Result(Status.UNREADABLE, code.entry, str(error), (), problems, code.notes, flags)
        except AssignmentError as error:
            return Result(Status.FAULT, code.entry, str(error), flags=(str(error),))

    def grade_code(self, job: Job, code: Code) -> Result:
        limits = job.limits or self._assignment.config.limits
        checks = [c for c in self._suite.checks if job.questions is None or c.question in job.questions]
        with closing(self._load(job, code, limits)) as session:
            seconds = limits.question_seconds
            outcomes = run_tests(
                self._suite, checks, self._cases, session, seconds, stop_early=job.stop_early
            )
            calls = session.conversation.call_count
            named = {
                question: self._diagnose(session, results) if job.diagnose else ()
                for question, results in outcomes.items()
            }
        if job.shrink:
            shrink_counterexamples(self._suite, self._cases, outcomes, session, limits)
        questions = tuple(
            QuestionResult(question, verdicts(results), named[question], behaviour(results))
            for question, results in outcomes.items()
        )
        loaded = session.loaded
        return Result(
            Status.PARTIAL if loaded.problems else Status.GRADED,
            code.entry,
            questions=questions,
            load_problems=tuple(loaded.problems),
            notes=(*code.notes, *loaded.notes),
            flags=(*code.flags, *flags_for(loaded, questions)),
            calls=calls,
            slowest_call=session.conversation.slowest_call,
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

    def _load(self, job: Job, code: Code, limits: Limits) -> Session:
        packages = self._assignment.config.packages
        home = PurePosixPath(code.entry).parent
        files = job.files | {str(home / name): content for name, content in self._data.items()}
        if code.entry.lower().endswith(".ipynb"):
            files.pop(code.entry, None)  # its cells are sent, and its outputs may be large
        load = Load(
            files, code.entry, code.cells, self._suite.all_questions, self._variables, packages.forbidden
        )
        warm = modules_to_warm(job.files, code, packages.allowed)
        return Session(partial(self._launcher.start, limits, warm), load, limits)

    @contextmanager
    def _load_variant(self, variant: Variant) -> Iterator[Session]:
        job = reference_job(self._assignment, variant)
        try:
            session = self._load(job, read_code(job.files, job.entry, "", ()), self._assignment.config.limits)
        except Unreadable as error:
            raise AssignmentError(f"{variant.path}:1: {error}") from None
        with closing(session):
            yield session

    def _diagnose(self, session: Session, outcomes: Sequence[TestOutcome]) -> tuple[Diagnosis, ...]:
        withheld = self._assignment.config.hints_need_reveal
        mistakes = self._mistakes_known.diagnose(session, outcomes)
        return tuple(Diagnosis(mistake.id, mistake.title, mistake.hint, withheld) for mistake in mistakes)
