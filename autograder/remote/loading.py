"""Gets a submission loaded: after a statement overruns or crashes, it starts again without that statement."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from autograder.errors import Unreadable
from autograder.limits import Limits
from autograder.remote.connection import GARBLED, Connection, Stop
from autograder.remote.errors import clean, to_place
from autograder.results import Failure, LoadProblem
from autograder.sandbox.process import Process
from autograder.wire import requests
from autograder.wire.frames import Garbled
from autograder.wire.loading import Answer, Depth, Finished, Load, NotPython, Problem, Starting
from autograder.wire.messages import Message

_MOST_PROBLEMS = 50
_MOST_LEFT_OUT = 8  # statements, at each depth
_TIMES_LOAD_SECONDS = 3  # all the statements together get this, and `wall_seconds`, at each depth

_SHALLOW = LoadProblem("Your top-level code passed the limits, so only the definitions and imports were run.")


class Loading(ABC):
    """The loop that runs a submission, blames a statement, starts again, and at last runs less of it.

    A subclass says what to send to each new runner, and takes the messages that are its own.
    """

    def __init__(
        self,
        start: Callable[[], Process],
        limits: Limits,
        skip: frozenset[str] = frozenset(),
        depth: Depth = Depth.ALL,
    ) -> None:
        self.skip, self.depth = skip, depth
        self.left_out: list[LoadProblem] = []
        self.problems: list[LoadProblem] = []  # of the latest try
        self._start, self._limits = start, limits
        self._statement: Starting | None = None

    @abstractmethod
    def begin(self, connection: Connection) -> None:
        """Tell a new runner to load, less `skip` and at `depth`."""

    @abstractmethod
    def take(self, message: Message, connection: Connection) -> bool:
        """Handle one message, and say whether more are to come."""

    def blame(self, failure: Failure) -> bool:
        """Leave out what was running, and say whether another try can end differently."""
        if self._statement is None or self._statement.key in self.skip:
            return False
        self.skip |= {self._statement.key}
        text = f"{failure.summary} This statement was left out."
        self.left_out.append(LoadProblem(text, to_place(self._statement.place)))
        return True

    def load(self, seconds: float) -> Connection:
        """Try for `seconds` at each depth. Raises `Unreadable`."""
        for depth in list(Depth)[self.depth :]:
            self.depth = depth
            if connection := self._load_at_depth(seconds):
                if self.depth is not Depth.ALL:
                    self.left_out.append(_SHALLOW)
                return connection
        raise Unreadable("The code could not be loaded within the limits, even with only its definitions.")

    def _load_at_depth(self, seconds_left: float) -> Connection | None:
        most_left_out = len(self.left_out) + _MOST_LEFT_OUT
        while len(self.left_out) < most_left_out:
            connection = Connection(self._start(), self._limits)
            connection.seconds_left = seconds_left
            try:
                self._follow(connection)
                return connection
            except Stop as stop:
                seconds_left -= connection.settle()
                if seconds_left <= 0 or not self.blame(stop.failure):
                    break
            except BaseException:
                connection.close()
                raise
        return None

    def _follow(self, connection: Connection) -> None:
        self.problems, self._statement = [], None
        self.begin(connection)
        try:
            while True:
                match message := connection.receive_message():
                    case Starting():
                        self._statement = message
                        connection.begin("load_seconds")
                    case Problem(text, place):
                        if len(self.problems) < _MOST_PROBLEMS:
                            self.add_problem(LoadProblem(clean(text), to_place(place)))
                    case _ if not self.take(message, connection):
                        break
        except Garbled:
            raise connection.stop(GARBLED) from None
        self._statement = None  # a limit found passed from here on is no one statement's doing
        connection.settle()

    def add_problem(self, problem: LoadProblem) -> None:
        self.problems.append(problem)


class BrokenScript(Unreadable):
    def __init__(self, problem: LoadProblem) -> None:
        super().__init__(
            f"{problem.place}: {problem.message}. Python cannot read the file, so none of it ran."
        )
        self.problem = problem


@dataclass
class Loaded:
    connection: Connection
    load: Load  # less whatever had to be left out
    answers: dict[str, Answer]
    problems: list[LoadProblem]
    notes: list[str]


def load_submission(start: Callable[[], Process], load: Load, limits: Limits) -> Loaded:
    """Raises `Unreadable`."""
    loading = _AnswersLoading(start, limits, load)
    connection = loading.load(_TIMES_LOAD_SECONDS * limits.load_seconds + limits.wall_seconds)
    notes = [clean(note) for note in loading.finished.notes[:_MOST_PROBLEMS]]
    problems = [*loading.left_out, *loading.problems]
    return Loaded(connection, loading.order, loading.finished.answers, problems, notes)


class _AnswersLoading(Loading):
    finished: Finished

    def __init__(self, start: Callable[[], Process], limits: Limits, order: Load) -> None:
        super().__init__(start, limits, order.skip, order.depth)
        self.order = order

    def begin(self, connection: Connection) -> None:
        self.order = replace(self.order, skip=self.skip, depth=self.depth)
        connection.send(requests.dumps(self.order.flat(), repr))

    def take(self, message: Message, connection: Connection) -> bool:
        if isinstance(message, NotPython):
            raise BrokenScript(LoadProblem(clean(message.text), to_place(message.place)))
        if not isinstance(message, Finished):
            raise Garbled
        connection.expect_silence()
        self.finished = message
        return False
