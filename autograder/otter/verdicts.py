"""Puts otter's cases and their outcomes in our terms. The points are those that otter gave each case."""

import re
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from hashlib import sha256

from msgspec.structs import replace

from autograder.otter.checks import Checked, CheckLog
from autograder.otter.messages import NUMPY, PRINTING, Miss, OtterCase, TestFile
from autograder.results import Failure, Kind, Question, QuestionResult, Test, Verdict

_NEAR = {
    PRINTING: "The value is right, but your code also prints something, and this test compares all output.",
    NUMPY: "The value is right, but this test compares text, and NumPy writes its numbers unlike Python.",
}
_NEAR_FLAGS = {
    PRINTING: "a case fails only because the answer also prints something",
    NUMPY: "a case fails only because of how NumPy writes a number",
}
_UNEXPLAINED = Failure(
    Kind.WRONG, "This case failed when run among the hidden ones, so its details cannot be shown."
)
_NOT_ALL = Failure(Kind.NOT_RUN, "This question earns its points only when every case passes.")
_NETWORK_ERROR = re.compile(r"\b(URLError|ConnectionError|gaierror)\b")


def as_question(test: TestFile) -> Question:
    cases = [
        Test(
            f"{test.name} - {number}",
            f"Case {number}" if case.hidden else case.name,
            _exact(case.points),
            case.hidden,
            "" if case.hidden else case.failure_message,
        )
        for number, case in enumerate(test.cases, 1)
    ]
    if test.all_or_nothing:
        points = sum((case.points for case in cases), Fraction(0))
        cases = [replace(case, points=Fraction(0)) for case in cases]
        cases.append(Test(f"{test.name} - all", "Every case passes", points, False))
    return Question(test.name, tuple(cases))


def _exact(points: float) -> Fraction:
    """Otter shares points out in floats: this gives a third back for 0.3333333333333333."""
    return Fraction(points).limit_denominator(10**6)


def counted_checks(transcript: CheckLog, tests: Mapping[str, TestFile]) -> dict[str, Checked]:
    """As in otter, a question's last check counts."""
    counted: dict[str, Checked] = {}
    for (stem, _), checked in transcript.checks.items():
        last = counted.get(stem)
        if not (last and checked.again) or _merit(tests[stem], checked) > _merit(tests[stem], last):
            counted[stem] = checked
    return counted


def _merit(test: TestFile, checked: Checked) -> tuple[float, int]:
    passed = [test.cases[position].points for position, miss in checked.cases.items() if miss is None]
    return 0 if test.all_or_nothing else sum(passed), len(passed)


def needs_retelling(test: TestFile, checked: Checked) -> bool:
    """Whether a public case failed in words that could hold a hidden one."""
    misses = (position for position, miss in checked.cases.items() if isinstance(miss, Miss))
    return checked.exposed and any(not test.cases[position].hidden for position in misses)


def question_result(
    test: TestFile, question: Question, checked: Checked, retold: Checked | None
) -> QuestionResult:
    """`checked` decides the points. `retold` is the same check in a run that saw no hidden case."""
    failures = []
    for position, case in enumerate(test.cases):
        outcome = checked.cases[position]
        if isinstance(outcome, Miss) and checked.exposed and not case.hidden:
            outcome = (retold and retold.cases.get(position)) or _UNEXPLAINED
        failures.append(_failure(case, outcome) if isinstance(outcome, Miss) else outcome)
    if test.all_or_nothing:
        failures.append(_NOT_ALL if any(failures) else None)
    behaviour = sha256(repr(checked.cases).encode()).hexdigest()[:16] if any(failures) else ""
    return QuestionResult(question.id, tuple(map(Verdict, question.tests, failures)), behaviour=behaviour)


def _failure(case: OtterCase, miss: Miss) -> Failure:
    """Always of a kind that `for_student` conceals in a hidden test."""
    if miss.call and miss.error:
        kind, summary = Kind.RAISED, "The test ended with an error."
    else:
        kind, summary = Kind.WRONG, _NEAR.get(miss.near, "Your answer did not pass this case.")
    # A hidden case's name and message may give it away, so they are not its title and hint.
    about = f"{case.name}: {case.failure_message}".removesuffix(": ") if case.hidden else ""
    message = "\n".join(filter(None, [about, miss.error]))
    return Failure(kind, summary, message, miss.call, miss.expected, miss.actual)


def success_messages(test: TestFile, checked: Checked) -> Iterator[str]:
    for position, case in enumerate(test.cases):
        if case.success_message and not case.hidden and checked.cases[position] is None:
            yield f"{test.name}: {case.success_message}"


def doubts(transcript: CheckLog, counted: Iterable[tuple[TestFile, Checked]]) -> Iterator[str]:
    """For staff: failures that may not be the student's fault."""
    errors = []
    for test, checked in counted:
        misses = [miss for miss in checked.cases.values() if isinstance(miss, Miss)]
        errors += [miss.error for miss in misses]
        for near, words in _NEAR_FLAGS.items():
            if any(miss.near == near for miss in misses):
                yield f"{test.name}: {words}. Otter fails it too."
    text = " ".join([*errors, *(problem.message for problem in transcript.problems)]) if errors else ""
    if "No module named" in text:
        yield "Cases failed, and the code imports a module that is neither installed nor handed in."
    if _NETWORK_ERROR.search(text):
        yield "Cases failed, and the code tried to reach the network, which the sandbox does not allow."
    if "Permission denied: '" in text:
        yield "Cases failed, and the code opens a file outside its folder, which the sandbox does not allow."
    if transcript.was_stopped or "MemoryError" in text:
        yield "The code crashed or passed a limit. Otter has no limits, so check that ours suit this work."
