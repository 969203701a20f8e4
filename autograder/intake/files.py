"""Lists a folder or an archive as `File`s, without reading it and without following links."""

import io
import os
import re
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from autograder.limits import MEGABYTE
from autograder.submission.code import is_code
from autograder.submission.unrun import is_checkpoint

CODE = (".py", ".ipynb")
ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz")
UNOPENED_ARCHIVES = (".rar", ".7z", ".tar.bz2", ".tar.xz")
MOST_CODE_BYTES = 64 * MEGABYTE  # of one attempt's scripts and notebooks

# What the standard library raises for a damaged archive.
DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, ValueError, RuntimeError, OSError)

_CLUTTER = {
    **dict.fromkeys(["__macosx", ".ds_store", "thumbs.db", "desktop.ini"], "made by the operating system"),
    ".virtual_documents": "Jupyter's automatic copy",
    **dict.fromkeys(["__pycache__", ".pytest_cache", ".hypothesis", ".mypy_cache", ".ruff_cache"], "a cache"),
    **dict.fromkeys([".venv", "venv", "site-packages", "node_modules"], "installed packages"),
    **dict.fromkeys([".idea", ".vscode", ".history"], "an editor's own files"),
    ".git": "version history",
}
_CODE_NAME = re.compile(r"(?i)(?:\.(?:py|ipynb)(?:\.(?:txt|json))?|\.(?:zip|tar|tar\.gz|tgz))$")
_LINK = "a link, which is never followed"


@dataclass(frozen=True, slots=True)
class File:
    path: str  # relative, POSIX
    size: int = 0
    read: Callable[[], bytes] = bytes
    refusal: str = ""  # why it is not to be read
    packed: tuple[int, int, int, int, int, int] | None = None  # its date and time in a zip

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def is_clutter(self) -> bool:
        return bool(_clutter(self.name))

    @property
    def is_checkpoint(self) -> bool:
        return is_checkpoint(self.path)

    @property
    def may_hold_code(self) -> bool:
        """Going by its name, which is enough to tell the shape of a download."""
        return bool(_CODE_NAME.search(self.name)) and not self.is_clutter and not self.is_checkpoint

    def holds_code(self) -> bool:
        """Going by its content too, as for a notebook that a browser saved as `hw.json`."""
        return self.may_hold_code or (not self.is_checkpoint and is_code(self.path, self.peek()))

    def peek(self) -> bytes:
        """Its content, or nothing if it cannot be read or is too large to be code."""
        try:
            return self.read() if self.size <= MOST_CODE_BYTES else b""
        except DAMAGE:
            return b""

    def at(self, path: str) -> "File":
        return replace(self, path=path)


def by_top_level(files: Iterable[File]) -> dict[str, list[File]]:
    """The files of each top-level file or folder, with their paths unchanged."""
    groups = defaultdict(list)
    for file in files:
        groups[file.path.partition("/")[0]].append(file)
    return dict(groups)


def inside(files: Iterable[File]) -> list[File]:
    """The files of one top-level folder, by their paths within it. A top-level file stays as it is."""
    return [file.at(file.path.partition("/")[2] or file.path) for file in files]


def list_file(path: Path) -> File:
    return File(_readable(path.name), path.stat().st_size, path.read_bytes)


def list_folder(folder: Path, ignore: Collection[Path]) -> Iterator[File]:
    ignored = {str(path.resolve()) for path in ignore}
    pending = [(str(folder.resolve()), "")]
    while pending:
        place, prefix = pending.pop()
        try:
            children = sorted(os.scandir(place), key=lambda child: child.name)
        except OSError as error:
            yield File(f"{prefix}*.py", refusal=f"the folder cannot be opened: {error.strerror}")
            continue
        if prefix and not children:
            yield File(prefix)
        names = {child.name for child in children}
        for child in children:
            name = _readable(child.name)
            # Linux holds both spellings of an accent side by side, and they may be two students.
            path = prefix + (child.name if name in names and child.name.isprintable() else name)
            if child.path in ignored:
                continue
            if reason := _clutter(child.name):
                yield File(path, refusal=reason)
            elif child.is_dir(follow_symlinks=False):
                pending.append((child.path, path + "/"))
            elif child.is_file(follow_symlinks=False):
                yield File(path, child.stat().st_size, partial(_read_file, child.path))
            else:
                yield File(path, refusal=_LINK if child.is_symlink() else "not an ordinary file")


def list_zip(archive: zipfile.ZipFile) -> list[File]:
    return _tidy(_zip_file(archive, member) for member in archive.infolist())


def list_tar(data: bytes) -> list[File]:
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
        members = [member for member in archive if not member.isdir()]
    return _tidy(_tar_file(data, member) for member in members)


def _read_file(path: str) -> bytes:
    return Path(path).read_bytes()


def _zip_file(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> File:
    path = member.filename
    if not member.flag_bits & 0x800:
        # macOS and Info-ZIP write UTF-8 names without saying so, which zipfile then takes for code page 437.
        with suppress(UnicodeError):
            path = path.encode("cp437").decode()
    if stat.S_ISLNK(member.external_attr >> 16):
        return File(path, refusal=_LINK)
    if member.flag_bits & 0x1:
        return File(path, refusal="protected by a password")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile puts no bound on what the other methods expand to.
        return File(path, refusal="compressed by another method than Deflate, the usual one")
    return File(path, member.file_size, partial(_read_member, archive, member), packed=member.date_time)


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        # With no count, zipfile inflates all there is before it believes the declared size.
        return file.read(member.file_size + 1)


def _tar_file(data: bytes, member: tarfile.TarInfo) -> File:
    if not member.isreg() or member.issparse():
        return File(member.name, refusal=_LINK if member.linkname else "not an ordinary file")
    return File(member.name, member.size, lambda: data[member.offset_data : member.offset_data + member.size])


def _tidy(members: Iterable[File]) -> list[File]:
    """Make an archive's names relative POSIX paths, and fold each folder of clutter into one `File`."""
    files = []
    clutter = {}
    folders, filled = [], set()
    for member in members:
        name = _readable(member.path).replace("\\", "/")
        parts = [part for part in name.split("/") if part not in ("", ".")]
        filled.add("/".join(parts[:-1]))
        if ".." in parts or re.match(r"/|[A-Za-z]:/", name):
            if parts:
                files.append(File(name.replace("/", "\\"), refusal="its path leads out of the archive"))
        elif depth := next((depth for depth, part in enumerate(parts, 1) if _clutter(part)), 0):
            path = "/".join(parts[:depth])
            clutter[path] = File(path, refusal=_clutter(parts[depth - 1]))
        elif name.endswith("/"):
            folders.append("/".join(parts))
        elif parts:
            files.append(member.at("/".join(parts)))
    empty = [File(folder + "/") for folder in folders if folder and folder not in filled]
    return [*files, *clutter.values(), *empty]


def _clutter(name: str) -> str:
    return _CLUTTER.get("__macosx" if name.startswith("._") else name.lower(), "")


def _readable(name: str) -> str:
    """One spelling of each accent, as macOS writes another, and escapes for bytes that are not UTF-8."""
    return unicodedata.normalize("NFC", re.sub("[\udc80-\udcff]", lambda b: f"%{ord(b[0]) & 0xFF:X}", name))
