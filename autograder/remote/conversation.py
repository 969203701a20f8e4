"""Makes a test's calls to student code, and keeps a record of them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

from autograder.limits import Limits
from autograder.remote.callbacks import Callbacks, as_raised, ends_the_test
from autograder.remote.connection import GARBLED, Connection, Stop
from autograder.remote.errors import clean, passed_limit, rebuild_error, refusal
from autograder.remote.evidence import Evidence
from autograder.remote.proxies import Handle
from autograder.wire import messages, requests
from autograder.wire.changes import copy_back
from autograder.wire.decode import decode
from autograder.wire.frames import Garbled
from autograder.wire.messages import Callback, Changed, Get, Invoke, Message, Raised, Refused, Set, Value

_NEW_TEST = requests.dumps(messages.NewTest().flat(), repr)
_MOST_NESTING = 20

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


class Conversation:
    """`connect` gives a loaded runner. It is asked once in each test, at the first call."""

    _connection: Connection

    def __init__(self, connect: Callable[[], Connection], limits: Limits, forbidden: Collection[str]) -> None:
        self._connect, self._limits, self._forbidden = connect, limits, forbidden
        self.call_count = 0
        self.slowest_call = 0.0
        self.begin_test(float("inf"), may_change_arguments=False)

    def begin_test(self, seconds_left: float, *, may_change_arguments: bool) -> None:
        self.evidence = Evidence()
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
        return self._connection.settle() if self._started else 0.0

    def end_with(self, verdict: BaseException) -> BaseException:
        """Fail the case for this reason, unless it has failed already."""
        self.verdict = self.verdict or verdict
        return verdict

    def call(self, function: Handle, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        self.call_count += 1
        request = Invoke(function, args, kwargs, self._may_change)
        return self._exchange(request, Call(repr(function), args, kwargs))

    def get(self, owner: Handle | None, name: str) -> Any:
        label = name if owner is None else f"{owner!r}.{name}"
        value = self._exchange(Get(owner, name), Call(label))
        if isinstance(value, Handle):
            self.calls.pop()
            vars(value)["_label"] = label
        return value

    def set(self, owner: Handle, name: str, value: Any) -> None:
        self._exchange(Set(owner, name, value), Call("setattr", (owner, name, value)))

    def _exchange(self, request: Message, call: Call) -> Any:
        if self.verdict:
            raise self.verdict
        self.evidence.touched = True
        data = self._pack(request)
        self.calls.append(call)
        self._nesting += 1
        try:
            if not self._started:
                self._start_test()
            if self._nesting == 1:
                self._connection.begin("call_seconds")
            began = perf_counter()
            self._connection.send(data)
            try:
                self._follow(call, data)
            except (Garbled, UnicodeError):
                raise self._connection.stop(GARBLED) from None
            self.slowest_call = max(self.slowest_call, perf_counter() - began)
        except Stop as stop:
            raise self.end_with(stop) from None
        finally:
            self._nesting -= 1
            call.printed = self._connection.output if self._started else b""
        if error := self.verdict or call.error:
            raise error
        return call.result

    def _pack(self, message: Message) -> bytes:
        return requests.dumps(message.flat(), self._callbacks.token_of)

    def _start_test(self) -> None:
        self._connection = self._connect()
        self._started = True
        self._connection.seconds_left = self._seconds_left
        self._connection.send(_NEW_TEST)

    def _follow(self, call: Call, request: bytes) -> None:
        while True:
            payload = self._connection.receive()
            match message := messages.from_runner(decode(payload, self._object_of)):
                case Value(value):
                    self._connection.expect_silence()
                    call.result = value
                    self.evidence.add(request if call.args is not None else None, payload, value)
                    if isinstance(value, Handle) and not value._label and call.args is not None:
                        vars(value)["_label"] = _variable_for(value)
                    return
                case Callback(number, method, args, kwargs):
                    self._call_back(self._callbacks.function(number, method), args, kwargs)
                case Changed(keys, arguments):
                    self._note_changes(call, keys, arguments)
                case Raised():
                    self._connection.expect_silence()
                    if failure := passed_limit(message, self._limits):
                        raise self._connection.stop(failure)
                    call.error = rebuild_error(message)
                    return
                case Refused():
                    self._connection.expect_silence()
                    raise Stop(refusal(message, call.name, self._forbidden))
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
        self.evidence.add_effect()
        try:
            answer = self._pack(Value(function(*args, **kwargs)))
        except Exception as error:
            if ends_the_test(error):
                self.end_with(error)
            answer = self._pack(as_raised(error))
        except BaseException:
            self._connection.close()  # the runner is left waiting in the middle of a call
            raise
        self._connection.send(answer)

    def _note_changes(self, call: Call, changed: list[int | str], after: Any) -> None:
        if not set(changed) <= {*range(len(call.args or ())), *call.kwargs}:
            raise Garbled
        if not self._may_change:
            call.changed = changed
            return
        self.evidence.add_effect()
        try:
            copy_back((call.args or (), call.kwargs), after, changed)
        except Exception as error:
            self.end_with(error)


def _variable_for(handle: Handle) -> str:
    """A name under which later calls can show an object: `model = Model(3)`, then `model.fit(...)`."""
    kind = handle._description.partition(" ")[0].lower()
    return f"{kind if kind.isidentifier() else 'object'}_{handle._token[1]}"
