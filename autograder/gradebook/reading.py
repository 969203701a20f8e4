"""Reads an output folder's grades and files, and changes nothing."""

from collections.abc import Iterator
from pathlib import Path

from autograder.errors import InputError
from autograder.gradebook.facts import Received
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.records import Attempt, Grade, Gradebook
from autograder.gradebook.sheets.files import sheets_digest
from autograder.gradebook.store import Store, open_store
from autograder.results import Result


def read_gradebook(out: Path) -> Gradebook:
    """The final grades, by the assignment as it was last graded. Refuses if a run is needed first."""
    with open_store(out) as store:
        book = Ledger(store).gradebook()
        if reason := why_out_of_date(store, out):
            raise InputError(reason)
        return book


def read_results(out: Path, book: Gradebook) -> Iterator[tuple[Grade, Result]]:
    """Each grade with the result of the attempt that counts, as staff may see it."""
    with open_store(out) as store, store.transaction(write=False):
        if Ledger(store).run != book.run:
            raise InputError(f"Another run has just changed {out}. Try again.")
        for grade in book.grades:
            yield grade, store.result(book.run.fingerprint, grade.attempt)


def why_out_of_date(store: Store, out: Path) -> str:
    """Empty if the store holds all that staff have given it."""
    if store.state("running", bool):
        return f"The last run in {out} has not finished. Run `autograder grade` again."
    if store.state("sheets", str) != sheets_digest(out):
        return (
            f"A table of marks or extensions in {out} has changed. Run `autograder grade` again to apply it."
        )
    return ""


def numbered_versions(grade: Grade) -> dict[str, Attempt]:
    """A student's files, by the names that `show` gives them and `decide` takes."""
    attempts = {f"attempt-{number}": each.upload for number, each in enumerate(grade.attempts, 1)}
    return attempts | {f"replaced-{number}": each for number, each in enumerate(grade.replaced, 1)}


def copy_versions(ledger: Ledger, grade: Grade, target: Path) -> list[Path]:
    """Write all that a student ever handed in, each version to a folder of its own."""
    if target.exists():
        raise InputError(f"{target} exists already. Give --files a new folder.")
    versions = numbered_versions(grade)
    shown = {attempt.digest for attempt in versions.values()}
    person = ledger.people.by_key[grade.student.key]
    ever = (listed for _, download in ledger.live(Received) for listed in download.students)
    others = {a.digest: a for listed in ever if listed.student.key in person.keys for a in listed.attempts}
    left_out = [attempt for digest, attempt in others.items() if digest not in shown]
    versions |= {f"replaced-{number}": each for number, each in enumerate(left_out, len(grade.replaced) + 1)}
    try:
        for name, attempt in versions.items():
            folder = target / name
            folder.mkdir(parents=True)
            for path, content in ledger.store.files(attempt).items():
                if not (folder / path).resolve().is_relative_to(folder.resolve()):
                    raise InputError(f"The stored file {path!r} would lie outside {folder}.")
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write to {target}: {error.strerror}.") from None
    return [target / name for name in versions]
