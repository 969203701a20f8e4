"""Adds a download to what the store already holds. No submitted file is ever deleted."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from autograder.errors import InputError
from autograder.gradebook.records import ROSTER, Entry, Person, Receipt, Upload
from autograder.gradebook.store import Store
from autograder.intake import Attempt, SetAside, Student, Unreadable, read_download
from autograder.results import to_json
from autograder.text import printable


def take_in(store: Store, submissions: Path, out: Path, roster: Path | None, *, whole_class: bool) -> None:
    """Students who are not in the download stay as they were, unless it is the `whole_class`."""
    ignore = [] if submissions.resolve().is_relative_to(out.resolve()) else [out]
    if roster is None and not whole_class and _take_in_corrections(store, submissions, ignore):
        return
    if roster is None and (out / ROSTER).is_file():
        roster = out / ROSTER
    with read_download(submissions, roster, ignore) as download:
        arrived = [_store_student(store, student) for student in download.students]
    handed_in = {entry.student.key for entry in arrived if entry.attempts}
    if not handed_in:
        raise InputError(f"There are no submissions in {submissions}.")
    entries = _merge(store.entries(), arrived, whole_class)
    store.set_entries(entries)

    kind, notices = download.format, list(map(printable, download.flags))
    if kept := sorted({entry.student.key for entry in entries if entry.attempts} - handed_in):
        some = ", ".join(kept[:5]) + (f" and {len(kept) - 5} more" if len(kept) > 5 else "")
        notices.append(f"Kept from an earlier download: {some}. To leave them out, run with --replace.")
        if kind == "folder" and (last := store.fact("receipt", Receipt)):
            kind = last.format
    store.set_fact("receipt", Receipt(kind, tuple(notices), _as_pairs(download.set_aside)))


def _take_in_corrections(store: Store, submissions: Path, ignore: list[Path]) -> bool:
    """Plain files named after rows of an LMS's class are those students', whatever a roster makes of them."""
    receipt = store.fact("receipt", Receipt) or Receipt()
    if receipt.format == "folder":
        return False
    entries = {entry.student.key: entry for entry in store.entries()}
    with read_download(submissions, None, ignore) as download:
        keys = {student.key for student in download.students}
        if download.format != "folder" or not keys or not keys <= entries.keys():
            return False
        for student in download.students:
            old = entries[student.key]
            entries[student.key] = _update(old, replace(_store_student(store, student), student=old.student))
    store.set_entries(entries.values())
    set_aside = dict.fromkeys(receipt.set_aside + _as_pairs(download.set_aside))
    store.set_fact("receipt", replace(receipt, set_aside=tuple(set_aside)))
    return True


def _store_student(store: Store, student: Student) -> Entry:
    person = Person(
        student.key,
        printable(student.name),
        tuple(map(printable, student.ids)),
        student.group,
        student.account,
        printable(student.return_path),
    )
    attempts = tuple(_store_attempt(store, attempt) for attempt in student.attempts)
    return Entry(person, attempts, flags=tuple(map(printable, student.flags)))


def _as_pairs(set_aside: Iterable[SetAside]) -> tuple[tuple[str, str], ...]:
    return tuple((printable(file.path), printable(file.reason)) for file in set_aside)


def instant(moment: datetime | None) -> float:
    """For sorting. A download's times either all name their zone, or none does."""
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() if moment else float("inf")


def _merge(stored: list[Entry], arrived: list[Entry], whole_class: bool) -> list[Entry]:
    # Those who never handed anything in come from the roster, which is read anew each time.
    entries = {entry.student.key: entry for entry in stored if entry.attempts or entry.replaced}
    if whole_class:
        entries = {
            key: Entry(Person(key), replaced=entry.replaced + entry.attempts, dropped=True)
            for key, entry in entries.items()
        }
    present = {entry.student.key for entry in arrived}
    absent = defaultdict(set)
    for key, entry in entries.items():
        if key not in present and entry.attempts:
            for clue in [key, *entry.student.ids, *_clues(entry)]:
                absent[clue].add(key)

    for entry in arrived:
        key = entry.student.key
        hits = set().union(*(absent[clue] for clue in _clues(entry))) & entries.keys()
        owners = [hit for hit in hits if not _told_apart(entries[hit].student, entry.student)]
        if key not in entries and len(owners) == 1:
            (owner,) = owners
            for clue in [owner, *entries[owner].student.ids]:
                absent[clue].discard(owner)  # a second claim would make two students one
            entry = _update(entries.pop(owner), entry)
        elif key in entries:
            entry = _update(entries[key], entry)
        entries[entry.student.key] = entry
    return [entries[key] for key in sorted(entries)]


def _clues(entry: Entry) -> list[object]:
    """What shows that a stored student is this one, under another key.

    Ids serve only for someone whom the roster calls missing. For anyone else it takes the same LMS account,
    or the very same files.
    """
    account = [entry.student.account] if entry.student.account else []
    if entry.attempts:
        return [*account, tuple((upload.source, upload.digest) for upload in entry.attempts)]
    return [*account, entry.student.key, *entry.student.ids]


def _told_apart(one: Person, other: Person) -> bool:
    """Two accounts of one LMS, such as Canvas:4821 and Canvas:77, are two people."""
    same_lms = one.account.partition(":")[0] == other.account.partition(":")[0]
    return same_lms and one.account != other.account


def _store_attempt(store: Store, attempt: Attempt) -> Upload:
    upload = Upload("", printable(attempt.source), {}, attempt.submitted, attempt.marked_late)
    try:
        contents = attempt.read()
    except Unreadable as error:
        upload = replace(upload, unreadable=printable(str(error)) or "The submission cannot be read.")
    else:
        upload = replace(
            upload,
            files={printable(path): store.add_file(data) for path, data in sorted(contents.files.items())},
            set_aside=_as_pairs(contents.set_aside),
            flags=tuple(map(printable, contents.flags)),
        )
    return replace(upload, digest=sha256(to_json([upload.files, upload.unreadable])).hexdigest())


def _update(old: Entry, new: Entry) -> Entry:
    # A plain file comes with no name or ids, and `export` still needs those that the LMS gave.
    student = replace(
        new.student,
        name=new.student.name or old.student.name,
        ids=tuple(dict.fromkeys(new.student.ids + old.student.ids)),
        account=new.student.account or old.student.account,
        return_path=new.student.return_path or old.student.return_path,
    )
    if not new.attempts:
        return replace(old, student=replace(student, key=old.student.key), dropped=False)

    # An attempt that the LMS dated did happen, even if this download leaves it out. One with no date cannot
    # be told from a corrected copy, which must not use up an attempt.
    dates = {upload.submitted for upload in new.attempts} | {None}
    attempts = list(new.attempts)
    if earlier := [upload for upload in old.attempts if upload.submitted not in dates]:
        attempts = sorted(earlier + attempts, key=lambda upload: instant(upload.submitted))
    current = {upload.digest for upload in attempts}
    replaced = {each.digest: each for each in old.replaced + old.attempts if each.digest not in current}
    flags = new.flags
    if any(upload.marked_late for upload in replaced.values()) and not any(a.marked_late for a in attempts):
        flags += ("This replaces an attempt that the LMS marked late, and is not marked late itself.",)
    if (dates - {None}) & {upload.submitted for upload in replaced.values()}:
        flags += ("An earlier download had other files with the same date. Check when these were handed in.",)
    return Entry(student, tuple(attempts), tuple(replaced.values()), flags)
