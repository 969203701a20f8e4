"""A run's place on one Dask worker: the kit's files, and judges that stay warm until the run ends."""

import asyncio
import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from distributed import Reschedule, Worker, WorkerPlugin, get_worker

from autograder.cluster.kit import Kit, software
from autograder.errors import AutograderError, HostError
from autograder.judge.work import Grader, Work
from autograder.results import Result
from autograder.sandbox import require_sandbox
from autograder.sandbox.process import Confinement, Mode
from autograder.student.tree import write_tree


class Seat(WorkerPlugin):
    """Dask gives a copy to every worker, also to one that joins later."""

    def __init__(self, kit: Kit, confinement: Confinement) -> None:
        # Plain values, so that a worker with other software gets as far as saying so.
        self._software = software(kit.packages)
        self._packages = list(kit.packages)
        self._kit = pickle.dumps(kit)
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

    def grade(self, work: Work) -> Result:
        try:
            [(_, result)] = self._grader.result().grade([(None, work)])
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
        kit: Kit = pickle.loads(self._kit)
        try:
            # If the worker is killed, Dask deletes its folder when the next one starts.
            folder = Path(self._stack.enter_context(TemporaryDirectory(prefix="autograder-", dir=local)))
            write_tree(folder, kit.files)
        except OSError as error:
            raise HostError(f"Cannot write the assignment to {local}: {error.strerror}.") from None
        # The parent holds what any worker of this machine has spilled. The client's paths may exist here too.
        secrets = (local.parent, *(path for path in map(Path, self._secrets) if path.is_absolute()))
        return self._stack.enter_context(kit.open_grader(folder, Confinement(mode, secrets), jobs))

    def _require_same_software(self) -> None:
        here = software(self._packages)
        if differences := [
            f"{name}: {here.get(name, 'not installed')} there, {wanted} here"
            for name, wanted in self._software.items()
            if here.get(name) != wanted
        ]:
            advice = "Its software differs from this machine's, and so could its grades. Install the same."
            raise HostError("\n".join([advice, *differences]))


def grade_here(run: str, work: Work) -> Result:
    """The task that Dask runs for each submission."""
    if (seat := get_worker().plugins.get(run)) is None:
        raise Reschedule  # the worker is closing
    return cast(Seat, seat).grade(work)
