"""Whom a row of a table is about."""

from autograder.errors import InputError
from autograder.gradebook.finder import StudentFinder
from autograder.gradebook.records import Scope
from autograder.intake.tables import Row, Table

# In the order of preference, where a table has several.
STUDENT = (
    *("student", "id", "student id", "sid", "student number", "username", "login", "netid", "email"),
    *("email address", "name", "student name", "full name", "group", "team"),
)


class RowOwners:
    def __init__(self, table: Table, finder: StudentFinder) -> None:
        self._table, self._finder = table, finder
        self.columns = table.columns(*STUDENT)

    def find(self, row: Row) -> tuple[list[str], Scope]:
        """By the first of the columns that is filled in."""
        typed = next(filter(None, (self._table.text(row, column) for column in self.columns)), "")
        if not typed:
            raise self._table.error(row, "this row names no student.")
        try:
            return self._finder.find(typed, or_everyone=True)
        except InputError as error:
            raise self._table.error(row, str(error)) from None


def place_of(table: Table, row: Row, here: Table) -> str:
    """A row's line, with its file if that is not the one that the message is about."""
    return f"line {row.line}" + f" of {table.path.name}" * (table is not here)
