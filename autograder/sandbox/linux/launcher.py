"""The judge's side of the warm processes, from which runners are forked."""

import os
import select
import site
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from msgspec import msgpack

from autograder.errors import HostError
from autograder.limits import Limits
from autograder.sandbox.data import SharedData
from autograder.sandbox.linux.messages import GATE, LONGEST, End, Failed, Setup, Start, Started
from autograder.sandbox.linux.monitor import Watch
from autograder.sandbox.linux.pipes import Pipes
from autograder.sandbox.linux.tree import ForkedProcess, ProcessTree
from autograder.sandbox.linux.warm_processes import WarmProcesses
from autograder.sandbox.process import Confinement, Mode
from autograder.sandbox.scratch import delete, scratch_environment
from autograder.steady import STEADY_ENVIRONMENT


def _environment(home: Path) -> dict[str, str]:
    """Of the grader's own variables, only those that say where Python's parts are."""
    environment = {
        **STEADY_ENVIRONMENT,
        **scratch_environment(home),
        "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "USER": "student",
        # A new home has no font cache, and listing a desktop's fonts takes seconds.
        "MPL_IGNORE_SYSTEM_FONTS": "1",
        # Its workers need /dev/shm. With this, `n_jobs` gives the same results in one process.
        "JOBLIB_MULTIPROCESSING": "0",
    }
    if site.ENABLE_USER_SITE:
        environment["PYTHONUSERBASE"] = site.getuserbase()
    for name in ("PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH"):
        if folders := [str(Path(part).absolute()) for part in os.environ.get(name, "").split(":") if part]:
            environment[name] = ":".join(folders)
    return environment


class ForkingLauncher:
    def __init__(self, entry: str, confinement: Confinement) -> None:
        # On a shared core, this process then reads a runner's messages together, and is not woken for each.
        with suppress(OSError):
            if os.sched_getscheduler(0) == os.SCHED_OTHER:
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        self._folder = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()
        self._numbers = count()
        self._mode = confinement.mode
        self._trees: dict[Path, tuple[ProcessTree, socket.socket]] = {}
        orders, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._warm_processes = WarmProcesses(orders)
        home = self._folder / "home"
        home.mkdir()
        if confinement.mode is Mode.UNPRIVILEGED:
            self._folder.chmod(0o711)
        secrets = [bytes(path.resolve()) for path in confinement.secrets]
        setup = Setup(entry, confinement.mode, secrets, bytes(Path("~").expanduser().resolve()))
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - closed with the launcher
        with theirs, tempfile.TemporaryFile() as stdin:
            stdin.write(msgpack.encode(setup))
            stdin.seek(0)
            # In a session of its own, it outlives a signal to the grader's group, and clears up after it.
            self._warm = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-u",
                    "-m",
                    "autograder.sandbox.linux.fork_server",
                    str(theirs.fileno()),
                ],
                stdin=stdin,
                stdout=self._log,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
                cwd=home,
                env=_environment(home),
                start_new_session=True,
                umask=0o022,
            )

    def start(
        self, limits: Limits, warm: Sequence[str] = (), data: SharedData | None = None
    ) -> ForkedProcess:
        scratch = self._folder / f"{next(self._numbers):06}"
        if data and self._mode is not Mode.CONFINED:
            data = data.staged_in(self._folder, as_links=self._mode is Mode.UNPRIVILEGED)
        orders = self._warm_processes.with_modules(warm, busy=[orders for _, orders in self._trees.values()])
        (their_requests, requests), (replies, their_replies), (output, their_output) = (
            os.pipe() for _ in range(3)
        )
        pipes = Pipes(requests, replies, output)
        try:
            order = Start(scratch.name, limits, (bytes(data.folder.absolute()), data.at) if data else None)
            started, gate = self._order(orders, order, [their_requests, their_replies, their_output])
        except BaseException:
            pipes.close()
            self._end(orders, scratch)
            raise
        watch = Watch(started, gate, limits, scratch)
        tree = ProcessTree(watch, scratch, started.user, lambda: self._end(orders, scratch))
        self._trees[scratch] = tree, orders
        return ForkedProcess(tree, started.pid, pipes)

    def close(self) -> None:
        for tree, _ in list(self._trees.values()):
            tree.close()
        self._warm_processes.close()
        # The signal is for one that is still importing.
        self._warm.terminate()
        self._warm.wait()
        self._log.close()
        if self._folder.exists():
            delete(self._folder)

    def _order(self, orders: socket.socket, order: Start, pipes: list[int]) -> tuple[Started, int | None]:
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with ours:
            with theirs, suppress(ConnectionError):
                try:
                    socket.send_fds(orders, [msgpack.encode(order)], [*pipes, theirs.fileno()])
                finally:
                    for pipe in pipes:
                        os.close(pipe)
            # gVisor does not close a descriptor whose addressee has died, so wait for that death too.
            poll = select.poll()
            for end in (ours, orders):
                poll.register(end, select.POLLIN)
            answered = ours.fileno() in dict(poll.poll())
            message, gates, _, _ = socket.recv_fds(ours, LONGEST, 1) if answered else (b"", [], 0, None)
            if message == GATE:
                message = ours.recv(LONGEST)
        answer: Started | Failed = (
            msgpack.decode(message, type=Started | Failed) if message else Failed(self._why_it_ended())
        )
        if isinstance(answer, Failed):
            for gate in gates:
                os.close(gate)
            raise HostError(f"Could not start a process for student code. {answer.reason}")
        return answer, next(iter(gates), None)

    def _why_it_ended(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._warm.wait(timeout=1)
        self._log.seek(0)
        words = self._log.read().decode(errors="replace").strip()[-2000:]
        return words or "The process that starts them has ended."

    def _end(self, orders: socket.socket, scratch: Path) -> None:
        """The warm process waits for the tree to die and deletes its folder, while the judge goes on."""
        self._trees.pop(scratch, None)
        with suppress(OSError):
            orders.send(msgpack.encode(End(scratch.name)))
