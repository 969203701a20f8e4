"""Says why staff should look at a result."""

import re
from collections.abc import Iterator, Sequence

from autograder.remote.loading import Loaded
from autograder.results import Kind, QuestionResult
from autograder.wire.loading import Depth, Found


def flags_for(loaded: Loaded, questions: Sequence[QuestionResult]) -> Iterator[str]:
    if loaded.answers and all(answer.found is Found.MISSING for answer in loaded.answers.values()):
        yield "The file defines none of the answers. Is it for another assignment?"
    if loaded.load.depth is not Depth.ALL:
        yield "Its top-level code passed the limits, so only definitions were loaded."
    failed_imports = " ".join(
        p.place.source for p in loaded.problems if p.place and "No module named" in p.message
    )
    for question in questions:
        failures = [verdict.failure for verdict in question.verdicts if verdict.failure]
        if forbidden := [failure for failure in failures if failure.kind is Kind.FORBIDDEN]:
            yield f"{question.id}: {forbidden[0].summary}"
        text = " ".join(failure.message for failure in failures if failure.kind is Kind.RAISED)
        undefined = set(re.findall(r"name '(\w+)' is not defined", text))
        if "No module named" in text or undefined & set(re.findall(r"\w+", failed_imports)):
            yield f"{question.id} fails for want of a module that is neither installed nor handed in."
        elif undefined and loaded.problems:
            yield f"{question.id} fails on an undefined name, which the part that did not load may define."
