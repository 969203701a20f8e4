"""Tests of an `nn.Module` read as they do under plain pytest. They run where PyTorch is installed."""

from importlib.util import find_spec

import pytest
from same_in_both import grade, names_in, pass_plain_pytest, write_assignment

from autograder.course import load_assignment
from autograder.errors import AssignmentError
from autograder.judge.grader import AssignmentGrader
from autograder.sandbox.process import Confinement, Mode
from autograder.workers.grader import Job

pytestmark = pytest.mark.skipif(not find_spec("torch"), reason="PyTorch is not installed")

SOLUTION = """
import torch
from torch import nn

class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(3, 4), nn.Tanh(), nn.Linear(4, 1))
    def forward(self, x):
        return self.layers(x)

net = Net()

class Line:
    def __init__(self):
        self.w = nn.Parameter(torch.ones(3))
        self.params = [self.w]
        self.b = torch.zeros(1, requires_grad=True)
    def __call__(self, x):
        return x @ self.w + self.b
    def shift(self):
        self.w.data += 1
        self.b.data += 1

def square(x):
    return x * x

def step(params, rate):
    with torch.no_grad():
        for param in params:
            param -= rate * param.grad

def train(model, optimiser, loss, batches):
    for x, y in batches:
        optimiser.zero_grad()
        loss(model(x), y).backward()
        optimiser.step()
"""

TESTS = """
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset
from autograder import assert_same, question

X, y = torch.ones(5, 3), torch.full((5, 1), 3.0)

@question("Net")
def test_structure(student):
    net = student.Net()
    assert isinstance(net, nn.Module) and isinstance(student.net, nn.Module)
    assert issubclass(student.Net, nn.Module) and isinstance(net.layers[1], nn.Tanh)
    assert net(X).shape == (5, 1) and net(X).requires_grad and next(net.parameters()).dtype == torch.float32
    assert sum(p.numel() for p in net.parameters()) == 21
    assert [type(layer).__name__ for layer in net.layers] == ["Linear", "Tanh", "Linear"]

@question("Net")
def test_weights(student):
    torch.manual_seed(1)
    net = student.Net()
    torch.manual_seed(1)
    assert_same(net.layers[0].weight, nn.Linear(3, 4).weight)
    nn.init.zeros_(net.layers[2].weight)
    net.layers[2].bias.data = torch.tensor([2.0])
    assert_same(net(X[0]), [2.0])
    net.load_state_dict({name: torch.zeros_like(value) for name, value in net.state_dict().items()})
    assert_same(net(X[0]), [0.0])

@question("Net")
def test_backward(student):
    net = student.Net()
    net(X).sum().backward()
    assert_same(net.layers[2].bias.grad, [5.0])

@question("Net")
def test_training_in_the_test(student):
    net = student.Net()
    optimiser = torch.optim.SGD(net.parameters(), lr=0.1)
    for _ in range(40):
        optimiser.zero_grad()
        nn.functional.mse_loss(net(X), y).backward()
        optimiser.step()
    assert_same(net(X), y, abs=0.01)

def trained(net):
    optimiser = torch.optim.SGD(net.parameters(), lr=0.1, momentum=0.5)
    for parameter in net.parameters():
        nn.init.constant_(parameter, 0.1)
    for _ in range(4):
        loss = nn.functional.mse_loss(net(X), y) + sum(p.square().sum() for p in net.parameters())
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(net.parameters(), 1.0)
        optimiser.step()
    return list(net.parameters())

@question("Net")
def test_clipping_a_penalty_and_a_late_zero_grad(student):
    twin = nn.Sequential(nn.Linear(3, 4), nn.Tanh(), nn.Linear(4, 1))
    assert_same(trained(student.Net()), trained(twin), abs=1e-6)

@question("Net")
def test_weights_loaded_after_the_optimiser_is_made(student):
    net = student.Net()
    optimiser = torch.optim.SGD(net.parameters(), lr=1)
    net.load_state_dict({name: torch.zeros_like(value) for name, value in net.state_dict().items()})
    net(X).sum().backward()
    optimiser.step()
    assert_same(net(X[0]), [-5.0])

@question("Net")
def test_freezing_and_thawing(student):
    net = student.Net()
    net.layers[2].bias.requires_grad_(False)
    net(X).sum().backward()
    assert net.layers[2].bias.grad is None and net.layers[0].bias.grad is not None
    for parameter in net.parameters():
        parameter.requires_grad = False
    assert not net(X).requires_grad
    frozen = student.Net().requires_grad_(False)
    frozen.layers[2].bias.requires_grad_()
    frozen(X).sum().backward()
    assert_same(frozen.layers[2].bias.grad, [5.0])

@question("Line")
def test_freezing_an_old_copy_keeps_the_new_values(student):
    line = student.Line()
    tensors = [*line.params, line.b]
    line.shift()
    for tensor in tensors:
        tensor.requires_grad_(False)
    assert_same(line(X[0]), [7.0])
    assert not line(X).requires_grad

@question("Line")
def test_parameters_in_a_list(student):
    line = student.Line()
    optimiser = torch.optim.SGD(line.params, lr=1)
    for _ in range(2):
        optimiser.zero_grad()
        line(X[0]).sum().backward()
        optimiser.step()
    assert_same([line.w, line.params[0]], [[-1.0] * 3] * 2)

@question("train")
def test_training_by_the_student(student):
    net = student.Net()
    batches = DataLoader(TensorDataset(X.repeat(40, 1), y.repeat(40, 1)), batch_size=5)
    student.train(net, torch.optim.SGD(net.parameters(), lr=0.1), nn.MSELoss(), batches)
    assert_same(net(X), y, abs=0.01)

@question("square")
def test_gradient_check(student):
    x = torch.tensor([1.0, 2.0], dtype=torch.float64, requires_grad=True)
    student.square(x).sum().backward()
    assert_same(x.grad, [2.0, 4.0])
    assert torch.autograd.gradcheck(student.square, x, check_undefined_grad=False)

@question("step", may_change_arguments=True)
def test_changed_tensors(student):
    w = torch.tensor([1.0, 2.0], requires_grad=True)
    w.sum().backward()
    student.step([w], 0.5)
    assert_same(w, [0.5, 1.5])
"""


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    config = '[packages]\nallowed = ["numpy", "torch"]'
    return write_assignment(tmp_path_factory.mktemp("torch"), SOLUTION, TESTS, config)


@pytest.fixture(scope="module")
def graded(assignment):
    return grade(assignment, {"right": SOLUTION, "detached": SOLUTION.replace("x * x", "x * x.detach()")})


def test_the_tests_pass_under_plain_pytest(assignment):
    pass_plain_pytest(assignment)


@pytest.mark.parametrize("test", names_in(TESTS))
def test_they_pass_under_grading(graded, test):
    assert graded["right"][test] is None


def test_a_wrong_gradient_fails(graded):
    assert graded["detached"]["test_gradient_check"].kind.name == "WRONG"


CHAINED = """
import torch
from torch import nn

def loss(p, y):
    return ((p - y) ** 2).mean()

def gradient(w):
    w = w.clone().requires_grad_()
    loss(3 * w, torch.zeros(2)).backward()
    return w.grad

def doubled(x):
    return 2 * loss(x, 0)

class Block(nn.Module):
    def forward(self, x):
        return x + 1

def network():
    return nn.Sequential(Block(), Block())
"""
CHAINED_TESTS = """
import torch
from autograder import assert_same, question

@question("loss")
def test_loss(student):
    assert_same(student.loss(torch.ones(2), torch.zeros(2)), 1.0)

@question("gradient")
def test_gradient(student):
    assert_same(student.gradient(torch.ones(2)), [9.0, 9.0])

@question("doubled")
def test_backward_in_the_test(student):
    x = torch.ones(2, requires_grad=True)
    student.doubled(x).backward()
    assert_same(x.grad, [2.0, 2.0])

@question("Block")
def test_block(student):
    assert_same(student.Block()(torch.zeros(1)), [1.0])

@question("network")
def test_network(student):
    assert_same(student.network()(torch.zeros(1)), [2.0])
"""


def test_gradients_flow_through_a_stand_in_and_a_module_that_cannot_stand_in_is_flagged(tmp_path):
    assignment = write_assignment(tmp_path, CHAINED, CHAINED_TESTS)
    slips = CHAINED.replace(".mean()", ".sum()").replace("x + 1", "x - 1")
    with AssignmentGrader(load_assignment(assignment), Confinement(Mode.CONFINED), 1) as grader:
        [(_, result)] = grader.grade([("slips", Job({"hw.py": slips.encode()}))])
    assert [one.id for one in result.questions if one.earned] == ["gradient", "doubled"]
    assert any(flag.startswith("network uses Block") for flag in result.flags)


@pytest.mark.parametrize(
    "body",
    [
        "return torch.autograd.grad(model(x.requires_grad_()).sum(), x)[0]",
        "model(x).sum().backward(); torch.optim.SGD(model.parameters(), 1).step(); return model(x)",
    ],
    ids=["a gradient", "training"],
)
def test_a_module_of_the_references_as_an_argument_is_named_as_the_cause(tmp_path, body):
    tests = (
        "import torch\nfrom autograder import assert_same, question\n"
        "@question('use')\ndef test_use(student, reference):\n"
        "    net = reference.Net()\n    got = student.use(net, torch.ones(3))\n"
        "    assert len(got) == 3 or all(p.grad is not None for p in net.parameters())"
    )
    assignment = write_assignment(tmp_path, f"{SOLUTION}\ndef use(model, x):\n    {body}", tests)
    (assignment / "test_public.py").rename(assignment / "test_hidden.py")
    with pytest.raises(AssignmentError, match=r"stays in the judge, so no gradient.*load_state_dict"):
        grade(assignment, {"idle": ""})
