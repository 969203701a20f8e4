"""Turns a submission's files into a result.

Otter runs a question's hidden cases at its `grader.check`, in the middle of the notebook, and later cells
see what they did. So the run that gives the points has seen hidden cases, and any text from it may be a copy
of one. Where the student needs words, these come from a second run that is sent only the public cases.
"""

import pickle
import re
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial

from autograder.errors import AssignmentError, Unreadable
from autograder.otter import messages, verdicts
from autograder.otter.archive import Archive
from autograder.otter.checks import CheckLog, CheckSession
from autograder.otter.messages import Survey, TestFile
from autograder.otter.submission import choose_code, make_plan
from autograder.remote.connection import Connection, Stop
from autograder.results import LoadProblem, Question, Result, Status
from autograder.runner.commands import downloads
from autograder.sandbox.process import Launcher
from autograder.submission.choice import Code, modules_to_warm
from autograder.wire.loading import Problem
from autograder.workers.grader import Job

_COMMAND = re.compile(r"^[ \t]*!(.*)", re.MULTILINE)
_UNSHOWN = LoadProblem("Some code failed after hidden tests had run, so the details cannot be shown.")


def open_judge(launcher: Launcher, use: Callable[[object], None], archive: Archive) -> None:
    use(OtterJudge(archive, launcher))


class OtterJudge:
    def __init__(self, archive: Archive, launcher: Launcher) -> None:
        self._archive, self._launcher = archive, launcher
        self._limits = archive.config.limits.with_room_for(archive.support)
        everything = "\n".join(archive.tests.values())
        self._names = set(re.findall(r"\w+", everything))
        self._allowed = archive.config.packages.allowed
        self._warm = modules_to_warm(archive.support, Code("", [(None, everything)]), self._allowed)
        self._tests = {test.stem: test for test in sorted(self._survey(), key=_natural_order)}
        self._questions = {stem: verdicts.as_question(test) for stem, test in self._tests.items()}

    def questions(self) -> tuple[Question, ...]:
        return tuple(self._questions.values())

    def grade(self, job: Job) -> Result:
        """Of a `Job`, only the files and the entry are used."""
        code = Code("", [])
        try:
            code = choose_code(job.files, job.entry, self._archive, self._names)
            return self._grade(job, code)
        except Unreadable as error:
            flags = (*code.flags, str(error))
            return Result(Status.UNREADABLE, code.entry, str(error), notes=code.notes, flags=flags)

    def _has_failures(self, transcript: CheckLog) -> bool:
        counted = verdicts.counted_checks(transcript, self._tests).values()
        return any(failure is not None for checked in counted for failure in checked.cases.values())

    def _survey(self) -> list[TestFile]:
        """Test files are programs that may read the support files, so they too are read in a runner."""
        with closing(Connection(self._launcher.start(self._limits, self._warm), self._limits)) as connection:
            connection.send(pickle.dumps(Survey(self._archive.tests, self._archive.support).flat()))
            try:
                reply = connection.receive_message()
            except Stop as stop:
                reply = Problem(f"its tests cannot be read. {stop.failure.summary}", None)
        if isinstance(reply, Problem):
            raise AssignmentError(f"{self._archive.path}: {reply.text}")
        assert isinstance(reply, messages.Surveyed)
        return reply.tests

    def _grade(self, job: Job, code: Code) -> Result:
        plan, flags = make_plan(job.files, code, self._archive)
        limits = self._limits.with_room_for(job.files)
        start = partial(self._launcher.start, limits, modules_to_warm(job.files, code, self._allowed))
        session = partial(CheckSession, start, plan, self._tests, limits, first_try=True)
        scored = (hurried := session()).run()
        # A slow cell gets its full time only if points may depend on it.
        if hurried.was_hurried and self._has_failures(scored):
            session = partial(session, first_try=False)
            scored = session().run()
        counted = verdicts.counted_checks(scored, self._tests)
        pairs = [(test, counted[stem]) for stem, test in self._tests.items()]

        retold, problems = CheckLog(), scored.problems
        wanted = [checked.id for test, checked in pairs if verdicts.needs_retelling(test, checked)]
        if wanted or scored.problems_exposed:
            with suppress(Unreadable):
                retold = session(public_only=True, until=() if scored.problems_exposed else wanted).run()
        if scored.problems_exposed:
            problems = retold.problems or [_UNSHOWN]

        questions = tuple(
            verdicts.question_result(test, self._questions[test.stem], checked, retold.checks.get(checked.id))
            for test, checked in pairs
        )
        flags += verdicts.doubts(scored, pairs)
        if any(question.behaviour for question in questions):
            flags += code.doubts
            if any(map(downloads, _COMMAND.findall("\n".join(cell.source for cell in plan.cells)))):
                flags.append("Cases failed, and the code downloads a file, which the sandbox does not allow.")
        return Result(
            Status.PARTIAL if problems else Status.GRADED,
            code.entry,
            questions=questions,
            load_problems=tuple(problems),
            notes=(*code.notes, *(note for pair in pairs for note in verdicts.success_messages(*pair))),
            flags=(*code.flags, *flags),
        )


def _natural_order(test: TestFile) -> list[str | int]:
    """q2 comes before q10."""
    return [int(part) if odd % 2 else part for odd, part in enumerate(re.split(r"(\d+)", test.name))]
