"""`grade --scheduler` on a real Dask cluster."""

import os
import socket
import subprocess
import sys
from contextlib import closing, contextmanager

import notebook_course
import pytest
from loopback_cluster import Cluster, is_running, until
from support import ROOT, autograder, notebook, read_grades, write_files

if sys.platform != "linux":
    pytest.skip("the sandbox needs Linux", allow_module_level=True)

sys.path += [str(ROOT / "tests/otter"), str(ROOT / "tests/sandbox")]
from otter_course import doctest_file, make_zip
from sandbox_hosts import NO_LANDLOCK

COURSE = {
    "assignments/hw/assignment.toml": 'title = "Homework"\n[limits]\nwall_seconds = 300\n',
    "assignments/hw/data/factor.txt": "2",
    "assignments/hw/test_public.py": """
        from autograder import question

        @question("double", points=1)
        def test_two(student):
            assert student.double(2) == 4
    """,
    # A machine that generated its own inputs would use its own OFFSET.
    "assignments/hw/test_hidden.py": """
        import os
        from hypothesis import given, settings, strategies as st
        from autograder import question

        @question("double", points=4)
        @settings(max_examples=20)
        @given(st.integers(0, 1000).map(lambda x: x + int(os.environ.get("OFFSET", 0))))
        def test_any(student, reference, x):
            assert student.double(x) == reference.double(x)
    """,
    "reference/hw/solution.py": "def double(x):\n    return x + x\n",
    "reference/hw/mistakes/square.py": '"""Squares\n\nAdd instead.\n"""\ndef double(x):\n    return x * x\n',
}
RIGHT = "def double(x):\n    return x * int(open('data/factor.txt').read())\n"
CLASS = {
    **{f"right{n}.py": f"import time; time.sleep(0.2)  # {n}\n{RIGHT}" for n in range(12)},
    "small.py": "def double(x):\n    return 2 * x if x <= 1000 else 0\n",
    "square.ipynb": notebook("def double(x):\n    return x ** 2"),
    "crash.py": "import os\ndef double(x):\n    os._exit(1)\n",
    "broken.py": "def double(:\n",
}
ELSEWHERE = {"OFFSET": "5000"}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = write_files(tmp_path_factory.mktemp("course"), COURSE)
    write_files(course / "class", CLASS)
    autograder("grade", "assignments/hw", "class", "--out", "local", "--jobs", "1", cwd=course)
    totals = {student: row["total"] for student, row in read_grades(course / "local").items()}
    assert [totals[key] for key in ("right0", "small", "square", "crash", "broken")] == list("55100")
    return course


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    with closing(Cluster(tmp_path_factory.mktemp("pair"))) as cluster:
        cluster.workers = [cluster.add_worker(threads, ELSEWHERE) for threads in (1, 2)]
        yield cluster


@pytest.fixture
def empty(tmp_path):
    with closing(Cluster(tmp_path)) as cluster:
        yield cluster


@contextmanager
def grading(course, cluster, out, submissions="class", assignment="assignments/hw"):
    arguments = [assignment, submissions, "--out", out, "--jobs", "1", "--scheduler", cluster.address]
    command = [sys.executable, "-m", "autograder", "grade", *arguments]
    with subprocess.Popen(
        command, cwd=course, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            yield run
        finally:
            run.kill()


def errors_of(run, expect=0):
    output, errors = run.communicate(timeout=600)
    assert run.returncode == expect, output + errors
    return errors


def assert_as_locally(course, out):
    assert read_grades(out) == read_grades(course / "local")
    for page in (course / "local/feedback").iterdir():
        assert (out / "feedback" / page.name).read_text() == page.read_text()


def is_grading(worker):
    """Whether a student's own file lies in the scratch folder of one of its runners."""
    for process in worker.children(recursive=True):
        try:
            if any(name.startswith("right") for name in os.listdir(f"/proc/{process.pid}/cwd")):  # noqa: PTH208
                return True
        except OSError:
            continue
    return False


def test_grades_and_feedback_are_as_locally_with_judges_that_stay_warm(course, pair, tmp_path):
    with grading(course, pair, tmp_path) as run:
        judges, busy = set(), set()

        def look():
            judges.update(*(worker.children() for worker in pair.workers))
            busy.update(worker.pid for worker in pair.workers if is_grading(worker))
            return run.poll() is not None

        until(look)
        assert errors_of(run) == ""
    assert_as_locally(course, tmp_path)
    assert (len(busy), len(judges)) == (2, 3)
    assert not any(map(is_running, judges))
    assert not pair.shipped()
    listening = [one for p in pair.processes for one in p.net_connections() if one.status == "LISTEN"]
    assert {one.laddr.ip for one in listening} == {"127.0.0.1"}


def test_notebooks_modules_given_files_and_data_are_graded_on_the_cluster(pair, tmp_path):
    write_files(tmp_path, notebook_course.COURSE)
    for student, (files, _) in notebook_course.SUBMISSIONS.items():
        write_files(tmp_path / "class" / student, files)
    with grading(tmp_path, pair, tmp_path / "out", assignment="assignments/ml") as run:
        errors_of(run)
    totals = {student: float(row["total"]) for student, row in read_grades(tmp_path / "out").items()}
    assert totals == {student: total for student, (_, total) in notebook_course.SUBMISSIONS.items()}


def test_an_otter_zip_is_graded_on_the_cluster_too(course, pair, tmp_path):
    tests = {"q1": doctest_file("q1", ">>> double(2)\n4", ">>> double(3)\n6", points=2)}
    make_zip(tmp_path / "autograder.zip", tests)
    answers = {"adds": "x + x", "squares": "x * x", "copies": "x"}
    files = {f"{name}.ipynb": notebook(f"double = lambda x: {body}") for name, body in answers.items()}
    write_files(tmp_path / "class", files)
    with grading(course, pair, tmp_path / "out", tmp_path / "class", tmp_path / "autograder.zip") as run:
        errors_of(run)
    totals = {student: row["total"] for student, row in read_grades(tmp_path / "out").items()}
    assert totals == {"adds": "2", "squares": "1", "copies": "0"}


def test_a_client_that_dies_leaves_nothing_on_the_workers(course, pair, tmp_path):
    with grading(course, pair, tmp_path) as run:
        until(lambda: any(map(is_grading, pair.workers)))
        assert len(pair.shipped()) == 2
        started = [process for worker in pair.workers for process in worker.children(recursive=True)]
        run.kill()
    until(lambda: not pair.shipped() and not any(map(is_running, started)))


def test_student_code_cannot_read_what_was_shipped_or_spilled(course, empty, tmp_path):
    """Dask's folder is on the worker's PYTHONPATH, whose other folders student code may read."""
    space, libraries = tmp_path / "spill/dask-scratch-space", tmp_path / "libraries"
    write_files(tmp_path, {f"{space}/spilled": "answers", f"{libraries}/library.py": ""})
    empty.add_worker(1, {"PYTHONPATH": f"{space}:{libraries}"})
    [local] = space.glob("worker-*/")
    source = f"""
        import os, socket
        def outcome(action, *args):
            try:
                action(*args)
            except PermissionError:
                return "refused"
            return "allowed"
        def double(x):
            reads = [outcome(open, path) for path in ["{libraries}/library.py", "{space}/spilled"]]
            print(*reads, outcome(os.listdir, "{local}"), outcome(socket.socket))
    """
    write_files(tmp_path / "class", {"curious.py": source})
    with grading(course, empty, tmp_path / "out", tmp_path / "class") as run:
        errors_of(run)
    assert "allowed refused refused refused" in (tmp_path / "out/feedback/curious.html").read_text()


def test_workers_may_join_be_killed_and_be_stopped_midway(course, empty, tmp_path):
    with grading(course, empty, tmp_path / "out") as run:
        assert "Waiting for a worker" in run.stderr.readline()
        for end in ("kill", "terminate"):
            worker = empty.add_worker(1, ELSEWHERE)
            until(lambda: is_grading(worker))  # noqa: B023
            started = worker.children(recursive=True)
            getattr(worker, end)()
            until(lambda: not any(map(is_running, started)))  # noqa: B023
        empty.add_worker(1, ELSEWHERE)
        errors_of(run)
    assert_as_locally(course, tmp_path / "out")
    assert not empty.shipped()


def test_a_submission_on_which_workers_keep_dying_gets_no_grade(course, tmp_path):
    write_files(tmp_path / "class", {"right.py": f"import time; time.sleep(200)\n{RIGHT}"})
    with (
        closing(Cluster(tmp_path, {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"})) as cluster,
        grading(course, cluster, tmp_path / "out", tmp_path / "class") as run,
    ):
        for _ in range(2):
            worker = cluster.add_worker()
            until(lambda: is_grading(worker))  # noqa: B023
            worker.kill()
        errors_of(run, expect=1)
    row = read_grades(tmp_path / "out")["right"]
    assert (row["status"], row["total"]) == ("grader fault", "")


def test_a_worker_without_the_sandbox_refuses_as_a_local_run_does(course, empty, tmp_path):
    empty.add_worker(**NO_LANDLOCK)
    with grading(course, empty, tmp_path / "out") as run:
        errors = errors_of(run, expect=2)
    assert "The worker at tcp://127.0.0.1" in errors
    assert "Landlock" in errors
    assert not (tmp_path / "out/grades.csv").exists()


def test_a_worker_with_other_software_refuses(course, empty, tmp_path):
    write_files(tmp_path / "old", {"hypothesis-1.0.dist-info/METADATA": "Name: hypothesis\nVersion: 1.0\n"})
    empty.add_worker(1, {"PYTHONPATH": str(tmp_path / "old")})
    with grading(course, empty, tmp_path / "out") as run:
        assert "hypothesis: 1.0 there" in errors_of(run, expect=2)


def test_a_lost_scheduler_is_a_clear_error(course, empty, tmp_path):
    with grading(course, empty, tmp_path / "out") as run:
        assert "Waiting for a worker" in run.stderr.readline()
        empty.scheduler.kill()
        errors = errors_of(run, expect=2)
    assert errors.startswith("error: Lost the scheduler")


def test_a_wrong_address_is_a_clear_error(course, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        for address, message in [
            ("", "takes an address"),
            (f"127.0.0.1:{port}", "No Dask scheduler answers"),
        ]:
            arguments = ["assignments/hw", "class", "--out", tmp_path, "--scheduler", address]
            assert message in autograder("grade", *arguments, cwd=course, expect=2).stderr


def test_only_a_run_on_a_cluster_needs_dask(course, tmp_path):
    write_files(
        tmp_path, {"sitecustomize.py": "import sys\nsys.modules.update(dask=None, distributed=None)\n"}
    )
    options = {"cwd": course, "env": {**os.environ, "PYTHONPATH": str(tmp_path)}}
    arguments = ["grade", "assignments/hw", "class/small.py", "--out", tmp_path / "out", "--jobs", "1"]
    assert "needs Dask" in autograder(*arguments, "--scheduler", "", expect=2, **options).stderr
    autograder(*arguments, **options)
    assert read_grades(tmp_path / "out")["small"]["total"] == "5"
