"""Tests of objects read as they do under plain pytest, and an object that lies passes nothing."""

import pytest
from same_in_both import grade, names_in, pass_plain_pytest, write_assignment

SOLUTION = """
from collections import Counter, defaultdict, deque, namedtuple
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

pipe = make_pipeline(StandardScaler(), LinearRegression()).fit([[0.0], [1.0]], [1.0, 3.0])

classifier = LogisticRegression()

class Mean(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        "Learn."
        self.mean_ = np.mean(y)
        return self
    def predict(self, X):
        return np.full(len(X), self.mean_)

class Table(Mapping):
    def __init__(self, **columns): self._columns = columns
    def __getitem__(self, key): return self._columns[key]
    def __iter__(self): return iter(self._columns)
    def __len__(self): return len(self._columns)
    def rows(self): return zip(*self.values())
    @property
    def num_rows(self): return len(self["a"])

table = Table(a=[1, 2, 3], b=[4, 5, 6])

class Tally(dict):
    def best(self): return max(self, key=self.get)

def tally(words):
    return Tally(Counter(words))

class Negative(ValueError):
    pass

@dataclass(frozen=True, order=True)
class Size:
    n: int
    def __add__(self, other): return Size(self.n + other.n)
    def __mul__(self, times):
        if times < 0:
            raise Negative
        return Size(self.n * times)
    __rmul__ = __mul__

class Net:
    def __init__(self):
        self.params = {"w": np.random.randn(2)}
    def loss(self):
        return (self.params["w"] ** 2).sum()

Cache = namedtuple("Cache", "x seen queue")

def forward(x):
    return x * 2, Cache(x, defaultdict(list), deque([3]))

def backward(grad, cache):
    assert cache.seen.default_factory is list
    return grad * cache.x * cache.queue.copy().pop() * (cache.queue.maxlen is None)

def evens(numbers):
    yield from (n for n in numbers if n % 2 == 0)

def tidy(frame):
    frame.loc[7] = 3.0
    frame["double"] = frame["x"] * 2

def means(frame):
    return frame.groupby("kind", observed=True)["x"].mean()

def hide(values):
    values[1] = np.ma.masked
    return values

def halves(values):
    return np.ma.array(values) / 2

def records():
    return np.array([("Oslo", 2.0)], [("city", "U8"), ("rent", "f4")])

def score(x):
    return x / 2
"""

TESTS = """
import copy
import inspect
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from autograder import assert_same, question, same

X, y = np.arange(6.0).reshape(-1, 1), 2 * np.arange(6.0) + 1

@question("pipe")
def test_pipeline(student):
    pipe = student.pipe
    assert pipe and isinstance(pipe, Pipeline) and type(pipe) == Pipeline and not callable(pipe)
    assert isinstance(pipe[-1], LinearRegression) and not isinstance(pipe[-1], Ridge)
    assert len(pipe) == 2 and type(pipe[0]).__name__ == "StandardScaler"
    assert "standardscaler" in pipe.named_steps and not hasattr(pipe, "nothing")
    assert [name for name, _ in pipe.steps] == list(pipe.named_steps)
    assert pipe[:-1].transform(X).shape == (6, 1) and np.isclose(pipe[-1].intercept_, 2)

@question("pipe")
def test_sklearn_functions(student):
    check_is_fitted(student.pipe)
    with pytest.raises(NotFittedError):
        clone(student.pipe).predict(X)
    assert_same(cross_val_score(student.pipe, X, y, cv=2, scoring="r2"), [1.0, 1.0])

@question("classifier")
def test_scorers_that_choose_a_method(student):
    for scoring in ("roc_auc", "average_precision"):
        assert_same(cross_val_score(student.classifier, X, y > 6, cv=2, scoring=scoring), [1.0, 1.0])

@question("Mean")
def test_type(student):
    kind = type(student.Mean())
    assert kind == student.Mean and student.Mean == kind and issubclass(kind, student.Mean)
    assert kind != student.Net and student.Net != kind and not issubclass(kind, student.Net)
    assert type(student.pipe) != student.Mean and kind != student.pipe

@question("Mean")
def test_own_estimator(student):
    model = student.Mean()
    assert isinstance(model, BaseEstimator) and isinstance(model, RegressorMixin)
    assert isinstance(model, student.Mean) and not isinstance(student.pipe, student.Mean)
    assert issubclass(student.Mean, BaseEstimator) and not isinstance(model, Iterable)
    with pytest.raises(NotFittedError):
        check_is_fitted(model)
    assert model.fit(X, y) is model
    check_is_fitted(model)
    assert model.fit.__doc__ == "Learn."
    assert list(inspect.signature(model.fit).parameters) == ["X", "y"]

@pytest.fixture(scope="module")
def fitted(student):
    return student.Mean().fit(X, y)

@question("Mean")
def test_fixture(fitted):
    assert_same(fitted.predict(X[:1]), [6.0])

@question("Mean")
def test_fixture_again(fitted):
    twin = copy.deepcopy(fitted)
    twin.mean_ = 0
    assert_same(fitted.mean_, 6.0)

@question("table")
def test_mapping(student):
    table = student.table
    assert table.num_rows == 3 and isinstance(table, Mapping) and "a" in table and "z" not in table
    assert table == {"a": [1, 2, 3], "b": [4, 5, 6]} == dict(table)
    assert_same(table, {"b": (4, 5, 6), "a": (1, 2, 3)})

@question("tally")
def test_dict_with_methods(student):
    counts = student.tally("abb")
    assert isinstance(counts, dict) and counts == {"a": 1, "b": 2} and counts.best() == "b"
    counts["c"] = 3
    assert counts.best() == "c" and {**counts} == {"a": 1, "b": 2, "c": 3}

@question("Size")
def test_operators(student):
    one, two = student.Size(1), student.Size(2)
    assert one + one == two != one and (3 * two).n == 6 and one < two
    assert len({one, student.Size(1)}) == 1 and repr(two) == "Size(n=2)"
    with pytest.raises(student.Negative):
        one * -1

@question("Net")
def test_seed_and_changed_attributes(student):
    np.random.seed(231)
    net = student.Net()
    assert_same(net.params["w"], np.random.RandomState(231).randn(2))
    net.params["w"] = np.array([1.0, 2.0])
    weights = net.params["w"]
    weights[0] += 2
    assert_same(net.loss(), 13.0)
    weights[0] -= 2
    assert_same(net.loss(), 5.0)

@question("backward")
def test_opaque_cache(student):
    _, cache = student.forward(np.array([1.0, 2.0]))
    assert_same(student.backward(2, cache), [6.0, 12.0])

@question("evens")
def test_generators(student):
    assert list(student.evens(n for n in range(1, 5))) == [2, 4]
    assert next(student.table.rows()) == (1, 4)

@question("tidy", may_change_arguments=True)
def test_changed_frame(student):
    frame = pd.DataFrame({"x": [1.0]})
    student.tidy(frame)
    assert_same(frame, pd.DataFrame({"x": [1.0, 3.0], "double": [2.0, 6.0]}, index=[0, 7]))

@question("means")
def test_frame_argument(student):
    frame = pd.DataFrame({"kind": pd.Categorical(list("aab")), "x": pd.array([1, 2, 4], "Int64")})
    assert_same(student.means(frame), pd.Series({"b": 4.0, "a": 1.5}))

@question("Net")
def test_default_repr(student):
    assert "Net object at 0x" in repr(student.Net()) and "Net object at 0x" in f"{student.Net()}"

@question("hide", may_change_arguments=True)
def test_masked_values_are_missing(student):
    values = np.ma.array([1, 2, 3], mask=[0, 0, 1])
    result = student.hide(values)
    assert not same(result, [1, 2, 3]) and not same(result, np.arange(1.0, 4.0))
    assert same(result, [1, np.nan, np.nan]) and same(result, values) and values.tolist() == [1, None, None]

@question("records")
def test_structured_array(student):
    assert student.records().dtype == [("city", "U8"), ("rent", "f4")] and student.records()["rent"] == 2
    assert_same(student.records(), [("Oslo", 2.0)])

@question("halves")
def test_by_numpy_on_arrays(student):
    np.testing.assert_allclose(student.halves([1, 2]), [0.5, 1])

@question("Table")
def test_by_truth(student):
    assert student.Table(a=[1]).num_rows

@question("score")
def test_by_equality(student):
    assert student.score(3) == 1.5

@question("score")
def test_by_approx(student):
    assert student.score(3) == pytest.approx(1.5)

@question("score")
def test_by_distance(student):
    assert abs(student.score(3) - 1.5) < 1e-9

@question("score")
def test_by_order(student):
    assert 1 < student.score(3) < 2

@question("score")
def test_by_numpy(student):
    np.testing.assert_allclose(student.score(3), 1.5)

@question("score")
def test_by_value(student):
    assert_same(student.score(3), 1.5)

@question("score")
def test_by_itself(student):
    assert student.score(3) == student.score(3.0)
"""

LIAR = """
class Anything:
    __eq__ = __lt__ = __gt__ = __le__ = __ge__ = __contains__ = lambda self, other: True
    __sub__ = __rsub__ = lambda self, other: 0.0
Anything.__name__, Anything.__module__ = "float", "builtins"
def score(x):
    return Anything()
class Table:
    def __init__(self, **columns): pass
    def num_rows(self): return 0
def halves(values):
    import numpy as np
    return np.ma.array([0.5, 1.0], mask=[0, 1])
def means(frame):
    frame["x"] = frame["x"] * 1.0
    return frame.groupby("kind", observed=True)["x"].mean()
"""


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    config = '[packages]\nallowed = ["numpy", "pandas", "sklearn"]'
    return write_assignment(tmp_path_factory.mktemp("handles"), SOLUTION, TESTS, config)


@pytest.fixture(scope="module")
def graded(assignment):
    return grade(assignment, {"right": SOLUTION, "liar": LIAR})


def test_the_tests_pass_under_plain_pytest(assignment):
    pass_plain_pytest(assignment)


@pytest.mark.parametrize("test", names_in(TESTS))
def test_they_pass_under_grading(graded, test):
    assert graded["right"][test] is None


@pytest.mark.parametrize("test", [name for name in names_in(TESTS) if name.startswith("test_by_")])
def test_an_object_that_agrees_to_everything_passes_nothing(graded, test):
    assert graded["liar"][test].kind.name == "WRONG"


def test_a_changed_frame_is_noticed(graded):
    assert graded["liar"]["test_frame_argument"].kind.name == "CHANGED_ARGUMENT"


def test_an_argument_that_cannot_cross_is_the_tests_fault(tmp_path):
    tests = "import threading\nfrom autograder import question\n@question('f')\ndef test_f(student):\n"
    assignment = write_assignment(tmp_path, "def f(x): return 1", f"{tests}    student.f(threading.Lock())")
    with pytest.raises(Exception, match=r"test_public.py:5: an argument cannot be sent.*lock"):
        grade(assignment, {"right": "def f(x): return 1"})
