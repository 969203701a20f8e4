"""Makes a test's calls to student code, and keeps a record of them."""

import sys
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any

from autograder.limits import Limits
from autograder.remote import seeds
from autograder.remote.callbacks import as_raised, ends_the_test
from autograder.remote.calls import MOST_PRINTED, Call, as_the_test_wrote_it, variable_for
from autograder.remote.connection import GARBLED, Connection, Stop
from autograder.remote.errors import passed_limit, rebuild_error, refusal
from autograder.remote.evidence import Evidence
from autograder.remote.known_replies import Batcher, Exchange, KnownEnd, KnownRequest, Transcript, call_ahead
from autograder.remote.proxies import Handle, name_handle
from autograder.remote.translator import Translator
from autograder.wire import messages, requests
from autograder.wire.frames import Garbled
from autograder.wire.messages import Callback, Changed, Get, Invoke, Linked, Message, Raised, Refused, Value

_MOST_NESTING = 20
_LARGEST_LINKED = 8 * 2**20


class Conversation:
    """`connect` gives a loaded runner. It is asked once in each test, at the first call.

    A handle works for as long as its runner lives.
    """

    _connection: Connection

    def __init__(self, connect: Callable[[], Connection], limits: Limits, forbidden: Collection[str]) -> None:
        self._connect, self.limits, self._forbidden = connect, limits, forbidden
        self.call_count = 0
        self.slowest_call = 0.0
        self.function_kinds: dict[str, str] = {}  # of the functions and classes whose class is known
        self._translator = Translator(self)
        self._callbacks, self._links = self._translator.callbacks, self._translator.links
        self._globals: dict[str, Handle] = {}
        self.begin_test(float("inf"), may_change_arguments=False)

    @property
    def runner_lost(self) -> bool:
        """Whether the handles made so far are dead."""
        return hasattr(self, "_connection") and not self._connection.alive

    @property
    def is_ahead(self) -> bool:
        """Whether the runner has had calls, in a batch, that the test has not made."""
        return self._started and bool(self._connection.ahead)

    @property
    def callback_count(self) -> int:
        """How many of the judge's objects the runner can call."""
        return len(self._callbacks.numbers())

    @property
    def handles_work(self) -> bool:
        return self._in_test and not self._translator.is_reading

    def begin_test(self, seconds_left: float, *, may_change_arguments: bool) -> None:
        self.evidence = Evidence()
        self._in_test = True
        self._seconds_left, self._may_change = seconds_left, may_change_arguments
        self._callbacks.expire()
        self._started = False
        self._nesting = 0
        self._stdout = sys.stdout
        # Set by the judge. It goes back to None if the case does more than call functions on plain data.
        self.transcript: Transcript | None = None
        self.made_ahead: deque[Exchange] = deque()  # calls whose replies the test's body has yet to take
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
        if not self._started:
            return 0.0
        self.slowest_call = max(self.slowest_call, self._connection.slowest_reply)
        return self._connection.settle()

    def end_runner(self) -> None:
        """The next test gets a new one."""
        self._connection.close()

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
            return self._translator.pack(load)

    def receive_while_loading(self, connection: Connection) -> Message:
        """The next message that is not a callback. Raises `Garbled`."""
        self._use(connection)
        state = self._started, self._nesting, self.evidence, self.calls, self.verdict
        self._started, self._nesting, self.evidence, self.calls, self.verdict = True, 1, Evidence(), [], None
        try:
            while isinstance(message := self._translator.read(connection.receive()), Callback):
                self._call_back(message)
            return message
        finally:
            self._started, self._nesting, self.evidence, self.calls, self.verdict = state

    def global_handle(self, name: str) -> Handle:
        """For a function or class of the submission. It goes by name, and so outlives its runner."""
        if name not in self._globals:
            token = messages.GLOBAL, name
            if name not in self.function_kinds:
                transcript = self.transcript  # this is asked once, and so is no part of any case
                found = self.operate("keep", Handle(self, token, name, "function"))
                self.transcript = transcript
                self.function_kinds[name] = found._kind if isinstance(found, Handle) else "|call"
            self._globals[name] = Handle(self, token, name, "function", self.function_kinds[name])
        return self._globals[name]

    def call(self, function: Handle, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        self.call_count += 1
        request = Invoke(function, args, kwargs, self._may_change)
        call = Call(function._name(), args, kwargs)
        try:
            return self._exchange(request, call)
        finally:
            if call.name.startswith(messages.OUTPUTS) and self.calls and self.calls[-1] is call:
                self.calls[-1:] = as_the_test_wrote_it(call)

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

    def call_ahead(self, first: KnownRequest, batcher: Batcher | None, *, may_miss: bool) -> KnownEnd | None:
        """Make a case's calls for as long as the replies are known ones. With None, see `made_ahead`."""
        try:
            self._start_test()
        except Stop:
            return None  # the body will meet it too
        made, end = call_ahead(self._connection, first, batcher)
        if end is None or (end.miss and not may_miss):
            self.made_ahead.extend(map(Exchange._make, made))
            return None
        self.call_count += len(made)
        self.evidence.include(end.evidence)
        return end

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
        if self._translator.is_reading:
            raise Garbled
        self.evidence.touched = True
        if call.name and (self._links.active or seeds.seeded):
            self._catch_up()
        transcript, self.transcript = self.transcript, None
        objects, printed = self._translator.object_count, None
        self._nesting += 1
        try:
            self._start_test()
            data = self._translator.pack_request(request)
            if call.name:
                self.calls.append(call)
            if self.made_ahead:
                payload, printed = self._take_reply(data)
            else:
                payload = self._connection.ask(data, is_nested=self._nesting > 1)
            try:
                is_only_message = self._follow(call, data, payload) is payload
            except (Garbled, UnicodeError):
                raise self._connection.stop(GARBLED) from None
        except Stop as stop:
            raise self.end_with(stop) from None
        finally:
            self._nesting -= 1
            printed = bytes(self._connection.output) if printed is None and self._started else printed or b""
            call.printed = printed[:MOST_PRINTED]
        if sys.stdout is not self._stdout and not self._nesting:  # the test reads what the code prints
            sys.stdout.write(printed.decode(errors="replace"))
        elif transcript and type(request) is Invoke and is_only_message:
            results = () if call.error else (call.result,)
            if objects == self._translator.object_count and transcript.add(data, payload, results):
                self.transcript = transcript
        if error := self.verdict or call.error:
            raise error
        return call.result

    def _take_reply(self, request: bytes) -> tuple[bytes, bytes | None]:
        """With what was printed, except for the last call, which the runner may not have finished."""
        if self.made_ahead[0].request != request:
            raise self._connection.stop(GARBLED)  # the judge finds the rest untaken, and starts again
        _, reply, printed = self.made_ahead.popleft()
        if isinstance(reply, Stop):
            raise reply
        return reply, bytes(printed) if self.made_ahead else None

    def _catch_up(self) -> None:
        """Tell the runner what the test has done since the last call."""
        if states := seeds.take_states():
            self.operate("set_random_states", states)
        self._links.send_changes()

    def _start_test(self) -> None:
        if not self._started:
            self._use(self._connect())
            self._started = True
            self._connection.seconds_left = self._seconds_left
            self._connection.send_with_next(self._translator.pack_new_test())

    def _use(self, connection: Connection) -> None:
        if connection is not getattr(self, "_connection", None):
            self._connection = connection
            self._translator.forget_runner()

    def _follow(self, call: Call, request: bytes, payload: bytes) -> bytes:
        """Take the runner's messages, from `payload` on, until one ends the call. Gives that one."""
        while True:
            self._links.arguments = call.args, call.kwargs
            message = self._translator.read(payload)
            if type(message) is Callback:
                self._call_back(message)
            elif type(message) is Changed:
                self._note_changes(call, message)
            else:
                break
            payload = self._connection.receive()
        if not self.made_ahead:
            self._connection.expect_silence()
        match message:
            case Value(value) | Linked(value):
                call.result = value
                if call.name:
                    self._note_result(call, request, payload, message)
            case Raised():
                if failure := passed_limit(message, self.limits):
                    raise self._connection.stop(failure)
                call.error = rebuild_error(message)
            case Refused():
                raise Stop(refusal(message, call.name, self._forbidden))
            case _:
                raise Garbled
        return payload

    def _note_result(self, call: Call, request: bytes, payload: bytes, message: Message) -> None:
        value = call.result
        if isinstance(value, Handle):
            if not value._label and call.args is not None:
                name_handle(value, variable_for(value))
            return
        self.evidence.add(self._input_of(call, request), payload, value)
        if (
            type(message) is Linked
            and isinstance(message.original, Handle)
            and len(payload) <= _LARGEST_LINKED
        ):
            self._links.follow(value, message.original)

    def _input_of(self, call: Call, request: bytes) -> bytes | None:
        """What tells this call's input from another's. None if it only reads what loading has left."""
        if call.args is None or (call.name.startswith(messages.OUTPUTS) and not as_the_test_wrote_it(call)):
            return None
        if messages.RUNNERS.encode() not in request or len(self.evidence.requests) > 1:
            return request
        # An object has another number in each test.
        return requests.dumps((call.args, call.kwargs), lambda _: None)

    def _call_back(self, callback: Callback) -> None:
        if self._nesting > _MOST_NESTING:
            raise Garbled
        function = self._callbacks.function(callback.number, callback.method)
        is_stand_in = self._callbacks.is_stand_in(callback.number)
        if is_stand_in:
            self._connection.received = 0  # a training loop sends its arrays thousands of times
        else:
            self.evidence.add_effect()
        try:
            answers = self._translator.answer(function, callback)
        except Exception as error:
            if ends_the_test(error) and not is_stand_in:
                self.end_with(error)
            answers = [self._translator.pack(as_raised(error))]
        except BaseException:
            self._connection.close()  # the runner is left waiting in the middle of a call
            raise
        for answer in answers:
            self._connection.send(answer)

    def _note_changes(self, call: Call, changes: Changed) -> None:
        if not set(changes.keys) <= {*range(len(call.args or ())), *call.kwargs}:
            raise Garbled
        if not self._may_change:
            call.changed = changes.keys
            return
        self.evidence.add_effect()
        try:
            self._translator.copy_back((call.args or (), call.kwargs), changes)
        except Exception as error:
            self.end_with(error)
