"""A tree is checked node by node against the definition of ID3, so that every tie-break passes."""

import math
from collections import Counter
from functools import cache
from itertools import product

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from test_public import LABELS, ROWS, TREE

from autograder import as_dict, assert_same, question

AGAIN = "The same call gave another answer the second time."
TIE = 1e-9 + 1e-13  # the handout's margin, and room for our own rounding

NAMES = ["Size", "Colour", "Age", "Sizes", "Col"]
CLASSES = ["cat", "dog", "emu", "ant", "bee"]

# Strings that merge, or stop being strings, when they are trimmed, folded, cut short or parsed.
AWKWARD = [
    ["yes", "Yes", "YES", "No", "no"],
    ["1", "0", "01", "1.0", "-1"],
    ["None", "nan", "?", "False", "default"],
    ["a", "a ", "a b", "ab", "á"],
    [f"Iris versicolor, from the northern bed {end}" for end in "ABCDE"],
    NAMES,
]


def cases(build, rows=(1, 40)):
    return st.builds(
        lambda size, seed: build(np.random.default_rng([size, seed]), size),
        st.integers(*rows),
        st.integers(0, 2**32),
    )


def pick(rng, items):
    return items[rng.integers(len(items))]


def some(rng, items, count):
    return [items[index] for index in rng.permutation(len(items))[:count]]


def column(rng, size, words):
    """Unbalanced draws, so that rare words occur."""
    shares = rng.dirichlet(np.full(len(words), 2))
    return [words[index] for index in rng.choice(len(words), size, p=shares)]


def rows_of(columns):
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def table(text):
    """Rows and labels from words such as `ab>X`: the letters are the values, in the order of NAMES."""
    words = [word.split(">") for word in text.split()]
    return [dict(zip(NAMES, values, strict=False)) for values, _ in words], [label for _, label in words]


def from_counts(**attributes):
    """Rows and labels in which `counts[v][c]` examples of class c have value v, for each attribute."""
    columns = {
        name: [f"v{v}" for by_value in np.transpose(counts) for v in np.repeat(range(len(counts)), by_value)]
        for name, counts in attributes.items()
    }
    totals = np.sum(next(iter(attributes.values())), axis=0)
    return rows_of(columns), [CLASSES[c] for c in np.repeat(range(len(totals)), totals)]


def plain_labels(rng, size):
    return column(rng, size, some(rng, CLASSES, rng.integers(2, 6)))


def two_labels(rng, size):
    return column(rng, size, ["Yes", "No"])


LABEL_EDGES = [
    ["Yes"],
    ["No"] * 3,
    ["cat"] * 40,
    ["cat"] * 39 + ["dog"],
    ["dog"] + ["cat"] * 38,
    ["cat", "dog", "cat"],
    ["cat", "dog", "dog"],
    CLASSES * 8,
    ["cat"] * 36 + CLASSES[1:],
    *([*words, words[0]] for words in AWKWARD),
]


@question("class_distribution", points=2.5)
@settings(max_examples=50)
@given(cases(plain_labels))
def test_distribution_of_any_classes(student, reference, labels):
    """Shares of up to five classes.

    Divide each label's count by the number of labels, and do not round.
    """
    assert_same(student.class_distribution(labels), reference.class_distribution(labels))


@question("class_distribution", points=1.5)
def test_distribution_edges(student, reference):
    """Shares of a single class, of rare classes, and of labels that look alike.

    Use the labels just as they are, and list only those that occur.
    """
    for labels in LABEL_EDGES:
        assert_same(student.class_distribution(labels), reference.class_distribution(labels))
        assert_same(student.class_distribution(labels), reference.class_distribution(labels), AGAIN)


@question("entropy", points=1.5)
@settings(max_examples=25)
@given(cases(two_labels))
def test_entropy_of_two_classes(student, reference, labels):
    """Entropy of Yes and No in any mix.

    Bits need the logarithm to base 2. Do not round, and do not add an epsilon.
    """
    assert_same(student.entropy(labels), reference.entropy(labels))


@question("entropy", points=1.5)
@settings(max_examples=40)
@given(cases(plain_labels))
def test_entropy_of_any_classes(student, reference, labels):
    """Entropy of up to five classes.

    There is a term for every class that occurs, and the sum may exceed 1.
    """
    assert_same(student.entropy(labels), reference.entropy(labels))


@question("entropy", points=1)
def test_entropy_edges(student, reference):
    """Entropy of a single class, of rare classes, and of labels that look alike.

    A single class has an entropy of exactly 0.
    """
    for labels in LABEL_EDGES:
        assert_same(student.entropy(labels), reference.entropy(labels))
        assert_same(student.entropy(labels), reference.entropy(labels), AGAIN)


def plain_table(rng, size, labels=plain_labels):
    """Three to five attributes, which share their values."""
    names = some(rng, NAMES, rng.integers(3, 6))
    values = ["low", "high", "mid", "none", "top"]
    columns = {name: column(rng, size, values[: rng.integers(2, 6)]) for name in names}
    return rows_of(columns), labels(rng, size), some(rng, names, len(names))


def yes_no_table(rng, size):
    return plain_table(rng, size, two_labels)


def awkward_table(rng, size):
    """Values and labels that look alike, or like each other, or like the attributes."""
    words = pick(rng, AWKWARD)
    names = some(rng, NAMES, rng.integers(2, 4))
    columns = {name: column(rng, size, some(rng, words, rng.integers(2, 5))) for name in names}
    return rows_of(columns), column(rng, size, some(rng, words, rng.integers(2, 6))), names


def crowded_table(rng, size):
    """Few different rows, so that attributes run out while labels still disagree."""
    names = some(rng, NAMES, rng.integers(1, 4))
    columns = {name: column(rng, size, ["low", "high"][: pick(rng, [1, 2, 2, 2])]) for name in names}
    return rows_of(columns), plain_labels(rng, size), names


def partly_listed(rng, size):
    """The rows hold attributes that are not listed, and one of those gives the label away."""
    rows, labels, names = plain_table(rng, size)
    for row, label in zip(rows, labels, strict=True):
        row[names[-1]] = label
    return rows, labels, names[: rng.integers(0, 3)]


@question("information_gain", points=3)
@settings(max_examples=30)
@given(cases(yes_no_table))
def test_gain_of_two_classes(student, reference, data):
    """Gains with the labels Yes and No.

    Weigh each branch's entropy by its share of the rows.
    """
    rows, labels, (attribute, *_) = data
    assert_same(
        student.information_gain(rows, labels, attribute), reference.information_gain(rows, labels, attribute)
    )


@question("information_gain", points=3)
@settings(max_examples=60)
@given(cases(plain_table) | cases(crowded_table) | cases(awkward_table))
def test_gain_of_any_table(student, reference, data):
    """Gains with up to five classes, repeated rows, and values that attributes share.

    Look only at the given attribute, and pair rows with labels by position: equal rows may disagree.
    """
    rows, labels, (attribute, *_) = data
    assert_same(
        student.information_gain(rows, labels, attribute), reference.information_gain(rows, labels, attribute)
    )


TINY_GAIN = [[10, 9], [11, 10]]  # 0.000005 bits

GAIN_EDGES = [
    *map(table, ["a>X", "a>X a>Y", "a>X b>X", "a>X b>Y", "ab>X ba>Y aa>Y", "aa>X ab>Y ba>Y bb>X"]),
    *((rows_of({"Size": [*words, words[0]]}), [*CLASSES, "dog"]) for words in AWKWARD),
    (rows_of({"Size": [f"day {day}" for day in range(40)]}), CLASSES * 8),
    # A value and a label run together, with or without a mark between them, look like another pair.
    *((rows_of({"Size": ["a", f"a{mark}b"]}), [f"b{mark}c", "c"]) for mark in ["", *"_-|,: "]),
    from_counts(Size=TINY_GAIN),
    from_counts(Size=[[7, 6], [8, 7], [6, 5]]),
    from_counts(Size=[[3, 6, 9], [1, 2, 3]]),
    from_counts(Size=[[20, 19], [0, 1]]),
]


@question("information_gain", points=2)
def test_gain_edges(student, reference):
    """Gains of one row, of branches with one row, of zero, and of very nearly zero.

    Stay in float64, and neither round nor add an epsilon.
    """
    for rows, labels in GAIN_EDGES:
        gain = reference.information_gain(rows, labels, "Size")
        assert_same(student.information_gain(rows, labels, "Size"), gain)
        assert_same(student.information_gain(rows, labels, "Size"), gain, AGAIN)


@cache
def bits_left(values, labels):
    """The entropy that remains after a split. Cached, as a class's trees share most of their nodes."""
    branches, cells = Counter(values), Counter(zip(values, labels, strict=True))
    return sum(n * math.log2(branches[value] / n) for (value, _), n in cells.items()) / len(labels)


def assert_id3(tree, rows, labels, attributes, where="At the root"):
    if len(set(labels)) == 1 or not attributes:
        counts = Counter(labels)
        common = [label for label, count in counts.items() if count == max(counts.values())]
        leaf = tree if isinstance(tree, str) and tree in common else common[0]
        why = "all labels agree" if len(counts) == 1 else "no attribute is left"
        assert_same(tree, leaf, f"{where}, {why}: this must be a leaf with a most common label.")
        return
    assert not isinstance(tree, str), f"{where}, labels differ and attributes are left: this must be a split."
    node = as_dict(tree)
    assert len(node) == 1, f"{where}, a split must be a dict with one key, its attribute."
    [(chosen, branches)] = node.items()
    assert chosen in attributes, f"{where}, the split is on {chosen!r}, but only {attributes} may be used."
    left = {name: bits_left(tuple(row[name] for row in rows), tuple(labels)) for name in attributes}
    best = min(left, key=left.get)
    assert left[chosen] <= left[best] + TIE, f"{where}, {best!r} has a higher gain than {chosen!r}."
    groups = {}
    for row, label in zip(rows, labels, strict=True):
        groups.setdefault(row[chosen], []).append((row, label))
    branches = as_dict(branches)
    assert branches.keys() == groups.keys(), f"{where}, the branches must be just {sorted(groups)}."
    rest = [name for name in attributes if name != chosen]
    for value, group in groups.items():
        path = "Where" if where == "At the root" else f"{where} and"
        assert_id3(branches[value], *zip(*group, strict=True), rest, f"{path} {chosen} is {value!r}")


def separable(rng, size):
    """Equal rows agree, so that every leaf is pure."""
    rows, labels, names = pick(rng, [plain_table, yes_no_table])(rng, size)
    first = {}
    return rows, [first.setdefault(str(row), label) for row, label in zip(rows, labels, strict=True)], names


@question("build_tree", points=3)
@settings(max_examples=40)
@given(cases(separable, rows=(1, 30)))
def test_tree_of_clean_data(student, data):
    """Trees for data without contradictions.

    At each node, work out the gains afresh on the rows that reach it, and branch on just their values.
    """
    assert_id3(student.build_tree(*data), *data)


@question("build_tree", points=1.5)
@settings(max_examples=40)
@given(cases(crowded_table) | cases(awkward_table, rows=(1, 20)))
def test_tree_of_noisy_data(student, data):
    """Trees for data in which equal rows disagree.

    When no attribute is left, the leaf is a most common label of the rows that reach it.
    """
    assert_id3(student.build_tree(*data), *data)


@question("build_tree", points=1)
@settings(max_examples=20)
@given(cases(partly_listed, rows=(1, 20)))
def test_tree_over_listed_attributes(student, data):
    """Trees over some of the attributes, or none.

    Use only the attributes in the list, whatever else the rows hold.
    """
    assert_id3(student.build_tree(*data), *data)


def parity(width):
    """No attribute gains anything until all the others have been used."""
    return " ".join(f"{''.join(row)}>{row.count('b') % 2}" for row in product("ab", repeat=width))


TREE_EDGES = [
    (*table(text), NAMES[:width])
    for text, width in [
        ("a>X", 1),
        ("a>X", 0),
        ("ab>X ba>X", 2),
        ("a>X b>Y", 1),
        ("a>X b>Y", 0),
        (parity(2), 2),
        ("a>A a>M a>M a>Z", 0),
        ("a>A a>B a>M a>M a>Y a>Z", 1),
        ("aa>X aa>Y aa>Y", 2),
        ("a>X a>X a>Y b>X b>X b>X b>Y", 1),
        ("a>X a>X a>X a>X b>Y b>Z b>Z c>Y c>Z", 1),
        ("a>X " * 39 + "b>Y", 1),
        ("aa>X ab>X ac>Y ba>Z bb>Z bd>Z", 2),
        (parity(5) + " aaaaa>0 aaaaa>1 bbbbb>1 bbbbb>1 ababa>0 ababa>0 ababa>1 babab>1", 5),
        (parity(5), 5),
    ]
]


@question("build_tree", points=1.5)
def test_tree_edges(student):
    """Trees of one row, of gains that are all 0, and of the greatest depth.

    Split even when the gain is 0, or when there is just one value. Do not prune, and break ties the same
    way each time.
    """
    for data in TREE_EDGES:
        tree = student.build_tree(*data)
        assert_id3(tree, *data)
        assert_same(student.build_tree(*data), tree, AGAIN)


# In each pair the first attribute gains a little more. The first three come from a search over tables.
CLOSE_CALLS = [
    # By 1e-8 bits.
    (
        [[1, 0, 2, 14], [0, 0, 0, 3], [0, 0, 1, 7], [1, 0, 0, 0], [0, 3, 1, 7]],
        [[0, 1, 2, 1], [1, 1, 1, 26], [0, 0, 1, 2], [1, 1, 0, 1], [0, 0, 0, 1]],
    ),
    # By 3e-8 bits, which is nothing in float32.
    ([[3, 6], [14, 0], [2, 15]], [[1, 17], [9, 4], [9, 0]]),
    # By 3e-8 bits, which is nothing at seven decimals.
    ([[0, 2], [1, 3], [16, 18]], [[4, 9], [9, 6], [4, 8]]),
    (TINY_GAIN, [[21, 19]]),
]

# Each comes both ways round, so that no tie-break by name or by position can be lucky.
CLOSE_TABLES = [
    from_counts(Age=age, Size=size) for pair in CLOSE_CALLS for age, size in (pair, reversed(pair))
]


@question("build_tree", points=1)
def test_tree_close_calls(student):
    """Trees in which the best attribute wins narrowly.

    Compare the information gains unrounded. Only gains within 1e-9 tie.
    """
    for rows, labels in CLOSE_TABLES:
        assert_id3(student.build_tree(rows, labels, ["Age", "Size"]), rows, labels, ["Age", "Size"])


def walk(*, ends_in_leaf):
    """A tree, a row that takes a path of the given length through it, a default, and the answer."""

    def build(rng, depth):
        words = pick(rng, [CLASSES, CLASSES, *AWKWARD])
        names = some(rng, NAMES, 5)
        row = {name: pick(rng, words) for name in NAMES}
        default = pick(rng, ["unknown", "?", *words])
        answer = pick(rng, [word for word in words if word != default]) if ends_in_leaf else default
        tree = answer if ends_in_leaf else None
        for name in names[:depth]:
            others = some(
                rng, [word for word in words if word != row[name]], rng.integers(0 if tree else 1, 4)
            )
            branches = [(value, pick(rng, words)) for value in others]
            if tree is not None:
                branches.insert(rng.integers(len(branches) + 1), (row[name], tree))
            tree = {name: dict(branches)}
        return (tree, row, default), answer

    return cases(build, rows=(1, 5))


@question("predict", points=2)
@settings(max_examples=50)
@given(walk(ends_in_leaf=True))
def test_predict_follows_the_path(student, case):
    """Rows that reach a leaf, up to five splits down.

    Follow the branch for the row's value of the node's attribute, until the subtree is no longer a dict.
    """
    arguments, label = case
    assert_same(student.predict(*arguments), label)


@question("predict", points=1)
@settings(max_examples=50)
@given(walk(ends_in_leaf=False))
def test_predict_unseen_values(student, case):
    """Rows whose value has no branch, at any depth.

    Return the default that you were given, however far down the tree you are.
    """
    arguments, label = case
    assert_same(student.predict(*arguments), label)


@question("predict", points=1)
def test_predict_edges(student):
    """A tree that is a single leaf, labels that look like attributes, and new values off the path.

    Any string is a leaf. Only the attributes on the row's path matter.
    """
    day = ROWS[0]
    for tree, row, label in [
        ("Yes", day, "Yes"),
        ("Y", day, "Y"),
        ("Outlook", day, "Outlook"),
        ({"Outlook": {"Sunny": "Wind"}}, day, "Wind"),
        ({"Outlook": {"Sunny": "Sunny"}}, day, "Sunny"),
        ({"Outlook": {"Rain": "Yes"}}, day, "Maybe"),
        ({"Outlook": {"Hot": "Yes", "sunny": "Yes", "Sunny day": "Yes", "Sun": "Yes"}}, day, "Maybe"),
        ({"Outlook": {"Rain": "Yes", "Sunny": {"Wind": {"Sunny": "No"}}}}, day, "Maybe"),
        (TREE, {**day, "Wind": "Gale", "Temperature": "Icy"}, LABELS[0]),
        (TREE, {**day, "Humidity": "Weak"}, "Maybe"),
    ]:
        assert_same(student.predict(tree, row, "Maybe"), label)
        assert_same(student.predict(tree, row, "Maybe"), label, AGAIN)
    assert_same(student.predict(TREE, {**day, "Humidity": "Weak"}, "Perhaps"), "Perhaps")
