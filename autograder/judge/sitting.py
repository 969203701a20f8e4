"""One student's sitting of the tests: makes the calls, keeps a record, and replaces a dead runner."""

import errno
from collections.abc import Callable
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import msgspec
from msgspec.structs import replace

from autograder.judge.callbacks import Callbacks, as_raised, ends_the_test
from autograder.judge.link import GARBLED, Stop, over_limit
from autograder.judge.loading import clean, load_submission, to_place
from autograder.judge.student import Handle, Student, rebuild_error
from autograder.judge.submission import Unreadable
from autograder.judge.tally import Tally
from autograder.limits import Limits
from autograder.results import Failure, Kind, Place
from autograder.sandbox.process import Process
from autograder.wire import messages, requests
from autograder.wire.changes import copy_back
from autograder.wire.decode import decode
from autograder.wire.frames import Garbled
from autograder.wire.messages import Found, Load, Refusal

_NEW_TEST = requests.dumps((messages.NEW_TEST,), repr)
_MOST_NESTING = 20
_ERRNO_LIMITS = {
    errno.ENOMEM: "memory_mb",
    errno.ENOSPC: "disk_mb",
    errno.EFBIG: "disk_mb",
    errno.EDQUOT: "disk_mb",
    errno.EAGAIN: "processes",
}

NOTHING: Any = object()


@dataclass(slots=True)
class Call:
    """A call, or with `args` of None the reading of a variable or attribute."""

    name: str
    args: tuple[Any, ...] | None = None
    kwargs: dict[str, Any] = field(default_factory=dict)
    result: Any = NOTHING
    error: BaseException | None = None
    printed: bytes = b""
    changed: list[int | str] = field(default_factory=list)


class Sitting:
    def __init__(self, start: Callable[[], Process], load: Load, limits: Limits) -> None:
        """Raises `Unreadable`."""
        self._start, self._limits = start, limits
        # What later loads report is ignored: by then the code may have seen hidden inputs.
        self.loaded = load_submission(start, load, limits)
        self._link = self.loaded.link
        self.student = Student(self)
        self.call_count = 0
        self.slowest_call = 0.0
        self.begin_test(float("inf"), may_change_arguments=False)

    def again(self) -> "Sitting":
        """The same submission in a runner that has seen nothing yet."""
        return Sitting(self._start, self.loaded.load, self._limits)

    def begin_test(self, seconds_left: float, *, may_change_arguments: bool) -> None:
        self.tally = Tally()
        self._seconds_left, self._may_change = seconds_left, may_change_arguments
        self._callbacks = Callbacks()
        self._handles: dict[tuple[Any, ...], Handle] = {}
        self._started = False
        self._nesting = 0
        self.begin_case()

    def begin_case(self) -> None:
        self.calls: list[Call] = []
        self.verdict: BaseException | None = None  # stands even if the test or the student catches it

    def end_test(self) -> float:
        """The seconds that the student's code took. Raises `Stop` if it has passed a limit unseen."""
        return self._link.settle() if self._started else 0.0

    def close(self) -> None:
        self._link.close()

    def place_of(self, name: str) -> Place | None:
        return to_place(self.loaded.found.get(name, (None, None, None))[2])

    def look_up(self, name: str) -> Any:
        self.tally.touched = True
        found, detail, _ = self.loaded.found.get(name, (Found.VALUE, "", None))
        if found is Found.FUNCTION:
            return Handle(self, (messages.GLOBAL, name), name, "function")
        if found is Found.VALUE:
            if name in self.loaded.found and name not in self.loaded.load.variables:
                summary = (
                    f"{name} holds a value, not a function. Does a line such as `{name} = ...` replace it?"
                )
                raise self._end(Stop(Failure(Kind.MISSING, summary)))
            return self.get(None, name)
        if found is Found.STUB:
            summary = f"{name} is not answered yet: it is still as the starter has it, or does nothing."
            raise self._end(Stop(Failure(Kind.STUB, summary, place=self.place_of(name))))
        summary = f"Your code does not define {name}."
        if detail:
            summary += f" It has {clean(detail)}: the name must be spelt just as in the handout."
        elif self.loaded.problems:
            summary += " If you wrote it, see the problems in loading your code."
        raise self._end(Stop(Failure(Kind.MISSING, summary)))

    def call(self, function: Handle, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        self.call_count += 1
        request = messages.CALL, function, args, kwargs, self._may_change
        return self._exchange(request, Call(repr(function), args, kwargs))

    def get(self, owner: Handle | None, name: str) -> Any:
        label = name if owner is None else f"{owner!r}.{name}"
        value = self._exchange((messages.GET, owner, name), Call(label))
        if isinstance(value, Handle):
            self.calls.pop()
            vars(value)["_label"] = label
        return value

    def set(self, owner: Handle, name: str, value: Any) -> None:
        self._exchange((messages.SET, owner, name, value), Call("setattr", (owner, name, value)))

    def _end(self, verdict: BaseException) -> BaseException:
        self.verdict = self.verdict or verdict
        return verdict

    def _exchange(self, request: tuple[Any, ...], call: Call) -> Any:
        if self.verdict:
            raise self.verdict
        self.tally.touched = True
        data = self._pack(request)
        self.calls.append(call)
        self._nesting += 1
        try:
            if not self._started:
                self._start_test()
            if self._nesting == 1:
                self._link.begin("call_seconds")
            began = perf_counter()
            self._link.send(data)
            try:
                self._follow(call, data)
            except (Garbled, msgspec.ValidationError, UnicodeError):
                raise self._link.stop(GARBLED) from None
            self.slowest_call = max(self.slowest_call, perf_counter() - began)
        except Stop as stop:
            raise self._end(stop) from None
        finally:
            self._nesting -= 1
            call.printed = self._link.output
        if error := self.verdict or call.error:
            raise error
        return call.result

    def _pack(self, message: tuple[Any, ...]) -> bytes:
        return requests.dumps(message, self._callbacks.token_of)

    def _start_test(self) -> None:
        if not self._link.alive:
            try:
                self._link = load_submission(self._start, self.loaded.load, self._limits).link
            except Unreadable:
                raise Stop(Failure(Kind.CRASHED, "Your code did not load a second time.")) from None
        self._started = True
        self._link.seconds_left = self._seconds_left
        self._link.send(_NEW_TEST)

    def _follow(self, call: Call, request: bytes) -> None:
        while True:
            payload = self._link.receive()
            match decode(payload, self._object_of):
                case (messages.VALUE, value):
                    self._link.expect_silence()
                    call.result = value
                    self.tally.add(request if call.args is not None else None, payload, value)
                    if isinstance(value, Handle) and not value._label and call.args is not None:
                        vars(value)["_label"] = _variable_for(value)
                    return
                case (messages.CALLBACK, int(number), str() | None as method, tuple(args), dict(kwargs)):
                    self._call_back(self._callbacks.function(number, method), args, kwargs)
                case (messages.CHANGED, list(changed), after):
                    self._note_changes(call, msgspec.convert(changed, list[int | str]), after)
                case (messages.RAISED, ancestry, str(text), place, int() | None as number):
                    self._link.expect_silence()
                    ancestry = msgspec.convert(ancestry, list[tuple[str, str]])
                    call.error = self._error(ancestry, clean(text), to_place(place), number)
                    return
                case (messages.REFUSED, refusal, str(text), place):
                    self._link.expect_silence()
                    failure = self._refusal(msgspec.convert(refusal, Refusal), call, clean(text))
                    raise Stop(replace(failure, place=to_place(place)))
                case _:
                    raise Garbled

    def _object_of(self, token: Any) -> Any:
        match token:
            case (messages.JUDGES, int(number)):
                return self._callbacks.object_of(number)
            case (messages.RUNNERS, int(number), str(description)):
                key = messages.RUNNERS, number
                return self._handles.setdefault(key, Handle(self, key, "", clean(description[:100])))
        raise Garbled

    def _call_back(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[Any, Any]) -> None:
        if self._nesting > _MOST_NESTING:
            raise Garbled
        self.tally.add_effect()
        try:
            answer = self._pack((messages.VALUE, function(*args, **kwargs)))
        except Exception as error:
            if ends_the_test(error):
                self._end(error)
            answer = self._pack(as_raised(error))
        except BaseException:
            self._link.close()  # the runner is left waiting in the middle of a call
            raise
        self._link.send(answer)

    def _note_changes(self, call: Call, changed: list[int | str], after: Any) -> None:
        if not set(changed) <= {*range(len(call.args or ())), *call.kwargs}:
            raise Garbled
        if not self._may_change:
            call.changed = changed
            return
        self.tally.add_effect()
        try:
            copy_back((call.args or (), call.kwargs), after, changed)
        except Exception as error:
            self._end(error)

    def _error(
        self, ancestry: list[tuple[str, str]], text: str, place: Place | None, number: int | None
    ) -> BaseException:
        limit = _ERRNO_LIMITS.get(number or 0)
        if ("builtins", "MemoryError") in ancestry:
            limit = "memory_mb"
        elif text == "can't start new thread":
            limit = "processes"
        if limit:
            raise self._link.stop(replace(over_limit(self._limits, limit), place=place))
        if ("builtins", "Exception") not in ancestry:
            summary = "Your code tried to end the program, as exit() does. Return a value instead."
            raise Stop(Failure(Kind.CRASHED, summary, place=place))
        return rebuild_error(ancestry, text, place)

    def _refusal(self, refusal: Refusal, call: Call, text: str) -> Failure:
        if refusal is Refusal.UNUSABLE:
            return Failure(Kind.UNUSABLE, f"The result {text}.")
        if refusal is Refusal.SIGNATURE:
            summary = f"{call.name} does not take the arguments that the handout gives it."
            return Failure(Kind.SIGNATURE, summary, text)
        if text not in self.loaded.load.forbidden:
            raise Garbled
        summary = f"This answer calls {text}, which the assignment forbids, so the question earns nothing."
        return Failure(Kind.FORBIDDEN, summary)


def _variable_for(handle: Handle) -> str:
    """A name under which later calls can show an object: `model = Model(3)`, then `model.fit(...)`."""
    kind = handle._description.partition(" ")[0].lower()
    return f"{kind if kind.isidentifier() else 'object'}_{handle._token[1]}"
