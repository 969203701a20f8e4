"""A stand-in acts as the earlier answer would: on its arguments, and through its attributes."""

from same_in_both import grade, write_assignment

SOLUTION = """
import numpy as np

def step(params):
    params["w"] -= 1

class Layer:
    def __init__(self):
        self.scale = 2
    def forward(self, x):
        return self.scale * x

def train():
    weights, layer = np.array([5.0]), Layer()
    step({"w": weights})
    layer.scale += 1
    return layer.forward(weights)
"""
TESTS = """
import numpy as np
from autograder import assert_same, question

@question("step", may_change_arguments=True)
def test_step(student):
    params = {"w": np.ones(1)}
    student.step(params)
    assert_same(params["w"], [0.0])

@question("Layer")
def test_layer(student):
    assert_same(student.Layer().forward(2), 4)

@question("train")
def test_train(student):
    assert_same(student.train(), [12.0])
"""


def test_two_slips_cost_their_own_questions_alone(tmp_path):
    slips = SOLUTION.replace("-= 1", "+= 1").replace("scale * x", "scale - x")
    failures = grade(write_assignment(tmp_path, SOLUTION, TESTS), {"slips": slips})["slips"]
    assert [name for name, failure in failures.items() if failure] == ["test_step", "test_layer"]


FAMILY = """
from abc import ABC, abstractmethod
import numpy as np

def norm(weights, power=2):
    return float((weights ** power).sum())

class Model(ABC):
    START = 1.0
    def __init__(self, size):
        super().__init__()
        self.params = {"w": np.full(size, self.START)}
    @abstractmethod
    def gradient(self): ...
    @property
    def total(self):
        return self.params["w"].sum()
    def step(self):
        self.params["w"] -= self.gradient()

class Decay(Model):
    def __init__(self, size, rate):
        Model.__init__(self, size)
        self.rate = rate
    def gradient(self):
        return self.rate * self.params["w"]

def penalty():
    return norm(np.array([1.0, 2.0]), power=3)
"""
FAMILY_TESTS = """
import numpy as np
from autograder import assert_same, question

@question("norm")
def test_norm(student):
    assert_same(student.norm(np.ones(2)), 2.0)

@question("Model")
def test_model(student):
    assert student.Model.START == 1

@question("Decay")
def test_decay(student):
    model = student.Decay(2, 0.25)
    model.step()
    assert_same(model.total, 1.5)
    assert isinstance(model, student.Model)

@question("penalty")
def test_penalty(student):
    assert_same(student.penalty(), 9.0)
"""
WRONG_START = FAMILY.replace("START = 1.0", "START = 0.0")
OWN_STYLE = """
def norm(w, p=2):
    return np.sum(np.array(w) ** p) / 2
def penalty():
    return norm(w=[1, 2], p=3)
"""


def test_a_subclass_and_a_callers_own_style_work_with_a_stand_in(tmp_path):
    submissions = {
        "base": WRONG_START,
        "both": WRONG_START.replace("self.rate * ", ""),
        "keywords and lists": FAMILY + OWN_STYLE,
    }
    results = grade(write_assignment(tmp_path, FAMILY, FAMILY_TESTS), submissions)
    assert {name: [test for test in one if one[test]] for name, one in results.items()} == {
        "base": ["test_model"],
        "both": ["test_model", "test_decay"],
        "keywords and lists": ["test_norm"],
    }


TWICE = """
import time

def twice(f, x):
    return f(f(x))

def plus_two(x):
    return twice(lambda y: time.sleep(0.2) or y + 1, x)
"""
TWICE_TESTS = """
from autograder import question

@question("twice")
def test_twice(student):
    assert student.twice(lambda x: 2 * x, 1) == 4

@question("plus_two")
def test_plus_two(student):
    assert student.plus_two(1) == 3
"""


def test_a_stand_in_can_wait_for_a_slow_function_of_the_students(tmp_path):
    slip = TWICE.replace("f(f(x))", "f(x)")
    failures = grade(write_assignment(tmp_path, TWICE, TWICE_TESTS), {"slip": slip})["slip"]
    assert [name for name, failure in failures.items() if failure] == ["test_twice"]
