"""A runner's side of frozen forks. Where a runner is spawned, none is ever made.

A frozen fork waits for a signal. At each, it forks again, and that child opens the named pipes that the judge
has just made, says its process id, and goes on from where the runner was. Nothing here is a protection.
"""

import os
import signal
import stat
import struct
import threading
import warnings
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

MOST_FORKS = 128  # of one runner
PIPE_NAMES = ("requests", "replies", "output")
PROCESS_ID = struct.Struct("=i")

_LOOK_FOR_GRADER_SECONDS = 30


class _Wire(NamedTuple):
    reader: int
    writer: int
    folder: Path
    warm_process: int


_wire: _Wire | None = None


def pipes_folder(scratch: Path) -> Path:
    """Only the judge can make or remove a file there."""
    return scratch.with_suffix(".pipes")


def allow(reader: int, writer: int) -> None:
    """In a new runner, in its scratch folder."""
    global _wire
    _wire = _Wire(reader, writer, pipes_folder(Path.cwd()), os.getppid())


def freeze() -> int | None:
    """The new frozen fork's process id, or None if none can be made. In a thawed fork, it returns 0.

    A thawed fork has new pipes under the old descriptors, and cannot be frozen again.
    """
    global _wire
    if _wire is None or _has_threads():
        return None
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    try:
        positions = _file_positions()
        if pid := _fork():
            return pid
    except OSError:
        return None
    else:
        wire, _wire = _wire, None
        try:
            _wait_for_thaw(wire)
            _take_over(wire, positions)
        except BaseException:
            os._exit(0)
        return 0
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _has_threads() -> bool:
    """A fork has none but the caller's. Nothing waits for the one that redraws tqdm's bars."""
    others = (thread for thread in threading.enumerate() if thread is not threading.current_thread())
    return any(not type(thread).__module__.startswith("tqdm.") for thread in others)


def _fork() -> int:
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        return os.fork()


def _file_positions() -> dict[int, tuple[int, int]]:
    """The flags and position of each open file, which forks would otherwise move for each other."""
    import fcntl

    positions = {}
    for descriptor in (int(link.name) for link in Path("/proc/self/fd").iterdir()):
        with suppress(OSError):
            if stat.S_ISREG(os.fstat(descriptor).st_mode):
                flags = fcntl.fcntl(descriptor, fcntl.F_GETFL) & (os.O_ACCMODE | os.O_APPEND)
                positions[descriptor] = flags, os.lseek(descriptor, 0, os.SEEK_CUR)
    return positions


def _wait_for_thaw(wire: _Wire) -> None:
    """Returns only in a child."""
    # The judge learns of the runner's death from its pipes.
    _open_as(os.devnull, os.O_RDWR, wire.reader, wire.writer, 1, 2)
    while Path("/proc", str(wire.warm_process)).exists():
        if signal.sigtimedwait([signal.SIGUSR1], _LOOK_FOR_GRADER_SECONDS):
            with suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass
            if not _fork():
                return
    os._exit(0)


def _take_over(wire: _Wire, positions: dict[int, tuple[int, int]]) -> None:
    requests, replies, output = (wire.folder / name for name in PIPE_NAMES)
    _open_as(requests, os.O_RDONLY, wire.reader)
    _open_as(output, os.O_WRONLY, 1, 2)
    _open_as(replies, os.O_WRONLY, wire.writer)
    for descriptor, (flags, position) in positions.items():
        if descriptor > 2:
            _open_as(f"/proc/self/fd/{descriptor}", flags, descriptor)
            os.lseek(descriptor, position, os.SEEK_SET)
    os.write(wire.writer, PROCESS_ID.pack(os.getpid()))


def _open_as(path: Path | str, flags: int, *descriptors: int) -> None:
    opened = os.open(path, flags)
    for descriptor in descriptors:
        os.dup2(opened, descriptor)
    os.close(opened)
