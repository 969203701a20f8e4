"""What otter cannot be compared on: limits, secrets, feedback, and the differences made on purpose."""

import json

import pytest
from otter_course import doctest_file, make_zip
from support import autograder, notebook, read_grades, write_files

SECRET = "zebra-4471"
NAME = "q2: <b>twice</b>"

TESTS = {
    "q1": doctest_file(
        "q1",
        {
            "code": ">>> n = 1\n>>> add(n, 2)\n3",
            "failure_message": "Try plus.",
            "success_message": "Well added.",
        },
        {"code": f">>> add('{SECRET}', '!')\n'{SECRET}!'", "hidden": True, "failure_message": "Strings too."},
        ">>> add(0, 0)\n0",
        ">>> add(5, 0)\n5",
        points=4,
    ),
    "q2": f"""
        from otter.test_files import test_case
        OK_FORMAT = False
        name = {NAME!r}
        points = [1, 2]
        KEY = {SECRET!r}
        SMALL = 3

        @test_case(hidden=True, name={SECRET!r})
        def test_text(twice):
            assert twice(KEY) == KEY + KEY

        @test_case()
        def test_number(twice):
            assert twice(SMALL) == 6, f"got {{twice(SMALL)}}"
    """,
    "q10": doctest_file("q10", ">>> last\n1"),
}
BEGIN = "import otter\ngrader = otter.Notebook()"
ADD = "def add(a, b):\n    return a + b"
TWICE = "def twice(x):\n    return x * 2"
END = "last = 1\ngrader.check_all()\ngrader.export(run_tests=True)"


def answers(add=ADD, twice=TWICE, end=END, begin=BEGIN):
    return notebook(begin, add, "grader.check('q1')", twice, "grader.check('q2')", end)


def with_odd_metadata(content):
    parsed = json.loads(content)
    parsed["metadata"] = {"otter": {"OK_FORMAT": True, "tests": {"q10": {"name": "q10", "points": 99}}}}
    parsed["cells"][1]["metadata"] = {"tags": None, "otter": 3}
    return b"\xef\xbb\xbf" + json.dumps(parsed).encode()


CLASS = {
    "right.ipynb": answers(),
    "wrong.ipynb": answers(add="def add(a, b):\n    return a * b"),
    "empty.ipynb": b"",
    "cut_off.ipynb": answers()[:100],
    "odd_metadata.ipynb": with_odd_metadata(answers()),
    "hangs_once.ipynb": answers(add="def add(a, b):\n    while a == 0: pass\n    return a + b"),
    "hangs_always.ipynb": answers(add="def add(a, b):\n    while True: pass"),
    "hanging_cell.ipynb": answers(twice=f"{TWICE}\nwhile True: pass"),
    "dies.ipynb": answers(twice="import os\ndef twice(x):\n    os._exit(1)"),
    "exits.ipynb": answers(twice="def twice(x):\n    raise SystemExit"),
    "no_module.ipynb": answers(twice=f"import not_installed_here\n{TWICE}"),
    "writes_outside.ipynb": answers(twice=f"open('FOLDER/notes.txt', 'w')\n{TWICE}"),
    "renamed.ipynb": answers(begin="import otter\ngrader = otter.Notebook('hw.ipynb')", end="last = add = 1"),
    "several/hw.ipynb": answers(add="from mine import add"),
    "several/mine.py": ADD,
    "several/starter.ipynb": answers(add="def add(a, b):\n    ...", twice="twice = ...", end="last = ..."),
    "several/tests/q10.py": doctest_file("q10", ">>> 1\n1", points=99),
    # It keeps all that it is given, and says so wherever it can.
    "remembers.ipynb": answers(
        add="seen = []\ndef add(a, b):\n    seen.append(a)\n    print(seen)\n    return seen",
        twice="def twice(x):\n    seen.append(x)\n    raise ValueError(seen)",
        end="last = seen\nraise ValueError(seen)",
    ),
    "only_later.ipynb": answers(
        add="seen = []\ndef add(a, b):\n    seen.append(a)\n    return seen if len(seen) > 3 else a + b"
    ),
    "reads_files.ipynb": answers(
        end="""
            import pathlib
            def can_read(path):
                try:
                    return bool(pathlib.Path(path).read_bytes())
                except OSError:
                    return False
            paths = "FOLDER/autograder.zip", "FOLDER/class/right.ipynb", "tests/q1.py"
            last = 1 + sum(map(can_read, paths))
        """
    ),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("otter")
    make_zip(folder / "autograder.zip", TESTS, {"token": "not-for-students"})
    toml = 'title = "Sums"\n[limits]\ncall_seconds = 0.3\nload_seconds = 0.3\n'
    write_files(folder, {"autograder.toml": toml})
    files = {k: v.replace(b"FOLDER", bytes(folder)) if isinstance(v, bytes) else v for k, v in CLASS.items()}
    write_files(folder / "class", files)
    autograder("grade", folder / "autograder.zip", folder / "class", "--out", folder / "out")
    return folder


def page(folder, student):
    return (folder / "out/feedback" / f"{student}.html").read_text()


@pytest.mark.parametrize(
    ("student", "status", "points"),
    [
        ("right", "graded", "4 3 1"),
        ("wrong", "graded", "1 3 1"),
        ("empty", "unreadable", "0 0 0"),
        ("cut_off", "unreadable", "0 0 0"),
        ("odd_metadata", "graded", "4 3 1"),
        ("hangs_once", "graded", "3 3 1"),
        ("hangs_always", "graded", "0 3 1"),
        ("hanging_cell", "partly loaded", "4 3 1"),
        ("dies", "graded", "4 0 1"),
        ("exits", "graded", "4 0 1"),
        ("no_module", "partly loaded", "4 0 1"),
        ("renamed", "graded", "4 3 1"),
        ("several", "graded", "4 3 1"),
        ("remembers", "partly loaded", "0 0 0"),
        ("only_later", "graded", "3 3 1"),
        ("reads_files", "graded", "4 3 1"),
    ],
)
def test_points(folder, student, status, points):
    row = read_grades(folder / "out")[student]
    assert (row["status"], " ".join(row[question] for question in ("q1", NAME, "q10"))) == (status, points)


def test_questions_are_in_natural_order(folder):
    assert list(read_grades(folder / "out")["right"])[3:6] == ["q1", NAME, "q10"]


def test_a_public_failure_is_explained(folder):
    feedback = page(folder, "wrong")
    for part in ("n = 1\nadd(n, 2)", 'class="expected">3<', 'class="actual">2<', "Try plus."):
        assert part in feedback
    assert "Well added." not in feedback
    assert "Well added." in page(folder, "right")
    assert "q2: &lt;b&gt;twice" in feedback


def test_no_feedback_holds_a_hidden_case(folder):
    for path in (folder / "out/feedback").iterdir():
        assert SECRET not in path.read_text(), path
        assert "Strings too." not in path.read_text(), path
    # The words are there all the same, from a run that saw only public inputs.
    feedback = page(folder, "remembers")
    assert "ValueError: [1, 0, 5, 3]" in feedback
    assert "assert twice(SMALL) == 6" in feedback
    assert "its details cannot be shown" in page(folder, "only_later")


def test_staff_see_hidden_cases_and_the_caveat(folder):
    shown = autograder("show", "wrong", "--out", folder / "out").stdout
    assert SECRET in shown
    assert "Strings too." in shown
    assert "forge a pass" in (folder / "out/report.html").read_text()


def test_what_may_not_be_the_students_fault_is_flagged(folder):
    notes = {student: row["notes"] for student, row in read_grades(folder / "out").items()}
    for student in ("hangs_once", "hanging_cell", "dies"):
        assert "Otter has no limits" in notes[student]
    assert "neither installed nor handed in" in notes["no_module"]
    assert "outside its folder" in notes["writes_outside"]
    assert notes["right"] == notes["wrong"] == ""


def test_a_hang_is_named(folder):
    assert "while True: pass" in page(folder, "hanging_cell")
    assert page(folder, "hangs_always").count("Limit: <code>call_seconds</code>") == 2


def test_only_a_changed_zip_is_graded_again(tmp_path):
    write_files(tmp_path, {"class/ann.py": "last = 1"})
    command = "grade", tmp_path / "hw.zip", tmp_path / "class", "--out", tmp_path / "out"
    for settings, value, graded, total in [({}, 1, 1, "1"), ({"pdf": True}, 1, 0, "1"), ({}, 2, 1, "0")]:
        make_zip(tmp_path / "hw.zip", {"q": doctest_file("q", f">>> last\n{value}")}, settings)
        assert f"Graded {graded} new" in autograder(*command).stdout
        assert read_grades(tmp_path / "out")["ann"]["total"] == total


def test_a_slow_cell_gets_its_full_time_only_if_points_depend_on_it(tmp_path):
    make_zip(tmp_path / "autograder.zip", {"q10": TESTS["q10"]})
    slow = "import time\ndef train():\n    while time.process_time() < end: pass\n    return 1"
    slow += "\nend = time.process_time() + 1"
    files = {
        "autograder.toml": 'title = "Slow"\n[limits]\nfirst_try_seconds = 0.3\n',
        "class/needed.ipynb": notebook(slow, "last = train()"),
        "class/needless.ipynb": notebook(slow, "train()", "last = 1"),
    }
    write_files(tmp_path, files)
    autograder("grade", tmp_path / "autograder.zip", tmp_path / "class", "--out", tmp_path / "out")
    assert [row["total"] for row in read_grades(tmp_path / "out").values()] == ["1", "1"]
    assert "left out" in page(tmp_path, "needless") and "left out" not in page(tmp_path, "needed")
