"""A plain folder, where each script, notebook, archive or subfolder is one student."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from autograder.intake.files import ARCHIVES, CODE, UNOPENED_ARCHIVES, File, by_top_level, inside
from autograder.intake.found import Delivery, Download, FoundStudent, Student
from autograder.intake.unpacking import SetAside
from autograder.submission.code import code_stem

FORMAT = "folder"

_CODE_IN_A_PAGE = re.compile(rb"jp-CodeCell|code_cell|input_area|\bdef\b[ <&]")


class _TopLevelItem(NamedTuple):
    stem: str
    name: str
    files: list[File]


def read_folder(files: Iterable[File]) -> Download:
    set_aside = []
    by_stem: dict[str, list[_TopLevelItem]] = defaultdict(list)
    oddly_named = []
    for name, members in by_top_level(files).items():
        first = members[0]
        if first.path == name and first.is_clutter:
            set_aside.append(SetAside(name, first.refusal))
        elif name.startswith("."):
            set_aside.append(SetAside(name, "hidden"))
        elif first.path != name:
            by_stem[name.casefold()].append(_TopLevelItem(name, name, members))
        elif name.lower().endswith((*CODE, ".zip")):
            stem = name.rpartition(".")[0]
            by_stem[stem.casefold()].append(_TopLevelItem(stem, name, members))
        elif _may_be_work(first):
            oddly_named.append(_TopLevelItem(_stem(name), name, members))
        else:
            set_aside.append(SetAside(name, first.refusal or "not a script, a notebook, a zip or a folder"))
    for item in oddly_named:
        # `ann.ipynb.json` beside `ann.ipynb` is Ann's too, and the judge chooses between them.
        namesakes = by_stem[item.stem.casefold()]
        owner = next((other for other in namesakes if other.stem == item.stem), None)
        if owner:
            owner.files.extend(item.files)
        else:
            namesakes.append(item)
    students = (_student(item, namesakes) for namesakes in by_stem.values() for item in namesakes)
    return Download(FORMAT, tuple(students), tuple(set_aside))


def _may_be_work(file: File) -> bool:
    """Also what cannot be graded, so that its student is flagged and not taken to have handed nothing in."""
    name = file.name.lower()
    if name.endswith((".html", ".htm")):
        return bool(_CODE_IN_A_PAGE.search(file.peek()))
    return name.endswith(ARCHIVES + UNOPENED_ARCHIVES) or file.holds_code()


def _stem(name: str) -> str:
    return re.sub(r"(?i)\.tar$", "", code_stem(name))


def _student(item: _TopLevelItem, namesakes: list[_TopLevelItem]) -> FoundStudent:
    alike = [other for other in namesakes[:5] if other is not item]
    key = item.name if any(other.stem == item.stem for other in alike) else item.stem
    found = FoundStudent(Student(key, ids=(item.stem,)), (Delivery(inside(item.files), item.name),))
    if not alike:
        return found
    return found.flagged(
        f"Has the same name as {' and '.join(other.name for other in alike)}. Each is graded apart: "
        "remove what should not count, and grade the folder again with --replace."
    )
