"""Opens what a TA points at, and tells from its shape where it came from."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from autograder.errors import InputError
from autograder.intake.entries import list_file, list_folder
from autograder.intake.folder import read_folder
from autograder.intake.keys import with_safe_keys
from autograder.intake.submission import Download


@contextmanager
def read_download(
    path: Path, roster: Path | None = None, ignore: Collection[Path] = ()
) -> Iterator[Download]:
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    download = read_folder(list_folder(path, ignore) if path.is_dir() else [list_file(path)])
    yield replace(download, students=with_safe_keys(download.students))
