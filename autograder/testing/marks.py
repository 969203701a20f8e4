"""The mark that ties a test to a question."""

from fractions import Fraction

import pytest


def question(
    name: str, *, points: float | Fraction = 1, may_change_arguments: bool = False
) -> pytest.MarkDecorator:
    """Count a test towards the question `name`.

        @question("rmse", points=2)
        def test_rmse(student):
            assert_same(student.rmse([0, 0], [3, 3]), 3.0)

    `name` is the function, class or variable that answers it (`"layers.affine"` in a module), or the id in
    one of the master notebook's `check("1a")` cells.
    The docstring's first paragraph is the title that students read; the rest is a hint, shown on failure.
    With `may_change_arguments`, changes to a list, dict, set or array argument are copied back to the test.
    """
    if not isinstance(name, str) or not name or name != name.strip() or not name.isprintable():
        raise ValueError(f"a question's name is text such as 'rmse' or '1a', not {name!r}")
    if isinstance(points, bool) or not isinstance(points, int | float | Fraction) or not 0 <= points < 1e6:
        raise ValueError(f"points must be a number, 0 or more, not {points!r}")
    exact = Fraction(points).limit_denominator(10_000)  # so that seven times 3 / 7 is 3
    return pytest.mark.question(name, points=exact, may_change_arguments=may_change_arguments)
