"""An assignment whose answers are all in modules, one of them in a package, with a given file."""

from support import write_files
from tiny_course import MEAN, TOTAL

USES_TOTAL = "from sums import total\ndef mean(xs):\n    return total(xs) / len(xs)\n"
WRONG_TOTAL = "def total(xs):\n    return 1 + sum(xs)\n"
BLANK_TOTAL = "def total(xs):\n    raise NotImplementedError\n"
TOOLS = "ZERO = 0\ndef add(xs):\n    return ZERO + sum(xs)\n"
WORK = {"sums.py": TOTAL, "stats/centre.py": USES_TOTAL}
BOTH = {"sums.total": 1, "stats.centre.mean": 1}

TESTS = """
from autograder import assert_same, question

@question("sums.total", points=1)
def test_total(student):
    assert_same(student.sums.total([3, 1, 2]), 6)

@question("stats.centre.mean", points=1)
def test_mean(student):
    assert_same(student.stats.centre.mean([3, 1, 8]), 4.0)
"""


def write_module_course(folder, config=""):
    settings = 'title = "Tiny"\nfollow_through = false\npackages.forbidden = ["math.fsum"]\n'
    files = {
        "assignments/tiny/assignment.toml": f'{settings}waive.lookup_table = "All is public."\n{config}',
        "assignments/tiny/handout.md": "Fill in the modules.",
        "assignments/tiny/given/tools.py": TOOLS,
        "assignments/tiny/test_public.py": TESTS,
        "reference/tiny/sums.py": TOTAL,
        "reference/tiny/stats/__init__.py": "",
        "reference/tiny/stats/centre.py": MEAN,
    }
    return write_files(folder, files) / "assignments/tiny"


def inside(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}
