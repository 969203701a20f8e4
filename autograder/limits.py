"""What student code may use: the `[limits]` table of `assignment.toml`."""

from typing import Annotated

from msgspec import Meta, Struct

Seconds = Annotated[float, Meta(gt=0, le=86_400)]
Count = Annotated[int, Meta(gt=0, le=1_000_000)]

MEGABYTE = 2**20


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    """Each holds for the student's whole process tree."""

    call_seconds: Seconds = 5  # CPU time of one call
    question_seconds: Seconds = 120  # CPU time of all the calls of one question
    load_seconds: Seconds = 10  # CPU time of one top-level statement
    wall_seconds: Seconds = 30  # time that one call or statement may spend asleep or blocked
    memory_mb: Count = 1024
    processes: Count = 64  # threads count too
    disk_mb: Count = 256
    output_mb: Count = 8  # printed by one call or statement
