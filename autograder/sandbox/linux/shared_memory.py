"""Lets `multiprocessing` work within the sandbox's rules. Nothing here is a protection.

Python has no public way to move semaphores or shared arrays out of /dev/shm, so this uses `SemLock._rebuild`
and `Arena._dir_candidates`. Tests of locks, pools and shared arrays in the sandbox hold them.
"""

import _multiprocessing  # type: ignore[import-not-found]
import ctypes
import mmap
import os
import tempfile
from multiprocessing.heap import Arena
from typing import Any

from autograder.sandbox.linux import kernel

_CORES = 2
_NamedSemaphore: Any = _multiprocessing.SemLock


class _Semaphore(_NamedSemaphore):  # type: ignore[misc]
    """Lives in a scratch file. The C library keeps its own in /dev/shm, which the whole machine shares."""

    def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
        if not unlink:
            # Another interpreter is to open it by name.
            return _NamedSemaphore(kind, value, maxvalue, name, unlink)
        with tempfile.TemporaryFile() as file:
            file.truncate(mmap.PAGESIZE)
            memory = mmap.mmap(file.fileno(), mmap.PAGESIZE)
        address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        kernel.checked("sem_init", kernel.libc.sem_init(ctypes.c_void_p(address), 1, value))
        semaphore = cls._rebuild(address, kind, maxvalue, None)
        semaphore.memory = memory
        return semaphore


def replace_shared_memory() -> None:
    _multiprocessing.SemLock = _Semaphore
    Arena._dir_candidates = []  # type: ignore[attr-defined]


def fix_core_count() -> None:
    """Or `Pool()` would keep within the limit on processes on a laptop, and pass it on a server."""
    os.cpu_count = lambda: _CORES
    if hasattr(os, "process_cpu_count"):
        os.process_cpu_count = os.cpu_count
