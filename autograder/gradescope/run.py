"""What the two scripts do inside Gradescope's container."""

import pickle
import time
from collections.abc import Sequence
from fractions import Fraction

from autograder.errors import HostError, Unreadable
from autograder.files import write_whole
from autograder.gradescope import report
from autograder.gradescope.history import History
from autograder.gradescope.layout import Layout, within_container
from autograder.intake.files import list_folder
from autograder.intake.unpacking import read_contents
from autograder.judge.grader import AssignmentGrader
from autograder.reports.terminal import print_line, print_result
from autograder.results import Question, Result, Status, format_points
from autograder.workers.grader import Job

# Grading the reference again proves the machine that a submission meets, but uses up its timeout.
_SLOW_REFERENCE_SECONDS = 60


def prepare(layout: Layout) -> None:
    """Records the inputs once for all students, and grades the reference in the sandbox."""
    began = time.monotonic()
    with AssignmentGrader(layout.assignment(), layout.close_to_students(), jobs=1) as grader:
        recorded = grader.recorded
        is_slow = time.monotonic() - began > _SLOW_REFERENCE_SECONDS
        layout.prepared.write_bytes(pickle.dumps((grader.questions, recorded, is_slow)))
        print_line(f"Ready. The reference earns all {format_points(_possible(grader.questions))} points.")


def grade(layout: Layout) -> None:
    """If this raises or is killed, the results that were written last stand, and say "not graded"."""
    assignment, confinement = layout.assignment(), layout.close_to_students()
    settings = assignment.config.gradescope
    questions, recorded, is_slow = pickle.loads(layout.prepared.read_bytes())
    history = History(assignment.config.policy, layout.metadata)
    if history.refused:
        counted = history.counted_score(Fraction(0), _possible(questions))
        _write(layout, report.refused(history.notice, counted, settings))
        return

    def run_tests(files: dict[str, bytes], *, public_only: bool) -> Result:
        # One job: the container has half a core, however many it sees.
        with AssignmentGrader(
            assignment, confinement, 1, public_only=public_only, recorded=recorded, trust_recorded=is_slow
        ) as grader:
            job = Job(files, limits=within_container(grader.limits, assignment.config))
            [(_, result)] = grader.grade([(None, job)])
        if result.status is Status.FAULT:
            raise HostError(result.reason)
        return result

    try:
        contents = read_contents(list(list_folder(layout.submission, ())))
    except Unreadable as error:
        public = whole = Result(Status.UNREADABLE, reason=str(error))
    else:
        for line in [
            *(f"Set aside: {one.path}: {one.reason}" for one in contents.set_aside),
            *contents.flags,
        ]:
            print_line(line)
        # First and apart, so that nothing shown at once can depend on a hidden test.
        public = whole = run_tests(contents.files, public_only=True)
        if public.status is not Status.UNREADABLE:
            _write(layout, report.not_graded(public))
            whole = run_tests(contents.files, public_only=False)
    counted = history.counted_score(whole.earned, _possible(questions))
    _write(layout, report.graded(public, whole, history.notice, counted, settings))
    for flag in whole.flags:
        print_line(f"Needs a look: {flag}")
    print_result(whole)


def _possible(questions: Sequence[Question]) -> Fraction:
    return sum((question.possible for question in questions), Fraction(0))


def _write(layout: Layout, results: report.Report) -> None:
    """Whole or not at all, as the process may be killed at any moment."""
    write_whole(layout.results, report.encode(results))
