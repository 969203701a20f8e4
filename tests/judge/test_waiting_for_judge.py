"""Time in which student code waits for the judge is not the student's sleep."""

from tiny_course import grade_all, scores, write_course

CONFIG = "title = 'Tiny'\n[limits]\nwall_seconds = 0.5\n"
SOLUTION = "def total(f):\n    return sum(f() for _ in range(25))\n"
PUBLIC = """
import time
from autograder import question

def slow_one():
    time.sleep(0.06)
    return 1

@question("total")
def test_total(student):
    assert student.total(slow_one) == 25
"""


def test_a_slow_callback_costs_nothing_and_sleeping_between_callbacks_does(tmp_path):
    sleeper = "import time\n" + SOLUTION.replace("f() for", "time.sleep(0.4) or f() for")
    course = write_course(tmp_path, config=CONFIG, solution=SOLUTION, public=PUBLIC, hidden="")
    results = grade_all(course, {"right": SOLUTION, "sleeper": sleeper})
    assert [scores(results[name])["total"] for name in ("right", "sleeper")] == [1, 0]
