"""Folders that earlier runs wrote. Never write these samples again: they stand for those that users have."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from scripted import canvas, decide, in_new_process, run, totals
from support import autograder, read_grades, write_files

from autograder.course.policy import Policy
from autograder.errors import InputError
from autograder.gradebook import read_gradebook
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.reading import copy_versions
from autograder.gradebook.store import open_store
from autograder.results import format_points

SAMPLES = Path(__file__).parent / "samples"
DAILY = {"due": "2026-03-05", "time_zone": "UTC", "late_percent_per_day": 10}
SETTINGS = {
    "format-1-canvas": {"manual": {"essay": 4}, "policy": Policy(late_percent=20)},
    "format-1-blackboard": {"policy": Policy(**DAILY, attempts=2, count="best")},
    "format-2": {"manual": {"essay": 4}, "policy": Policy(**DAILY)},
}
CANVAS = SETTINGS["format-1-canvas"]


def figures(out):
    columns = ["status", "double", "essay", "raw", "by_hand", "late_penalty", "total", "days_late"]
    return {key: [row.get(column) for column in columns] for key, row in read_grades(out).items()}


def version(out):
    with closing(sqlite3.connect(out / "gradebook.sqlite")) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def work(book):
    return [
        (
            [a.upload.files for a in g.attempts],
            g.counted,
            {(m.question, m.points, m.comment) for m in g.marks},
        )
        for g in book.grades
    ]


@pytest.mark.parametrize("sample", SETTINGS)
def test_a_sample_opens_whole(sample, out):
    shutil.copytree(SAMPLES / sample, out)
    expected, stored = figures(out), (out / "gradebook.sqlite").read_bytes()
    book = read_gradebook(out)
    assert {g.student.key: "" if g.total is None else format_points(g.total) for g in book.grades} == totals(
        out
    )
    assert (out / "gradebook.sqlite").read_bytes() == stored

    summary = run(None, out, **SETTINGS[sample])
    assert (figures(out), summary.moved, summary.edited_grades, version(out)) == (expected, [], None, 2)
    assert work(summary.book) == work(book)
    assert summary.book.run.reveal == book.run.reveal
    assert not any(mark.stale for grade in summary.book.grades for mark in grade.marks)


def test_the_first_sample_of_format_1_opens(out):
    shutil.copytree(SAMPLES / "format-1", out)
    book = read_gradebook(out)
    assert {grade.student.key: grade.total for grade in book.grades} == {"ann": 4, "bob": 2.5, "cy": None}
    assert "double(-9731)" in autograder("show", "Bob Birch", "--out", out).stdout
    with pytest.raises(InputError, match="older version"):
        decide(out, "settle", "ann")
    assert [grade.raw for grade in run(None, out).book.grades] == [5, 1, None]


def test_every_file_of_format_1_is_kept_and_an_old_download_changes_nothing(out, tmp_path):
    shutil.copytree(SAMPLES / "format-1-canvas", out)
    expected = totals(out)
    old = canvas(tmp_path / "old", ("ashann", 11, 901, "squares 0"), ("elmbo_LATE", 12, 902, "0 0"))
    run(old, out, **CANVAS)
    assert totals(out) == expected
    with open_store(out) as store:
        ledger = Ledger(store)
        copy_versions(ledger, ledger.grade("ashann_11"), tmp_path / "ann")
    assert {path.read_text() for path in (tmp_path / "ann").glob("*/*")} == {"9 9", "squares 0", "right 0"}


def test_a_mark_of_format_1_goes_stale_when_new_work_comes_with_the_upgrade(out, tmp_path):
    shutil.copytree(SAMPLES / "format-1-canvas", out)
    run(canvas(tmp_path / "new", ("ashann", 11, 950, "right right")), out, **CANVAS)
    assert [key for key, row in read_grades(out).items() if "stale" in row["notes"]] == ["ashann_11"]


def test_a_kill_at_the_end_of_the_migration_leaves_format_1_whole(out):
    shutil.copytree(SAMPLES / "format-1-canvas", out)
    before, expected = read_gradebook(out), figures(out)
    kill = """
from autograder.gradebook import store
upgrade = store._upgrade
def killed(opened, db, *rest):
    db.execute("PRAGMA cache_size = 1")  # so that its changes have reached the file
    upgrade(opened, db, *rest)
    os._exit(9)
store._upgrade = killed
run(None, out)
"""
    assert in_new_process(kill, out, out).returncode == 9
    assert (read_gradebook(out), version(out)) == (before, 1)
    run(None, out, **CANVAS)
    assert figures(out) == expected


def test_marks_that_were_edited_before_the_upgrade_are_noticed(out):
    shutil.copytree(SAMPLES / "format-1-canvas", out)
    write_files(out, {"marks.csv": "student,essay\naash,1\n"})
    with pytest.raises(InputError, match="has changed"):
        read_gradebook(out)
