"""What the sandbox adds to a submission: a process's whole life, against a bare fork in the same run.

Each side forks from an interpreter that has imported NumPy and IPython, does nothing, and ends. CPU time is
that of every process involved.
"""

import compileall
import gc
import os
import time
from contextlib import closing
from importlib import import_module
from pathlib import Path

import psutil

import autograder
from autograder.limits import Limits
from autograder.sandbox import open_launcher
from autograder.sandbox.process import Confinement, Mode
from autograder.sandbox.self_test.promises import ENTRY, attempt

WARM = ["numpy", "IPython"]
ROUNDS = 500


def cpu_seconds():
    me = psutil.Process()
    return sum(sum(process.cpu_times()[:4]) for process in [me, *me.children(recursive=True)])


def milliseconds(action):
    action()
    before = cpu_seconds()
    for _ in range(ROUNDS):
        action()
    time.sleep(0.1)  # the last process is still being buried
    return (cpu_seconds() - before) / ROUNDS * 1000


def launched(mode):
    with closing(open_launcher(ENTRY, Confinement(mode))) as launcher:
        return milliseconds(lambda: attempt(launcher, "pass", Limits(), WARM))


def bare_fork():
    os.waitpid(os.fork() or os._exit(0), 0)


def main():
    compileall.compile_dir(Path(autograder.__file__).parent, quiet=1)
    unconfined, confined = launched(Mode.UNCONFINED), launched(Mode.CONFINED)
    for module in WARM:
        import_module(module)
    gc.freeze()
    bare = milliseconds(bare_fork)
    for name, cost in (("bare fork", bare), ("--no-sandbox", unconfined), ("sandbox", confined)):
        print(f"{name:<14}{cost:5.1f} ms of CPU, {cost / bare:.1f} times a bare fork")


if __name__ == "__main__":
    main()
