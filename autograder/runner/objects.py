"""The runner's side of things that cannot cross the wire: its own objects, and stand-ins for the judge's."""

import builtins
import sys
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

from autograder.runner import figures
from autograder.runner.outputs import Outputs
from autograder.wire import messages
from autograder.wire.changes import arrays_in
from autograder.wire.classes import describe_class
from autograder.wire.tensors import is_tensor

CallBack = Callable[[messages.Callback], messages.Value | messages.CallbackRaised]


class Objects:
    def __init__(self, call_back: CallBack, folder: Path) -> None:
        self.namespace: dict[str, Any] = {}
        self.named: list[str] = []  # the globals that the latest request refers to
        self.inputs: list[Any] = []  # the tensors among the running call's arguments that need a gradient
        self._call_back, self._folder = call_back, folder
        self._numbers = count()
        self._own: dict[int, Any] = {}
        self._stand_ins: dict[int, Any] = {}
        self._tokens: dict[int, tuple[Any, ...]] = {}  # by the object's id
        self._inputs_of: dict[int, list[Any]] = {}  # by the id of a tensor that a call returned

    def forget(self, message: messages.NewTest) -> None:
        self._own = {number: self._own[number] for number in message.objects if number in self._own}
        self._stand_ins = {n: self._stand_ins[n] for n in message.callbacks if n in self._stand_ins}
        kept = {*map(id, self._own.values()), *map(id, self._stand_ins.values())}
        self._tokens = {key: self._tokens[key] for key in kept}
        self._inputs_of = {key: self._inputs_of[key] for key in kept & self._inputs_of.keys()}

    def find(self, name: str) -> Any:
        if name == messages.OUTPUTS:
            return Outputs(figures.current(), Path.cwd(), self._folder)
        namespace, name = self.home_of(name)
        if name not in namespace:
            raise AttributeError(f"the submission does not define {name}")
        return namespace[name]

    def home_of(self, name: str) -> tuple[dict[str, Any], str]:
        """The globals that hold a name, which may be dotted, and its key there."""
        module, _, member = name.rpartition(".")
        if not module:
            return self.namespace, name
        in_module = getattr(sys.modules.get(module), "__dict__", {})
        if member in in_module and self.namespace.get(name, in_module[member]) is in_module[member]:
            return in_module, member
        return self.namespace, name

    def token_of(self, value: Any) -> tuple[Any, ...]:
        if id(value) not in self._tokens:
            number = next(self._numbers)
            kind: type = type(value)
            noun = "function" if callable(value) and not isinstance(value, type) else "object"
            self._tokens[id(value)] = (
                messages.RUNNERS,
                number,
                f"{kind.__name__} {noun}",
                describe_class(kind),
                _hash_by_value(value),
            )
            self._own[number] = value
            if self.inputs:
                self._inputs_of[id(value)] = self.inputs
        return self._tokens[id(value)]

    def object_of(self, token: tuple[Any, ...]) -> Any:
        if token[0] == messages.GLOBAL:
            self.named.append(token[1])
            return self.namespace[token[1]] if token[1] in self.namespace else self._in_module(token[1])
        if token[0] == messages.RUNNERS:
            return self._own[token[1]]
        _, number, name, methods = token
        if number not in self._stand_ins:
            self._stand_ins[number] = self._stand_in(number, name, methods)
            self._tokens[id(self._stand_ins[number])] = messages.JUDGES, number
        return self._stand_ins[number]

    def needing_gradients(self, arguments: Any) -> list[Any]:
        """The judge's tensors among a call's arguments that need one."""
        tensors = [one for one in arrays_in(arguments) if is_tensor(one) and one.requires_grad]
        return [tensor for tensor in tensors if id(tensor) not in self._tokens]

    def backward(self, result: Any, gradient: Any) -> list[Any]:
        """Backpropagate from a call's result, and give the gradients of the call's arguments."""
        inputs = self._inputs_of.get(id(result), [])
        for tensor in inputs:
            tensor.grad = None
        result.backward(gradient, retain_graph=True)
        gradients = []
        for tensor in inputs:  # one that was passed twice gets its gradient once
            gradients.append(tensor.grad)
            tensor.grad = None
        return gradients

    def _in_module(self, name: str) -> Any:
        namespace, name = self.home_of(name)
        return namespace.get(name)

    def _stand_in(self, number: int, name: str, methods: tuple[str, ...]) -> Any:
        if methods == ("__call__",):
            return self._function(number, None, name)
        members = {method: staticmethod(self._function(number, method, method)) for method in methods}
        return type(name, (_TestsObject,), members)()

    def _function(self, number: int, method: str | None, name: str) -> Callable[..., Any]:
        def function(*args: Any, **kwargs: Any) -> Any:
            answer = self._call_back(messages.Callback(number, method, args, kwargs))
            if isinstance(answer, messages.CallbackRaised):
                raise getattr(builtins, answer.builtin)(answer.text)
            return answer.value

        function.__name__ = function.__qualname__ = name
        return function


def _hash_by_value(value: Any) -> int | None:
    kind: Any = type(value)
    try:
        return None if kind.__hash__ is object.__hash__ else hash(value)
    except Exception:
        return None


class _TestsObject:
    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"{name!r} cannot be read from the test's {type(self).__name__} object: of an object whose class "
            "the tests define, only public methods cross. A dataclass crosses with its fields"
        )
