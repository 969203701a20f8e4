"""Adds the figures that our own run drew to the answers that are marked by hand."""

from collections.abc import Sequence

from msgspec.structs import replace

from autograder.remote.session import Session
from autograder.results import ManualAnswer


def with_figures(answers: Sequence[ManualAnswer], session: Session) -> tuple[ManualAnswer, ...]:
    """An untouched scaffold may draw empty axes, which are no answer."""
    cells = sorted({cell for answer in answers if answer.code for cell in answer.cells})
    pictures = session.conversation.pictures(cells) if cells else {}
    return tuple(
        replace(one, figures=tuple(png for cell in one.cells for png in pictures.get(cell, ())))
        if one.code
        else one
        for one in answers
    )
