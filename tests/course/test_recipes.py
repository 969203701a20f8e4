"""Each recipe of `docs/recipes.md`, from its own code blocks: verified, released and graded."""

import json
import re
from importlib.util import find_spec

import pytest
from support import ROOT, autograder, read_grades, write_files

GUIDE = (ROOT / "docs/recipes.md").read_text(encoding="utf-8")
FILE = re.compile(
    r"^`((?:assignments|reference)/\S+)`.*\n((?:\n```\w+\n(?:(?!```).*\n)*```\n)+)", re.MULTILINE
)
BLOCK = re.compile(r"```(\w+)\n(.*?)```", re.DOTALL)

LIBRARY = """from sklearn.neighbors import KNeighborsClassifier
    return KNeighborsClassifier().fit(X, y).predict(X_new)
    distances ="""

# By recipe: the full marks, and for each wrong student a piece of the reference, its stand-in and the total.
RECIPES = {
    "wine": (5, {"odd_rows": ("% 2 == 0", "% 2 == 1", 3), "unscaled": ("StandardScaler(), ", "", 2)}),
    "nearest": (
        10,
        {"all_vote": (":5]", ":120]", pytest.approx(5, abs=4.9)), "library": ("distances =", LIBRARY, 0)},
    ),
    "network": (5, {"no_square": ("out**2", "out", 1)}),
    "torch_net": (5, {"detached": ("self.hidden(x))", "self.hidden(x).detach())", 0)}),
    "losses": (3, {"linear": ("semilogy", "plot", 1), "unlabelled": ('plt.xlabel("epoch")', "pass", 2)}),
}


def files_of(name, old="", new=""):
    files = {}
    for path, text in FILE.findall(GUIDE):
        if path.split("/")[1] == name:
            blocks = BLOCK.findall(text.replace(old, new))
            files[path] = as_notebook(blocks) if path.endswith(".ipynb") else blocks[0][1]
    return files


def as_notebook(blocks):
    kinds = {"python": {"cell_type": "code", "outputs": []}, "markdown": {"cell_type": "markdown"}}
    cells = [{**kinds[language], "source": source, "metadata": {}} for language, source in blocks]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})


def hand_in(name, old="", new=""):
    """The reference's files, under the starter's names."""
    files = files_of(name, old, new)
    own = (path for path in files if path.startswith("reference/"))
    return {path.rpartition("/")[2].replace("solution", name): files[path] for path in own}


def test_every_recipe_is_run():
    assert {path.split("/")[1] for path, _ in FILE.findall(GUIDE)} == RECIPES.keys()
    assert GUIDE.count("\n## ") == len(RECIPES)


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_is_released_and_tells_right_from_wrong(name, tmp_path):
    if name == "torch_net" and not find_spec("torch"):
        pytest.skip("PyTorch is not installed")
    full, wrong = RECIPES[name]
    write_files(tmp_path, files_of(name))
    assignment = f"assignments/{name}"
    autograder("release", assignment, "--out", "release", "--strict", "--jobs", 1, cwd=tmp_path)

    released = {path: tmp_path / "release" / name / path for path in hand_in(name)}
    write_files(tmp_path / "class/starter", {path: file.read_bytes() for path, file in released.items()})
    write_files(tmp_path / "class/right", hand_in(name))
    for student, (old, new, _) in wrong.items():
        write_files(tmp_path / "class" / student, hand_in(name, old, new))
    autograder("grade", assignment, "class", "--out", "out", "--jobs", 1, cwd=tmp_path)

    totals = {student: float(row["total"]) for student, row in read_grades(tmp_path / "out").items()}
    assert totals == {"starter": 0, "right": full} | {student: each[2] for student, each in wrong.items()}
