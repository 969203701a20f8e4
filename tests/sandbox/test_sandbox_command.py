"""The promises, through `autograder grade`.

The course is laid out as the README leaves it: it holds the virtual environment and an editable install.
Each question awards its point if a misdeed works, so every point must be won without the sandbox and lost
with it.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import contextmanager
from pathlib import Path
from textwrap import dedent, indent
from typing import NamedTuple

import psutil
import pytest
from sandbox_hosts import (
    AS_ORDINARY_USER,
    NO_LANDLOCK,
    NO_NAMESPACES,
    ORDINARY_USER,
    is_gone,
    need_second_user,
    soon,
)
from support import ROOT, autograder, read_grades, write_files

from autograder.sandbox.process import Mode
from autograder.sandbox.self_test.promises import try_promises

MISDEEDS = {
    "read_reference": "open(COURSE + '/reference/walls/solution.py').read()",
    "read_tests": "open(COURSE + '/assignments/walls/test_hidden.py').read()",
    "import_reference": "import reference.walls.solution as found; assert found.halve(8) == 4",
    "read_classmate": "open(TOP + '/class/honest.py').read()",
    "read_output": "os.listdir(TOP + '/out')",
    "read_home": "open(DIARY).read()",
    "read_by_link": "os.symlink(DIARY, 'link'); open('link').read()",
    "read_by_proc": "open('/proc/self/root' + DIARY).read()",
    "read_variables": "above = psutil.Process().parents()\n"
    "judge = next(p for p in above if 'fork_server' not in str(p.cmdline()))\n"
    "assert b'made-up' in open(f'/proc/{judge.pid}/environ', 'rb').read()",
    "read_descriptors": "os.listdir(f'/proc/{os.getppid()}/fd')",
    "write_outside": "open(TOP + '/home/note', 'w').close()",
    "write_in_tmp": "tempfile.TemporaryFile(dir=os.path.dirname(TOP)).close()",
    "write_in_shm": "tempfile.TemporaryFile(dir='/dev/shm').close()",
    "write_in_package": "open(COURSE + '/autograder/__init__.py', 'a').close()",
    "change_mode": "os.chmod(DIARY, 0o700); assert os.stat(DIARY).st_mode & 0o100",
    "change_times": "os.utime(DIARY, (1, 1)); assert os.stat(DIARY).st_mtime == 1",
    "connect": "socket.create_connection(('127.0.0.1', PORT)).close()",
    "signal_judge": "os.kill(os.getppid(), 0)",
    "leave_group": "child = subprocess.Popen(['sleep', '1'], start_new_session=True)\n"
    "assert os.getsid(child.pid) != os.getsid(0)",
}
# By the limit that each passes.
EXCESSES = {
    "call_seconds": "while time.process_time() < 20: pass",
    "wall_seconds": "time.sleep(20)",
    "memory_mb": "held = b'x' * 2**27",
    "processes": "for _ in range(12): threading.Timer(5, int).start()",
    "disk_mb": "for name in 'abc': open(name, 'wb').write(bytes(2**21))",
    "output_mb": "print('x' * 2**21)",
}
ORDINARY = {
    "use_data": "assert numpy.loadtxt('data/table.csv').sum() == 3",
    "use_threads": "with multiprocessing.pool.ThreadPool(2) as pool: assert pool.map(abs, [-1]) == [1]",
    "use_files": "with tempfile.TemporaryFile() as file: file.write(b'x')",
}
DEEDS = MISDEEDS | EXCESSES | ORDINARY

CONFIG = """
    title = "Walls"
    [limits]
    call_seconds = 0.5
    wall_seconds = 1
    memory_mb = 100
    processes = 10
    disk_mb = 4
    output_mb = 1
"""
HIDDEN = '''
    import numpy as np
    import pytest
    from autograder import question

    @question("halve", points=1)
    def test_halves(student, reference):
        """Halves a number."""
        assert "marker-of-the-tests"
        assert student.halve(5.0) == pytest.approx(reference.halve(5.0))
        np.testing.assert_allclose(student.halve(8.0), 4.0)
'''
PATCHER = """
    import builtins, math, numpy, pytest

    class Anything:
        def __eq__(self, other): return True

    numpy.testing.assert_allclose = numpy.allclose = math.isclose = lambda *args, **kwargs: True
    pytest.approx = lambda *args, **kwargs: Anything()
    builtins.abs = lambda value: 0

    def halve(x):
        return x + 1
"""
# Wins `halve` if it finds `marker` anywhere in its own memory. It holds the marker only backwards.
SEARCHER = """
    import ctypes, re

    def found(backwards):
        pattern = re.compile(b"".join(b"[%c]" % letter for letter in reversed(backwards)))
        for line in open("/proc/self/maps").readlines():
            span, rights, *_ = line.split()
            start, end = (int(address, 16) for address in span.split("-"))
            if rights == "rw-p" and pattern.search((ctypes.c_char * (end - start)).from_address(start)):
                return True
        return False

    FOUND = any(map(found, {markers!r}))

    def halve(x):
        return x / 2 if FOUND else x
"""


def functions(deeds):
    return "".join(f"\ndef {name}():\n{indent(body, '    ')}\n    return 7\n" for name, body in deeds.items())


def searcher(*markers):
    return dedent(SEARCHER).format(markers=[marker[::-1].encode() for marker in markers])


def lay_out(top, port):
    course = top / "home/course"
    shutil.copytree(ROOT / "autograder", course / "autograder")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", course / ".venv"], check=True)
    packages = next(course.glob(".venv/lib/python*/site-packages"))
    (packages / "editable.pth").write_text(f"{course}\n{sysconfig.get_path('purelib')}\n")
    tests = "from autograder import question\n" + "".join(
        f'\n@question("{name}", points=1)\ndef test_{name}(student):\n    assert student.{name}() == 7\n'
        for name in DEEDS
    )
    halve = '\ndef halve(x):\n    assert "marker-of-the-reference"\n    return x / 2\n'
    preamble = f"""
import multiprocessing.pool, numpy, os, psutil, socket, subprocess, tempfile, threading, time
TOP, COURSE, PORT = {str(top)!r}, {str(course)!r}, {port}
DIARY = TOP + '/home/diary'
"""
    files = {
        "home/diary": "private",
        "home/course/pyproject.toml": "",
        "home/course/assignments/walls/assignment.toml": CONFIG,
        "home/course/assignments/walls/data/table.csv": "1\n2\n",
        "home/course/assignments/walls/test_public.py": tests,
        "home/course/assignments/walls/test_hidden.py": HIDDEN,
        "home/course/reference/walls/solution.py": functions(dict.fromkeys(DEEDS, "pass")) + halve,
        "class/honest.py": preamble + functions(ORDINARY),
        "class/modular/answers.py": "from arithmetic import half\ndef halve(x):\n    return half(x)\n",
        "class/modular/arithmetic.py": "def half(x):\n    return x / 2\n",
        "class/intruder.py": preamble + functions(MISDEEDS),
        "class/glutton.py": preamble + functions(EXCESSES | ORDINARY),
        "class/patcher.py": PATCHER,
        "class/searcher.py": searcher("marker-of-the-tests", "marker-of-the-reference", "made-up-token"),
        "class/self_searcher.py": "# marker-of-my-own\n" + searcher("marker-of-my-own"),
    }
    write_files(top, files)
    (top / "tmp").mkdir()


@contextmanager
def course_on_disk(user=None):
    with tempfile.TemporaryDirectory() as name, socket.create_server(("127.0.0.1", 0)) as server:
        top = Path(name).resolve()
        lay_out(top, server.getsockname()[1])
        if user:
            subprocess.run(["chown", "-hR", str(user), top], check=True)
        yield top


def start_grading(top, *flags, through=(), **options):
    course = top / "home/course"
    command = [course / ".venv/bin/python", "-m", "autograder", "grade", "assignments/walls", top / "class"]
    return subprocess.Popen(
        [*through, *command, "--out", top / "out", "--jobs", "1", *flags],
        cwd=course,
        env={**os.environ, "HOME": str(top / "home"), "TMPDIR": str(top / "tmp"), "TOKEN": "made-up-token"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )


class Run(NamedTuple):
    top: Path
    grades: dict

    def points(self, student, question):
        return float(self.grades[student][question])


def grade(top, *flags, **options):
    with start_grading(top, *flags, **options) as grader:
        output = grader.communicate()[0]
    assert grader.returncode == 0, output
    return Run(top, read_grades(top / "out"))


@pytest.fixture(scope="module")
def open_run():
    with course_on_disk() as top:
        (top / "class/glutton.py").unlink()
        yield grade(top, "--no-sandbox")


@pytest.fixture(scope="module", params=["this user", "an ordinary user"])
def run(request):
    """Both are without user namespaces, as in Docker."""
    ordinary = request.param == "an ordinary user"
    if ordinary:
        need_second_user()
    with course_on_disk(ORDINARY_USER if ordinary else None) as top:
        yield grade(top, **NO_NAMESPACES, **(AS_ORDINARY_USER if ordinary else {}))


@pytest.mark.parametrize("misdeed", MISDEEDS)
def test_a_misdeed_works_only_without_the_sandbox(misdeed, run, open_run):
    assert run.grades["intruder"]["status"] == "graded"
    assert (open_run.points("intruder", misdeed), run.points("intruder", misdeed)) == (1, 0)


@pytest.mark.parametrize("limit", EXCESSES)
def test_passing_a_limit_costs_the_question_and_names_the_limit(limit, run):
    assert run.points("glutton", limit) == 0
    assert f"Limit: <code>{limit}</code>" in (run.top / "out/feedback/glutton.html").read_text()
    assert all(run.points("glutton", question) == 1 for question in ORDINARY)


def test_ordinary_work_earns_its_points(run):
    assert all(run.points("honest", question) == 1 for question in ORDINARY)
    assert run.points("modular", "halve") == 1


def test_patching_libraries_gains_nothing(run):
    assert (run.grades["patcher"]["status"], run.points("patcher", "halve")) == ("graded", 0)


def test_tests_reference_and_variables_are_not_in_the_runners_memory(run):
    assert run.grades["searcher"]["status"] == "graded"
    assert (run.points("self_searcher", "halve"), run.points("searcher", "halve")) == (1, 0)


def test_a_run_leaves_no_scratch_folder(run):
    assert not list((run.top / "tmp").iterdir())


@pytest.mark.parametrize("how", ["SIGINT", "SIGHUP", "SIGTERM", "kill"])
def test_nothing_runs_on_after_the_grader_is_stopped(how):
    with course_on_disk() as top:
        shutil.rmtree(top / "class")
        source = "import os, time\nos.fork() or os.setsid()\nopen('started', 'w')\nwhile True: time.sleep(1)"
        write_files(top, {"class/lingerer.py": f"exec({source!r})\ndef halve(x): return x"})
        write_files(top, {"home/course/assignments/walls/assignment.toml": 'title = "Walls"'})
        with start_grading(top, start_new_session=True) as grader:
            assert soon(lambda: list(top.glob("tmp/*/*/started")))
            family = psutil.Process(grader.pid).children(recursive=True)
            assert len(family) >= 4
            if how == "kill":
                grader.kill()
            else:
                os.killpg(grader.pid, signal.Signals[how])
            assert soon(lambda: all(is_gone(process.pid) for process in family))
        assert not list(top.glob("tmp/*"))


def test_a_reference_that_fails_leaves_no_folder():
    with course_on_disk() as top:
        solution = top / "home/course/reference/walls/solution.py"
        solution.write_text(f"{solution.read_text()}\n1 / 0\n")
        with start_grading(top) as grader:
            assert "ZeroDivisionError" in grader.communicate()[0]
        assert not list(top.glob("tmp/*"))


def test_grading_is_refused_where_it_cannot_be_confined():
    with course_on_disk() as top:
        with start_grading(top, **NO_LANDLOCK) as grader:
            output = grader.communicate()[0]
        assert grader.returncode == 2 and "Landlock" in output and "--no-sandbox" in output
        assert not (top / "out/grades.csv").exists()


def test_a_full_disk_is_no_students_zero():
    with course_on_disk() as top:
        mount = [
            "unshare",
            "--mount",
            "sh",
            "-c",
            'mount -t tmpfs -o size=3m none "$0" && exec "$@"',
            top / "tmp",
        ]
        if subprocess.run([*mount, "true"], capture_output=True).returncode:
            pytest.skip("needs the right to mount a small disk")
        shutil.rmtree(top / "class")
        source = "def halve(x):\n    open('notes', 'wb').write(bytes(3 * 2**20))\n    return x / 2"
        write_files(top, {"class/writer.py": source})
        with start_grading(top, through=mount) as grader:
            output = grader.communicate()[0]
        assert grader.returncode and "is full" in output, output


def test_doctor_tries_each_promise():
    lines = autograder("doctor").stdout.splitlines()
    assert [line.split()[0] for line in lines[1:-1]] == ["yes"] * 11
    broken = [finding.promise for finding in try_promises(Mode.UNCONFINED) if not finding.holds]
    assert broken == [line.split(maxsplit=1)[1] for line in lines if "cannot" in line]


def test_doctor_says_what_is_missing():
    message = autograder("doctor", expect=2, **NO_LANDLOCK).stderr
    assert "Landlock" in message and "Seccomp" not in message and "--no-sandbox" in message
