"""The zip from `release --gradescope`: both of its scripts, run for real on Gradescope's folder layout."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from gradescope_site import EARLY, Site, metadata, seen_by_student
from support import ROOT, autograder, notebook, write_files

if sys.platform != "linux" or os.geteuid():
    pytest.skip("Gradescope runs its scripts as root, on Linux", allow_module_level=True)

sys.path += [str(ROOT / "tests/cluster"), str(ROOT / "tests/sandbox")]
import notebook_course
from sandbox_hosts import BARE_KERNEL

COURSE = {
    "assignments/hw/assignment.toml": """
        title = "Homework"
        [limits]
        call_seconds = 2
        [policy]
        late_percent_per_day = 10
        attempts = 3
    """,
    "assignments/hw/handout.md": "# Homework\n\nWrite `double` and `largest`.\n",
    "assignments/hw/test_public.py": '''
        from hypothesis import given, settings, strategies as st
        from autograder import question

        @question("double", points=1)
        def test_two(student):
            """Twice 2 is 4."""
            assert student.double(2) == 4

        @question("largest", points=1)
        @settings(max_examples=10)
        @given(st.lists(st.integers(1, 9), min_size=2))
        def test_digits(student, xs):
            """The largest of some digits."""
            assert student.largest(xs) == sorted(xs)[-1]
    ''',
    "assignments/hw/test_hidden.py": '''
        from hypothesis import given, settings, strategies as st
        from autograder import question

        @question("double", points=4)
        @settings(max_examples=10)
        @given(st.integers(770_000, 779_999))
        def test_big(student, reference, x):
            """Big numbers."""
            assert student.double(x) == reference.double(x)

        @question("largest", points=4)
        def test_negative(student):
            """Negative numbers."""
            assert student.largest([-7, -3]) == -3
    ''',
    "reference/hw/solution.py": '''
        def double(x):
            """Twice x."""
            return x + x

        def largest(xs):
            """The largest."""
            return max(xs)
    ''',
    "reference/hw/mistakes/zero.py": '''
        """Starts from zero

        What if all are below it?
        """
        def largest(xs):
            return max(0, *xs)
    ''',
}
LARGEST = "def largest(xs):\n    return max(xs)\n"
RIGHT = {"hw.py": f"def double(x):\n    return 2 * x\n{LARGEST}"}


def oldest_python():
    """Python 3.10, as in Gradescope's image, if this machine has it."""
    folders = [Path(found).parent for found in [shutil.which("python3.10")] if found]
    if shutil.which("pyenv"):
        prefix = subprocess.run(["pyenv", "prefix", "3.10"], capture_output=True, text=True).stdout.strip()
        folders = [Path(prefix, "bin")] if prefix else []
    return [str(folder) for folder in folders]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = write_files(tmp_path_factory.mktemp("course"), COURSE)
    autograder("release", "assignments/hw", "--out", "staff", "--gradescope", "--quick", cwd=course)
    return course


@pytest.fixture(scope="module")
def site(course):
    # pytest's own folders are closed to other users, and students' code runs as one.
    with tempfile.TemporaryDirectory(prefix="gradescope-") as root:
        site = Site(Path(root), course / "staff/hw-gradescope.zip")
        site.environment["PATH"] = os.pathsep.join([*oldest_python(), os.environ["PATH"]])
        options = {"env": site.environment, "capture_output": True, "text": True, "cwd": "/"}
        describe = ["bash", "-c", "command -v python3; python3 -V; python3 -m pip list"]
        before = subprocess.run(describe, **options).stdout
        built = subprocess.run(["bash", site.root / "source/setup.sh"], umask=0o077, **options, **BARE_KERNEL)
        assert built.returncode == 0, built.stdout + built.stderr
        site.build_log, site.system_python = (
            built.stdout,
            (before, subprocess.run(describe, **options).stdout),
        )
        yield site


@pytest.fixture(scope="module")
def right(site):
    cells = ["!pip install x", "def double(x):\n    return 2 * x", LARGEST]
    return site.submit({"work/hw.ipynb": notebook(*cells)}), site.submit(RIGHT, **BARE_KERNEL)


@contextmanager
def replaced(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))
    try:
        yield
    finally:
        path.write_text(text)


def entry(results, name):
    [found] = [test for test in results["tests"] if name in test["name"]]
    return found


def assert_not_graded(results):
    assert results["score"] == -1
    assert "not your grade" in entry(seen_by_student(results), "NOT GRADED")["output"]


def test_the_zip_is_never_written_among_the_students_files(course):
    assert [path.name for path in (course / "staff").iterdir()] == ["hw-gradescope.zip"]
    refusal = autograder("release", "assignments/hw", "--out", "staff", cwd=course, expect=2)
    assert "holds the answers" in refusal.stderr
    autograder("release", "assignments/hw", "--out", "handed-out", "--quick", cwd=course)
    for out in ("handed-out", "handed-out/hw", "handed-out/hw/deeper"):
        refusal = autograder("release", "assignments/hw", "--out", out, "--gradescope", cwd=course, expect=2)
        assert "files for students" in refusal.stderr


def test_setup_proves_the_reference_and_leaves_the_systems_python_alone(site):
    assert "The reference earns all 10 points" in site.build_log
    before, after = site.system_python
    assert "Python 3" in before
    assert before == after


def test_right_work_gets_full_marks_on_either_kernel(right):
    for results in right:
        assert results["score"] == 10
        assert sum(test["score"] for test in results["tests"]) == 10
        assert sum(test.get("max_score", 0) for test in results["tests"]) == 10
        seen = seen_by_student(results)
        assert "score" not in seen
        assert [test["score"] for test in seen["tests"] if "max_score" in test] == [1, 1]


def test_notebooks_modules_given_files_and_data_are_graded(site, tmp_path):
    write_files(tmp_path, notebook_course.COURSE)
    autograder("release", "assignments/ml", "--out", "staff", "--gradescope", "--quick", cwd=tmp_path)
    with tempfile.TemporaryDirectory(prefix="gradescope-") as root:
        other = Site(Path(root), tmp_path / "staff/ml-gradescope.zip")
        (other.root / "python").symlink_to(site.root / "python")
        prepare = [other.root / "python/bin/python", "-P", "-m", "autograder.gradescope", "prepare", root]
        subprocess.run(prepare, check=True, **BARE_KERNEL)
        for student, (files, total) in notebook_course.SUBMISSIONS.items():
            results = other.submit(files, **BARE_KERNEL)
            assert results["score"] == sum(test["score"] for test in results["tests"]) == total, other.log
            assert ("Right, but it uses your" in json.dumps(results)) == (student == "slips")
            assert "Right, but" not in json.dumps(seen_by_student(results))


def test_nothing_seen_before_publishing_depends_on_a_hidden_test(site, right):
    """`double` is a non-answer, which only hidden inputs show, and `largest` is a known mistake."""
    source = """
        def double(x):
            print("given", x)
            return 4
        def largest(xs):
            return max(0, *xs)
    """
    results = site.submit({"hw.py": source}, **BARE_KERNEL)
    assert seen_by_student(results) == seen_by_student(right[1])
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 1
    assert entry(results, "judged again")["score"] == -1
    assert entry(results, "Starts from zero")["output"] == "What if all are below it?"
    assert "given 77" in site.log
    assert "77" not in json.dumps(results)


def test_student_code_cannot_read_the_source_or_write_the_results_on_a_bare_kernel(site):
    source = f"""
        import os
        def outcome(path, mode):
            try:
                open({str(site.root)!r} + "/" + path, mode).close()
            except PermissionError:
                return "refused"
            return "allowed"
        def double(x):
            reads = ["source/course/reference/hw/solution.py", "source/course/assignments/hw/test_hidden.py",
                     "source/prepared.pickle", "submission_metadata.json", "results/stdout"]
            writes = ["results/results.json", "results/new", "run_autograder", "new", "python/lib/new"]
            print(*[outcome(path, "rb") for path in reads], *[outcome(path, "ab") for path in writes])
            print("control", outcome("python/bin/python", "rb"), "root" if os.geteuid() == 0 else "user")
            print("<b>\\x1b[2J")
            return 0
    """
    output = entry(site.submit({"hw.py": source}, **BARE_KERNEL), "Twice 2")["output"]
    assert " ".join(["refused"] * 10) + "\ncontrol allowed user\n<b>\\x1b[2J" in output


@pytest.mark.parametrize(
    ("files", "reason"),
    [({}, ".py"), ({"hw.zip": b"PK broken"}, "cannot be unpacked"), ({"hw.py": "def double(:"}, "line 1")],
)
def test_unreadable_work_gets_a_zero_with_a_reason(site, files, reason):
    results = site.submit(files)
    assert results["score"] == 0
    assert reason in entry(seen_by_student(results), "Your submission")["output"]


def test_a_memory_hog_costs_one_question_and_the_container_stays_within_its_memory(site):
    hog = "def double(x):\n    held = []\n    while True:\n        held.append(b'x' * 2**20)\n"
    process, peak = site.start({"hw.py": hog + LARGEST}, **BARE_KERNEL), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in psutil.Process(process.pid).children(True)))
        time.sleep(0.05)
    results = site.finish(process)
    assert results["score"] == 5
    assert "more than 384 MB" in entry(results, "Twice 2")["output"]
    assert peak < 768 * 2**20


def test_a_late_penalty_is_taken_but_only_the_lateness_is_shown(site):
    results = site.submit(RIGHT, metadata("2026-03-07T00:30:00.000000-08:00", [(EARLY, "3.0")]))
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 8
    seen = seen_by_student(results)
    assert entry(seen, "Your attempt")["output"] == "This is attempt 2 of 3. This attempt is 2 days late."
    assert not [test for test in seen["tests"] if test["score"] < 0]


def test_an_attempt_too_many_keeps_the_last_score_unseen(site):
    earlier = [(f"2026-02-2{day}T10:00:00-08:00", score) for day, score in enumerate([1, 9, 6.25])]
    results = site.submit(RIGHT, metadata(earlier=earlier))
    assert results["score"] == 6.25
    seen = json.dumps(seen_by_student(results))
    assert "over the limit of 3 attempts" in seen
    assert "6.25" not in seen


def test_a_broken_assignment_is_no_zero_and_shows_no_test(site):
    with replaced(site.root / "source/course/assignments/hw/test_hidden.py", "== -3", "== -31337"):
        results = site.submit(RIGHT)
    assert_not_graded(results)
    assert "31337" not in json.dumps(results)
    assert "test_negative" in site.log


def test_broken_metadata_is_no_zero(site):
    assert_not_graded(site.submit(RIGHT, {"id": 1}))
    assert "created_at" in site.log


def test_a_grader_that_is_killed_for_memory_is_no_zero(site):
    process = site.start(RIGHT)
    while not (graders := [p for p in psutil.Process(process.pid).children(True) if p.name() == "python"]):
        time.sleep(0.01)
    graders[0].send_signal(signal.SIGKILL)
    assert_not_graded(site.finish(process))
    assert "NOT GRADED" in site.log


def test_the_run_ends_itself_before_gradescopes_timeout(site):
    sleeper = {"hw.py": "import time\ndef double(x):\n    time.sleep(25)\n    return 2 * x\n" + LARGEST}
    with replaced(site.root / "run_autograder", "KILL 555 ", "KILL 3 "):
        assert_not_graded(site.submit(sleeper))
    assert "status 137" in site.log
