"""One loaded submission. A runner that had to be ended is replaced when the next test needs one."""

from collections.abc import Callable
from typing import Any

from autograder.errors import Unreadable
from autograder.limits import Limits
from autograder.remote.connection import Connection, Stop
from autograder.remote.conversation import Conversation
from autograder.remote.errors import clean, to_place
from autograder.remote.loading import load_submission
from autograder.remote.proxies import Handle, StudentModule
from autograder.results import Failure, Kind, Place
from autograder.sandbox.process import Process
from autograder.wire import messages
from autograder.wire.loading import Answer, Found, Load


class Session:
    def __init__(self, start: Callable[[], Process], load: Load, limits: Limits) -> None:
        """Raises `Unreadable`."""
        self._start, self._limits = start, limits
        # What later loads report is ignored: by then the code may have seen hidden inputs.
        self.loaded = load_submission(start, load, limits)
        self._connection = self.loaded.connection
        self.conversation = Conversation(self._connect, limits, load.forbidden)
        self.student = StudentModule(self._look_up)

    def again(self) -> "Session":
        """The same submission in a runner that has seen nothing yet."""
        return Session(self._start, self.loaded.load, self._limits)

    def close(self) -> None:
        self._connection.close()

    def place_of(self, name: str) -> Place | None:
        answer = self.loaded.answers.get(name)
        return to_place(answer.place) if answer else None

    def _connect(self) -> Connection:
        if not self._connection.alive:
            try:
                self._connection = load_submission(self._start, self.loaded.load, self._limits).connection
            except Unreadable:
                raise Stop(Failure(Kind.CRASHED, "Your code did not load a second time.")) from None
        return self._connection

    def _look_up(self, name: str) -> Any:
        self.conversation.evidence.touched = True
        answer = self.loaded.answers.get(name)
        if answer is None or (answer.found is Found.VALUE and name in self.loaded.load.variables):
            return self.conversation.get(None, name)
        if answer.found is Found.FUNCTION:
            return Handle(self.conversation, (messages.GLOBAL, name), name, "function")
        raise self.conversation.end_with(Stop(self._why_unanswered(name, answer)))

    def _why_unanswered(self, name: str, answer: Answer) -> Failure:
        if answer.found is Found.VALUE:
            summary = f"{name} holds a value, not a function. Does a line such as `{name} = ...` replace it?"
            return Failure(Kind.MISSING, summary)
        if answer.found is Found.STUB:
            summary = f"{name} is not answered yet: it is still as the starter has it, or does nothing."
            return Failure(Kind.STUB, summary, place=self.place_of(name))
        summary = f"Your code does not define {name}."
        if answer.lookalike:
            summary += f" It has {clean(answer.lookalike)}: the name must be spelt just as in the handout."
        elif self.loaded.problems:
            summary += " If you wrote it, see the problems in loading your code."
        return Failure(Kind.MISSING, summary)
