"""Limits hold for the whole tree. Each attempt's source bounds it, so a failing test harms nothing."""

import time
from contextlib import closing

import pytest
from sandbox_hosts import soon

from autograder.limits import Limits
from autograder.sandbox.linux import processes
from autograder.sandbox.self_test.promises import attempt, run

SMALL = Limits(memory_mb=40, processes=6, disk_mb=4)
ROOMY = Limits(processes=100)
PRELUDE = """
import ctypes, mmap, signal, socket, subprocess, tempfile, threading, time
MB = 2**20
def in_child(work):
    if not os.fork():
        work()
        os._exit(0)
def hold(megabytes):
    held = b'x' * (megabytes * MB)
    time.sleep(20)
def burn(seconds):
    while time.process_time() < seconds: pass
def map_and_delete():
    with tempfile.TemporaryFile(buffering=0) as file:
        file.write(bytes(3 * MB))
        ctypes.CDLL(None).mmap(None, 4096, mmap.PROT_READ, mmap.MAP_SHARED, file.fileno(), 0)
"""

EXCESSES = {
    "memory": ("memory_mb", "held = b'x' * (50 * MB)"),
    "memory, freed at once": ("memory_mb", "len(b'x' * (50 * MB))"),
    "memory, over children": ("memory_mb", "for _ in range(4): in_child(lambda: hold(20))"),
    "memory, in an orphan": ("memory_mb", "in_child(lambda: (os.setsid(), in_child(lambda: hold(60))))"),
    "memory, in sockets": ("memory_mb", "pairs = [socket.socketpair() for _ in range(100)]"),
    "memory, once the first thread has ended": (
        "memory_mb",
        "from autograder.sandbox.linux.kernel import syscall\n"
        "in_child(lambda: (threading.Timer(0.05, hold, [60]).start(), syscall('exit', 0)))",
    ),
    "processes": ("processes", "for _ in range(8): in_child(lambda: time.sleep(20))"),
    "threads": ("processes", "for _ in range(8): threading.Thread(target=time.sleep, args=[20]).start()"),
    "zombies": ("processes", "for _ in range(8): in_child(int)"),
    "programs": ("processes", "for _ in range(8): subprocess.Popen(['sleep', '20'])"),
    "files": ("disk_mb", "for name in 'ab': open(name, 'wb').write(bytes(3 * MB))"),
    "empty files": ("disk_mb", "for number in range(300): open(str(number), 'w').close()"),
    "files in a folder meant to be closed": (
        "disk_mb",
        "os.umask(0o400); os.mkdir('shut')\n"
        "for name in 'ab': open('shut/' + name, 'wb').write(bytes(3 * MB))",
    ),
    "deleted files": (
        "disk_mb",
        "files = [tempfile.TemporaryFile() for _ in 'ab']\nfor file in files: file.write(bytes(3 * MB))",
    ),
    "deleted files that are only mapped": ("disk_mb", "for _ in range(4): map_and_delete()"),
}


@pytest.mark.parametrize(("limit", "source"), EXCESSES.values(), ids=EXCESSES)
def test_passing_a_limit_ends_the_tree_and_names_it(limit, source, confined):
    with closing(confined.start(SMALL)) as process:
        run(process, PRELUDE + source)
        assert soon(lambda: process.receive(0).ended)
        assert process.usage().exceeded == limit
    assert attempt(confined, PRELUDE + source, ROOMY).word == "done"


def test_the_kernel_refuses_what_would_do_harm_between_two_looks(confined):
    assert attempt(confined, "bytes(2**32)", SMALL).word == "refused"
    assert attempt(confined, "open('big', 'w').truncate(2**23)", SMALL).word == "refused"
    lift = "import resource; resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))"
    assert "not allowed" in attempt(confined, lift, SMALL).output


def test_no_folder_can_dodge_the_count_by_moving(confined):
    with closing(confined.start(SMALL)) as process:
        run(process, "os.mkdir('here')")
        with process._watch._lock:  # as while it counts
            process.send(b"\"os.rename('here', 'there')\"\n")
            assert process.receive(0.2).reply == b""
        assert soon(lambda: process.receive(0.05).reply == b"done")


def test_a_program_that_is_slow_to_start_does_not_double_the_memory(confined):
    source = """
held = b'x' * (30 * MB)
os.mkfifo('slow')
subprocess.Popen(['sh', '-c', 'sleep 0.1; : > slow'])
os.posix_spawnp('true', ['true'], {}, file_actions=[(os.POSIX_SPAWN_OPEN, 0, 'slow', os.O_RDONLY, 0)])
"""
    assert attempt(confined, PRELUDE + source, SMALL) == ("done", "")


def test_processes_that_all_multiply_are_stopped(confined):
    with closing(confined.start(SMALL)) as process:
        leader = int(run(process, "print(os.getpid())").output)
        assert run(process, PRELUDE + "for _ in range(7): os.fork()\ntime.sleep(20)").word == "processes"
        assert len(processes.pids_of(leader, None)) <= 2 * SMALL.processes


def test_no_process_is_started_past_the_limit(confined):
    source = "for number in range(2, 30): in_child(lambda: time.sleep(20)); print(number)"
    word, output = attempt(confined, PRELUDE + source, SMALL)
    assert (word, output.split()[-1]) == ("processes", "6")


@pytest.mark.parametrize(
    "source",
    [
        "held = b'x' * (30 * MB)\nfor _ in range(4): in_child(lambda: time.sleep(20))\ntime.sleep(1.2)",
        "reserved = mmap.mmap(-1, 1024 * MB, mmap.MAP_PRIVATE); held = b'x' * (30 * MB)",
        "for _ in range(20): subprocess.run(['true'])",
        "for _ in range(30): (thread := threading.Thread(target=int)).start(); thread.join()",
        "for _ in range(5): open('file', 'wb').write(bytes(3 * MB)); os.unlink('file')",
    ],
    ids=[
        "memory shared with children",
        "memory only reserved",
        "programs in turn",
        "threads in turn",
        "files in turn",
    ],
)
def test_use_within_the_limits_is_not_miscounted(source, confined):
    assert attempt(confined, PRELUDE + source, SMALL) == ("done", "")


def test_what_was_warmed_is_not_counted(confined):
    limits = Limits(memory_mb=12)
    for warm in ([], ["numpy", "pandas"]):
        assert attempt(confined, "held = b'x' * 2**23", limits, warm).word == "done"
        assert attempt(confined, "held = b'x' * 2**24", limits, warm).word == "memory_mb"


@pytest.mark.parametrize(
    "source",
    [
        "burn(0.2)",
        "in_child(lambda: burn(0.2)); os.wait()",
        "in_child(lambda: in_child(lambda: burn(0.2)))",
        "signal.signal(signal.SIGCHLD, signal.SIG_IGN); in_child(lambda: (burn(0.2), time.sleep(0.2)))",
        "burn(0.2); os._exit(0)",
    ],
    ids=["own", "a child's", "an orphan's", "an ignored child's", "after the end"],
)
def test_cpu_time_counts_once_wherever_it_is_spent(source, confined):
    with closing(confined.start(ROOMY)) as process:
        run(process, PRELUDE + source)
        assert soon(lambda: process.usage().cpu_seconds > 0.17 and not process.usage().runnable)
        time.sleep(0.25)
        assert 0.17 < process.usage().cpu_seconds < 0.35


def test_a_busy_thread_keeps_the_tree_runnable(confined):
    with closing(confined.start(ROOMY)) as process:
        run(process, PRELUDE)
        assert soon(lambda: not process.usage().runnable)
        run(process, "threading.Thread(target=burn, args=[20]).start()")
        assert soon(lambda: all(process.usage().runnable for _ in range(20)))
