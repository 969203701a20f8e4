"""The answers to one question that is marked by hand, in the order of marking, and who is reading which."""

import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from autograder.gradebook.ledger import Ledger
from autograder.gradebook.records import Grade, Mark, Scope
from autograder.results import ManualAnswer, Status
from autograder.similarity.ordering import alike_together

_HOLD_SECONDS = 150  # an open page renews its hold well within this


@dataclass(frozen=True)
class SharedAnswer:
    """An answer, with everyone who gave just that answer."""

    id: str
    question: str
    grades: list[Grade]

    @cached_property
    def marks(self) -> list[Mark | None]:
        return [own_mark(grade, self.question) for grade in self.grades]

    @cached_property
    def is_marked(self) -> bool:
        return all(mark and mark.points is not None and not mark.stale for mark in self.marks)


def own_mark(grade: Grade, question: str) -> Mark | None:
    return next((m for m in grade.marks if m.question == question and m.scope is not Scope.CLASS), None)


def _by_answer(grades: Iterable[Grade], question: str) -> dict[str, list[Grade]]:
    """An answer that was not found goes by its attempt, so that a person looks through each such file."""
    groups = defaultdict(list)
    for grade in grades:
        if grade.attempt and grade.status is not Status.FAULT:
            groups[(grade.answers.get(question) or grade.attempt.digest)[:16]].append(grade)
    return groups


def read_answer(ledger: Ledger, shared: SharedAnswer) -> ManualAnswer:
    answers = ledger.result(shared.grades[0]).manual
    return next((one for one in answers if one.question == shared.question), ManualAnswer(shared.question))


class Queue:
    def __init__(self, question: str) -> None:
        self._question = question
        self.prompts: dict[str, str] = {}  # by the fingerprint of the assignment that has it
        self._texts: dict[str, str] = {}
        self._order: list[str] = []
        self._grades: tuple[Grade, ...] = ()
        self._answers: dict[str, SharedAnswer] = {}
        self._holds: dict[str, tuple[str, float]] = {}  # each marker's answer, and until when

    def answers(self, ledger: Ledger) -> list[SharedAnswer]:
        if (grades := ledger.gradebook().grades) != self._grades:
            self._update(ledger, grades)
        return [self._answers[id] for id in self._order]

    def _update(self, ledger: Ledger, grades: tuple[Grade, ...]) -> None:
        """Answers whose grades are as they were are kept, with what is known of their marks."""
        found = {}
        for id, group in _by_answer(grades, self._question).items():
            old = self._answers.get(id)
            found[id] = old if old and old.grades == group else SharedAnswer(id, self._question, group)
        if found.keys() != set(self._order):
            for id in found.keys() - self._texts.keys():
                answer = read_answer(ledger, found[id])
                self._texts[id] = f"{answer.text}\n{answer.code}"
            ids = sorted(found)
            self._order = [ids[position] for position in alike_together([self._texts[id] for id in ids])]
        self._grades, self._answers = grades, found

    def reader_of(self, id: str, marker: str) -> str:
        """The other marker who has this answer, if any."""
        holds = self._holds.items()
        now = time.monotonic()
        return next((who for who, (held, until) in holds if held == id and who != marker and until > now), "")

    def hold(self, id: str, marker: str) -> None:
        if self.reader_of(id, marker):
            self._holds.pop(marker, None)
        else:
            self._holds[marker] = id, time.monotonic() + _HOLD_SECONDS

    def next_for(self, answers: list[SharedAnswer], marker: str, after: str = "") -> SharedAnswer | None:
        """Hands the marker the next unmarked answer that nobody else has."""
        start = self._order.index(after) + 1 if after in self._order else 0
        self._holds.pop(marker, None)
        for answer in answers[start:] + answers[:start]:
            if not answer.is_marked and not self.reader_of(answer.id, marker):
                self.hold(answer.id, marker)
                return answer
        return None
