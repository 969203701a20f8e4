"""Says why staff should look at a result: whatever we did or lack that may have cost points."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from autograder.remote.errors import clean
from autograder.remote.loading import Loaded
from autograder.results import Kind, LoadProblem, QuestionResult
from autograder.submission.versions import installed_versions, recorded_versions, version_differences
from autograder.wire.loading import Found

_MOST_OF_A_KIND = 3
_OUR_DOING = (Kind.FORBIDDEN, Kind.LIMIT, Kind.UNUSABLE, Kind.CRASHED)
_NOT_AS_AT_HOME = re.compile(r"(PermissionError|FileNotFoundError|ImportError|URLError|EOFError): .*")
_NO_GPU = re.compile(
    r"not compiled with \w+ enabled|no NVIDIA driver|No CUDA GPUs|on a CUDA device|without ATen_cuda"
    r"|support for (?:cuda|mps|xpu) devices|from the '(?:CUDA|MPS|XPU)' backend|access accelerator device"
    r"|CUDA (?:driver|error|unknown error)|from cudaGetDeviceCount|MPS backend"
)


def flags_for(
    loaded: Loaded, questions: Sequence[QuestionResult], files: Mapping[str, bytes], doubts: Iterable[str]
) -> Iterator[str]:
    """`doubts` matter only if points were lost."""
    yield from map(clean, loaded.finished.flags[:20])
    lost = [question for question in questions if question.earned < question.possible]
    for question in questions:
        yield from _question_flags(question, loaded, is_short=question in lost)
    if not lost:
        return
    if loaded.answers and all(answer.found is Found.MISSING for answer in loaded.answers.values()):
        yield "The file defines none of the answers. Is it for another assignment?"
    for name, answer in list(loaded.answers.items())[:100]:
        if answer.lookalike:
            yield f"{clean(name)} is missing, but the code has {clean(answer.lookalike)}. Is it misnamed?"
    failed = [problem for problem in loaded.problems if problem not in loaded.left_out]
    yield from _problem_flags(loaded.left_out, "was left out")
    yield from _problem_flags(failed, "failed")
    if any(_NO_GPU.search(problem.message) for problem in failed):
        yield "Top-level code fails for want of a GPU, which grading does not have."
    yield from map(clean, loaded.finished.doubts[:20])
    yield from doubts
    theirs = recorded_versions(files)
    if differences := version_differences(theirs, installed_versions(theirs)) if theirs else []:
        yield f"The student worked with {', '.join(differences)}, which may have cost points."


def _problem_flags(problems: Sequence[LoadProblem], what: str) -> Iterator[str]:
    for problem in problems[:_MOST_OF_A_KIND]:
        where = f" at {problem.place}" if problem.place else ""
        yield f"Top-level code {what}{where}: {problem.message[:200]}"
    if len(problems) > _MOST_OF_A_KIND:
        # Lists of flags are sorted, so this begins as the lines that it follows do.
        more = len(problems) - _MOST_OF_A_KIND
        yield f"Top-level code {what}; the same goes for {more} more: see the problems in loading."


def _question_flags(question: QuestionResult, loaded: Loaded, *, is_short: bool) -> Iterator[str]:
    failures = [verdict.failure for verdict in question.verdicts if verdict.failure]
    for kind in _OUR_DOING if is_short else (Kind.FORBIDDEN,):
        if first := next((failure for failure in failures if failure.kind is kind), None):
            yield f"{question.id}: {first.summary}"
    if not is_short:
        return
    failed_imports = " ".join(
        p.place.source for p in loaded.problems if p.place and "No module named" in p.message
    )
    text = "\n".join(failure.message for failure in failures if failure.kind is Kind.RAISED)
    undefined = set(re.findall(r"name '(\w+)' is not defined", text))
    if "No module named" in text or undefined & set(re.findall(r"\w+", failed_imports)):
        yield f"{question.id} fails for want of a module that is neither installed nor handed in."
    elif _NO_GPU.search(text):
        yield f"{question.id} fails for want of a GPU, which grading does not have."
    elif undefined and loaded.problems:
        yield f"{question.id} fails on an undefined name, which the part that did not load may define."
    elif error := _NOT_AS_AT_HOME.search(text):
        yield f"{question.id} fails in a way that it may not on the student's machine: {error[0][:200]}"
    elif error := re.search(r"module '[\w.]+' has no attribute '\w+'", text):
        yield f"{question.id} may need another version of a package: {error[0]}."
