"""One released assignment with every kind of answer: a function, a class and a variable."""

import shutil

import pytest
from support import autograder, write_files

SAMPLER = {
    "assignments/sampler/assignment.toml": """
        title = "A <sampler>"  # staff only: reuse in the exam
        hints_need_reveal = true

        [policy]
        attempts = 3
    """,
    "assignments/sampler/handout.md": r"""
        # A sampler

        The spread is $\max_i x_i - \min_i x_i$, and costs $5 or $6. <!-- staff only: too easy -->

        $$\begin{aligned} \bar x &= \frac{1}{n} \sum_i x_i \\ a &< b \end{aligned}$$

        | x | y |
        |---|---|
        | 1 | 2 |

        ![A box](box.svg)
    """,
    "assignments/sampler/box.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"/>',
    "assignments/sampler/answer_plot.svg": "<svg/>",
    "assignments/sampler/data/values.txt": "3 9 4",
    "assignments/sampler/test_public.py": '''
        from hypothesis import given, settings, strategies as st

        from autograder import as_number, assert_same, question


        @question("spread", points=1)
        def test_spread_of_three(student):
            """The spread of 3, 9 and 4 is 6."""
            assert_same(student.spread([3, 9, 4]), 6)


        @question("spread", points=2)
        @settings(max_examples=20)
        @given(st.integers(-9, 9), st.integers(1, 9))
        def test_spread_of_two(student, low, gap):
            """Two values spread by their gap.

            Order does not matter.
            """
            assert_same(student.spread([low + gap, low]), gap)


        @question("Mean", points=1)
        def test_mean_of_two(student):
            """Predicts the mean."""
            model = student.Mean()
            model.fit([1, 2])
            assert_same(model.predict(2), [1.5, 1.5])


        @question("kind", points=0)
        def test_kind_is_an_option(student):
            """The answer is one of the options."""
            assert student.kind in ("regression", "classification")
    ''',
    "assignments/sampler/test_hidden.py": '''
        from hypothesis import given, settings, strategies as st

        from autograder import assert_same, question

        numbers = st.lists(st.integers(-50, 50), min_size=1, max_size=6)


        @question("spread", points=4)
        @settings(max_examples=20)
        @given(numbers)
        def test_any_spread(student, reference, values):
            """Any values."""
            assert_same(student.spread(values), reference.spread(values))


        @question("Mean", points=4.5)
        @settings(max_examples=20)
        @given(numbers)
        def test_any_mean(student, values):
            """Any values."""
            model = student.Mean()
            model.fit(values)
            assert_same(model.predict(3), [sum(values) / len(values)] * 3)


        @question("kind", points=2)
        def test_kind(student, reference):
            """The right option."""
            assert_same(student.kind, reference.kind)


        @question("sure", points=0)
        def test_sure(student):
            """Asked, and not scored."""
            assert_same(student.sure, 0)
    ''',
    "reference/sampler/solution.py": '''
        """Staff only."""

        from collections.abc import Sequence
        from statistics import fmean

        import numpy as np

        Values = Sequence[float]


        def load():  # given
            return [int(word) for word in open("data/values.txt").read().split()]


        def _ends(values):
            ordered = sorted(float(value) for value in values)
            return ordered[0], ordered[-1]


        def spread(values: Values) -> float:  # staff only: sort first
            """Return the largest value less the smallest."""
            low, high = _ends(values)
            return high - low


        class Mean:
            """Predicts the mean of its training values."""

            def fit(self, y):
                """Remember what you need."""
                self._level = self._average(y)

            def predict(self, n):
                return np.full(n, self._level)

            def _average(self, y):
                return fmean(y)


        kind = "regression"
        """Is predicting a price "regression" or "classification"?"""

        sure = 0
    ''',
    "reference/sampler/mistakes/ends.py": '''
        """You take the first and last values.

        They need not be in order.
        """


        def spread(values):
            return values[-1] - values[0]
    ''',
}


@pytest.fixture(scope="session")
def sampler(tmp_path_factory):
    course = write_files(tmp_path_factory.mktemp("sampler"), SAMPLER)
    autograder("release", "assignments/sampler", "--out", "out", "--strict", cwd=course)
    return course


@pytest.fixture
def download(sampler, tmp_path):
    """The zip, unpacked and renamed as a student might."""
    shutil.unpack_archive(sampler / "out/sampler.zip", tmp_path)
    return (tmp_path / "sampler").rename(tmp_path / "homework 1")
