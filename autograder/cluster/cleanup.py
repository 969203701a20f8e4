"""Ends a run on every worker when its client goes, in whatever way."""

import asyncio
from contextlib import suppress

from distributed import Scheduler, SchedulerPlugin


class CleanupPlugin(SchedulerPlugin):
    """Lives on the scheduler. It and the run's `GradingPlugin` are both registered under the run's name."""

    def __init__(self, run: str, client: str) -> None:
        self._run, self._client = run, client

    def remove_client(self, scheduler: Scheduler, client: str) -> None:
        if client == self._client:
            self._ending = asyncio.ensure_future(self._end(scheduler))

    async def _end(self, scheduler: Scheduler) -> None:
        # The client may have removed the workers' plugin itself, and a worker may be gone.
        with suppress(ValueError, OSError):
            await scheduler.unregister_worker_plugin(None, self._run)
        scheduler.remove_plugin(self._run)
