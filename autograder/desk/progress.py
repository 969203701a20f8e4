"""How far the marking of an assignment has come."""

from collections import Counter
from typing import NamedTuple

from autograder.desk.queue import own_mark
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.records import Grade


class QuestionProgress(NamedTuple):
    answers: int
    by_marker: Counter[str]

    @property
    def marked(self) -> int:
        return self.by_marker.total()


def marking_progress(ledger: Ledger) -> dict[str, QuestionProgress]:
    """By question, counted in students."""
    grades = [grade for grade in ledger.gradebook().grades if grade.attempt]
    progress = {}
    for question in ledger.run.manual:
        marks = (own_mark(grade, question) for grade in grades)
        authors = Counter(m.author for m in marks if m and m.points is not None and not m.stale)
        progress[question] = QuestionProgress(len(grades), authors)
    return progress


def needing_a_look(ledger: Ledger) -> list[Grade]:
    """Those who cannot be exported come first."""
    found = [grade for grade in ledger.gradebook().grades if grade.flags or grade.doubts]
    return sorted(found, key=lambda grade: not grade.doubts)
