"""Turns what a runner reports of an exception or a refusal into the judge's own terms."""

import errno
from collections.abc import Collection
from functools import lru_cache

from msgspec.structs import replace

from autograder.limits import Limits
from autograder.remote.connection import Stop, over_limit
from autograder.results import Failure, Kind, Place
from autograder.text import printable
from autograder.wire.classes import loaded_class, subclass_of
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
    summary = f"This answer uses {text}, which the assignment forbids, so the question earns nothing."
    return Failure(Kind.FORBIDDEN, summary, place=place)


class StudentError(Exception):
    """Mixed into the class of an exception that student code raised."""

    text = ""
    place: Place | None = None

    def __str__(self) -> str:
        return self.text


def rebuild_error(raised: Raised) -> StudentError:
    """An exception that `pytest.raises` takes for the student's: the same name and known ancestors."""
    ancestry, text, place = raised.ancestry, clean(raised.text), to_place(raised.place)
    if ("builtins", "Exception") not in ancestry:
        summary = "Your code tried to end the program, as exit() does. Return a value instead."
        raise Stop(Failure(Kind.CRASHED, summary, place=place))
    known = [loaded_class(*key) for key in ancestry[:30]]
    bases = tuple(kind for kind in known if kind and _can_stand_for_error(kind))
    kind = _error_class(tuple(name[:100] for _, name in ancestry[:30]), bases)
    error = kind.__new__(kind)
    error.args, error.text, error.place = (text,), text, place
    return error


def _can_stand_for_error(kind: type) -> bool:
    """A library's own, such as `NotFittedError`, can unless it controls how it is made or read."""
    own = [one for one in kind.__mro__ if one.__module__ != "builtins"]
    is_plain = all(vars(one).keys().isdisjoint(("__new__", "__getattr__", "__setattr__")) for one in own)
    return is_plain and issubclass(kind, Exception) and not issubclass(kind, ExceptionGroup)


@lru_cache(maxsize=256)
def _error_class(names: tuple[str, ...], bases: tuple[type, ...]) -> type[StudentError]:
    parent = subclass_of(names[0], bases or (Exception,))
    members = {"__str__": StudentError.__str__, "ancestor_names": names}
    try:
        return type(parent.__name__, (parent, StudentError), members)
    except TypeError:  # no real class has such ancestors
        return type(parent.__name__, (StudentError,), members)
