"""Downloads, repeats, corrections, marks, test fixes and kills, in any order, against a simple model."""

import shutil
import tempfile
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from scripted import ScriptedGrader, decide, run
from support import read_grades, write_files

from autograder.course.policy import Policy
from autograder.errors import InputError
from autograder.grading.present import present_gradebook

STUDENTS = ["ann", "bob"]
DAYS = [3, 5, 6, 8]  # of March; the work is due on the 5th
students = st.sampled_from(STUDENTS)
answers = st.sampled_from(["right right", "right 0", "squares right", "squares 0", "0 0"])


class Killed(BaseException):
    pass


class Model:
    """What each student handed in on which day, and what staff did, with no thought of downloads."""

    def __init__(self, policy):
        self.policy, self.fixed = policy, False
        self.days = {student: {} for student in STUDENTS}  # the text of each attempt, as corrected
        self.marks = {}  # the points for `double`, and what they were given to
        self.added = []

    def tested(self, text):
        double, total, _ = text.split()
        return {"right": 3, "squares": 3 if self.fixed else 1}.get(double, 0), 2 * (total == "right")

    def points(self, student, day):
        double, total = self.tested(self.days[student][day])
        double = self.marks[student][0] if student in self.marks else double
        return max(0, double + total - Fraction(max(0, day - 5), 2))

    def counted(self, student):
        days = sorted(self.days[student])[: self.policy.attempts]
        return max(days, key=lambda day: (self.policy.count == "best" and self.points(student, day), day))

    def answer(self, student):
        text = self.days[student][self.counted(student)]
        return text, self.tested(text)[0]

    def expected(self):
        return {
            student: (
                max(
                    0,
                    self.points(student, self.counted(student))
                    + sum(n for s, n in self.added if s == student),
                ),
                student in self.marks and self.marks[student][1] != self.answer(student),
            )
            for student in STUDENTS
            if self.days[student]
        }


class Term(RuleBasedStateMachine):
    @initialize(
        work=st.fixed_dictionaries({(student, day): answers for student in STUDENTS for day in DAYS}),
        count=st.sampled_from(["last", "best"]),
        limit=st.sampled_from([None, 1, 2]),
        first=st.sampled_from(DAYS),
    )
    def start(self, work, count, limit, first):
        self.folder = Path(tempfile.mkdtemp())
        self.out, self.work, self.corrections = self.folder / "out", work, []
        policy = Policy("2026-03-05", "UTC", late_percent_per_day=10, attempts=limit, count=count)
        self.model = Model(policy)
        self.download({(student, first) for student in STUDENTS}, killed=False)

    def teardown(self):
        if hasattr(self, "folder"):
            shutil.rmtree(self.folder)

    def grade(self, submissions, *, killed=False):
        def die(done):
            raise Killed

        right = ("right", "squares") if self.model.fixed else ("right",)
        options = {"policy": self.model.policy, "fingerprint": str(self.model.fixed)}
        if killed:
            try:
                run(submissions, self.out, grader=ScriptedGrader(die, right), **options)
            except Killed:
                with pytest.raises(InputError, match="has not finished"):
                    present_gradebook(self.out)
        run(submissions, self.out, grader=ScriptedGrader(right=right), **options)

    @rule(
        attempts=st.sets(st.tuples(students, st.sampled_from(DAYS)), min_size=1, max_size=3),
        killed=st.booleans(),
    )
    def download(self, attempts, killed):
        files = {}
        for student, day in attempts:
            text = f"{self.work[student, day]} {student}{day}"
            files[f"hw_{student}_attempt_2026-03-{day:02}-10-00-00_hw.py"] = text
            self.model.days[student].setdefault(day, text)
        self.grade(write_files(Path(tempfile.mkdtemp(dir=self.folder)), files), killed=killed)

    @rule(student=students, answer=answers, killed=st.booleans())
    def correct(self, student, answer, killed):
        text = f"{answer} fix{len(self.corrections)}"
        self.model.days[student][self.model.counted(student)] = text
        folder = write_files(Path(tempfile.mkdtemp(dir=self.folder)), {f"{student}.py": text})
        self.corrections.append(folder / f"{student}.py")
        self.grade(self.corrections[-1], killed=killed)

    @precondition(lambda self: self.corrections)
    @rule(data=st.data())
    def repeat_a_correction(self, data):
        self.grade(self.corrections[data.draw(st.integers(0, len(self.corrections) - 1))])

    @rule(killed=st.booleans())
    def change_a_test(self, killed):
        self.model.fixed = not self.model.fixed
        self.grade(None, killed=killed)

    @rule(student=students, points=st.none() | st.integers(0, 3))
    def mark(self, student, points):
        marks = self.model.marks
        if points is None:
            marks.pop(student, None)
        elif marks.get(student, [None])[0] != points:
            marks[student] = points, self.model.answer(student)
        rows = "".join(f"{key},double,{value}\n" for key, (value, _) in marks.items())
        write_files(self.out, {"marks.csv": f"student,question,points\n{rows}"})
        self.grade(None)

    @rule(student=students, change=st.sampled_from([-2, 1]))
    def add_points(self, student, change):
        self.model.added.append((student, change))
        decide(self.out, "points", student, f"{change:+}", "", "")

    @precondition(lambda self: self.model.added)
    @rule()
    def undo(self):
        self.model.added.pop()
        decide(self.out, "undo", None)

    @invariant()
    def the_files_and_the_export_agree_with_the_model(self):
        rows = read_grades(self.out).items()
        assert {
            key: (Fraction(r["total"]), "stale" in r["notes"]) for key, r in rows
        } == self.model.expected()
        grades = present_gradebook(self.out).grades
        assert {g.student.key: (g.total, bool(g.doubts)) for g in grades} == self.model.expected()


TestTerm = Term.TestCase
TestTerm.settings = settings(
    max_examples=15,
    stateful_step_count=12,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
