"""`course.toml`: how the assignments of a term add up."""

from typing import Annotated

from msgspec import Meta, Struct

COURSE_FILE = "course.toml"

Days = Annotated[int, Meta(ge=0, le=100)]


class Rules(Struct, frozen=True, forbid_unknown_fields=True):
    weights: dict[str, Annotated[float, Meta(ge=0, le=1_000_000)]] = {}  # with none, the points are added
    drop_lowest: Annotated[int, Meta(ge=0, le=100)] = 0
    never_drop: tuple[str, ...] = ()
    slip_days: Days = 0  # for each student, over the whole term
    slip_days_per_assignment: Days | None = None
    roster: str = ""  # a path from the file's folder
