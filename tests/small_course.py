"""A two-question assignment that is quick to grade, for tests of what comes after grading."""

from support import write_files

RIGHT = "def double(x):\n    return 2 * x\n\n\ndef negate(x):\n    return -x\n"
SQUARES = RIGHT.replace("2 * x", "x * x")  # earns 4 of 7
LATE_POLICY = '[policy]\ntime_zone = "UTC"\nlate_percent_per_day = 10\n'

TESTS = """
from autograder import assert_same, question

@question("double", points=3)
def test_double(student):
    assert_same(student.double(5), 10)

@question("negate", points=4)
def test_negate(student):
    assert_same(student.negate(5), -5)
"""


def write_assignment(course, name="tiny", settings=""):
    files = {
        f"assignments/{name}/assignment.toml": f'title = "{name.title()}"\n{settings}',
        f"assignments/{name}/handout.md": "Write `double` and `negate`.",
        f"assignments/{name}/test_public.py": TESTS,
        f"reference/{name}/solution.py": RIGHT,
    }
    return write_files(course, files) / "assignments" / name
