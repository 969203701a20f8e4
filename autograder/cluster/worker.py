"""One run's part on a Dask worker: the assignment's files, and judges that stay warm until the run ends."""

import asyncio
import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from distributed import Reschedule, Worker, WorkerPlugin, get_worker

from autograder.cluster.payload import Payload, software
from autograder.errors import AutograderError, HostError
from autograder.files import write_tree
from autograder.results import Result
from autograder.sandbox import require_sandbox
from autograder.sandbox.process import Confinement, Mode
from autograder.workers.grader import Grader, Job


class GradingPlugin(WorkerPlugin):
    """Dask gives a copy to every worker, also to one that joins later."""

    def __init__(self, payload: Payload, confinement: Confinement) -> None:
        # Plain values, so that a worker with other software gets as far as saying so.
        self._software = software(payload.packages)
        self._packages = list(payload.packages)
        self._payload = pickle.dumps(payload)
        self._mode = confinement.mode.value
        self._secrets = [str(path) for path in confinement.secrets]

    def setup(self, worker: Worker) -> None:
        self._address, self._leaving = worker.address, False
        self._stack = ExitStack()
        # Off the worker's event loop, and in one thread, so that closing waits for opening.
        self._thread = ThreadPoolExecutor(1)
        self._grader = self._thread.submit(self._open, Path(worker.local_directory), worker.state.nthreads)

    async def teardown(self, worker: Worker) -> None:
        self._leaving = True
        await asyncio.wrap_future(self._thread.submit(self._stack.close))
        self._thread.shutdown(wait=False)

    def grade(self, job: Job) -> Result:
        try:
            [(_, result)] = self._grader.result().grade([(None, job)])
        except AutograderError as error:
            raise HostError(f"The worker at {self._address} cannot grade. {error}") from None
        finally:
            if self._leaving:  # its judges were ended under it, so whatever they said is void
                raise Reschedule
        return result

    def _open(self, local: Path, jobs: int) -> Grader:
        self._require_same_software()
        mode = Mode(self._mode)
        if mode is Mode.CONFINED:
            require_sandbox()
        payload: Payload = pickle.loads(self._payload)
        try:
            # If the worker is killed, Dask deletes its folder when the next one starts.
            folder = Path(self._stack.enter_context(TemporaryDirectory(prefix="autograder-", dir=local)))
            write_tree(folder, payload.files)
        except OSError as error:
            raise HostError(f"Cannot write the assignment to {local}: {error.strerror}.") from None
        # The parent holds what any worker of this machine has spilled. The client's paths may exist here too.
        secrets = (local.parent, *(path for path in map(Path, self._secrets) if path.is_absolute()))
        return self._stack.enter_context(payload.open_grader(folder, Confinement(mode, secrets), jobs))

    def _require_same_software(self) -> None:
        here = software(self._packages)
        if differences := [
            f"{name}: {here.get(name, 'not installed')} there, {wanted} here"
            for name, wanted in self._software.items()
            if here.get(name) != wanted
        ]:
            advice = "Its software differs from this machine's, and so could its grades. Install the same."
            raise HostError("\n".join([advice, *differences]))


def grade_here(run: str, job: Job) -> Result:
    """The task that Dask runs for each submission."""
    if (plugin := get_worker().plugins.get(run)) is None:
        raise Reschedule  # the worker is closing
    return cast(GradingPlugin, plugin).grade(job)
