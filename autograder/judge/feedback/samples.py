"""Pairs each call that a test made with its verdict and, where that can be known, with a right result."""

import inspect
import pickle
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import redirect_stdout, suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from io import StringIO
from typing import Any

from autograder.judge.explain import is_part_of
from autograder.judge.feedback.observing import ObservedCase
from autograder.judge.plain_data import Opaque, Unordered, leaves, plain_data, unordered
from autograder.remote.calls import NOTHING, Call
from autograder.remote.proxies import Handle
from autograder.testing.values import same
from autograder.wire.loading import short_name

UNKNOWN: Any = Opaque()

_LOOSELY = 1e-4  # a test may have a wider tolerance than the usual one
_MOST_PARTS = 6
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"]


@dataclass(frozen=True)
class RaisedError:
    """An exception, in the place of a result."""

    name: str


class SampleState(Enum):
    PASSED = auto()
    FAILED = auto()  # its case failed on this call
    BESIDE = auto()  # its case failed on another call


@dataclass
class Sample:
    """One call of a function, or one reading of a variable."""

    call: Call
    case: ObservedCase
    answer: "SampledAnswer"
    standing: SampleState
    demanded: Any = UNKNOWN  # what the test compared the result with
    compared_part: tuple[Any, Any] | None = None  # an item of the result, and what the test demanded of it

    @cached_property
    def got(self) -> Any:
        if self.call.error:
            return RaisedError(type(self.call.error).__name__)
        got = UNKNOWN if self.call.result is NOTHING else plain_data(self.call.result)
        return unordered(got) if isinstance(self.demanded, Unordered) and isinstance(got, list) else got

    @cached_property
    def right(self) -> Any:
        """One right result. Where the handout leaves a choice, there are others."""
        if self.standing is SampleState.FAILED and self.case.wanted_error:
            return RaisedError(self.case.wanted_error)
        if self.is_certain:
            return self.demanded
        if self.answer.has_reference:
            return self._from_reference
        return self.got if self.standing is SampleState.PASSED else UNKNOWN

    @cached_property
    def is_certain(self) -> bool:
        """Whether the test takes no other result. After two calls, it may have built on the other's."""
        if self.demanded is UNKNOWN:
            return False
        return self._is_only_call or (
            self.answer.has_reference and agree(self._from_reference, self.demanded)
        )

    @property
    def wrong_parts(self) -> list["Sample"]:
        """Of a tuple of results, each wrong one as if it had been returned alone."""
        pairs = [self.compared_part] if self.compared_part and self._is_only_call else []
        is_tuple = type(self.call.result) is tuple and type(self.right) is list
        if is_tuple and not self.compared_part and len(self.got) == len(self.right) <= _MOST_PARTS:
            pairs = [pair for pair in zip(self.got, self.right, strict=True) if not agree(*pair)]
        calls = [(replace(self.call, result=got), right) for got, right in pairs]
        return [
            Sample(call, self.case._replace(calls=[call]), self.answer, SampleState.FAILED, right)
            for call, right in calls
        ]

    @property
    def _is_only_call(self) -> bool:
        return sum(short_name(call.name) == short_name(self.call.name) for call in self.case.calls) == 1

    @cached_property
    def differs(self) -> bool:
        return self.right is not UNKNOWN and not agree(self.got, self.right)

    @cached_property
    def is_suspect(self) -> bool:
        """A test of a weak property lets a wrong number pass. It must not count as a sign of health."""
        if self.standing is SampleState.FAILED or not self.differs or isinstance(self.got, RaisedError):
            return False
        has_floats = any(type(leaf) is float for leaf in leaves(self.right))
        has_no_choice = type(self.right) is float or (has_floats and self.answer.is_compared_exactly)
        return has_no_choice and not same(self.got, self.right, rel=_LOOSELY, abs=_LOOSELY)

    @property
    def is_healthy(self) -> bool:
        if self.standing is SampleState.BESIDE:
            return self.right is not UNKNOWN and not self.differs
        return self.standing is SampleState.PASSED and not self.is_suspect

    @cached_property
    def key(self) -> bytes | int:
        """Equal for calls with the same arguments."""
        return self.pickled or id(self)

    @cached_property
    def pickled(self) -> bytes:
        if any(isinstance(one, Handle) or callable(one) for one in self.arguments.values()):
            return b""
        try:
            return pickle.dumps((self.call.args, self.call.kwargs))
        except Exception:
            return b""

    @cached_property
    def arguments(self) -> dict[str, Any]:
        """By the words that a clue uses for each."""
        args, names = self.call.args or (), self.answer.parameters
        labels = [f"`{name}`" for name in names] or [f"the {ordinal} argument" for ordinal in _ORDINALS]
        named = {f"`{name}`": value for name, value in self.call.kwargs.items() if name in names}
        return dict(zip(labels, args, strict=False)) | named

    @cached_property
    def is_safe_for_reference(self) -> bool:
        return _has_own_arguments(self.call, self.case)

    @cached_property
    def _from_reference(self) -> Any:
        if self.call.args is None or not self.is_safe_for_reference:
            return UNKNOWN
        right = self.answer.ask_reference(self.call.args, self.call.kwargs)
        if isinstance(right, RaisedError) and not (self.call.error and self.pickled):
            return UNKNOWN  # no test asked for that error
        return right if self.answer.is_repeatable(self.call, right) else UNKNOWN


class SampledAnswer:
    """The function or variable that some calls went to. `reference` is the staff's function, if at hand."""

    def __init__(self, name: str, parameters: Sequence[str], reference: Callable[..., Any] | None) -> None:
        self.name, self.parameters = name, parameters
        self.has_reference = reference is not None
        self.samples: list[Sample] = []
        self._reference = reference

    @property
    def failed(self) -> list[Sample]:
        return [one for one in self.samples if one.standing is SampleState.FAILED]

    @cached_property
    def is_compared_exactly(self) -> bool:
        return any(one.is_certain for one in self.failed)

    def ask_reference(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        assert self._reference
        try:
            args, kwargs = deepcopy((args, kwargs))
        except Exception:
            return UNKNOWN
        try:
            with redirect_stdout(StringIO()):
                return plain_data(self._reference(*args, **kwargs))
        except (AssertionError, MemoryError):  # the first is a test's spy, which counts its calls
            return UNKNOWN
        except Exception as error:
            return RaisedError(type(error).__name__)

    def is_repeatable(self, call: Call, result: Any) -> bool:
        """A function that draws random numbers has no one right result to compare with."""
        with suppress(Exception):
            if (
                call.result is not NOTHING
                and not isinstance(call.result, Handle)
                and same(call.result, result)
            ):
                return True
        return agree(self.ask_reference(call.args or (), call.kwargs), result)


def answers_in(
    cases: Sequence[ObservedCase],
    names: Collection[str],
    parameters: Mapping[str, Sequence[str]],
    reference: Mapping[str, Any],
) -> list[SampledAnswer]:
    """`names` are the question's, and key the other two. Calls of one method of any object go together."""
    answers: dict[str, SampledAnswer] = {}
    for case in cases:
        samples = []
        for call in case.calls:
            name = call.name if call.name in names else f".{short_name(call.name)}"
            if name not in answers:
                answers[name] = SampledAnswer(name, parameters.get(name, ()), reference.get(name))
            samples.append(
                Sample(call, case, answers[name], SampleState.BESIDE if case.failed else SampleState.PASSED)
            )
            answers[name].samples.append(samples[-1])
        if case.failed and samples:
            _blame(case, samples)
    return list(answers.values())


def parameters_of(function: Callable[..., Any]) -> list[str]:
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    is_starred = any(one.kind is one.VAR_POSITIONAL for one in found)
    return [] if is_starred else [one.name for one in found]


def agree(got: Any, right: Any) -> bool:
    if isinstance(got, RaisedError) or isinstance(right, RaisedError):
        return bool(got == right)
    if isinstance(got, list) and isinstance(right, list) and Unordered in (type(got), type(right)):
        got, right = unordered(got), unordered(right)
    return same(got, right) and not isinstance(right, Opaque)


def _blame(case: ObservedCase, samples: Sequence[Sample]) -> None:
    """A test stops where it fails, so the last call is at fault unless there is a sign against another."""
    culprit = _compared_sample(case, samples) or samples[-1]
    is_about_values = not culprit.call.error and not case.wanted_error
    if len(samples) > 1 and is_about_values and culprit.right is not UNKNOWN and not culprit.differs:
        culprit = next((one for one in reversed(samples) if one.differs), culprit)
    culprit.standing = SampleState.FAILED


def _compared_sample(case: ObservedCase, samples: Sequence[Sample]) -> Sample | None:
    """The one whose result the test compared. It notes on it what the test demanded."""
    if not case.compared:
        return None
    actual, expected = case.compared
    if len(samples) == 1 and samples[0].call.result is expected:
        actual, expected = expected, actual
    source = next((one for one in reversed(samples) if one.call.result is actual), None)
    if source or _is_converted(actual, samples[-1].call.result):
        source = source or samples[-1]
        source.demanded = plain_data(expected)
    elif source := next((one for one in reversed(samples) if is_part_of(actual, one.call.result)), None):
        source.compared_part = actual, plain_data(expected)
    return source


def _is_converted(actual: Any, result: Any) -> bool:
    """Whether the test only changed the result's type. One whole number may be equal by chance: a length."""
    data = plain_data(actual)
    is_telling = isinstance(data, list | dict) or any(isinstance(leaf, float) for leaf in leaves(data))
    return result is not NOTHING and is_telling and agree(plain_data(result), data)


def _has_own_arguments(call: Call, case: ObservedCase) -> bool:
    """The reference runs unconfined, so it gets nothing that the student's code may have chosen."""
    if case.collected.may_change_arguments:
        return False
    others = [other for other in case.calls[:50] if other is not call]
    results = {id(other.result) for other in others if not isinstance(other.result, int | None)}
    arguments = (*(call.args or ()), *call.kwargs.values())
    is_passed_on = any(isinstance(one, Handle) or id(one) in results for one in arguments)
    return not is_passed_on and all(other.name == call.name for other in others)
