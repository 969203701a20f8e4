"""The course that the desk serves: its assignments, and the output folder of each."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from autograder.course import Assignment, load_assignment
from autograder.course.assignment import CONFIG
from autograder.desk.queue import Queue
from autograder.desk.tasks import Task
from autograder.errors import AutograderError, InputError
from autograder.gradebook.ledger import Ledger
from autograder.gradebook.store import STORE, open_store
from autograder.grading.run import publish

T = TypeVar("T")


class GradedFolder:
    """One output folder, which need not exist yet. All work on its ledger is done in one thread."""

    def __init__(self, slug: str, out: Path, course: Path, name: str) -> None:
        self.slug, self.out, self.course, self.name = slug, out, course, name
        self.url = f"/a/{quote(slug, safe='')}"
        self.task: Task | None = None
        self._queues: dict[str, Queue] = {}
        self._thread = ThreadPoolExecutor(1)
        self._stack = ExitStack()
        self._ledger: Ledger | None = None
        self._opened_at = 0

    @property
    def assignment_folder(self) -> Path | None:
        """None for the grades of an assignment that is not in this course, such as an otter zip."""
        folder = self.course / "assignments" / self.name
        return folder if (folder / CONFIG).is_file() else None

    def assignment(self) -> Assignment:
        if self.assignment_folder is None:
            raise InputError(f"There is no assignments/{self.name} in this course. Use the command line.")
        return load_assignment(self.assignment_folder)

    async def run(self, function: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._thread.submit(function))

    def graded(self) -> Ledger | None:
        """The ledger with all that any process has added, or None if nothing is graded yet."""
        if self._ledger:
            self._ledger.refresh()
        elif (self.out / STORE).is_file() and (self.out / STORE).stat().st_size:
            self._ledger = Ledger(self._stack.enter_context(open_store(self.out, write=True)))
            self._opened_at = self._ledger.position
        return self._ledger if self._ledger and self._ledger.recorded_run else None

    def queue(self, question: str) -> Queue:
        return self._queues.setdefault(question, Queue(question))

    def start(
        self, title: str, arguments: Sequence[object], author: str, after: Callable[[], None] = lambda: None
    ) -> None:
        if self.task and self.task.is_running:
            raise InputError(f"{self.task.author} has a task running here. Wait for it to end.")
        self.task = Task(title, arguments, self.course, author, after)

    def close(self) -> None:
        """Brings grades.csv and the pages up to date with what was marked."""
        if self.task:
            self.task.stop()
        with self._stack, suppress(AutograderError):
            if (ledger := self.graded()) and ledger.position != self._opened_at:
                publish(self.out)


class Course:
    def __init__(self, folder: Path, out: Path) -> None:
        if not (folder / "assignments").is_dir():
            raise InputError(f"{folder} is not a course: it has no folder assignments. Go to the course's.")
        self.folder, self.out = folder, out
        self.task: Task | None = None
        self.by_slug: dict[str, GradedFolder] = {}
        self._names: dict[Path, str] = {}
        self.folders()

    def folders(self) -> list[GradedFolder]:
        """Each folder of grades in or just below the course's, and one for each assignment that has none."""
        stores = [
            *self.out.glob(f"*/{STORE}"),
            *self.folder.glob(f"*/{STORE}"),
            *self.folder.glob(f"*/*/{STORE}"),
        ]
        for out in sorted({store.parent for store in stores} - self._names.keys()):
            with suppress(InputError), open_store(out) as store:
                self._add(out, Ledger(store).run.name)
        for config in sorted(self.folder.glob(f"assignments/*/{CONFIG}")):
            if (name := config.parent.name) not in self._names.values():
                self._add(self.out / name, name)
        return sorted(self.by_slug.values(), key=lambda each: (each.name, each.slug))

    def _add(self, out: Path, name: str) -> None:
        if out not in self._names:
            slug = out.name if out.name not in self.by_slug else f"{out.parent.name}-{out.name}"
            self._names[out] = name
            self.by_slug[slug] = GradedFolder(slug, out, self.folder, name)
