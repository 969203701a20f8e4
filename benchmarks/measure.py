"""Times a command on chosen cores, and watches the memory of its whole process tree. Linux only."""

import os
import resource
import select
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

CORES = sorted(os.sched_getaffinity(0))
_SAMPLE_SECONDS = 0.05


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def run(
    command: Sequence[object],
    folder: Path,
    cores: int = len(CORES),
    *,
    watch: bool = False,
    good_exits: Sequence[int] = (0,),
) -> Cost:
    """With `watch`, memory is sampled from the other cores. If there are none, that slows the command."""
    words = list(map(str, command))
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    environment["PATH"] = f"{Path(words[0]).parent}{os.pathsep}{environment['PATH']}"
    # The user's own kernels and start-up files stay out of it.
    for name in ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "IPYTHONDIR"):
        environment[name] = str(folder / ".jupyter")
    with tempfile.TemporaryFile("w+") as log:
        os.sched_setaffinity(0, CORES[:cores])
        began, cpu_before, peak = time.perf_counter(), _cpu_of_children(), 0
        process = subprocess.Popen(words, cwd=folder, env=environment, stdout=log, stderr=log)
        os.sched_setaffinity(0, CORES[cores:] or CORES)
        with os.fdopen(os.pidfd_open(process.pid), "rb") as ending:
            while not select.select([ending], [], [], _SAMPLE_SECONDS if watch else None)[0]:
                peak = max(peak, _tree_bytes(process.pid))
        process.wait()
        cost = Cost(time.perf_counter() - began, _cpu_of_children() - cpu_before, peak)
        os.sched_setaffinity(0, CORES)
        if process.returncode not in good_exits:
            log.seek(0)
            sys.exit(f"{' '.join(words)} failed:\n{log.read()[-3000:]}")
    return cost


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _tree_bytes(pid: int) -> int:
    """Proportional set size, so that a page which forks share counts once."""
    root, total = psutil.Process(pid), 0
    for process in [root, *root.children(recursive=True)]:
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total
