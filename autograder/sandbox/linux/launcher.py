"""The judge's side of processes that are forked from a warm one."""

import os
import select
import site
import socket
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from msgspec import msgpack

from autograder.errors import HostError
from autograder.limits import Limits
from autograder.sandbox.linux.messages import GATE, LONGEST, End, Failed, Setup, Start, Started
from autograder.sandbox.linux.monitor import Watch
from autograder.sandbox.process import STEADY_ENVIRONMENT, Confinement, Mode, Received, Usage
from autograder.sandbox.scratch import delete, scratch_environment

_PIPE_CAPACITY = 16 * os.sysconf("SC_PAGE_SIZE")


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
        self._folder = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()
        self._numbers = count()
        self._processes: dict[Path, ForkedProcess] = {}
        self._orders, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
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

    def start(self, limits: Limits, warm: Sequence[str] = ()) -> "ForkedProcess":
        scratch = self._folder / f"{next(self._numbers):06}"
        (their_requests, requests), (replies, their_replies), (output, their_output) = (
            os.pipe() for _ in range(3)
        )
        try:
            order = Start(scratch.name, limits, list(warm))
            started, gate = self._order(order, [their_requests, their_replies, their_output])
        except BaseException:
            for descriptor in (requests, replies, output):
                os.close(descriptor)
            self._end(scratch)
            raise
        watch = Watch(started, gate, limits, scratch)
        process = ForkedProcess(requests, replies, output, watch, lambda: self._end(scratch))
        self._processes[scratch] = process
        return process

    def close(self) -> None:
        for process in list(self._processes.values()):
            with suppress(HostError):
                process.close()
        self._orders.close()
        # The signal is for one that is still importing.
        self._warm.terminate()
        self._warm.wait()
        self._log.close()
        if self._folder.exists():
            delete(self._folder)

    def _order(self, order: Start, pipes: list[int]) -> tuple[Started, int | None]:
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with ours:
            with theirs, suppress(ConnectionError):
                try:
                    socket.send_fds(self._orders, [msgpack.encode(order)], [*pipes, theirs.fileno()])
                finally:
                    for pipe in pipes:
                        os.close(pipe)
            # gVisor does not close a descriptor whose addressee has died, so wait for that death too.
            poll = select.poll()
            for end in (ours, self._orders):
                poll.register(end, select.POLLIN)
            answered = ours.fileno() in dict(poll.poll())
            message, gates, _, _ = socket.recv_fds(ours, LONGEST, 1) if answered else (b"", [], 0, None)
            if message == GATE:
                message = ours.recv(LONGEST)
        answer: Started | Failed = (
            msgpack.decode(message, type=Started | Failed) if message else Failed(self._last_words())
        )
        if isinstance(answer, Failed):
            for gate in gates:
                os.close(gate)
            raise HostError(f"Could not start a process for student code. {answer.reason}")
        return answer, next(iter(gates), None)

    def _last_words(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._warm.wait(timeout=1)
        self._log.seek(0)
        words = self._log.read().decode(errors="replace").strip()[-2000:]
        return words or "The process that starts them has ended."

    def _end(self, scratch: Path) -> None:
        """The warm process waits for the tree to die and deletes its folder, while the judge goes on."""
        self._processes.pop(scratch, None)
        with suppress(OSError):
            self._orders.send(msgpack.encode(End(scratch.name)))


class ForkedProcess:
    def __init__(
        self, requests: int, replies: int, output: int, watch: Watch, on_close: Callable[[], None]
    ) -> None:
        self._requests, self._replies, self._output = requests, replies, output
        self._watch, self._on_close = watch, on_close
        self._unsent: deque[memoryview] = deque()
        self._closed = False
        self._poll = select.poll()
        for descriptor in (requests, replies, output):
            os.set_blocking(descriptor, False)
        self._poll.register(replies, select.POLLIN)
        self._poll.register(output, select.POLLIN)
        self._output_open = True

    def send(self, data: bytes) -> None:
        if not self._closed:
            self._unsent.append(memoryview(data))
            self._flush()

    def receive(self, timeout: float) -> Received:
        if self._closed:
            return Received(b"", b"", True)
        dead = self._watch.ended
        milliseconds = 0 if dead else max(timeout, 0) * 1000
        if self._unsent:
            self._poll.register(self._requests, select.POLLOUT)
            self._poll.poll(milliseconds)
            self._poll.unregister(self._requests)
            self._flush()
        else:
            self._poll.poll(milliseconds)
        # In this order, so that whatever was printed before the reply comes with it.
        reply = _read(self._replies)
        output = _read(self._output)
        if output == b"" and self._output_open:
            self._output_open = False
            self._poll.unregister(self._output)
        return Received(reply or b"", output or b"", reply == b"" or (reply is None and dead))

    def usage(self) -> Usage:
        return self._watch.usage()

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        try:
            self._watch.close()
        finally:
            for descriptor in (self._requests, self._replies, self._output):
                os.close(descriptor)
            self._on_close()

    def _flush(self) -> None:
        try:
            while self._unsent:
                written = os.write(self._requests, self._unsent[0])
                if rest := self._unsent.popleft()[written:]:
                    self._unsent.appendleft(rest)
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent.clear()


def _read(pipe: int) -> bytes | None:
    """Empty at the end, and None if nothing has come yet."""
    try:
        return os.read(pipe, _PIPE_CAPACITY)
    except BlockingIOError:
        return None
