"""Reads what Moodle's grading worksheet says of each student's work: its state, its date and its due date."""

import re
from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta, tzinfo
from typing import Literal

from msgspec import Struct

from autograder.intake import values
from autograder.intake.clock import Clock, Span
from autograder.intake.tables import Row, Table

State = Literal["submitted", "draft", "reopened", "nothing", ""]

_STATES: dict[str, State] = {
    "submitted": "submitted",
    "draft": "draft",
    "reopened": "reopened",
    "no submission": "nothing",
}
_SECONDS = {"year": 365 * 86_400, "day": 86_400, "hour": 3_600, "min": 60, "sec": 1}
_AMOUNT = rf"(\d{{1,3}}) ({'|'.join(_SECONDS)})s? "
_LATE = re.compile(rf"(?i)\b{_AMOUNT}(?:{_AMOUNT})?late\b")
_EXTENSION = re.compile(r"(?i)extension granted until:? (.{1,80}?)(?: - |$)")
_SUBMITTED, _GRADED = "Last modified (submission)", "Last modified (grade)"


class WorksheetRow(Struct, frozen=True):
    """One student's row. Its times are naive, to be placed by `clock`. This is stored as JSON."""

    state: State = ""  # empty if the worksheet is not in English
    modified: datetime | None = None  # of a reopened attempt, this is when staff reopened it
    due: datetime | None = None  # the Due date column, which is there only if somebody has an override
    extension: datetime | None = None
    clock: Clock = Clock()

    def own_due(self, deadline: datetime | None, zone: tzinfo | None = None) -> datetime | None:
        """The student's due date by an extension or an override, or None if the policy's holds for them."""
        usual = self.clock.class_due(deadline)
        shown = self.extension or self.due
        if shown is None or (not self.extension and usual and shown == usual[0]):
            return None
        own, _ = self.clock.place(shown, deadline, zone)
        is_extra_time = bool(self.extension or (usual and shown > usual[0]))
        # The policy may since have given the whole class still more.
        return None if deadline and is_extra_time and own < deadline else own


def modified_columns(table: Table) -> list[int]:
    """The two "Last modified" columns. In any language they begin alike, and go on in brackets."""
    if english := table.columns(_GRADED):
        return table.columns(_SUBMITTED) + english
    starts = [cell.partition("(")[0] if "(" in cell else "" for cell in table.header]
    counts = Counter(starts)
    return [column for column, start in enumerate(starts) if start and counts[start] == 2]


def is_in_english(table: Table) -> bool:
    return bool(table.columns(_GRADED))


def read_rows(table: Table, rows: list[Row]) -> list[WorksheetRow]:
    if not is_in_english(table):
        return [WorksheetRow(modified=_foreign_time(table, row)) for row in rows]
    status, due, modified = map(table.column, ("Status", "Due date", _SUBMITTED))
    statuses = [" ".join(table.text(row, status).split()) for row in rows]
    times = [_time(table, row, modified) for row in rows]
    dues = [_time(table, row, due) for row in rows]
    clock = Clock(
        tuple((due, due) for due, _ in Counter(sorted(filter(None, dues))).most_common())
        or _due_by_lateness(statuses, times)
    )
    return [
        WorksheetRow(_state(status), time, due, _extension(table, row, status), clock)
        for row, status, time, due in zip(rows, statuses, times, dues, strict=True)
    ]


def _state(status: str) -> State:
    return next((state for start, state in _STATES.items() if status.lower().startswith(start)), "")


def _time(table: Table, row: Row, column: int | None) -> datetime | None:
    if not any(map(str.isdigit, table.text(row, column))):  # Moodle writes a dash
        return None
    moment = table.moment(row, column)
    if not isinstance(moment, datetime):
        raise table.error(row, f"{table.text(row, column)!r} has no time of day. Download it again.")
    return moment


def _foreign_time(table: Table, row: Row) -> datetime | None:
    """Only a date in digits can be read in every language."""
    columns = modified_columns(table)
    with suppress(ValueError):
        if len(columns) == 2 and isinstance(moment := values.moment(table.text(row, columns[0])), datetime):
            return moment
    return None


def _extension(table: Table, row: Row, status: str) -> datetime | None:
    if not (found := _EXTENSION.search(status)):
        return None
    with suppress(ValueError):
        if isinstance(moment := values.moment(found[1]), datetime):
            return moment
    raise table.error(row, f"the extension's date, {found[1]!r}, cannot be read. Download it again.")


def _due_by_lateness(statuses: list[str], times: list[datetime | None]) -> tuple[Span, ...]:
    """Work of 15:00 that is "15 hours 1 min late" was due at 23:59. Each late row narrows this down."""
    spans = []
    for status, time in zip(statuses, times, strict=True):
        if time and (late := _LATE.search(status.lower())) and not _EXTENSION.search(status):
            seconds = int(late[1]) * _SECONDS[late[2]] + (int(late[3]) * _SECONDS[late[4]] if late[3] else 0)
            # Moodle gives the largest unit and the one below it, and cuts the rest off, as it does seconds.
            cut = max((size for size in _SECONDS.values() if size < _SECONDS[late[2]]), default=1)
            latest = time - timedelta(seconds=seconds)
            spans.append((latest - timedelta(seconds=cut - 1), latest + timedelta(seconds=59)))
    if not spans:
        return ()
    earliest, latest = max(span[0] for span in spans), min(span[1] for span in spans)
    return ((earliest, latest),) if earliest <= latest else ()
