"""From `new --notebook` to grades, and the other kinds of reference, through the real commands."""

import shutil
import subprocess
import sys

import pytest
from masters import cell_sources, course_with, master
from support import autograder, read_grades, write_files

LAYERS = {
    "layers.py": """
        def forward(x):
            return 2 * x, [x]

        def backward(dout, cache):
            return 2 * dout * cache.copy().pop()
    """,
    "solution.ipynb": master(
        "import layers\nfrom autograder import check\nfrom inputs import X",
        'check("backward")',
        "outs = [layers.forward(X)[0]]  # SOLUTION",
        'check("q2")',
        "outs.append(0)\nopen('log.txt', 'w').close()",
    ),
}
READS = {
    "backward": "assert student.layers.backward(1, student.layers.forward(3)[1]) == 6",
    "q2": "from inputs import X; assert list(student.outs) == [2 * X]",
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("masters")
    autograder("new", "near", "--notebook", cwd=folder)
    course_with(folder, LAYERS, READS, '[waive]\nlookup_table = "A lab."', **{"given/inputs.py": "X = 4"})
    return folder


def test_a_new_notebook_is_released_and_graded(course):
    autograder("release", "assignments/near", "--quick", "--out", "out", cwd=course)
    blank = (course / "out/near/near.ipynb").read_text(encoding="utf-8")
    assert "np.sqrt" not in blank
    solved = blank.replace("raise NotImplementedError", "return np.linalg.norm(gaps)")
    centred = "scaled = (people - people.mean(0))"
    class_ = {
        "blank.ipynb": blank,
        "right.ipynb": solved.replace("scaled = ...", f"{centred} / people.std(0)"),
        "slip.ipynb": solved.replace("scaled = ...", centred),
    }
    write_files(course / "class", class_)
    autograder("grade", "assignments/near", "class", "--out", "grades", "--no-sandbox", cwd=course)
    grades = {student: (row["q1"], row["q2"]) for student, row in read_grades(course / "grades").items()}
    assert grades == {"blank": ("0", "0"), "right": ("4", "6"), "slip": ("1", "6")}
    assert "centred, but not scaled" in (course / "grades/feedback/slip.html").read_text(encoding="utf-8")


def test_plain_pytest_sees_variables_as_they_were_checked_and_leaves_no_file(course):
    done = subprocess.run([sys.executable, "-m", "pytest", "assignments"], cwd=course, capture_output=True)
    assert b"6 passed" in done.stdout, done.stdout
    assert not list(course.rglob("log.txt"))


def test_modules_with_a_cache_verify_and_a_waived_claim_is_reported(course):
    out = autograder("release", "assignments/a", "--quick", "--jobs", "1", "--out", "out", cwd=course).stdout
    assert "warn  A lookup table" in out
    assert "Waived: A lab." in out


def test_a_draft_is_written_although_the_reference_fails(course, tmp_path):
    shutil.copytree(course, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("out"))
    write_files(tmp_path, {"assignments/a/given/inputs.py": "X = 1 / 0"})
    autograder("release", "assignments/a", "--draft", "--out", "out", cwd=tmp_path)
    assert "outs = ..." in cell_sources((tmp_path / "out/a-draft/a.ipynb").read_bytes())
    assert not (tmp_path / "out/a.zip").exists()


def test_an_assignment_that_is_all_marked_by_hand_is_released_and_collected(tmp_path):
    config = 'title = "Essay"\n[manual.why]\npoints = 3\nprompt = "Why validate?"'
    write_files(tmp_path, {"assignments/essay/assignment.toml": config})
    autograder("release", "assignments/essay", "--out", "out", cwd=tmp_path)
    assert "Why validate?" in (tmp_path / "out/essay/essay.py").read_text(encoding="utf-8")
    assert "Answer (why)" in (tmp_path / "out/essay/essay.ipynb").read_text(encoding="utf-8")
    autograder("grade", "assignments/essay", "out/essay/essay.py", "--out", "g", "--no-sandbox", cwd=tmp_path)
    assert read_grades(tmp_path / "g")["essay"]["possible"] == "3"
