"""Submissions made from the reference, whose right grades are known beforehand."""

import ast
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from autograder.authoring.release.starter import Starter
from autograder.authoring.solution import Solution
from autograder.authoring.verify import wrappers
from autograder.course import Assignment, Variant
from autograder.course.assignment import PUBLIC_TESTS
from autograder.errors import AssignmentError
from autograder.judge.jobs import reference_job
from autograder.sandbox.process import STEADY_ENVIRONMENT
from autograder.workers.grader import Job

# What stands in each function, and in each variable.
_NON_ANSWERS = [("pass", "None"), ("return 0", "0"), ("return []", "[]"), ("raise ValueError", "''")]


class StandIns:
    def __init__(self, assignment: Assignment, solution: Solution) -> None:
        self._assignment, self._solution = assignment, solution
        self.reference = _quick(reference_job(assignment))

    def variant(self, variant: Variant) -> Job:
        return replace(_quick(reference_job(self._assignment, variant)), questions=(variant.question,))

    def rewrapped(self, style: str, variant: Variant | None = None) -> Job:
        work = self.variant(variant) if variant else self.reference
        questions = work.questions or tuple(self._solution.answers)
        return _disguise(work, "variant" if variant else "solution", questions, "rewrapped", style)

    def alone(self, question: str) -> Job:
        """The reference's answer to one question, and to no other."""
        others = "".join(f"del {name}\n" for name in self._solution.answers if name != question)
        files = {
            **self.reference.files,
            "only_one.py": f"from solution import *\n{others}".encode(),
            "answers.py": b"from only_one import *\n",
        }
        return replace(self.reference, files=files, entry="answers.py", questions=(question,))

    def starter(self) -> Job:
        return self._single_file(Starter(self._solution, self._assignment.config).source)

    def non_answers(self) -> Iterator[tuple[str, Job]]:
        for body, value in _NON_ANSWERS:
            work = self._single_file(Starter(self._solution, self._assignment.config, body, value).source)
            questions = tuple(name for name in self._solution.answers if not self._is_key(name, value))
            if questions:
                yield body, replace(work, questions=questions)

    def wrong(self) -> Job:
        """Fails every test at once. A failure quotes its input, so this shows what each test was given."""
        return self._single_file(Starter(self._solution, self._assignment.config, *_NON_ANSWERS[-1]).source)

    def other_options(self) -> Iterator[tuple[str, Job]]:
        """For each quiz question whose key is one option's letter, another letter."""
        for question, answer in self._solution.answers.items():
            key = getattr(getattr(answer, "value", None), "value", None)
            if isinstance(key, str) and key in tuple("abcdeABCDE"):
                other = {"a": "b", "A": "B"}.get(key, "a" if key.islower() else "A")
                yield question, replace(self._single_file(f"{question} = {other!r}"), questions=(question,))

    def lookup_table(self, questions: tuple[str, ...]) -> Job:
        """Has memorised the fixed public cases, and knows nothing else."""
        known = self._record_public_cases(questions)
        return replace(
            _disguise(self.reference, "solution", questions, "memorised", known), questions=questions
        )

    def _single_file(self, source: str) -> Job:
        name = f"{self._assignment.name}.py"
        return _quick(Job({name: source.encode()}, name))

    def _is_key(self, question: str, value: str) -> bool:
        """The right answer to a quiz question may well be 0, or no option at all."""
        answer = self._solution.answers[question]
        if not isinstance(answer, ast.Assign | ast.AnnAssign) or answer.value is None:
            return False
        try:
            key, blank = ast.literal_eval(answer.value), ast.literal_eval(value)
        except ValueError:
            return False
        return bool(key == blank) or (isinstance(key, tuple | set) and list(key) == blank)

    def _record_public_cases(self, questions: tuple[str, ...]) -> set[str]:
        """Run plain pytest, without the properties, in a copy of the course whose reference keeps a log."""
        with TemporaryDirectory(prefix="autograder-") as scratch:
            course, name = Path(scratch), self._assignment.name
            log = course / "calls"
            log.touch()
            files = dict(self.reference.files)
            files["recorded.py"] = files["solution.py"]
            work = _disguise(Job(files), "recorded", questions, "recording", str(log))
            folder = shutil.copytree(self._assignment.folder, course / "assignments" / name)
            (reference := course / "reference" / name).mkdir(parents=True)
            for file, content in {**work.files, "solution.py": work.files["answers.py"]}.items():
                (reference / file).write_bytes(content)
            if not (folder / PUBLIC_TESTS).exists():
                return set()
            done = subprocess.run(
                [sys.executable, "-m", "pytest", "-q", "--tb=short", "-m", "not hypothesis", PUBLIC_TESTS],
                cwd=folder,
                env={**os.environ, **STEADY_ENVIRONMENT, "PYTEST_ADDOPTS": ""},
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
            if done.returncode not in (0, 5):  # 5: there are only properties
                raise AssignmentError(f"{PUBLIC_TESTS} fails under plain pytest:\n{done.stdout}{done.stderr}")
            return set(log.read_text(encoding="utf-8").split())


def _quick(work: Job) -> Job:
    return replace(work, diagnose=False, shrink=False)


def _disguise(work: Job, module: str, questions: tuple[str, ...], wrapper: str, argument: object) -> Job:
    lines = [f"import disguises, {module} as _real", f"from {module} import *", f"_argument = {argument!r}"]
    lines += [f"{name} = disguises.{wrapper}(_real.{name}, _argument)" for name in questions]
    files = {
        **work.files,
        "disguises.py": Path(wrappers.__file__).read_bytes(),
        "disguised.py": "\n".join(lines).encode(),
        "answers.py": b"from disguised import *\n",
    }
    return replace(work, files=files, entry="answers.py")
