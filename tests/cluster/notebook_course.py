"""A course with a master notebook, an answer module, a given helper, data, hidden data and partial credit."""

from support import notebook

LAYERS = "def scale(xs):\n    return [{} * x for x in xs]\n"
SET_UP = """
    import time
    import layers
    from autograder import check
    from reading import read_numbers
"""
# Long enough for the runner to leave frozen forks.
TRAINING = "end = time.process_time() + 0.15\nwhile time.process_time() < end: pass"


def _notebook(mark="", predict="2 * x", first="pass", last="pass"):
    return notebook(
        SET_UP,
        first,
        f"total = sum(layers.scale(read_numbers())){mark}",
        "check('total')",
        f"def predict(x):\n    return {predict}{mark}",
        "check('predict')",
        last,
    )


COURSE = {
    "assignments/ml/assignment.toml": 'title = "Learning"\n[waive]\nlookup_table = "Kept small."',
    "assignments/ml/data/numbers.txt": "1 2 3",
    "assignments/ml/hidden_data/held_out.txt": "1 2 30 40",
    "assignments/ml/given/reading.py": """
        def read_numbers():
            with open("data/numbers.txt") as file:
                return [int(word) for word in file.read().split()]
    """,
    "assignments/ml/test_public.py": """
        from autograder import assert_same, question

        @question("layers.scale", points=1)
        def test_scale(student):
            assert_same(student.layers.scale([1, 5]), [3, 15])

        @question("total", points=2)
        def test_total(student):
            assert student.total == 18

        @question("predict", points=1)
        def test_predict(student):
            assert student.predict(1) == 2
    """,
    "assignments/ml/test_hidden.py": """
        from pathlib import Path
        from autograder import partial_credit, question

        @question("predict", points=4)
        def test_held_out(student):
            xs = [int(word) for word in Path("hidden_data/held_out.txt").read_text().split()]
            partial_credit(sum(student.predict(x) == 2 * x for x in xs) / len(xs), "Accuracy")
    """,
    "reference/ml/layers.py": LAYERS.format(3),
    "reference/ml/solution.ipynb": _notebook("  # SOLUTION"),
}
# Each with its total.
SUBMISSIONS = {
    "reuses": ({"ml.ipynb": _notebook(first=TRAINING, last="total = 0"), "layers.py": LAYERS.format(3)}, 8),
    "meddles": (
        {"ml.ipynb": _notebook(), "layers.py": LAYERS.format(3), "reading.py": "", "data/numbers.txt": "9"},
        8,
    ),
    "slips": ({"ml.ipynb": _notebook(), "layers.py": LAYERS.format(4)}, 7),
    "overfits": ({"ml.ipynb": _notebook(predict="min(2 * x, 9)"), "layers.py": LAYERS.format(3)}, 6),
}
