"""What must be true of an assignment, and the gradings that show whether it is."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from autograder.authoring.solution import Solution
from autograder.authoring.verify.grader import UNSEEN_SECONDS, VerifyingGrader
from autograder.authoring.verify.screening import (
    doubtful_alternatives,
    doubtful_mistakes,
    load_problems_count,
)
from autograder.authoring.verify.submissions import Submissions
from autograder.authoring.verify.wrappers import LISTS_FOR_ARRAYS, STYLES
from autograder.course import Variant
from autograder.course.assignment import HIDDEN_TESTS, PUBLIC_TESTS
from autograder.course.syntax import parse_source
from autograder.results import Failure, Kind, Result, Test, Verdict, format_points
from autograder.workers.grader import Job

LOOKUP_SHARE = Fraction(1, 5)
HEADROOM = 5  # students' code may be this many times slower than the reference


class Experiment(NamedTuple):
    subject: str
    jobs: list[Job]
    problems: Callable[..., list[str]]  # from the jobs' results to what is wrong with them


class Claim(NamedTuple):
    text: str
    experiments: list[Experiment]
    waivable_as: str = ""
    required: bool = True


class Claims:
    def __init__(self, solution: Solution, made: Submissions, grader: VerifyingGrader) -> None:
        self._solution, self._made, self._grader = solution, made, grader
        assignment = solution.assignment
        self._reference = str(
            assignment.solution if assignment.solution.exists() else assignment.reference_folder
        )
        self._places = {
            (path.name == HIDDEN_TESTS, node.name): f"{path}:{node.lineno}: {node.name}"
            for path in (assignment.folder / PUBLIC_TESTS, assignment.folder / HIDDEN_TESTS)
            if path.is_file()
            for node in ast.walk(parse_source(path))
            if isinstance(node, ast.FunctionDef)
        }

    def about_reference(self) -> Iterator[Claim]:
        """The grader has graded it already. Its full marks are the first claim."""
        results = self._grader.reference_results
        losses = list(dict.fromkeys(loss for result in results for loss in self.losses(result)))
        yield Claim("The reference gets full marks", [Experiment(self._reference, [], lambda: losses)])
        yield Claim("The reference is well inside the limits", list(self._headroom()))

    def about_right_answers(self) -> Iterator[Claim]:
        made, alternatives = self._made, self._solution.assignment.alternatives(list(self._solution.answers))
        yield Claim(
            f"Alternatives get full marks ({len(alternatives)})",
            [Experiment(str(each.path), [made.variant(each)], self.losses) for each in alternatives],
        )
        doubtful = doubtful_alternatives(self._grader, made, alternatives)
        yield Claim(
            f"Right results pass as {', '.join(STYLES[:-1])} and {STYLES[-1]}",
            [self._rewrapped(STYLES, each) for each in [None, *doubtful]],
            "other_types",
        )
        yield Claim(
            f"Right results pass as {LISTS_FOR_ARRAYS}, unless the question asks for an array",
            [self._rewrapped([LISTS_FOR_ARRAYS])],
            required=False,
        )

    def about_non_answers(self) -> Iterator[Claim]:
        made = self._made
        yield Claim(
            "The starter and non-answers get nothing",
            [
                Experiment("the starter", [made.starter()], self._gains),
                *(Experiment(f"`{body}`", [job], self._gains) for body, job in made.non_answers()),
            ],
            "non_answers",
        )
        if guesses := [Experiment(f"`{name}`", [job], self._tells_key) for name, job in made.other_options()]:
            yield Claim(
                "The public tests cannot tell a quiz's key from another option", guesses, "quiz_options"
            )
        calls = {call for seen in self._grader.observations.values() for call in seen.public_calls}
        if table := made.lookup_table(calls):
            yield Claim(
                "A lookup table of the public cases gets at most a fifth",
                [Experiment("the lookup table", [table], self._lookup_problems)],
                "lookup_table",
            )

    def about_mistakes(self) -> Iterator[Claim]:
        made, mistakes = self._made, self._solution.assignment.mistakes(list(self._solution.answers))
        yield Claim(
            f"Known mistakes lose points, and can be told apart ({len(mistakes)})",
            [
                Experiment(
                    str(each.path),
                    [replace(made.variant(each), diagnose=True)],
                    partial(_mistake_problems, each),
                )
                for each in doubtful_mistakes(self._grader, made, mistakes)
            ],
        )

    def losses(self, result: Result) -> list[str]:
        """The first failure of each question."""
        problems = _no_grade(result) + _load_problems(result)
        for question in result.questions:
            failed = [(each.test, each.failure) for each in question.verdicts if each.failure]
            if failed:
                test, failure = min(failed, key=lambda pair: pair[1].kind in (Kind.NON_ANSWER, Kind.NOT_RUN))
                problems.append(f"fails {self._place(test)}\n{_describe(failure)}")
        return problems

    def _headroom(self) -> Iterator[Experiment]:
        """Nothing, if what the reference was seen to need leaves no doubt."""
        limits, needs = self._grader.limits, self._grader.reference_needs
        tight = replace(
            limits,
            call_seconds=limits.call_seconds / HEADROOM,
            question_seconds=limits.question_seconds / HEADROOM,
            load_seconds=limits.load_seconds / 2,
            memory_mb=max(1, limits.memory_mb // 2),
        )
        most_tests = max(len(question.tests) for question in self._grader.questions)
        shares = [
            (needs.call_seconds + UNSEEN_SECONDS) / tight.call_seconds,
            (needs.test_seconds * most_tests + UNSEEN_SECONDS) / tight.question_seconds,
            (needs.statement_seconds + UNSEEN_SECONDS) / tight.load_seconds,
            needs.memory_mb / tight.memory_mb,
        ]
        if max(shares) > 0.75:
            subject = "the reference, with a fifth of the time and half the memory of [limits]"
            yield Experiment(subject, [replace(self._made.reference, limits=tight)], self.losses)

    def _rewrapped(self, styles: Sequence[str], variant: Variant | None = None) -> Experiment:
        """The reference is tried in a style only on the questions whose results that style changes."""
        seen = self._grader.observations
        questions = {
            style: [variant.question] if variant else [each for each in seen if style in seen[each].styles]
            for style in styles
        }
        tried = [style for style in styles if questions[style]]

        def problems(*results: Result) -> list[str]:
            advice = "Compare with assert_same, or convert with as_list, as_array or as_number."
            for style, result in zip(tried, results, strict=True):
                if losses := self.losses(result):
                    return [f"with its results as {style}, {loss}\n{advice}" for loss in losses]
            return []

        jobs = [self._made.rewrapped(style, questions[style], variant) for style in tried]
        return Experiment(str(variant.path) if variant else self._reference, jobs, problems)

    def _gains(self, result: Result) -> list[str]:
        """Given code that uses an answer fails in the starter, so problems in loading are expected."""
        return _no_grade(result) + [f"passes {self._place(test)}" for test in _earned(result)]

    def _tells_key(self, result: Result) -> list[str]:
        failed = [each.test for each in _verdicts(result) if not each.passed and not each.test.hidden]
        return [
            f"{self._place(test)} rejects a wrong option, so students can try them all" for test in failed
        ]

    def _lookup_problems(self, result: Result) -> list[str]:
        possible = sum(question.possible for question in result.questions)
        if result.earned <= possible * LOOKUP_SHARE:
            return _no_grade(result)
        passed = [f"{self._place(test)} ({format_points(test.points)})" for test in _earned(result)]
        share = f"earns {format_points(result.earned)} of {format_points(Fraction(possible))} points"
        return ["\n".join([f"{share}. Move points to properties and hidden tests, from:", *passed])]

    def differences(self, first: Result, second: Result) -> list[str]:
        return _no_grade(second) + [
            f"{self._place(one.test)} differs from run to run. Draw with Hypothesis, or seed the generator."
            for one, other in zip(_verdicts(first), _verdicts(second), strict=False)
            if _essence(one) != _essence(other)
        ]

    def _place(self, test: Test) -> str:
        return self._places.get((test.hidden, test.id.partition("#")[0].rpartition("::")[2]), test.id)


def _mistake_problems(mistake: Variant, result: Result) -> list[str]:
    if troubles := _no_grade(result) + (_load_problems(result) if load_problems_count(result) else []):
        return troubles
    if not mistake.hint:
        return ["has no hint. Its docstring needs a title, a blank line, and what to tell the student."]
    [question] = result.questions
    if question.earned == question.possible and (question.possible or not question.behaviour):
        return ["gets full marks. Add a test that catches it or, if it is right, move it to alternatives/."]
    named = [diagnosis.id for diagnosis in question.mistakes]
    if others := [name for name in named if name != mistake.id]:
        return [f"is diagnosed as {', '.join(others)}. Add an input that tells them apart, or merge them."]
    if not named:
        return [
            "is not diagnosed: it behaves like another mistake on every input, or differently on each run."
        ]
    return []


def _no_grade(result: Result) -> list[str]:
    return [result.reason] if result.reason and not result.questions else []


def _load_problems(result: Result) -> list[str]:
    return [f"does not load: {problem.place or ''}: {problem.message}" for problem in result.load_problems]


def _verdicts(result: Result) -> list[Verdict]:
    return [verdict for question in result.questions for verdict in question.verdicts]


def _earned(result: Result) -> list[Test]:
    return [verdict.test for verdict in _verdicts(result) if verdict.earned]


def _essence(verdict: Verdict) -> str:
    failure = verdict.failure
    return (
        re.sub(r"0x[0-9a-fA-F]+", "", f"{failure.kind} {failure.call} {failure.expected}") if failure else ""
    )


def _describe(failure: Failure) -> str:
    details = {"call": failure.call, "expected": failure.expected, "got": failure.actual, "at": failure.place}
    lines = [f"{label}: {value}" for label, value in details.items() if value]
    return "\n".join([f"{failure.summary} {failure.message}".strip(), *lines])
