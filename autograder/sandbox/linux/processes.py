"""What a process and its descendants use, read from /proc."""

import os
import signal
import stat
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

_TICKS = os.sysconf("SC_CLK_TCK")


def read(path: str) -> bytes:
    """Empty if the process has gone."""
    try:
        descriptor = os.open(path, os.O_RDONLY)  # a file object costs more than the read
    except OSError:
        return b""
    try:
        return b"".join(iter(partial(os.read, descriptor, 2**16), b""))
    except OSError:
        return b""
    finally:
        os.close(descriptor)


def _list(path: str) -> list[str]:
    try:
        return os.listdir(path)  # noqa: PTH208
    except OSError:
        return []


def _stat_fields(folder: str) -> list[bytes]:
    """From the state on. The name before it is the process's to choose."""
    return read(f"{folder}/stat").rpartition(b")")[2].split()


def _size(table: bytes, name: bytes) -> int:
    return int(table.partition(b"\n" + name + b":")[2].partition(b"kB")[0] or 0) * 1024


def own_size(name: bytes) -> int:
    """A line of this process's status, in bytes."""
    return _size(read("/proc/self/status"), name)


class Memory(NamedTuple):
    now: int
    peak: int


class Member(NamedTuple):
    """One process, at one moment."""

    pid: int
    parent: int
    born: int
    seconds: float
    children_seconds: float  # of those it has waited for
    threads: int
    runnable: bool  # or waiting for the disk, which is slow on a busy machine
    folder: str | None  # in /proc, of a living thread: the first one's goes blank if it ends before the rest

    def memory(self) -> Memory:
        """With its page tables, but not the libraries and other files that it has mapped."""
        status = read(f"{self.folder}/status") if self.folder else b""
        correction = _size(status, b"VmPTE") - _size(status, b"RssFile")
        return Memory(_size(status, b"VmRSS") + correction, _size(status, b"VmHWM") + correction)

    def memory_share(self) -> int:
        """Slow, but a page that several processes share counts once among them."""
        shares = read(f"{self.folder}/smaps_rollup") if self.folder else b""
        return _size(shares, b"Pss") - _size(shares, b"Pss_File") if shares else self.memory().now

    def mappings_below(self, folder: bytes) -> list[bytes]:
        """The lines of its `maps` for the files that are, or were, below `folder`."""
        maps = read(f"{self.folder}/maps") if self.folder else b""
        return [line for line in maps.splitlines() if folder in line] if folder in maps else []


def look_at(pid: int) -> Member | None:
    folder = f"/proc/{pid}"
    fields = _stat_fields(folder)
    if not fields:
        return None
    threads = max(int(fields[17]), 1)
    states = {folder: fields[0]}
    if threads > 1:
        for thread in _list(f"{folder}/task"):
            states[f"{folder}/task/{thread}"] = (_stat_fields(f"{folder}/task/{thread}") or [b"X"])[0]
    user, system, children_user, children_system = map(int, fields[11:15])
    return Member(
        pid=pid,
        parent=int(fields[1]),
        born=int(fields[19]),
        seconds=(user + system) / _TICKS,
        children_seconds=(children_user + children_system) / _TICKS,
        threads=threads,
        runnable=not {b"R", b"D"}.isdisjoint(states.values()),
        folder=next((path for path, state in states.items() if state not in b"ZX"), None),
    )


def exact_seconds(pid: int) -> float | None:
    """Of CPU time, for one system call. None if the process has gone, or the kernel does not say."""
    try:
        return time.clock_gettime(~pid << 3 | 2)  # the clock that `clock_getcpuclockid` names
    except OSError:
        return None


def was_killed(pid: int) -> bool:
    """Whether a dead process, not yet waited for, ended by SIGKILL."""
    return _stat_fields(f"/proc/{pid}")[49:50] == [b"%d" % signal.SIGKILL]


def unnamed_files(members: Iterable[Member]) -> tuple[dict[int, int], int]:
    """What is open but in no folder: the sizes of deleted files by inode, and the number of sockets."""
    sizes, sockets = {}, set()
    for folder in filter(None, (member.folder for member in members)):
        for descriptor in _list(f"{folder}/fd"):
            with suppress(OSError):
                file = os.stat(f"{folder}/fd/{descriptor}")  # noqa: PTH116
                if stat.S_ISREG(file.st_mode) and not file.st_nlink:
                    sizes[file.st_ino] = file.st_size
                elif stat.S_ISSOCK(file.st_mode):
                    sockets.add(file.st_ino)
    return sizes, len(sockets)


def all_pids() -> list[int]:
    return [int(name) for name in _list("/proc") if name.isdigit()]


def in_session(pid: int, leader: int) -> bool:
    try:
        return os.getsid(pid) == leader
    except OSError:
        return False


def user_of(pid: int) -> int | None:
    fields = read(f"/proc/{pid}/status").partition(b"\nUid:")[2].split(maxsplit=1)
    return int(fields[0]) if fields else None


def pids_of(leader: int, user: int | None) -> list[int]:
    """A tree with a user of its own is known by that, since without seccomp it can leave its session."""
    return [pid for pid in all_pids() if in_session(pid, leader) or (user and user_of(pid) == user)]


def kill(leader: int, user: int | None) -> bool:
    """Whether some were still alive who may have left the group, and so may have multiplied since."""
    with suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)
    members = map(look_at, pids_of(leader, user) if user else ())
    alive = [member.pid for member in members if member and member.folder]
    for pid in alive:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    return bool(alive)
