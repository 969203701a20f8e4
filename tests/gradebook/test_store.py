"""Reruns, second downloads, kills, full disks, and stores from other versions."""

import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from scripted import ScriptedGrader, blackboard, in_new_process, run, totals
from support import autograder, read_grades, write_files

from autograder.course import load_assignment
from autograder.course.fingerprint import assignment_fingerprint
from autograder.course.policy import Policy
from autograder.errors import InputError
from autograder.gradebook import read_gradebook

HERE = Path(__file__).parent
CLASS = {"ann.py": "right right", "bob.py": "squares 7", "cy.py": "right 0"}


@pytest.fixture
def download(tmp_path):
    return write_files(tmp_path / "in", CLASS)


def outputs(out):
    paths = [out / "grades.csv", out / "report.html", *sorted((out / "feedback").iterdir())]
    return {path.name: path.read_bytes() for path in paths}


def test_a_rerun_grades_only_what_changed(download, out):
    assert run(download, out).graded == 3
    first, grader = outputs(out), ScriptedGrader()
    assert run(download, out, grader=grader).moved == []
    assert (grader.opened, outputs(out)) == (0, first)

    outcome = run(write_files(download, {"bob.py": "right 7"}), out)
    assert outcome.graded == 1
    assert [(new.student.key, old.total, new.total) for old, new in outcome.moved] == [("bob", 1, 3)]

    shutil.rmtree(download)
    assert run(None, out, fingerprint="new tests").graded == 3
    assert run(None, out, fingerprint="new tests", sandboxed=False).graded == 3


def test_a_new_version_of_a_package_regrades(download, tmp_path, out, monkeypatch):
    run(download, out)
    monkeypatch.syspath_prepend(write_files(tmp_path / "site-packages", {"plots-2.0.dist-info/RECORD": ""}))
    assert run(download, out).graded == 3


def test_a_fault_is_tried_again(download, out):
    run(write_files(download, {"dee.py": "fault"}), out)
    assert run(download, out).graded == 1


@pytest.mark.parametrize(
    ("path", "text", "regrades"),
    [
        ("assignments/a/test_hidden.py", "# new", True),
        ("assignments/a/data/table.csv", "1", True),
        ("reference/a/solution.py", "# new", True),
        ("reference/a/mistakes/f/new.py", "# new", True),
        ("assignments/a/assignment.toml", 'title = "A"\n[limits]\ncall_seconds = 1', True),
        ("assignments/a/assignment.toml", 'title = "B"\n[policy]\nattempts = 1', False),
        ("assignments/a/README.md", "A handout", False),
        ("assignments/a/__pycache__/test_public.pyc", "x", False),
    ],
)
def test_what_a_result_depends_on(tmp_path, path, text, regrades):
    def fingerprint(files):
        return assignment_fingerprint(load_assignment(write_files(tmp_path, files) / "assignments/a"))

    before = fingerprint({"assignments/a/assignment.toml": 'title = "A"', "reference/a/solution.py": ""})
    assert (fingerprint({path: text}) != before) == regrades


def test_a_second_download_adds_to_the_first(download, tmp_path, out):
    write_files(
        tmp_path, {"r.csv": "username,name\nann,Ann Ash\nbob,\ncy,\ndee,\n", "late/bob.py": "right right"}
    )
    run(download, out, roster=tmp_path / "r.csv")
    outcome = run(tmp_path / "late", out)
    assert totals(out) == {"ann": "5", "bob": "5", "cy": "3", "dee": ""}
    assert read_grades(out)["ann"]["name"] == "Ann Ash"
    assert "Kept from an earlier download: ann, cy" in outcome.book.run.notices[0]

    autograder("show", "bob", "--out", out, "--files", tmp_path / "bob")
    assert (tmp_path / "bob/attempt-1/bob.py").read_text() == "right right"
    assert (tmp_path / "bob/replaced-1/bob.py").read_text() == "squares 7"


def test_dated_attempts_add_up_across_downloads_in_any_order(tmp_path, out):
    run(blackboard(tmp_path / "second", ("ann", 6, "right 0")), out)
    (grade,) = run(blackboard(tmp_path / "first", ("ann", 2, "right right")), out).book.grades
    assert ([attempt.points for attempt in grade.attempts], grade.total) == ([5, 3], 3)


def test_an_account_keeps_its_row_through_a_change_of_name_and_namesakes_stay_apart(tmp_path, out):
    run(write_files(tmp_path / "1", {"ashann_11_901_hw.py": "0 0", "elmbo_12_902_hw.py": "right 0"}), out)
    run(write_files(tmp_path / "2", {"oakann_11_903_hw.py": "right right", "elmbo_13_904_hw.py": "0 0"}), out)
    assert totals(out) == {"elmbo_12": "3", "elmbo_13": "0", "oakann_11": "5"}


def test_replace_leaves_the_others_out(download, out):
    run(download, out)
    run(download / "ann.py", out, whole_class=True)
    assert list(outputs(out)) == ["grades.csv", "report.html", "ann.html"]
    assert totals(out) == {"ann": "5"}
    assert run(download, out).graded == 0
    assert totals(out) == {"ann": "5", "bob": "1", "cy": "3"}


def test_the_output_may_lie_among_the_submissions(download):
    run(download, download / "out")
    run(download, download / "out")
    assert list(totals(download / "out")) == ["ann", "bob", "cy"]


def test_one_folder_holds_one_assignment(download, out):
    run(download, out)
    run(download, out, title="Doubling, corrected")
    with pytest.raises(InputError, match="holds the grades of doubling"):
        run(download, out, name="halving", title="Halving")


def test_an_edited_grades_file_is_kept(download, out):
    run(download, out)
    edited = (out / "grades.csv").read_bytes() + b"my own notes\r\n"
    (out / "grades.csv").write_bytes(edited)
    assert run(download, out).edited_grades.read_bytes() == edited
    assert run(download, out).edited_grades is None


def test_a_killed_run_resumes_to_the_same_files(download, tmp_path, out):
    run(download, tmp_path / "unbroken")
    run(download, out, fingerprint="old tests")
    kill = "lambda done: time.sleep(1.1) if done == 0 else done == 2 and os._exit(9)"
    assert in_new_process(f"run(download, out, grader=ScriptedGrader({kill}))", download, out).returncode == 9
    with pytest.raises(InputError, match="has not finished"):
        read_gradebook(out)
    assert "Total: 1 / 5" in autograder("show", "bob", "--out", out).stdout

    assert run(download, out).graded < 3
    assert outputs(out) == outputs(tmp_path / "unbroken")


def test_a_second_run_on_the_folder_is_refused(download, out):
    rivals = []
    start_rival = lambda done: done or rivals.append(in_new_process("run(download, out)", download, out))  # noqa: E731
    run(download, out, grader=ScriptedGrader(start_rival))
    assert "FolderInUse: Another run is using" in rivals[0].stderr
    assert totals(out) == {"ann": "5", "bob": "1", "cy": "3"}


def test_a_store_that_cannot_grow_loses_nothing(download, out):
    run(download, out)
    before = outputs(out)
    write_files(download, {"dee.py": "right right " + "#" * 500_000})
    no_room = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))\n"
    assert "HostError: Cannot write" in in_new_process(no_room + "run(download, out)", download, out).stderr
    assert outputs(out) == before
    assert run(download, out).graded == 1


def test_a_newer_or_damaged_store_is_left_alone(download, out):
    run(download, out)
    with closing(sqlite3.connect(out / "gradebook.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="newer autograder"):
        run(download, out)
    (out / "gradebook.sqlite").write_text("my notes " * 100)
    with pytest.raises(InputError, match="damaged"):
        run(download, out)
    assert (out / "gradebook.sqlite").read_text() == "my notes " * 100


@pytest.mark.parametrize("with_roster", [False, True])
@pytest.mark.parametrize(
    ("files", "key", "roster"),
    [
        (
            ["ashann_11_901_hw.py", "elmbo_12_902_hw.py"],
            "ashann_11",
            'Student,ID,SIS Login ID,Section,group\n"Ash, Ann",11,aash,A,Owls\n"Elm, Bo",12,belm,A,\n',
        ),
        (
            ["Ann Ash_11_assignsubmission_file/hw.py", "Bo Elm_12_assignsubmission_file/hw.py"],
            "Ann Ash_11",
            "Identifier,Full name,group\nParticipant 11,Ann Ash,Owls\nParticipant 12,Bo Elm,\n",
        ),
    ],
)
def test_one_file_named_as_in_the_grades_takes_that_students_place(
    tmp_path, out, files, key, roster, with_roster
):
    write_files(tmp_path, {"r.csv": roster, f"{key}.py": "right right"})
    download = write_files(tmp_path / "in", dict.fromkeys(files, "right 0"))
    before = run(download, out, roster=tmp_path / "r.csv" if with_roster else None).book
    after = run(tmp_path / f"{key}.py", out).book
    assert [grade.total for grade in after.grades] == [5, 3]
    assert [grade.student for grade in after.grades] == [grade.student for grade in before.grades]
    assert after.run.format == before.run.format


def test_other_files_with_the_same_date_are_flagged_unless_they_are_a_correction(tmp_path, out):
    policy = Policy(due="2026-03-05", time_zone="UTC", late_percent_per_day=10)
    run(blackboard(tmp_path / "1", ("ann", 2, "0 0"), ("bob", 2, "0 0")), out, policy=policy)
    run(blackboard(tmp_path / "2", ("ann", 2, "right 0")), out, policy=policy)
    run(write_files(tmp_path / "3", {"bob.py": "right 0"}), out, policy=policy)
    ann, bob = read_grades(out).values()
    assert "other files with the same date" in ann["notes"]
    assert (bob["total"], bob["notes"]) == ("3", "")


def test_a_correction_outlasts_the_old_download_and_yields_to_new_work(tmp_path, out):
    roster = 'Student,ID,SIS Login ID,Section\n"Ash, Ann",11,aash,A\n"Elm, Bo",12,belm,A\n"Wu, Cy",13,cwu,A\n'
    write_files(tmp_path, {"r.csv": roster, "fix/aash.py": "right right", "fix/cwu.py": "0 right"})
    download = write_files(tmp_path / "1", {"ashann_LATE_11_901_hw.py": "0 0", "elmbo_12_902_hw.py": "0 0"})
    run(download, out, roster=tmp_path / "r.csv")
    for submissions in [tmp_path / "fix", download]:
        run(submissions, out)
        assert totals(out) == {"ashann_11": "5", "elmbo_12": "0", "wucy_13": "2"}
        assert "Marked late by the LMS" in read_grades(out)["ashann_11"]["notes"]
    assert read_gradebook(out).run.notices[0].startswith("Kept from an earlier download: wucy_13.")

    run(write_files(tmp_path / "2", {"ashann_LATE_11_903_hw.py": "right 0"}), out)
    assert totals(out)["ashann_11"] == "3"
    assert "correction aash.py gave way" in read_grades(out)["ashann_11"]["notes"]
    run(download, out, whole_class=True)
    assert totals(out) == {"ashann_11": "0", "elmbo_12": "0", "wucy_13": ""}


def test_a_misnamed_correction_is_flagged(tmp_path, out):
    run(write_files(tmp_path / "1", {"ashann_11_901_hw.py": "0 0"}), out)
    run(write_files(tmp_path / "2", {"ann.py": "right right"}), out)
    assert totals(out) == {"ann": "5", "ashann_11": "0"}
    assert "Named for nobody" in read_grades(out)["ann"]["notes"]


def test_a_groups_work_follows_the_roster(tmp_path, out):
    download = write_files(tmp_path / "in", {"owls.py": "right right"})
    for ann, bob, expected in [
        ("", "", {"ann": "", "bob": "", "owls": "5"}),
        ("Owls", "Owls", {"ann": "5", "bob": "5"}),
        ("", "Owls", {"ann": "", "bob": "5"}),
    ]:
        write_files(tmp_path, {"r.csv": f"student,group\nann,{ann}\nbob,{bob}\n"})
        run(download, out, roster=tmp_path / "r.csv")
        assert totals(out) == expected


def test_work_under_another_of_a_students_ids_takes_the_place_of_the_first(tmp_path, out):
    files = {"r.csv": "username,sid\nann,0017\n", "ann.py": "0 0", "0017.py": "right right"}
    run(write_files(tmp_path, files) / "ann.py", out, roster=tmp_path / "r.csv")
    run(tmp_path / "0017.py", out)
    assert totals(out) == {"0017": "5"}


def test_a_moodle_team_is_not_the_participant_with_its_number(tmp_path, out):
    run(write_files(tmp_path / "1", {"Owls_7_assignsubmission_file/hw.py": "right right"}), out)
    run(write_files(tmp_path / "2", {"Al Roy_7_assignsubmission_file/hw.py": "0 0"}), out)
    assert totals(out) == {"Al Roy_7": "0", "Owls_7": "5"}


def test_two_students_never_share_a_page(tmp_path, out):
    (out / "feedback").mkdir(parents=True)
    (out / "feedback/ann.html").symlink_to("Ann.html")  # as on a disk that ignores letter case
    with pytest.raises(InputError, match="Ann and ann would share"):
        run(write_files(tmp_path / "in", {"Ann.py": "right right", "ann.py": "0 0"}), out)


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere file names are always Unicode")
@pytest.mark.skipif(not f"{HERE}{sys.prefix}".isascii(), reason="Python itself needs that locale's paths")
def test_a_name_that_the_locale_cannot_spell_is_explained(download, out, monkeypatch):
    run(write_files(download, {"zoë.py": "right right"}), out)
    monkeypatch.setenv("LC_ALL", "C")
    monkeypatch.setenv("PYTHONUTF8", "0")
    assert "Run again with PYTHONUTF8=1" in in_new_process("run(None, out)", download, out).stderr


@pytest.mark.parametrize("cut", [100, 4096])
def test_a_store_that_was_cut_short_is_a_clear_error(download, out, cut):
    run(download, out)
    path = out / "gradebook.sqlite"
    path.write_bytes(rest := path.read_bytes()[:-cut])
    for use in [lambda: run(download, out), lambda: read_gradebook(out)]:
        with pytest.raises(InputError, match="is damaged"):
            use()
    assert path.read_bytes() == rest


def test_a_fact_from_a_later_version_is_never_passed_over_and_none_can_be_changed(download, out):
    run(download, out)
    with closing(sqlite3.connect(out / "gradebook.sqlite", isolation_level=None)) as connection:
        with pytest.raises(sqlite3.IntegrityError, match="only ever added"):
            connection.execute("DELETE FROM ledger")
        connection.execute("INSERT INTO ledger VALUES (NULL, 9, 'ta', '2030-01-01', 'Pardon', '{}')")
    with pytest.raises(InputError, match="newer autograder"):
        read_gradebook(out)


def test_only_pages_that_changed_or_were_touched_are_written_again(download, out):
    run(download, out)
    first = outputs(out)
    untouched = (out / "feedback/cy.html").stat().st_ino
    write_files(out, {"feedback/ann.html": "spoilt", "marks.csv": "student,double\nbob,2\n"})
    run(None, out)
    changed = {name for name, content in outputs(out).items() if content != first[name]}
    assert changed == {"grades.csv", "report.html", "bob.html"}
    assert (out / "feedback/cy.html").stat().st_ino == untouched
