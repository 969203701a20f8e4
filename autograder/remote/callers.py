"""Tells the code of an assignment's tests from the code of libraries, on the judge's stack."""

import sys
from pathlib import PurePath
from types import FrameType


def is_test_code(frame: FrameType) -> bool:
    return PurePath(frame.f_code.co_filename).name.startswith(("test_", "conftest."))


def line_in_test() -> str:
    """The file and line of the test that is running."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and not is_test_code(frame):
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}" if frame else "a test"
