"""A plain folder, where each script, notebook, archive or subfolder is one student."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from autograder.intake.files import CODE, File, by_top_level, inside
from autograder.intake.found import Delivery, Download, FoundStudent, Student
from autograder.intake.unpacking import SetAside

FORMAT = "folder"


class _TopLevelItem(NamedTuple):
    stem: str
    name: str
    files: list[File]


def read_folder(files: Iterable[File]) -> Download:
    set_aside = []
    by_stem = defaultdict(list)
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
        else:
            set_aside.append(SetAside(name, first.refusal or "not a .py, .ipynb or .zip file, nor a folder"))
    students = (_student(item, namesakes) for namesakes in by_stem.values() for item in namesakes)
    return Download(FORMAT, tuple(students), tuple(set_aside))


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
