"""Runs a notebook with otter's checks in it. A case that overruns or crashes is left out of the next try."""

import pickle
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from autograder.limits import Limits
from autograder.otter import messages
from autograder.otter.messages import Check, Miss, Plan, TestFile
from autograder.remote.connection import Connection
from autograder.remote.errors import clean
from autograder.remote.loading import Loading
from autograder.results import Failure, Kind, LoadProblem
from autograder.sandbox.process import Process
from autograder.wire.frames import Garbled
from autograder.wire.messages import Message

_MOST_CHECKS = 200  # of one question: more is a loop that never ends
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
class CheckLog:
    checks: dict[CheckId, Checked] = field(default_factory=dict)
    problems: list[LoadProblem] = field(default_factory=list)
    problems_exposed: bool = False
    was_stopped: bool = False


class CheckSession(Loading):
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
        first_try: bool = False,
    ) -> None:
        super().__init__(start, limits, first_try=first_try)
        self._plan, self._tests = plan, tests
        self._public_only, self._until = public_only, until
        self._exposed = False  # outlasts a runner, as what that one made us leave out is told to the next
        self._stopped: dict[CheckId, dict[int, Failure]] = defaultdict(dict)
        self._stops: Counter[str] = Counter()

    def run(self) -> CheckLog:
        """Raises `Unreadable`."""
        self.load(self._limits.question_seconds * len(self._tests)).close()
        transcript = self._transcript
        transcript.problems = [*self.left_out, *self.problems]
        transcript.was_stopped = bool(self.left_out or self._stops)
        transcript.problems_exposed |= bool(self.left_out) and self._exposed
        return transcript

    def begin(self, connection: Connection) -> None:
        self._transcript = CheckLog()
        self._counts: Counter[str] = Counter()
        self._case: tuple[CheckId, int] | None = None
        connection.send(pickle.dumps(replace(self._plan, skip=self.skip, depth=self.depth).flat()))

    def blame(self, failure: Failure) -> bool:
        if self._case is None:
            return super().blame(failure)
        check, position = self._case
        self._stopped[check][position] = failure
        self._stops[check[0]] += 1
        return True

    def add_problem(self, problem: LoadProblem) -> None:
        super().add_problem(problem)
        self._transcript.problems_exposed = self._exposed

    def take(self, message: Message, connection: Connection) -> bool:
        match message:
            case messages.CheckWanted(stem, again) if stem in self._tests:
                self._check(connection, self._tests[stem], again)
                return not (self._until and all(check in self._transcript.checks for check in self._until))
            case messages.Done() if len(self._counts) == len(self._tests):
                return False
        raise Garbled

    def _check(self, connection: Connection, test: TestFile, again: bool) -> None:
        check = test.stem, self._counts[test.stem]
        self._counts[test.stem] += 1
        if check[1] >= _MOST_CHECKS:
            raise connection.stop(_ENDLESS)
        source = test.public_source if self._public_only else test.source
        sent = [n for n, case in enumerate(test.cases) if source and not (self._public_only and case.hidden)]
        stopped = self._stopped[check]
        given_up = len(stopped) >= _MOST_STOPS or self._stops[test.stem] >= _MOST_STOPS_OF_QUESTION
        to_run = [n for n in sent if n not in stopped and not (given_up and n > max(stopped, default=-1))]
        self._exposed |= any(test.cases[position].hidden for position in sent)
        order = Check(test.is_doctest, source, list(map(sent.index, to_run)), to_run == sent)
        connection.send(pickle.dumps(order.flat()))

        checked = Checked(check, again, self._exposed, {n: stopped.get(n, _NOT_RUN) for n in sent})
        for position in to_run:
            self._case = check, position
            connection.begin("call_seconds")
            ran = connection.receive_message()
            if not isinstance(ran, messages.CaseRan):
                raise Garbled
            checked.cases[position] = ran.miss and Miss(*map(clean, ran.miss))
        self._case = None
        self._transcript.checks[check] = checked
        connection.begin("load_seconds")
