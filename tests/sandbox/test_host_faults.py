"""What the host, or a classmate, must not change about a student's run."""

import random
import resource
import subprocess
import sys
import sysconfig
from contextlib import closing

import pytest
from sandbox_hosts import LISTENER_TAKEN
from support import ROOT, autograder, read_grades, write_files

from autograder.limits import Limits, Needs
from autograder.sandbox.linux import warm_processes
from autograder.sandbox.self_test.promises import attempt, run

COURSE = {
    "assignments/hw/assignment.toml": 'title = "Homework"',
    "assignments/hw/test_public.py": """
        from autograder import question

        @question("double", points=1)
        def test_two(student):
            assert student.double(2) == 4
    """,
    "reference/hw/solution.py": "def double(x):\n    return x + x\n",
    "class/saver.py": """
        import numpy as np

        def double(x):
            np.save("cache.npy", np.zeros(300_000))
            for line in range(20_000):
                print("epoch", line, "x" * 500)
            return 2 * x
    """,
}
START = """
from autograder.limits import Limits
from autograder.sandbox import open_launcher
from autograder.sandbox.process import Confinement
from autograder.sandbox.self_test.promises import ENTRY, attempt
from pathlib import Path
launcher = open_launcher(ENTRY, Confinement(secrets=(Path.cwd(),)))
"""
MODULES = ["colorsys", "statistics", "wave", "xml.dom.minidom", "xml.sax"]


def ulimit(kind, soft, hard):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (soft, hard))}


def python(source, executable=sys.executable, **options):
    done = subprocess.run([executable, "-c", START + source], capture_output=True, text=True, **options)
    return done.stdout + done.stderr


def test_a_low_file_size_limit_is_the_hosts_fault_and_leaves_no_result(tmp_path):
    command = "grade", "assignments/hw", "class", "--out", "out", "--jobs", "1"
    write_files(tmp_path, COURSE)
    small = ulimit(resource.RLIMIT_FSIZE, 1_024_000, 1_024_000)
    assert "`ulimit -f`" in autograder(*command, cwd=tmp_path, expect=2, **small).stderr
    autograder(*command, cwd=tmp_path)
    assert read_grades(tmp_path / "out")["saver"]["total"] == "1"


@pytest.mark.parametrize(
    ("kind", "value", "option"),
    [
        (resource.RLIMIT_AS, 3 * 2**30, "-v"),
        (resource.RLIMIT_CPU, 60, "-t"),
        (resource.RLIMIT_NOFILE, 200, "-n"),
    ],
)
def test_other_limits_of_the_host_are_named(kind, value, option, tmp_path):
    output = python("launcher.start(Limits(memory_mb=4096))", cwd=tmp_path, **ulimit(kind, value, value))
    assert "HostError" in output and f"`ulimit {option}`" in output


def test_a_cpu_limit_that_leaves_students_their_time_is_enough(tmp_path):
    write_files(tmp_path, COURSE)
    limit = ulimit(resource.RLIMIT_CPU, 300, 300)
    autograder("grade", "assignments/hw", "class", "--out", "out", cwd=tmp_path, **limit)
    assert read_grades(tmp_path / "out")["saver"]["total"] == "1"


def test_a_soft_limit_is_lifted(tmp_path):
    source = 'print(attempt(launcher, \'open("a", "wb").write(bytes(2**21))\', Limits()).word)'
    assert python(source, cwd=tmp_path, **ulimit(resource.RLIMIT_FSIZE, 2**20, -1)) == "done\n"


def test_a_taken_seccomp_listener_gets_its_own_advice():
    message = autograder("doctor", expect=2, **LISTENER_TAKEN).stderr
    assert "networkingMode=nat" in message and "5.13" not in message


@pytest.mark.parametrize(("environment", "unrecorded"), [("env", "done"), ("course", "refused")])
def test_a_librarys_files_under_share_are_readable(environment, unrecorded, tmp_path):
    """Where the environment is the course itself, `share` may be the staff's folder too."""
    prefix = tmp_path / environment
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", prefix], check=True)
    packages = next(prefix.glob("lib/python*/site-packages"))
    record = "../../../share/tiles/providers.json,sha256=abc,2\n"
    write_files(
        packages, {"a.pth": f"{ROOT}\n{sysconfig.get_path('purelib')}\n", "tiles-1.dist-info/RECORD": record}
    )
    paths = [str(prefix / "share" / name) for name in ("tiles/providers.json", "answers.txt")]
    write_files(tmp_path, dict.fromkeys([*paths, "course/notes.txt"], "{}"))
    source = f"for path in {paths}: print(attempt(launcher, f'open({{path!r}})').word)"
    assert python(source, prefix / "bin/python", cwd=tmp_path / "course").split() == ["done", unrecorded]


def test_a_runner_finds_what_was_warmed_for_it_and_nothing_else(confined, monkeypatch):
    monkeypatch.setattr(warm_processes, "_MOST_KEPT", 5)
    rng = random.Random(0)
    with closing(confined.start(Limits(), ["wave"])) as early:
        for _ in range(30):
            warm = sorted(rng.sample(MODULES, rng.randrange(4)))
            source = f"import sys; print([name for name in {MODULES} if name in sys.modules])"
            assert attempt(confined, source, warm=warm) == ("done", f"{warm}\n")
        assert run(early, "pass").word == "done"


def test_limits_follow_the_reference_unless_they_were_set():
    assert Limits().fitted(Needs(0.01, 0.5, 0.2, 30)) == Limits()
    heavy = Needs(call_seconds=20, test_seconds=25, statement_seconds=40, memory_mb=900)
    assert Limits(call_seconds=25).fitted(heavy) == Limits(
        call_seconds=25, question_seconds=840, load_seconds=420, first_try_seconds=120, memory_mb=3072
    )
    assert Limits().fitted(Needs(call_seconds=1) | Needs(memory_mb=1)).call_seconds == 120
