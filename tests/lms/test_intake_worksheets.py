"""What a Moodle worksheet says: teams, states, due dates and its own time zone."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from downloads import Intake
from support import write_files

from autograder.errors import InputError
from autograder.intake import read_download, read_roster

CHICAGO = ZoneInfo("America/Chicago")
DEADLINE = datetime(2026, 12, 10, 23, 59, tzinfo=CHICAGO)
DUE = "10 December 2026 11:59 PM"


def worksheet(*rows, extra="Group"):
    """Each row is a status, a time of submission and the cell of the extra column."""
    lines = [f"Participant {number},{','.join(row)},-" for number, row in enumerate(rows, 11)]
    return "\n".join([f"Identifier,Status,Last modified (submission),{extra},Last modified (grade)", *lines])


def teams(*groups):
    return worksheet(*(("Submitted for grading", DUE, group) for group in groups))


def folders(*names):
    return {f"{name}_assignsubmission_file/{number}.py": "" for number, name in enumerate(names)}


def read_rows(tmp_path, *rows):
    path = write_files(tmp_path, {"sheet.csv": worksheet(*rows, extra="Due date")}) / "sheet.csv"
    return [person.work for person in read_roster(path).people]


def test_an_anonymous_teams_id_is_no_participants_number(tmp_path):
    intake = Intake(tmp_path, folders("Red_12", "Gone_13"), teams("Red", "Blue", "Blue"))
    assert intake.files == {
        "Participant_11": [["0.py"]],
        "Participant_12": [],
        "Participant_13": [],
        "Gone_13": [["1.py"]],
    }
    assert intake.students["Participant_11"].return_path.startswith("student_12_")
    assert intake.students["Participant_12"].return_path == ""


def test_teams_that_a_download_spells_alike_get_nobodys_work(tmp_path):
    intake = Intake(tmp_path, folders("AB_1", "AB_2"), teams("A/B", "AB"))
    assert intake.files["Participant_11"] == intake.files["Participant_12"] == []
    assert intake.found["Participant_12"].doubts == ("May be the one who handed in AB_1 or AB_2.",)


def test_an_older_moodle_repeats_a_teams_files_for_each_member(tmp_path):
    intake = Intake(tmp_path, folders("Red-Participant_11", "Red-Participant_12"), teams("Red", "Red"))
    assert [(found.student.group, found.group_work) for found in intake.found.values()] == [("Red", True)] * 2


def test_a_remembered_worksheet_dates_nothing(tmp_path):
    write_files(tmp_path, {"sheet.csv": teams("Red")})
    download = write_files(tmp_path / "download", folders("Red_5"))
    with read_download(download, read_roster(tmp_path / "sheet.csv").remembered()) as read:
        [found] = read.students
    assert (found.student.group, found.row, found.deliveries[0].submitted) == ("Red", None, None)


@pytest.mark.parametrize(
    ("status", "modified", "due", "is_known"),
    [
        ("Submitted for grading", "11 December 2026 3:00 PM", DUE, True),
        ("Submitted for grading", "11 December 2026 9:00 PM", "11 December 2026 5:59 AM", True),
        ("Submitted for grading", "12 December 2026 2:30 AM", "11 December 2026 11:29 AM", True),
        ("Submitted for grading", "11 December 2026 3:00 PM", "7 December 2026 11:59 PM", True),
        ("Submitted for grading - 15 hours 1 min late", "11 December 2026 3:00 PM", "", True),
        ("Submitted for grading - 15 hours 1 min late", "11 December 2026 9:00 PM", "", True),
        ("Submitted for grading", "11 December 2026 3:00 PM", "", False),
        ("Submitted for grading", "11 December 2026 3:00 PM", "10 December 2026 5:07 PM", False),
    ],
)
def test_the_due_date_shows_the_time_zone(tmp_path, status, modified, due, is_known):
    [row] = read_rows(tmp_path, (status, modified, due))
    assert row.clock.place(row.modified, DEADLINE) == (datetime(2026, 12, 11, 15, tzinfo=CHICAGO), is_known)


def test_a_zone_that_staff_name_goes_first(tmp_path):
    [row] = read_rows(tmp_path, ("Submitted for grading", "11 December 2026 9:00 PM", ""))
    placed = row.clock.place(row.modified, DEADLINE, ZoneInfo("Europe/London"))
    assert placed == (datetime(2026, 12, 11, 15, tzinfo=CHICAGO), True)


def test_an_override_counts_even_if_most_of_the_class_has_it(tmp_path):
    dues = [DUE, "11 December 2026 11:59 AM", "11 December 2026 11:59 AM", "9 December 2026 11:59 PM"]
    rows = read_rows(tmp_path, *(("No submission", "-", due) for due in dues))
    later, earlier = datetime(2026, 12, 11, 11, 59, tzinfo=CHICAGO), DEADLINE.replace(day=9)
    assert [row.own_due(DEADLINE) for row in rows] == [None, later, later, earlier]


def test_an_extension_never_shortens_the_policys_time(tmp_path):
    [row] = read_rows(
        tmp_path, ("No submission - Extension granted until: 11 December 2026 11:59 PM", "-", DUE)
    )
    assert row.own_due(DEADLINE) == DEADLINE.replace(day=11)
    assert row.own_due(DEADLINE.replace(day=15)) is None


@pytest.mark.parametrize(
    "row",
    [
        ("Submitted for grading - Extension granted until: next week", DUE, DUE),
        ("Submitted for grading", "03/04/2026 10:00", DUE),
        ("Submitted for grading", "2026-12-10", DUE),
    ],
)
def test_a_date_that_cannot_be_read_is_no_missing_date(tmp_path, row):
    with pytest.raises(InputError, match="line 2"):
        read_rows(tmp_path, row)


def test_a_worksheet_in_another_language_says_what_it_loses(tmp_path):
    sheet = "ID,Name,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)\n"
    sheet += "Teilnehmer/in7,Al Roy,4. März 2026,-\n"
    assert "not in English" in Intake(tmp_path, folders("Al Roy_7"), sheet).flags[0]
