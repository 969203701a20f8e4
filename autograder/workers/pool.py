"""Worker processes, one a core, and the replacing of any that dies.

Each worker opens a judge as its `WorkerSetup` says. The pool then calls the judge's
methods by name. Both ends are ours, so they exchange pickles.
"""

import os
import pickle
import subprocess
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from queue import SimpleQueue
from threading import Lock
from typing import IO, Any, BinaryIO, NamedTuple, TypeVar, cast

import psutil

from autograder.errors import AutograderError, WorkerFault
from autograder.sandbox.process import Confinement
from autograder.wire.frames import Channel
from autograder.workers.deaths import Overrun, explain_death
from autograder.workers.starting import start_interpreter

Key = TypeVar("Key")


class WorkerSetup(NamedTuple):
    """Modules go by name, so that the process that starts the workers need not import them."""

    judge: str  # a module with `open_judge(launcher, use, *arguments)`, which calls `use(judge)`
    arguments: tuple[Any, ...]
    runner: str = ""  # the entry module of its runners; with none, the judge gets the pool's connection
    confinement: Confinement = Confinement()


def all_cores() -> int:
    return len(_our_cores()) or os.cpu_count() or 1


def _our_cores() -> list[int]:
    """Empty where the system does not say."""
    process = psutil.Process()
    return process.cpu_affinity() if hasattr(process, "cpu_affinity") else []


class _Worker(NamedTuple):
    process: "subprocess.Popen[bytes]"
    channel: Channel
    log: IO[bytes]  # what Python says as the process dies


def start_worker(setup: WorkerSetup) -> tuple["subprocess.Popen[bytes]", Channel]:
    """For a caller that talks to one worker itself, without a pool."""
    worker = _open_worker(setup)
    worker.log.close()
    return worker.process, worker.channel


def _open_worker(setup: WorkerSetup) -> _Worker:
    process, log = start_interpreter()
    worker = _Worker(process, Channel(cast(BinaryIO, process.stdout), cast(BinaryIO, process.stdin)), log)
    with suppress(OSError):  # the first call will find it dead
        worker.channel.write(pickle.dumps(setup))
    return worker


def end_workers(processes: Iterable["subprocess.Popen[bytes]"]) -> None:
    """A worker whose input ends clears up after its runners, and exits."""
    processes = list(processes)
    for process in processes:
        with suppress(OSError):
            cast(BinaryIO, process.stdin).close()
    for process in processes:
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
        cast(BinaryIO, process.stdout).close()


class Pool:
    def __init__(self, setup: WorkerSetup, jobs: int) -> None:
        self.jobs = jobs
        self._setup = setup
        self._shared: list[bytes] = []
        self._workers: list[_Worker] = []
        self._lock, self._closed = Lock(), False
        self._threads = ThreadPoolExecutor(jobs)
        # Each with the core that it keeps to, and the number of shared calls that it has had.
        self._idle: SimpleQueue[tuple[_Worker | None, int | None, int]] = SimpleQueue()
        # A judge and its runner take turns, and waking each other on another core costs more than the call.
        # With fewer workers than cores, none is pinned: two such runs would crowd the same cores.
        cores = _our_cores()
        for core in cores if len(cores) == jobs else [None] * jobs:
            self._idle.put((self._start(core), core, 0))

    def share(self, method: str, *args: object) -> None:
        """Have every worker, now or later, make this call before its next one."""
        self._shared.append(pickle.dumps((method, args)))

    def submit(self, method: str, *args: object) -> "Future[Any]":
        return self._threads.submit(self._call, pickle.dumps((method, args)))

    def map(self, method: str, items: Iterable[tuple[Key, Any]]) -> Iterator[tuple[Key, "Future[Any]"]]:
        """Finished calls, in any order. Only a few items are taken ahead."""
        items = iter(items)
        pending: dict[Future[Any], Key] = {}
        try:
            while True:
                for key, item in islice(items, 2 * self.jobs + 1 - len(pending)):
                    pending[self.submit(method, item)] = key
                if not pending:
                    return
                for future in wait(pending, return_when=FIRST_COMPLETED).done:
                    yield pending.pop(future), future
        finally:
            for future in pending:
                future.cancel()

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        end_workers(worker.process for worker in self._workers)
        for worker in self._workers:
            worker.log.close()

    def _start(self, core: int | None) -> _Worker:
        with self._lock:
            if self._closed:
                raise WorkerFault("Grading was stopped.")
            worker = _open_worker(self._setup)
            self._workers.append(worker)
        if core is not None:
            with suppress(psutil.Error):
                psutil.Process(worker.process.pid).cpu_affinity([core])
        return worker

    def _call(self, request: bytes) -> Any:
        worker, core, shared = self._idle.get()
        try:
            for _ in range(2):  # the system may have killed it for reasons of its own
                worker = worker or self._start(core)
                try:
                    while shared < len(self._shared):
                        _ask(worker.channel, self._shared[shared])
                        shared += 1
                    return _ask(worker.channel, request)
                except (EOFError, OSError, ValueError):
                    dead, worker, shared = worker, None, 0
                    end_workers([dead.process])
                    fault = explain_death(dead.process.returncode, dead.log)
                    if isinstance(fault, Overrun):
                        break
            raise fault
        finally:
            self._idle.put((worker, core, shared))


def _ask(channel: Channel, request: bytes) -> Any:
    channel.write(request)
    answer = pickle.loads(channel.read())
    if isinstance(answer, AutograderError):
        raise answer
    return answer
