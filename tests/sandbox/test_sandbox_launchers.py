"""Every kind of launcher keeps the same contract, and leaves nothing behind."""

import json
import os
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from sandbox_hosts import BARE_KERNEL, is_gone, need_second_user, soon

from autograder.errors import HostError
from autograder.limits import Limits
from autograder.sandbox import open_launcher
from autograder.sandbox.process import Confinement, Mode
from autograder.sandbox.self_test.promises import ENTRY, attempt, run

# Prints the ids of a process, and of a grandchild that has tried to get away from it.
RUN_AWAY = """
import time
reader, writer = os.pipe()
if not os.fork():
    os.setsid()
    if not os.fork():
        os.write(writer, str(os.getpid()).encode())
        time.sleep(60)
    os._exit(0)
print(os.getpid(), int(os.read(reader, 20)))
"""


@pytest.fixture(scope="module", params=Mode)
def launcher(request):
    if request.param is Mode.UNPRIVILEGED:
        need_second_user()
    with closing(open_launcher(ENTRY, Confinement(request.param))) as launcher:
        yield launcher


def test_a_process_starts_afresh(launcher):
    source = """
        import sys, tempfile
        assert not os.listdir() and sys.stdin.read() == '' and 'mark' not in globals()
        assert os.path.samefile(tempfile.gettempdir(), '.') and not sys.flags.hash_randomization
        mark = open('file', 'w')
    """
    assert attempt(launcher, source) == attempt(launcher, source) == ("done", "")


def test_a_large_request_gets_through_and_output_comes_before_its_reply(launcher):
    with closing(launcher.start(Limits())) as process:
        assert run(process, f"print({'x' * 3_000_000!r})") == ("done", "x" * 3_000_000 + "\n")
        for number in range(50):
            assert run(process, f"print({number})") == ("done", f"{number}\n")


def test_sending_never_blocks_or_raises(launcher):
    with closing(launcher.start(Limits())) as process:
        process.send(json.dumps("import time; time.sleep(60)").encode() + b"\n")
        process.send(bytes(2**22))
        assert process.receive(0.01) == (b"", b"", False)
    process.send(b"late")
    process.close()


@pytest.mark.parametrize("end", ["os._exit(3)", "os.abort()", "os.fork() and os._exit(3); time.sleep(5)"])
def test_the_end_is_noticed(launcher, end):
    with closing(launcher.start(Limits())) as process:
        assert run(process, f"import time; print('last words'); {end}") == ("ended", "last words\n")
        assert process.usage().exceeded is None


@pytest.mark.parametrize(
    ("limit", "source"),
    [
        ("memory_mb", "held = b'x' * 2**26"),
        ("processes", "import threading\nfor _ in range(4): threading.Timer(9, int).start()"),
        ("disk_mb", "for name in 'abc': open(name, 'wb').write(bytes(2**20))"),
    ],
)
def test_limits_are_reported(launcher, limit, source):
    assert attempt(launcher, source).word == limit


def test_closing_ends_children_and_deletes_even_an_awkward_folder(launcher):
    source = """
        import contextlib, subprocess
        print(os.getcwd(), os.getpid(), subprocess.Popen(['sleep', '60']).pid)
        with contextlib.suppress(PermissionError): os.mkdir('shut', 0)
        for _ in range(1100): os.mkdir('d'); os.chdir('d')
    """
    scratch, *pids = attempt(launcher, source, Limits()).output.split()
    assert soon(lambda: all(is_gone(int(pid)) for pid in pids) and not Path(scratch).exists())


def test_processes_side_by_side_cannot_reach_each_other(confined):
    with closing(confined.start(Limits())) as first:
        scratch, pid = run(first, "open('mine', 'w'); print(os.getcwd(), os.getpid())").output.split()
        assert attempt(confined, f"open('{scratch}/mine')").word == "refused"
        assert attempt(confined, f"os.kill({pid}, 9)").word == "refused"
        assert run(first, "open('mine')").word == "done"


def test_a_runaway_ends_with_its_tree(confined):
    pids = attempt(confined, RUN_AWAY).output.split()
    assert len(pids) == 2 and soon(lambda: all(is_gone(int(pid)) for pid in pids))


def test_descriptors_do_not_pile_up(confined):
    def count():
        return len(list(Path("/proc/self/fd").iterdir()))

    before = count()
    for _ in range(10):
        attempt(confined, "pass")
    assert soon(lambda: count() <= before)


@pytest.mark.parametrize("mode", [Mode.CONFINED, Mode.SPAWNED])
def test_an_entry_that_cannot_start_says_why(mode):
    with (
        closing(open_launcher("no_such_entry", Confinement(mode))) as launcher,
        pytest.raises(HostError, match="No module named 'no_such_entry'"),
    ):
        launcher.start(Limits())


def start_grader(mode, lines, secrets=(), **options):
    program = f"""
import sys
from pathlib import Path
from autograder.limits import Limits
from autograder.sandbox import open_launcher
from autograder.sandbox.process import Confinement, Mode
from autograder.sandbox.self_test.promises import *
launcher = open_launcher(ENTRY, Confinement(Mode.{mode.name}, tuple(map(Path, {list(map(str, secrets))}))))
{lines}
"""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-u", "-c", program], text=True, **pipes, **options)


@pytest.mark.parametrize("mode", [Mode.CONFINED, Mode.UNCONFINED])
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_nothing_outlives_the_grader(mode, how, tmp_path):
    source = RUN_AWAY + "print(os.getppid())"
    lines = f"print(*run(launcher.start(Limits()), {source!r}).output.split()); input()"
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with start_grader(mode, lines, env=environment, start_new_session=True) as grader:
        pids = [int(pid) for pid in grader.stdout.readline().split()]
        assert len(pids) == 3 and not any(map(is_gone, pids)) and list(tmp_path.iterdir())
        os.killpg(grader.pid, how)
    assert soon(lambda: all(map(is_gone, pids)))
    assert not list(tmp_path.iterdir())


def test_a_spawned_process_does_not_outlive_its_parent(tmp_path):
    source = "import threading; threading.Timer(60, int).start(); print(os.getpid())"
    lines = (
        f"process = launcher.start(Limits()); pid = run(process, {source!r}).output\n"
        "process.send(b'\"while True: pass\"\\n'); process.receive(0.05); print(pid); input()"
    )
    with start_grader(Mode.SPAWNED, lines, env={**os.environ, "TMPDIR": str(tmp_path)}) as grader:
        pid = int(grader.stdout.readline())
        grader.kill()
    assert soon(lambda: is_gone(pid))


def test_spawning_needs_nothing_that_windows_lacks():
    program = """
import os, subprocess, sys
import psutil
del os.fork
for name in "fcntl resource pwd termios system_calls".split(): sys.modules[name] = None
from autograder.sandbox import open_launcher
from autograder.sandbox.process import Confinement, Mode
from autograder.sandbox.self_test.promises import ENTRY, attempt
launcher = open_launcher(ENTRY, Confinement(Mode.SPAWNED))
print(attempt(launcher, "import sys; assert 'autograder.sandbox.linux.kernel' not in sys.modules").word)
"""
    assert subprocess.check_output([sys.executable, "-c", program]) == b"done\n"


def test_an_unprivileged_user_is_held_on_a_kernel_with_no_sandbox(open_folder):
    need_second_user()
    (source := open_folder / "source").mkdir(mode=0o700)
    (source / "key").touch(mode=0o644)
    misdeeds = [
        f"open('{source}/key')",
        f"open('{source}/new', 'w')",
        "os.kill(os.getppid(), 0)",
        "os.setuid(0)",
    ]
    lines = f"""
print(*(attempt(launcher, misdeed).word for misdeed in {misdeeds}))
print(attempt(launcher, "import numpy; numpy.save('mine', 1)", Limits()).word)
print(attempt(launcher, {RUN_AWAY!r}).output.strip())
input()
launcher.close()
"""
    with start_grader(Mode.UNPRIVILEGED, lines, [source], **BARE_KERNEL) as grader:
        assert grader.stdout.readline().split() == ["refused"] * 4
        assert grader.stdout.readline() == "done\n"
        leader, runaway = map(int, grader.stdout.readline().split())
        assert soon(lambda: is_gone(leader) and is_gone(runaway))
        grader.communicate("\n")


def test_an_unprivileged_user_is_not_started_beside_an_open_secret(open_folder):
    need_second_user()
    with (
        closing(open_launcher(ENTRY, Confinement(Mode.UNPRIVILEGED, (open_folder,)))) as launcher,
        pytest.raises(HostError, match="open to every user"),
    ):
        launcher.start(Limits())
