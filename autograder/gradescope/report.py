"""`results.json`. Each of its test entries is either shown at once, or held back together with the total."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Literal

import msgspec
from msgspec import Struct

from autograder.course.config import Gradescope
from autograder.gradescope.history import CountedScore
from autograder.reports.wording import follow_through, in_short
from autograder.results import Failure, Place, QuestionResult, Result, Status, Verdict, for_student
from autograder.text import printable

VISIBLE = "visible"
# Gradescope has no blank score. No student can earn this one, so staff can find it, and later runs too.
NO_GRADE = -1

_NOT_GRADED = (
    f"Grading did not finish, so the score of {NO_GRADE} is not your grade, and this used up no attempt.\n"
    "The grader failed, or ran out of time or memory. If your code is very slow, a faster version may get\n"
    "through. Submit again, or ask the course staff to rerun this submission."
)


class TestEntry(Struct, omit_defaults=True):
    name: str
    visibility: str
    output: str
    score: float
    max_score: float | None = None
    status: Literal["passed", "failed"] | None = None


class Report(Struct):
    score: float
    visibility: str
    tests: list[TestEntry]
    # Students' text must not be taken for HTML.
    test_output_format: str = "text"
    test_name_format: str = "text"
    stdout_visibility: str = "hidden"


def encode(report: Report) -> bytes:
    return msgspec.json.format(msgspec.json.encode(report))


def not_graded(public: Result | None = None) -> Report:
    """With the public tests, if it got so far."""
    entries = [TestEntry("NOT GRADED", VISIBLE, _NOT_GRADED, 0, status="failed")]
    return Report(NO_GRADE, VISIBLE, entries + (list(_public_entries(public)) if public else []))


def refused(notice: str, counted: CountedScore, settings: Gradescope) -> Report:
    entries = [
        TestEntry("This attempt does not count", VISIBLE, notice, 0, status="failed"),
        TestEntry("Your score", settings.hidden_tests, counted.reason, _number(counted.score)),
    ]
    return Report(_number(counted.score), settings.hidden_tests, entries)


def graded(public: Result, whole: Result, notice: str, counted: CountedScore, settings: Gradescope) -> Report:
    """`public` is from a run that saw no hidden input, and nothing else reaches a visible entry.

    In `whole`, hidden tests also bear on the public ones' verdicts, the mistakes named and the clues.
    """
    whole, later = for_student(whole, reveal=settings.reveal), settings.hidden_tests
    entries = [TestEntry("Your attempt", VISIBLE, notice, 0)] if notice else []
    entries += _public_entries(public)
    shown = {verdict.test.id: verdict for question in public.questions for verdict in question.verdicts}
    for question in whole.questions:
        for verdict in question.verdicts:
            if verdict.test.hidden:
                entries.append(_test_entry(question, verdict, later))
            elif verdict.earned != (before := shown.get(verdict.test.id, verdict).earned):
                entries.append(_correction(question, verdict, before, later))
        if question.stood_in:
            name = printable(f"{question.id}: builds on an earlier answer")
            entries.append(TestEntry(name, later, printable(follow_through(question)), 0))
        for mistake in question.mistakes:
            name = printable(f"{question.id}: likely mistake: {mistake.title}")
            entries.append(TestEntry(name, later, printable(mistake.hint), 0, status="failed"))
        entries += _clue_entries(question, later)
    if not whole.questions and public.questions:
        entries.append(
            TestEntry("Your code did not load again", later, printable(whole.reason), -_sum(entries))
        )
    if counted.reason:
        entries.append(
            TestEntry("Course policy", later, counted.reason, _number(counted.score - whole.earned))
        )
    # Gradescope withholds the total only while it withholds some entry, so there is always this one.
    entries.append(TestEntry("Grading is complete", later, "All tests are counted in your score.", 0))
    return Report(_number(counted.score), later, entries)


def _public_entries(result: Result) -> Iterator[TestEntry]:
    result = for_student(result, reveal=False)
    lines = [f"File graded: {result.file}" if result.file else "", result.reason, *result.notes]
    for problem in result.load_problems:
        lines += [f"While loading: {problem.message}", _place(problem.place)]
    is_sound = result.status is Status.GRADED
    yield TestEntry("Your submission", VISIBLE, _text(lines), 0, status="passed" if is_sound else "failed")
    for question in result.questions:
        yield from (_test_entry(question, one, VISIBLE) for one in question.verdicts if not one.test.hidden)
        yield from _clue_entries(question, VISIBLE, " from the public tests")


def _clue_entries(question: QuestionResult, visibility: str, source: str = "") -> Iterator[TestEntry]:
    if question.clues:
        text = _text(f"Clue: {clue}" for clue in question.clues)
        yield TestEntry(printable(f"{question.id}: clue{source}"), visibility, text, 0, status="failed")


def _test_entry(question: QuestionResult, verdict: Verdict, visibility: str) -> TestEntry:
    test, failure = verdict.test, verdict.failure
    name, points = printable(f"{question.id}: {test.title}"), _number(test.points)
    if failure is None:
        return TestEntry(name, visibility, "", points, points, "passed")
    text = _explain(failure, question.hint_for(verdict))
    return TestEntry(name, visibility, text, _number(verdict.earned), points, "failed")


def _correction(question: QuestionResult, verdict: Verdict, before: Fraction, visibility: str) -> TestEntry:
    entry = _test_entry(question, verdict, visibility)
    name = f"{entry.name} (judged again, with the hidden tests)"
    return TestEntry(name, visibility, entry.output, _number(verdict.earned - before), None, entry.status)


def _explain(failure: Failure, hint: str) -> str:
    """Gradescope's plain text cannot fold, so a long call comes whole at the end."""
    short = in_short(failure)
    labelled = {
        "Call": short.call,
        "Expected": failure.expected,
        "Got": failure.actual,
        "Printed": failure.printed.rstrip("\n"),
    }
    details = [
        f"{label}:\n{text}" if "\n" in text else f"{label}: {text}"
        for label, text in labelled.items()
        if text
    ]
    about = hint and f"What this test checks: {hint}"
    whole = f"\nThe whole call:\n{failure.call}" * (short.call != failure.call)
    return _text([failure.summary, failure.message, *details, _place(failure.place), about, whole])


def _place(place: Place | None) -> str:
    return f"At {place}  {place.source.strip()}" if place else ""


def _text(lines: Iterable[str]) -> str:
    return printable("\n".join(filter(None, lines)))


def _number(points: Fraction) -> float:
    return round(float(points), 6)


def _sum(entries: Iterable[TestEntry]) -> float:
    return sum(entry.score for entry in entries)
