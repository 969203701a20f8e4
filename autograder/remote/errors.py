"""Turns what a runner reports of an exception or a refusal into the judge's own terms."""

import builtins
import errno
from collections.abc import Collection
from functools import lru_cache
from typing import Any

import numpy as np
from msgspec.structs import replace

from autograder.limits import Limits
from autograder.remote.connection import Stop, over_limit
from autograder.results import Failure, Kind, Place
from autograder.text import printable
from autograder.wire.frames import Garbled
from autograder.wire.messages import Raised, Refusal, Refused, WirePlace

_ERRNO_LIMITS = {
    errno.ENOMEM: "memory_mb",
    errno.ENOSPC: "disk_mb",
    errno.EFBIG: "disk_mb",
    errno.EDQUOT: "disk_mb",
    errno.EAGAIN: "processes",
}


def clean(text: str) -> str:
    """The runner's text, fit to be stored."""
    return printable(text[:2000])


def to_place(place: WirePlace | None) -> Place | None:
    if place is None or max(abs(place.line), abs(place.cell or 0)) >= 2**31:
        return None
    return Place(clean(place.file), place.line, place.cell, clean(place.source))


def passed_limit(raised: Raised, limits: Limits) -> Failure | None:
    """The limit that the exception comes from, if any."""
    limit = _ERRNO_LIMITS.get(raised.errno or 0)
    if ("builtins", "MemoryError") in raised.ancestry:
        limit = "memory_mb"
    elif raised.text == "can't start new thread":
        limit = "processes"
    return replace(over_limit(limits, limit), place=to_place(raised.place)) if limit else None


def refusal(refused: Refused, called: str, forbidden: Collection[str]) -> Failure:
    text, place = clean(refused.text), to_place(refused.place)
    if refused.reason is Refusal.UNUSABLE:
        return Failure(Kind.UNUSABLE, f"The result {text}.", place=place)
    if refused.reason is Refusal.SIGNATURE:
        summary = f"{called} does not take the arguments that the handout gives it."
        return Failure(Kind.SIGNATURE, summary, text, place=place)
    if text not in forbidden:
        raise Garbled
    summary = f"This answer calls {text}, which the assignment forbids, so the question earns nothing."
    return Failure(Kind.FORBIDDEN, summary, place=place)


class StudentError(Exception):
    """Mixed into the class of an exception that student code raised."""

    text = ""
    place: Place | None = None

    def __str__(self) -> str:
        return self.text


_KNOWN: dict[tuple[str, str], type[Exception]] = {
    ("builtins", name): kind
    for name, kind in vars(builtins).items()
    if isinstance(kind, type) and issubclass(kind, Exception) and kind is not ExceptionGroup
} | {("numpy.linalg", "LinAlgError"): np.linalg.LinAlgError}


def rebuild_error(raised: Raised) -> StudentError:
    """An exception that `pytest.raises` takes for the student's: same name, same well-known ancestors."""
    ancestry, text, place = raised.ancestry, clean(raised.text), to_place(raised.place)
    if ("builtins", "Exception") not in ancestry:
        summary = "Your code tried to end the program, as exit() does. Return a value instead."
        raise Stop(Failure(Kind.CRASHED, summary, place=place))
    bases: tuple[Any, ...] = tuple(dict.fromkeys(_KNOWN[key] for key in ancestry if key in _KNOWN))
    kind = _error_class(ancestry[0][1], bases)
    error = kind.__new__(kind)
    error.args, error.text, error.place = (text,), text, place
    return error


@lru_cache(maxsize=256)
def _error_class(name: str, bases: tuple[type[Exception], ...]) -> type[StudentError]:
    name = name if name.isidentifier() and len(name) < 100 else "Exception"
    specific = tuple(base for base in bases if base is not Exception)
    try:
        return type(name, (*specific, StudentError), {"__str__": StudentError.__str__})
    except TypeError:  # no real class has such ancestors
        return type(name, (StudentError,), {})
