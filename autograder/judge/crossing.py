"""Says why a line of a test passes under plain pytest and fails when the reference is graded."""

import linecache
import re

from autograder.results import Failure, Kind

_NUMBERS = "A NumPy number from the student arrives as Python's own. Use as_number, as_array or assert_same."
_GENERATORS = "A generator or a deque from the student arrives as a list. Test its items, not its type."
_CHANGED = "To allow that, pass may_change_arguments=True to @question."

# The first pattern that the line or the error holds gives the reason.
_REASONS = {
    r"'(int|float|bool|str)' object (has no attribute|is not subscriptable)": _NUMBERS,
    r"\b(np|numpy)\.(generic|number|integer|floating|bool_?|u?int\d+|float\d+)\b": _NUMBERS,
    r"\bisgenerator|Generator|Iterator|\bdeque\b": _GENERATORS,
    r"\btype\(.*\) is |\bis (not )?type\(|__class__ is ": (
        "The student's objects stay in their own process, so `type(x) is C` is false. Use isinstance."
    ),
    r"\binspect\.(?!signature)|__(code|globals|closure)__": (
        "A student's function stays in its own process, where a test can call it but not read its code."
    ),
    r"\b(capsys|capfd|redirect_stdout|monkeypatch|patch|pytest\.warns|recwarn)\b": (
        "The student's code runs in another process, so a test cannot patch it or capture what it prints."
    ),
    r"\bis (?!(not )?(None|True|False)\b)|\bid\(|shares_memory|\.base\b": (
        "Data is copied between the test and the student's code, so nothing is the same object. Use same()."
    ),
}
_OTHERWISE = "In grading, data is copied and other objects are handles: see docs/values.md."


def crossing_advice(where: str, failure: Failure) -> str:
    """The line at `where`, which is `file:line`, and the likely reason. Empty if a limit is the reason."""
    if failure.kind is Kind.CHANGED_ARGUMENT:
        return _CHANGED
    if failure.kind not in (Kind.WRONG, Kind.RAISED, Kind.NO_ERROR):
        return ""
    file, _, number = where.rpartition(":")
    line = linecache.getline(file, int(number)).strip() if number.isdigit() else ""
    code = re.sub(r"""(["']).*?\1|#.*""", "", line)
    evidence = f"{code}\n{failure.message if 'Error: ' in failure.message else ''}"
    reason = next((text for pattern, text in _REASONS.items() if re.search(pattern, evidence)), _OTHERWISE)
    return f"`{line}` passes under plain pytest. {reason}" if line else reason
