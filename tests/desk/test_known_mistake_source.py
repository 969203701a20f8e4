"""An answer that is taken out of a notebook brings what it needs to run in the reference's."""

from support import notebook

from autograder.authoring.known_mistake import answer_source
from autograder.course.outline import QuestionOutline


def test_a_variable_comes_with_the_imports_and_functions_of_earlier_cells():
    cells = [
        "import os\nfrom statistics import median\nvalues = [1, 2]",
        "def middle(xs):\n    return median(xs)",
        'check("first")',
        "centre = middle(values)",
        'check("centre")',
    ]
    question = QuestionOutline("centre", ("centre",), ("centre",))
    source = answer_source({"hw.ipynb": notebook(*cells)}, "hw.ipynb", question)
    variables = {"values": [1, 5, 6]}
    exec(source, variables)
    assert variables["centre"] == 5
    assert "os" not in variables
