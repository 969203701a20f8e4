"""The messages about calls. Those about loading are in `wire.loading`.

    judge to runner         runner to judge
    NewTest                 nothing
    Get, Invoke or Operate  any number of Callback, then Value, Linked, Raised or Refused;
                            Changed may precede Value
    Value or CallbackRaised, in answer to a Callback

An object that is not data crosses as a token: `(GLOBAL, name)`,
`(RUNNERS, number, description, class, hash)` or `(JUDGES, number, name, methods)`.
"""

from enum import StrEnum
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from autograder.wire.frames import Garbled

GLOBAL, RUNNERS, JUDGES = "global", "runner's", "judge's"
OUTPUTS = "_autograder_outputs"  # the name under which a submission has its `runner.outputs.Outputs`

_KINDS: dict[str, type["Message"]] = {}


class Message(Struct, array_like=True, tag=True):
    """Crosses the wire as a tuple of its class's name and its fields."""

    def __init_subclass__(cls) -> None:
        _KINDS[cls.__name__] = cls

    def flat(self) -> tuple[Any, ...]:
        return type(self).__name__, *msgspec.structs.astuple(self)


def from_judge(flat: tuple[Any, ...]) -> Message:
    return _KINDS[flat[0]](*flat[1:])


def from_runner(flat: Any) -> Message:
    """Check the types of an untrusted message. Raises `Garbled`."""
    try:
        return msgspec.convert(flat, _KINDS[flat[0]])
    except (LookupError, TypeError, ValueError, msgspec.ValidationError):
        raise Garbled from None


class WirePlace(NamedTuple):
    """A line of the student's code, as the runner reports it."""

    file: str
    line: int
    cell: int | None
    source: str


class NewTest(Message):
    """The runner may forget its objects and the judge's, except those of these numbers."""

    objects: list[int]
    callbacks: list[int]


class Get(Message):
    owner: Any  # None for a name of the submission's own
    name: str


class Operate(Message):
    name: str  # a key of `runner.operations.OPERATIONS`
    args: tuple[Any, ...]


class Invoke(Message):
    function: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    send_back: bool  # the arguments, if the call changes them


class Value(Message):
    value: Any


class Linked(Message):
    """A copy of an object's attribute or item, with the original, so that changes can be sent back."""

    value: Any
    original: Any


class Changed(Message):
    keys: list[int | str]  # positions and keywords
    arguments: Any  # None unless they were asked for
    arrays: dict[int, Any]  # those changed in place, by their position in `changes.arrays_in(arguments)`


class Raised(Message):
    ancestry: list[tuple[str, str]]  # the module and name of each class, the exception's own first
    text: str
    place: WirePlace | None
    errno: int | None


class Refusal(StrEnum):
    """Why a call has no result that a test could look at."""

    SIGNATURE = "signature"
    UNUSABLE = "unusable"
    FORBIDDEN = "forbidden"  # the text is the entry of `forbidden`


class Refused(Message):
    reason: Refusal
    text: str
    place: WirePlace | None


class Callback(Message):
    number: int  # of the judge's object
    method: str | None
    args: tuple[Any, ...]
    kwargs: dict[Any, Any]


class CallbackRaised(Message):
    builtin: str  # the name of the nearest built-in exception
    text: str
