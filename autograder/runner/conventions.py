"""Makes an answer that stands in take and give what the student's own did, as their other code expects."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import partial, wraps
from inspect import Parameter, signature
from types import FunctionType
from typing import Any

import numpy as np

from autograder.wire.changes import unchanged

_ONLY_SHOWS = re.compile(r"verbos|debug|print|quiet|silent|progress|indent|^(?:show|plot|display)$")
_WRONG_TYPE = (TypeError, AttributeError, LookupError)
_NAMED = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)

Function = Callable[..., Any]


def with_parameters_of(own: FunctionType, stand_in: Function, takes: Sequence[str]) -> Function:
    """The student may have renamed parameters, and added some that make no difference to the result."""
    parameters = [one for one in signature(own).parameters.values() if one.kind in _NAMED]
    renamed = {one.name: ours for one, ours in zip(parameters, takes, strict=False) if one.name not in takes}
    added = [one for one in parameters[len(takes) :] if takes and one.name not in takes]
    if not (renamed or added):
        return stand_in

    def call(*args: Any, **kwargs: Any) -> Any:
        extra = args[len(takes) :]
        if len(extra) <= len(added) and all(map(_is_idle, added, extra)):
            args = args[: len(takes)]
        idle = {one.name for one in added if one.name in kwargs and _is_idle(one, kwargs[one.name])}
        return stand_in(*args, **{renamed.get(key, key): kwargs[key] for key in kwargs if key not in idle})

    return call


def _is_idle(parameter: Parameter, value: Any) -> bool:
    is_default = isinstance(value, int | float | str | None) and unchanged(parameter.default, value)
    return is_default or bool(_ONLY_SHOWS.search(parameter.name))


def with_any_collections(own: Function | None, stand_in: Function) -> Function:
    """Takes lists, arrays and frames for each other, unless the student's own refuses them too."""
    is_taken: list[bool] = [] if own else [True]  # it is asked once

    @wraps(stand_in)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return stand_in(*args, **kwargs)
        except _WRONG_TYPE:
            if not any(map(_is_collection, (*args, *kwargs.values()))):
                raise
            if own and not is_taken:
                is_taken.append(True)  # it may call itself
                is_taken[0] = not isinstance(_outcome(own, args, kwargs), _WRONG_TYPE)
            for convert in (_as_array, _as_list) if is_taken[0] else ():
                with suppress(*_WRONG_TYPE):
                    return stand_in(*map(convert, args), **{key: convert(kwargs[key]) for key in kwargs})
            raise

    return call


def _outcome(own: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Its result or its error, on copies of the arguments."""
    try:
        return own(*deepcopy(args), **deepcopy(kwargs))
    except Exception as error:
        return error


def _is_collection(value: Any) -> bool:
    return type(value) in (list, tuple, range, np.ndarray) or type(value).__module__.startswith("pandas")


def _as_array(value: Any) -> Any:
    return np.asarray(value) if _is_collection(value) else value


def _as_list(value: Any) -> Any:
    if _is_collection(value) and hasattr(value, "columns"):
        return value.to_dict("records")
    return value.tolist() if _is_collection(value) and hasattr(value, "tolist") else value


def with_results_like(own: Function, stand_in: Function) -> Function:
    """Calls the student's own once, to see the form of its result. Its values are not used."""
    example: list[Any] = []

    def call(*args: Any, **kwargs: Any) -> Any:
        if not example:
            example.append(None)  # it may call itself
            example[0] = _outcome(own, args, kwargs)
        return like(example[0], stand_in(*args, **kwargs))

    return call


def like(example: Any, value: Any) -> Any:
    """`value` in the types of `example`, as far as they are alike."""
    if type(example) is type(value) is tuple and len(example) == len(value):
        return tuple(map(like, example, value))
    if type(example) is type(value) is list and example:
        return [like(example[0], item) for item in value]
    if type(example) is type(value) and type(value).__module__.startswith("sklearn."):
        _name_steps(example, value)
    with suppress(TypeError, ValueError):
        if type(example) is not type(value) and (convert := _converter(example, value)):
            return convert(value)
    return value


def _converter(example: Any, value: Any) -> Function | None:
    pandas: Any = sys.modules.get("pandas")
    series = getattr(pandas, "Series", ())
    is_sequence = isinstance(value, (list, tuple, np.ndarray, series))
    if isinstance(example, series) and (is_sequence or isinstance(value, Mapping)):
        is_aligned = is_sequence and np.shape(value)[:1] == example.shape
        return partial(pandas.Series, index=example.index if is_aligned else None, name=example.name)
    if isinstance(example, np.ndarray) and is_sequence:
        return np.asarray
    if type(example) in (list, tuple, set) and (is_sequence or isinstance(value, set)):
        return type(example)
    if type(example) in (dict, Counter) and isinstance(value, (Mapping, series)):
        return lambda items: type(example)(dict(items))
    return None


def _name_steps(example: Any, model: Any) -> None:
    """Each step of a pipeline, at any depth, takes the name of the student's next step of the same class."""
    for attribute in ("steps", "transformers", "transformer_list"):
        theirs, steps = list(getattr(example, attribute, ())), getattr(model, attribute, [])
        for place, (_, step, *rest) in enumerate(steps):
            if twin := next((one for one in theirs if type(one[1]) is type(step)), None):
                theirs = [one for one in theirs if one is not twin]
                steps[place] = (twin[0], step, *rest)
                _name_steps(twin[1], step)
