"""Makes a test's calls to student code, and keeps a record of them."""

import pickle
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any
from weakref import WeakValueDictionary

from autograder.errors import AssignmentError
from autograder.limits import Limits
from autograder.remote import seeds
from autograder.remote.callbacks import Callbacks, around_stand_ins, as_raised, ends_the_test
from autograder.remote.callers import line_in_test
from autograder.remote.connection import GARBLED, Connection, Stop
from autograder.remote.errors import clean, passed_limit, rebuild_error, refusal
from autograder.remote.evidence import Evidence
from autograder.remote.links import Links
from autograder.remote.proxies import Handle, name_handle
from autograder.results import Failure, Kind
from autograder.wire import messages, requests
from autograder.wire.changes import arrays_in, changes_to_copy, copy_back, snapshot
from autograder.wire.decode import decode
from autograder.wire.frames import Garbled
from autograder.wire.messages import Callback, Changed, Get, Invoke, Linked, Message, Raised, Refused, Value

_MOST_NESTING = 20
_LARGEST_LINKED = 8 * 2**20
_LARGEST_PICTURE = 2 * 2**20
_MOST_PICTURES = 30
_LOST = Failure(Kind.CRASHED, "This test needs an object that was lost when your code had to be stopped.")

NOTHING: Any = object()


@dataclass(slots=True)
class Call:
    """A call, or with `args` of None the reading of a variable, an attribute or an item."""

    name: str
    args: tuple[Any, ...] | None = None
    kwargs: dict[str, Any] = field(default_factory=dict)
    result: Any = NOTHING
    error: BaseException | None = None
    printed: bytes = b""
    changed: list[int | str] = field(default_factory=list)


class Conversation:
    """`connect` gives a loaded runner. It is asked once in each test, at the first call.

    A handle works for as long as its runner lives.
    """

    _connection: Connection

    def __init__(self, connect: Callable[[], Connection], limits: Limits, forbidden: Collection[str]) -> None:
        self._connect, self._limits, self._forbidden = connect, limits, forbidden
        self.call_count = 0
        self.slowest_call = 0.0
        self._reading = False  # a reply is being taken apart, so the runner is not listening
        self._callbacks = Callbacks()
        self._links = Links(self.operate)
        self._handles: WeakValueDictionary[int, Handle] = WeakValueDictionary()
        self._globals: dict[str, Handle] = {}
        self.begin_test(float("inf"), may_change_arguments=False)

    @property
    def runner_lost(self) -> bool:
        """Whether the handles made so far are dead."""
        return hasattr(self, "_connection") and not self._connection.alive

    @property
    def callback_count(self) -> int:
        """How many of the judge's objects the runner can call."""
        return len(self._callbacks.numbers())

    @property
    def handles_work(self) -> bool:
        return self._in_test and not self._reading

    def begin_test(self, seconds_left: float, *, may_change_arguments: bool) -> None:
        self.evidence = Evidence()
        self._in_test = True
        self._seconds_left, self._may_change = seconds_left, may_change_arguments
        self._callbacks.expire()
        self._started = False
        self._nesting = 0
        seeds.watch()
        self.begin_case()

    def begin_case(self) -> None:
        self.calls: list[Call] = []
        self.verdict: BaseException | None = None  # stands even if the test or the student catches it
        if self._links.active:
            self._links.clear()

    def end_test(self) -> float:
        """The seconds that the student's code took. Raises `Stop` if it has passed a limit unseen."""
        self._in_test = False
        return self._connection.settle() if self._started else 0.0

    def end_with(self, verdict: BaseException) -> BaseException:
        """Fail the case for this reason, unless it has failed already."""
        self.verdict = self.verdict or verdict
        return verdict

    @contextmanager
    def lasting(self) -> Iterator[None]:
        """Functions passed to student code in here can still be called in later tests."""
        was_lasting, self._callbacks.lasting = self._callbacks.lasting, True
        try:
            yield
            self._links.send_changes()
        finally:
            self._callbacks.lasting = was_lasting

    def pack_load(self, load: Message) -> bytes:
        """The functions in it stand in for answers, and are called back while loading and in every test."""
        with self._callbacks.of_stand_ins():
            return self._pack(load)

    def receive_while_loading(self, connection: Connection) -> Message:
        """The next message that is not a callback. Raises `Garbled`."""
        self._use(connection)
        state = self._started, self._nesting, self.evidence, self.calls, self.verdict
        self._started, self._nesting, self.evidence, self.calls, self.verdict = True, 1, Evidence(), [], None
        try:
            while isinstance(message := self._read(connection.receive()), Callback):
                self._call_back(message)
            return message
        finally:
            self._started, self._nesting, self.evidence, self.calls, self.verdict = state

    def global_handle(self, name: str) -> Handle:
        """For a function or class of the submission. It goes by name, and so outlives its runner."""
        if name not in self._globals:
            token = messages.GLOBAL, name
            found = self.operate("keep", Handle(self, token, name, "function"))
            kind = found._kind if isinstance(found, Handle) else "|call"
            self._globals[name] = Handle(self, token, name, "function", kind)
        return self._globals[name]

    def call(self, function: Handle, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        self.call_count += 1
        request = Invoke(function, args, kwargs, self._may_change)
        call = Call(function._name(), args, kwargs)
        try:
            return self._exchange(request, call)
        finally:
            if call.name.startswith(messages.OUTPUTS) and self.calls and self.calls[-1] is call:
                self.calls[-1:] = _as_the_test_wrote_it(call)

    def get(self, owner: Handle | None, name: str) -> Any:
        if owner is not None:
            return self._read_value(Get(owner, name), f"{owner._name()}.{name}")
        value = self._read_value(Get(None, name), name)
        if isinstance(value, Handle) and not callable(value) and name != messages.OUTPUTS:
            self.evidence.add_effect()  # a variable is an answer, whatever it holds
        return value

    def operate(self, name: str, *args: Any, label: str = "") -> Any:
        """Do one of `runner.operations`. Without a `label` it is our own affair, and leaves no record."""
        return self._read_value(messages.Operate(name, args), label)

    def pictures(self, cells: Iterable[int]) -> dict[int, list[bytes]]:
        """PNGs of the figures that these cells drew. Call between tests. Drawing that fails gives none."""
        pictures: dict[int, list[bytes]] = {}
        self.begin_test(self._limits.question_seconds, may_change_arguments=False)
        with suppress(Stop, Exception):
            draw = self.get(None, messages.OUTPUTS).pictures
            for cell in cells:
                room = _MOST_PICTURES - sum(map(len, pictures.values()))
                if room and type(drawn := draw(cell)) is list and drawn:
                    pictures[cell] = list(filter(_is_picture, drawn))[:room]
        with suppress(Stop):
            self.end_test()
        return pictures

    def _read_value(self, request: Message, label: str) -> Any:
        call = Call(label)
        value = self._exchange(request, call)
        if isinstance(value, Handle) and label:
            name_handle(value, label)
            if self.calls and self.calls[-1] is call:
                self.calls.pop()
        return value

    def _exchange(self, request: Message, call: Call) -> Any:
        if self.verdict:
            raise self.verdict
        if self._reading:
            raise Garbled
        self.evidence.touched = True
        if call.name and (self._links.active or seeds.seeded):
            self._catch_up()
        self._nesting += 1
        try:
            if not self._started:
                self._start_test()
            data = self._pack_request(request)
            if call.name:
                self.calls.append(call)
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

    def _catch_up(self) -> None:
        """Tell the runner what the test has done since the last call."""
        if states := seeds.take_states():
            self.operate("set_random_states", states)
        self._links.send_changes()

    def _pack_request(self, request: Message) -> bytes:
        try:
            return self._pack(request)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            text = f"{line_in_test()}: an argument cannot be sent to the student's process: {error}."
            raise AssignmentError(text) from None

    def _pack(self, message: Message) -> bytes:
        originals = self._links.originals() if self._links.active else None
        return requests.dumps(message.flat(), self._token_of, originals)

    def _token_of(self, value: Any) -> tuple[Any, ...]:
        if not isinstance(value, Handle):
            return self._callbacks.token_of(value)
        if value._token[0] == messages.RUNNERS and self._handles.get(value._token[1]) is not value:
            raise Stop(_LOST)
        return value._token

    def _start_test(self) -> None:
        self._use(self._connect())
        self._started = True
        self._connection.seconds_left = self._seconds_left
        self._connection.send(self._pack(messages.NewTest(list(self._handles), self._callbacks.numbers())))

    def _use(self, connection: Connection) -> None:
        if connection is not getattr(self, "_connection", None):
            self._connection = connection
            self._handles.clear()
            self._links.clear()

    def _read(self, payload: bytes) -> Message:
        self._reading = True
        try:
            return messages.from_runner(decode(payload, self._object_of, self._links.tensor))
        finally:
            self._reading = False

    def _follow(self, call: Call, request: bytes) -> None:
        while True:
            payload = self._connection.receive()
            self._links.arguments = call.args, call.kwargs
            match message := self._read(payload):
                case Value(value) | Linked(value):
                    self._connection.expect_silence()
                    call.result = value
                    if call.name:
                        self._note_result(call, request, payload, message)
                    return
                case Callback():
                    self._call_back(message)
                case Changed():
                    self._note_changes(call, message)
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

    def _note_result(self, call: Call, request: bytes, payload: bytes, message: Message) -> None:
        value = call.result
        self.evidence.add(request if call.args is not None else None, payload, value)
        if isinstance(value, Handle):
            if not value._label and call.args is not None:
                name_handle(value, _variable_for(value))
        elif (
            type(message) is Linked
            and isinstance(message.original, Handle)
            and len(payload) <= _LARGEST_LINKED
        ):
            self._links.follow(value, message.original)

    def _object_of(self, token: Any) -> Any:
        match token:
            case (messages.JUDGES, int(number)):
                return self._callbacks.object_of(number)
            case (messages.RUNNERS, int(number), str(description), str(kind), int() | None as digest):
                if (handle := self._handles.get(number)) is None:
                    handle = Handle(
                        self, (messages.RUNNERS, number), "", clean(description[:100]), kind[:5000], digest
                    )
                    self._handles[number] = handle
                return handle
        raise Garbled

    def _call_back(self, callback: Callback) -> None:
        if self._nesting > _MOST_NESTING:
            raise Garbled
        function = self._callbacks.function(callback.number, callback.method)
        is_stand_in = self._callbacks.is_stand_in(callback.number)
        if not is_stand_in:
            self.evidence.add_effect()
        try:
            if is_stand_in:
                answer = self._call_stand_in(function, callback)
            else:
                result = function(*callback.args, **callback.kwargs)
                self._links.send_changes()
                answer = self._pack(Value(result))
        except Exception as error:
            if ends_the_test(error) and not is_stand_in:
                self.end_with(error)
            answer = self._pack(as_raised(error))
        except BaseException:
            self._connection.close()  # the runner is left waiting in the middle of a call
            raise
        self._connection.send(answer)

    def _call_stand_in(self, function: Callable[..., Any], callback: Callback) -> bytes:
        """It may change its arguments, as the answer that it stands in for would."""
        arguments = callback.args, callback.kwargs
        before, arrays = snapshot(arguments), list(arrays_in(arguments))
        with around_stand_ins.get()():
            result = function(*callback.args, **callback.kwargs)
        with self._callbacks.of_stand_ins():
            answer = self._pack(Value(result))
            if changes := changes_to_copy(before, arguments, arrays):
                self._connection.send(self._pack(changes))
        return answer

    def _note_changes(self, call: Call, changes: Changed) -> None:
        if not set(changes.keys) <= {*range(len(call.args or ())), *call.kwargs}:
            raise Garbled
        if not self._may_change:
            call.changed = changes.keys
            return
        self.evidence.add_effect()
        self._reading = True
        try:
            copy_back((call.args or (), call.kwargs), changes)
        except Exception as error:
            self.end_with(error)
        finally:
            self._reading = False


def _as_the_test_wrote_it(call: Call) -> list[Call]:
    """Of a request for figures or files, a student can repeat only the call of their own function."""
    function, *args = call.args or (None,)
    if not isinstance(function, Handle) or not callable(function):
        return []
    changed = [key - 1 if isinstance(key, int) else key for key in call.changed]
    return [Call(function._name(), tuple(args), call.kwargs, NOTHING, call.error, call.printed, changed)]


def _is_picture(value: Any) -> bool:
    return type(value) is bytes and value.startswith(b"\x89PNG\r\n\x1a\n") and len(value) <= _LARGEST_PICTURE


def _variable_for(handle: Handle) -> str:
    """A name under which later calls can show an object: `model = Model(3)`, then `model.fit(...)`."""
    kind = handle._description.partition(" ")[0].lower()
    return f"{kind if kind.isidentifier() else 'object'}_{handle._token[1]}"
