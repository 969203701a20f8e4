"""Moodle: `Ines Okafor_5512_assignsubmission_file/hw1.py`, whose number holds for this assignment alone.

A team's folder has the group's name and the group's id, which may equal some participant's number.
"""

import html
import re
from collections import defaultdict

from autograder.intake.found import Delivery, FoundStudent, Student
from autograder.intake.lms.deliveries import Recognised, TopLevel, assemble, renamed

LMS = "Moodle"

_NAME = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<plugin>[a-z0-9]+)(?:_(?P<file>.*))?")


def key(name: str, participant: str) -> str:
    return f"{name.replace('_', ' ')}_{participant}"


def owner_of(name: str) -> Student | None:
    """The student or the team that a file or folder of a download is named for."""
    match = _NAME.fullmatch(name)
    return _student(match["name"], match["id"]) if match else None


def folder_name(group: str) -> str:
    """A group's name as a download spells it: `R&D: "Lab" 3/4` becomes `Ramp;D Lab 34`."""
    escaped = html.escape(html.unescape(group), quote=False).replace("_", " ")
    return " ".join(re.sub(r"""[&<>"`|':\\/]""", "", escaped).split())


def read(top: TopLevel) -> Recognised | None:
    found = {name: match for name in top if (match := _NAME.fullmatch(name))}
    by_owner = defaultdict(list)
    for match in found.values():
        by_owner[match["name"], match["id"]].append(match)
    students = []
    for (name, number), matches in by_owner.items():
        files = [file for match in matches for file in renamed(top[match.string], match["file"] or "")]
        students.append(FoundStudent(_student(name, number), (Delivery(files, matches[0].string),)))
    return (assemble(LMS, students), found) if found else None


def _student(name: str, number: str | None) -> Student:
    if number is None:  # the default team, to which Moodle cannot hand out feedback
        return Student(name, name)
    # Moodle reads a feedback zip's number as it wrote the download's: a participant's, or a group's.
    return_path = f"student_{number}_assignsubmission_file_/feedback.html"
    return Student(key(name, number), name, (number,), account=f"{LMS}:{number}", return_path=return_path)
