"""What the judge and its warm processes tell each other. All of it passes before any student code runs."""

from msgspec import Struct

from autograder.limits import Limits
from autograder.sandbox.process import Mode

LONGEST = 2**16
# A confined process sends this first, with the descriptor on which the kernel will ask the judge.
GATE = b"gate"


class Setup(Struct):
    """On the first warm process's standard input."""

    entry: str
    mode: Mode
    secrets: list[bytes]
    home: bytes


class Start(Struct, tag=True):
    """Comes with the descriptors for requests, replies, output and the answer, in that order."""

    scratch: str
    limits: Limits
    data: tuple[bytes, str] | None  # the fields of `SharedData`


class Branch(Struct, tag=True):
    """Asks for another warm process, with more modules. Comes with the descriptor for that one's orders."""

    modules: tuple[str, ...]


class End(Struct, tag=True):
    scratch: str


class Started(Struct, tag=True):
    pid: int
    user: int | None  # if it has one of its own
    warm_memory: int
    data_size: int  # what the links to the data count for in the scratch folder


class Failed(Struct, tag=True):
    reason: str
