"""Gathers a submission's answers to the questions that are marked by hand."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from autograder.course import Assignment
from autograder.remote.pictures import pictures_of
from autograder.remote.session import Session
from autograder.results import NO_ANSWER_CELL, ManualAnswer
from autograder.submission.manual import find_manual_answers


class ManualAnswerFinder:
    def __init__(self, assignment: Assignment) -> None:
        self._questions, self._starter = assignment.manual_questions, assignment.starter_cells()
        self._has_master = assignment.reference_folder is not None and assignment.solution.suffix == ".ipynb"

    def find(self, files: Mapping[str, bytes], entry: str) -> tuple[ManualAnswer, ...]:
        if not self._questions or not files:
            return ()
        return find_manual_answers(list(self._questions), self._starter, files, entry)

    def flags(self, answers: Sequence[ManualAnswer]) -> Iterator[str]:
        """A question that the settings give only points for may well be answered on paper."""
        missing = [answer.question for answer in answers if not answer.cells]
        if missing := [name for name in missing if self._has_master or self._questions[name].prompt]:
            yield f"{NO_ANSWER_CELL} {', '.join(missing)}. Look in the whole submission."


def with_figures(answers: Sequence[ManualAnswer], session: Session) -> tuple[ManualAnswer, ...]:
    """Add what our own run drew. An untouched scaffold has no `code`, and its empty axes are no answer."""
    cells = sorted({cell for answer in answers if answer.code for cell in answer.cells})
    pictures = pictures_of(session.conversation, cells) if cells else {}
    return tuple(
        replace(one, figures=tuple(png for cell in one.cells if one.code for png in pictures.get(cell, ())))
        for one in answers
    )
