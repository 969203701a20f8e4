"""A grader that follows a script, so that tests of the gradebook start no judge.

A submission holds one word for each of the questions `double` (3 points) and `total` (2 points).
"""

from contextlib import contextmanager
from fractions import Fraction

from support import write_files

from autograder.course.config import ManualQuestion
from autograder.grading.gradable import Gradable
from autograder.grading.run import grade_class
from autograder.results import (
    Diagnosis,
    Failure,
    Kind,
    Place,
    Question,
    QuestionResult,
    Result,
    Status,
    Test,
    Verdict,
)

QUESTIONS = (
    Question(
        "double",
        (
            Test("small", "Doubles `2`.", Fraction(1), False, "Multiply by two."),
            Test("any", "Doubles any number.", Fraction(2), True, "Try a negative number."),
        ),
    ),
    Question("total", (Test("sum", "Adds up a list.", Fraction(2), False),)),
)
SQUARES = Diagnosis("squares", "Squares the number", "Doubling is not squaring.")


class ScriptedGrader:
    questions = QUESTIONS

    def __init__(self, before_each=lambda done: None):
        self.graded, self.opened, self._before_each = 0, 0, before_each

    @contextmanager
    def open(self):
        self.opened += 1
        yield self

    def grade(self, works):
        for key, work in works:
            self._before_each(self.graded)
            self.graded += 1
            file, content = next(iter(work.files.items()))
            words = content.decode().split()
            if words[0] == "fault":
                yield key, Result(Status.FAULT, reason="The judge died at test_hidden.py:7.")
            else:
                results = [
                    _answer(question, word, file) for question, word in zip(QUESTIONS, words, strict=False)
                ]
                yield key, Result(Status.GRADED, file, questions=tuple(results))


def _answer(question, word, file):
    """`right` passes, `squares` fails the hidden test, and any other word is a wrong value for all."""
    verdicts = []
    for test in question.tests:
        call = f"{question.id}({-9731 if test.hidden else 2})"
        failure = Failure(
            Kind.WRONG, "The value is wrong.", "", call, "4", word, "debug", Place(file, 1, None, word)
        )
        passed = word == "right" or (word == "squares" and not test.hidden)
        verdicts.append(Verdict(test, None if passed else failure))
    mistakes = (SQUARES,) if word == "squares" else ()
    return QuestionResult(question.id, tuple(verdicts), mistakes, "" if word == "right" else word)


def run(submissions, out, *, grader=None, name="doubling", title="Doubling", fingerprint="1", **options):
    """Grade a class, with `options` for either the assignment or the run."""
    settings = {
        key: options.pop(key) for key in ["policy", "manual", "sandboxed", "caveats"] if key in options
    }
    settings["manual"] = {
        name: each if isinstance(each, ManualQuestion) else ManualQuestion(each)
        for name, each in settings.get("manual", {}).items()
    }
    grader = grader or ScriptedGrader()
    return grade_class(
        Gradable(name, title, fingerprint, grader.open, **settings), submissions, out, **options
    )


def blackboard(folder, *attempts):
    """A download with dates. Each attempt is a username, a day of March 2026 and the file's text."""
    files = {f"hw_{user}_attempt_2026-03-{day:02}-10-00-00_hw.py": text for user, day, text in attempts}
    return write_files(folder, files)
