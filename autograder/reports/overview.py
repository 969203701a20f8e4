"""What a whole class did: who needs a look, how each test went, and which mistakes recur."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction

from autograder.gradebook.records import Grade
from autograder.results import Diagnosis, Failure, Question, Result, Status, Test


@dataclass
class Lookalikes:
    """Answers to one question that fail in the same way, with the first student's failure as the example."""

    first: str
    test: Test
    failure: Failure
    students: list[str] = field(default_factory=list)


class Overview:
    """Takes students in any order, and keeps no more of each than their key."""

    def __init__(self) -> None:
        self.tested = 0
        self.failed_test: dict[tuple[str, str], list[str]] = defaultdict(list)
        self.failed_question: dict[str, list[str]] = defaultdict(list)
        self._mistakes: dict[tuple[str, Diagnosis], list[str]] = defaultdict(list)
        self._unnamed: dict[tuple[str, str], Lookalikes] = {}
        self._attention: dict[tuple[int, str], list[str]] = defaultdict(list)

    def add(self, grade: Grade, result: Result) -> None:
        key = grade.student.key
        for concern in concerns(grade, result):
            self._attention[concern].append(key)
        self.tested += bool(result.questions)
        for question in result.questions:
            failed = [(verdict.test, verdict.failure) for verdict in question.verdicts if verdict.failure]
            if not failed:
                continue
            self.failed_question[question.id].append(key)
            for test, _ in failed:
                self.failed_test[question.id, test.id].append(key)
            for mistake in question.mistakes:
                self._mistakes[question.id, mistake].append(key)
            if not question.mistakes:
                behaviour = question.id, question.behaviour or key
                group = self._unnamed.setdefault(behaviour, Lookalikes(key, *failed[0]))
                group.students.append(key)
                if key < group.first:
                    group.first, (group.test, group.failure) = key, failed[0]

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


def concerns(grade: Grade, result: Result) -> list[tuple[int, str]]:
    """Why a student needs a human's eye, each with its rank."""
    found = [(2, flag) for flag in grade.flags if flag != result.reason]
    if grade.status is Status.FAULT:
        found.append((0, f"Grader fault: {result.reason}"))
    elif grade.status is Status.UNREADABLE:
        found.append((1, f"Unreadable: {result.reason}"))
    elif grade.total is None:
        found.append((3, f"No grade: {grade.why_blank}."))
    return found


def totals(grades: Iterable[Grade]) -> list[Fraction]:
    return sorted(grade.total for grade in grades if grade.total is not None)
