"""Writes files: one whole or not at all, or a set of them, by relative POSIX path, as a folder or a zip."""

import io
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from autograder.errors import HostError, InputError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is complete."""
    draft = path.with_name(f".draft-{os.urandom(6).hex()}")
    try:
        path.parent.mkdir(exist_ok=True)
        try:
            with draft.open("wb") as file:
                yield file
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path, error.strerror or str(error)) from None
    except UnicodeEncodeError:
        raise InputError(f"This locale cannot spell {path}. Run again with PYTHONUTF8=1 set.") from None


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def cannot_write(path: Path, cause: str) -> HostError:
    return HostError(
        f"Cannot write {path}: {cause}. Check that the disk has room and the folder is yours, "
        "then run the same command again: it goes on from where it stopped."
    )


def write_tree(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def zip_tree(files: Mapping[str, bytes], comment: bytes = b"") -> bytes:
    """The same files give the same bytes: no time is recorded."""
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        archive.comment = comment
        for name, content in files.items():
            member = ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, content, ZIP_DEFLATED)
    return buffer.getvalue()
