"""Downloads from a live Moodle, graded as `error_metrics` with 10% off a day, and exported again."""

import csv
import shutil
import zipfile
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from support import ROOT, read_grades

from autograder.errors import InputError
from autograder.exports.grades import Options
from autograder.exports.upload import export
from autograder.gradebook.decisions import set_terms
from autograder.gradebook.facts import TERM, Terms
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.store import open_store
from autograder.grading.gradable import open_gradable
from autograder.grading.run import grade_class

SAMPLES = Path(__file__).parent / "moodle"
POLICY = '\n[policy]\ndue = 2026-12-10 23:59:00\ntime_zone = "America/Chicago"\nlate_percent_per_day = 10\n'

# By participant number. Liam (1) is two days late, Eve (9) is within an extension, and Omar (10) within his
# own due date. Dara (4) left a draft, Rita's (3) attempt was reopened, and Nora (11) handed nothing in.
TOTALS = {8: "50", 5: "40", 7: "50", 6: "30", 2: "50", 1: "40", 9: "50", 10: "50"}

# Each team's id, its grade out of 100, and its members' numbers in teams/ and in teams-anonymous/.
TEAMS = {
    "Team Owl": (35, "100", (34, 35), (52, 48)),
    "Équipe_2": (36, "80", (40, 41), (50, 45)),
    'R&D: "Lab" 3/4': (37, "60", (42, 37), (53, 49)),
    "Late team": (39, "90", (44, 38), (46, 51)),
    "Default group": (None, "100", (39,), (47,)),
}


class SharedGrader:
    """The real grader, asked once about each set of files however many runs hold it."""

    def __init__(self, grader):
        self.questions, self._grader, self._results = grader.questions, grader, {}

    def grade(self, jobs):
        for digest, job in jobs:
            if digest not in self._results:
                self._results.update(self._grader.grade([(digest, job)]))
            yield digest, self._results[digest]


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    course = tmp_path_factory.mktemp("course")
    for folder in ("assignments", "reference"):
        shutil.copytree(ROOT / folder / "error_metrics", course / folder / "error_metrics")
    assignment = course / "assignments" / "error_metrics"
    with (assignment / "assignment.toml").open("a") as config:
        config.write(POLICY)
    real = open_gradable(assignment, jobs=1)
    with ExitStack() as stack:
        grader = cache(lambda: SharedGrader(stack.enter_context(real.open_grader())))
        gradable = replace(real, open_grader=lambda: nullcontext(grader()))

        def grade(out, kind, download, worksheet="worksheet.csv"):
            grade_class(
                gradable, SAMPLES / kind / download, out, roster=worksheet and SAMPLES / kind / worksheet
            )
            return worksheet and {int(key.rpartition("_")[2]): row for key, row in read_grades(out).items()}

        yield grade


def upload(out, worksheet, **options):
    """What `export` says, the grades by participant, and the feedback pages by the number in their path."""
    said = "\n".join(export(out, SAMPLES / worksheet, Options(**options)))
    with (out / "upload" / "moodle-grades.csv").open(encoding="utf-8", newline="") as file:
        grades = {int(row["Identifier"].split()[1]): row["Grade"] for row in csv.DictReader(file)}
    with zipfile.ZipFile(out / "upload" / "moodle-feedback.zip") as archive:
        pages = {int(name.split("_")[1]): archive.read(name).decode() for name in archive.namelist()}
    return said, grades, pages


@pytest.mark.parametrize(
    ("download", "worksheet"),
    [
        ("folders.zip", "worksheet.csv"),
        ("flat.zip", "worksheet-after-import.csv"),
        ("folders.zip", "worksheet-ta-in-london.csv"),
    ],
)
def test_individuals(grade, tmp_path, download, worksheet):
    rows = grade(tmp_path, "individual", download, worksheet)
    assert {number: rows[number]["total"] for number in TOTALS} == TOTALS
    assert "draft" in rows[4]["notes"].lower()
    assert "reopened" in rows[3]["notes"].lower()
    assert rows[3]["total"] == rows[11]["total"] == ""
    said, grades, pages = upload(tmp_path, "individual/worksheet.csv", missing_zero=True)
    assert grades == TOTALS | {11: "0"}
    assert pages.keys() == TOTALS.keys()
    assert "Liam Late" in pages[1]
    assert "Dara Draft" in said
    assert "Rita Reopened" in said


def test_a_locked_grade_is_left_alone(grade, tmp_path):
    grade(tmp_path, "individual", "folders.zip")
    said, grades, _ = upload(tmp_path, "individual/worksheet-one-overridden.csv")
    assert grades.keys() == TOTALS.keys() - {6}
    assert "their grade is locked (1): Sam Lee_6" in said


@pytest.mark.parametrize("second", ["folders.zip", "folders-after-reopen.zip"])
def test_reopening_an_attempt_does_not_make_its_work_late(grade, tmp_path, second):
    grade(tmp_path, "individual", "folders.zip")
    assert grade(tmp_path, "individual", second, "worksheet-after-reopen.csv")[5]["total"] == "40"


def test_work_whose_only_date_is_its_reopening_is_not_late_by_it(grade, tmp_path):
    row = grade(tmp_path, "individual", "folders.zip", "worksheet-after-reopen.csv")[5]
    assert row["total"] == "40"
    assert row["notes"]


def test_work_that_changed_since_it_was_graded_is_not_exported(grade, tmp_path):
    grade(tmp_path / "out", "individual", "folders.zip")
    text = (SAMPLES / "individual" / "worksheet.csv").read_text(encoding="utf-8")
    newer = tmp_path / "newer.csv"
    newer.write_text(text.replace("9 December 2026, 10:00 AM", "10 December 2026, 9:00 AM"), encoding="utf-8")
    said, grades, _ = upload(tmp_path / "out", newer)
    assert grades.keys() == TOTALS.keys() - {8}
    assert "The work has changed in Moodle" in said


def test_a_zip_graded_without_its_worksheet_exports_no_draft_and_no_late_work(grade, tmp_path):
    grade(tmp_path, "individual", "folders.zip", None)
    said, grades, _ = upload(tmp_path, "individual/worksheet.csv")
    assert grades.keys() == TOTALS.keys() - {1}
    assert "Liam Late_1: The work is late" in said
    assert "Dara Draft_4: The work is a draft" in said


@pytest.mark.parametrize("download", ["folders.zip", "flat.zip"])
@pytest.mark.parametrize("kind", ["teams", "teams-anonymous"])
def test_teams(grade, tmp_path, kind, download):
    if download == "flat.zip":  # as when staff forget the worksheet at first
        grade(tmp_path, kind, download, None)
        with pytest.raises(InputError, match="grade again with it as --roster"):
            upload(tmp_path, f"{kind}/worksheet.csv", scale=True)
    assert not {row["name"] for row in grade(tmp_path, kind, download).values()} & TEAMS.keys()
    said, grades, pages = upload(tmp_path, f"{kind}/worksheet.csv", scale=True)
    members = 2 if kind == "teams" else 3
    assert grades == {number: team[1] for team in TEAMS.values() for number in team[members]}
    assert pages.keys() == {35, 36, 37, 39}
    for number, name in {35: "Team Owl", 36: "Équipe_2", 37: "R&amp;D", 39: "Late team"}.items():
        assert f"Feedback for <bdi>{name}" in pages[number]
    assert "nothing handed in (2)" in said


def test_a_members_slip_days_neither_reach_the_team_nor_keep_its_feedback_back(grade, tmp_path):
    grade(tmp_path, "teams", "folders.zip")
    with open_store(tmp_path, write=True) as store:
        ledger = Ledger(store)
        notes = {key: Terms(note=f"{n} slip days left.") for n, key in enumerate(ledger.people.by_key)}
        set_terms(ledger, TERM, notes, "ta")
    _, _, pages = upload(tmp_path, "teams/worksheet.csv", scale=True)
    assert pages.keys() == {35, 36, 37, 39}
    assert "slip days" not in "".join(pages.values())


def test_a_members_own_comment_is_not_sent_to_the_team(grade, tmp_path):
    grade(tmp_path, "teams", "folders.zip")
    (tmp_path / "marks.csv").write_text("student,question,points,comment\nines@example.com,total,,See me\n")
    grade(tmp_path, "teams", "folders.zip")
    said, grades, pages = upload(tmp_path, "teams/worksheet.csv", scale=True)
    assert (grades[34], pages.keys()) == ("100", {36, 37, 39})
    assert "send them their own pages" in said
