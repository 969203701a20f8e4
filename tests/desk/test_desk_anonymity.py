"""With names hidden, a student's own signature is hidden too, and their answer is left whole."""

import pytest

from autograder.desk.anonymity import without_signature
from autograder.intake.found import Student

STUDENT = Student("lee_7", "Max Lee", ("7", "ml2041", "max@example.edu"))


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("By LEE, Max (ml2041, max@example.edu)", "By [hidden] ([hidden], [hidden])"),
        ("**Name:** Maxie\nIt overfits.", "**Name:** [hidden]\nIt overfits."),
        ('NAME = "Maxie"', 'NAME = "[hidden]"'),
        ("Max pooling over 7 gives max(x).\nname: str", "Max pooling over 7 gives max(x).\nname: str"),
    ],
)
def test_only_the_signature_goes(written, shown):
    assert without_signature(written, STUDENT) == shown
