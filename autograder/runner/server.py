"""Answers the judge's requests from the student's globals."""

import inspect
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from autograder.runner.forbidden import Guard
from autograder.runner.objects import Objects
from autograder.runner.randomness import reseed
from autograder.runner.sources import Sources
from autograder.wire import messages, requests
from autograder.wire.changes import changed_arguments
from autograder.wire.encode import Unsendable, encode
from autograder.wire.frames import Channel
from autograder.wire.loading import Load
from autograder.wire.messages import Get, Invoke, Message, Refusal, Refused, Value


class Server:
    def __init__(
        self, channel: Channel, sources: Sources, guard: Guard, *, interruptible: bool = False
    ) -> None:
        self._interruptible = interruptible
        self._channel, self._sources, self._guard = channel, sources, guard
        self._objects = Objects(self._call_back)
        self._turn = threading.RLock()  # the student's threads may all call back at once
        self._pid = os.getpid()
        self._streams = sys.stdout, sys.stderr

    def run(self, load: Callable[[Load], dict[str, Any]]) -> None:
        """Serve until the judge hangs up, which raises `EOFError`."""
        while True:
            request, data = self._read()
            if isinstance(request, Load):
                self._objects.namespace = load(request)
            elif isinstance(request, messages.NewTest):
                self._objects.forget()
                reseed()
            else:
                self._write(self._answer(request, data))

    def send(self, message: Message) -> None:
        self._write(self._encode(message))

    def receive(self) -> Message:
        return self._read()[0]

    def _read(self) -> tuple[Message, bytes]:
        data = self._channel.read()
        return self._decode(data), data

    def _decode(self, data: bytes) -> Any:
        return messages.from_judge(requests.loads(data, self._objects.object_of))

    def _encode(self, message: Message, keep: object = None) -> bytes:
        return encode(message.flat(), self._objects.token_of, keep)

    def _write(self, payload: bytes) -> None:
        if os.getpid() != self._pid:
            os._exit(0)  # the student forked, and the copy has come back here
        for stream in self._streams:
            with suppress(Exception):
                stream.flush()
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
        match request:
            case Get(owner, name):
                value = self._objects.find(name) if owner is None else getattr(owner, name)
                return self._encode(Value(value))
            case messages.Set(owner, name, value):
                setattr(owner, name, value)
                return self._encode(Value(None))
        assert isinstance(request, Invoke)
        arguments = request.args, request.kwargs
        value = request.function(*request.args, **request.kwargs)
        # An instance of the student's class keeps its methods, even if it is also a list or an iterator.
        payload = self._encode(Value(value), keep=value if isinstance(request.function, type) else None)
        before = self._decode(data)
        if changed := changed_arguments((before.args, before.kwargs), arguments):
            self.send(messages.Changed(changed, arguments if request.send_back else None))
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
                self._write(self._answer(request, data))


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
