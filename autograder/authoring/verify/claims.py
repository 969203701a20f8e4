"""What must be true of an assignment, and the gradings that put each claim on trial."""

import ast
import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from autograder.authoring.solution import Solution
from autograder.authoring.verify.submissions import StandIns
from autograder.authoring.verify.wrappers import STYLES
from autograder.course import Assignment, Variant
from autograder.course.assignment import HIDDEN_TESTS, PUBLIC_TESTS
from autograder.course.syntax import parse_source
from autograder.results import Failure, Kind, Question, Result, Test, Verdict, format_points
from autograder.workers.grader import Job

LOOKUP_SHARE = Fraction(1, 5)
HEADROOM = 5  # students' code may be this many times slower than the reference


class Experiment(NamedTuple):
    subject: str
    works: list[Job]
    judge: Callable[..., list[str]]  # from the works' results to what is wrong with them


class Claim(NamedTuple):
    text: str
    trials: list[Experiment]


class Claims:
    def __init__(
        self, assignment: Assignment, questions: tuple[Question, ...], solution: Solution, stand_ins: StandIns
    ) -> None:
        self._assignment, self._questions = assignment, questions
        self._solution, self._stand_ins = solution, stand_ins
        self._places = {
            (path.name == HIDDEN_TESTS, node.name): f"{path}:{node.lineno}: {node.name}"
            for path in (assignment.folder / PUBLIC_TESTS, assignment.folder / HIDDEN_TESTS)
            if path.is_file()
            for node in ast.walk(parse_source(path))
            if isinstance(node, ast.FunctionDef)
        }

    def __iter__(self) -> Iterator[Claim]:
        """The reference's own claim comes first."""
        made, names = self._stand_ins, list(self._solution.answers)
        alternatives, mistakes = self._assignment.alternatives(names), self._assignment.mistakes(names)
        # A run for each question, with the others' answers absent, also shows that a mistake in one
        # cannot cost points in another, at a fraction of the price of grading every mistake in full.
        yield Claim(
            "The reference gets full marks, on each question without the others",
            [Experiment(f"`{name}` alone", [made.alone(name)], self.losses) for name in names],
        )
        yield Claim("The reference is well inside the limits", [self._headroom()])
        yield Claim(
            f"Alternatives get full marks ({len(alternatives)})",
            [Experiment(str(each.path), [made.variant(each)], self.losses) for each in alternatives],
        )
        yield Claim(
            f"Right results pass as {', '.join(STYLES[:-1])} and {STYLES[-1]}",
            [
                Experiment(
                    str(each.path if each else self._solution.path),
                    [made.rewrapped(style, each) for style in STYLES],
                    self._judge_rewrapped,
                )
                for each in [None, *alternatives]
            ],
        )
        yield Claim(
            "The starter and non-answers get nothing",
            [
                Experiment("the starter", [made.starter()], self._gains),
                *(Experiment(f"`{body}`", [work], self._gains) for body, work in made.non_answers()),
            ],
        )
        if guesses := [
            Experiment(f"`{name}`", [work], self._tells_key) for name, work in made.other_options()
        ]:
            yield Claim("The public tests cannot tell a quiz's key from another option", guesses)
        # A variable has no calls to memorise.
        if called := tuple(name for name in names if not self._solution.is_variable(name)):
            yield Claim(
                "A lookup table of the public cases gets at most a fifth",
                [Experiment("the lookup table", [made.lookup_table(called)], self._judge_lookup)],
            )
        yield Claim(
            f"Known mistakes lose points, and are diagnosed as themselves ({len(mistakes)})",
            [
                Experiment(
                    str(each.path),
                    [replace(made.variant(each), diagnose=True)],
                    partial(_judge_mistake, each),
                )
                for each in mistakes
            ],
        )

    def losses(self, result: Result) -> list[str]:
        """The first failure of each question."""
        problems = _troubles(result)
        for question in result.questions:
            failed = [(each.test, each.failure) for each in question.verdicts if each.failure]
            if failed:
                test, failure = min(failed, key=lambda pair: pair[1].kind in (Kind.NON_ANSWER, Kind.NOT_RUN))
                problems.append(f"fails {self._place(test)}\n{_describe(failure)}")
        return problems

    def _headroom(self) -> Experiment:
        limits = self._assignment.config.limits
        tight = replace(
            limits,
            call_seconds=limits.call_seconds / HEADROOM,
            question_seconds=limits.question_seconds / HEADROOM,
            load_seconds=limits.load_seconds / 2,
            memory_mb=max(1, limits.memory_mb // 2),
        )
        subject = "the reference, with a fifth of the time and half the memory of [limits]"
        return Experiment(subject, [replace(self._stand_ins.reference, limits=tight)], self.losses)

    def _judge_rewrapped(self, *results: Result) -> list[str]:
        advice = "Compare with assert_same, or convert with as_list, as_array or as_number."
        for style, result in zip(STYLES, results, strict=True):
            if losses := self.losses(result):
                return [f"with its results as {style}, {loss}\n{advice}" for loss in losses]
        return []

    def _gains(self, result: Result) -> list[str]:
        return _troubles(result) + [f"passes {self._place(test)}" for test in _earned(result)]

    def _tells_key(self, result: Result) -> list[str]:
        failed = [each.test for each in _verdicts(result) if not each.passed and not each.test.hidden]
        return [
            f"{self._place(test)} rejects a wrong option, so students can try them all" for test in failed
        ]

    def _judge_lookup(self, result: Result) -> list[str]:
        possible = sum(question.possible for question in result.questions)
        if result.earned <= possible * LOOKUP_SHARE:
            return _troubles(result)
        passed = [f"{self._place(test)} ({format_points(test.points)})" for test in _earned(result)]
        share = f"earns {format_points(result.earned)} of {format_points(Fraction(possible))} points"
        return ["\n".join([f"{share}. Move points to properties and hidden tests, from:", *passed])]

    def differences(self, first: Result, second: Result) -> list[str]:
        return [
            f"{self._place(one.test)} differs from run to run. Draw with Hypothesis, or seed the generator."
            for one, other in zip(_verdicts(first), _verdicts(second), strict=False)
            if _essence(one) != _essence(other)
        ]

    def _place(self, test: Test) -> str:
        return self._places.get((test.hidden, test.id.rpartition("::")[2]), test.id)


def _judge_mistake(mistake: Variant, result: Result) -> list[str]:
    if troubles := _troubles(result):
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


def _troubles(result: Result) -> list[str]:
    if not result.questions:
        return [result.reason]
    return [f"does not load: {problem.place or ''}: {problem.message}" for problem in result.load_problems]


def _verdicts(result: Result) -> list[Verdict]:
    return [verdict for question in result.questions for verdict in question.verdicts]


def _earned(result: Result) -> list[Test]:
    return [verdict.test for verdict in _verdicts(result) if verdict.passed and verdict.test.points]


def _essence(verdict: Verdict) -> str:
    failure = verdict.failure
    return (
        re.sub(r"0x[0-9a-fA-F]+", "", f"{failure.kind} {failure.call} {failure.expected}") if failure else ""
    )


def _describe(failure: Failure) -> str:
    details = {"call": failure.call, "expected": failure.expected, "got": failure.actual, "at": failure.place}
    lines = [f"{label}: {value}" for label, value in details.items() if value]
    return "\n".join([f"{failure.summary} {failure.message}".strip(), *lines])
