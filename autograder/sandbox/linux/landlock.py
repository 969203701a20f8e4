"""Landlock: a process may open only the files it has been given.

No promise rests on more than the first ABI. What later ones added (truncation, sockets, ioctl, signals) is
left to seccomp on every kernel, so that a test on any kernel speaks for all.
"""

import os
import stat
import struct
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from autograder.sandbox.linux import kernel

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = (1 << bit for bit in range(4))
_REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_REG, _MAKE_FIFO, _MAKE_SYM = (
    1 << bit for bit in (4, 5, 7, 8, 10, 12)
)
_FIRST_ABI = (1 << 13) - 1
# From the second ABI. Without it no file moves between folders, and `shutil.move` copies instead.
_REFER = 1 << 13

LIST = _READ_DIR
READ = _READ_FILE | _READ_DIR
RUN = READ | _EXECUTE
OPEN_EXISTING = _READ_FILE | _WRITE_FILE
WRITE = (
    READ | _WRITE_FILE | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_REG | _MAKE_FIFO | _MAKE_SYM | _REFER
)

_ASK_VERSION = 1
_PATH_BENEATH = 1


class Grant(NamedTuple):
    descriptor: int
    access: int


def version() -> int:
    """The kernel's ABI, or 0."""
    with suppress(OSError):
        return kernel.syscall("landlock_create_ruleset", None, 0, _ASK_VERSION)
    return 0


def grant(path: Path, access: int) -> Grant:
    """Access to a file, or to all below a folder."""
    descriptor = os.open(path, os.O_PATH)
    if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
        access &= _EXECUTE | _WRITE_FILE | _READ_FILE
    return Grant(descriptor, access)


def restrict(grants: Iterable[Grant]) -> None:
    """Each grant's descriptor is needed only until the next is taken."""
    handled = _FIRST_ABI | (_REFER if version() >= 2 else 0)
    ruleset = kernel.syscall("landlock_create_ruleset", struct.pack("=Q", handled), 8, 0)
    for descriptor, access in grants:
        rule = struct.pack("=Qi", access & handled, descriptor)
        kernel.syscall("landlock_add_rule", ruleset, _PATH_BENEATH, rule, 0)
    kernel.syscall("landlock_restrict_self", ruleset, 0)
    os.close(ruleset)
