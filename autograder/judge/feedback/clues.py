"""Words the patterns in a question's failures.

A clue is put together from the phrases in this package, the names of the answer and its parameters, and the
names of Python's own exceptions. So it can carry no hidden input, and no text of the student's.
"""

import builtins
from collections.abc import Collection, Iterator, Sequence

from autograder.judge.feedback.conditions import find_condition
from autograder.judge.feedback.relations import RelationSearch
from autograder.judge.feedback.samples import UNKNOWN, Answer, Raised, Sample, Standing, agree
from autograder.judge.plain_data import Opaque, leaves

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


def clues_for(answers: Sequence[Answer], names: Collection[str]) -> tuple[str, ...]:
    """`names` are those that answer the question. Any other call is to an object, and has no fixed name."""
    failing = [one for one in answers if any(sample.standing is Standing.FAILED for sample in one.samples)]
    clues: list[str] = []
    for answer in failing:
        if answer.name in names and answer.samples[0].call.args is None:
            clues += _about_variable(answer)
        elif answer.name in names:
            clues += (
                f"In `{answer.name}`: {one}" if len(names) > 1 else one for one in _about_function(answer)
            )
        elif len(failing) == 1 and answer.samples[0].call.args is not None:
            clues += _about_method(answer)
    return tuple(clues[:_MOST_CLUES])


def _about_variable(answer: Answer) -> Iterator[str]:
    """ "Half of the right one" would give a hidden value away, so then only the outline is described."""
    failed = [one for one in answer.samples if one.standing is Standing.FAILED and one.is_certain]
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


def _about_method(answer: Answer) -> Iterator[str]:
    """An object's state is not among the arguments, so nothing is said of the inputs."""
    failed = [one for one in answer.samples if one.standing is Standing.FAILED]
    if all(one.is_certain and not isinstance(one.got, Raised) for one in failed):
        yield from _relation(failed, [], may_say_always=False)


def _about_function(answer: Answer) -> Iterator[str]:
    samples = answer.samples
    if _is_unsteady(samples):
        yield "Called twice with the same arguments, your code gave two different results."
        return
    failed = [one for one in samples if one.standing is Standing.FAILED]
    should_raise = [one for one in failed if isinstance(one.right, Raised)]
    crashes = [one for one in failed if isinstance(one.got, Raised) and not isinstance(one.right, Raised)]
    wrong = [one for one in failed if not isinstance(one.got, Raised) and not isinstance(one.right, Raised)]
    errors = [*_crashes(crashes, samples), *_missing_errors(should_raise, samples)]
    others = [one for one in samples if one.standing is not Standing.FAILED]
    if wrong and any(one.call.args or one.call.kwargs for one in wrong):
        others = [one for one in others if not isinstance(one.got, Raised)]
        text = " ".join(_wrong_results(wrong, others, is_only_fault=len(wrong) == len(failed)))
        yield from filter(None, [text])
    yield from errors


def _is_unsteady(samples: Sequence[Sample]) -> bool:
    """Only where the reference gives one result: some functions are meant to be random."""
    first: dict[bytes | int, Sample] = {}
    for sample in samples:
        earlier = first.setdefault(sample.key, sample)
        if earlier is sample or Standing.FAILED not in (earlier.standing, sample.standing):
            continue
        is_known = sample.answer.has_reference and sample.right is not UNKNOWN
        is_data = not any(isinstance(leaf, Opaque) for leaf in leaves(sample.got))
        if is_known and is_data and sample.is_safe_for_reference and not agree(sample.got, earlier.got):
            return True
    return False


def _wrong_results(
    wrong: Sequence[Sample], others: Sequence[Sample], *, is_only_fault: bool
) -> Iterator[str]:
    relation = list(_relation(wrong, others, may_say_always=is_only_fault))
    yield from relation
    if any("always" in one or ", and should be" in one for one in relation):
        return
    suspects = [one for one in others if one.is_suspect]
    passed = [one for one in others if one.standing is Standing.PASSED and not one.is_suspect]
    if condition := find_condition([*wrong, *suspects], passed):
        lead = (
            "That happens"
            if relation
            else "Your result is wrong"
            if is_only_fault
            else "Errors aside, your result is wrong"
        )
        yield f"{lead} only where {condition.words}."


def _relation(wrong: Sequence[Sample], others: Sequence[Sample], *, may_say_always: bool) -> Iterator[str]:
    if not (found := RelationSearch(wrong, others).best()):
        return
    if len({one.key for one in wrong}) == 1:
        yield f"On the one input where your result was wrong, it {found.words}."
    elif found.is_always and may_say_always:
        verb, _, rest = found.words.partition(" ")
        yield f"Your result {f'is always {rest}' if verb == 'is' else f'always {found.words}'}."
    else:
        yield f"Wherever your result is wrong, it {found.words}."


def _crashes(crashes: Sequence[Sample], samples: Sequence[Sample]) -> Iterator[str]:
    if not crashes:
        return
    names = {one.got.name for one in crashes}
    error = names.pop() if len(names) == 1 and names <= _COMMON_ERRORS else "an error"
    # Without the reference, the test may have wanted another error, and not a result.
    is_result_due = all(one.right is not UNKNOWN for one in crashes)
    text = f"Your code raises {error}{' where it should return a result' * is_result_due}."
    rest = [one for one in samples if not isinstance(one.got, Raised)]
    yield from _with_condition(text, crashes, rest)


def _missing_errors(failed: Sequence[Sample], samples: Sequence[Sample]) -> Iterator[str]:
    if not failed:
        return
    names = {one.right.name for one in failed}
    is_builtin = len(names) == 1 and isinstance(getattr(builtins, min(names), None), type)
    wanted = min(names) if is_builtin else "an error"
    raised = {isinstance(one.got, Raised) for one in failed}
    if raised == {True}:
        if not is_builtin or any(one.got == one.right for one in failed):
            return
        does = "raises another kind of error"
    elif raised == {False}:
        does = "returns None" if all(one.got is None for one in failed) else "returns a result"
    else:
        does = "returns a result, or raises another kind of error,"
    passed = [one for one in samples if one.standing is Standing.PASSED or not isinstance(one.right, Raised)]
    yield from _with_condition(f"Your code {does} where it should raise {wanted}.", failed, passed)


def _with_condition(text: str, failed: Sequence[Sample], others: Sequence[Sample]) -> Iterator[str]:
    """A public test shows the error itself, so there the bare fact would add nothing."""
    if condition := find_condition(failed, others):
        yield f"{text} That happens only where {condition.words}."
    elif all(one.case.collected.test.hidden for one in failed):
        yield text
