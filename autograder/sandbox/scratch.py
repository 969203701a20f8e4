"""The folder that a process may write in: how full it is, and getting rid of it."""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

# Empty files and folders use up inodes and the time of whoever counts them, so each has a price.
SMALLEST_FILE = 2**14


def scratch_environment(scratch: Path) -> dict[str, str]:
    return dict.fromkeys(("HOME", "TMPDIR", "TEMP", "TMP"), str(scratch))


def disk_used(scratch: Path, limit: int) -> int:
    """Bytes below a folder, counted until they pass `limit`. What cannot be counted passes it."""
    used = 0
    folders = [str(scratch)]
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    try:
                        used += max(entry.stat(follow_symlinks=False).st_size, SMALLEST_FILE)
                    except FileNotFoundError:
                        continue
                    if used > limit:
                        return used
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return limit + 1
    return used


def listing(scratch: Path) -> set[tuple[str, int, int]]:
    """Each file below a folder, with its size and the time of its last change."""
    files = set()
    for folder, _, names in os.walk(scratch):
        for path in (Path(folder, name) for name in names):
            with suppress(OSError):
                found = path.lstat()
                files.add((str(path), found.st_size, found.st_ctime_ns))
    return files


def is_full(folder: Path) -> bool:
    try:
        disk = shutil.disk_usage(folder)
    except FileNotFoundError:
        return False
    return disk.free < SMALLEST_FILE < disk.total  # one without a size says that it has none free


def delete(folder: Path) -> None:
    with suppress(OSError):
        return folder.rmdir()  # most are empty
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        # Folders made without permissions, or nested deeper than Python recurses.
        if os.name == "posix":
            subprocess.run(["chmod", "-R", "u+rwx", folder], capture_output=True)
            subprocess.run(["rm", "-rf", folder], capture_output=True)
