"""Tells an answer from a non-answer, such as `pass` or `return 0`, that gets through a test by luck."""

from collections.abc import Sequence

from autograder.remote.evidence import Evidence


def is_non_answer(passed: Sequence[Evidence], failed: Sequence[Evidence]) -> bool:
    """Whether a question's passed tests were passed by luck. Passing all of them is never luck."""
    if not failed:
        return False
    if not any(evidence.real for evidence in passed):
        return True
    records = [*passed, *failed]
    return (
        any(evidence.replies for evidence in failed)
        and not any(evidence.varies for evidence in records)
        and len({reply for evidence in records for reply in evidence.replies}) == 1
        and len({request for evidence in records for request in evidence.requests}) > 1
    )
