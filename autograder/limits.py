"""What student code may use: the `[limits]` table of `assignment.toml`."""

from collections.abc import Mapping
from math import ceil
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import astuple, replace

Seconds = Annotated[float, Meta(gt=0, le=86_400)]
Count = Annotated[int, Meta(gt=0, le=1_000_000)]

MEGABYTE = 2**20


class Needs(Struct):
    """The most that some code was seen to use. `a | b` takes the larger of each."""

    call_seconds: float = 0
    test_seconds: float = 0
    statement_seconds: float = 0
    memory_mb: float = 0

    def __or__(self, other: "Needs") -> "Needs":
        return Needs(*map(max, astuple(self), astuple(other)))


class Limits(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Each holds for the student's whole process tree."""

    call_seconds: Seconds = 30  # CPU time of one call
    question_seconds: Seconds = 180  # CPU time of all the calls of one question
    load_seconds: Seconds = 120  # CPU time of one top-level statement
    # What a statement gets until points are known to depend on it, and a call once two others have hung.
    first_try_seconds: Seconds = 10
    wall_seconds: Seconds = 30  # time that one call or statement may spend asleep or blocked
    memory_mb: Count = 1024
    processes: Count = 64  # threads count too
    disk_mb: Count = 512
    output_mb: Count | None = None  # printed by one call or statement. With None, any surplus is dropped

    def fitted(self, reference: Needs) -> "Limits":
        """Raise the limits that were left at their defaults, to suit what the reference solution needs."""
        # Loops in Python can take a hundred times as long as the reference's arrays, and still be right.
        call = max(10 * reference.call_seconds, min(100 * reference.call_seconds, 120))
        slowest = max(reference.call_seconds, reference.statement_seconds)
        return self.with_defaults_raised(
            call_seconds=_round_up(call, 30),
            question_seconds=_round_up(max(4 * call, 20 * reference.test_seconds), 60),
            load_seconds=_round_up(10 * reference.statement_seconds, 60),
            first_try_seconds=_round_up(3 * slowest, 10),
            memory_mb=_round_up(3 * reference.memory_mb, 512),
        )

    def with_room_for(self, files: Mapping[str, bytes]) -> "Limits":
        """What we send to a runner is not held against it. In transit, a file is in memory three times."""
        size = sum(map(len, files.values())) // MEGABYTE
        return replace(self, disk_mb=self.disk_mb + size, memory_mb=self.memory_mb + 3 * size)

    def with_defaults_raised(self, **at_least: Any) -> "Limits":
        """A limit that the instructor has changed stays as it is."""
        unset = [name for name in at_least if getattr(self, name) == getattr(_DEFAULTS, name)]
        return replace(self, **{name: max(getattr(self, name), at_least[name]) for name in unset})


_DEFAULTS = Limits()


def _round_up(amount: float, step: int) -> int:
    """In coarse steps, so that two timings of one reference seldom give different limits."""
    return ceil(amount / step) * step
