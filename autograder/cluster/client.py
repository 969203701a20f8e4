"""Hands submissions to a Dask scheduler, a few at a time, and takes back their results."""

import logging
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, Generic, NamedTuple, Self
from uuid import uuid4

from distributed import Client, Future, KilledWorker

from autograder.cluster.cleanup import CleanupPlugin
from autograder.cluster.payload import Payload
from autograder.cluster.worker import GradingPlugin, grade_here
from autograder.errors import AutograderError, HostError, InputError
from autograder.results import Question, Result, Status
from autograder.sandbox.process import Confinement
from autograder.workers.grader import Job, Key

_CONNECT_SECONDS = 10
_LOOK_SECONDS = 1  # between counts of the workers
_AHEAD = 4  # submissions on their way for each thread: enough to hide the round trip
_TRIES = 2  # Dask itself moves a task from a dead worker, three times within each try


class _Task(NamedTuple, Generic[Key]):
    key: Key
    job: Job
    tries_left: int = _TRIES


class ClusterGrader:
    """A `Grader`. A worker that is unfit to grade stops the run, as an unfit host stops a local one."""

    def __init__(self, address: str, pack: Callable[[], Payload], confinement: Confinement) -> None:
        self._address, self._pack, self._confinement = address.strip(), pack, confinement
        self._run = f"autograder-{uuid4().hex}"
        self._threads, self._counted = -1, -float("inf")

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(_without_dasks_messages())
            self._client = self._connect()
            stack.callback(self._client.close)
            payload = self._pack()
            self._questions = payload.questions
            stack.callback(self._withdraw)
            self._install_plugins(GradingPlugin(payload, self._confinement))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    @property
    def questions(self) -> tuple[Question, ...]:
        return self._questions

    def grade(self, jobs: Iterable[tuple[Key, Job]]) -> Iterator[tuple[Key, Result]]:
        waiting = (_Task(key, job) for key, job in jobs)
        pending: dict[Future[Any], _Task[Key]] = {}
        finished: SimpleQueue[Future[Any]] = SimpleQueue()

        def submit(task: _Task[Key]) -> None:
            with self._connected():
                future = self._client.submit(grade_here, self._run, task.job, pure=False)
                pending[future] = task
                future.add_done_callback(finished.put)

        while True:
            for task in islice(waiting, max(0, _AHEAD * self._count_threads() + 1 - len(pending))):
                submit(task)
            if not pending:
                return
            try:
                future = finished.get(timeout=_LOOK_SECONDS)
            except Empty:
                continue
            task, result = pending.pop(future), self._result_of(future)
            if result.status is Status.FAULT and task.tries_left > 1:  # it may be that machine's alone
                submit(task._replace(tries_left=task.tries_left - 1))
            else:
                yield task.key, result

    def _connect(self) -> Client:
        example = "such as tcp://HOST:8786, as `dask scheduler` prints it"
        if not self._address:  # Dask would start a cluster of its own
            raise InputError(f"--scheduler takes an address, {example}.")
        try:
            return Client(self._address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (ValueError, TypeError) as error:
            raise InputError(f"--scheduler takes an address, {example}. {error}") from None
        except OSError:
            raise HostError(f"No Dask scheduler answers at {self._address}. Is it running?") from None

    def _install_plugins(self, plugin: GradingPlugin) -> None:
        try:
            self._client.register_plugin(CleanupPlugin(self._run, self._client.id), name=self._run)
            try:
                self._client.register_plugin(plugin, name=self._run)
            except OSError:  # a worker died just then, and Dask did not wait for the others
                self._client.register_plugin(plugin, name=self._run)
        except Exception as error:
            raise HostError(
                f"The cluster at {self._address} cannot take the assignment: {error!r}\n"
                "The scheduler and every worker need the same autograder and Dask as this machine."
            ) from None

    def _withdraw(self) -> None:
        """`CleanupPlugin` would do this too, but only after the command has returned."""
        if self._client.status == "running":
            with suppress(Exception):
                self._client.unregister_worker_plugin(self._run)

    def _count_threads(self) -> int:
        if time.monotonic() - self._counted >= _LOOK_SECONDS:
            with self._connected():
                threads = sum(self._client.nthreads().values())
            if not threads and self._threads:
                print(f"Waiting for a worker. Start one with: dask worker {self._address}", file=sys.stderr)
            self._threads, self._counted = threads, time.monotonic()
        return self._threads

    def _result_of(self, future: "Future[Any]") -> Result:
        with self._connected():
            try:
                result: Result = future.result()
                return result
            except KilledWorker:
                reason = "Several workers died, each while grading this submission."
            except Exception as error:
                if isinstance(error, AutograderError) or future.status != "error":
                    raise
                reason = f"The grader failed on a worker: {type(error).__name__}: {error}"
        return Result(Status.FAULT, reason=reason, flags=(reason,))

    @contextmanager
    def _connected(self) -> Iterator[None]:
        """Dask reports a lost scheduler by many kinds of error, a bare `Exception` among them."""
        lost = f"Lost the scheduler at {self._address}. Run the command again to grade the rest."
        if self._client.status != "running":
            raise HostError(lost)
        try:
            yield
        except AutograderError:
            raise
        except Exception as error:
            raise HostError(f"{lost} ({type(error).__name__}: {error})") from None


@contextmanager
def _without_dasks_messages() -> Iterator[None]:
    """Its tracebacks and its advice on large graphs are of no use to staff, who get our own errors."""
    logging.disable()
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="distributed")
            yield
    finally:
        logging.disable(logging.NOTSET)
