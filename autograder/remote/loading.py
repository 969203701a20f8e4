"""Gets a submission loaded: after a statement overruns or crashes, it starts again without that statement."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from autograder.errors import Unreadable
from autograder.limits import Limits, Needs
from autograder.remote.connection import GARBLED, Connection, Stop
from autograder.remote.conversation import Conversation
from autograder.remote.errors import clean, to_place
from autograder.results import Failure, LoadProblem
from autograder.runner.frozen_forks import Froze, GoOn
from autograder.sandbox.process import FrozenFork, Process
from autograder.wire import requests
from autograder.wire.frames import Garbled
from autograder.wire.loading import Answer, Depth, Finished, Load, Problem, Starting
from autograder.wire.messages import Message

_MOST_PROBLEMS = 50
_MOST_LEFT_OUT = 8  # statements, at each depth
_TIMES_LOAD_SECONDS = 3  # all the statements together get this, and `wall_seconds`, at each depth

_SHALLOW = LoadProblem("Your top-level code passed the limits, so only the definitions and imports were run.")


class Loading(ABC):
    """The loop that runs a submission, blames a statement, starts again, and at last runs less of it.

    A subclass says what to send to each new runner, and takes the messages that are its own. On a
    `first_try`, a statement gets only `first_try_seconds`, and `was_hurried` tells whether that cut one off.
    """

    def __init__(
        self,
        start: Callable[[], Process],
        limits: Limits,
        skip: frozenset[str] = frozenset(),
        depth: Depth = Depth.ALL,
        *,
        first_try: bool = False,
        needs: Needs | None = None,
    ) -> None:
        self.skip, self.depth = skip, depth
        self.left_out: list[LoadProblem] = []
        self.problems: list[LoadProblem] = []  # of the latest try
        self.was_hurried = False
        self._start, self._limits, self._first_try, self._needs = start, limits, first_try, needs
        self._statement: Starting | None = None

    @abstractmethod
    def begin(self, connection: Connection) -> None:
        """Tell a new runner to load, less `skip` and at `depth`."""

    @abstractmethod
    def take(self, message: Message, connection: Connection) -> bool:
        """Handle one message, and say whether more are to come."""

    def receive(self, connection: Connection) -> Message:
        return connection.receive_message()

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
            connection = Connection(self._start(), self._limits, self._needs)
            connection.seconds_left, connection.hurried = seconds_left, self._first_try
            try:
                self.begin(connection)
                self.follow(connection)
                return connection
            except Stop as stop:
                self.was_hurried |= connection.passed == "first_try_seconds"
                seconds_left -= connection.settle()
                if seconds_left <= 0 or not self.blame(stop.failure):
                    break
            except BaseException:
                connection.close()
                raise
        return None

    def follow(self, connection: Connection) -> None:
        """Take one runner's messages until it has loaded. Raises `Stop`."""
        self.problems, self._statement = [], None
        try:
            while True:
                match message := self.receive(connection):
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


@dataclass
class Loaded:
    """A submission in a runner, and what loading it showed."""

    connection: Connection
    load: Load  # less whatever had to be left out
    finished: Finished  # as the runner sent it, so not to be shown uncleaned
    problems: list[LoadProblem]
    left_out: list[LoadProblem]  # those of `problems` that a limit or a crash caused
    was_hurried: bool  # `load_seconds` would allow a statement that was left out more time

    @property
    def answers(self) -> dict[str, Answer]:
        return self.finished.answers

    @property
    def notes(self) -> list[str]:
        return [clean(note) for note in self.finished.notes[:_MOST_PROBLEMS]]


class AnswersLoading(Loading):
    """Loads a submission for our own tests. The caller closes the `forks` that the runner leaves."""

    _finished: Finished

    def __init__(
        self,
        start: Callable[[], Process],
        load: Load,
        limits: Limits,
        conversation: Conversation,
        *,
        first_try: bool,
        needs: Needs,
    ) -> None:
        super().__init__(start, limits, load.skip, load.depth, first_try=first_try, needs=needs)
        self.forks: dict[str | None, FrozenFork] = {}  # by the `until` that each stands for
        self._order, self._conversation = load, conversation

    def in_new_runner(self) -> Loaded:
        """Raises `Unreadable`."""
        seconds = _TIMES_LOAD_SECONDS * self._limits.load_seconds + self._limits.wall_seconds
        try:
            return self._loaded(self.load(seconds))
        except BaseException:
            self._close_forks()
            raise

    def in_fork(self, fork: FrozenFork) -> Loaded | None:
        """None if the fork cannot stand in for a new runner."""
        if (process := fork.thaw()) is None:
            return None
        connection = Connection(process, self._limits, self._needs)
        try:
            self.follow(connection)
        except Stop:
            return None
        except BaseException:
            connection.close()
            raise
        return self._loaded(connection)

    def begin(self, connection: Connection) -> None:
        self._close_forks()
        self._order = replace(self._order, skip=self.skip, depth=self.depth)
        connection.send(self._conversation.pack_load(self._order))

    def receive(self, connection: Connection) -> Message:
        return self._conversation.receive_while_loading(connection)

    def take(self, message: Message, connection: Connection) -> bool:
        match message:
            case Froze(moment, pid):
                key = self._order.until if moment is None else moment
                if key not in self.forks and (fork := connection.adopt(pid, no_new_files=moment is None)):
                    self.forks[key] = fork
                connection.send(requests.dumps(GoOn().flat(), repr))
                return True
            case Finished():
                connection.expect_silence()
                self._finished = message
                return False
        raise Garbled

    def _loaded(self, connection: Connection) -> Loaded:
        problems = [*self.left_out, *self.problems]
        return Loaded(connection, self._order, self._finished, problems, self.left_out, self.was_hurried)

    def _close_forks(self) -> None:
        while self.forks:
            self.forks.popitem()[1].close()
