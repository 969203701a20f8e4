"""The runner's side of things that cannot cross the wire: its own objects, and stand-ins for the judge's."""

import builtins
from collections.abc import Callable
from typing import Any

from autograder.wire import messages

CallBack = Callable[[messages.Callback], messages.Value | messages.CallbackRaised]


class Objects:
    def __init__(self, call_back: CallBack) -> None:
        self.namespace: dict[str, Any] = {}
        self._call_back = call_back
        self._own: list[Any] = []
        self._stand_ins: dict[int, Any] = {}
        self._tokens: dict[int, tuple[Any, ...]] = {}

    def forget(self) -> None:
        self._own.clear()
        self._stand_ins.clear()
        self._tokens.clear()

    def find(self, name: str) -> Any:
        if name not in self.namespace:
            raise AttributeError(f"the submission does not define {name}")
        return self.namespace[name]

    def token_of(self, value: Any) -> tuple[Any, ...]:
        if id(value) not in self._tokens:
            kind = "function" if callable(value) and not isinstance(value, type) else "object"
            self._tokens[id(value)] = messages.RUNNERS, len(self._own), f"{type(value).__name__} {kind}"
            self._own.append(value)
        return self._tokens[id(value)]

    def object_of(self, token: tuple[Any, ...]) -> Any:
        if token[0] == messages.GLOBAL:
            return self.namespace.get(token[1])
        if token[0] == messages.RUNNERS:
            return self._own[token[1]]
        _, number, name, methods = token
        if number not in self._stand_ins:
            self._stand_ins[number] = self._stand_in(number, name, methods)
            self._tokens[id(self._stand_ins[number])] = messages.JUDGES, number
        return self._stand_ins[number]

    def _stand_in(self, number: int, name: str, methods: tuple[str, ...]) -> Any:
        if methods == ("__call__",):
            return self._function(number, None, name)
        members = {method: staticmethod(self._function(number, method, method)) for method in methods}
        return type(name, (), members)()

    def _function(self, number: int, method: str | None, name: str) -> Callable[..., Any]:
        def function(*args: Any, **kwargs: Any) -> Any:
            answer = self._call_back(messages.Callback(number, method, args, kwargs))
            if isinstance(answer, messages.CallbackRaised):
                raise getattr(builtins, answer.builtin)(answer.text)
            return answer.value

        function.__name__ = function.__qualname__ = name
        return function
