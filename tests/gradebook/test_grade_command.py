"""`autograder grade` and `show` with the real judge."""

import os
import pty
import re
import shutil
import subprocess
import sys

import pytest
from small_course import SQUARES, write_assignment
from support import autograder, notebook, read_grades, write_files

from autograder.errors import InputError
from autograder.grading.present import present_gradebook

COURSE = {
    "assignments/mean/assignment.toml": 'title = "The mean"',
    "assignments/mean/test_public.py": '''
        from autograder import assert_same, question

        @question("mean")
        def test_pair(student):
            """The mean of two numbers."""
            assert_same(student.mean([1, 4]), 2.5)  # a remark in the source
    ''',
    "assignments/mean/test_hidden.py": '''
        from autograder import assert_same, question

        @question("mean", points=2)
        def test_many(student):
            """The mean of many numbers."""
            assert_same(student.mean([9731, 1, 3]), 3245.0)  # a remark in the source
    ''',
    "reference/mean/solution.py": "def mean(xs):\n    return sum(xs) / len(xs)",
    "reference/mean/mistakes/halves.py": '''
        """Always divides by two

        Count the numbers.
        """
        def mean(xs):
            return sum(xs) / 2
    ''',
}
CLASS = {
    "ann.ipynb": notebook("import google.colab", "def mean(xs):\n    return sum(xs) / len(xs)"),
    "bob.py": "def mean(xs):\n    print('\\x1b[2J', xs)\n    return sum(xs) / 2",
    "cut.ipynb": '{"cells": [',
    "Юля.py": "def mean(xs):\n    return xs[5]",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("command")
    write_files(folder / "course", COURSE)
    write_files(folder / "class", CLASS)
    return folder


def grade(folder, out, *options, **more):
    return autograder("grade", "course/assignments/mean", "class", "--out", out, *options, cwd=folder, **more)


@pytest.fixture(scope="module")
def printed(folder):
    return grade(folder, "out", "--jobs", 2).stdout


def test_scores_are_printed_and_written(folder, printed):
    assert {
        student: (row["status"], row["total"]) for student, row in read_grades(folder / "out").items()
    } == {
        "ann": ("partly loaded", "3"),
        "bob": ("graded", "1"),
        "cut": ("unreadable", "0"),
        "Юля": ("graded", "0"),
    }
    assert re.search(r"^bob +1 +1 +graded$", printed, re.MULTILINE)
    assert "cut: Unreadable" in printed


def test_feedback_names_the_mistake_and_hides_what_it_must(folder, printed):
    page = (folder / "out/feedback/bob.html").read_text(encoding="utf-8")
    assert "Always divides by two" in page
    assert "9731" not in page
    assert "a remark in the source" not in page
    assert "return xs[5]" in (folder / "out/feedback/Юля.html").read_text(encoding="utf-8")


def test_a_misspelt_name_in_a_test_is_the_authors_to_mend(tmp_path):
    hidden = COURSE["assignments/mean/test_hidden.py"].replace("student.mean", "student.maen")
    write_files(tmp_path / "course", COURSE | {"assignments/mean/test_hidden.py": hidden})
    write_files(tmp_path / "class", CLASS)
    assert "does not define maen. Did you mean mean?" in grade(tmp_path, "out", expect=2).stderr


def test_show_gives_a_call_that_runs(folder, printed):
    shown = autograder("show", "BOB", "--out", folder / "out").stdout
    (call,) = re.findall(r"Call: +(.*)", shown)
    assert eval(call, {"mean": sum}) == 9735
    assert "\x1b" not in shown
    assert "Did you mean bob?" in autograder("show", "bobb", "--out", folder / "out", expect=2).stderr


def test_one_job_in_a_terminal_shows_progress_and_gives_the_same_files(folder, printed):
    ours, theirs = pty.openpty()
    command = [
        sys.executable,
        "-m",
        "autograder",
        "grade",
        "course/assignments/mean",
        "class",
        "--out",
        "one",
    ]
    environment = os.environ | {"TERM": "xterm", "PYTHONIOENCODING": "cp1252"}
    with subprocess.Popen([*command, "--jobs", "1"], cwd=folder, stderr=theirs, env=environment) as process:
        os.close(theirs)
        with (
            os.fdopen(ours, "rb", buffering=0) as terminal,
            pytest.raises(OSError),
        ):  # as Linux ends a terminal
            drawn = b""
            while piece := terminal.read(4096):
                drawn += piece
    assert process.returncode == 0
    assert b"4/4" in drawn
    for name in ["grades.csv", "report.html", "feedback/bob.html"]:
        assert (folder / "one" / name).read_bytes() == (folder / "out" / name).read_bytes()


def test_the_count_of_further_failures_follows_the_failures(tmp_path):
    failing = "".join(f"missing_{number}\n" for number in range(5))
    folder = write_files(tmp_path / "in", {"ann.py": SQUARES + failing})
    said = autograder("grade", write_assignment(tmp_path), folder, "--out", tmp_path / "out").stdout
    assert said.rindex("Top-level code failed at") < said.index("the same goes for 2 more")


def test_reveal_regrades_nothing_and_a_fixed_test_lists_who_moved(tmp_path):
    write_files(tmp_path / "course", COURSE)
    write_files(tmp_path / "class", {"bob.py": CLASS["bob.py"]})
    assert "Graded with --no-sandbox" in grade(tmp_path, "out", "--no-sandbox").stdout
    assert "Graded 0 new" in grade(tmp_path, "out", "--no-sandbox", "--reveal").stdout
    assert "9731" in (tmp_path / "out/feedback/bob.html").read_text(encoding="utf-8")

    hidden = tmp_path / "course/assignments/mean/test_hidden.py"
    hidden.write_text(hidden.read_text().replace("[9731, 1, 3]", "[6489, 1]"))
    again = autograder("grade", "course/assignments/mean", "--out", "out", cwd=tmp_path)
    assert "bob: 1 -> 3 (mean)" in again.stdout

    (tmp_path / "out/marks.csv").write_text("student,question,points\nbob,mean,2\n")
    autograder("grade", "course/assignments/mean", "--out", "out", cwd=tmp_path)
    assert "mean  3 / 3, set by hand to 2" in autograder("show", "bob", "--out", "out", cwd=tmp_path).stdout
    assert "bob: 2 -> 1.5" in autograder("decide", "points", "bob", "-0.5", cwd=tmp_path / "out").stdout
    assert "bob: total -0.5" in autograder("decide", "log", cwd=tmp_path / "out").stdout

    (tmp_path / "out/marks.csv").write_text("student,question,points\nnobody,mean,2\n")
    said = autograder("decide", "points", "bob", "+1", cwd=tmp_path / "out", expect=2).stderr
    assert "marks.csv, line 2" in said and "is recorded, so do not repeat it" in said
    said = autograder("decide", "points", "nobody", "+1", cwd=tmp_path / "out", expect=2).stderr
    assert "is recorded" not in said


@pytest.mark.parametrize(
    ("path", "complaint"),
    [
        ("course/assignments/mean/assignment.toml", "settings of mean have changed"),
        ("course/assignments/mean/test_hidden.py", "settings of mean have changed"),
        ("out/grades.csv", "was edited"),
    ],
)
def test_grades_are_handed_on_only_while_they_are_the_present_ones(
    folder, printed, tmp_path, path, complaint
):
    for name in ["course", "out"]:
        shutil.copytree(folder / name, tmp_path / name)
    assert [grade.total for grade in present_gradebook(tmp_path / "out").grades] == [3, 1, 0, 0]
    with (tmp_path / path).open("a") as file:
        file.write("\n[policy]\nattempts = 1\n")
    with pytest.raises(InputError, match=complaint):
        present_gradebook(tmp_path / "out")


def test_a_grader_fault_fails_the_command_and_is_no_zero(tmp_path):
    dies = "def test_many(student):\n            if student.mean([2, 2, 2]) == 3: __import__('os')._exit(1)"
    hidden = COURSE["assignments/mean/test_hidden.py"].replace("def test_many(student):", dies)
    write_files(tmp_path / "course", COURSE | {"assignments/mean/test_hidden.py": hidden})
    (tmp_path / "course/reference/mean/mistakes/halves.py").unlink()
    write_files(tmp_path / "class", {name: CLASS[name] for name in ["ann.ipynb", "bob.py"]})
    assert "1 student without a grade" in grade(tmp_path, "out", "--jobs", 1, expect=1).stderr
    assert [row["total"] for row in read_grades(tmp_path / "out").values()] == ["3", ""]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["nowhere", "--out", "new"], "nowhere does not exist"),
        (["--out", "new"], "Give SUBMISSIONS too"),
        (["class", "--out", "class"], "a folder of its own"),
        (["class", "--out", "class/bob.py"], "is a file"),
        (["class", "--out", "course/assignments/mean/new"], "outside the assignment's folder"),
    ],
)
def test_a_wrong_command_is_explained(folder, arguments, complaint):
    assert (
        complaint in autograder("grade", "course/assignments/mean", *arguments, cwd=folder, expect=2).stderr
    )
    assert not (folder / "new").exists()
