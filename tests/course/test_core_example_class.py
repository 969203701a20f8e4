"""The README's example class, through the real command."""

import html

import pytest
from support import ROOT, autograder, read_grades

QUESTIONS = ["mse", "rmse", "mae", "accuracy", "roc_auc"]

GRADES = {
    "colab_capybara": ("partly loaded", [10, 10, 10, 10, 10]),
    "cutoff_cuttlefish": ("unreadable", [0, 0, 0, 0, 0]),
    "exiting_emu": ("graded", [10, 10, 10, 10, 0]),
    "halfway_hedgehog": ("graded", [10, 0, 0, 0, 0]),
    "hasty_hare": ("partly loaded", [9, 10, 0, 10, 0]),
    "looping_lemur": ("graded", [10, 10, 0, 10, 10]),
    "nearly_newt": ("graded", [10, 3.5, 10, 7, 10]),
    "perfect_penguin": ("graded", [10, 10, 10, 10, 10]),
    "printing_parrot": ("graded", [10, 0, 10, 0, 10]),
    "shortcut_shrew": ("graded", [10, 10, 10, 10, 0]),
    "tidy_tapir": ("graded", [10, 10, 10, 10, 10]),
    "tied_tiger": ("graded", [10, 10, 10, 10, 4.5]),
}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example") / "out"
    autograder("grade", "assignments/error_metrics", "examples/error_metrics", "--out", folder, cwd=ROOT)
    return folder


def test_every_student_gets_the_expected_grade(out):
    rows = read_grades(out)
    assert {name: (row["status"], [float(row[q]) for q in QUESTIONS]) for name, row in rows.items()} == GRADES
    for name, row in rows.items():
        assert (float(row["total"]), float(row["possible"])) == (sum(GRADES[name][1]), 50)


@pytest.mark.parametrize(
    ("student", "words"),
    [
        ("cutoff_cuttlefish", "cut off"),
        ("halfway_hedgehog", "You divide by n after the root."),
        ("halfway_hedgehog", "acuracy"),
        ("hasty_hare", "You return inside the loop."),
        ("hasty_hare", "You leave the lengths to NumPy."),
        ("nearly_newt", "You add a small number under the root."),
        ("nearly_newt", "You count labels that are merely close as equal."),
        ("printing_parrot", "You return a percentage."),
        ("shortcut_shrew", "sklearn"),
        ("tied_tiger", "You count a tie as a loss."),
    ],
)
def test_feedback_names_what_went_wrong(out, student, words):
    assert words in html.unescape((out / "feedback" / f"{student}.html").read_text(encoding="utf-8"))
