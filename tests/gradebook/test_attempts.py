"""Second downloads, corrections and worksheets: which work counts, and with which date."""

import zipfile
from datetime import UTC, datetime, timedelta
from itertools import permutations

import pytest
from scripted import blackboard, canvas, decide, run, totals
from support import read_grades, write_files

from autograder.course.policy import Policy
from autograder.errors import InputError
from autograder.gradebook import read_gradebook

DAILY = {"due": "2026-03-05", "time_zone": "UTC", "late_percent_per_day": 10}
LATE = Policy(**DAILY)


def only(out):
    (grade,) = read_gradebook(out).grades
    return grade


@pytest.mark.parametrize("order", ["MW", "WM", "WMW", "MWM"])
def test_canvas_file_ids_order_the_downloads(tmp_path, out, order):
    work = {"M": ("ann", 11, 901, "right 0"), "W": ("ann", 11, 950, "right right")}
    for day in order:
        run(canvas(tmp_path / day, work[day]), out)
    grade = only(out)
    assert (grade.total, grade.flags, grade.doubts) == (5, (), ())
    assert "_950_" in grade.student.return_path


def test_plain_files_go_by_when_they_were_first_seen(tmp_path, out):
    for text in ["right 0", "right right", "right 0"]:
        run(write_files(tmp_path / "in", {"ann.py": text}), out)
    assert only(out).total == 5
    assert "given again" in only(out).flags[0]
    decide(out, "count", "ann", "replaced-1")
    assert only(out).total == 3


@pytest.mark.parametrize("order", ["WR", "RW", "RWR"])
def test_last_weeks_folder_displaces_nothing(tmp_path, out, order):
    for name in order:
        run(write_files(tmp_path / name, {"ann.py": "right 0" if name == "R" else "other other"}), out)
    assert only(out).total == 3


def test_a_download_can_be_withdrawn_and_brought_back(tmp_path, out):
    policy = Policy(attempts=1)
    wrong = blackboard(tmp_path / "last-week", ("ann", 1, "other other"), ("zed", 1, "0 0"))
    for download in [wrong, blackboard(tmp_path / "right", ("ann", 4, "right 0")), wrong]:
        run(download, out, policy=policy)
    assert totals(out) == {"ann": "0", "zed": "0"}
    assert "decide withdraw" in read_gradebook(out).grades[0].doubts[0]
    assert "ann: 0 -> 3" in decide(out, "withdraw", "last-week")
    assert totals(out) == {"ann": "3"}
    assert not (out / "feedback/zed.html").exists()
    decide(out, "undo", None)
    assert totals(out) == {"ann": "0", "zed": "0"}


@pytest.mark.parametrize("limit", [None, 1])
def test_a_correction_keeps_the_lateness_and_is_no_attempt(tmp_path, out, limit):
    policy, download = Policy(**DAILY, attempts=limit), blackboard(tmp_path / "in", ("ann", 8, "0 0"))
    for given in [download, write_files(tmp_path, {"ann.py": "right right"}) / "ann.py", download]:
        run(given, out, policy=policy)
    grade = only(out)
    assert (grade.total, grade.days_late, len(grade.attempts), grade.doubts) == (3.5, 3, 1, ())


def test_a_correction_mends_the_attempt_that_counted(tmp_path, out):
    policy = Policy(**DAILY, count="best")
    run(blackboard(tmp_path / "in", ("ann", 2, "right 0"), ("ann", 8, "squares 0")), out, policy=policy)
    run(write_files(tmp_path, {"ann.py": "right right"}) / "ann.py", out, policy=policy)
    assert (only(out).total, only(out).counted) == (5, 0)
    decide(out, "count", "ann", "replaced-1")
    assert only(out).total == 3


def test_a_correction_outlasts_the_plain_folder(tmp_path, out):
    folder = write_files(tmp_path / "in", {"ann.py": "0 0", "bob.py": "right 0"})
    for given in [folder, write_files(tmp_path, {"ann.py": "right right"}) / "ann.py", folder]:
        run(given, out)
    assert totals(out) == {"ann": "5", "bob": "3"}


def test_staff_date_canvas_work(tmp_path, out):
    run(canvas(tmp_path / "in", ("ann_LATE", 11, 901, "right right")), out, policy=LATE)
    assert "decide time" in only(out).doubts[0]
    decide(out, "time", "11", "7 March 2026 10:00", "")
    assert (only(out).total, only(out).doubts) == (4, ())
    run(canvas(tmp_path / "new", ("ann_LATE", 11, 902, "right  right")), out, policy=LATE)
    assert only(out).doubts


def test_a_chosen_attempt_counts_past_the_limit_and_new_work_is_a_doubt(tmp_path, out):
    policy = Policy(**DAILY, attempts=1, max_late_days=0)
    run(blackboard(tmp_path / "1", ("ann", 2, "0 0"), ("ann", 6, "right right")), out, policy=policy)
    decide(out, "count", "ann", "2")
    assert (only(out).total, only(out).doubts) == (4.5, ())
    run(blackboard(tmp_path / "2", ("ann", 7, "right 0")), out, policy=policy)
    assert only(out).total == 4.5
    assert "New work came" in only(out).doubts[0]


def test_stray_work_is_given_to_its_author(tmp_path, out):
    files = {"r.csv": "username\nann\nbob\n", "in/final.py": "right 0", "mail/final.py": "right right"}
    write_files(tmp_path, files)
    run(tmp_path / "in", out, roster=tmp_path / "r.csv")
    decide(out, "give", "final.py", "ann")
    run(tmp_path / "in", out)
    assert totals(out) == {"ann": "3", "bob": ""}

    assert "not graded yet" in decide(out, "give", str(tmp_path / "mail/final.py"), "bob")
    run(None, out)
    assert totals(out) == {"ann": "3", "bob": "5"}
    decide(out, "undo", None)
    decide(out, "undo", None)
    assert totals(out) == {"ann": "", "bob": "", "final": "3"}


def moodle(tmp_path, out, text, modified, status="Submitted for grading"):
    """Grade Ann's file with a worksheet that dates it, or with the remembered one."""
    header = "Identifier,Full name,Status,Due date,Grade,Last modified (submission),Last modified (grade)\n"
    row = f"Participant 7,Ann Ash,{status},5 March 2026 23:59,,{modified} March 2026 10:00,-\n"
    write_files(tmp_path, {"w.csv": header + row, "in/Ann Ash_7_assignsubmission_file/hw.py": text})
    run(tmp_path / "in", out, roster=tmp_path / "w.csv" if modified else None, policy=LATE)


def test_a_fresher_worksheet_does_not_move_the_date_of_old_files(tmp_path, out):
    moodle(tmp_path, out, "right 0", 3)
    moodle(tmp_path, out, "right 0", 7)
    assert only(out).total == 3
    assert "a change after these files" in only(out).doubts[0]
    moodle(tmp_path, out, "right right", 7)
    assert (only(out).total, only(out).doubts) == (4, ())


def test_a_draft_is_in_doubt_and_takes_the_date_on_which_it_is_submitted(tmp_path, out):
    moodle(tmp_path, out, "right right", 3, "Draft (not submitted)")
    assert "draft" in only(out).doubts[0]
    moodle(tmp_path, out, "right right", 7)
    assert (only(out).total, only(out).doubts) == (4, ())
    decide(out, "time", "Ann Ash", "2026-03-05 20:00", "")
    assert (only(out).total, only(out).doubts) == (5, ())


@pytest.mark.parametrize("old_date", [None, 3])
def test_new_files_with_an_old_worksheet_are_in_doubt_until_a_fresh_one_comes(tmp_path, out, old_date):
    moodle(tmp_path, out, "right 0", 3)
    moodle(tmp_path, out, "right right", old_date)
    assert "decide time" in only(out).doubts[0]
    moodle(tmp_path, out, "right right", 7)
    assert (only(out).total, only(out).doubts) == (4, ())


@pytest.mark.parametrize("order", list(permutations([("right 0", 3), ("right 0", 7), ("right right", 7)])))
def test_worksheets_and_files_in_any_order_give_the_right_dates(tmp_path, out, order):
    for text, day in order:
        moodle(tmp_path, out, text, day)
    assert (only(out).total, only(out).doubts) == (4, ())


def test_a_worksheet_of_unknown_zone_is_a_doubt_near_the_deadline_only(tmp_path, out):
    sheet = "Identifier,Full name,Status,Grade,Last modified (submission),Last modified (grade)\n"
    sheet += "Participant 7,Ann,Submitted for grading,,5 March 2026 20:00,-\n"
    sheet += "Participant 8,Bob,Submitted for grading,,2 March 2026 20:00,-\n"
    files = {f"in/{who}_assignsubmission_file/hw.py": "right right" for who in ["Ann_7", "Bob_8"]}
    write_files(tmp_path, files | {"w.csv": sheet})
    book = run(tmp_path / "in", out, roster=tmp_path / "w.csv", policy=LATE).book
    assert [len(grade.doubts) for grade in book.grades] == [1, 0]
    decide(out, "zone", "America/Los_Angeles")
    assert [(grade.total, grade.doubts) for grade in read_gradebook(out).grades] == [(4.5, ()), (5, ())]


def test_a_rosters_groups_share_nothing_until_staff_say_so(tmp_path, out):
    write_files(tmp_path, {"in/ann.py": "right right", "r.csv": "username,group\nann,Tue 9\nbob,Tue 9\n"})
    ann, bob = run(tmp_path / "in", out, roster=tmp_path / "r.csv").book.grades
    assert (ann.total, ann.doubts, bob.total) == (5, (), None)
    assert "groups = true" in bob.doubts[0]
    assert "Tue 9" not in (out / "feedback/bob.html").read_text()
    assert not run(None, out, policy=Policy(groups=False)).book.grades[1].doubts
    assert run(None, out, policy=Policy(groups=True)).book.grades[1].total == 5


@pytest.mark.parametrize(("file", "is_said"), [("Red.py", False), ("ann.py", True)])
def test_members_are_said_to_be_graded_alone_only_if_one_was(tmp_path, out, file, is_said):
    write_files(tmp_path, {f"in/{file}": "right", "r.csv": "username,group\nann,Red\nbob,Red\ncy,Blue\n"})
    notices = run(tmp_path / "in", out, roster=tmp_path / "r.csv").book.run.notices
    assert any("graded alone" in notice for notice in notices) == is_said


@pytest.mark.parametrize("order", [1, -1])
def test_a_canvas_groups_last_attempt_counts_under_any_members_id(tmp_path, out, order):
    roster = 'Student,ID,SIS Login ID,Section,Group\n"Ash, Ann",11,aash,A,Owls\n"Elm, Bo",12,belm,A,Owls\n'
    write_files(tmp_path, {"r.csv": roster})
    for work in [("owls", 11, 901, "right right"), ("owls", 12, 950, "right 0")][::order]:
        run(canvas(tmp_path / str(work[2]), work), out, roster=tmp_path / "r.csv")
    assert list(totals(out).values()) == ["3", "3"]


def test_a_running_extension_is_a_doubt_and_reveal_asks_and_is_remembered(tmp_path, out):
    policy = Policy(due=datetime.now(UTC) - timedelta(days=1))
    folder = write_files(tmp_path / "in", {"ann.py": "right 0", "bob.py": "0 0"})
    write_files(out, {"extensions.csv": "student,days\nann,3\n"})
    with pytest.raises(InputError, match="An extension still runs for ann"):
        run(folder, out, policy=policy, reveal=True)
    run(folder, out, policy=policy)
    assert "extension runs until" in read_grades(out)["ann"]["notes"]
    assert "9731" not in (out / "feedback/bob.html").read_text()

    run(None, out, policy=policy, reveal=True, confirm=lambda question: True)
    run(None, out, policy=policy)
    assert "9731" in (out / "feedback/bob.html").read_text()
    run(None, out, policy=policy, reveal=False)
    assert "9731" not in (out / "feedback/bob.html").read_text()


def test_an_archive_that_was_not_opened_is_a_doubt_only_if_points_were_lost(tmp_path, out):
    files = {"ann/a.py": "right right", "bob/b.py": "right 0", "ann/z.7z": "7z", "bob/z.7z": "7z"}
    ann, bob = run(write_files(tmp_path / "in", files), out).book.grades
    assert (ann.doubts, len(bob.doubts)) == ((), 1)
    decide(out, "settle", "bob")
    assert read_grades(out)["bob"]["notes"] == ""


@pytest.mark.parametrize("order", ["MW", "WM"])
@pytest.mark.parametrize("has_roster", [True, False])
def test_a_canvas_group_that_no_roster_names_is_pooled_or_in_doubt(tmp_path, out, order, has_roster):
    people = "".join(f"{name},{id},,A\n" for id, name in enumerate(["Ann Ash", "Bob Bay", "Cy Cox"], 11))
    write_files(tmp_path, {"r.csv": f"Student,ID,SIS User ID,Section\n{people}"})
    work = {"M": ("teamred", 11, 901, "right right"), "W": ("teamred", 12, 950, "right 0")}
    for day in order:
        run(canvas(tmp_path / day, work[day]), out, roster=tmp_path / "r.csv" if has_roster else None)
    grades = {grade.student.key: grade for grade in read_gradebook(out).grades}
    if has_roster:
        assert [(grades[f"teamred_{id}"].total, grades[f"teamred_{id}"].doubts) for id in (11, 12)] == [
            (3, ())
        ] * 2
        assert "May be a partner" in grades["cycox_13"].doubts[0]
    else:
        assert ["may be one group" in grade.doubts[0] for grade in grades.values()] == [True, True]


def test_a_moodle_zip_that_is_older_than_its_first_worksheet_takes_no_later_date(tmp_path, out):
    def grade(anns_day, anns_work):
        with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
            for name, day, work in [("Ann Ash_7", anns_day, anns_work), ("Bob Bay_8", 4, "right 0")]:
                path = f"{name}_assignsubmission_file/hw.py"
                archive.writestr(zipfile.ZipInfo(path, (2026, 3, day, 16, 0, 0)), work)
        run(tmp_path / "in.zip", out, roster=tmp_path / "w.csv", policy=LATE)
        return [(grade.total, grade.doubts) for grade in read_gradebook(out).grades]

    header = "Identifier,Full name,Status,Due date,Grade,Last modified (submission),Last modified (grade)\n"
    row = "Participant {},{},Submitted for grading,5 March 2026 23:59,,{} March 2026 10:00,-\n"
    write_files(tmp_path, {"w.csv": header + row.format(7, "Ann Ash", 7) + row.format(8, "Bob Bay", 4)})
    (_, (doubt,)), bob = grade(3, "right 0")
    assert "after the zip was made" in doubt and bob == (3, ())
    assert grade(7, "right right") == [(4, ()), (3, ())]
