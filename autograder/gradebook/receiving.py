"""Adds a download to the store: its files, and one fact that says what it held."""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from itertools import takewhile

from msgspec.structs import replace

from autograder.errors import InputError, Unreadable
from autograder.gradebook.facts import Listed, Received, ReceivedAgain
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.records import Attempt
from autograder.gradebook.store import Store
from autograder.intake import Contents, Delivery, Download, FoundStudent, SetAside
from autograder.intake.folder import FORMAT
from autograder.limits import MEGABYTE
from autograder.results import to_json
from autograder.text import printable

_BATCH_BYTES = 8 * MEGABYTE  # of files in one transaction, so that a marker never waits long


def receive(
    ledger: Ledger,
    download: Download,
    name: str,
    author: str,
    *,
    is_file: bool = False,
    replaces: bool = False,
    is_decision: bool = False,
    is_scheduled: bool = False,
) -> int:
    """Returns the action's number. `is_file` says that the download was a file and not a folder.

    `is_scheduled` says that it may come hundreds of times, so that only what has changed is worth storing.
    """
    files = _FileWriter(ledger.store)
    students = tuple(_listed(found, files) for found in download.students)
    files.flush()
    with_work = sum(bool(listed.attempts) for listed in students)
    if not with_work:
        raise InputError(f"There are no submissions in {name}.")
    fact = Received(
        printable(name),
        download.format,
        students,
        tuple(map(printable, download.flags)),
        _as_pairs(download.set_aside),
        one_file=is_file and download.format == FORMAT and with_work == 1,
        replaces=replaces,
        is_decision=is_decision,
    )
    earlier = ledger.downloads()
    if is_scheduled:
        fact = _changes(fact, [download for _, download in earlier])
    is_repeat = not fact.students or (earlier and earlier[-1][1] == fact and not is_decision)
    action = ledger.store.add([ReceivedAgain(earlier[-1][0].action) if is_repeat else fact], author)
    ledger.refresh()
    return action


def _changes(new: Received, earlier: Sequence[Received]) -> Received:
    """Less those whom the last downloads of its name showed just so. All of it if the class has changed."""
    known: dict[str, Listed] = {}
    for download in takewhile(lambda download: download.name == new.name, reversed(earlier)):
        known = {listed.student.key: listed for listed in download.students} | known
        if not download.only_changes:
            if known.keys() != {listed.student.key for listed in new.students}:
                break
            changed = tuple(listed for listed in new.students if listed != known[listed.student.key])
            return replace(new, students=changed, only_changes=True)
    return new


class _FileWriter:
    """Stores the files of deliveries, in batches. Call `flush` before adding a fact that names them."""

    def __init__(self, store: Store) -> None:
        self._store, self._size = store, 0
        self._batch: dict[str, bytes] = {}

    def attempt(self, delivery: Delivery) -> Attempt:
        contents, unreadable = Contents({}), ""
        try:
            contents = delivery.read()
        except Unreadable as error:
            unreadable = printable(str(error)) or "The submission cannot be read."
        files = {printable(path): self._add(data) for path, data in sorted(contents.files.items())}
        return Attempt(
            sha256(to_json([files, unreadable])).hexdigest(),
            printable(delivery.source),
            files,
            delivery.submitted,
            delivery.marked_late,
            unreadable,
            _as_pairs(contents.set_aside),
            tuple(map(printable, contents.flags)),
            delivery.serial,
            delivery.clock,
            delivery.draft,
            tuple(printable(file.path) for file in contents.set_aside if file.may_hold_work),
            outdated=delivery.outdated,
        )

    def flush(self) -> None:
        self._store.add_files(self._batch)
        self._batch, self._size = {}, 0

    def _add(self, content: bytes) -> str:
        digest = sha256(content).hexdigest()
        self._batch[digest] = content
        self._size += len(content)
        if self._size > _BATCH_BYTES:
            self.flush()
        return digest


def _listed(found: FoundStudent, files: _FileWriter) -> Listed:
    student = found.student
    student = replace(
        student,
        name=printable(student.name),
        ids=tuple(map(printable, student.ids)),
        return_path=printable(student.return_path),
    )
    return Listed(
        student,
        tuple(map(files.attempt, found.deliveries)),
        tuple(map(printable, found.flags)),
        tuple(map(printable, found.doubts)),
        found.group_work,
        found.row,
    )


def _as_pairs(set_aside: Iterable[SetAside]) -> tuple[tuple[str, str], ...]:
    return tuple((printable(file.path), printable(file.reason)) for file in set_aside)
