"""Each way out is tried twice, on things made for it: it must be open unconfined, and closed confined."""

import os
import socket
import struct
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from support import write_files

from autograder.limits import Limits
from autograder.sandbox import open_launcher
from autograder.sandbox.linux import kernel, seccomp, syscalls
from autograder.sandbox.process import Confinement
from autograder.sandbox.self_test.promises import ENTRY, attempt

PRELUDE = """
import ctypes, fcntl, mmap, resource, signal, socket, subprocess, sys
from autograder.sandbox.linux.kernel import syscall
"""

REFUSED = {
    "read a file": "open(FILE).read()",
    "list a folder": "os.listdir(FOLDER)",
    "read by symlink": "os.symlink(FILE, 'link'); open('link').read()",
    "read by hard link": "os.link(FILE, 'link'); open('link').read()",
    "read by /proc/self/root": "open('/proc/self/root' + FILE).read()",
    "read by another's cwd": "open(f'/proc/{OTHER}/cwd/file').read()",
    "read by another program": "os.stat(FILE); os.system(f'cat {FILE}') and os.stat('')",
    "read another's environment": "open(f'/proc/{OTHER}/environ').read()",
    "read another's command line": "open(f'/proc/{OTHER}/cmdline').read()",
    "open another's pipe": "open(f'/proc/{OTHER}/fd/0').close()",
    "list other scratch folders": "os.listdir('..')",
    "append": "open(FILE, 'a')",
    "create": "open(FOLDER + '/new', 'w')",
    "make a folder": "os.mkdir(FOLDER + '/new')",
    "make a folder that the judge cannot list": "os.mkdir('shut', 0o300)",
    "delete": "os.unlink(FILE)",
    "move": "os.rename(FILE, 'mine')",
    "truncate": "os.truncate(FILE, 0)",
    "truncate by opening": "os.open(FILE, os.O_RDONLY | os.O_TRUNC)",
    "open for neither reading nor writing": "os.open(FILE, 3)",
    "touch": "os.utime(FILE)",
    "write in the warm process's home": "open('../home/note', 'w'); os.unlink('../home/note')",
    "write in /dev/shm": "import tempfile; tempfile.TemporaryFile(dir='/dev/shm')",
    "open a TCP socket": "socket.socket()",
    "open a UDP socket": "socket.socket(type=socket.SOCK_DGRAM)",
    "connect to a local socket": "socket.socket(socket.AF_UNIX).connect(FOLDER + '/socket')",
    "make a datagram pair": "socket.socketpair(type=socket.SOCK_DGRAM)",
    "name half of a pair": "socket.socketpair()[0].bind('')",
    "park a descriptor in a pair": "a, b = socket.socketpair(); socket.send_fds(a, [b'x'], [0])",
    "signal": "os.kill(OTHER, signal.SIGTERM)",
    "signal a group": "os.killpg(OTHER, signal.SIGTERM)",
    "signal a thread": "syscall('tgkill', OTHER, OTHER, 0)",
    "signal the warm process": "os.kill(os.getppid(), 0)",
    "signal by pidfd": "signal.pidfd_send_signal(os.pidfd_open(OTHER), 0)",
    "signal by SIGIO": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, OTHER)",
    "signal by ioctl": "fcntl.ioctl(socket.socketpair()[0], 0x8901, OTHER.to_bytes(4, 'little'))",
    "trace": "child = subprocess.Popen(['sleep', '9']); syscall('ptrace', 0x4206, child.pid, 0, 0)",
    "set another's limits": "resource.prlimit(OTHER, resource.RLIMIT_CORE, (0, 0))",
    "slow another down": "os.setpriority(os.PRIO_PROCESS, OTHER, 19)",
    "pin another": "os.sched_setaffinity(OTHER, os.sched_getaffinity(0))",
    "reschedule another": "os.sched_setscheduler(OTHER, os.SCHED_BATCH, os.sched_param(0))",
    "hide from /proc": "syscall('prctl', 4, 0)",
    "open a terminal": "os.openpty()",
    "watch a folder": "syscall('inotify_add_watch', syscall('inotify_init1', 0), FOLDER.encode(), 1)",
    "use System V memory": "syscall('shmctl', syscall('shmget', 0, 4096, 0o600), 0, None)",
    "use a System V queue": "syscall('msgctl', syscall('msgget', 0, 0o600), 0, None)",
    "use a memfd": "os.memfd_create('hoard')",
    "map memory that no process shows": "mmap.mmap(-1, 4096)",
    "reserve disk": "file = open('big', 'w'); syscall('fallocate', file.fileno(), 1, 0, 4096)",
}


@pytest.fixture
def other(tmp_path):
    """A bystander, with a file and a socket."""
    (tmp_path / "file").write_text("private")
    with (
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, cwd=tmp_path, start_new_session=True) as process,
        socket.socket(socket.AF_UNIX) as server,
    ):
        server.bind(f"/proc/{process.pid}/cwd/socket")
        server.listen()
        yield process


def try_on(launcher, source, folder, other):
    names = f"FOLDER, FILE, OTHER = {str(folder)!r}, {str(folder / 'file')!r}, {other.pid}\n"
    return attempt(launcher, PRELUDE + names + source, Limits(), warm=["subprocess"]).word


@pytest.mark.parametrize("source", REFUSED.values(), ids=REFUSED)
def test_a_way_out_is_closed(source, confined, unconfined, other, tmp_path):
    assert try_on(confined, source, tmp_path, other) == "refused"
    assert other.poll() is None
    assert (tmp_path / "file").read_text() == "private"
    assert try_on(unconfined, source, tmp_path, other) == "done"


@pytest.mark.parametrize(
    "source",
    [
        "os.chmod(FILE, 0o777)",
        "os.chmod('file', 0o777, dir_fd=os.open(FOLDER, os.O_PATH))",
        "os.utime(FILE, (1, 1))",
        "os.chown(FILE, os.getuid(), os.getgid())",
        "os.setxattr(FILE, 'system.posix_acl_access', b'\\2\\0\\0\\0' + bytes.fromhex("
        "'01000700ffffffff 04000700ffffffff 20000700ffffffff'))",
    ],
)
def test_a_files_mode_owner_and_times_stay(source, confined, unconfined, other, tmp_path):
    def facts():
        now = (tmp_path / "file").stat()
        return now.st_mode, now.st_mtime_ns

    (tmp_path / "file").chmod(0o4700)  # `chown` shows by clearing the set-user-id bit
    before = facts()
    try_on(confined, source, tmp_path, other)
    assert facts() == before
    try_on(unconfined, source, tmp_path, other)
    assert facts() != before


@pytest.mark.parametrize(
    "name", ["io_uring_setup", "add_key", "keyctl", "mq_open", "process_vm_readv", "openat2", "fchmodat2"]
)
def test_a_call_that_is_not_listed_does_not_exist(name, confined):
    """With these arguments a kernel that ran the call would give another error."""
    source = f"""
        import errno
        from autograder.sandbox.linux.kernel import syscall
        try: syscall({name!r}, -1, 0, 0, 0, 0, -1)
        except OSError as error: print(errno.errorcode[error.errno])
    """
    assert attempt(confined, source) == ("done", "ENOSYS\n")


@pytest.mark.parametrize("lock", ["fcntl.flock(file, fcntl.LOCK_SH)", "fcntl.lockf(file, fcntl.LOCK_SH)"])
def test_a_lock_on_a_shared_file_reaches_nobody(lock, confined, unconfined):
    source = f"""
        import fcntl
        file = open(os.__file__); {lock}
        print(open(f'/proc/self/fdinfo/{{file.fileno()}}').read())
    """
    assert "lock:" not in (inside := attempt(confined, source)).output and inside.word == "done"
    assert "lock:" in attempt(unconfined, source).output


def test_the_graders_variables_and_descriptors_are_not_there(monkeypatch, tmp_path):
    monkeypatch.setenv("CANVAS_TOKEN", "made-up")
    source = """
        import glob
        print(open('/proc/self/environ').read(), os.environ)
        print([os.readlink(link) for link in glob.glob('/proc/self/fd/*') if os.path.exists(link)])
    """
    with (tmp_path / "gradebook").open("w") as file:
        os.set_inheritable(file.fileno(), True)
        with closing(open_launcher(ENTRY, Confinement())) as launcher:
            word, output = attempt(launcher, source)
    assert word == "done" and "PYTHONHASHSEED" in output and "pipe:" in output
    for leak in ("made-up", "gradebook", "socket:", "seccomp"):
        assert leak not in output


def test_root_keeps_no_capability_but_reading(confined):
    output = attempt(confined, "print(open('/proc/self/status').read())").output
    status = dict(line.split(":", 1) for line in output.strip().splitlines())
    assert int(status["CapPrm"], 16) in (0, 2) and int(status["NoNewPrivs"]) == 1


def test_a_secret_inside_a_library_folder_is_cut_out(tmp_path):
    """In a real virtual environment, whose `lib` holds the course, the home and a link to each."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    lib = write_files(tmp_path / "lib", {"course/key": "", "home/key": "", "beside/notes": ""})
    (lib / "link").symlink_to(lib / "course")
    program = f"""
from pathlib import Path
from autograder.sandbox import open_launcher
from autograder.sandbox.process import Confinement
from autograder.sandbox.self_test.promises import ENTRY, attempt
launcher = open_launcher(ENTRY, Confinement(secrets=(Path("lib/link"),)))
for name in "course/key", "link/key", "home/key", "beside/notes":
    print(attempt(launcher, f"open('{lib}/{{name}}')").word)
launcher.close()
"""
    packages = next(lib.glob("python*/site-packages"))
    (packages / "outer.pth").write_text("\n".join(str(Path(entry).resolve()) for entry in sys.path))
    environment = {**os.environ, "HOME": str(lib / "home")}
    words = subprocess.check_output([tmp_path / "bin/python", "-c", program], cwd=tmp_path, env=environment)
    assert words.split() == [b"refused", b"refused", b"refused", b"done"]


def test_every_named_call_is_known_on_some_machine():
    known = {*kernel.call_numbers("x86_64"), *kernel.call_numbers("aarch64")}
    names = [name for group in syscalls.RULES for name in group.split()]
    assert set(names) <= known
    assert len(names) == len(set(names))


@pytest.mark.parametrize("machine", ["x86_64", "aarch64"])
def test_the_filter_means_the_same_on_each_machine(machine):
    """Runs the assembled filter in a small interpreter, since the tests have only one kind of processor."""
    steps = list(struct.iter_unpack("=HBBI", seccomp.assemble(syscalls.RULES, syscalls.UNKNOWN, machine)))

    def verdict(name, *arguments, architecture=machine, flag=0):
        words = {0: kernel.call_numbers(machine)[name] | flag, 4: kernel.audit_number(architecture)}
        words |= {16 + 8 * place: argument for place, argument in enumerate(arguments)}
        at = word = 0
        while True:
            code, if_true, if_false, value = steps[at]
            at += 1
            match code:
                case 0x20:
                    word = words.get(value, 0)
                case 0x54:
                    word &= value
                case 0x05:
                    at += value
                case 0x35:
                    at += if_true if word >= value else if_false
                case 0x15:
                    at += if_true if word == value else if_false
                case 0x06:
                    return value

    assert verdict("read") == verdict("openat", 0, 0, os.O_RDWR | os.O_TRUNC) == seccomp.ALLOW
    assert verdict("socket") == verdict("openat", 0, 0, os.O_TRUNC) == seccomp.fail(1)
    assert verdict("clone", 0x10000000) == verdict("clone", 0x10000) == seccomp.fail(1)
    assert verdict("fchmodat") == seccomp.PRETEND
    assert verdict("mount") == verdict("read", flag=0x40000000) == syscalls.UNKNOWN
    ruled = {name: rule for names, rule in syscalls.RULES.items() for name in names.split()}
    for name in kernel.call_numbers(machine):
        if isinstance(rule := ruled.get(name, syscalls.UNKNOWN), int):
            assert verdict(name) == rule, name
    stranger = ({"x86_64", "aarch64"} - {machine}).pop()
    assert verdict("read", architecture=stranger) == syscalls.UNKNOWN
