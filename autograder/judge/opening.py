"""Puts a submission together with the staff's files, and loads it in a runner."""

from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from autograder.course import Assignment
from autograder.course.outline import Outline
from autograder.judge import given_code
from autograder.judge.code_map import CodeMap
from autograder.limits import Limits
from autograder.remote.session import Session
from autograder.sandbox.data import SharedData
from autograder.sandbox.own_memory import MemoryLimit
from autograder.sandbox.process import Launcher, Process
from autograder.submission.additions import added_names, students_copy
from autograder.submission.choice import Code, modules_to_warm, read_code
from autograder.submission.code import code_text
from autograder.submission.names import bound_names
from autograder.submission.syntax import BadSyntax, parse_code
from autograder.wire.loading import Load
from autograder.workers.grader import Job


class Opened(NamedTuple):
    session: Session
    code: CodeMap
    replaced: tuple[str, ...]  # given files and functions that the student had changed
    left_to_reference: tuple[str, ...]  # those functions that tests must take from the reference


class Opener:
    def __init__(self, assignment: Assignment, outline: Outline, launcher: Launcher, memory: MemoryLimit):
        self._assignment, self._outline, self._launcher, self._memory = assignment, outline, launcher, memory
        self._given = assignment.given_files()
        top_level = (text for owner, text in outline.given_code if not owner)
        nodes = (node for text in top_level for node in parse_code(text, is_cell=True))
        bound = (bound_names(node) for node in nodes if not isinstance(node, BadSyntax))
        self._given_names = tuple(sorted(set().union(*bound)))
        self._needs_notebook = bool(assignment.manual_questions) or not all(
            question.names and all("." in name for name in question.names) for question in outline.questions
        )

    def read(self, job: Job) -> Code:
        """Raises `Unreadable`."""
        return read_code(
            job.files,
            job.entry,
            self._assignment.name,
            self._outline.names,
            tuple(self._given),
            needs_notebook=self._needs_notebook,
            given_names=self._given_names,
        )

    def open(self, job: Job, code: Code, limits: Limits) -> Opened:
        """Raises `Unreadable`."""
        outline, packages = self._outline, self._assignment.config.packages
        home = PurePosixPath(code.home)
        given = {str(home / name): content for name, content in self._given.items()}
        work = {path: content for path, content in job.files.items() if path not in code.set_aside}
        files = work | given
        others = {path: files[path] for path in files if path != code.entry}
        others |= {f"{path}.py": code_text(path, files[path]).encode() for path in code.also_run}
        work |= self._without_their_package(work, home)
        added = added_names(given, work, code.graded_files)
        copies = {students_copy(path): work[path] for path in added}
        code_map = CodeMap(code.cells, copies | others)
        # A live notebook has no files, and its definitions are not ours to replace.
        functions = outline.given_functions if job.files else ()
        changed = [one for one in functions if given_code.is_changed(one, code_map)]
        # Where it can, the student's own code keeps the version that it was written for.
        in_runner = [one for one in changed if one.uses_answers or not self._assignment.reference_folder]
        cells = given_code.restore(in_runner, code.cells, files, code.entry, code_map)
        warm = modules_to_warm(files | copies, code, packages.allowed)
        # The code may still import what is set aside by its folder's name.
        aside = {path: job.files[path] for path in sorted(code.set_aside - given.keys())} | copies
        instead = code.modules.in_the_way(code.home)
        files |= aside | {path: files[instead[path]] for path in instead.keys() & aside.keys()}
        if code.is_notebook:
            files.pop(code.entry, None)  # its cells are sent, and its outputs may be large
        data = SharedData(folder=self._assignment.folder / "data", at=str(home / "data"))
        load = Load(
            data.without_own(files),
            code.entry,
            cells,
            outline.ids,
            outline.variables,
            packages.forbidden,
            names={question.id: question.names for question in outline.questions},
            modules=outline.modules,
            also_run=code.also_run,
            set_aside=frozenset(aside),
            given=(*given, *job.staff_files),
            added=added,
            given_code=outline.given_code if packages.forbidden else (),
            given_names=self._given_names,
        )
        session = Session(partial(self._start, limits, warm, data), load, limits)
        replaced = (*given_code.changed_files(given, job.files | work), *(one.name for one in changed))
        return Opened(session, code_map, replaced, tuple(one.name for one in changed if one not in in_runner))

    def _without_their_package(self, work: dict[str, bytes], home: PurePosixPath) -> dict[str, bytes]:
        """The student's copies of given files, where a package was handed in without its own folder."""
        found = {}
        for package, _, rest in (name.partition("/") for name in self._given):
            if str(home / rest) in work and not any(path.startswith(f"{home / package}/") for path in work):
                found[str(home / package / rest)] = work[str(home / rest)]
        return found

    def _start(self, limits: Limits, warm: list[str], data: SharedData) -> Process:
        with self._memory.lifted():
            return self._launcher.start(limits, warm, data)
