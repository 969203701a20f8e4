"""The three steps of grading a class. A server may call them one at a time."""

from collections.abc import Callable, Iterator
from pathlib import Path

from autograder.errors import InputError
from autograder.files import write_whole
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.receiving import receive
from autograder.gradebook.records import ROSTER, Gradebook
from autograder.gradebook.sheets.applying import Sheets, apply_extensions, apply_marks
from autograder.intake import Download, FoundStudent, read_download, read_roster
from autograder.intake.folder import FORMAT
from autograder.workers.grader import Grader, Job

Progress = Callable[[int, int], None]  # is told how many submissions are graded, and of how many


def collect(
    ledger: Ledger,
    submissions: Path,
    author: str,
    *,
    roster: Path | None = None,
    lms: str = "",
    replaces: bool = False,
) -> int:
    """Add a download to the store, and return the action's number. Later calls remember the roster."""
    out = ledger.store.path.parent
    given = read_roster(roster, ledger.store.state("encoding", str) or "") if roster else None
    enrolled = given
    if given is None and (out / ROSTER).is_file():
        enrolled = read_roster(out / ROSTER, ledger.store.state("encoding", str) or "").remembered()
    ignore = [] if submissions.resolve().is_relative_to(out.resolve()) else [out]
    from_lms = ledger.people.format != FORMAT and not replaces
    known = {key: person.student for key, person in ledger.people.by_key.items() if from_lms}
    with read_download(submissions, enrolled, ignore, known, lms) as download:
        name = submissions.resolve().name
        action = receive(ledger, download, name, author, is_file=submissions.is_file(), replaces=replaces)
    if given:
        write_whole(out / ROSTER, given.as_utf8())
    return action


def collect_for(ledger: Ledger, file: Path, key: str, author: str) -> int:
    """Add one file, whatever it is called, as that student's work or as a correction of it."""
    with read_download(file, lms="none") as download:
        if len(download.students) != 1:
            raise InputError(f"{file} holds the work of {len(download.students)} students. Give one's alone.")
        found = FoundStudent(ledger.people.by_key[key].student, download.students[0].deliveries)
        return receive(ledger, Download(FORMAT, (found,)), file.name, author, is_file=True, is_decision=True)


def evaluate(
    ledger: Ledger, grader: Callable[[], Grader], progress: Progress = lambda done, total: None
) -> Iterator[list[str]]:
    """Run the tests on each attempt that has no result. Yields, for each, the keys of those it concerns.

    `grader` is called only if there is something to grade. A grader's fault is tried again, once.
    """
    store, fingerprint = ledger.store, ledger.run.fingerprint
    tried: set[str] = set()
    done = 0
    # One result may show that another version is needed, as may a decision made meanwhile.
    while waiting := {digest: each for digest, each in ledger.ungraded().items() if digest not in tried}:
        tried |= waiting.keys()
        progress(done, len(tried))
        jobs = ((digest, Job(store.files(attempt))) for digest, attempt in waiting.items())
        for digest, result in grader().grade(jobs):
            store.add_result(fingerprint, digest, result)
            done += 1
            progress(done, len(tried))
            yield ledger.refresh()


def score(ledger: Ledger, sheets: Sheets) -> Gradebook:
    """The final grades, once the tables from `read_sheets` are taken in."""
    apply_extensions(ledger, sheets)
    apply_marks(ledger, sheets)
    return ledger.gradebook()
