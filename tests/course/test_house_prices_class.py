"""The example class of `house_prices`, through the real command."""

import csv
import html
import shutil

import pytest
from support import ROOT, autograder, read_grades, write_files

QUESTIONS = ["clean", "pipeline", "penalty", "errors", "curve"]

GRADES = {
    "average_avocet": [8, 6, 8, 6, 4],  # every later answer follows through from a wrong function
    "hurried_heron": [5, 8, 8, 6, 4],  # and here from a wrong table
    "leaky_lynx": [8, 8, 3, 6, 4],
    "looping_llama": [8, 8, 8, 6, 4],
    "muddled_mole": [8, 8, 8, 3.5, 3],
    "silent_swan": [8, 8, 8, 6, 3],
    "stalled_sloth": [8, 8, 0, 0, 0],
    "thorough_tortoise": [8, 8, 8, 6, 4],
    "twin_tern": [8, 8, 3, 6, 4],
    "twin_toucan": [8, 8, 3, 6, 4],
}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example") / "out"
    autograder(
        "grade", "assignments/house_prices", "examples/house_prices", "--out", folder, "--jobs", 1, cwd=ROOT
    )
    return folder


def test_the_tests_give_the_expected_points_and_the_total_waits_for_a_marker(out):
    rows = read_grades(out)
    assert {name: [float(row[question]) for question in QUESTIONS] for name, row in rows.items()} == GRADES
    assert (rows["thorough_tortoise"]["total"], rows["thorough_tortoise"]["possible"]) == ("", "43")


@pytest.mark.parametrize(
    ("student", "words"),
    [
        ("average_avocet", "Missing values are filled with the mean."),
        ("hurried_heron", "Only exact copies of a row are dropped."),
        ("leaky_lynx", "The features are prepared once, on the whole training set."),
        ("muddled_mole", "That is in square dollars."),
        ("muddled_mole", "The penalties lie on a linear axis."),
        ("muddled_mole", "the model is biased towards the training data"),
        ("silent_swan", "The x axis has no label."),
    ],
)
def test_feedback_names_what_went_wrong(out, student, words):
    assert words in html.unescape((out / "feedback" / f"{student}.html").read_text(encoding="utf-8"))


def test_a_name_from_the_starter_is_not_taken_for_a_misspelt_answer(out):
    page = (out / "feedback" / "stalled_sloth.html").read_text(encoding="utf-8")
    assert "does not define train_rmse" in page
    assert "It has train" not in page


def test_the_twins_are_the_most_alike(out):
    with (out / "similar.csv").open(encoding="utf-8", newline="") as file:
        first = next(csv.DictReader(file))
    assert {first["student_a"], first["student_b"]} == {"twin_tern", "twin_toucan"}


def test_the_flag_for_a_missing_answer_cell_ends_with_its_mark(out, tmp_path):
    copy = shutil.copytree(out, tmp_path / "out")
    assert "No answer cell" in read_grades(copy)["stalled_sloth"]["notes"]
    marks = "student,question,points\nstalled_sloth,curve_style,0\nstalled_sloth,explain,0\n"
    write_files(copy, {"marks.csv": marks})
    autograder("grade", "assignments/house_prices", "--out", copy, cwd=ROOT)
    assert "No answer cell" not in read_grades(copy)["stalled_sloth"]["notes"]
