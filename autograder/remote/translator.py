"""Turns messages into bytes and back on the judge's side, with handles and callbacks for what is not data."""

import pickle
from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary

from autograder.errors import AssignmentError
from autograder.remote.callbacks import Callbacks, around_stand_ins
from autograder.remote.callers import line_in_test
from autograder.remote.connection import Stop
from autograder.remote.errors import clean
from autograder.remote.links import Links
from autograder.remote.proxies import Caller, Handle
from autograder.results import Failure, Kind
from autograder.wire import messages, requests
from autograder.wire.changes import arrays_in, changes_to_copy, copy_back, snapshot
from autograder.wire.decode import decode
from autograder.wire.frames import Garbled
from autograder.wire.messages import Callback, Changed, Message, Value

_LOST = Failure(Kind.CRASHED, "This test needs an object that was lost when your code had to be stopped.")


class Translator:
    """`caller` is what the handles that it makes will use."""

    def __init__(self, caller: Caller) -> None:
        self.callbacks = Callbacks()
        self.links = Links(caller.operate)
        self.is_reading = False  # a reply is being taken apart, so the runner is not listening
        self.object_count = 0  # of those that have crossed either way, other than by their global name
        self._caller = caller
        self._handles: WeakValueDictionary[int, Handle] = WeakValueDictionary()

    def forget_runner(self) -> None:
        self._handles.clear()
        self.links.clear()

    def pack(self, message: Message) -> bytes:
        originals = self.links.originals() if self.links.active else None
        return requests.dumps(message.flat(), self._token_of, originals)

    def pack_request(self, request: Message) -> bytes:
        """For a message with a test's arguments in it."""
        try:
            return self.pack(request)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            text = f"{line_in_test()}: an argument cannot be sent to the student's process: {error}."
            raise AssignmentError(text) from None

    def pack_new_test(self) -> bytes:
        return self.pack(messages.NewTest(list(self._handles), self.callbacks.numbers()))

    def read(self, payload: bytes) -> Message:
        """Raises `Garbled`."""
        self.is_reading = True
        try:
            return messages.from_runner(decode(payload, self._object_of, self.links.tensor))
        finally:
            self.is_reading = False

    def copy_back(self, arguments: Any, changes: Changed) -> None:
        self.is_reading = True
        try:
            copy_back(arguments, changes)
        finally:
            self.is_reading = False

    def answer(self, function: Callable[..., Any], callback: Callback) -> list[bytes]:
        """Make the call that student code asked for, and give the messages that answer it."""
        if not self.callbacks.is_stand_in(callback.number):
            result = function(*callback.args, **callback.kwargs)
            self.links.send_changes()
            return [self.pack(Value(result))]
        # A stand-in may change its arguments, as the answer that it stands in for would.
        arguments = callback.args, callback.kwargs
        before, arrays = snapshot(arguments), list(arrays_in(arguments))
        with around_stand_ins.get()():
            result = function(*callback.args, **callback.kwargs)
        self.links.send_changes()
        with self.callbacks.of_stand_ins():
            answer = self.pack(Value(result))
            changes = changes_to_copy(before, arguments, arrays)
            return [self.pack(changes), answer] if changes else [answer]

    def _token_of(self, value: Any) -> tuple[Any, ...]:
        if isinstance(value, Handle) and value._token[0] == messages.GLOBAL:
            return value._token
        self.object_count += 1
        if not isinstance(value, Handle):
            return self.callbacks.token_of(value)
        if self._handles.get(value._token[1]) is not value:
            raise Stop(_LOST)
        return value._token

    def _object_of(self, token: Any) -> Any:
        self.object_count += 1
        match token:
            case (messages.JUDGES, int(number)):
                return self.callbacks.object_of(number)
            case (messages.RUNNERS, int(number), str(description), str(kind), int() | None as digest):
                if (handle := self._handles.get(number)) is None:
                    token, description = (messages.RUNNERS, number), clean(description[:100])
                    handle = Handle(self._caller, token, "", description, kind[:5000], digest)
                    self._handles[number] = handle
                return handle
        raise Garbled
