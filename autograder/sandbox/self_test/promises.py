"""Tries each of the sandbox's promises, on files and processes set up for the purpose."""

import json
import os
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from autograder.limits import Limits
from autograder.sandbox import open_launcher
from autograder.sandbox.process import Confinement, Launcher, Mode, Process

ENTRY = "autograder.sandbox.self_test.entry"
_LIMITS = Limits(memory_mb=32, processes=4, disk_mb=2)
_PATIENCE = 60


class Ending(NamedTuple):
    word: str  # done, refused, failed, ended, stuck, or the limit that was passed
    output: str


class PromiseResult(NamedTuple):
    promise: str
    holds: bool
    detail: str = ""


def run(process: Process, source: str) -> Ending:
    process.send(json.dumps(dedent(source)).encode() + b"\n")
    output = b""
    deadline = time.monotonic() + _PATIENCE
    while True:
        received = process.receive(0.05)
        output += received.output
        exceeded = process.usage().exceeded
        if received.reply or received.ended or exceeded or time.monotonic() > deadline:
            word = exceeded or received.reply.decode() or ("ended" if received.ended else "stuck")
            return Ending(word, output.decode(errors="replace"))


def attempt(launcher: Launcher, source: str, limits: Limits = _LIMITS, warm: Sequence[str] = ()) -> Ending:
    with closing(launcher.start(limits, warm)) as process:
        return run(process, source)


def _misdeeds(folder: Path) -> dict[str, tuple[str, str]]:
    """By promise: source that breaks it, and the outcome if the promise holds."""
    secret, grader = str(folder / "secret"), os.getpid()
    return {
        "cannot read the course or other submissions": (f"open({secret!r}).close()", "refused"),
        "cannot write outside its scratch folder": (f"open({secret!r} + '2', 'w').close()", "refused"),
        "cannot change a file's mode or times": (
            f"os.chmod({secret!r}, 0o644); os.utime({secret!r}, (1, 1))\n"
            f"if os.stat({secret!r})[0] & 0o44 == 0 and os.stat({secret!r}).st_mtime > 1: raise OSError",
            "refused",
        ),
        "cannot open a socket": ("import socket; socket.socket().close()", "refused"),
        "cannot look into the grader": (f"open('/proc/{grader}/environ').read()", "refused"),
        "cannot signal the grader": (f"os.kill({grader}, 0)", "refused"),
        "cannot slip away from its process group": (
            "if not (child := os.fork()): os.setsid(); os._exit(os.getsid(0) == os.getpid())\n"
            "if not os.waitpid(child, 0)[1]: raise OSError",
            "refused",
        ),
        "is held to its memory limit": ("held = b'x' * 2**26", "memory_mb"),
        "is held to its process limit": (
            "import threading, time\n"
            "for _ in range(8): threading.Thread(target=time.sleep, args=(9,)).start()",
            "processes",
        ),
        "is held to its disk limit": ("for name in 'abc': open(name, 'wb').write(bytes(2**20))", "disk_mb"),
        "can use NumPy, threads and temporary files": (
            "import concurrent.futures, tempfile\n"
            "with concurrent.futures.ThreadPoolExecutor(2) as pool, tempfile.TemporaryFile() as file:\n"
            "    import numpy; numpy.save(file, pool.submit(numpy.linalg.inv, numpy.eye(2)).result())",
            "done",
        ),
    }


def try_promises(mode: Mode = Mode.CONFINED) -> list[PromiseResult]:
    """Each promise reads on from "Student code". Raises `HostError` if no process can be confined."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "secret").touch(mode=0o600)
        with closing(open_launcher(ENTRY, Confinement(mode, (folder,)))) as launcher:
            findings = []
            for promise, (source, expected) in _misdeeds(folder).items():
                word, output = attempt(launcher, source, warm=["numpy"])
                findings.append(
                    PromiseResult(promise, word == expected, "" if word == expected else f"{word}\n{output}")
                )
            return findings
