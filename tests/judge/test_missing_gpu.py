"""Points that are lost for want of a GPU are flagged with that cause."""

import pytest
from tiny_course import FULL, MEAN, SPREAD, TOTAL, grade_all, scores, write_course

pytest.importorskip("torch")

CONFIG = 'title = "Tiny"\npackages.allowed = ["numpy", "torch"]\n'
ADDS = "def total(xs):\n    return torch.tensor(xs){}.sum().item()\n"
ON_GPU = "DEVICE = torch.ones(1).cuda().device\n"

# The code, and what the flag blames.
CASES = {
    "cuda": (ADDS.format(".cuda()"), ["total"]),
    "mps": (ADDS.format(".to('mps')"), ["total"]),
    "made on mps": (ADDS.format(".add(torch.zeros(1, device='mps'))"), ["total"]),
    "top level": (ON_GPU + ADDS.format(".to(DEVICE)"), ["Top-level code"]),
    "another error": (ADDS.format(".to(cuda)"), []),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    codes = {name: code for name, (code, _) in CASES.items()} | {"harmless": ON_GPU + TOTAL}
    work = {name: f"import torch\n{code}{MEAN}{SPREAD}" for name, code in codes.items()}
    return grade_all(write_course(tmp_path_factory.mktemp("course"), config=CONFIG), work)


@pytest.mark.parametrize("name", CASES)
def test_the_flag_names_the_gpu(results, name):
    blamed = [flag.partition(" fails")[0] for flag in results[name].flags if "want of a GPU" in flag]
    assert (scores(results[name]), blamed) == (FULL | {"total": 0}, CASES[name][1])


def test_no_flag_where_no_points_were_lost(results):
    assert (scores(results["harmless"]), results["harmless"].flags) == (FULL, ())
