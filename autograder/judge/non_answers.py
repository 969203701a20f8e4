"""Tells an answer from a non-answer, such as `pass` or `return 0`, that gets through a test by luck."""

from collections.abc import Sequence, Set

from autograder.remote.evidence import Evidence
from autograder.remote.forms import SAME, SINGLE, Form, Rows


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


def is_same_for_all(given: Set[Form], references: Set[Form]) -> bool:
    """Whether all of a test's results say one thing of every row.

    A single number may be the whole answer, and so may a choice or an order of ids. Only the reference's
    results in the same test can tell.
    """
    constant = {SAME} | {Form(Rows.SAME, one.ids) for one in references if one.rows is Rows.DIFFER}
    if references and all(one.rows is Rows.DIFFER for one in references):
        constant.add(SINGLE)
    return bool(given) and given <= constant
