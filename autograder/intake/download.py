"""Opens what a TA points at, and tells from its shape where it came from."""

import io
import zipfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from autograder.errors import InputError
from autograder.intake.files import (
    CODE,
    DAMAGE,
    File,
    by_top_level,
    inside,
    list_file,
    list_folder,
    list_zip,
)
from autograder.intake.folder import FORMAT, read_folder
from autograder.intake.found import Contents, Download, Sender, SetAside
from autograder.intake.keys import with_safe_keys
from autograder.intake.lms import read_lms
from autograder.intake.matching import with_roster
from autograder.intake.roster import read_roster
from autograder.intake.unpacking import MOST_ARCHIVE_BYTES, MOST_LISTED, is_one_project
from autograder.limits import MEGABYTE

MOST_INDEX_BYTES = 32 * MEGABYTE  # of the list of names in a download: some 250,000 files

SUBMIT_COMMENT = b"autograder submit"  # of the zip that a student hands in

_MOST_WRAPPERS = 3
_OTTER_EXPORT = {"__zip_filename__", ".OTTER_LOG"}


@contextmanager
def read_download(
    path: Path, roster: Path | None = None, ignore: Collection[Path] = (), known: Mapping[str, Sender] = {}
) -> Iterator[Download]:
    """The students in a folder, a zip or one file. Their attempts can be read until the context ends.

    A plain file whose stem is a key of `known` is the work of that student, as an LMS once described them.
    """
    enrolled = read_roster(roster) if roster else None
    with ExitStack() as stack:
        try:
            if path.is_dir():
                next(path.iterdir(), None)  # so that a folder that cannot be opened is an error
                download = _read_unpacked(list(list_folder(path, [*ignore, *filter(None, [roster])])), path)
            elif path.suffix.lower() == ".zip":
                download = _read_zip(path, stack)
            else:
                download = read_folder([list_file(path)])
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None
        if not download.students:
            example = next((f" {item.path} is set aside: {item.reason}." for item in download.set_aside), "")
            raise InputError(f"{path} holds no submissions.{example}")
        if download.format == FORMAT:
            named = (
                replace(known.get(student.key, student), attempts=student.attempts, flags=student.flags)
                for student in download.students
            )
            download = replace(download, students=tuple(map(_watched_for_a_class, named)))
        if enrolled:
            download = with_roster(download, enrolled)
        students = sorted(with_safe_keys(download.students), key=lambda student: student.key)
        yield replace(download, students=tuple(students))


def _read_unpacked(entries: list[File], path: Path) -> Download:
    if download := _read_wrapped_lms(entries, path):
        return download
    *_, (within, beside) = _layers(entries)
    repositories = sum(entry.path.partition("/")[2] == ".git" for entry in within)
    return _with_set_aside(read_folder(within), beside) if repositories > 1 else read_folder(entries)


def _watched_for_a_class(student: Sender) -> Sender:
    """An LMS's download that lies among other submissions looks like one student until it is opened."""
    [attempt] = student.attempts

    def read() -> Contents:
        contents = attempt.read()
        code = [File(path) for path in contents.files if path.lower().endswith(CODE)]
        if (within := read_lms(code)) and sum(bool(found.account) for found in within.students) > 1:
            flag = (
                f"This looks like a whole class's download from {within.format}. If so, grade it by itself."
            )
            return replace(contents, flags=(*contents.flags, flag))
        return contents

    return replace(student, attempts=(replace(attempt, read=read),))


def _read_zip(path: Path, stack: ExitStack) -> Download:
    one_student = read_folder([list_file(path)])
    file = stack.enter_context(path.open("rb"))
    try:
        # zipfile has no public way to learn the index's size before it parses all of it.
        index = zipfile._EndRecData(file)  # type: ignore[attr-defined]
        if index and index[5] > MOST_INDEX_BYTES:
            raise ValueError(f"its list of files is past the limit of {MOST_INDEX_BYTES // MEGABYTE} MB")
        archive = zipfile.ZipFile(file)
        entries = list_zip(archive)
    except DAMAGE as error:
        raise InputError(f"{path} cannot be unpacked: {error}. Download it again.") from None
    if archive.comment == SUBMIT_COMMENT:
        return one_student
    if download := _read_wrapped_lms(entries, path):
        return download
    *_, (entries, beside) = _layers(entries)
    if any(entry.path in _OTTER_EXPORT for entry in entries) or is_one_project(entries):
        return one_student
    download = _with_set_aside(read_folder(entries), beside)
    if any("/" not in entry.path and entry.path.lower().endswith(CODE) for entry in entries):
        flag = (
            f"{path.name} is taken for a class, with each file a student. "
            "If it is one student's work, put it in a folder and grade that."
        )
        return replace(download, flags=(flag,))
    return download


def _read_wrapped_lms(entries: list[File], path: Path) -> Download | None:
    """An LMS's download: as it is, in folders of its own, or still zipped and the only submission."""
    if download := _read_any_layer(entries):
        return download
    *_, (within, beside) = _layers(entries)
    zips = [entry for entry in within if entry.may_hold_code]
    if not zips or not all("/" not in entry.path and entry.path.lower().endswith(".zip") for entry in zips):
        return None
    if len(zips) == 1:
        download = _read_inner_zip(zips[0])
        return download and _with_set_aside(download, beside + [e for e in within if e is not zips[0]])
    try:
        are_downloads = all(map(_read_inner_zip, zips))
    except InputError:  # nothing in one student's zip may stop the class
        return None
    if are_downloads:
        raise InputError(f"{path} holds {len(zips)} downloads from an LMS. Grade each in turn, by its name.")
    return None


def _read_inner_zip(entry: File) -> Download | None:
    try:
        data = entry.read() if entry.size <= MOST_ARCHIVE_BYTES else b""
        if data.count(b"PK\x01\x02") > MOST_LISTED:
            return None
        entries = list_zip(zipfile.ZipFile(io.BytesIO(data)))
    except DAMAGE:
        return None
    download = _read_any_layer(entries)
    # A student's own zip may hold the file that they fetched back from the LMS.
    return download if download and len(download.students) > 1 else None


def _read_any_layer(entries: list[File]) -> Download | None:
    for within, beside in _layers(entries):
        if download := read_lms(within):
            return _with_set_aside(download, beside)
    return None


def _layers(entries: list[File]) -> Iterator[tuple[list[File], list[File]]]:
    """The entries, then those of each folder that holds all the code, with what was passed on the way."""
    beside: list[File] = []
    for _ in range(_MOST_WRAPPERS + 1):
        yield entries, beside
        top = by_top_level(entries)
        holders = [name for name, members in top.items() if any(entry.may_hold_code for entry in members)]
        if len(holders) != 1 or top[holders[0]][0].path == holders[0]:
            return
        entries = inside(top.pop(holders[0]))
        beside = beside + [entry for members in top.values() for entry in members]


def _with_set_aside(download: Download, entries: Sequence[File]) -> Download:
    beside = (SetAside(entry.path, entry.refusal or "lies outside the submissions") for entry in entries)
    return replace(download, set_aside=(*download.set_aside, *beside))
