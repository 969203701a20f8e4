"""Grades that are fit to send to an LMS: they follow the present tests, policy and marks."""

from pathlib import Path

from autograder.errors import InputError
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.reading import why_out_of_date
from autograder.gradebook.records import MARKS, Gradebook
from autograder.gradebook.store import open_store
from autograder.grading.gradable import AssignmentSource, open_gradable
from autograder.grading.run import publish
from autograder.reports.folder import GRADES, is_edited


def present_gradebook(out: Path) -> Gradebook:
    """The grades, with the feedback pages brought in line with them. Refuses if a run is needed first."""
    with open_store(out) as store:
        ledger = Ledger(store)
        run = ledger.run
        if reason := why_out_of_date(store, out):
            raise InputError(reason)
        if is_edited(store, out):
            raise InputError(
                f"{out / GRADES} was edited, and no grade is read from it. Put those changes in {MARKS}, "
                "and run `autograder grade` again."
            )
        if source := store.state("source", AssignmentSource):
            _check_unchanged(source, out)
        if run.policy is None:  # of format 1, so no fact can have been added since its pages were written
            return ledger.gradebook()
    return publish(out).book


def _check_unchanged(source: AssignmentSource, out: Path) -> None:
    # The place relative to the output comes first, for a course that was moved or copied as a whole.
    places = [(out.resolve() / source.relative).resolve(), Path(source.path)]
    path = next((place for place in places if place.exists()), None)
    if path is None:
        raise InputError(
            f"The assignment is no longer at {source.path}, so the grades cannot be checked against it. "
            f"Run `autograder grade ASSIGNMENT --out {out}` with its new place."
        )
    if open_gradable(path, tuple(map(Path, source.private))).digest != source.digest:
        raise InputError(
            f"The tests or the settings of {path.name} have changed since it was graded. "
            f"Run `autograder grade {path} --out {out}` first."
        )
