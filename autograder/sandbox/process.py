"""What the judge needs of a process that runs student code, however it was started and confined."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, Protocol, runtime_checkable

from msgspec import Struct

from autograder.limits import Limits
from autograder.sandbox.data import SharedData

WAY_OUT = (
    "Grade on Linux 5.13 or newer with Landlock on (Ubuntu 22.04 and Debian 12 have it), or pass "
    "--no-sandbox to run students' code with all of your own rights."
)


class Mode(StrEnum):
    CONFINED = "confined"  # forked warm, inside the sandbox
    UNPRIVILEGED = (
        "unprivileged"  # by root, as a user of its own, and as far inside the sandbox as the host can
    )
    UNCONFINED = "unconfined"  # `--no-sandbox`: forked warm where the host can, else spawned
    SPAWNED = "spawned"  # a student's own `check`: a new interpreter, with no fork and no POSIX import


class Confinement(Struct, frozen=True):
    mode: Mode = Mode.CONFINED
    # Never readable, even where they lie inside a folder that Python needs.
    secrets: tuple[Path, ...] = ()


class ProcessOutput(NamedTuple):
    reply: bytes  # written to the wire
    output: bytes  # written to standard output or standard error
    ended: bool  # the process is gone, or has closed the wire


class Usage(NamedTuple):
    """Of the whole process tree, as seen from outside."""

    cpu_seconds: float  # since it started, ended children included
    runnable: bool  # some thread runs or waits for a core; if none does, the wall clock counts
    exceeded: str | None  # the field of `Limits` that was passed: memory_mb, processes or disk_mb
    memory: int = 0  # the most bytes that one process has held


class Process(Protocol):
    """Starts in a scratch folder of its own, with nothing on its standard input."""

    def send(self, data: bytes) -> None:
        """Never blocks or raises: what does not fit is written while `receive` waits."""

    def receive(self, timeout: float) -> ProcessOutput:
        """Wait for a bounded amount of news. Output written before a reply arrives no later than it."""

    def usage(self) -> Usage:
        """Cheap enough to ask twenty times a second, and still answers once the process has ended."""

    def close(self) -> None:
        """End the whole tree and delete its scratch folder. May be called twice.

        Like `usage`, raises `HostError` if the disk is full, since that may be why the code failed.
        """


class FrozenFork(Protocol):
    """A copy of a process that waits, as it was when it was made. Forks of one process share its files."""

    def thaw(self) -> Process | None:
        """A new process that goes on from there. None if the fork is gone, or its files have changed."""

    def close(self) -> None: ...


@runtime_checkable
class ForkingProcess(Protocol):
    """A `Process` that can leave frozen forks of itself, by `sandbox.freezing`."""

    def adopt(self, pid: int, *, no_new_files: bool) -> FrozenFork | None:
        """Take charge of the fork that the process says it has just made. None if it cannot serve."""

    def is_as_measured(self) -> bool:
        """Whether it has run too little since the last `usage` to have passed a limit. Quicker than that."""

    def was_dropped(self) -> bool:
        """Whether it was ended while it waited, for something that another fork did."""


class Launcher(Protocol):
    """Starts processes that run an entry module, which has two functions.

    `warm(modules)` imports what later processes will need, and `serve(reader, writer)` is the process's
    whole life, given the wire's two file descriptors.
    """

    def start(self, limits: Limits, warm: Sequence[str] = (), data: SharedData | None = None) -> Process:
        """Several may be alive at once. Raises `HostError` if the process cannot be confined."""

    def close(self) -> None: ...
