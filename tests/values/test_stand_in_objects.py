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
