"""grades.csv, from attempts, groups, extensions and marks set by hand."""

from datetime import date

import pytest
from scripted import ScriptedGrader, blackboard, run
from support import read_grades, write_files

from autograder.course.policy import Policy
from autograder.errors import AssignmentError, InputError
from autograder.gradebook import read_gradebook

POLICY = {"due": date(2026, 3, 5), "time_zone": "Europe/Paris", "late_percent_per_day": 20}
HEADER = "student,question,points,comment\n"


@pytest.fixture
def small_class(tmp_path):
    return write_files(tmp_path / "in", {"ann.py": "right right", "bob.py": "squares 7", "cy.py": "fault"})


def cells(out, student, columns):
    row = read_grades(out)[student]
    return [row[column] for column in columns.split()]


def test_every_student_has_a_row_and_only_unreadable_work_is_a_zero(small_class, tmp_path, out):
    write_files(tmp_path, {"in/dee.zip": "not a zip", "roster.csv": "username\nann\nbob\ncy\ndee\neve\n"})
    run(small_class, out, roster=tmp_path / "roster.csv")
    lines = (out / "grades.csv").read_text().splitlines()
    assert lines.pop(4).startswith('dee,,unreadable,0,0,0,0,0,0,5,0,"Unreadable: ')
    assert lines == [
        "student,name,status,double,total (question),raw,by_hand,late_penalty,total,possible,days_late,notes,"
        "username",
        "ann,,graded,3,2,5,0,0,5,5,0,,ann",
        "bob,,graded,1,0,1,0,0,1,5,0,,bob",
        "cy,,grader fault,,,,,,,5,0,grader fault,cy",
        "eve,,missing,,,,,,,5,0,nothing handed in,eve",
    ]


def test_no_cell_is_a_formula(small_class, tmp_path, out):
    roster = 'username,name\nann,=1+1\nbob,"Bob;@SUM(A1)"\ncy,-Cy\n'
    run(small_class, out, roster=write_files(tmp_path, {"r.csv": roster}) / "r.csv", manual={"+1": 1})
    rows = read_grades(out)
    assert [row["name"] for row in rows.values()] == ["'=1+1", "Bob;'@SUM(A1)", "'-Cy"]
    assert "'+1" in rows["ann"]


def test_a_key_that_was_made_inert_is_read_back(tmp_path, out):
    run(write_files(tmp_path / "in", {"a;=b.py": "right right"}), out, manual={"essay": 1})
    (out / "marks.csv").write_text((out / "marks.csv").read_text().replace("essay,", "essay,1"))
    assert run(None, out, manual={"essay": 1}).book.grades[0].total == 6


def test_marks_survive_a_regrade_and_stand_apart(small_class, out):
    marks = HEADER + "bob,double,2.5,Nearly <right>\ncy,total (assignment),4,Marked from a printout\n"
    run(small_class, write_files(out, {"marks.csv": marks}))
    run(None, out, fingerprint="new tests")
    assert cells(out, "bob", "double raw by_hand total") == ["2.5", "1", "1.5", "2.5"]
    assert cells(out, "cy", "status double total") == ["grader fault", "", "4"]
    assert "Nearly &lt;right&gt;" in (out / "feedback/bob.html").read_text()
    assert (out / "marks.csv").read_text() == marks


def test_a_mark_that_a_correction_overtakes_is_stale(small_class, out):
    run(small_class, write_files(out, {"marks.csv": HEADER + "bob,double,\uff12\uff0e\uff15,"}))
    assert cells(out, "bob", "total notes") == ["2.5", ""]
    run(write_files(small_class, {"bob.py": "right 7"}), out)
    total, notes = cells(out, "bob", "total notes")
    assert total == "2.5"
    assert notes.startswith("The mark for double is stale")


def test_an_unmarked_question_is_never_a_zero(small_class, out):
    run(small_class, out, manual={"essay": 4})
    assert cells(out, "ann", "essay raw total possible") == ["", "5", "", "9"]

    sheet = (out / "marks.csv").read_text()
    (out / "marks.csv").write_text(sheet.replace("ann,essay,", "ann,essay,0"))
    with pytest.raises(InputError, match="has changed"):
        read_gradebook(out)
    run(None, out, manual={"essay": 4})
    assert [grade.total for grade in read_gradebook(out).grades] == [5, None, None]


def test_marks_as_a_european_spreadsheet_saves_them(small_class, out):
    marks = "\ufeffMarks for week 3;;\r\n\r\nStudent;Question;Points\r\nBOB;Double;2,5\r\n;;\r\n"
    run(small_class, write_files(out, {"marks.csv": marks.encode()}))
    assert cells(out, "bob", "total") == ["2.5"]


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("marks.csv", HEADER + "bobb,double,1,", "line 2: .*Did you mean bob"),
        ("marks.csv", HEADER + "bob,doubel,1,", "must be one of double"),
        ("marks.csv", HEADER + "bob,total,1,", r"total \(question\), total \(assignment\)"),
        ("marks.csv", HEADER + "bob,double,30,", "double is worth 3"),
        ("marks.csv", "student,double,totl\nbob,1,2", "'totl' holds numbers"),
        ("marks.xlsx", "PK", "Save it as marks.csv"),
        ("marks.csv", HEADER + "bob,double,1,\nbob,double,2,", "line 3: line 2 gives bob another mark"),
        ("extensions.csv", "student,due\nbob,2025-03-09", "before the assignment's own due date"),
        ("extensions.csv", "student,due\nbob,3/9/2026", "day or the month first"),
        ("extensions.csv", "student,days\nbob,", "give `due`, `days` or `attempts`"),
        ("extensions.csv", "student,days\nbob,1\nbob,2", "another extension"),
    ],
)
def test_a_bad_adjustment_stops_the_run_and_changes_nothing(small_class, out, name, text, complaint):
    run(small_class, out)
    before = read_gradebook(out), (out / "grades.csv").read_bytes()
    with pytest.raises(InputError, match=complaint):
        run(small_class, write_files(out, {name: text}), policy=Policy(**POLICY))
    (out / name).unlink()
    assert (out / "grades.csv").read_bytes() == before[1]
    with pytest.raises(InputError, match="has not finished"):
        read_gradebook(out)
    assert run(None, out).book == before[0]


def test_a_manual_question_needs_its_own_name(small_class, out):
    with pytest.raises(AssignmentError, match="'double' under"):
        run(small_class, out, manual={"double": 1})


def test_policy_and_extensions_change_grades_without_regrading(tmp_path, out):
    download = blackboard(
        tmp_path / "in", ("ann", 5, "right 0"), ("ann", 8, "right right"), ("bob", 7, "right 1")
    )
    run(download, out)
    assert cells(out, "ann", "raw late_penalty total") == ["5", "0", "5"]

    grader = ScriptedGrader()
    run(download, out, grader=grader, policy=Policy(**POLICY))
    assert cells(out, "ann", "raw days_late late_penalty total") == ["5", "3", "3", "2"]
    assert "Late penalty (3 days late)" in (out / "feedback/ann.html").read_text()

    write_files(out, {"extensions.csv": "student,due\nbob,6 March 2026\n"})
    outcome = run(download, out, grader=grader, policy=Policy(**POLICY, count="best"), reveal=True)
    assert [(new.student.key, old.total, new.total) for old, new in outcome.moved] == [
        ("ann", 2, 3),
        ("bob", 1, 2),
    ]
    assert grader.opened == 0


def test_the_best_attempt_is_unknown_while_one_has_a_fault(tmp_path, out):
    download = blackboard(tmp_path / "in", ("ann", 1, "fault"), ("ann", 2, "right 0"))
    run(download, out)
    assert cells(out, "ann", "status total") == ["graded", "3"]
    run(download, out, policy=Policy(count="best"))
    assert cells(out, "ann", "status total") == ["grader fault", ""]


def test_a_group_shares_its_last_attempt_and_its_marks(tmp_path, out):
    download = blackboard(tmp_path / "in", ("ann", 4, "squares right"), ("bob", 3, "right right"))
    write_files(tmp_path, {"r.csv": "username,group\nann,Owls\nbob,Owls\ncy,Owls\ndee,\n"})
    write_files(out, {"marks.csv": HEADER + "cy,essay,0,\nowls,essay,2,\n"})
    run(download, out, roster=tmp_path / "r.csv", manual={"essay": 2}, policy=Policy(groups=True))
    assert [row["total"] for row in read_grades(out).values()] == ["5", "5", "3", ""]
    assert "different totals" in cells(out, "cy", "notes")[0]


def test_a_group_with_undated_rival_files_gets_the_best_and_a_flag(tmp_path, out):
    files = {"in/ann.py": "right right", "in/bob.py": "0 0", "r.csv": "username,group\nann,A\nbob,A\n"}
    write_files(tmp_path, files)
    run(tmp_path / "in", out, roster=tmp_path / "r.csv", policy=Policy(groups=True))
    total, notes = cells(out, "bob", "total notes")
    assert total == "5"
    assert "unknown order" in notes


def test_a_test_that_everybody_fails_is_pointed_out(tmp_path, out):
    run(write_files(tmp_path / "in", {f"s{n}.py": f"right {n}" for n in range(3)}), out)
    report = (out / "report.html").read_text(encoding="utf-8")
    assert report.count("Nobody passed") == 1
    assert "Nobody passed &#34;Adds up a list.&#34;" in report
