"""A real `dask scheduler` and real `dask worker`s, which listen on 127.0.0.1 alone."""

import json
import os
import sys
import time
from contextlib import suppress

import psutil

_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def until(condition):
    deadline = time.monotonic() + 180
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Cluster:
    def __init__(self, folder, variables=None):
        self.folder, self.processes = folder, []
        announcement = folder / "scheduler.json"
        self.scheduler = self._start(
            "scheduler", "--port", "0", "--scheduler-file", announcement, variables=variables
        )
        until(lambda: announcement.exists() and announcement.read_text().rstrip().endswith("}"))
        self.address = json.loads(announcement.read_text())["address"]

    def add_worker(self, threads=1, variables=None, **options):
        arguments = ["--no-nanny", "--nthreads", threads, "--local-directory", self.folder / "spill"]
        worker = self._start("worker", self.address, *arguments, variables=variables, **options)
        until(lambda: "Registered to" in worker.log.read_text())
        return worker

    def shipped(self):
        """The folders of runs on workers."""
        return list(self.folder.glob("spill/*/worker-*/autograder-*"))

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()

    def _start(self, *arguments, variables=None, **options):
        path = self.folder / f"{len(self.processes)}.log"
        command = [sys.executable, "-m", "dask", *map(str, arguments), *_LOOPBACK]
        environment = {
            **os.environ,
            "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
            **(variables or {}),
        }
        with path.open("w") as log:
            process = psutil.Popen(
                command, stdout=log, stderr=log, cwd=self.folder, env=environment, **options
            )
        process.log = path
        self.processes.append(process)
        return process
