"""One loaded submission. A runner that had to be ended is replaced when the next test needs one."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from types import FunctionType
from typing import Any

from msgspec.structs import replace

from autograder.errors import Unreadable
from autograder.limits import Limits, Needs
from autograder.remote.connection import Connection, Stop
from autograder.remote.conversation import Conversation
from autograder.remote.errors import clean, to_place
from autograder.remote.loading import AnswersLoading, Loaded
from autograder.remote.proxies import StudentModule
from autograder.results import Failure, Kind, Place
from autograder.sandbox.process import FrozenFork, Process
from autograder.wire.classes import describe_class
from autograder.wire.loading import Answer, Depth, Found, Load, StandIn

# Endless loops come in numbers when answers call each other, and each would cost all of `call_seconds`.
_HANGS_WAITED_OUT = 2


@dataclass
class _SubmissionState:
    """What a session shares with all that are made from it."""

    needs: Needs = field(default_factory=Needs)
    is_exposed: bool = False
    hangs: int = 0


class Session:
    """The methods that give another session raise `Unreadable`, and the caller closes what they give."""

    def __init__(
        self,
        start: Callable[[], Process],
        load: Load,
        limits: Limits,
        *,
        state: _SubmissionState | None = None,
        forks: Mapping[str | None, FrozenFork] | None = None,
    ) -> None:
        """Raises `Unreadable`."""
        self._start, self._limits = start, limits
        self._state = state or _SubmissionState()
        self._forks = dict(forks or {})
        self._own_forks = ExitStack()
        self.names_used: set[str] = set()  # that tests have asked `student` for
        self.conversation = Conversation(self._connect, limits, load.forbidden)
        if load.stand_ins:  # a fork is sent no `Load`, and must find them under the same numbers
            self.conversation.pack_load(replace(load, files={}))
        stand_ins = self.conversation.callback_count
        # What later loads report is ignored: by then the code may have seen hidden inputs.
        self.loaded = self._load(load, first_try=state is None)
        # An object that a stand-in returned while loading may have stayed in this conversation.
        self._can_lend_forks = self.conversation.callback_count == stand_ins
        self._connection = self.loaded.connection
        self.conversation.function_kinds |= {
            name: describe_class(FunctionType)
            for name, answer in self.loaded.answers.items()
            if answer.found is Found.FUNCTION and answer.is_plain and name not in load.stand_ins
        }
        self.student = StudentModule(self._look_up)

    @property
    def needs(self) -> Needs:
        return self._state.needs

    def at(self, moment: str | None, *, shown: bool = True) -> "Session":
        """The submission as it stood at a moment of loading, or with None at the end.

        `shown` says whether the student may see what the new session prints, raises or returns.
        """
        # Forks of one runner share its files and pipes, through which one could pass on a hidden input.
        would_leak = shown and self._state.is_exposed
        forks = self._forks if self._can_lend_forks and not would_leak else {}
        return self._with(replace(self.loaded.load, until=moment), forks)

    def again(self, *, shown: bool = True) -> "Session":
        """The same moment, in a runner that has run no test."""
        return self.at(self.loaded.load.until, shown=shown)

    def with_stand_ins(self, stand_ins: Mapping[str, StandIn], doubts_left_alone: int = 0) -> "Session":
        """Loaded anew, with these values and functions in place of the student's own."""
        load = self.loaded.load
        every = {**load.stand_ins, **stand_ins}
        return self._with(replace(load, stand_ins=every, doubts_left_alone=doubts_left_alone))

    def with_more_room(self) -> "Session | None":
        """Loaded anew with all of `load_seconds` for each statement, if one was left out for want of that."""
        if not self.loaded.was_hurried:
            return None
        return self._afresh(replace(self.loaded.load, skip=frozenset(), depth=Depth.ALL))

    def with_lenience(self) -> "Session | None":
        """Loaded anew, with its files found and the libraries' settings put back, if either could help."""
        if not self.loaded.finished.has_excuse:
            return None
        return self._afresh(replace(self.loaded.load, is_lenient=True))

    def expose(self) -> None:
        """Call this before a hidden input goes to this session, or to any that is related to it."""
        self._state.is_exposed = True

    def close(self) -> None:
        self._count_hang()
        with self._own_forks:
            self._connection.close()

    def place_of(self, name: str) -> Place | None:
        answer = self.loaded.answers.get(name)
        return to_place(answer.place) if answer else None

    def _with(self, load: Load, forks: Mapping[str | None, FrozenFork] | None = None) -> "Session":
        return Session(self._start, load, self._limits, state=self._state, forks=forks)

    def _afresh(self, load: Load) -> "Session":
        return Session(self._start, load, self._limits, state=_SubmissionState(self.needs))

    def _load(self, load: Load, *, first_try: bool = False) -> Loaded:
        loading = partial(
            AnswersLoading, self._start, load, self._limits, self.conversation, needs=self.needs
        )
        fork = self._forks.get(load.until)
        if fork and (loaded := loading(first_try=False).in_fork(fork)):
            return loaded
        afresh = loading(first_try=first_try)
        loaded = afresh.in_new_runner()
        self._forks |= afresh.forks
        for fork in afresh.forks.values():
            self._own_forks.callback(fork.close)
        return loaded

    def _connect(self) -> Connection:
        if not self._connection.alive:
            self._count_hang()
            self._connection.close()
            try:
                self._connection = self._load(self.loaded.load).connection
            except Unreadable:
                raise Stop(Failure(Kind.CRASHED, "Your code did not load a second time.")) from None
        self._connection.hurried = self._state.hangs >= _HANGS_WAITED_OUT
        return self._connection

    def _count_hang(self) -> None:
        if self._connection.passed == "call_seconds":
            self._state.hangs += 1
            self._connection.passed = None

    def _look_up(self, name: str) -> Any:
        load = self.loaded.load
        answer = self.loaded.answers.get(name)
        if answer is None and any(f"{module}.".startswith(f"{name}.") for module in load.all_modules):
            return StudentModule(lambda member: self._look_up(f"{name}.{member}"))
        self.names_used.add(name)
        if name in load.stand_ins and name not in load.variables and callable(load.stand_ins[name].value):
            return load.stand_ins[name].value
        self.conversation.evidence.touched = True
        if answer is None or (answer.found is Found.VALUE and name in load.variables):
            return self.conversation.get(None, name)
        if answer.found is Found.FUNCTION:
            return self.conversation.global_handle(name)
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
