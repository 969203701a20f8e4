"""What a judge is given besides submissions: recorded cases, and the reference as a job."""

from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from autograder.course import Assignment, Variant
from autograder.course.reference_files import reference_files, variant_files
from autograder.workers.grader import Job


class Case(NamedTuple):
    """One run of a test's body. With no `inputs`, the test is a plain one, or Hypothesis runs it live."""

    item: int
    inputs: bytes | None = None
    may_reject: bool = True  # live only: `assume` rejected inputs for the reference too, or may have


def some_of(cases: list[Case], most: int) -> list[Case]:
    """Of each item's inputs, `most` from the smallest to the largest. With 0, Hypothesis runs it live."""
    chosen = []
    for item, group in groupby(cases, key=attrgetter("item")):
        own = list(group)
        places = sorted({step * (len(own) - 1) // max(most - 1, 1) for step in range(most)})
        chosen += [own[place] for place in places] or [Case(item)]
    return chosen


def reference_job(assignment: Assignment, variant: Variant | None = None) -> Job:
    """The reference as a submission, or with a variant in place of its answer to one question."""
    code, outline = assignment.code, assignment.outline()
    files, entry = variant_files(code, outline, variant) if variant else reference_files(code, outline)
    return Job(files | assignment.given_files(), entry)
