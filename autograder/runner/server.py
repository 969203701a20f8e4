"""Answers the judge's requests from the student's globals."""

import inspect
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from autograder.runner.chance import reseed
from autograder.runner.imports import Guard
from autograder.runner.objects import Objects
from autograder.runner.sources import Sources
from autograder.wire import messages, requests
from autograder.wire.changes import changed_arguments
from autograder.wire.encode import Unsendable, encode
from autograder.wire.frames import Channel
from autograder.wire.messages import Load, Refusal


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
            data = self._channel.read()
            request = requests.loads(data, self._objects.object_of)
            if request[0] == messages.LOAD:
                self._objects.namespace = load(request[1])
            elif request[0] == messages.NEW_TEST:
                self._objects.forget()
                reseed()
            else:
                self._write(self._answer(request, data))

    def send(self, *message: object) -> None:
        self._write(encode(message, self._objects.token_of))

    def _write(self, payload: bytes) -> None:
        if os.getpid() != self._pid:
            os._exit(0)  # the student forked, and the copy has come back here
        for stream in self._streams:
            with suppress(Exception):
                stream.flush()
        self._channel.write(payload)

    def _answer(self, request: tuple[Any, ...], data: bytes) -> bytes:
        reply: tuple[Any, ...]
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
            reply = messages.REFUSED, Refusal.FORBIDDEN, *self._guard.violation
        return encode(reply, self._objects.token_of)

    def _perform(self, request: tuple[Any, ...], data: bytes) -> bytes:
        token_of = self._objects.token_of
        if request[0] == messages.GET:
            _, owner, name = request
            value = self._objects.find(name) if owner is None else getattr(owner, name)
            return encode((messages.VALUE, value), token_of)
        if request[0] == messages.SET:
            setattr(*request[1:])
            return encode((messages.VALUE, None), token_of)
        _, function, args, kwargs, send_back = request
        value = function(*args, **kwargs)
        # An instance of the student's class keeps its methods, even if it is also a list or an iterator.
        payload = encode(
            (messages.VALUE, value), token_of, keep=value if isinstance(function, type) else None
        )
        before = requests.loads(data, self._objects.object_of)
        if changed := changed_arguments(before[2:4], (args, kwargs)):
            self.send(messages.CHANGED, changed, (args, kwargs) if send_back else None)
        return payload

    def _describe(self, error: BaseException, request: tuple[Any, ...]) -> tuple[Any, ...]:
        place, text = self._sources.place_of(error), self._sources.describe(error)
        if isinstance(error, Unsendable):
            return messages.REFUSED, Refusal.UNUSABLE, text, None
        if isinstance(error, TypeError) and request[0] == messages.CALL and _does_not_fit(*request[1:4]):
            return messages.REFUSED, Refusal.SIGNATURE, text, self._sources.place_of_def(request[1])
        ancestry = [(str(kind.__module__), kind.__name__) for kind in type(error).__mro__]
        number = error.errno if isinstance(error, OSError) and type(error.errno) is int else None
        return messages.RAISED, ancestry, text, place, number

    def _call_back(self, token: int, method: str | None, args: Any, kwargs: Any) -> tuple[Any, ...]:
        with self._turn:
            self.send(messages.CALLBACK, token, method, args, kwargs)
            while True:
                data = self._channel.read()
                request: tuple[Any, ...] = requests.loads(data, self._objects.object_of)
                if request[0] in (messages.VALUE, messages.RAISED):
                    return request
                self._write(self._answer(request, data))


def _does_not_fit(function: Any, args: Any, kwargs: Any) -> bool:
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return False
    try:
        signature.bind(*args, **kwargs)
    except TypeError:
        return True
    return False
