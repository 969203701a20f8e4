"""Takes a fresh fork's rights away. What can be is made ready once, in the warm process."""

import errno
import os
import resource
import signal
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

import msgspec

from autograder.errors import HostError
from autograder.limits import MEGABYTE, Limits
from autograder.sandbox import freezing
from autograder.sandbox.linux import (
    host_limits,
    kernel,
    landlock,
    processes,
    seccomp,
    shared_memory,
    syscalls,
)
from autograder.sandbox.linux.messages import GATE, Setup
from autograder.sandbox.linux.readable import public_folders, readable
from autograder.sandbox.process import WAY_OUT, Mode

_LISTENER_TAKEN = (
    "Something that started this shell already listens to its seccomp filter, and Linux allows only one "
    "listener. WSL 2 does that when its networking is mirrored: put `networkingMode=nat` under [wsl2] in "
    "%UserProfile%\\.wslconfig, run `wsl --shutdown`, and start it again. Elsewhere, grade outside the "
    "container or sandbox that listens. --no-sandbox runs students' code with all of your own rights."
)
_OPEN_FILES = 1024
_STACK = 8 * MEGABYTE
# What libraries reserve and hardly touch. Arrow, which pandas uses if it is installed, takes 1 GB.
_RESERVED = 2048 * MEGABYTE


class Jail:
    def __init__(self, setup: Setup) -> None:
        self._mode = setup.mode
        self._secrets = [Path(os.fsdecode(secret)) for secret in setup.secrets]
        self._grants: list[landlock.Grant] = []
        if self._mode is Mode.UNCONFINED:
            return
        home = Path(os.fsdecode(setup.home))
        sys.path[:] = public_folders(sys.path, self._secrets, home)
        # Libraries remember the home in which they were imported.
        for path, access in (readable(self._secrets, home) | {Path.cwd(): landlock.READ}).items():
            with suppress(OSError):
                self._grants.append(landlock.grant(path, access))
        self._gate = seccomp.assemble(syscalls.ASKED, seccomp.ALLOW)
        self._filter = seccomp.assemble(syscalls.RULES, syscalls.UNKNOWN)
        shared_memory.replace_shared_memory()

    def enter(self, limits: Limits, user: int | None, data: Sequence[Path], judge: socket.socket) -> None:
        """Confine this process to the current folder. The judge is sent the gate, if there is one."""
        host_limits.require_room(limits)
        _set_limits(limits)
        if self._mode is Mode.UNCONFINED:
            return
        try:
            self._confine(limits, user, data, judge)
        except OSError as error:
            if error.errno == errno.EBUSY:
                raise HostError(_LISTENER_TAKEN) from None
            raise HostError(f"{error}\n{WAY_OUT}" if self._mode is Mode.CONFINED else str(error)) from None

    def _confine(self, limits: Limits, user: int | None, data: Sequence[Path], judge: socket.socket) -> None:
        kernel.prctl(kernel.PR_SET_NO_NEW_PRIVS, 1)
        if user is not None:
            self._become(user, limits)
        kernel.drop_capabilities()
        required = self._mode is Mode.CONFINED
        if required or landlock.version():
            self._restrict_files(data)
        for grant in self._grants:
            os.close(grant.descriptor)
        if required:
            gate = seccomp.install(self._gate, seccomp.LISTEN | seccomp.FULL_SPEED)
            socket.send_fds(judge, [GATE], [gate])
            os.close(gate)
            seccomp.install(self._filter, seccomp.FULL_SPEED)
        else:
            with suppress(OSError):
                seccomp.install(self._filter)  # gVisor takes it, though with no flags

    def _restrict_files(self, data: Sequence[Path]) -> None:
        own = {Path(): landlock.WRITE, freezing.pipes_folder(Path.cwd()): landlock.OPEN_EXISTING}
        # It stays open: /proc forgets a folder that nobody holds, and the rule would go with it.
        itself = landlock.grant(Path("/proc/self"), landlock.READ)
        landlock.restrict(
            chain(self._grants, [itself], _one_by_one(dict.fromkeys(data, landlock.READ) | own))
        )

    def _become(self, user: int, limits: Limits) -> None:
        # Too many, so that the judge can see that the limit was passed, and our own forks have room.
        _lower(resource.RLIMIT_NPROC, limits.processes + 1 + 2 * freezing.MOST_FORKS)
        for folder, _, _ in os.walk("."):
            os.chown(folder, user, user)
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
        # A change of user undoes both: a process's access to its own /proc, and its death with its parent.
        kernel.prctl(kernel.PR_SET_DUMPABLE, 1)
        kernel.prctl(kernel.PR_SET_PDEATHSIG, signal.SIGKILL)
        for needed in (os.__file__, msgspec.__file__, __file__, Path.cwd()):
            if not os.access(needed, os.R_OK):
                raise HostError(f"Students' code runs as an ordinary user, who cannot read {needed}.")
        for secret in self._secrets:
            if os.access(secret, os.R_OK) or os.access(secret, os.X_OK):
                raise HostError(f"{secret} is open to every user. Close it with `chmod go= {secret}`.")


def _one_by_one(access: dict[Path, int]) -> Iterator[landlock.Grant]:
    """A data set may have more files than a process can hold open."""
    for path, allowed in access.items():
        grant = landlock.grant(path, allowed)
        yield grant
        os.close(grant.descriptor)


def _set_limits(limits: Limits) -> None:
    """Backstops, for what could do harm before the judge next looks."""
    _lower(resource.RLIMIT_FSIZE, limits.disk_mb * MEGABYTE)
    _lower(resource.RLIMIT_NOFILE, _OPEN_FILES)
    # This counts what is reserved, used or not.
    slack = _RESERVED + limits.processes * _STACK
    _lower(resource.RLIMIT_DATA, processes.own_size(b"VmData") + limits.memory_mb * MEGABYTE + slack)
    # One byte is too small for a dump and, unlike none, also keeps the system's crash reporter away.
    _lower(resource.RLIMIT_CORE, 1)
    # If the machine runs out all the same, this process goes first.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_bytes(b"1000")


def _lower(kind: int, value: int) -> None:
    _, hard = resource.getrlimit(kind)
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    resource.setrlimit(kind, (value, value))
