"""Ties copies to their originals in the runner, so that a test acts on an object as it would in one process.

`model.params["W"][0, 0] += h` changes the model, and `net(x).sum().backward()` reaches its parameters.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from autograder.remote.proxies import Handle
from autograder.wire.changes import arrays_in, snapshot, unchanged
from autograder.wire.tensors import is_parameter, is_tensor

# Every later call compares them all, so only the latest are followed.
_MOST_ATTRIBUTES = 16
_MOST_PARAMETERS = 256


@dataclass(slots=True)
class _Copy:
    value: Any
    as_sent: Any
    original: Handle


class Links:
    """`operate` does an operation in the runner."""

    def __init__(self, operate: Callable[..., Any]) -> None:
        self.active = False  # whether there is anything to compare
        self.arguments: Any = ()  # of the call whose reply is being read
        self._operate = operate
        self._attributes: deque[_Copy] = deque(maxlen=_MOST_ATTRIBUTES)
        self._parameters: deque[_Copy] = deque(maxlen=_MOST_PARAMETERS)

    def clear(self) -> None:
        self._attributes.clear()
        self._parameters.clear()
        self.active = False

    def originals(self) -> dict[int, Handle]:
        """A parameter goes back as itself, so that an optimiser made in the test works in the runner."""
        return {id(copy.value): copy.original for copy in self._parameters}

    def follow(self, value: Any, original: Handle) -> None:
        if not isinstance(value, Handle) and not is_parameter(value):
            self._attributes.append(_Copy(value, snapshot(value), original))
            self.active = True

    def send_changes(self) -> None:
        copies = [*self._attributes, *self._parameters]
        changed = [copy for copy in copies if not unchanged(copy.as_sent, copy.value, grads=True)]
        for copy in changed:
            copy.as_sent = snapshot(copy.value)
        for copy in changed:
            self._operate("overwrite", copy.original, copy.as_sent)

    def tensor(self, tensor: Any, original: Any, is_leaf: bool) -> Any:
        """What a test gets for a tensor that requires a gradient."""
        if not isinstance(original, Handle):
            return tensor
        if is_parameter(tensor):
            self._parameters.append(_Copy(tensor, snapshot(tensor), original))
            self.active = True
        if is_leaf:
            return tensor
        theirs = self.originals()
        tensors = [one for one in arrays_in(self.arguments) if is_tensor(one) and id(one) not in theirs]
        inputs = [one for one in tensors if one.requires_grad]
        return _remote_function().apply(lambda grad: self._backward(original, grad), tensor, *inputs)

    def _backward(self, result: Handle, gradient: Any) -> Any:
        gradients = self._operate("backward", result, gradient)
        copies = list(self._parameters)
        theirs = self._operate("gradients", [copy.original for copy in copies]) if copies else []
        for copy, grad in zip(copies, theirs, strict=True):
            copy.value.grad, copy.as_sent.grad = grad, snapshot(grad)
        return gradients


@cache
def _remote_function() -> Any:
    import torch

    def forward(context: Any, backward: Any, value: Any, *inputs: Any) -> Any:
        context.ask_runner = backward
        return value.clone()

    def backward(context: Any, gradient: Any) -> tuple[Any, ...]:
        return None, None, *context.ask_runner(gradient)

    members = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    return type("StudentsCode", (torch.autograd.Function,), members)
