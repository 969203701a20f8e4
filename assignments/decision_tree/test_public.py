"""The checks that you can run yourself. Grading adds hidden ones, on all the inputs the handout allows."""

import csv
import math
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from autograder import as_dict, as_number, assert_same, question

with (Path(__file__).parent / "data" / "play_tennis.csv").open(encoding="utf-8", newline="") as file:
    ROWS = list(csv.DictReader(file))
LABELS = [row.pop("PlayTennis") for row in ROWS]

TREE = {
    "Outlook": {
        "Sunny": {"Humidity": {"High": "No", "Normal": "Yes"}},
        "Overcast": "Yes",
        "Rain": {"Wind": {"Strong": "No", "Weak": "Yes"}},
    }
}

few = settings(max_examples=15)
animals = st.sampled_from(["cat", "dog", "emu"])
mixed_labels = st.lists(animals, max_size=5).map(lambda labels: ["dog", "cat", *labels])


def telling_rows(labels):
    """Rows whose sound gives the label away, while their home tells nothing."""
    sounds = {"cat": "purr", "dog": "bark", "emu": "boom"}
    return [{"Home": "farm", "Sound": sounds[label]} for label in labels]


@question("class_distribution", points=0.5)
def test_distribution_of_play_tennis(student):
    """9 of the 14 PlayTennis labels are Yes, and 5 are No."""
    assert_same(student.class_distribution(LABELS), {"Yes": 9 / 14, "No": 5 / 14})


@question("class_distribution", points=0.5)
@few
@given(mixed_labels)
def test_distribution_adds_up(student, labels):
    """Each label that occurs has a share, and the shares add up to 1."""
    shares = as_dict(student.class_distribution(labels))
    assert_same(set(shares), set(labels), "The keys must be the labels that occur.")
    assert_same(sum(map(as_number, shares.values())), 1.0, "The shares must add up to 1.")


@question("entropy", points=0.5)
def test_entropy_of_play_tennis(student):
    """The PlayTennis labels have an entropy of about 0.940 bits."""
    assert_same(student.entropy(LABELS), 0.9402859587)


@question("entropy", points=0.5)
@few
@given(st.integers(1, 3), st.integers(1, 4))
def test_entropy_of_equal_classes(student, classes, each):
    """With k equally common classes, the entropy is log2(k)."""
    assert_same(student.entropy(["cat", "dog", "emu"][:classes] * each), math.log2(classes))


@question("information_gain", points=1)
def test_gains_of_play_tennis(student):
    """The four gains in the handout."""
    gains = {"Outlook": 0.2467498198, "Humidity": 0.1518355014, "Wind": 0.0481270304}
    for attribute, gain in {**gains, "Temperature": 0.0292225657}.items():
        assert_same(student.information_gain(ROWS, LABELS, attribute), gain)


@question("information_gain", points=1)
@few
@given(mixed_labels)
def test_gain_at_its_extremes(student, labels):
    """An attribute that never varies gains nothing, and one that gives the label away gains something."""
    rows = telling_rows(labels)
    assert_same(student.information_gain(rows, labels, "Home"), 0.0)
    assert as_number(student.information_gain(rows, labels, "Sound")) > 0.1, "This gain must be above 0."


@question("build_tree", points=1)
def test_tree_of_play_tennis(student):
    """The PlayTennis tree in the handout."""
    assert_same(student.build_tree(ROWS, LABELS, ["Outlook", "Temperature", "Humidity", "Wind"]), TREE)


@question("build_tree", points=1)
@few
@given(mixed_labels)
def test_tree_of_one_telling_attribute(student, labels):
    """When one attribute gives the label away, a single split is enough."""
    rows = telling_rows(labels)
    branches = {row["Sound"]: label for row, label in zip(rows, labels, strict=True)}
    assert_same(student.build_tree(rows, labels, ["Home", "Sound"]), {"Sound": branches})


@question("predict", points=0.5)
def test_predict_play_tennis(student):
    """The PlayTennis tree gets all 14 days right."""
    for row, label in zip(ROWS, LABELS, strict=True):
        assert_same(student.predict(TREE, row, "Maybe"), label)


@question("predict", points=0.5)
@few
@given(st.sampled_from(ROWS), animals)
def test_predict_a_new_outlook(student, row, default):
    """An outlook that the tree has never seen gives the default."""
    assert_same(student.predict(TREE, {**row, "Outlook": "Snow"}, default), default)
