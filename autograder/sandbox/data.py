"""Puts an assignment's data in a scratch folder as links, so that no runner gets a copy."""

import os
import shutil
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple


class SharedData(NamedTuple):
    folder: Path  # need not exist
    at: str  # where its files appear, from the scratch folder

    def files(self) -> Iterator[tuple[str, Path]]:
        """Each with its path inside `folder`. Hidden files are not released, so they are left out."""
        for parent, folders, names in os.walk(self.folder):  # `rglob` would cost each runner a millisecond
            folders[:] = [name for name in folders if not name.startswith(".")]
            for path in (Path(parent, name) for name in names if not name.startswith(".")):
                if path.is_file():
                    yield path.relative_to(self.folder).as_posix(), path

    def without_own(self, files: Mapping[str, bytes]) -> dict[str, bytes]:
        """A submission's files, less its own versions of the data."""
        prefix = f"{Path(self.at).as_posix()}/"
        return {
            name: content
            for name, content in files.items()
            if not (name.startswith(prefix) and os.path.isfile(self.folder / name.removeprefix(prefix)))  # noqa: PTH113 - a name that is too long is no error
        }

    def staged_in(self, parent: Path, *, as_links: bool = False) -> "SharedData":
        """The data in one copy for all runners, where they could not reach the original, or could harm it.

        A file is copied again only if it has changed. With `as_links`, one that other users may read and not
        write is not copied at all.
        """
        folder = parent / f"data-{sha256(os.fsencode(self.folder)).hexdigest()[:12]}"
        for name, source in self.files():
            copy, wanted = folder / name, source.stat()
            with suppress(FileNotFoundError):
                if (found := copy.stat()).st_size == wanted.st_size and found.st_mtime == wanted.st_mtime:
                    continue
                copy.unlink()
            copy.parent.mkdir(parents=True, exist_ok=True)
            if as_links and wanted.st_mode & (stat.S_IROTH | stat.S_IWOTH) == stat.S_IROTH:
                _link_or_copy(source.resolve(), copy)
            else:
                shutil.copyfile(source, copy)
                copy.chmod(0o644)
            os.utime(copy, ns=(wanted.st_atime_ns, wanted.st_mtime_ns))
        return SharedData(folder, self.at)


class DataLinks:
    """The data in the current folder of a new runner. A file that its code writes becomes its own first."""

    def __init__(self, data: SharedData, *, symbolic: bool) -> None:
        """Windows lets few users make symbolic links. Hard ones give no protection, so link a staged copy."""
        self.sources: list[Path] = []
        self._scratch = Path.cwd()
        self._shared: set[tuple[int, int]] = set()
        for name, path in data.files():
            link, source = Path(data.at, name), path.resolve()
            try:
                link.parent.mkdir(parents=True, exist_ok=True)
            except (OSError, ValueError):
                return  # the submission lies in a folder whose name this disk refuses
            if symbolic:
                link.symlink_to(source)
            else:
                _link_or_copy(source, link)
            self.sources.append(source)
            self._shared.add(_identity(source))
        if self.sources:
            sys.addaudithook(self._before)

    def _before(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            if arguments[2] & (os.O_WRONLY | os.O_RDWR):
                self._unshare(arguments[0], keep_content=not arguments[2] & os.O_TRUNC)
        elif event == "sqlite3.connect":
            self._unshare(arguments[0], keep_content=True)

    def _unshare(self, name: Any, *, keep_content: bool) -> None:
        with suppress(OSError, TypeError, ValueError):  # the code's own call will report what is wrong
            path = Path(os.fsdecode(name))
            if _identity(path) in self._shared and path.parent.resolve().is_relative_to(self._scratch):
                own = path.with_name(f".{os.getpid()}.copy")
                try:
                    shutil.copyfile(path, own) if keep_content else own.touch()
                    own.replace(path)
                finally:
                    own.unlink(missing_ok=True)


def _identity(path: Path) -> tuple[int, int]:
    found = path.stat()
    return found.st_dev, found.st_ino


def _link_or_copy(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source)
    except OSError:  # another disk, or one without links
        shutil.copyfile(source, target)
