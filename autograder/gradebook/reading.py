"""Final grades, for those who come after a run."""

from collections.abc import Iterator
from difflib import get_close_matches
from hashlib import sha256
from pathlib import Path

from autograder.errors import InputError
from autograder.gradebook.records import EXTENSIONS, MARKS, Grade, Gradebook, Run
from autograder.gradebook.store import Store, open_store
from autograder.results import Result


def read_gradebook(out: Path) -> Gradebook:
    """Refuses grades that are out of date, as they are about to be uploaded."""
    with open_store(out) as store:
        run = finished_run(store, out)
        if reason := why_stale(store, run, out):
            raise InputError(reason)
        return Gradebook(run, store.grades())


def read_results(out: Path, book: Gradebook) -> Iterator[tuple[Grade, Result]]:
    """Each grade with the result of the attempt that counts, as staff may see it."""
    with open_store(out) as store:
        if store.run != book.run:
            raise InputError(f"Another run has just changed {out}. Try again.")
        for grade in book.grades:
            yield grade, store.result(book.run.fingerprint, grade.attempt)


def finished_run(store: Store, out: Path) -> Run:
    if (run := store.run) is None:
        raise InputError(f"No run has finished in {out}. Run `autograder grade` again.")
    return run


def why_stale(store: Store, run: Run, out: Path) -> str:
    if store.interrupted:
        return f"The last run in {out} has not finished. Run `autograder grade` again."
    if run.adjustments != adjustments_digest(out):
        return f"{MARKS} or {EXTENSIONS} in {out} has changed. Run `autograder grade` again to apply it."
    return ""


def find_grade(store: Store, typed: str) -> Grade:
    from autograder.intake import Directory  # late, as a run imports this module before its grader starts

    grades = {grade.student.key: grade for grade in store.grades()}
    found = [student.key for student in Directory(grade.student for grade in grades.values()).find(typed)]
    if len(found) > 1:
        raise InputError(f"{typed!r} could be {' or '.join(found)}. Give one of those.")
    if not found:
        part = typed.casefold()
        near = [key for key, grade in grades.items() if part in f"{key} {grade.student.name}".casefold()]
        near = near[:5] or get_close_matches(typed, list(grades))
        raise InputError(
            f"There is no student {typed!r}." + f" Did you mean {' or '.join(near)}?" * bool(near)
        )
    return grades[found[0]]


def copy_uploads(store: Store, grade: Grade, target: Path) -> list[Path]:
    """Write each attempt, and each upload that a later download replaced, to a folder of its own."""
    if target.exists():
        raise InputError(f"{target} exists already. Give --files a new folder.")
    replaced = [
        old for entry in store.entries() if entry.student.key == grade.student.key for old in entry.replaced
    ]
    uploads = {target / f"attempt-{n}": attempt.upload for n, attempt in enumerate(grade.attempts, 1)}
    uploads |= {target / f"replaced-{n}": upload for n, upload in enumerate(replaced, 1)}
    try:
        for folder, upload in uploads.items():
            folder.mkdir(parents=True)
            for name, content in store.files(upload).items():
                if not (folder / name).resolve().is_relative_to(folder.resolve()):
                    raise InputError(f"The stored file {name!r} would lie outside {folder}.")
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write to {target}: {error.strerror}.") from None
    return list(uploads)


def adjustments_digest(out: Path) -> str:
    paths = [out / MARKS, out / EXTENSIONS]
    return " ".join(sha256(path.read_bytes()).hexdigest() if path.is_file() else "-" for path in paths)
