"""One judge: it records the tests' inputs, and turns a submission's files into a result."""

import operator
import os
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from fractions import Fraction

from msgspec.structs import replace

from autograder.course import Assignment, Variant
from autograder.errors import AssignmentError, Unreadable
from autograder.judge import hypothesis_driver
from autograder.judge.bounds import preparation_seconds
from autograder.judge.feedback.diagnosis import Diagnoser, Findings
from autograder.judge.feedback.flags import flags_for
from autograder.judge.feedback.shrinking import shrink_counterexamples
from autograder.judge.follow_through import FollowThrough
from autograder.judge.jobs import Case, reference_job, some_of
from autograder.judge.loaded_reference import LoadedReference
from autograder.judge.manual import ManualAnswerFinder, with_figures
from autograder.judge.opening import Opened, Opener
from autograder.judge.preparation import record
from autograder.judge.pytest_driver import Suite
from autograder.judge.questions import QuestionRun
from autograder.judge.shared_work import doubt_shared_work
from autograder.judge.submission_run import SubmissionRun
from autograder.judge.tester import Tester
from autograder.limits import Limits, Needs
from autograder.remote.forms import Form
from autograder.remote.session import Session
from autograder.results import ManualAnswer, Question, QuestionResult, Result, Status
from autograder.sandbox.process import Launcher
from autograder.submission.choice import Code
from autograder.testing.reference import close_reference, use_modules_of, value_of
from autograder.workers.grader import Job


def open_judge(
    launcher: Launcher,
    use: Callable[["Judge"], None],
    assignment: Assignment,
    public_only: bool,
    only: Collection[str] | None,
    kind: "type[Judge] | None" = None,
) -> None:
    """Collect the tests, and call `use` from inside pytest, where they can be rerun."""
    sys.dont_write_bytecode = True  # the course is not ours to write in
    os.chdir(assignment.folder)
    use_modules_of(assignment)
    hypothesis_driver.make_steady()
    suite = Suite(assignment, public_only, only)

    def use_judge() -> None:
        with closing((kind or Judge)(assignment, suite, launcher, public_only)) as judge:
            use(judge)

    suite.open(use_judge)


class Judge:
    def __init__(self, assignment: Assignment, suite: Suite, launcher: Launcher, public_only: bool) -> None:
        self._assignment, self._suite, self._public_only = assignment, suite, public_only
        self._limits = assignment.config.limits
        self._outline = outline = assignment.outline(tuple({one.question: 0 for one in suite.all_tests}))
        has_reference = assignment.reference_folder is not None and bool(suite.all_tests)
        if unanswered := next((one for one in suite.tests if one.question not in outline.ids), None):
            home = assignment.solution if has_reference else "the assignment"
            raise AssignmentError(f"{unanswered.where}: {home} does not define {unanswered.question}.")
        self._manual = ManualAnswerFinder(assignment)
        self._reference = reference = LoadedReference(assignment, outline, suite) if has_reference else None
        suite.save_state(reference and reference.at_end)
        self._opener = Opener(assignment, outline, launcher, suite.memory)
        self._tester = Tester(suite, reference.at if reference else lambda _: None)
        self._diagnoser = Diagnoser(
            assignment, outline, self._tester, reference, self._load_variant, public_only=public_only
        )
        self._needs = Needs()  # this and the next two are of the latest submission
        self._failed_lines: dict[str, str] = {}
        self._forms: dict[str, set[Form]] = {}

    def close(self) -> None:
        if self._reference:
            close_reference(self._reference.at_end)

    def questions(self) -> tuple[Question, ...]:
        """In the reference's order."""
        tests = {id: tuple(one.test for one in self._tester.tests_of(id)) for id in self._outline.ids}
        return tuple(Question(id, tests[id]) for id in tests if tests[id])

    def record(self, test: str, most_inputs: int | None = None, student: object = None) -> list[Case]:
        """`student` may stand for the reference as that fixture."""
        assert self._reference
        collected = next(one for one in self._suite.tests if one.test.id == test)
        reference = self._reference.at(collected.question)
        with self._suite.memory.applied():
            self._suite.use(reference if student is None else student)
            return record(self._suite, collected, reference, preparation_seconds(self._limits), most_inputs)

    def use_cases(self, cases: dict[str, list[Case]]) -> None:
        self._tester.cases.update(cases)

    def use_forms(self, forms: dict[str, set[Form]]) -> None:
        self._tester.forms = forms

    def use_limits(self, limits: Limits) -> None:
        self._limits = limits
        self._suite.memory.allow_for(limits.memory_mb)

    def sealed_mistakes(self) -> bytes:
        self._tester.seconds = self._limits.question_seconds
        with self._suite.memory.applied(), ExitStack() as stack:
            stack.callback(self._tester.release)
            return self._diagnoser.sealed_mistakes()

    def measure(self, job: Job) -> tuple[Result, Needs, dict[str, str], dict[str, set[Form]]]:
        """Grade, and give the time and memory needed, the line of each failure, and the results' forms."""
        return self.grade(job), self._needs, self._failed_lines, self._forms

    def grade(self, job: Job) -> Result:
        try:
            code = self._opener.read(job)
        except Unreadable as error:
            return self._without_code(job, str(error))
        try:
            if self._public_only:  # `check` spawns each runner, so starting again would cost it most
                return self.grade_code(job, code)
            return self._tester.with_batches(lambda: self.grade_code(job, code))
        except Unreadable as error:
            flags = (*code.flags, str(error))
            unread = Result(Status.UNREADABLE, code.entry, str(error), notes=code.notes, flags=flags)
            return replace(unread, manual=self._manual.find(job.files, code.entry))
        except AssignmentError as error:
            return Result(Status.FAULT, code.entry, str(error), flags=(str(error),))

    def grade_code(self, job: Job, code: Code) -> Result:
        limits = (job.limits or self._limits).with_room_for(job.files)
        self._tester.seconds = limits.question_seconds
        with self._suite.memory.applied(), ExitStack() as stack:
            stack.callback(self._tester.release)
            if job.most_inputs is not None:
                stack.callback(setattr, self._tester, "cases", cases := self._tester.cases)
                self._tester.cases = {test: some_of(cases[test], job.most_inputs) for test in cases}
            opened = self._opener.open(job, code, limits)
            run, manual = self._test(job, code, opened, opened.session, stack)

            def test_again(
                load: Callable[[], Session | None], is_better: Callable[[Fraction, Fraction], bool]
            ) -> None:
                nonlocal run, manual
                with suppress(Unreadable):
                    if session := load():
                        second = self._test(job, code, opened, session, stack)
                        run, manual = second if is_better(second[0].earned, run.earned) else (run, manual)

            if run.has_failed or any(answer.code for answer in manual):
                test_again(run.session.with_more_room, operator.ge)
            if run.has_failed:
                test_again(run.session.with_lenience, operator.gt)
            self._needs, self._failed_lines, self._forms = run.session.needs, run.failed_lines(), run.forms()
            result = self._result(job, code, opened, run)
        return replace(result, manual=manual, flags=(*result.flags, *self._manual.flags(manual)))

    def _test(
        self, job: Job, code: Code, opened: Opened, session: Session, stack: ExitStack
    ) -> tuple[SubmissionRun, tuple[ManualAnswer, ...]]:
        if not job.earlier_moments:
            histories = session.loaded.finished.histories
            histories |= {
                question: one._replace(defined=None, reused=()) for question, one in histories.items()
            }
        run = stack.enter_context(closing(SubmissionRun(self._tester, self._outline, session, opened.code)))
        if reference := self._reference:
            names = opened.left_to_reference
            self._tester.staff_functions = {name: value_of(reference.at_end, name) for name in names}
        answers = self._manual.find(job.files, code.entry) if job.questions is None else ()
        manual = with_figures(answers, session)  # before any hidden input
        wanted = {one.id for one in self.questions() if job.questions is None or one.id in job.questions}
        run.run_tests([one for one in self._outline.questions if one.id in wanted], stop_early=job.stop_early)
        return run, manual

    def _result(self, job: Job, code: Code, opened: Opened, run: SubmissionRun) -> Result:
        calls = sum(session.conversation.call_count for session in run.sessions)
        at_fault = self._follow_slips(job, opened, run)
        if job.shrink:
            shrink_counterexamples(self._tester, [one.own for one in run.judged if one.better is None])
        questions = tuple(
            QuestionResult(
                one.outline.id,
                one.verdicts(),
                stood_in=one.stood_in,
                **at_fault.get(one.outline.id, Findings())._asdict(),
            )
            for one in run.judged
        )
        loaded = run.session.loaded
        replaced = [
            f"{name} differs from the one that was given. The staff's was used." for name in opened.replaced
        ]
        notes = (*code.notes, *loaded.notes, *replaced, *(note for one in run.judged for note in one.notes))
        doubts = (
            *code.doubts,
            *replaced,
            *(doubt for one in run.judged if one.has_failed for doubt in one.doubts),
        )
        flags = (*code.flags, *(flag for one in run.judged for flag in one.flags))
        return Result(
            Status.PARTIAL if loaded.problems else Status.GRADED,
            code.entry,
            questions=questions,
            load_problems=tuple(loaded.problems),
            notes=tuple(dict.fromkeys(notes)),
            flags=tuple(dict.fromkeys((*flags, *flags_for(loaded, questions, job.files, doubts)))),
            calls=calls,
            slowest_call=max(session.conversation.slowest_call for session in run.sessions),
        )

    def _follow_slips(self, job: Job, opened: Opened, run: SubmissionRun) -> dict[str, Findings]:
        """What is found in each question that is itself at fault."""
        config = self._assignment.config
        found: dict[str, Findings] = {}

        def diagnose(own_fault: QuestionRun) -> None:
            found[own_fault.question] = self._diagnoser.diagnose(own_fault, is_wanted=job.diagnose)

        is_on = config.follow_through and job.follow_through and not job.stop_early
        if is_on and self._reference and not self._public_only:
            with closing(FollowThrough(self._tester, run.session, opened.code, self._reference)) as follow:
                run.follow_slips(follow, diagnose)
            doubt_shared_work(run.judged, opened.code, self._reference)
        else:
            run.follow_slips(None, diagnose)
            if is_on:
                run.suggest_earlier_causes()
        return found

    def _without_code(self, job: Job, reason: str) -> Result:
        """A notebook of prose alone answers an assignment that is all marked by hand."""
        entry = job.entry or min(job.files, key=lambda path: (not path.endswith(".ipynb"), path), default="")
        manual = self._manual.find(job.files, entry)
        if not self._suite.all_tests and any(answer.cells for answer in manual):
            return Result(Status.GRADED, entry, flags=tuple(self._manual.flags(manual)), manual=manual)
        return Result(Status.UNREADABLE, reason=reason, flags=(reason,), manual=manual)

    @contextmanager
    def _load_variant(self, variant: Variant) -> Iterator[Session]:
        job = reference_job(self._assignment, variant)
        with closing(self._opener.open(job, self._opener.read(job), self._limits).session) as session:
            yield session
