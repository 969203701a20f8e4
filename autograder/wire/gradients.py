"""Carries PyTorch's gradients back through a function that stands in, and so runs in the judge."""

import sys
from collections.abc import Callable
from typing import Any

from autograder.wire.changes import arrays_in
from autograder.wire.tensors import is_tensor


def gradients_of(
    function: Callable[..., Any], wanted: list[int], weights: list[Any], args: Any, kwargs: Any
) -> list[Any]:
    """In the judge: run it again, for the gradients of the arguments' tensors that have these numbers."""
    torch, tensors = sys.modules["torch"], _tensors_in((args, kwargs))
    with torch.enable_grad():
        inputs = [tensors[number].requires_grad_() for number in wanted]
        outputs = _needing_gradients(function(*args, **kwargs))
        return list(torch.autograd.grad(outputs, inputs, weights, allow_unused=True))


def differentiable(function: Callable[..., Any], gradients: Callable[..., Any]) -> Callable[..., Any]:
    """In the runner: `gradients` is the judge's `gradients_of` for the same function."""

    def call(*args: Any, **kwargs: Any) -> Any:
        result, tensors = function(*args, **kwargs), _tensors_in((args, kwargs))
        wanted = [number for number, tensor in enumerate(tensors) if tensor.requires_grad]
        if not wanted or not (outputs := _needing_gradients(result)):
            return result
        values = [output.detach_().clone() for output in outputs]
        members = {
            "forward": staticmethod(lambda context, *inputs: tuple(values)),
            "backward": staticmethod(
                lambda _, *weights: tuple(gradients(wanted, list(weights), args, kwargs))
            ),
        }
        step: Any = type("StandInStep", (sys.modules["torch"].autograd.Function,), members)
        for output, tied in zip(outputs, step.apply(*(tensors[number] for number in wanted)), strict=True):
            output.copy_(tied)  # in place, since the result may hold it anywhere
        return result

    call.__name__ = function.__name__
    return call


def _tensors_in(value: Any) -> list[Any]:
    return list(filter(is_tensor, arrays_in(value))) if "torch" in sys.modules else []


def _needing_gradients(value: Any) -> list[Any]:
    return [tensor for tensor in _tensors_in(value) if tensor.requires_grad]
