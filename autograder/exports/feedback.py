"""Packs students' feedback into the zip that an LMS hands out."""

import re
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import BinaryIO

import msgspec
from msgspec.structs import replace

from autograder.exports.rows import StudentRow, groups_of
from autograder.files import zip_tree
from autograder.gradebook.reading import read_results
from autograder.gradebook.records import Grade, Gradebook, Run
from autograder.intake import Student
from autograder.intake.lms import canvas, moodle
from autograder.intake.names import squashed
from autograder.reports.grade_text import feedback_text
from autograder.reports.pages import feedback_page
from autograder.results import Result


@dataclass
class FeedbackPlan:
    """Who gets feedback through the LMS. Students are given by key."""

    places: dict[str, str] = field(default_factory=dict)  # whose feedback goes to each path in the zip
    reached: list[str] = field(default_factory=list)
    no_place: list[str] = field(default_factory=list)  # the LMS has no file of theirs to attach it to
    private: list[str] = field(default_factory=list)  # it differs from a partner's, who would get it too


def plan_feedback(rows: Sequence[StudentRow], lms: str) -> FeedbackPlan:
    plan = FeedbackPlan()
    places = {id(row): _place(row, lms) for row in rows}
    for row, group in zip(rows, groups_of(rows, lms), strict=True):
        if not row.grade or not row.is_final:
            continue
        key, place = row.grade.student.key, places[id(row)]
        # Canvas and Moodle hand a file for a group's work to every member.
        is_shared = lms == canvas.LMS or (lms == moodle.LMS and _team_folder(row) is not None)
        readers = group if is_shared else [row]
        if not any(places[id(reader)] for reader in readers):
            plan.no_place.append(key)
        elif any(not r.is_final or _personal(r.grade) != _personal(row.grade) for r in readers):
            plan.private.append(key)
        else:
            plan.reached.append(key)
            if place:
                plan.places.setdefault(place, key)
    return plan


def write_feedback(file: BinaryIO, out: Path, book: Gradebook, places: Mapping[str, str]) -> None:
    by_key = {key: place for place, key in places.items()}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for grade, result in read_results(out, book):
            if place := by_key.get(grade.student.key):
                archive.writestr(place, _content(place, book.run, grade, result))


def _place(row: StudentRow, lms: str) -> str:
    if not row.grade:
        return ""
    student = row.grade.student
    source = canvas.LMS if student.return_path.startswith("anon_") else student.account.partition(":")[0]
    if source != lms:
        return ""
    if lms == moodle.LMS and (team := _team_folder(row)) is not None:
        return team.return_path
    if lms == moodle.LMS and row.person and row.person.group:
        # Moodle may read the number as a group's id, so it has to be one that Moodle put on their own work.
        own = (folder for folder in _moodle_folders(row.grade) if folder.account == student.account)
        return next((folder.return_path for folder in own), "")
    return student.return_path


def _team_folder(row: StudentRow) -> Student | None:
    """The folder of a Moodle download that is named for the student's group."""
    if not (row.grade and row.person and row.person.group):
        return None
    names = {squashed(row.person.group), squashed(moodle.folder_name(row.person.group))}
    return next((folder for folder in _moodle_folders(row.grade) if squashed(folder.name) in names), None)


def _moodle_folders(grade: Grade) -> list[Student]:
    attempts = [*(attempt.upload for attempt in reversed(grade.attempts)), *grade.replaced]
    return [owner for attempt in attempts if (owner := moodle.owner_of(attempt.source))]


def _personal(grade: Grade | None) -> object:
    """All that can differ between the feedback of two members of a group, but their names."""
    if grade is None:
        return None
    marks = [(mark.question, mark.points, mark.change, mark.comment, mark.items) for mark in grade.marks]
    notes = () if grade.student.group else grade.notes  # a group's page leaves out each member's slip days
    return grade.total, grade.points, grade.due, notes, marks, grade.attempt and grade.attempt.digest


def _content(place: str, run: Run, grade: Grade, result: Result) -> bytes:
    """Canvas gives feedback the name of the file that it answers, so it must open as that kind of file."""
    if group := grade.student.group:
        grade = replace(grade, student=Student(group, group=group), notes=())
    match PurePosixPath(place).suffix:
        case ".py" | ".txt":
            return _as_script(feedback_text(run, grade, result))
        case ".ipynb" | ".json":
            return _as_notebook(feedback_text(run, grade, result))
        case ".zip":
            return zip_tree({"feedback.html": feedback_page(run, grade, result)})
    return feedback_page(run, grade, result)


def _as_script(text: str) -> bytes:
    return "".join(f"# {line}".rstrip() + "\n" for line in text.splitlines()).encode()


def _as_notebook(text: str) -> bytes:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    cell = {"cell_type": "markdown", "metadata": {}, "source": f"{fence}text\n{text}{fence}"}
    return msgspec.json.encode({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]})
