"""A grader that follows a script, so that tests of the gradebook start no judge.

A submission holds one word for each of the questions `double` (3 points) and `total` (2 points). Any further
words are the answer to `essay`. The word `other` leaves a question unanswered.
"""

import os
import subprocess
import sys
from base64 import b64decode
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

from support import read_grades, write_files

from autograder.course.config import ManualQuestion
from autograder.grading.deciding import record_and_publish
from autograder.grading.gradable import Gradable
from autograder.grading.run import grade_class
from autograder.results import (
    NO_CODE,
    Diagnosis,
    Failure,
    Kind,
    ManualAnswer,
    Place,
    Question,
    QuestionResult,
    Result,
    Status,
    Test,
    Verdict,
)
from autograder.submission.code import is_code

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
PIXEL = b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)
SQUARES = Diagnosis("squares", "Squares the number", "Doubling is not squaring.")


class ScriptedGrader:
    questions = QUESTIONS

    def __init__(self, before_each=lambda done: None, right=("right",)):
        self._right = right
        self.graded, self.opened, self._before_each = 0, 0, before_each

    @contextmanager
    def open(self):
        self.opened += 1
        yield self

    def grade(self, works):
        for key, work in works:
            self._before_each(self.graded)
            self.graded += 1
            code = [(file, content) for file, content in work.files.items() if is_code(file, content)]
            if not code:
                yield key, Result(Status.UNREADABLE, reason=NO_CODE)
                continue
            file, content = code[0]
            words = ["right" if word in self._right else word for word in content.decode().split()]
            if words[0] == "fault":
                yield key, Result(Status.FAULT, reason="The judge died at test_hidden.py:7.")
            else:
                results = [
                    _answer(question, word, file) for question, word in zip(QUESTIONS, words, strict=False)
                ]
                figures = (PIXEL,) * words.count("plot")
                essay = ManualAnswer("essay", " ".join(words[2:]), "", figures, (1,) if words[2:] else ())
                yield key, Result(Status.GRADED, file, questions=tuple(results), manual=(essay,))


def _answer(question, word, file):
    """`right` passes, `squares` fails the hidden test, and any other word is a wrong value for all."""
    verdicts = []
    for test in question.tests:
        call = f"{question.id}({-9731 if test.hidden else 2})"
        failure = Failure(
            Kind.WRONG, "The value is wrong.", "", call, "4", word, "debug", Place(file, 1, None, word)
        )
        failure = Failure(Kind.MISSING, "It is not defined.") if word == "other" else failure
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


def canvas(folder, *attempts):
    """A download with file ids. Each attempt is a name, a user id, a file id and the file's text."""
    return write_files(folder, {f"{name}_{user}_{file}_hw.py": text for name, user, file, text in attempts})


def decide(out, name, *arguments):
    """Make a decision as `autograder decide` does, and return what it prints."""
    return "\n".join(record_and_publish(out, lambda staff: getattr(staff, name)(*arguments)))


def totals(out):
    return {student: row["total"] for student, row in read_grades(out).items()}


def in_new_process(code, download, out):
    here = Path(__file__).parent
    preamble = "import os, sys, time; from pathlib import Path; from scripted import *\n"
    preamble += "download, out = map(Path, sys.argv[1:])\n"
    environment = os.environ | {"PYTHONPATH": f"{here}{os.pathsep}{here.parent}"}
    command = [sys.executable, "-c", preamble + code, str(download), str(out)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, env=environment)
