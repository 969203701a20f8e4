"""One run of a submission. After a statement or a case overruns or crashes, it starts again without it."""

import pickle
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import msgspec

from autograder.judge.link import GARBLED, Link, Stop
from autograder.judge.loading import clean, to_place
from autograder.judge.submission import Unreadable
from autograder.limits import Limits
from autograder.otter import messages
from autograder.otter.messages import Check, Miss, Plan, TestFile
from autograder.results import Failure, Kind, LoadProblem, Place
from autograder.sandbox.process import Process
from autograder.wire.decode import decode
from autograder.wire.frames import Garbled
from autograder.wire.messages import Depth

_MOST_PROBLEMS = 50
_MOST_CHECKS = 200  # of one question: more is a loop that never ends
_MOST_LEFT_OUT = 5  # statements, at each depth
_MOST_STOPS = 2  # cases of one check; the rest are then not waited for
_MOST_STOPS_OF_QUESTION = 3 * _MOST_STOPS  # over all its checks

_NOT_RUN = Failure(Kind.NOT_RUN, "This case was not run, as earlier ones of the question had to be stopped.")
_ENDLESS = Failure(Kind.LIMIT, f"Your code checked one question more than {_MOST_CHECKS} times.")

CheckId = tuple[str, int]  # a test file's stem, and how often it was checked before


@dataclass
class Checked:
    """What one check of one test file found."""

    id: CheckId
    again: bool  # a second chance at the end, which counts only if it earns more
    exposed: bool  # by its end the runner had seen a hidden case, so its text may hold one
    # By position in the whole file. None is a pass; a Failure is the judge's own, and a Miss the runner's.
    cases: dict[int, Miss | Failure | None]


@dataclass
class Transcript:
    checks: dict[CheckId, Checked] = field(default_factory=dict)
    problems: list[LoadProblem] = field(default_factory=list)
    problems_exposed: bool = False
    was_stopped: bool = False


class Sitting:
    """With `public_only`, no hidden case is sent. With `until`, it ends once those checks are done."""

    def __init__(
        self,
        start: Callable[[], Process],
        plan: Plan,
        tests: Mapping[str, TestFile],
        limits: Limits,
        *,
        public_only: bool = False,
        until: Collection[CheckId] = (),
    ) -> None:
        self._start, self._plan, self._tests, self._limits = start, plan, tests, limits
        self._public_only, self._until = public_only, until
        self._exposed = False  # outlasts a runner, as what that one made us leave out is told to the next
        self._left_out: list[LoadProblem] = []
        self._stopped: dict[CheckId, dict[int, Failure]] = defaultdict(dict)
        self._stops: Counter[str] = Counter()

    def run(self) -> Transcript:
        """Raises `Unreadable`."""
        for depth in Depth:
            if transcript := self._run_at(depth):
                if depth is not Depth.ALL:
                    text = "Your top-level code passed the limits, so only definitions and imports were run."
                    self._left_out.append(LoadProblem(text))
                transcript.problems[:0] = self._left_out
                transcript.was_stopped = bool(self._left_out or self._stops)
                transcript.problems_exposed |= bool(self._left_out) and self._exposed
                return transcript
        raise Unreadable("The code could not be run within the limits, even with only its definitions.")

    def _run_at(self, depth: Depth) -> Transcript | None:
        self._plan = self._plan._replace(depth=int(depth))
        most_left_out = len(self._left_out) + _MOST_LEFT_OUT
        seconds_left = self._limits.question_seconds * len(self._tests)
        while len(self._left_out) < most_left_out and seconds_left > 0:
            self._transcript = Transcript()
            self._counts: Counter[str] = Counter()
            self._statement: tuple[int, Place | None] | None = None
            self._case: tuple[CheckId, int] | None = None
            link = Link(self._start(), self._limits)
            link.seconds_left = seconds_left
            try:
                with closing(link):
                    self._follow(link)
                return self._transcript
            except Stop as stop:
                seconds_left -= link.settle()
                if not self._leave_out(stop.failure):
                    break
        return None

    def _leave_out(self, failure: Failure) -> bool:
        """Whether there is something to blame, so that another try can end differently."""
        if self._case:
            check, position = self._case
            self._stopped[check][position] = failure
            self._stops[check[0]] += 1
        elif self._statement and self._statement[0] not in self._plan.skip:
            number, place = self._statement
            self._plan = self._plan._replace(skip=self._plan.skip | {number})
            self._left_out.append(LoadProblem(f"{failure.summary} This statement was left out.", place))
        else:
            return False
        return True

    def _follow(self, link: Link) -> None:
        link.send(pickle.dumps(self._plan))
        try:
            while self._take(link, decode(link.receive(), repr)):
                pass
        except (Garbled, ValueError):
            raise link.stop(GARBLED) from None
        self._statement = None  # a limit found passed from here on is no one statement's doing
        link.settle()

    def _take(self, link: Link, message: Any) -> bool:
        match message:
            case (messages.STATEMENT, int(number), place):
                self._statement = number, to_place(place)
                link.begin("load_seconds")
            case (messages.PROBLEM, str(text), place):
                if len(self._transcript.problems) < _MOST_PROBLEMS:
                    self._transcript.problems.append(LoadProblem(clean(text), to_place(place)))
                    self._transcript.problems_exposed = self._exposed
            case (messages.CHECK, str(stem), bool(again)) if stem in self._tests:
                self._check(link, self._tests[stem], again)
                return not (self._until and all(check in self._transcript.checks for check in self._until))
            case (messages.DONE,) if len(self._counts) == len(self._tests):
                return False
            case _:
                raise Garbled
        return True

    def _check(self, link: Link, test: TestFile, again: bool) -> None:
        check = test.stem, self._counts[test.stem]
        self._counts[test.stem] += 1
        if check[1] >= _MOST_CHECKS:
            raise link.stop(_ENDLESS)
        source = test.public_source if self._public_only else test.source
        sent = [n for n, case in enumerate(test.cases) if source and not (self._public_only and case.hidden)]
        stopped = self._stopped[check]
        given_up = len(stopped) >= _MOST_STOPS or self._stops[test.stem] >= _MOST_STOPS_OF_QUESTION
        to_run = [n for n in sent if n not in stopped and not (given_up and n > max(stopped, default=-1))]
        self._exposed |= any(test.cases[position].hidden for position in sent)
        order = Check(test.is_doctest, source, list(map(sent.index, to_run)), to_run == sent)
        link.send(pickle.dumps(order if to_run else None))

        checked = Checked(check, again, self._exposed, {n: stopped.get(n, _NOT_RUN) for n in sent})
        for position in to_run:
            self._case = check, position
            link.begin("call_seconds")
            match decode(link.receive(), repr):
                case (messages.CASE, None):
                    checked.cases[position] = None
                case (messages.CASE, miss):
                    checked.cases[position] = Miss(*map(clean, msgspec.convert(miss, Miss)))
                case _:
                    raise Garbled
        self._case = None
        self._transcript.checks[check] = checked
        link.begin("load_seconds")
