"""Words the patterns in a question's failures.

A clue is put together from the phrases in this package, the names of the answer and its parameters, and the
names of Python's own exceptions. So it can carry no hidden input, and no text of the student's.
"""

import builtins
from collections.abc import Collection, Iterator, Sequence

from autograder.judge.feedback.altered_inputs import find_misreading
from autograder.judge.feedback.conditions import find_condition
from autograder.judge.feedback.habits import ignored_argument, is_unsteady, out_of_range
from autograder.judge.feedback.relations import FoundRelation, RelationSearch
from autograder.judge.feedback.samples import UNKNOWN, RaisedError, Sample, SampledAnswer, SampleState
from autograder.judge.plain_data import leaves

_MOST_CLUES = 3
_SMALL_VALUE = 10  # items; a clue about a smaller variable would give much of it away
_COMMON_ERRORS = {
    "AttributeError",
    "IndexError",
    "KeyError",
    "NameError",
    "OverflowError",
    "RecursionError",
    "StopIteration",
    "TypeError",
    "UnboundLocalError",
    "ValueError",
    "ZeroDivisionError",
}


def clues_for(answers: Sequence[SampledAnswer], names: Collection[str]) -> tuple[str, ...]:
    """`names` are those that answer the question. Any other call is to an object, and has no fixed name."""
    failing = [one for one in answers if one.failed]
    clues: list[str] = []
    for answer in failing:
        is_variable = answer.samples[0].call.args is None
        stands_alone = all(call.name == answer.name for one in answer.failed for call in one.case.calls)
        if is_variable and answer.name in names:
            clues += _about_variable(answer)
        elif is_variable or not (stands_alone or len(failing) == 1):
            continue  # another call's slip may have been handed on to it
        elif answer.name not in names:
            clues += _about_method(answer)
        elif len(names) > 1:
            lead = f"In `{answer.name}`{', given what your other code returned' * (not stands_alone)}"
            clues += (f"{lead}: {clue}" for clue in _about_function(answer))
        else:
            clues += _about_function(answer)
    return tuple(clues[:_MOST_CLUES])


def _about_variable(answer: SampledAnswer) -> Iterator[str]:
    """A relation would give a hidden value away, so of that only the outline is described."""
    failed = [one for one in answer.failed if one.is_certain]
    if not failed or any(isinstance(leaf, str | bool) for one in failed for leaf in _small(one)):
        return
    public = [one for one in failed if not one.case.collected.test.hidden]
    if public:
        found = RelationSearch(public, []).best()
    else:
        found = None if _small(failed[0]) else RelationSearch(failed, []).outline()
    if found:
        yield f"Your `{answer.name}` {found.words}."


def _small(sample: Sample) -> list[object]:
    found = leaves(sample.right)
    return found if len(found) <= _SMALL_VALUE else []


def _about_method(answer: SampledAnswer) -> Iterator[str]:
    """An object's state is not among the arguments, so nothing is said of the inputs."""
    failed = answer.failed
    if all(one.is_certain for one in failed) and (found := RelationSearch(failed, []).best()):
        yield f"Wherever a test found a method's result wrong, it {found.words}."


def _about_function(answer: SampledAnswer) -> Iterator[str]:
    if is_unsteady(answer):
        yield "Called twice with the same arguments, your code gave two different results."
        return
    failed = answer.failed
    if all(isinstance(one.call.error, NotImplementedError) for one in failed):  # a gap, and no pattern
        return
    should_raise = [one for one in failed if isinstance(one.right, RaisedError)]
    crashes = [
        one for one in failed if isinstance(one.got, RaisedError) and not isinstance(one.right, RaisedError)
    ]
    wrong = [
        one
        for one in failed
        if not isinstance(one.got, RaisedError) and not isinstance(one.right, RaisedError)
    ]
    returned = [one for one in answer.samples if not isinstance(one.got, RaisedError)]
    # A function with no input stands for one value, which a relation would give away.
    if any(one.call.args or one.call.kwargs for one in wrong):
        others = [one for one in returned if one.standing is not SampleState.FAILED]
        if text := _wrong_results(wrong, others, is_only_fault=len(wrong) == len(failed)):
            yield text
    if crashes:
        yield _with_condition(_crash(crashes), crashes, returned, is_error=True)
    if should_raise and (text := _missing_error(should_raise)):
        others = [one for one in answer.samples if one.is_healthy or not isinstance(one.right, RaisedError)]
        yield _with_condition(text, should_raise, others, is_error=True)


def _wrong_results(wrong: Sequence[Sample], others: Sequence[Sample], *, is_only_fault: bool) -> str:
    healthy = [one for one in others if one.is_healthy]
    unhealthy = [*wrong, *(one for one in others if one.is_suspect)]
    search = RelationSearch(wrong, others)
    exact = search.exact()
    your = "Your" if is_only_fault else "Errors aside, your"
    if not exact and (misreading := find_misreading(unhealthy, healthy)):
        return f"{your} code acts as if {misreading}."
    if not exact and (label := ignored_argument(wrong[0].answer)):
        return f"{your} result stays the same whatever value {label} is given."
    found = exact or search.loose()
    if not exact and (words := _wrong_parts(wrong)):
        if found and " but for its " in found.words:
            return f"{_wherever(found, search.examples)} What is wrong there {words}."
        return f"Wherever a test found a part of your result wrong, that part {words}."
    if found and found.is_always and is_only_fault and search.examples > 2 and " but for " not in found.words:
        verb, _, rest = found.words.partition(" ")
        return f"Your result {f'is always {rest}' if verb == 'is' else f'always {found.words}'}."
    if text := _wherever(found, search.examples) or out_of_range(wrong, others):
        return _with_condition(text, unhealthy, healthy, is_error=False)
    if text := _where_known(wrong):
        return text
    if condition := find_condition(unhealthy, healthy):
        lead = "The tests" if is_only_fault else "Errors aside, the tests"
        return f"{lead} found your result wrong only where {condition}."
    return ""


def _wherever(found: FoundRelation | None, examples: int) -> str:
    if found is None:
        return ""
    where = "On the one input where" if examples == 1 else "Wherever"
    return f"{where} a test found your result wrong, it {found.words}."


def _where_known(wrong: Sequence[Sample]) -> str:
    """Without the reference, a test of a property fails and does not say what would be right."""
    known = [one for one in wrong if one.right is not UNKNOWN]
    found = RelationSearch(known, []).exact() if 0 < len(known) < len(wrong) else None
    return f"Wherever a failed test shows what is right, your result {found.words}." if found else ""


def _wrong_parts(wrong: Sequence[Sample]) -> str:
    parts = [one.wrong_parts for one in wrong]
    found = RelationSearch([part for each in parts for part in each], []).exact() if all(parts) else None
    return found.words if found else ""


def _crash(crashes: Sequence[Sample]) -> str:
    names = {one.got.name for one in crashes}
    error = " or ".join(sorted(names)) if len(names) <= 2 and names <= _COMMON_ERRORS else "an error"
    # Without the reference, the test may have wanted another error, and not a result.
    if all(one.right is not UNKNOWN for one in crashes):
        return f"Your code raises {error} where it should return a result."
    return f"Your code raises {error}, and the tests expect something else there."


def _missing_error(failed: Sequence[Sample]) -> str:
    names = {one.right.name for one in failed}
    kind = getattr(builtins, min(names), None) if len(names) == 1 else None
    errors = [one.call.error for one in failed if one.call.error]
    if errors and (not isinstance(kind, type) or any(isinstance(error, kind) for error in errors)):
        return ""  # the test may object to something else, such as the error's text
    if not errors:
        does = "returns None" if all(one.got is None for one in failed) else "returns a result"
    elif len(errors) == len(failed):
        does = "raises another kind of error"
    else:
        does = "returns, or raises another kind of error,"
    return f"Your code {does} where it should raise {min(names) if isinstance(kind, type) else 'an error'}."


def _with_condition(text: str, failed: Sequence[Sample], others: Sequence[Sample], *, is_error: bool) -> str:
    """Beside a relation, which says more, a condition is worth giving only if it fits closely."""
    condition = find_condition(failed, others, closely=not is_error)
    return f"{text} In the tests, that happens only where {condition}." if condition else text
