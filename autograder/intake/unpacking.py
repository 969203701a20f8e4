"""Reads one attempt: unpacks its archives in memory, within limits, and accounts for every file."""

import gzip
import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from autograder.errors import Unreadable
from autograder.intake.files import ARCHIVES, CODE, DAMAGE, File, by_top_level, list_tar, list_zip
from autograder.limits import MEGABYTE
from autograder.submission.code import code_text, is_code
from autograder.submission.imports import imported_packages

MOST_ARCHIVE_BYTES = 256 * MEGABYTE  # of all its archives together
MOST_LISTED = 100_000  # names in them, clutter included
MOST_NESTING = 3
MOST_BYTES = 64 * MEGABYTE  # of the files that are kept
MOST_FILES = 2_000
MOST_PATH_BYTES = 1_000

_OTHER_ARCHIVES = (".rar", ".7z", ".tar.bz2", ".tar.xz")


@dataclass(frozen=True)
class SetAside:
    path: str
    reason: str
    may_hold_work: bool = False  # so that leaving it out may have cost points, as clutter cannot


@dataclass(frozen=True)
class Contents:
    files: dict[str, bytes]
    set_aside: tuple[SetAside, ...] = ()
    flags: tuple[str, ...] = ()  # for staff: something that might hold the answers was not read


def read_contents(entries: Sequence[File]) -> Contents:
    found = [entry for entry in _Unpacker().unpack(entries) if entry.name]  # the rest are empty folders
    files: dict[str, bytes] = {}
    places = _Places()
    left = []
    # Code goes first, so that a data set handed in beside it is what the limits leave out.
    for entry in sorted(_within_limits(found), key=lambda entry: not entry.may_hold_code):
        refusal = entry.refusal or places.objection(entry.path)
        if not refusal:
            try:
                content = entry.read()
                files[places.take(entry.path)] = content
                continue
            except DAMAGE as error:
                refusal = f"it cannot be read: {_describe(error)}"
        left.append(replace(entry, refusal=refusal))
    lost = [f"{e.path}: {e.refusal}" for e in left if e.may_hold_code or _is_other_archive(e)]
    if lost and not any(path.lower().endswith(CODE) for path in files):
        raise Unreadable(f"{_some(lost)}.")
    return Contents(
        _with_helpers_renamed(_without_wrapper(files)),
        tuple(SetAside(entry.path, entry.refusal, not entry.is_clutter) for entry in left),
        (f"Not read, though it may hold answers: {_some(lost)}.",) if lost else (),
    )


class _Unpacker:
    """Replaces each archive with a folder of its name. The limits are shared by all of one attempt's."""

    def __init__(self) -> None:
        self.bytes_left = MOST_ARCHIVE_BYTES
        self.names_left = MOST_LISTED

    def unpack(self, entries: Sequence[File], depth: int = 1) -> Iterator[File]:
        for entry in entries:
            if _is_other_archive(entry):
                yield replace(entry, refusal="this kind of archive is not opened; hand in a .zip")
            elif entry.refusal or not entry.path.lower().endswith(ARCHIVES):
                yield entry
            else:
                try:
                    members = [m.at(f"{entry.path}/{m.path}") for m in self._members(entry, depth)]
                except DAMAGE as error:
                    yield replace(entry, refusal=f"it cannot be unpacked: {_describe(error)}")
                else:
                    yield from self.unpack(members, depth + 1)

    def _members(self, archive: File, depth: int) -> list[File]:
        if depth > MOST_NESTING:
            raise ValueError(f"archives are nested more than {MOST_NESTING} deep")
        self._spend(archive.size, 1)
        data = archive.read()
        # Each member's header holds a mark. Counting those is far cheaper than parsing them.
        if archive.path.lower().endswith(".zip"):
            self._spend(0, data.count(b"PK\x01\x02"))
            return list_zip(zipfile.ZipFile(io.BytesIO(data)))
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(min(MOST_BYTES, self.bytes_left) + 1)
            self.bytes_left -= len(data)
        if len(data) > MOST_BYTES:
            raise ValueError(f"it is past the limit of {MOST_BYTES // MEGABYTE} MB")
        self._spend(0, data.count(b"ustar"))
        return list_tar(data)

    def _spend(self, size: int, names: int) -> None:
        if size > self.bytes_left:
            raise ValueError(f"it is past the limit of {MOST_ARCHIVE_BYTES // MEGABYTE} MB")
        self.bytes_left -= size
        if names > self.names_left:
            raise ValueError(f"it lists more than {MOST_LISTED:,} files")
        self.names_left -= names


def _within_limits(entries: list[File]) -> Iterator[File]:
    code = [entry for entry in entries if entry.may_hold_code and not entry.refusal]
    limit = f"the limit of {MOST_FILES:,} files and {MOST_BYTES // MEGABYTE} MB"
    size, count = sum(entry.size for entry in code), len(code)
    if size > MOST_BYTES or count > MOST_FILES:
        raise Unreadable(f"The code handed in ({count:,} files, {size / MEGABYTE:,.0f} MB) is past {limit}.")
    yield from code
    yield from (entry for entry in entries if entry.refusal)
    others = [entry for entry in entries if not entry.may_hold_code and not entry.refusal]
    for entry in sorted(others, key=lambda entry: entry.size):
        size, count = size + entry.size, count + 1
        yield entry if size <= MOST_BYTES and count <= MOST_FILES else replace(entry, refusal=f"past {limit}")


class _Places:
    """Gives out paths that can all be written under one folder, which an archive's own need not be."""

    def __init__(self) -> None:
        self.files: dict[str, int] = {}  # with how often each was asked for
        self.folders: set[str] = set()

    def objection(self, path: str) -> str:
        encoded = path.encode()
        if len(encoded) > MOST_PATH_BYTES or max(map(len, encoded.split(b"/"))) > 250:
            return "its name is too long"
        if ".." in path.split("/") or "\0" in path:
            return "its name is not a file's"
        if path in self.folders or any(str(parent) in self.files for parent in PurePosixPath(path).parents):
            return "a file and a folder have the same name"
        return ""

    def take(self, path: str) -> str:
        wanted, place = PurePosixPath(path), path
        while place in self.files or place in self.folders:
            self.files[path] += 1
            place = str(wanted.with_name(f"{wanted.stem} ({self.files[path]}){wanted.suffix}"))
        self.files[place] = 1
        self.folders.update(map(str, wanted.parents))
        return place


def _without_wrapper(files: dict[str, bytes]) -> dict[str, bytes]:
    while len({path.partition("/")[0] for path in files}) == 1 and all("/" in path for path in files):
        files = {path.partition("/")[2]: content for path, content in files.items()}
    return dict(sorted(files.items()))


def _with_helpers_renamed(files: dict[str, bytes]) -> dict[str, bytes]:
    """Give `metrics-1.py` its name back if another file imports `metrics`."""
    copies = defaultdict(list)
    for path in files:
        if path.endswith(".py") and (original := original_name(path)) not in files:
            copies[original].append(path)
    imported = (
        imported_packages("\n".join(code_text(*file) for file in files.items() if is_code(file[0])))
        if copies
        else set()
    )
    for original, paths in copies.items():
        if len(paths) == 1 and PurePosixPath(original).stem in imported:
            files[original] = files.pop(paths[0])
    return files


def is_one_project(entries: Sequence[File]) -> bool:
    """Whether there is one piece of work here, and beside it only its copies, helpers and tests."""
    code = [entry for entry in entries if entry.may_hold_code]
    code = [entry for entry in code if not entry.name.startswith(("test_", "conftest."))] or code
    tops = by_top_level(code).items()
    stems = {PurePosixPath(name).stem if members[0].path == name else name for name, members in tops}
    # hw (1).py is a copy only beside hw.py: student-1.py and student-2.py are two students.
    stems -= {
        stem for stem in stems if stem != (first := original_name(f"{stem}.py")[:-3]) and first in stems
    }
    if 1 < len(stems) <= 20:
        try:
            files = read_contents([entry for entry in code if entry.path.lower().endswith(CODE)]).files
        except Unreadable:
            return False
        imported = imported_packages(
            "\n".join(code_text(*file) for file in files.items() if is_code(file[0]))
        )
        stems = {stem for stem in stems if original_name(f"{stem}.py")[:-3] not in imported}
    return len(stems) <= 1


def original_name(path: str) -> str:
    """Without the mark that Canvas or a browser adds to a name that it has seen before."""
    return re.sub(r"(?:-\d|-[0-9a-f-]{36}| ?\(\d+\)){1,3}(\.\w+)$", r"\1", path)


def _is_other_archive(entry: File) -> bool:
    path = entry.path.lower()
    return path.endswith(_OTHER_ARCHIVES) and not entry.is_clutter


def _describe(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error) or "it is cut short"


def _some(problems: list[str]) -> str:
    return "; ".join(problems[:3]) + (f"; and {len(problems) - 3:,} more" if len(problems) > 3 else "")
