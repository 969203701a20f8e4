"""Finds the tables in the output folder by their names, as staff really name them."""

import re
from hashlib import sha256
from pathlib import Path

from autograder.errors import InputError
from autograder.gradebook.records import EXTENSIONS, MARKS

_WORDS = {MARKS: r"^mark$|(?<![a-z])marks(?![a-z])", EXTENSIONS: r"(?<![a-z])extensions?(?![a-z])"}
_TEXT = (".csv", ".tsv", ".txt")
_WORKBOOKS = (".xlsx", ".xls", ".xlsm", ".ods", ".numbers")


def find_sheets(out: Path, usual_name: str) -> list[Path]:
    """For `MARKS`, also Marks.csv, marks-priya.csv and the like."""
    named = [
        path
        for path in sorted(out.iterdir())
        if not path.name.startswith((".", "~")) and re.search(_WORDS[usual_name], path.stem.casefold())
    ]
    sheets = [path for path in named if path.suffix.lower() in _TEXT and path.is_file()]
    for path in named:
        if path.suffix.lower() in _WORKBOOKS:
            saved = [sheet for sheet in sheets if sheet.stem.casefold() == path.stem.casefold()]
            # An hour's slack, as a spreadsheet may save the workbook again when it is closed.
            if not any(sheet.stat().st_mtime + 3600 >= path.stat().st_mtime for sheet in saved):
                raise InputError(
                    f"{path} is a workbook, which cannot be read. Save it as {path.stem}.csv (CSV UTF-8), "
                    "or move it out of the folder."
                )
    return sheets


def sheets_digest(out: Path) -> str:
    """Changes when any of the tables does. For the two usual names it is what format 1 stored."""
    usual = [out / MARKS, out / EXTENSIONS]
    others = [path for name in _WORDS for path in find_sheets(out, name) if path not in usual]
    return " ".join(
        sha256(path.read_bytes()).hexdigest() if path.is_file() else "-" for path in usual + others
    )
