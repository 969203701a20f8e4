"""The calls into Linux that the standard library lacks."""

import ctypes
import os
import struct
import sys

import system_calls

# By the kernel's name for a machine: the name of its table of calls, and its AUDIT_ARCH number.
_MACHINES = {"x86_64": ("x86_64", 0xC000003E), "aarch64": ("arm64", 0xC00000B7)}
MACHINE = os.uname().machine
SUPPORTED = MACHINE in _MACHINES and sys.maxsize > 2**32

PR_SET_PDEATHSIG = 1
PR_SET_DUMPABLE = 4
PR_SET_CHILD_SUBREAPER = 36
PR_SET_NO_NEW_PRIVS = 38

_CAPABILITY_VERSION = 0x20080522
_CAP_DAC_OVERRIDE = 1 << 1

libc = ctypes.CDLL(None, use_errno=True)
libc.syscall.restype = ctypes.c_long
_tables = system_calls.syscalls()


def call_numbers(machine: str = MACHINE) -> dict[str, int]:
    numbers: dict[str, int] = _tables.load_arch_table(_MACHINES[machine][0])
    return numbers


def audit_number(machine: str) -> int:
    return _MACHINES[machine][1]


def checked(name: str, result: int) -> int:
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{name}: {os.strerror(number)}")
    return result


def syscall(name: str, *arguments: int | bytes | None) -> int:
    words = (ctypes.c_long(a) if isinstance(a, int) else a for a in (call_numbers()[name], *arguments))
    return checked(name, libc.syscall(*words))


def prctl(option: int, value: int) -> None:
    checked("prctl", libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))))


def drop_capabilities() -> None:
    """Root keeps one, to import from a Python in another user's home. Landlock binds it all the same."""
    header = struct.pack("Ii", _CAPABILITY_VERSION, 0)
    held = ctypes.create_string_buffer(24)
    checked("capget", libc.capget(header, held))
    kept = struct.unpack_from("I", held)[0] & _CAP_DAC_OVERRIDE
    checked("capset", libc.capset(header, struct.pack("6I", kept, kept, 0, 0, 0, 0)))
