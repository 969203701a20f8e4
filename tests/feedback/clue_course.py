"""An assignment with one question of each kind that clues treat differently."""

from support import write_files

SOLUTION = '''
def mean(xs):
    """The mean. Raise ValueError if there are no numbers."""
    if not len(xs):
        raise ValueError("empty")
    return sum(xs) / len(xs)


def running(xs):
    """The running totals."""
    return [sum(xs[: end + 1]) for end in range(len(xs))]


def parts(n, k):
    """The sizes of k parts of n, as equal as can be, in any order."""
    return [n // k + (part < n % k) for part in range(k)]


def shuffled(n, seed):
    """The numbers below n, shuffled by the seed."""
    import random

    return random.Random(seed).sample(range(n), n)


def ends(xs):
    """The smallest and the largest."""
    return float(min(xs)), float(max(xs))


class Scaler:
    """Multiplies by a factor."""

    def __init__(self, factor):
        self.factor = factor

    def apply(self, x):
        return x * self.factor


rate = 0.375
"""The learning rate."""

squares = [n * n for n in range(20)]
"""Twenty squares."""

choice = "b"
"""One of a, b and c."""
'''

PUBLIC = '''
import pytest
from autograder import as_choice, assert_same, question

@question("mean")
def test_mean(student):
    """Averages four numbers.

    Return a number, not True or False.
    """
    assert_same(student.mean([3, 1, 8, 15]), 6.75)

@question("mean")
def test_mean_of_nothing(student):
    """No numbers raise ValueError."""
    with pytest.raises(ValueError):
        student.mean([])

@question("running")
def test_running(student):
    """Two hundred numbers."""
    assert_same(student.running(list(range(1000, 1200))), [(n + 1) * (2000 + n) // 2 for n in range(200)])

@question("running")
@pytest.mark.parametrize("x", [1, 2, 3])
def test_running_of_one(student, x):
    assert_same(student.running([x]), [x])

@question("parts")
def test_parts(student):
    assert student.parts(4, 2) is not None

@question("shuffled")
def test_one_seed(student):
    assert_same(student.shuffled(9, 1), student.shuffled(9, 1))

@question("shuffled")
def test_one_seed_tidied(student):
    assert tuple(student.shuffled(9, 2)) == tuple(student.shuffled(9, 2))

@question("choice", points=0)
def test_form(student):
    as_choice(student.choice, "abc")
'''

HIDDEN = """
import random
import pytest
from autograder import as_choice, assert_same, question

rng = random.Random(0)
LISTS = [
    [rng.randint(low, 40) for _ in range(length)] for low in (1, -40) for length in range(1, 9) for _ in "ab"
]
LISTS += [[4242, 1717, 3], [0, 0]]
each_list = pytest.mark.parametrize("xs", LISTS)

@question("mean")
@each_list
def test_mean(student, xs):
    assert_same(student.mean(xs), sum(xs) / len(xs))

@question("running")
@each_list
def test_running(student, reference, xs):
    assert_same(student.running(xs), reference.running(xs))

@question("parts")
@pytest.mark.parametrize("k", [2, 3, 4])
@pytest.mark.parametrize("n", range(4, 16))
def test_parts(student, n, k):
    sizes = student.parts(n, k)
    assert len(sizes) == k and sum(sizes) == n and max(sizes) - min(sizes) <= 1

@question("shuffled")
def test_seeds_differ(student):
    assert len({tuple(student.shuffled(20, seed)) for seed in range(6)}) == 6

@question("ends")
@each_list
def test_ends(student, xs):
    assert_same(student.ends(xs), (min(xs), max(xs)))

@question("Scaler")
@pytest.mark.parametrize("x", [1.5, 2.25, -7.0])
def test_scaler(student, x):
    assert_same(student.Scaler(3).apply(x), 3 * x)

@question("rate")
def test_rate(student):
    assert_same(student.rate, 0.375)

@question("squares")
def test_squares(student):
    assert_same(student.squares, [n * n for n in range(20)])

@question("choice")
def test_choice(student):
    assert_same(as_choice(student.choice, "abc"), "b")
"""

PERCENTAGE = '''"""You give a percentage.

Leave the factor of 100 out.
"""

def mean(xs):
    if not len(xs):
        raise ValueError("empty")
    return 100 * sum(xs) / len(xs)
'''


def write_course(folder, config=""):
    files = {
        "assignments/clues/assignment.toml": f'title = "Clues"\n{config}',
        "assignments/clues/handout.md": "# Clues",
        "assignments/clues/test_public.py": PUBLIC,
        "assignments/clues/test_hidden.py": HIDDEN,
        "reference/clues/solution.py": SOLUTION,
        "reference/clues/mistakes/percentage.py": PERCENTAGE,
        "reference/clues/mistakes/empty.py": '"""You stop.\n\nGo on."""\ndef running(xs): return []\n',
        "reference/clues/mistakes/choice/first.py": '"""You chose a.\n\nIt is b."""\nchoice = "a"\n',
    }
    return write_files(folder, files) / "assignments/clues"


def mean(expression, empty="raise ValueError"):
    return f"def mean(xs):\n    if not xs:\n        {empty}\n    return {expression}\n"
