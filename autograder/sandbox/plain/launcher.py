"""Runs each process in a new interpreter, on any operating system. Nothing here confines it."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from queue import Empty, Queue, SimpleQueue
from threading import Thread
from typing import IO

import psutil
from msgspec import json

from autograder.errors import HostError
from autograder.limits import MEGABYTE, Limits
from autograder.sandbox.data import SharedData
from autograder.sandbox.plain.main import Order
from autograder.sandbox.process import ProcessOutput, Usage
from autograder.sandbox.scratch import delete, disk_used, scratch_environment
from autograder.steady import STEADY_ENVIRONMENT

_CHUNK = 2**16
_MOST_OUTPUT = 16 * MEGABYTE  # on disk, after which the file starts again
_SEARCH_INTERVAL = 0.25  # finding children means listing every process of the machine


class SpawningLauncher:
    """Keeps one interpreter started ahead, which imports while the judge does something else."""

    def __init__(self, entry: str) -> None:
        self._entry = entry
        self._folder = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()
        self._numbers = count()
        self._processes: list[SpawnedProcess] = []
        self._spare: SpawnedProcess | None = self._spawn()
        self._has_started = False

    def start(
        self, limits: Limits, warm: Sequence[str] = (), data: SharedData | None = None
    ) -> "SpawnedProcess":
        process = self._spare or self._spawn()
        # Most checks need only one.
        self._spare = self._spawn() if self._has_started else None
        self._has_started = True
        process.prepare(limits, warm, data and data.staged_in(self._folder))
        return process

    def close(self) -> None:
        for process in self._processes:
            process.close()
        delete(self._folder)

    def _spawn(self) -> "SpawnedProcess":
        process = SpawnedProcess(self._entry, self._folder / f"{next(self._numbers):06}")
        self._processes = [*(other for other in self._processes if not other.closed), process]
        return process


class SpawnedProcess:
    """Windows cannot wait on pipes, so threads serve the wire.

    Output goes to a file: unlike a second pipe with its own thread, that cannot fall behind the replies.
    """

    def __init__(self, entry: str, folder: Path) -> None:
        self.closed = False
        self._folder = folder
        self._scratch = self._folder / "scratch"
        self._scratch.mkdir(parents=True)
        # The user's own home stays, or matplotlib would list the machine's fonts anew at every start.
        environment = scratch_environment(self._scratch) | {"HOME": str(Path.home())}
        self._their_output = (self._folder / "output").open("ab", buffering=0)
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", "autograder.sandbox.plain.main", entry],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._their_output,
            bufsize=0,
            cwd=self._scratch,
            env={**os.environ, **STEADY_ENVIRONMENT, **environment},
        )
        self._output = (self._folder / "output").open("rb", buffering=0)
        self._leader = psutil.Process(self._child.pid)
        self._seen = {self._leader}
        self._seconds: dict[int, float] = {}
        self._requests: SimpleQueue[bytes | None] = SimpleQueue()
        self._replies: Queue[bytes] = Queue(maxsize=16)
        self._held: bytes | None = None
        self._exceeded: str | None = None
        self._ended = False
        self._searched = float("-inf")

    def prepare(self, limits: Limits, warm: Sequence[str], data: SharedData | None) -> None:
        """Wait until the process is ready for code. What it has used by then is not counted."""
        assert self._child.stdin and self._child.stdout
        self._limits = limits
        try:
            with suppress(OSError):  # it has died, and its output says why
                order = Order(list(warm), (str(data.folder), data.at) if data else None)
                self._child.stdin.write(json.encode(order) + b"\n")
            if not self._child.stdout.read(1):
                reason = self._output.readall().decode(errors="replace")
                raise HostError(f"Python could not start the process that runs the code:\n{reason}")
        except BaseException:
            self.close()
            raise
        self._output.seek(0, os.SEEK_END)
        self._warm_memory, _, _ = self._measure()
        self._data_size = disk_used(self._scratch, sys.maxsize)
        self._warm_seconds = sum(self._seconds.values())
        Thread(target=self._write, args=(self._child.stdin,), daemon=True).start()
        Thread(target=self._read, args=(self._child.stdout,), daemon=True).start()

    def send(self, data: bytes) -> None:
        self._requests.put(data)

    def receive(self, timeout: float) -> ProcessOutput:
        if self._held is None and not self._ended:
            gone = self._child.poll() is not None
            try:
                self._held = self._replies.get(timeout=0 if self._output_waits() else max(timeout, 0))
            except Empty:
                self._ended = gone and not self._output_waits()
        output = self._output.read(MEGABYTE)
        if self._output.tell() > _MOST_OUTPUT:
            self._their_output.truncate(self._their_output.seek(0))
            self._output.seek(0)
        if self._held is None or len(output) == MEGABYTE:
            return ProcessOutput(b"", output, self._ended)
        reply, self._held = self._held, None
        self._ended = not reply
        return ProcessOutput(reply, output, self._ended)

    def usage(self) -> Usage:
        memory, processes, runnable = self._measure()
        disk = self._limits.disk_mb * MEGABYTE + self._data_size
        if memory - self._warm_memory > self._limits.memory_mb * MEGABYTE:
            self._exceeded = "memory_mb"
        elif processes > self._limits.processes:
            self._exceeded = "processes"
        elif disk_used(self._scratch, disk) > disk:
            self._exceeded = "disk_mb"
        seconds = sum(self._seconds.values()) - self._warm_seconds
        return Usage(seconds, runnable, self._exceeded, memory - self._warm_memory)

    def close(self) -> None:
        if self.closed:
            return
        self.closed = self._ended = True
        self._search()
        for process in self._seen:
            with suppress(psutil.Error):
                process.kill()
        self._child.wait()
        self._requests.put(None)
        with suppress(Empty):
            while True:
                self._replies.get_nowait()
        self._output.close()
        self._their_output.close()
        delete(self._folder)

    def _output_waits(self) -> bool:
        return os.fstat(self._output.fileno()).st_size > self._output.tell()

    def _search(self) -> None:
        with suppress(psutil.Error):
            self._seen.update(self._leader.children(recursive=True))
        self._searched = time.monotonic()

    def _measure(self) -> tuple[int, int, bool]:
        """Memory, threads and whether any runs. Only Linux tells a sleeper by its status."""
        if time.monotonic() - self._searched > _SEARCH_INTERVAL:
            self._search()
        before = sum(self._seconds.values())
        memory = threads = 0
        running = False
        for process in list(self._seen):
            try:
                with process.oneshot():
                    times = process.cpu_times()
                    self._seconds[process.pid] = times.user + times.system
                    # Not the sum, which would count shared pages again for each process.
                    memory = max(memory, process.memory_info().rss)
                    threads += process.num_threads()
                    running |= psutil.LINUX and process.status() == psutil.STATUS_RUNNING
            except psutil.Error:
                self._seen.discard(process)
        return memory, threads, running or sum(self._seconds.values()) > before

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            for request in iter(self._requests.get, None):
                rest = memoryview(request)
                while rest:
                    rest = rest[pipe.write(rest) :]

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while not self.closed and (chunk := pipe.read(_CHUNK)):
                self._replies.put(chunk)
        self._replies.put(b"")
