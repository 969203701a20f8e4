"""Takes PyTorch tensors apart, and builds them again from untrusted parts."""

import sys
from typing import Any

import numpy as np

from autograder.wire.frames import Garbled


def is_tensor(value: Any) -> bool:
    return issubclass(type(value), getattr(sys.modules.get("torch"), "Tensor", ()))


def is_parameter(value: Any) -> bool:
    return is_tensor(value) and isinstance(value, sys.modules["torch"].nn.Parameter)


def to_array(tensor: Any) -> Any:
    """Its values. NumPy has no bfloat16, but float32 holds every one."""
    torch = sys.modules["torch"]
    dense = tensor.detach().to_dense()
    return torch.Tensor.numpy(dense.float() if dense.dtype is torch.bfloat16 else dense, force=True)


def take_apart(tensor: Any) -> list[Any]:
    """Only its own values: a pickle would hold all of the tensor that it is a view of."""
    values, is_bfloat = to_array(tensor), tensor.dtype is sys.modules["torch"].bfloat16
    grad = tensor.grad if tensor.is_leaf else None
    return [values.ravel(), values.shape, is_bfloat, tensor.requires_grad, is_parameter(tensor), grad]


def build(*parts: Any) -> Any:
    import torch

    match parts:
        case [np.ndarray() as values, tuple(shape), bool(is_bfloat), bool(needs_grad), bool(is_weight), grad]:
            tensor = torch.from_numpy(values.reshape(shape))
            tensor = tensor.bfloat16() if is_bfloat else tensor
            tensor = (
                torch.nn.Parameter(tensor, needs_grad) if is_weight else tensor.requires_grad_(needs_grad)
            )
            tensor.grad = grad
            return tensor
    raise Garbled


def build_dtype(name: str) -> Any:
    import torch

    if not isinstance(dtype := vars(torch).get(name), torch.dtype):
        raise Garbled
    return dtype
