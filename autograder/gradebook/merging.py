"""Adds a download to what the store already holds. No submitted file is ever deleted."""

from collections import defaultdict
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from autograder.errors import InputError, Unreadable
from autograder.gradebook.records import ROSTER, Attempt, Receipt, Student, StudentRecord, instant
from autograder.gradebook.store import Store
from autograder.intake import Delivery, FoundStudent, SetAside, read_download, read_roster
from autograder.intake.folder import FORMAT
from autograder.intake.lms import moodle
from autograder.intake.names import could_be
from autograder.results import to_json
from autograder.text import printable


def take_in(store: Store, submissions: Path, out: Path, roster: Path | None, *, whole_class: bool) -> None:
    """Students who are not in the download stay as they were, unless it is the `whole_class`."""
    ignore = [] if submissions.resolve().is_relative_to(out.resolve()) else [out]
    if roster is None and (out / ROSTER).is_file():
        roster = out / ROSTER
    stored, last = store.entries(), store.fact("receipt", Receipt) or Receipt()
    # In an LMS's class, plain files are corrections: they change nobody's key or ids.
    from_lms = last.format != FORMAT and not whole_class
    known = {entry.student.key: entry.student for entry in stored if from_lms}
    with read_download(submissions, read_roster(roster) if roster else None, ignore, known) as download:
        arrived = [_store_student(store, student) for student in download.students]
    sources = {upload.source for entry in arrived for upload in entry.attempts}
    if not sources:
        raise InputError(f"There are no submissions in {submissions}.")
    corrects = from_lms and download.format == FORMAT
    if whole_class:
        stored = [
            StudentRecord(Student(e.student.key), replaced=e.replaced + e.attempts, dropped=True)
            for e in stored
        ]
    entries = _merge(stored, arrived, sources, is_lms=download.format != FORMAT, corrects=corrects)
    store.set_entries(entries)

    notices, set_aside = list(map(printable, download.flags)), _as_pairs(download.set_aside)
    kept = [e.student.key for e in entries if e.attempts and sources.isdisjoint(a.source for a in e.attempts)]
    kept = sorted(set(kept) - {entry.student.key for entry in arrived if entry.attempts})
    if kept and not corrects:
        some = ", ".join(kept[:5]) + (f" and {len(kept) - 5} more" if len(kept) > 5 else "")
        notices.append(f"Kept from an earlier download: {some}. To leave them out, run with --replace.")
    if corrects:
        set_aside = tuple(dict.fromkeys(last.set_aside + set_aside))
    store.set_fact(
        "receipt", Receipt(last.format if corrects else download.format, tuple(notices), set_aside)
    )


def _store_student(store: Store, found: FoundStudent) -> StudentRecord:
    student = found.student
    person = Student(
        student.key,
        printable(student.name),
        tuple(map(printable, student.ids)),
        student.group,
        student.account,
        printable(student.return_path),
    )
    attempts = tuple(_store_attempt(store, attempt) for attempt in found.deliveries)
    return StudentRecord(person, attempts, flags=tuple(map(printable, found.flags + found.doubts)))


def _as_pairs(set_aside: Iterable[SetAside]) -> tuple[tuple[str, str], ...]:
    return tuple((printable(file.path), printable(file.reason)) for file in set_aside)


def _merge(
    stored: list[StudentRecord],
    arrived: list[StudentRecord],
    sources: set[str],
    *,
    is_lms: bool,
    corrects: bool,
) -> list[StudentRecord]:
    # Those who never handed anything in come from the roster, which is read anew each time.
    entries = {entry.student.key: entry for entry in stored if entry.attempts or entry.replaced or corrects}
    present = {entry.student.key for entry in arrived}
    absent = defaultdict(set)
    for key, entry in entries.items():
        if key not in present and (entry.attempts or corrects):
            for clue in [key, *entry.student.ids, *_clues(entry)]:
                absent[clue].add(key)

    merged = {}
    for entry in arrived:
        key, who = entry.student.key, entry.student
        # A stored student leaves `entries` when claimed, as a second claim would make two students one.
        hits = {hit for clue in _clues(entry) for hit in absent[clue] if hit in entries}
        owners = [key] if key in entries else [h for h in hits if not _told_apart(entries[h].student, who)]
        if len(owners) == 1:
            old = entries.pop(owners[0])
            if not entry.attempts and any(upload.source in sources for upload in old.attempts):
                # It is a group's work, which the roster now gives to another member.
                old = StudentRecord(old.student, replaced=old.replaced + old.attempts)
            if corrects or not entry.attempts:
                entry = replace(entry, student=replace(who, key=old.student.key))
            if is_lms and _is_superseded(entry, old):
                flag = f"{old.attempts[-1].source} came after this download, and stays. --replace drops it."
                old = replace(old, flags=tuple(dict.fromkeys((*old.flags, flag))))
                entry = replace(entry, attempts=())
            entry = _update(old, entry)
        elif corrects and entry.attempts:
            flag = "Named for nobody in the LMS's download, so it is graded as a student of its own."
            entry = replace(entry, flags=(*entry.flags, flag))
        merged[entry.student.key] = entry
    merged |= {key: entry for key, entry in entries.items() if entry.attempts or entry.replaced}
    return [merged[key] for key in sorted(merged)]


def _clues(entry: StudentRecord) -> list[object]:
    """What shows that a stored student is this one, under another key.

    One id serves only for someone whom the roster calls missing. For anyone else it takes the same LMS
    account, the same row of a roster, or the very same files.
    """
    who = entry.student
    account = [who.account] if who.account else []
    if not entry.attempts:
        return [*account, who.key, *who.ids]
    row = [(who.name, frozenset(who.ids))] if len(who.ids) > 1 else []
    return [*account, *row, tuple((upload.source, upload.digest) for upload in entry.attempts)]


def _is_superseded(new: StudentRecord, old: StudentRecord) -> bool:
    """Running the same command again must not undo a correction, nor a later download."""
    arrived = {(upload.source, upload.digest) for upload in new.attempts}
    seen = {(upload.source, upload.digest) for upload in old.replaced + old.attempts}
    if not arrived or not old.attempts:
        return False
    return arrived <= seen and old.attempts[-1].source not in dict(arrived)


def _told_apart(one: Student, other: Student) -> bool:
    """Canvas:4821 and Canvas:77 are two people, as are a Moodle team and the participant with its number."""
    lms = one.account.partition(":")[0]
    if lms != other.account.partition(":")[0]:
        return False
    return one.account != other.account or (lms == moodle.LMS and not could_be(one.name, other.name))


def _store_attempt(store: Store, attempt: Delivery) -> Attempt:
    upload = Attempt("", printable(attempt.source), {}, attempt.submitted, attempt.marked_late)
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


def _update(old: StudentRecord, new: StudentRecord) -> StudentRecord:
    # A plain file comes with no name or ids, and `export` still needs those that the LMS gave.
    student = replace(
        new.student,
        name=new.student.name or old.student.name,
        ids=tuple(dict.fromkeys(old.student.ids + new.student.ids)),
        account=new.student.account or old.student.account,
        return_path=new.student.return_path or old.student.return_path,
    )
    if not new.attempts:
        return replace(old, student=student, flags=old.flags if old.attempts else new.flags, dropped=False)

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
    return StudentRecord(student, tuple(attempts), tuple(replaced.values()), flags)
