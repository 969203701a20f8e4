"""Compares a student's uploads, whichever downloads they came in. Pure."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath

from autograder.gradebook.records import Attempt
from autograder.gradebook.summaries import Summary
from autograder.intake.files import CODE, File
from autograder.intake.lms import brightspace
from autograder.intake.unpacking import original_name
from autograder.results import NO_CODE


def holds_code(attempt: Attempt, summary: Callable[[Attempt], Summary]) -> bool:
    """Also if it may, as a damaged archive does. Where the names do not tell, the judge has looked inside."""
    return bool(attempt.corrects or _scripts(attempt)) or not summary(attempt).reason.startswith(NO_CODE)


def two_parts(attempts: Sequence[Attempt]) -> Iterator[str]:
    """A flag if the last two attempts have no script in common."""
    # Corrections and plain files are named for their student, which says nothing of what they hold.
    uploads = [a for a in attempts[-2:] if (a.submitted or a.serial) and not a.corrects]
    if len(uploads) < 2:
        return
    before, last = map(_scripts, uploads)
    if before and last and not before & last:
        yield (
            f"The last attempt has {min(last)} and the one before has {min(before)}. "
            "Each is graded alone: check that they are not two parts of one."
        )


def unordered(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Brightspace's uploads, if there are several and a date is in words that could not be read."""
    uploads = [attempt for attempt in attempts if brightspace.is_upload(attempt.source)]
    return uploads if len(uploads) > 1 and not all(upload.submitted for upload in uploads) else []


def _scripts(attempt: Attempt) -> set[str]:
    files = (file for file in map(File, attempt.files) if not file.is_checkpoint)
    names = (original_name(file.name.lower()) for file in files)
    return {PurePosixPath(name).stem for name in names if name.endswith(CODE)}
