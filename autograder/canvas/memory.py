"""What a folder remembers of Canvas, to tell our own changes there from other people's."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from autograder.canvas.records import Submission
from autograder.gradebook.store import Store

_PULLED, _SCORES, _CLEARED = "canvas pulled", "canvas scores", "canvas cleared"

_Dates = tuple[datetime | None, datetime | None]  # of the last attempt, and when it was due


@dataclass(frozen=True)
class CanvasMemory:
    """Each by Canvas's user id."""

    pulled: dict[int, _Dates]
    scores: dict[int, list[float]]  # that we sent; two if a push was cut off, as Canvas may hold either
    cleared: dict[int, datetime | None]  # the time of the attempt whose late status we set to None

    def is_current(self, submission: Submission) -> bool:
        return self.pulled.get(submission.user_id) == _dates(submission)


def read_memory(store: Store) -> CanvasMemory:
    return CanvasMemory(
        store.state(_PULLED, dict[int, _Dates]) or {},
        store.state(_SCORES, dict[int, list[float]]) or {},
        store.state(_CLEARED, dict[int, datetime | None]) or {},
    )


def remember_pull(store: Store, submissions: Mapping[int, Submission]) -> None:
    store.set_state(_PULLED, {user: _dates(submission) for user, submission in submissions.items()})


def remember_push(store: Store, memory: CanvasMemory) -> None:
    with store.transaction():
        store.set_state(_SCORES, memory.scores)
        store.set_state(_CLEARED, memory.cleared)


def _dates(submission: Submission) -> _Dates:
    return submission.submitted_at, submission.cached_due_date
