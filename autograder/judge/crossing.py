"""Says why a line of a test passes under plain pytest and fails when the reference is graded."""

import linecache
import re

from autograder.results import Failure, Kind

_NUMBERS = "A NumPy number from the student arrives as Python's own. Use as_number, as_array or assert_same."
_GENERATORS = "A generator or a deque from the student arrives as a list. Test its items, not its type."
_CHANGED = "To allow that, pass may_change_arguments=True to @question."
_NO_GRADIENT = (
    "A function or module that the reference or the tests define stays in the judge, so no gradient flows "
    "through it and the student's code cannot train it. Pass one made only of torch.nn's own layers, or the "
    "student's own module after load_state_dict(expected.state_dict())."
)

# The first pattern that the error holds, or else the line, gives the reason.
_ERROR_REASONS = {
    r"'(int|float|bool|str)' object (has no attribute|is not subscriptable)": _NUMBERS,
    r"'ndarray' object has no attribute '(mask|filled|compressed|count)'": (
        "A masked array from the student arrives as a plain one, with NaN for what is masked. Use np.isnan."
    ),
}
_LINE_REASONS = {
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
    reason = (
        _first_reason(_ERROR_REASONS, failure.message if "Error: " in failure.message else "")
        or _first_reason(_LINE_REASONS, code)
        or (_NO_GRADIENT if _needs_gradient(file, failure) else _OTHERWISE)
    )
    return f"`{line}` passes under plain pytest. {reason}" if line else reason


def _first_reason(reasons: dict[str, str], text: str) -> str:
    return next((reason for pattern, reason in reasons.items() if re.search(pattern, text)), "")


def _needs_gradient(file: str, failure: Failure) -> bool:
    """Whether the student's code seems to have wanted a gradient through something of the judge's."""
    if failure.kind is Kind.RAISED and re.search("used in the graph|not require grad", failure.message):
        return True
    # Training a module raises nothing: its weights just stay as they were. So look for one in the call.
    tests = "".join(linecache.getlines(file))
    own = re.findall(r"(?:\breference\.|\bclass )([A-Z]\w*)", tests) if "torch" in tests else []
    return not set(own).isdisjoint(re.findall(r"(?:[(\[]|[,:] |\w=)(\w+)\(", failure.call))
