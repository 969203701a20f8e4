"""Turns a submission's files into a result.

Otter runs a question's hidden cases at its `grader.check`, in the middle of the notebook, and later cells
see what they did. So the run that gives the points has seen hidden cases, and any text from it may be a copy
of one. Where the student needs words, these come from a second run that is sent only the public cases.
"""

import pickle
import re
from contextlib import closing, suppress
from functools import partial

import msgspec
from msgspec.structs import replace

from autograder.errors import AssignmentError
from autograder.judge.link import Link, Stop
from autograder.judge.submission import Code, Unreadable, modules_to_warm
from autograder.judge.work import Work
from autograder.limits import MEGABYTE
from autograder.otter import messages, verdicts
from autograder.otter.archive import Archive
from autograder.otter.messages import Survey, TestFile
from autograder.otter.sitting import Sitting, Transcript
from autograder.otter.submission import choose_code, make_plan
from autograder.results import LoadProblem, Question, Result, Status
from autograder.sandbox.process import Launcher
from autograder.wire.decode import decode

_DOWNLOAD = re.compile(r"^\s*!\s*(wget|curl|git|gdown)\b", re.MULTILINE)
_UNSHOWN = LoadProblem("Some code failed after hidden tests had run, so the details cannot be shown.")


class OtterJudge:
    def __init__(self, archive: Archive, launcher: Launcher) -> None:
        self._archive, self._launcher = archive, launcher
        limits = archive.config.limits
        support_mb = sum(map(len, archive.support.values())) // MEGABYTE
        self._limits = replace(limits, disk_mb=limits.disk_mb + support_mb)
        everything = "\n".join(archive.tests.values())
        self._names = set(re.findall(r"\w+", everything))
        self._allowed = archive.config.packages.allowed
        self._warm = modules_to_warm(archive.support, Code("", [(None, everything)]), self._allowed)
        self._tests = {test.stem: test for test in sorted(self._survey(), key=_natural_order)}
        self._questions = {stem: verdicts.as_question(test) for stem, test in self._tests.items()}

    def questions(self) -> tuple[Question, ...]:
        return tuple(self._questions.values())

    def grade(self, work: Work) -> Result:
        code = Code("", [])
        try:
            code = choose_code(work.files, work.entry, self._archive, self._names)
            return self._grade(work, code)
        except Unreadable as error:
            flags = (*code.flags, str(error))
            return Result(Status.UNREADABLE, code.entry, str(error), notes=code.notes, flags=flags)

    def _survey(self) -> list[TestFile]:
        """Test files are programs that may read the support files, so they too are read in a runner."""
        with closing(Link(self._launcher.start(self._limits, self._warm), self._limits)) as link:
            link.send(pickle.dumps(Survey(self._archive.tests, self._archive.support)))
            try:
                word, content, *_ = decode(link.receive(), repr)
            except Stop as stop:
                word, content = messages.PROBLEM, f"its tests cannot be read. {stop.failure.summary}"
        if word == messages.PROBLEM:
            raise AssignmentError(f"{self._archive.path}: {content}")
        return msgspec.convert(content, list[TestFile])

    def _grade(self, work: Work, code: Code) -> Result:
        plan, flags = make_plan(work.files, code, self._archive)
        start = partial(self._launcher.start, self._limits, modules_to_warm(work.files, code, self._allowed))
        sitting = partial(Sitting, start, plan, self._tests, self._limits)
        scored = sitting().run()
        counted = verdicts.counted_checks(scored, self._tests)
        pairs = [(test, counted[stem]) for stem, test in self._tests.items()]

        retold, problems = Transcript(), scored.problems
        wanted = [checked.id for test, checked in pairs if verdicts.needs_retelling(test, checked)]
        if wanted or scored.problems_exposed:
            with suppress(Unreadable):
                retold = sitting(public_only=True, until=() if scored.problems_exposed else wanted).run()
        if scored.problems_exposed:
            problems = retold.problems or [_UNSHOWN]

        questions = tuple(
            verdicts.question_result(test, self._questions[test.stem], checked, retold.checks.get(checked.id))
            for test, checked in pairs
        )
        flags += verdicts.doubts(scored, pairs)
        if any(q.behaviour for q in questions) and any(_DOWNLOAD.search(cell.source) for cell in plan.cells):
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
