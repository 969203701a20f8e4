"""Reads one attempt: unpacks its archives in memory, within limits, and accounts for every file."""

import gzip
import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import PurePosixPath

from autograder.errors import Unreadable
from autograder.intake.files import (
    ARCHIVES,
    CODE,
    DAMAGE,
    MOST_CODE_BYTES,
    UNOPENED_ARCHIVES,
    File,
    by_top_level,
    list_tar,
    list_zip,
)
from autograder.limits import MEGABYTE
from autograder.submission.code import code_stem, code_text, is_code
from autograder.submission.imports import imported_packages
from autograder.submission.unrun import is_checkpoint

MOST_ARCHIVE_BYTES = 512 * MEGABYTE  # of all its archives together
MOST_LISTED = 100_000  # names in them, clutter included
MOST_NESTING = 3
MOST_BYTES = 256 * MEGABYTE  # of the files that are kept, which may include a trained model
MOST_FILES = 2_000
MOST_PATH_BYTES = 1_000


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


def read_contents(listed: Sequence[File]) -> Contents:
    found = [file for file in _Unpacker().unpack(listed) if file.name]  # the rest are empty folders
    files: dict[str, bytes] = {}
    places = _Places()
    left = []
    # Code goes first, so that a data set handed in beside it is what the limits leave out.
    for file in sorted(_within_limits(found), key=lambda file: (not file.may_hold_code, file.is_checkpoint)):
        refusal = file.refusal or places.objection(file.path)
        if not refusal:
            try:
                content = file.read()
            except DAMAGE as error:
                refusal = f"it cannot be read: {_describe(error)}"
            else:
                # A checkpoint is never graded, but the judge flags answers that are nowhere else.
                if not file.is_checkpoint or content not in files.values():
                    files[places.take(file.path)] = content
                    continue
                refusal = "Jupyter's automatic copy"
        left.append(replace(file, refusal=refusal))
    lost = [f"{file.path}: {file.refusal}" for file in left if file.may_hold_code or _is_other_archive(file)]
    if lost and not any(is_code(*file) for file in files.items() if not is_checkpoint(file[0])):
        raise Unreadable(f"{_some(lost)}.")
    return Contents(
        _with_helpers_renamed(_without_wrapper(files)),
        tuple(
            SetAside(file.path, file.refusal, not (file.is_clutter or file.is_checkpoint)) for file in left
        ),
        (f"Not read, though it may hold answers: {_some(lost)}.",) if lost else (),
    )


class _Unpacker:
    """Replaces each archive with a folder of its name. The limits are shared by all of one attempt's."""

    def __init__(self) -> None:
        self.bytes_left = MOST_ARCHIVE_BYTES
        self.names_left = MOST_LISTED

    def unpack(self, listed: Sequence[File], depth: int = 1) -> Iterator[File]:
        for file in listed:
            if _is_other_archive(file):
                yield replace(file, refusal="this kind of archive is not opened; hand in a .zip")
            elif file.refusal or not file.path.lower().endswith(ARCHIVES):
                yield file
            else:
                try:
                    members = [m.at(f"{file.path}/{m.path}") for m in self._members(file, depth)]
                except DAMAGE as error:
                    yield replace(file, refusal=f"it cannot be unpacked: {_describe(error)}")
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


def _within_limits(listed: list[File]) -> Iterator[File]:
    code = [file for file in listed if file.may_hold_code and not file.refusal]
    limit = f"the limit of {MOST_FILES:,} files and {MOST_BYTES // MEGABYTE} MB"
    size, count = sum(file.size for file in code), len(code)
    if size > MOST_CODE_BYTES or count > MOST_FILES:
        raise Unreadable(
            f"The code handed in ({count:,} files, {size / MEGABYTE:,.0f} MB) is past the limit of "
            f"{MOST_FILES:,} files and {MOST_CODE_BYTES // MEGABYTE} MB."
        )
    yield from code
    yield from (file for file in listed if file.refusal)
    others = [file for file in listed if not file.may_hold_code and not file.refusal]
    for file in sorted(others, key=lambda file: (file.is_checkpoint, file.size)):
        size, count = size + file.size, count + 1
        yield file if size <= MOST_BYTES and count <= MOST_FILES else replace(file, refusal=f"past {limit}")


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
    """Without the folders that hold everything. Checkpoints may lie beside them."""
    inner = [path for path in files if not is_checkpoint(path)]
    levels = zip(*(path.split("/")[:-1] for path in inner or files), strict=False)
    shared = takewhile(lambda names: len(set(names)) == 1 and not is_checkpoint(names[0]), levels)
    wrapper = "".join(f"{names[0]}/" for names in shared)
    # On a clash the file from within the wrapper comes last, and stays.
    ordered = sorted(files, key=lambda path: path.startswith(wrapper))
    return dict(sorted({path.removeprefix(wrapper): files[path] for path in ordered}.items()))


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


def is_one_project(listed: Sequence[File]) -> bool:
    """Whether there is one piece of work here, and beside it only its copies, helpers and tests."""
    code = [file for file in listed if file.may_hold_code]
    code = [file for file in code if not file.name.startswith(("test_", "conftest."))] or code
    tops = by_top_level(code).items()
    stems = {code_stem(name) if members[0].path == name else name for name, members in tops}
    # hw (1).py is a copy only beside hw.py: student-1.py and student-2.py are two students.
    stems -= {
        stem for stem in stems if stem != (first := original_name(f"{stem}.py")[:-3]) and first in stems
    }
    if 1 < len(stems) <= 20:
        try:
            files = read_contents([file for file in code if file.path.lower().endswith(CODE)]).files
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


def _is_other_archive(file: File) -> bool:
    path = file.path.lower()
    return path.endswith(UNOPENED_ARCHIVES) and not file.is_clutter


def _describe(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error) or "it is cut short"


def _some(problems: list[str]) -> str:
    return "; ".join(problems[:3]) + (f"; and {len(problems) - 3:,} more" if len(problems) > 3 else "")
