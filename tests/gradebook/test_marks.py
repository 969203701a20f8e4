"""Marks from tables, from commands and from several markers at once."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from fractions import Fraction

import pytest
from scripted import ScriptedGrader, blackboard, decide, run, totals
from support import read_grades, write_files

from autograder.course.config import ManualQuestion, RubricItem
from autograder.course.policy import Policy
from autograder.errors import InputError
from autograder.gradebook import decisions, read_gradebook
from autograder.gradebook.facts import LMS, TERM, Terms
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.records import RubricEntry, Scope
from autograder.gradebook.store import open_store
from autograder.grading.present import present_gradebook
from autograder.grading.run import publish
from autograder.reports.grade_text import show_student
from autograder.reports.scores import move_lines

HEADER = "student,question,points,comment\n"
ESSAY = {"essay": 4}
DAILY = {"due": "2026-03-05", "time_zone": "UTC", "late_percent_per_day": 20}


@pytest.fixture
def folder(tmp_path):
    return write_files(tmp_path / "in", {"ann.py": "right 0 Because.", "bob.py": "squares 0 Since."})


@pytest.fixture
def ledger(folder, out):
    rubric = (RubricItem("No example", -1), RubricItem("Wrong cause", -2))
    run(folder, out, manual={"essay": ManualQuestion(4, "Why?", rubric=rubric)})
    with open_store(out, write=True) as store:
        yield Ledger(store)


def stale(out):
    return [key for key, row in read_grades(out).items() if "stale" in row["notes"]]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("ann,total (assignment),+2,", ["5", "1"]),
        ("bob,total (assignment),-2,", ["3", "0"]),
        ("bob,double,+1,\nann,double,+1,", ["3", "2"]),
        ("*,total (assignment),+1,\nann,total (assignment),+0.5,", ["4.5", "2"]),
        ("all,double,3,\nann,double,2,", ["2", "3"]),
        ("ann,double,1,\nann,double,+0.5,\nann,double,,Why", ["1.5", "1"]),
    ],
)
def test_relative_marks_and_marks_for_the_class(folder, out, rows, expected):
    run(folder, write_files(out, {"marks.csv": HEADER + rows}))
    assert list(totals(out).values()) == expected
    (out / "marks.csv").unlink()
    run(None, out)
    assert list(totals(out).values()) == ["3", "1"]


def test_points_for_the_class_give_no_grade_to_the_missing(folder, tmp_path, out):
    run(folder, out, roster=write_files(tmp_path, {"r.csv": "username\nann\nbob\ncy\n"}) / "r.csv")
    decide(out, "points", "all", "+1", "", "A test was unclear")
    decide(out, "points", "all", "3", "double", "")
    decide(out, "points", "ann", "-0.5", "", "")
    assert totals(out) == {"ann": "3.5", "bob": "4", "cy": ""}
    assert "A test was unclear" in (out / "feedback/bob.html").read_text()


@pytest.mark.parametrize(
    "files",
    [
        {"Marks.CSV": HEADER + "ann,essay,3,Clear\nbob,essay,1,"},
        {"marks-priya.csv": HEADER + "ann,essay,3,Clear", "sam marks.tsv": "Name\tEssay\nbob\t1"},
        {"marks.csv": "Student,Essay (4),Essay comment\nann,3,Clear\nbob,1,"},
        {"marks.csv": "Name,Username,essay /4,Feedback,Section\nAnn A,ann,3,Clear,1\n,bob,1,,2"},
    ],
)
def test_tables_as_staff_name_them_and_lay_them_out(folder, out, files):
    ann, bob = run(folder, write_files(out, files), manual=ESSAY).book.grades
    assert (ann.total, ann.marks[0].comment, bob.total) == (6, "Clear", 2)


def test_two_markers_tables_that_disagree_are_named(folder, out):
    write_files(out, {"marks-a.csv": "student,double\nann,1", "marks-b.csv": "student,double\nann,2"})
    with pytest.raises(InputError, match=r"marks-b.csv, line 2: line 2 of marks-a.csv gives ann another"):
        run(folder, out)


def test_a_members_row_adds_to_the_groups_field_by_field(tmp_path, out):
    write_files(tmp_path, {"r.csv": "username,group\nann,Owls\nbob,Owls\n"})
    write_files(out, {"marks.csv": HEADER + "Owls,essay,3,Good\nbob,essay,,See me"})
    write_files(out, {"extension.csv": "student,days,attempts\nOwls,2,\nbob,,5"})
    download = blackboard(tmp_path / "in", ("ann", 7, "right right"))
    options = {"roster": tmp_path / "r.csv", "manual": ESSAY, "policy": Policy(**DAILY, groups=True)}
    grades = run(download, out, **options).book.grades
    assert [(grade.total, grade.marks[0].comment) for grade in grades] == [(8, "Good"), (8, "See me")]


def test_staff_excuse_a_student(folder, out):
    book = run(folder, write_files(out, {"extensions.csv": "student,Excused\nann,Yes\nbob,no"})).book
    assert [grade.excused for grade in book.grades] == [True, False]


def test_a_mark_on_an_essay_lasts_until_the_essay_changes(folder, out):
    run(folder, out, manual=ESSAY)
    write_files(out, {"marks.csv": HEADER + "ann,essay,3,\nbob,essay,1,"})
    # The marks were typed before this download was graded, so they are for the answers before it.
    write_files(folder, {"ann.py": "right right Because.", "bob.py": "squares 0 Better."})
    run(folder, out, manual=ESSAY)
    assert (totals(out), stale(out)) == ({"ann": "8", "bob": "2"}, ["bob"])
    decide(out, "settle", "bob")
    assert stale(out) == []
    run(write_files(folder, {"bob.py": "squares 0 Best."}), out, manual=ESSAY)
    assert stale(out) == ["bob"]
    run(None, write_files(out, {"marks.csv": HEADER + "ann,essay,3,\nbob,essay,4,"}), manual=ESSAY)
    assert (totals(out)["bob"], stale(out)) == ("5", [])


def test_show_gives_the_written_answer(folder, out, capsys):
    run(write_files(folder, {"ann.py": "right right Because."}), out, manual=ESSAY)
    show_student(out, "ann")
    assert "essay  not marked yet / 4\n  Because." in capsys.readouterr().out


def test_a_total_goes_stale_when_a_fixed_test_changes_the_points(folder, out):
    marks = HEADER + "ann,total (assignment),4,\nbob,total (assignment),2,"
    run(folder, write_files(out, {"marks.csv": marks}))
    run(None, out, fingerprint="fixed", grader=ScriptedGrader(right=("right", "squares")))
    assert stale(out) == ["bob"]


def test_an_edited_rubric_item_applies_to_all_who_have_it(ledger, out):
    example, cause = ledger.run.rubrics["essay"].items
    decisions.give_mark(ledger, ["ann", "bob"], "essay", "priya", items=[example.id], scope=Scope.GROUP)
    decisions.give_mark(ledger, ["bob"], "essay", "sam", items=[example.id, cause.id], comment="See <b>me")
    assert [ledger.grade(key).points["essay"] for key in ["ann", "bob"]] == [3, 1]

    edit = decisions.edit_rubric(ledger, "essay", "sam", RubricEntry(example.id, "No case", Fraction(-1, 2)))
    assert [grade.points["essay"] for grade in present_gradebook(out).grades] == [3.5, 1.5]
    page = (out / "feedback/bob.html").read_text()
    assert all(text in page for text in ["Why?", "Since.", "No case", "Wrong cause", "See &lt;b&gt;me"])
    assert "sam" not in page
    decisions.undo(ledger, edit, "sam")
    assert [(mark.author, mark.points) for mark in ledger.grade("ann").marks] == [("priya", 3)]


def test_a_mark_is_stale_if_its_item_leaves_the_assignment_and_not_if_a_marker_removes_it(ledger, out):
    example, cause = ledger.run.rubrics["essay"].items
    decisions.give_mark(ledger, ["ann"], "essay", "sam", items=[example.id])
    decisions.give_mark(ledger, ["bob"], "essay", "sam", items=[cause.id])
    run(None, out, manual={"essay": ManualQuestion(4, rubric=(RubricItem("Wrong cause", -2),))})
    decisions.remove_rubric_item(ledger, "essay", "sam", cause.id)
    publish(out)
    assert (stale(out), totals(out)["bob"]) == (["ann"], "5")


def test_no_marker_overwrites_another_unseen(ledger, out):
    shown = ledger.position
    with open_store(out, write=True) as store:
        decisions.give_mark(Ledger(store), ["ann"], "essay", "priya", points=Fraction(4))
    with pytest.raises(decisions.MarkConflict, match="priya"):
        decisions.give_mark(ledger, ["ann"], "essay", "sam", points=Fraction(1), seen=shown)
    assert ledger.grade("ann").points["essay"] == 4


def test_people_mark_while_a_run_grades(ledger, folder, out):
    def mark(key):
        with open_store(out, write=True) as store:
            own = Ledger(store)
            for _ in range(10):
                decisions.add_points(own, [key], "", Fraction(1), "", key)
            decisions.give_mark(own, [key], "essay", key, points=Fraction(2))

    def meanwhile(done):
        with ThreadPoolExecutor() as markers:
            list(markers.map(mark, [] if done else ["ann", "bob"]))

    run(folder, out, manual=ESSAY, fingerprint="new", grader=ScriptedGrader(meanwhile))
    assert totals(out) == {"ann": "15", "bob": "13"}


def test_a_regrade_request_is_a_flag_until_it_is_settled(ledger):
    decisions.request_regrade(ledger, "bob", "double", "It works for me", "sam")
    assert ledger.grade("bob").flags == ("Regrade request for double: It works for me",)
    decisions.settle(ledger, ["bob"], "sam")
    assert ledger.grade("bob").flags == ()
    assert [type(entry.fact).__name__ for entry in ledger.history("bob")] == [
        "Received",
        "RegradeRequested",
        "Settled",
    ]


def test_due_dates_from_an_lms_and_slip_days_add_up(tmp_path, out):
    download = blackboard(tmp_path / "in", ("ann", 9, "right right"), ("bob", 1, "0 0"))
    run(download, out, policy=Policy(**DAILY))
    with open_store(out, write=True) as store:
        ledger = Ledger(store)
        own = {"ann": Terms(due=datetime(2026, 3, 6, 23, 59, tzinfo=UTC)), "bob": Terms(excused=True)}
        decisions.set_terms(ledger, LMS, own, "Canvas")
        assert [ledger.what_if("ann", days).total for days in range(4)] == [2, 3, 4, 5]
        decisions.set_terms(ledger, TERM, {"ann": Terms(days=2, note="1 slip day left.")}, "term")
    assert [(grade.total, grade.excused) for grade in publish(out).book.grades] == [(4, False), (0, True)]
    assert "1 slip day left." in (out / "feedback/ann.html").read_text()
    assert read_gradebook(out).grades[0].days_late == 1


def test_a_new_question_moves_only_the_scores_that_it_changes(folder, out, tmp_path):
    roster = write_files(tmp_path, {"roster.csv": "id,name\nann,Ann\nbob,Bob\ncy,Cy\n"}) / "roster.csv"
    run(folder, out, roster=roster)
    assert [new.student.key for _, new in run(folder, out, manual=ESSAY).moved] == ["ann", "bob"]


def test_a_mark_of_zero_moves_a_score_that_has_no_total_yet(folder, out):
    manual = {"essay": 4, "plot": 2}
    run(folder, out, manual=manual)
    write_files(out, {"marks.csv": HEADER + "bob,essay,0,"})
    assert list(move_lines(run(folder, out, manual=manual).moved))[1:] == ["  bob: still no total (essay)"]
