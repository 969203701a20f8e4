"""Reads a class list: a roster made by hand, or an LMS's own export of its gradebook."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from autograder.errors import InputError
from autograder.intake.lms import blackboard, brightspace, canvas, moodle
from autograder.intake.names import plain_id, plain_name, unpadded_id, words
from autograder.intake.tables import Row, Table, heading, read_table
from autograder.intake.worksheet import WorksheetRow, modified_columns, read_rows

USERNAMES = ("Username", "Benutzername", "Gebruikersnaam", "Nombre de usuario", "Nom d'utilisateur")
FIRST_NAMES = ("First Name", "First", "Given Name", "Forename", "Vorname", "Voornaam", "Prénom", "Nombre")
LAST_NAMES = ("Last Name", "Last", "Surname", "Family Name", "Nachname", "Achternaam", "Nom", "Apellidos")
NAMES = ("Name", "Full Name", "Student Name", "Vollständiger Name", "Nom complet", "Nombre completo")
# In the order of preference for the key of a student who handed nothing in.
_IDS = (
    *("Student", "ID", *USERNAMES, "Email", "Login", "SIS Login ID", "Login ID", "NetID", "User", "User ID"),
    *("GitHub Username", "GitHub", "Student Repository Name", "Repository"),
    *("Student ID", "Student Number", "Student No", "SID", "ID Number", "Matrikelnummer", "SIS User ID"),
    *("OrgDefinedId", "Email Address", "E-Mail-Adresse", "Mail", "Student Email", "Roster Identifier"),
    *("Identifier", "Identifiant", "Identificador"),
)
_GROUPS = ("Group", "Team", "Group Name", "Team Name", "Gruppe")
_DEFAULT_GROUP = {"defaultgroup", "standardgruppe"}  # where Moodle puts those who are in none
_NO_MOODLE_GROUP = {"notamemberofanygroup", "memberofmorethanonegroup"}
_NO_GROUP = {"", "none", "na", "nogroup", "tbd", "unassigned", "solo", "individual"}
_SUMMARY_ROWS = {"total", "totals", "average", "mean", "median", "count"}
_ACCOUNTS = {f"{lms} ID": lms for lms in (canvas.LMS, brightspace.LMS)}


@dataclass(frozen=True)
class Enrolment:
    """One student's row of a roster."""

    row: Row
    name: str
    ids: tuple[str, ...]  # logins, student numbers and emails: those that hold beyond one LMS
    account: str  # as `Student.account`
    group: str
    headed_ids: tuple[tuple[str, str], ...]  # each id, the LMS's own too, with its column's heading
    work: WorksheetRow | None = None  # from a Moodle worksheet


@dataclass(frozen=True)
class Roster:
    table: Table
    lms: str  # "" unless the table is an LMS's export
    people: tuple[Enrolment, ...]

    @cached_property
    def has_teams(self) -> bool:
        """Moodle's worksheet names groups only for an assignment that teams hand in."""
        return self.lms == moodle.LMS and any(person.group for person in self.people)

    def as_utf8(self) -> bytes:
        return self.table.content.encode()

    def remembered(self) -> "Roster":
        """For use with a later download, whose files the dates and states of this one do not describe."""
        return replace(self, people=tuple(replace(person, work=None) for person in self.people))


def read_roster(path: Path, encoding: str = "") -> Roster:
    table = read_table(path, (*_IDS, *NAMES, *LAST_NAMES), encoding=encoding)
    lms = _exporter(table)
    own = {canvas.LMS: table.columns("ID"), moodle.LMS: [first_column(table)]}.get(lms, [])
    accounts = {column: system for name, system in _ACCOUNTS.items() for column in table.columns(name)}
    # Last, so that it wins: the upload goes by it.
    accounts |= dict.fromkeys(table.columns(*USERNAMES) if lms == blackboard.LMS else own, lms)
    ids = [column for column in table.columns(*_IDS) if column not in own]
    names = _name_columns(table, lms)
    if lms:  # Canvas heads its names "Student"
        ids = [column for column in ids if column not in names]
    group = table.column(*_GROUPS)
    no_group = _NO_MOODLE_GROUP if lms == moodle.LMS else _NO_GROUP
    people = [_person(table, row, names, ids, accounts, group) for row in table.rows]
    people = [person for person in people if _is_student(person, lms)]
    people = [replace(person, group="") if heading(person.group) in no_group else person for person in people]
    if lms == moodle.LMS:
        rows = read_rows(table, [person.row for person in people])
        people = [replace(person, work=row) for person, row in zip(people, rows, strict=True)]
    if not people:
        raise InputError(f"{path} lists no students.")
    return Roster(table, lms, _without_repeats(table, people))


def is_default_group(group: str) -> bool:
    return heading(group) in _DEFAULT_GROUP


def _exporter(table: Table) -> str:
    header = [cell.strip() for cell in table.header]
    if table.columns("End-of-Line Indicator") or any("points grade <" in cell.lower() for cell in header):
        return brightspace.LMS
    if table.columns(*USERNAMES) and any(re.search(r"\|\d+$", cell) for cell in header):
        return blackboard.LMS
    if all(map(table.columns, ("Username", "Last Access", "Availability"))):  # also if it has no grades
        return blackboard.LMS
    if table.columns("ID") and table.columns("Section") and table.columns("Student", "LastName"):
        # A roster made by hand may have those three, with student numbers for ids.
        has_assignments = any(re.search(r" \(\d+\)$", cell) for cell in header)
        if has_assignments or table.columns("SIS User ID", "SIS Login ID"):
            return canvas.LMS
    first = first_column(table)
    identifiers = [re.fullmatch(r"\D+\d+", table.text(row, first)) for row in table.rows]
    if modified_columns(table) and 2 * sum(map(bool, identifiers)) >= len(identifiers):
        return moodle.LMS
    return ""


def first_column(table: Table) -> int:
    return next(
        iter(table.columns("Identifier") or [c for c, cell in enumerate(table.header) if cell.strip()])
    )


def _name_columns(table: Table, lms: str) -> list[int]:
    first, whole, last = (table.column(*names) for names in (FIRST_NAMES, NAMES, LAST_NAMES))
    # Beside a surname alone, "Name" may be the given name.
    found = [first, last] if first is not None and last is not None else [first, whole, last]
    if columns := [column for column in found if column is not None]:
        return columns[::-1] if lms == canvas.LMS else columns
    if lms == moodle.LMS:  # in a language that is not listed; blind marking leaves the names out
        after = first_column(table) + 1
        return (
            [after]
            if after not in table.columns("Status", *_GROUPS, *_IDS) and after < len(table.header)
            else []
        )
    # "Student" heads names in some files, and logins in others.
    columns = table.columns("Student")[:1]
    return [at for at in columns if lms or any(" " in table.text(row, at) for row in table.rows)]


def _name(parts: list[str]) -> str:
    """A whole name, where there is one, serves for the parts that it holds."""
    longest = max(parts, key=len, default="")
    is_whole = " " in longest and all(set(words(part)) <= set(words(longest)) for part in parts)
    return longest if is_whole else " ".join(filter(None, parts))


def _person(
    table: Table, row: Row, names: list[int], ids: list[int], accounts: dict[int, str], group: int | None
) -> Enrolment:
    account = ""
    for column, lms in accounts.items():
        text = table.text(row, column)
        if lms != blackboard.LMS:  # the others' are numbers, and Moodle's follow a word
            text = unpadded_id(re.sub(r"^\D*", "", text))
        if text:
            account = f"{lms}:{text}"
    texts = {column: table.text(row, column).removeprefix("#") for column in sorted({*ids, *accounts})}
    texts = {column: text for column, text in texts.items() if heading(text) not in ("", "na")}
    return Enrolment(
        row,
        _name([table.text(row, column) for column in names]),
        tuple(dict.fromkeys(texts[column] for column in ids if column in texts)),
        account,
        table.text(row, group),
        tuple((table.header[column].strip(), text) for column, text in texts.items()),
    )


def _is_student(person: Enrolment, lms: str) -> bool:
    if lms == canvas.LMS:  # its first rows describe the assignments, and its last is the Student View's
        return bool(person.account) and plain_name(person.name) != "student test"
    said = {heading(text) for text in (person.name, *person.ids, person.account.partition(":")[2]) if text}
    return any(said) and not (len(said) == 1 and said < _SUMMARY_ROWS)


def _without_repeats(table: Table, people: list[Enrolment]) -> tuple[Enrolment, ...]:
    """A student in two sections is listed twice. Namesakes with no ids cannot be told from that, and stay."""
    kept: dict[object, Enrolment] = {}
    for person in people:
        ids = tuple(plain_id(text) for text in person.ids if text != person.name or " " not in text)
        same = (plain_name(person.name), person.account, ids) if ids or person.account else person.row.line
        first = kept.setdefault(same, person)
        if _plain_group(first) != _plain_group(person):
            raise table.error(person.row, f"the student of line {first.row.line} is here in another group.")
    spellings: dict[str, str] = {}  # "Team 1" and "team 1" are one group
    return tuple(replace(p, group=spellings.setdefault(_plain_group(p), p.group)) for p in kept.values())


def _plain_group(person: Enrolment) -> str:
    """Other punctuation stays, as 1.1 and 11 are two groups."""
    return " ".join(unicodedata.normalize("NFKC", person.group).casefold().rstrip(".").split())
