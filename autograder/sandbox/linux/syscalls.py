"""The system calls that student code may make. Any other, present or future, seems not to exist."""

import errno
import fcntl
import mmap
import os
import socket
import stat
import termios

from autograder.sandbox.linux.seccomp import ALLOW, ASK, PRETEND, Rule, When, fail

UNKNOWN = fail(errno.ENOSYS)
_REFUSE = fail(errno.EPERM)

STARTS = "clone fork vfork"
SIGNALS = "kill tkill tgkill"
MOVES = "rename renameat renameat2 link linkat"
# The judge counts the tree before it grows, lets a signal go only to one of its members, and lets no file
# move while it counts them.
ASKED: dict[str, Rule] = {f"{STARTS} {SIGNALS} {MOVES}": ASK}

_CLONE_FILES, _CLONE_THREAD, _CLONE_NAMESPACES = 0x400, 0x10000, 0x7E020000
_PR_SET_NAME, _PR_GET_NAME, _PR_CAPBSET_READ = 15, 16, 23
_CLOSE_RANGE_UNSHARE = 2


def _open(flags: int) -> When:
    """Landlock's first ABI checks neither truncation without writing, nor the access mode that is neither."""
    unchecked = [os.O_RDONLY | os.O_TRUNC, os.O_ACCMODE, os.O_ACCMODE | os.O_TRUNC]
    return When(flags, unchecked, _REFUSE, ALLOW, mask=os.O_ACCMODE | os.O_TRUNC)


_SHARED_MEMORY = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS
_OWN_DESCRIPTOR = [
    *(fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD),
    *(fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_GETLK),
]
_OWN_DEVICE = [termios.FIONREAD, termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX]

RULES: dict[str, Rule] = {
    # Descriptors that it already holds.
    """read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close dup dup2 dup3
    pipe pipe2 eventfd2 ftruncate fsync fdatasync fadvise64 sendfile getdents getdents64
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
    sendto recvfrom shutdown getsockname getpeername getsockopt""": ALLOW,
    # Paths, which Landlock checks, and looking without opening.
    """creat rmdir unlink unlinkat symlink symlinkat
    mknod mknodat execve chdir fchdir getcwd readlink readlinkat
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2""": ALLOW,
    # Its own memory, threads, signals and clocks.
    """brk munmap mremap mprotect msync madvise mincore membarrier get_mempolicy
    futex set_robust_list set_tid_address rseq arch_prctl sched_yield exit exit_group wait4 waitid
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack pause
    restart_syscall alarm getitimer setitimer nanosleep clock_nanosleep setrlimit""": ALLOW,
    # Facts.
    """clock_gettime clock_getres gettimeofday time times getrusage getrlimit getrandom uname sysinfo getcpu
    getpid getppid gettid getpgid getpgrp getsid getuid geteuid getresuid getgid getegid getresgid getgroups
    getpriority sched_getaffinity sched_getparam sched_getscheduler
    sched_get_priority_min sched_get_priority_max""": ALLOW,
    f"fork vfork {SIGNALS} {MOVES}": ALLOW,
    "open": _open(flags=1),
    "openat": _open(flags=2),
    # A folder that is closed to its owner is closed to the judge, who counts what is in it.
    "mkdir": When(1, [stat.S_IRWXU], ALLOW, _REFUSE, mask=stat.S_IRWXU),
    "mkdirat": When(2, [stat.S_IRWXU], ALLOW, _REFUSE, mask=stat.S_IRWXU),
    "umask": When(0, [0], ALLOW, PRETEND, mask=stat.S_IRWXU),
    # A thread with a table of descriptors of its own could hide deleted files in it.
    "clone": When(
        0,
        [0, _CLONE_FILES, _CLONE_FILES | _CLONE_THREAD],
        ALLOW,
        _REFUSE,
        mask=_CLONE_FILES | _CLONE_THREAD | _CLONE_NAMESPACES,
    ),
    "close_range": When(2, [0], ALLOW, _REFUSE, mask=_CLOSE_RANGE_UNSHARE),
    # Such memory can be kept while it shows in no process's size.
    "mmap": When(3, [_SHARED_MEMORY], _REFUSE, ALLOW, mask=_SHARED_MEMORY),
    # A connected pair is a pipe by another name, and asyncio needs one. Datagrams could be sent anywhere.
    "socketpair": When(0, [socket.AF_UNIX], When(1, [socket.SOCK_STREAM], ALLOW, _REFUSE, mask=0xF), _REFUSE),
    "prlimit64": When(0, [0], ALLOW, _REFUSE),
    "prctl": When(0, [_PR_SET_NAME, _PR_GET_NAME, _PR_CAPBSET_READ], ALLOW, fail(errno.EINVAL)),
    "ioctl": When(1, _OWN_DEVICE, ALLOW, fail(errno.ENOTTY)),
    # A lock on a library's file would reach other students, and SQLite gives up if it cannot have one.
    "fcntl": When(1, _OWN_DESCRIPTOR, ALLOW, When(1, [fcntl.F_SETLK, fcntl.F_SETLKW], PRETEND, _REFUSE)),
    "flock": PRETEND,
    # Landlock does not guard modes, owners or times, and `shutil.copy2` fails if it cannot set them.
    "chmod fchmod fchmodat chown fchown lchown fchownat": PRETEND,
    # `Path.touch` gives no times, and creates its file only if this fails.
    "utimensat": When(2, [0], When(1, [0], PRETEND, _REFUSE), PRETEND),
    # The tree stays one process group, which one signal ends.
    "setsid setpgid": PRETEND,
    """fallocate getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr
    setxattr lsetxattr fsetxattr""": fail(errno.EOPNOTSUPP),
    "socket bind connect sendmsg truncate ptrace setpriority sched_setaffinity": _REFUSE,
}
