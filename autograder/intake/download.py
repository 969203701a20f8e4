"""Opens what a TA points at, and tells from its shape where it came from."""

import io
import math
import re
import zipfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from autograder.errors import InputError
from autograder.intake.enrolling import with_roster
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
from autograder.intake.found import Download, FoundStudent, Student
from autograder.intake.keys import with_safe_keys
from autograder.intake.lms import NO_LMS, LmsReader, canvas
from autograder.intake.names import unpadded_id
from autograder.intake.roster import Roster
from autograder.intake.unpacking import (
    MOST_ARCHIVE_BYTES,
    MOST_LISTED,
    Contents,
    SetAside,
    is_one_project,
    read_contents,
)
from autograder.limits import MEGABYTE

MOST_INDEX_BYTES = 32 * MEGABYTE  # of the list of names in a download: some 250,000 files

SUBMIT_COMMENT = b"autograder submit"  # of the zip that a student hands in

_MOST_WRAPPERS = 3
_BLACKBOARD_ZIP = re.compile(r"gradebook_.+_\d{4}(?:-\d\d){5}.*\.zip")
_BLACKBOARD_FILE = re.compile(r"(?i)[_ ]attempt[_ ]\d{4}-?\d\d-?\d\d")
_OTTER_EXPORT = {"__zip_filename__", ".OTTER_LOG"}


@contextmanager
def read_download(
    path: Path,
    roster: Roster | None = None,
    ignore: Collection[Path] = (),
    known: Mapping[str, Student] = {},
    lms: str = "",
) -> Iterator[Download]:
    """The students in a folder, a zip or one file. Their deliveries can be read until the context ends.

    A plain file whose stem is a key of `known` is the work of that student, as an LMS once described them.
    `lms` names the LMS that the download is from, or is "none". By default the names in it decide.
    """
    reader = LmsReader(lms, _enrolled(roster))
    with ExitStack() as stack:
        try:
            if path.is_dir():
                next(path.iterdir(), None)  # so that a folder that cannot be opened is an error
                files = list(list_folder(path, [*ignore, *([roster.table.path] if roster else [])]))
                download = _read_unpacked(files, path, reader)
            elif path.suffix.lower() == ".zip":
                download = _read_zip(path, stack, reader)
            else:
                download = read_folder([list_file(path)])
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None
        if not download.students:
            example = next((f" {item.path} is set aside: {item.reason}." for item in download.set_aside), "")
            raise InputError(f"{path} holds no submissions.{example}")
        if download.format == FORMAT:
            if reader.named not in ("", NO_LMS):
                raise InputError(
                    f"Nothing in {path} is named as {lms.capitalize()} names a download's files."
                )
            if not reader.named:
                _refuse_unknown_blackboard(path, download)
            download = replace(download, students=tuple(_plain_student(s, known) for s in download.students))
        if roster:
            download = with_roster(download, roster)
        students = sorted(with_safe_keys(download.students), key=lambda found: found.student.key)
        yield replace(download, students=tuple(students))


def _enrolled(roster: Roster | None) -> canvas.Enrolled:
    people = roster.people if roster else ()
    return canvas.Enrolled(
        {p.account.partition(":")[2]: p.name for p in people if p.account.startswith(canvas.LMS)},
        {unpadded_id(text): person.name for person in people for text in person.ids},
    )


def _read_unpacked(files: list[File], path: Path, reader: LmsReader) -> Download:
    if download := _read_wrapped_lms(files, path, reader):
        return download
    *_, (within, beside) = _layers(files)
    repositories = sum(file.path.partition("/")[2] == ".git" for file in within)
    return _with_set_aside(read_folder(within), beside) if repositories > 1 else read_folder(files)


def _refuse_unknown_blackboard(path: Path, download: Download) -> None:
    """Read as a plain folder, each file of each attempt would be a student, and nobody would be late."""
    marked = sum(bool(_BLACKBOARD_FILE.search(found.student.key)) for found in download.students)
    if _BLACKBOARD_ZIP.fullmatch(path.name) or 2 * marked > len(download.students):
        raise InputError(
            f"{path} looks like a download from Blackboard, but its files are not named "
            "TITLE_USERNAME_attempt_TIME_FILE. Put each student's files in a folder named by their username, "
            f"and grade the folder of those. If each file here is one student, add --lms {NO_LMS}."
        )


def _plain_student(found: FoundStudent, known: Mapping[str, Student]) -> FoundStudent:
    deliveries = tuple(replace(delivery, reader=_read_and_flag_a_class) for delivery in found.deliveries)
    return replace(found, student=known.get(found.student.key, found.student), deliveries=deliveries)


def _read_and_flag_a_class(files: Sequence[File]) -> Contents:
    """An LMS's download that lies among other submissions looks like one student until it is opened."""
    contents = read_contents(files)
    within = LmsReader().read([File(path) for path in contents.files if path.lower().endswith(CODE)])
    if within and sum(bool(found.student.account) for found in within.students) > 1:
        flag = f"This looks like a whole class's download from {within.format}. If so, grade it by itself."
        return replace(contents, flags=(*contents.flags, flag))
    return contents


class _LimitedFile(io.BufferedReader):
    """zipfile reads and parses the whole list of a zip's files when it opens one, however long that is."""

    allowance: float = MOST_INDEX_BYTES

    def read(self, size: int | None = -1, /) -> bytes:
        self.allowance -= max(size or 0, 0)
        if self.allowance < 0:
            raise ValueError(f"its list of files is past the limit of {MOST_INDEX_BYTES // MEGABYTE} MB")
        return super().read(size)


def _read_zip(path: Path, stack: ExitStack, reader: LmsReader) -> Download:
    one_student = read_folder([list_file(path)])
    file = stack.enter_context(_LimitedFile(io.FileIO(path)))
    try:
        archive = zipfile.ZipFile(file)
        file.allowance = math.inf
        files = list_zip(archive)
    except DAMAGE as error:
        raise InputError(f"{path} cannot be unpacked: {error}. Download it again.") from None
    if archive.comment == SUBMIT_COMMENT:
        return one_student
    if download := _read_wrapped_lms(files, path, reader):
        return download
    *_, (files, beside) = _layers(files)
    if any(file.path in _OTTER_EXPORT for file in files) or is_one_project(files):
        return one_student
    download = _with_set_aside(read_folder(files), beside)
    if any("/" not in file.path and file.path.lower().endswith(CODE) for file in files):
        flag = (
            f"{path.name} is taken for a class, with each file a student. "
            "If it is one student's work, put it in a folder and grade that."
        )
        return replace(download, flags=(flag,))
    return download


def _read_wrapped_lms(files: list[File], path: Path, reader: LmsReader) -> Download | None:
    """An LMS's download: as it is, in folders of its own, or still zipped and the only submission."""
    if download := _read_any_layer(files, reader):
        return download
    *_, (within, beside) = _layers(files)
    zips = [file for file in within if file.may_hold_code]
    if not zips or not all("/" not in file.path and file.path.lower().endswith(".zip") for file in zips):
        return None
    if len(zips) == 1:
        download = _read_inner_zip(zips[0], reader)
        return download and _with_set_aside(download, beside + [e for e in within if e is not zips[0]])
    try:
        are_downloads = all(_read_inner_zip(file, reader) for file in zips)
    except InputError:  # nothing in one student's zip may stop the class
        return None
    if are_downloads:
        raise InputError(f"{path} holds {len(zips)} downloads from an LMS. Grade each in turn, by its name.")
    return None


def _read_inner_zip(file: File, reader: LmsReader) -> Download | None:
    try:
        data = file.read() if file.size <= MOST_ARCHIVE_BYTES else b""
        if data.count(b"PK\x01\x02") > MOST_LISTED:
            return None
        files = list_zip(zipfile.ZipFile(io.BytesIO(data)))
    except DAMAGE:
        return None
    download = _read_any_layer(files, reader)
    # A student's own zip may hold the file that they fetched back from the LMS.
    return download if download and len(download.students) > 1 else None


def _read_any_layer(files: list[File], reader: LmsReader) -> Download | None:
    for within, beside in _layers(files):
        if download := reader.read(within):
            return _with_set_aside(download, beside)
    return None


def _layers(files: list[File]) -> Iterator[tuple[list[File], list[File]]]:
    """The files, then those of each folder that holds all the code, with what was passed on the way."""
    beside: list[File] = []
    for _ in range(_MOST_WRAPPERS + 1):
        yield files, beside
        top = by_top_level(files)
        holders = [name for name, members in top.items() if any(file.may_hold_code for file in members)]
        if len(holders) != 1 or top[holders[0]][0].path == holders[0]:
            return
        files = inside(top.pop(holders[0]))
        beside = beside + [file for members in top.values() for file in members]


def _with_set_aside(download: Download, files: Sequence[File]) -> Download:
    beside = (SetAside(file.path, file.refusal or "lies outside the submissions") for file in files)
    return replace(download, set_aside=(*download.set_aside, *beside))
