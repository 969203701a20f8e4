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


class _TensorCopy:
    """Its parts cross one by one, so that freezing an old copy does not put its old values back."""

    def __init__(self, value: Any, original: Handle) -> None:
        self.value, self.original = value, original
        self._as_sent = {name: snapshot(getattr(value, name)) for name in ("data", "grad", "requires_grad")}

    def take_changes(self, tensor: Any) -> dict[str, Any]:
        """The parts of `tensor` that differ from those that last crossed."""
        now = {name: getattr(tensor, name) for name in self._as_sent}
        changes = {name: part for name, part in now.items() if not unchanged(self._as_sent[name], part)}
        self._as_sent.update(snapshot(changes))
        return changes


class Links:
    """`operate` does an operation in the runner."""

    def __init__(self, operate: Callable[..., Any]) -> None:
        self.active = False  # whether there is anything to compare
        self.arguments: Any = ()  # of the call whose reply is being read
        self._operate = operate
        self._attributes: deque[_Copy | _TensorCopy] = deque(maxlen=_MOST_ATTRIBUTES)
        self._parameters: dict[int, _TensorCopy] = {}  # by the original's id, the last read last

    def clear(self) -> None:
        self._attributes.clear()
        self._parameters.clear()
        self.active = False

    def originals(self) -> dict[int, Handle]:
        """A parameter goes back as itself, so that an optimiser made in the test works in the runner."""
        return {id(copy.value): copy.original for copy in self._parameters.values()}

    def follow(self, value: Any, original: Handle) -> None:
        if isinstance(value, Handle) or is_parameter(value):
            return
        if is_tensor(value) and value.is_leaf:
            self._attributes.append(_TensorCopy(value, original))
        else:
            self._attributes.append(_Copy(value, snapshot(value, self.originals()), original))
        self.active = True

    def send_changes(self) -> None:
        parts, wholes = [], []
        for copy in (*self._attributes, *self._parameters.values()):
            if isinstance(copy, _TensorCopy):
                parts += [(copy.original, *part) for part in copy.take_changes(copy.value).items()]
            elif not unchanged(copy.as_sent, copy.value, grads=True):
                copy.as_sent = snapshot(copy.value, self.originals())
                wholes.append(copy)
        if parts:
            self._operate("set_attributes", parts)
        for copy in wholes:
            self._operate("overwrite", copy.original, copy.as_sent)

    def tensor(self, tensor: Any, original: Any, is_leaf: bool) -> Any:
        """What a test gets for a parameter, or for a tensor that requires a gradient."""
        if not isinstance(original, Handle):
            return tensor
        if is_parameter(tensor):
            return self._parameter(tensor, original)
        if is_leaf:
            return tensor
        theirs = self.originals()
        tensors = [one for one in arrays_in(self.arguments) if is_tensor(one) and id(one) not in theirs]
        inputs = [one for one in tensors if one.requires_grad]
        return _remote_function().apply(lambda grad: self._backward(original, grad), tensor, *inputs)

    def _parameter(self, fresh: Any, original: Handle) -> Any:
        """Every reading gives the one copy, brought up to date, so an optimiser sees what clipping did."""
        if copy := self._parameters.pop(id(original), None):
            for name, part in copy.take_changes(fresh).items():
                setattr(copy.value, name, part)
        self._parameters[id(original)] = copy = copy or _TensorCopy(fresh, original)
        if len(self._parameters) > _MOST_PARAMETERS:
            del self._parameters[next(iter(self._parameters))]
        self.active = True
        return copy.value

    def _backward(self, result: Handle, gradient: Any) -> Any:
        self.send_changes()  # `zero_grad` often comes between the call and this
        gradients = self._operate("backward", result, gradient)
        if self._parameters:
            self._operate("read_again", [copy.original for copy in self._parameters.values()])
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
