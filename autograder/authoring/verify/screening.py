"""Cheap gradings that clear most mistakes and alternatives. Only the rest get the costly, exact ones."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from autograder.authoring.verify.grader import VerifyingGrader
from autograder.authoring.verify.submissions import FEW_INPUTS, Submissions
from autograder.authoring.verify.wrappers import ARRAYS_IN_TURN, IN_TURN
from autograder.course import Variant
from autograder.results import Kind, Result

_ABOUT_BEHAVIOUR = {
    *(Kind.WRONG, Kind.RAISED, Kind.NO_ERROR, Kind.PRINTED, Kind.PARTIAL),
    *(Kind.CHANGED_ARGUMENT, Kind.NON_ANSWER),
}


def doubtful_mistakes(
    grader: VerifyingGrader, made: Submissions, mistakes: Sequence[Variant]
) -> list[Variant]:
    """A mistake that loses points on some inputs, and unlike any other there, does so on all of them."""
    doubtful = list(mistakes)
    for stop, most in ((True, None), (False, FEW_INPUTS), (False, None)):
        jobs = [replace(made.variant(each), stop_early=stop, most_inputs=most) for each in doubtful]
        results = grader.grade_all(jobs)
        marks = [_marks_of(each, result) for each, result in zip(doubtful, results, strict=True)]
        counts = Counter(mark for own in marks for mark in own)
        doubtful = [
            mistake
            for mistake, result, own in zip(doubtful, results, marks, strict=True)
            if not _loses_plainly(result) or any(counts[mark] > 1 for mark in own)
        ]
    return [each for each in mistakes if each in doubtful or not each.hint]


def doubtful_alternatives(
    grader: VerifyingGrader, made: Submissions, alternatives: Sequence[Variant]
) -> list[Variant]:
    """Those that may fail with their results in other types, though the reference does not.

    Restyling makes lists, tuples and generators alike, but leaves arrays. So an alternative can differ only
    where the reference returns arrays, and the tests mind what comes in their place.
    """
    questions = dict.fromkeys(each.question for each in alternatives)
    with_arrays = [each for each in questions if grader.observations[each].has_arrays]
    results = grader.grade_all([made.rewrapped(ARRAYS_IN_TURN, with_arrays)] if with_arrays else [])
    clear = {
        each.id for result in results for each in result.questions if all(v.passed for v in each.verdicts)
    }
    tried = [each for each in alternatives if each.question in set(with_arrays) - clear]
    results = grader.grade_all([made.rewrapped(IN_TURN, [each.question], each) for each in tried])
    return [each for each, result in zip(tried, results, strict=True) if not _passes(result)]


def load_problems_count(result: Result) -> bool:
    """In a notebook, the given code below a mistake may well fail because of it."""
    is_notebook = result.file.endswith(".ipynb")
    return any(not is_notebook or "NameError" in each.message for each in result.load_problems)


def _passes(result: Result) -> bool:
    verdicts = [verdict for question in result.questions for verdict in question.verdicts]
    return bool(verdicts) and not result.load_problems and all(verdict.passed for verdict in verdicts)


def _loses_plainly(result: Result) -> bool:
    if not result.questions or load_problems_count(result):
        return False
    [question] = result.questions
    failed = [(each.test, each.failure.kind) for each in question.verdicts if each.failure]
    kinds = {kind for _, kind in failed} - {Kind.NOT_RUN}
    loses = any(kind in kinds and (test.points or not question.possible) for test, kind in failed)
    return loses and kinds <= _ABOUT_BEHAVIOUR


def _marks_of(mistake: Variant, result: Result) -> set[object]:
    """Two mistakes that behave alike share one of these. The second is for results in any order."""
    marks: set[object] = set()
    for question in result.questions:
        failures = [(each.test.id, each.failure) for each in question.verdicts if each.failure]
        shown = tuple((test, each.kind, each.call, "".join(sorted(each.actual))) for test, each in failures)
        marks |= {(mistake.question, question.behaviour), (mistake.question, shown)}
    return marks
