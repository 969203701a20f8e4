"""What a judge is given besides submissions: recorded cases, and the reference as a job."""

from typing import NamedTuple

from autograder.course import Assignment, Variant
from autograder.workers.grader import Job


class Case(NamedTuple):
    """One run of a test's body. With no `inputs`, the test is a plain one, or Hypothesis runs it live."""

    item: int
    inputs: bytes | None = None
    may_reject: bool = True  # live only: `assume` rejected inputs for the reference too, or may have


def reference_job(assignment: Assignment, variant: Variant | None = None) -> Job:
    """The reference as a submission, or with a variant in place of its one entry point.

    The reference's other functions keep calling the reference's own, so a mistake touches one question.
    """
    solution = assignment.solution
    files = {path.name: path.read_bytes() for path in sorted(solution.parent.glob("*.py"))}
    if variant is None:
        return Job(files, solution.name)
    entry = f"from solution import *\nfrom variant import {variant.question}\n"
    return Job({**files, "variant.py": variant.source, "answers.py": entry.encode()}, "answers.py")
