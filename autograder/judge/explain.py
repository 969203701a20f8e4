"""Turns whatever ended a test into a failure that a student can read, or into a fault of the test's."""

import pickle
import re
from collections.abc import Sequence
from traceback import walk_tb
from typing import Any

import pytest
from msgspec.structs import replace

from autograder.judge.hypothesis_driver import UnsatisfiedAssumption
from autograder.judge.plain_data import leaves, plain_data, rough_text
from autograder.judge.python_text import show, show_call
from autograder.remote.calls import NOTHING, Call
from autograder.remote.connection import Stop
from autograder.remote.errors import StudentError, clean
from autograder.remote.proxies import Handle
from autograder.results import Failure, Kind, Place
from autograder.testing.values import AnyOrder, Mismatch, same
from autograder.text import printable

WRONG = "The result is not right."
_MOST_CALLS = 4
_MOST_PARTS = 12
_DISAGREE = "Two of your own results must be equal here, and they differ."
_NOT_REPEATED = "The same call must give the same result each time, and yours gave two different ones."
_OPERATORS = {
    "!=": "anything but",
    "is not": "anything but",
    "<": "less than",
    "<=": "at most",
    ">": "more than",
    ">=": "at least",
    "in": "one of",
    "not in": "none of",
}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!=", "is not": "is not", "is": "is"}


def is_fault_of_test(error: BaseException, touched: bool) -> bool:
    """No result of a student's can make a name undefined, or fail a test that has not yet used it.

    A result can leave a variable of the test's unset, though: by an empty list to loop over, say. It can also
    lack a column that `query` names, or be text that the test evaluates.
    """
    if isinstance(error, Stop | StudentError):
        return False
    is_undefined = type(error) is NameError and "is not defined" in str(error) and not _is_from_eval(error)
    return not touched or is_undefined or isinstance(error, ImportError)


def _is_from_eval(error: BaseException) -> bool:
    *_, (frame, _) = walk_tb(error.__traceback__)
    return frame.f_code.co_filename.startswith("<")


def explain(
    error: BaseException, calls: Sequence[Call], comparison: tuple[str, Any, Any] | None, place: Place | None
) -> Failure:
    """`place` is where the question's answer is defined."""
    try:
        return _explain(error, calls, comparison, place)
    except Exception:  # a result too strange to show is wrong all the same
        return error.failure if isinstance(error, Stop) else Failure(Kind.WRONG, WRONG, place=place)


def _explain(
    error: BaseException, calls: Sequence[Call], comparison: tuple[str, Any, Any] | None, place: Place | None
) -> Failure:
    culprit = _culprit(error, calls, comparison)
    failure = _describe(error, culprit, comparison)
    shown = [culprit] if culprit else list(calls[-_MOST_CALLS:])
    if pair := own_results_compared(error, calls, comparison):
        summary = _NOT_REPEATED if is_same_call(*pair) else _DISAGREE
        failure, shown = replace(failure, summary=summary, expected="", actual=""), list(pair)
    if not shown:
        return replace(failure, place=failure.place or place)
    last = shown[-1]
    printed = clean(last.printed.decode(errors="replace"))
    if failure.kind is Kind.WRONG and last.result is None and printed.strip():
        summary = f"{last.name} prints its answer and returns None. Use return in place of print."
        failure = replace(failure, kind=Kind.PRINTED, summary=summary)
    if failure.kind is Kind.NO_ERROR and _shown(last.result) == f"<{failure.expected} object>":
        failure = replace(
            failure, summary=f"Your code returns the {failure.expected}. Use raise in place of return."
        )
    results = [_shown(call.result) for call in shown if call.result is not NOTHING]
    return replace(
        failure,
        call=_script(calls, shown),
        actual=failure.actual or printable("\n".join(results)),
        printed=printed,
        place=failure.place or place,
    )


def changed_argument(call: Call, calls: Sequence[Call], place: Place | None) -> Failure:
    key = call.changed[0]
    given = call.kwargs[key] if isinstance(key, str) else (call.args or ())[key]
    which = f"the argument that was {printable(show(given, 200))}"
    summary = "Your code changes an argument that it was given. Work on a copy: the caller still needs it."
    return Failure(
        Kind.CHANGED_ARGUMENT, summary, f"It changed {which}.", _script(calls, [call]), place=place
    )


def values_compared(error: BaseException, comparison: tuple[str, Any, Any] | None) -> tuple[Any, Any] | None:
    """The two values that the test found unequal: the student's first, as far as the test shows."""
    if isinstance(error, Mismatch):
        return None if error.wanted else (error.actual, error.expected)
    if type(error) is not AssertionError or comparison is None or comparison[0] != "==":
        return None
    _, left, right = comparison
    left, right = (right, left) if _is_approx(left) else (left, right)
    return left, right.expected if _is_approx(right) else right


def own_results_compared(
    error: BaseException, calls: Sequence[Call], comparison: tuple[str, Any, Any] | None
) -> tuple[Call, Call] | None:
    """Two calls whose results the test compared with each other, so that neither is the expected one."""
    answered = [call for call in calls if call.result is not NOTHING and not isinstance(call.result, Handle)]
    if len(answered) < 2 or not (values := values_compared(error, comparison)):
        return None
    # Python keeps one copy of a small whole number, so its identity does not show where it came from.
    if not any(value is None or isinstance(value, int) for value in values):
        sources = [call for call in answered if any(call.result is value for value in values)]
        if len(sources) == 2 and sources[0].result is not sources[1].result:
            return sources[0], sources[1]
    last = answered[-1]
    earlier = next((call for call in answered[:-1] if is_same_call(call, last)), None)
    if earlier is None or same(last.result, earlier.result):
        return None
    # The test may have tidied the results before it compared them.
    actual, expected, first, second = (
        list(map(rough_text, leaves(plain_data(one)))) for one in (*values, earlier.result, last.result)
    )
    is_made_of_them = len(actual) == len(expected) and {*actual, *expected} <= {*first, *second}
    return (earlier, last) if is_made_of_them and (last.args or last.kwargs) else None


def is_same_call(first: Call, second: Call) -> bool:
    """A method's result may rightly change between calls, so only functions count."""
    if first.name != second.name or first.args is None or "." in first.name:
        return False
    inputs = [(call.args, call.kwargs) for call in (first, second)]
    try:
        return pickle.dumps(inputs[0]) == pickle.dumps(inputs[1])
    except Exception:  # a function or an object among them may have a state of its own
        return False


def is_part_of(value: Any, result: Any) -> bool:
    """Whether a test took the value out of a result of a few parts, such as `(out, cache)` or a dict."""
    parts = result.values() if type(result) is dict else result if type(result) in (tuple, list) else ()
    is_traceable = value is not None and not isinstance(value, int)
    return is_traceable and len(parts) <= _MOST_PARTS and any(part is value for part in parts)


def outputs_of(calls: Sequence[Call], compared: tuple[Any, Any] | None) -> list[Any]:
    """What the calls gave, by which wrong answers are told apart.

    Students lay out as they like what one function hands to another, such as a cache. Then only the value
    that the test compared counts.
    """
    results = [call for call in calls if not isinstance(call.result, Handle)]
    outputs = [type(call.error).__name__ if call.result is NOTHING else call.result for call in results]
    if compared and len({call.name for call in calls}) > 1:
        handed_on = (value for call in calls for value in (*(call.args or ()), *call.kwargs.values()))
        if any(is_part_of(value, output) for value in handed_on for output in outputs[:_MOST_PARTS]):
            return [compared[0]]
    return outputs


def name_at_fault(
    error: BaseException, calls: Sequence[Call], comparison: tuple[str, Any, Any] | None
) -> str:
    """The function that a failure is about, or an empty string if that is not clear."""
    culprit = _culprit(error, calls, comparison)
    return culprit.name if culprit else ""


def _culprit(
    error: BaseException, calls: Sequence[Call], comparison: tuple[str, Any, Any] | None
) -> Call | None:
    """The one call that the failure is about, if that is clear."""
    if isinstance(error, Stop | StudentError | pytest.fail.Exception) or len(calls) == 1:
        return calls[-1] if calls else None
    compared = [error.actual] if isinstance(error, Mismatch) else comparison[1:] if comparison else []
    matches = [call for call in calls if any(call.result is value for value in compared)]
    matches = matches or [call for call in calls if any(is_part_of(one, call.result) for one in compared)]
    both_sides = isinstance(error, Mismatch) and any(call.result is error.expected for call in calls)
    return matches[-1] if matches and not both_sides and (len(matches) == 1 or len(compared) == 1) else None


def _describe(error: BaseException, culprit: Call | None, comparison: tuple[str, Any, Any] | None) -> Failure:
    if isinstance(error, Stop):
        return error.failure
    if isinstance(error, StudentError):
        name = type(error).__name__
        # With no line of theirs, the test was using what they gave: a Figure as if it were an Axes, say.
        summary = f"Your code raised {name}." if error.place else f"Using your answer raised {name}."
        if error.place and error.place.source.startswith("raise NotImplementedError"):
            summary += " That line stands for a part that is not written yet: put your code in its place."
        return Failure(Kind.RAISED, summary, f"{name}: {error}", place=error.place)
    if isinstance(error, Mismatch):
        expected = error.wanted or show(error.expected)
        expected += " (in any order)" if isinstance(error.expected, AnyOrder) else ""
        message, actual = clean(error.message), printable(_shown(error.actual))
        is_absent = error.wanted and message and actual in ("None", "[]")  # a figure or a file
        if is_absent and not (culprit and culprit.result is error.actual):
            actual = "nothing"
        elif culprit and culprit.result is not error.actual and culprit.result is not NOTHING:
            actual += f"\nfrom the result {printable(show(culprit.result))}"
        return Failure(Kind.WRONG, WRONG, message, expected=printable(expected), actual=actual)
    if isinstance(error, AssertionError):
        # What follows the author's message is pytest's copy of the test's source.
        message = clean(re.split(r"(?:\A|\n)assert ", str(error), maxsplit=1)[0].strip())
        return _compared(Failure(Kind.WRONG, WRONG, message), culprit, comparison)
    if isinstance(error, pytest.fail.Exception):
        if wanted := re.match(r"DID NOT RAISE (.*)", str(error)):
            names = " or ".join(re.findall(r"(\w+)'>", wanted[1])) or wanted[1]
            return Failure(
                Kind.NO_ERROR, f"Your code should raise {names} here, and did not.", expected=names
            )
        return Failure(Kind.WRONG, WRONG, clean(str(error)))
    if isinstance(error, UnsatisfiedAssumption | pytest.skip.Exception):
        return Failure(Kind.WRONG, "The test could not go on with this result.")
    summary = "The result is not of the kind that the handout asks for, so the test could not use it."
    return Failure(Kind.WRONG, summary, clean(f"{type(error).__name__}: {_text_of(error)}"))


def _text_of(error: BaseException) -> str:
    try:
        return str(error)
    except ValueError:  # it holds an integer too long to print
        return ""


def _compared(failure: Failure, culprit: Call | None, comparison: tuple[str, Any, Any] | None) -> Failure:
    if comparison is None:
        return failure
    operator, left, right = comparison
    if operator == "==" and (_is_approx(left) or (culprit and culprit.result is right is not left)):
        left, right = right, left
    expected = show(right.expected if _is_approx(right) else right)
    if culprit and culprit.result is left:
        return replace(failure, expected=printable(_in_words(operator, expected)))
    if culprit and culprit.result is right and operator in _MIRRORED:
        return replace(failure, expected=printable(_in_words(_MIRRORED[operator], show(left))))
    if failure.message:  # the author's words say more than the test's own variables
        return failure
    if operator in ("in", "not in"):
        needed = f"{expected} {'to hold' if operator == 'in' else 'not to hold'} {show(left, 200)}"
    else:
        needed = f"{show(left, 200)} to be {_in_words(operator, expected)}"
    return replace(failure, message=printable(f"Working from your result, the test needed {needed}."))


def _in_words(operator: str, value: str) -> str:
    return value if operator in ("==", "is") else f"{_OPERATORS.get(operator, operator)} {value}"


def _shown(result: object) -> str:
    return f"<{result._description}>" if isinstance(result, Handle) else show(result)


def _is_approx(value: object) -> bool:
    return type(value).__module__.startswith("_pytest") and hasattr(value, "expected")


def _script(calls: Sequence[Call], shown: Sequence[Call]) -> str:
    """The shown calls, after those that made or changed the objects in them."""
    ids = {id(call) for call in shown}
    upto = max(index for index, call in enumerate(calls) if id(call) in ids) + 1
    on_objects = any("." in call.name or call.name.startswith("function_") for call in shown)
    needed = [call for call in calls[:upto] if on_objects or id(call) in ids]
    lines, named = [], set()
    for call in needed[-3 * _MOST_CALLS :]:
        line = call.name if call.args is None else show_call(call.name, call.args, call.kwargs)
        if isinstance(call.result, Handle) and id(call.result) not in named and call is not needed[-1]:
            named.add(id(call.result))
            line = f"{call.result!r} = {line}"
        lines.append(line)
    return printable("\n".join(lines))
