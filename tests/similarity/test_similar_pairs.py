"""Disguises leave a program's traits as they were, and only rare shared traits make a pair stand out."""

import random
from textwrap import dedent

import pytest
from support import notebook

from autograder.results import ManualAnswer, Result, Status
from autograder.similarity.pairs import Author, similar_pairs
from autograder.similarity.traits import CODE, parts_of

ORIGINAL = """
def count_above(values, limit):
    found = []
    for i in range(len(values)):
        if values[i] > limit and i != 3:
            found.append(values[i] * 2)
    if len(found) == 0:
        return None
    return len(found) + 1
"""
LOOP = "    for i in range(len(values)):\n"
TEST = "        if values[i] > limit and i != 3:\n"
APPEND = "            found.append(values[i] * 2)\n"
DISGUISES = {
    "renamed": {"values": "xs", "limit": "max", "found": "list_1"},
    "mirrored": {"values[i] > limit": "limit < values[i]", "values[i] * 2": "2 * values[i]"},
    "negated": {"values[i] > limit and i != 3": "not (i == 3 or values[i] <= limit)"},
    "nested": {TEST: "        if i != 3:\n          if values[i] > limit:\n"},
    "continue": {TEST + APPEND: TEST.replace("if ", "if not (").replace(":", "): continue") + APPEND[4:]},
    "while": {LOOP: "    i = 0\n    while i < len(values):\n", APPEND: APPEND + "        i += 1\n"},
    "comprehension": {
        "[]\n"
        + LOOP
        + TEST
        + APPEND: "[values[i] * 2 for i in range(0, len(values)) if values[i] > limit if i != 3]\n"
    },
    "temporaries": {
        LOOP: "    n = len(values)\n    for i in range(n):\n",
        "return len(found) + 1": "answer = len(found) + 1\n    return answer",
    },
    "branches": {
        "if len(found) == 0:\n        return None\n    return len(found) + 1": (
            "return 1 + len(found) if found else None"
        )
    },
    "idle": {
        LOOP: "    log = list()\n    steps = 0\n"
        + LOOP
        + "        steps += 1; log.append(i); print(i); pass\n"
    },
    "added to": {"found.append(values[i] * 2)": "found = found + [values[i] * 2]"},
    "a named condition": {TEST: "        ok = values[i] > limit and i != 3\n        z = 0\n        if ok:\n"},
    "a bad line elsewhere": {"def count": "print 'hello'\n!pip install x\ndef count"},
}


def code_traits(source, name="hw.py"):
    files = {name: source if isinstance(source, bytes) else source.encode()}
    return {trait for part in parts_of(files) if part.kind == CODE for trait in part.traits}


@pytest.mark.parametrize("name", DISGUISES)
def test_a_disguise_changes_no_trait(name):
    disguised = ORIGINAL
    for old, new in DISGUISES[name].items():
        assert old in disguised
        disguised = disguised.replace(old, new)
    assert code_traits(disguised) == code_traits(ORIGINAL) != set()


def test_a_notebook_has_the_traits_of_the_same_script():
    assert code_traits(notebook("%matplotlib inline", ORIGINAL), "hw.ipynb") == code_traits(ORIGINAL)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("for x in xs:\n  if x == k: return x", "for x in xs:\n  if k == x: return x"),
        ("while k: k = xs.pop()", "while True:\n  z = 1\n  if not k: break\n  k = xs.pop()"),
        ("return xs[0] == k", "same = k == xs[0]; z = 1; return same"),
    ],
)
def test_equivalent_bodies_have_the_same_traits(first, second):
    assert code_traits(f"def f(xs, k):\n {first}") == code_traits(f"def f(xs, k):\n {second}") != set()


@pytest.mark.parametrize("body", ["print(k * {})", "del xs[{}]", "if k == {}: k = 5\n return k"])
def test_output_deletion_and_a_reassigned_argument_count(body):
    first, second = (code_traits(f"def f(xs, k):\n {body.format(number)}") for number in (2, 3))
    assert first != second


def test_another_computation_has_other_traits():
    assert code_traits(ORIGINAL.replace("> limit", ">= limit")) != code_traits(ORIGINAL)


@pytest.mark.parametrize(
    "source",
    [
        "x = " + "-" * 50_000 + "1",
        "x = " + "+".join("a" * 2000),
        "\0",
        "x = " + "(a if " * 40 + "b" + " else c)" * 40,
        "x = 0x" + "f" * 9000,
    ],
)
def test_code_that_cannot_be_read_has_no_traits(source):
    assert code_traits(source) == set()


def program(seed):
    """Four functions, each put together from a few usual pieces."""
    pick = random.Random(seed).choice
    functions = [
        f"""
        def task_{number}(xs, k):
            total = {pick(["0", "1", "xs[0]", "k", "len(xs)"])}
            for x in {pick(["xs", "xs[1:]", "sorted(xs)", "set(xs)", "reversed(xs)"])}:
                if {pick(["x > k", "x == k", "x % k", "x >= total", "abs(x) < k"])}:
                    total = {pick(["total + x", "max(total, x)", "total * x", "total - k", "x"])} + {number}
            return {pick(["total", "total / k", "float(total)", "round(total)", "[total]"])}
        """
        for number in range(4)
    ]
    return "".join(map(dedent, functions))


def author(key, source, result=None, **options):
    return Author(key, parts_of({"hw.py": source.encode()}, result), **options)


def honest():
    return [author(f"student{number:02}", program(number)) for number in range(40)]


def standing_out(authors, **options):
    return [(pair.first, pair.second) for pair in similar_pairs(authors, **options) if pair.stands_out]


def test_nothing_stands_out_among_independent_work_or_the_obvious_answer():
    obvious = [author(f"obvious{number}", program("obvious")) for number in range(15)]
    assert standing_out(honest() + obvious) == []


def test_a_copy_stands_out_in_any_order_and_says_what_is_shared():
    authors = [*honest(), author("copycat", program(7).replace("total", "acc"))]
    pairs = similar_pairs(authors)
    assert standing_out(authors) == [("copycat", "student07")]
    assert {(m.first.title, m.second.title, m.others) for m in pairs[0].matches if m.first.kind == CODE} == {
        (f"task_{number}", f"task_{number}", 0) for number in range(4)
    }
    assert similar_pairs(authors[::-1]) == pairs


def test_one_way_of_solving_several_alike_tasks_counts_once():
    def score(times):
        shared = "".join(ORIGINAL.replace("count_above", f"task_{number}") for number in range(times))
        return similar_pairs([*honest(), author("a", shared), author("b", shared)])[0].score

    assert score(3) == score(1)


def test_members_of_a_group_and_given_code_count_for_nothing():
    shared = program("shared")
    assert standing_out([*honest(), author("a", shared), author("b", shared)]) == [("a", "b")]
    assert standing_out([*honest(), author("a", shared, group="g"), author("b", shared, group="g")]) == []
    given = parts_of({"starter.py": shared.encode()})
    assert standing_out([*honest(), author("a", shared), author("b", shared)], given=given) == []


def test_an_earlier_year_is_compared_with_this_class_only():
    earlier = [author(key, program(seed), earlier=True) for key, seed in [("x", 3), ("y", 99), ("z", 99)]]
    assert standing_out(honest() + earlier) == [("student03", "x")]


def test_the_same_prose_stands_out():
    text = (
        "A larger penalty pulls the weights towards zero, so the variance falls while the bias slowly grows."
    )
    result = Result(Status.GRADED, manual=(ManualAnswer("why", text),))
    assert standing_out(
        [*honest(), author("a", program("a"), result), author("b", program("b"), result)]
    ) == [("a", "b")]


def test_padding_tells_against_work_that_is_otherwise_the_same():
    def score(source):
        return similar_pairs([*honest(), author("copycat", source)])[0].score

    padded = program(7).replace("    return", "    unused = 0\n    return")
    assert score(padded) > 1.5 * score(program(7))
