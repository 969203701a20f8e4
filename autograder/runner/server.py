"""Answers the judge's requests from the student's globals."""

import inspect
import os
import sys
import threading
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from autograder.runner import figures, settings
from autograder.runner.forbidden import Guard
from autograder.runner.objects import Objects
from autograder.runner.operations import OPERATIONS
from autograder.runner.randomness import reseed
from autograder.runner.replacements import restore_names
from autograder.runner.sources import Sources
from autograder.wire import messages, requests
from autograder.wire.changes import arrays_in, changed_arguments, changes_to_copy, copy_back, image_of
from autograder.wire.classes import Kept
from autograder.wire.encode import Unsendable, encode, encode_record
from autograder.wire.frames import Channel
from autograder.wire.loading import Finished, Load, Starting
from autograder.wire.messages import Get, Invoke, Message, Operate, Refusal, Refused, Value


class Server:
    def __init__(
        self, channel: Channel, sources: Sources, guard: Guard, *, interruptible: bool = False
    ) -> None:
        self._interruptible = interruptible
        self._channel, self._sources, self._guard = channel, sources, guard
        self._objects = Objects(self._call_back, sources.folder)
        self._turn = threading.RLock()  # the student's threads may all call back at once
        self._pid = os.getpid()
        self._streams = sys.stdout, sys.stderr
        self._usual_settings: list[settings.Setting] = []

    def switch_to(self, channel: Channel) -> None:
        """Serve on another channel, in a fork of this process."""
        self._channel, self._pid = channel, os.getpid()

    def run(
        self, load: Callable[[Load], dict[str, Any]], other: Callable[[Message], None] | None = None
    ) -> None:
        """Serve until the judge hangs up, which raises `EOFError`. `other` takes any other message."""
        while True:
            request, data = self._read()
            if type(request) in (Invoke, Get, Operate):
                self._write(self._answer(request, data))
            elif isinstance(request, Load):
                self._objects.namespace = load(request)
                self._usual_settings = [one for one in settings.PASSING if not settings.changed([one])]
                figures.current().end_cell(None)  # loading may have stopped in the middle of one
            elif isinstance(request, messages.NewTest):
                self._objects.forget(request)
                figures.current().take_new()
                restore_names()
                settings.put_back(self._usual_settings)
                reseed()
            elif other:
                other(request)

    def send(self, message: Message) -> None:
        self._write(self._encode(message))

    def receive(self) -> Message:
        return self._read()[0]

    def _read(self) -> tuple[Message, bytes]:
        data = self._channel.read()
        self._objects.named.clear()
        return self._decode(data), data

    def _decode(self, data: bytes) -> Any:
        return messages.from_judge(requests.loads(data, self._objects.object_of))

    def _encode(self, message: Message, keep: object = None) -> bytes:
        if type(message) in (Starting, Finished, messages.Raised):
            return encode_record(message.flat())
        return encode(message.flat(), self._objects.token_of, keep)

    def _write(self, payload: bytes) -> None:
        if os.getpid() != self._pid:
            os._exit(0)  # the student forked, and the copy has come back here
        for stream in self._streams:
            try:  # `suppress` would be a tenth of a call's cost
                stream.flush()
            except Exception:
                continue
        self._channel.write(payload)

    def _answer(self, request: Message, data: bytes) -> bytes:
        try:
            # Encoding runs student code too: it drains generators.
            with self._guard:
                payload = self._perform(request, data)
            if self._guard.violation is None:
                return payload
        except BaseException as error:
            if self._interruptible and isinstance(error, KeyboardInterrupt):
                raise
            reply = self._describe(error, request)
        if self._guard.violation is not None:
            reply = Refused(Refusal.FORBIDDEN, *self._guard.violation)
        return self._encode(reply)

    def _perform(self, request: Message, data: bytes) -> bytes:
        if self._guard.banned.names:
            self._check_bans(request)
        if type(request) is Invoke:
            return self._invoke(request, data)
        match request:
            case Get(None, name):
                return self._encode(Value(self._objects.find(name)))
            case Get(owner, name):
                return self._encode(_linked(getattr(owner, name)))
            case Operate("backward", args):
                return self._encode(Value(self._objects.backward(*args)))
        assert isinstance(request, Operate)
        value = OPERATIONS[request.name](*request.args)
        if request.name == "getitem":
            return self._encode(_linked(value))
        # `a + b` of the student's own class keeps its methods, as `a` did.
        return self._encode(Value(value), keep=value if type(value) is type(request.args[0]) else None)

    def _check_bans(self, request: Message) -> None:
        """Refuse an answer that a forbidden call made while the code was loading."""
        if type(request) is Get and isinstance(request.owner, ModuleType):
            self._guard.check_answer(vars(request.owner), request.name)
        elif type(request) is Get and request.owner is None:
            self._objects.named.append(request.name)
        for name in self._objects.named:
            self._guard.check_answer(*self._objects.home_of(name))

    def _invoke(self, request: Invoke, data: bytes) -> bytes:
        arguments = request.args, request.kwargs
        arrays = list(arrays_in(arguments)) if request.send_back else []
        inputs = self._objects.needing_gradients(arguments) if "torch" in sys.modules else []
        image = image_of(arguments)
        value = request.function(*request.args, **request.kwargs)
        self._objects.inputs = inputs
        # An instance of the student's class keeps its methods, even if it is also a list or an iterator.
        payload = self._encode(Value(value), keep=value if isinstance(request.function, type) else None)
        self._objects.inputs = []
        if image is not None and image == image_of(arguments):
            return payload
        sent = self._decode(data)
        before = sent.args, sent.kwargs
        if request.send_back:
            if changes := changes_to_copy(before, arguments, arrays):
                self.send(changes)
        elif changed := changed_arguments(before, arguments):
            self.send(messages.Changed(changed, None, {}))
        return payload

    def _describe(self, error: BaseException, request: Message) -> Message:
        place, text = self._sources.place_of(error), self._sources.describe(error)
        if isinstance(error, Unsendable):
            return Refused(Refusal.UNUSABLE, text, None)
        if isinstance(error, TypeError) and isinstance(request, Invoke) and _does_not_fit(request):
            return Refused(Refusal.SIGNATURE, text, self._sources.place_of_def(request.function))
        ancestry = [(str(kind.__module__), kind.__name__) for kind in type(error).__mro__]
        number = error.errno if isinstance(error, OSError) and type(error.errno) is int else None
        return messages.Raised(ancestry, text, place, number)

    def _call_back(self, callback: messages.Callback) -> Value | messages.CallbackRaised:
        with self._turn:
            self.send(callback)
            while True:
                request, data = self._read()
                if isinstance(request, Value | messages.CallbackRaised):
                    return request
                if isinstance(request, messages.Changed):
                    copy_back((callback.args, callback.kwargs), request)
                else:
                    self._write(self._answer(request, data))


def _linked(value: Any) -> Message:
    """A test that changes an array, list or dict read from an object means to change the object."""
    is_mutable = isinstance(value, list | dict | set | np.ndarray) or any(True for _ in arrays_in(value, 0))
    return messages.Linked(value, Kept(value)) if is_mutable else Value(value)


def _does_not_fit(request: Invoke) -> bool:
    try:
        signature = inspect.signature(request.function)
    except (TypeError, ValueError):
        return False
    try:
        signature.bind(*request.args, **request.kwargs)
    except TypeError:
        return True
    return False
