"""Seccomp: turns a table of system calls into the kernel's filter, and answers the filter's questions."""

import ctypes
import errno
import fcntl
import struct
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from autograder.sandbox.linux import kernel

ALLOW = 0x7FFF0000
ASK = 0x7FC00000  # waits for whoever holds the filter's listener

_LOAD, _AND, _JUMP, _JUMP_IF_EQUAL, _JUMP_IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x05, 0x15, 0x35, 0x06
_NUMBER_AT, _ARCHITECTURE_AT, _ARGUMENTS_AT = 0, 4, 16
_SET_FILTER, _ACTION_AVAILABLE = 1, 2
LISTEN = 1 << 3  # makes `install` return the descriptor on which the filter asks
# Otherwise kernels before 5.16 slow filtered processes down, to guard secrets that these do not hold.
FULL_SPEED = 1 << 2
_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_CONTINUE = 1
_QUESTION = struct.Struct("=Q8xi12xi44x")  # its id, the call's number, and the first argument as an int


def fail(number: int) -> int:
    return 0x00050000 | number


PRETEND = fail(0)  # reports success and does nothing


class When(NamedTuple):
    """Choose by the low 32 bits of an argument, which is all that the kernel reads of an int."""

    argument: int
    among: Sequence[int]
    then: "Rule"
    otherwise: "Rule"
    mask: int = 0xFFFFFFFF


Rule = int | When


def _step(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("=HBBI", code, if_true, if_false, value)


def _branch(values: Sequence[int], body: list[bytes]) -> list[bytes]:
    """Run `body`, which returns, if the loaded word is among `values`. Jumps count the steps to skip."""
    *others, last = values
    jumps = [_step(_JUMP_IF_EQUAL, value, if_true=len(others) - at) for at, value in enumerate(others)]
    return [*jumps, _step(_JUMP_IF_EQUAL, last, if_false=len(body)), *body]


def _steps(rule: Rule) -> list[bytes]:
    if isinstance(rule, int):
        return [_step(_RETURN, rule)]
    load = [_step(_LOAD, _ARGUMENTS_AT + 8 * rule.argument), _step(_AND, rule.mask)]
    return [*load, *_branch(rule.among, _steps(rule.then)), *_steps(rule.otherwise)]


def _search(ranges: Sequence[tuple[int, Rule]]) -> list[bytes]:
    """Each range is its first call's number, and its rule. Installing a filter runs it on every number."""
    if len(ranges) == 1:
        return _steps(ranges[0][1])
    middle = len(ranges) // 2
    below, above = _search(ranges[:middle]), _search(ranges[middle:])
    if len(below) < 256:  # as far as a conditional jump reaches
        return [_step(_JUMP_IF_AT_LEAST, ranges[middle][0], if_true=len(below)), *below, *above]
    return [_step(_JUMP_IF_AT_LEAST, ranges[middle][0], if_false=1), _step(_JUMP, len(below)), *below, *above]


def assemble(rules: Mapping[str, Rule], default: int, machine: str = kernel.MACHINE) -> bytes:
    """Each key of `rules` is names of calls, apart by spaces. Those that the machine lacks are left out."""
    numbers = kernel.call_numbers(machine)
    # Another architecture's calls, such as 32-bit ones, have other numbers.
    steps = [
        _step(_LOAD, _ARCHITECTURE_AT),
        _step(_JUMP_IF_EQUAL, kernel.audit_number(machine), if_true=1),
        _step(_RETURN, fail(errno.ENOSYS)),
        _step(_LOAD, _NUMBER_AT),
    ]
    known = {
        numbers[name]: rule for names, rule in rules.items() for name in names.split() if name in numbers
    }
    runs = groupby(range(max(known, default=0) + 2), lambda number: known.get(number, default))
    return b"".join([*steps, *_search([(next(run), rule) for rule, run in runs])])


def install(program: bytes, flags: int = 0) -> int:
    steps = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(steps))
    return kernel.syscall("seccomp", _SET_FILTER, flags, header)


def can_ask() -> bool:
    with suppress(OSError):
        return kernel.syscall("seccomp", _ACTION_AVAILABLE, 0, struct.pack("=I", ASK)) == 0
    return False


def answer(listener: int, refusal: Callable[[int, int], int]) -> None:
    """Answer one question. `refusal` gets the call's number and first argument, and gives an errno or 0."""
    question = bytearray(_QUESTION.size)
    # The caller may be killed or interrupted at any moment.
    with suppress(FileNotFoundError, InterruptedError):
        fcntl.ioctl(listener, _RECEIVE, question)
        identity, call, argument = _QUESTION.unpack(question)
        error = refusal(call, argument)
        fcntl.ioctl(listener, _SEND, struct.pack("=QqiI", identity, 0, -error, 0 if error else _CONTINUE))
