"""What a whole class did: who needs a look, how each test went, and which mistakes recur."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from autograder.gradebook.records import Grade
from autograder.gradebook.store import NOT_GRADED
from autograder.gradebook.summaries import Summary
from autograder.results import Diagnosis, Question, QuestionResult, Result, Status, Verdict


@dataclass
class Lookalikes:
    """Answers to one question that fail in the same way."""

    question: str
    example: Grade  # the first student's
    result: Callable[[Grade], Result]
    students: list[str] = field(default_factory=list)

    @property
    def first(self) -> str:
        return self.example.student.key

    @cached_property
    def found(self) -> QuestionResult:
        """The example's. It is read from the store only for the groups that are shown."""
        return next(one for one in self.result(self.example).questions if one.id == self.question)

    @property
    def verdict(self) -> Verdict:
        """The example's first failure."""
        return next(verdict for verdict in self.found.verdicts if verdict.failure)


class Overview:
    """Takes students in the order of their keys. `result` gives the whole result behind a grade."""

    def __init__(self, result: Callable[[Grade], Result]) -> None:
        self.tested = 0
        self.failed_test: dict[tuple[str, str], list[str]] = defaultdict(list)
        self.failed_question: dict[str, list[str]] = defaultdict(list)
        self.concerning: set[str] = set()
        self._result = result
        self._mistakes: dict[tuple[str, Diagnosis], list[str]] = defaultdict(list)
        self._unnamed: dict[tuple[str, str], Lookalikes] = {}
        self._attention: dict[tuple[int, str], list[str]] = defaultdict(list)

    def add(self, grade: Grade, summary: Summary) -> None:
        key = grade.student.key
        for concern in _concerns(grade, summary):
            self._attention[concern].append(key)
            self.concerning.add(key)
        self.tested += bool(summary.earned)
        for question in summary.failed:
            self.failed_question[question.id].append(key)
            for test in question.tests:
                self.failed_test[question.id, test].append(key)
            for mistake in question.mistakes:
                self._mistakes[question.id, mistake].append(key)
            if not question.mistakes:
                behaviour = question.id, question.behaviour or key
                if behaviour not in self._unnamed:
                    self._unnamed[behaviour] = Lookalikes(question.id, grade, self._result)
                self._unnamed[behaviour].students.append(key)

    def suspect_tests(self, questions: Iterable[Question]) -> list[str]:
        """A warning for each question with tests that nobody passed, in a class large enough to tell."""
        warnings = []
        for question in questions if self.tested > 2 else ():
            failed = [
                test for test in question.tests if len(self.failed_test[question.id, test.id]) == self.tested
            ]
            if failed:
                which = f'"{failed[0].title}"' if len(failed) == 1 else f"{len(failed)} of the tests"
                warnings.append(f"Nobody passed {which} in `{question.id}`. Check the tests and the handout.")
        return warnings

    @property
    def attention(self) -> list[tuple[str, list[str]]]:
        """Each reason with its students, the gravest first."""
        return [(reason, sorted(keys)) for (_, reason), keys in sorted(self._attention.items())]

    @property
    def mistakes(self) -> list[tuple[str, Diagnosis, list[str]]]:
        """The commonest first."""
        found = [(question, mistake, keys) for (question, mistake), keys in self._mistakes.items()]
        return sorted(found, key=lambda each: (-len(each[2]), each[0], each[1].id))

    @property
    def unnamed(self) -> list[tuple[str, Lookalikes]]:
        found = [(question, group) for (question, _), group in self._unnamed.items()]
        return sorted(found, key=lambda each: (-len(each[1].students), each[0], each[1].first))


def _concerns(grade: Grade, summary: Summary) -> list[tuple[int, str]]:
    """Why a student needs a person's eye, each with its rank."""
    found = [(1, doubt) for doubt in grade.doubts] + [(2, flag) for flag in grade.flags]
    if grade.status is Status.FAULT:
        found.append(
            (0, summary.reason if summary.reason == NOT_GRADED else f"Grader fault: {summary.reason}")
        )
    elif grade.total is None and not grade.excused:
        found.append((3, f"No grade: {grade.why_blank}."))
    return found


def totals(grades: Iterable[Grade]) -> list[Fraction]:
    """From the lowest to the highest."""
    return sorted((grade.total for grade in grades if grade.total is not None), key=float)
