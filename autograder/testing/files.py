"""Reads a file that the student's code wrote."""

from io import BytesIO
from typing import Any

from autograder.testing.values import Mismatch
from autograder.wire.messages import OUTPUTS


def written_file(student: Any, name: str) -> BytesIO:
    """A copy of a file in the student's working folder, open for reading. If it is absent, the test fails.

        predictions = pd.read_csv(written_file(student, "predictions.csv"))

    The student chose its bytes, so never unpickle it: no `pickle`, `joblib` or `torch.load`.
    """
    __tracebackhide__ = True
    content = getattr(student, OUTPUTS).file(name)
    if type(content) is not bytes:
        raise Mismatch(None, wanted=f"a file named {name}", message=f"Your code did not write {name}.")
    return BytesIO(content)
