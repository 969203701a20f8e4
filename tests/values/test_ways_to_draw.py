"""One picture reads the same, whichever calls drew it."""

from importlib.util import find_spec

import pytest
from same_in_both import grade, pass_plain_pytest, write_assignment

SOLUTION = """
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

x, y = [1, 2, 3], [2.0, 0.5, 0.1]
a, b, edges, counts = [0, 0, 1, 1, 3], [0, 1, 1, 1, 2, 3, 3], [0, 1, 2, 3, 4], [2, 2, 0, 1]
words, groups = ["p", "q", "r"], ["a"] * 5 + ["b"] * 7

def draw(code):
    if "sns." in code:
        import seaborn as sns
    exec(code)
"""

CURVE = "assert_same([plot.lines[0].x, plot.lines[0].y, plot.lines[0].guide], [x, y, False])"
ONLY_CURVE = f"{CURVE}; assert len(plot.lines) == 1 and not plot.bars"
LEVEL = f"{CURVE}; assert_same([(g.y, g.label, g.style, g.guide) for g in plot.lines[1:]], [LEVEL])"
HISTOGRAM = "[bars] = plot.bars; assert_same(shape(bars), [[0.5, 1.5, 2.5, 3.5], [1] * 4, [0] * 4, A])"
TWO = "assert_same([(one.label, one.heights) for one in plot.bars], [('a', A), ('b', B)])"
WAYS = {
    ONLY_CURVE: [
        "plt.errorbar(x, y, 0.1, capsize=3)",
        "plt.fill_between(x, np.add(y, -1), np.add(y, 1)); plt.plot(x, y)",
        "plt.fill_between(x[1:], y[1:]); plt.plot(x, y)",
        "plt.fill_between(x, 0, 1); plt.plot(x, y)",
        "plt.axvspan(1, 2); plt.fill([1, 2, 2], [0, 0, 1]); plt.plot(x, y)",
        "plt.fill_between(x, y)",
        "plt.fill_between(x, 5, y)",
        "plt.fill_betweenx(y, x)",
        "plt.stackplot(x, y)",
        "pd.Series(y, x).plot.area()",
        "plt.vlines(range(20), 0, 1); plt.plot(x, y)",
        "sns.lineplot(x=x * 2, y=y * 2)",
    ],
    CURVE: [
        "plt.axvline(2); plt.semilogy(x, y)",
        "plt.vlines([1, 2], 0, 1); plt.plot(x, y)",
        "plt.axline((0, 0), slope=1); pd.Series(y, x).plot()",
        "plt.plot([0, 1], [0, 1], 'k--'); plt.plot(x, y)",
        "plt.axhline(1); plt.fill_between(x, y)",
        "plt.stem(x, y); plt.plot(x, y)",
        "plt.step(x, y)",
        "plt.axhline(1); sns.lineplot(x=x, y=y)",
    ],
    LEVEL: [
        "plt.axhline(1, ls='--', label='goal'); plt.plot(x, y)",
        "plt.plot(x, y); plt.axhline(1, ls='--', label='goal')",
        "plt.hlines(1, 1, 3, linestyles='dashed', label='goal'); plt.plot(x, y)",
        "plt.axline((0, 1), slope=0, ls='--', label='goal'); plt.plot(x, y)",
        "plt.axline((0, 1), (2, 1), ls='--', label='goal'); plt.plot(x, y)",
        "plt.plot([1, 3], [1, 1], '--', label='goal'); plt.plot(x, y)",
    ],
    "assert [one.label for one in plot.lines + plot.points] == ['loss', '']": [
        f"plt.{other}; plt.plot(x, y, label='loss'); plt.legend()"
        for other in ("axhline(1)", "hlines(1, 0, 3)", "scatter(x, y)")
    ],
    "assert_same([line.y[0] for line in plot.lines], [1, 2]); assert not plot.lines[0].guide": [
        "plt.plot(x, [1, 1, 1]); plt.plot(x, y)",
        "plt.plot([1, 2], [1, 2]); plt.plot([1, 2], [2, 0])",
        "plt.plot([1, 3], [1, 7]); plt.plot(x, y)",
        "plt.stackplot(x, [1, 2, 3], [1, 1, 1])",
    ],
    "assert_same(plot.lines[0].y, [1, 3])": [
        "plt.axhline(0); plt.axvline(0); plt.axline((0, 1), (1, 3))",
        "plt.plot([0, 1], [0, 0]); plt.plot([0, 1], [1, 3])",
    ],
    "assert not any(line.guide for line in plot.lines) and not plot.bars": [
        "plt.boxplot([a, b])",
        "plt.step([0, 0, 0.5, 1], [0, 0.5, 1, 1])",
        "plt.contourf([[0, 1], [1, 2]]); plt.quiver([0], [0], [1], [1]); plt.hexbin(a, a)",
        "plt.fill_between([], []); plt.step([], []); plt.hlines([], 0, 1); plt.scatter([], [])",
        "sns.ecdfplot(a)",
    ],
    "assert_same([plot.points[0].x, plot.points[0].y, plot.points[0].label], [x, y, 'loss'])": [
        "plt.scatter(x, y, label='loss'); plt.plot([2], [1], 'rx')",
        "plt.scatter(x, y); plt.legend(['loss'])",
        "plt.plot(x, y, marker='o', lw=0, label='loss')",
        "plt.errorbar(x, y, 0.1, fmt='o', capsize=2, label='loss')",
        "plt.stem(x, y, label='loss')",
        "sns.scatterplot(x=x, y=y, label='loss')",
    ],
    f"{HISTOGRAM}; assert not bars.horizontal": [
        "plt.hist(a, edges)",
        "plt.hist(a, edges, histtype='step')",
        "plt.hist(a, edges, histtype='stepfilled', log=True)",
        "plt.stairs(counts, edges)",
        "plt.stairs(counts, edges, baseline=None)",
        "plt.step(edges, [*counts, 0], where='post')",
        "plt.step(edges, [0, *counts])",
        "plt.fill_between(edges, [*counts, 0], step='post')",
        "plt.hist(a, edges); plt.step(edges, edges)",
        "pd.Series(a).plot.hist(bins=edges, histtype='step')",
        "pd.Series(a).hist(bins=edges, histtype='stepfilled')",
        "sns.histplot(a, bins=edges, element='step', kde=True)",
        "sns.histplot(a, bins=edges, element='step', fill=False)",
        "sns.displot(a, bins=edges, element='step')",
    ],
    f"{HISTOGRAM}; assert bars.horizontal": [
        "plt.hist(a, edges, orientation='horizontal')",
        "plt.hist(a, edges, orientation='horizontal', histtype='step')",
        "plt.hist(a, edges, orientation='horizontal', histtype='stepfilled')",
        "plt.stairs(counts, edges, orientation='horizontal', fill=True)",
        "sns.histplot(y=a, bins=edges, element='step')",
        "sns.histplot(y=a, bins=edges, element='step', fill=False)",
    ],
    "assert_same(plot.bars[0].heights, [5])": [
        "plt.hist(a, 1, histtype='step')",
        "plt.hist(a, 1, histtype='stepfilled')",
        "sns.histplot(a, bins=1, element='step')",
    ],
    TWO: [
        "plt.hist([a, b], edges, label=['a', 'b'])",
        "plt.hist([a, b], edges, label=['a', 'b'], histtype='step')",
        "plt.hist([a, b], edges, label=['a', 'b'], histtype='stepfilled', alpha=0.5)",
        "for name in 'ab': plt.hist(eval(name), edges, histtype='step', label=name)",
        "for one in (a, b): plt.hist(one, edges, histtype='step')\nplt.legend(['a', 'b'])",
        "one, two = (plt.hist(one, edges)[2] for one in (a, b)); plt.legend([two, one], ['b', 'a'])",
        "sns.displot(x=a + b, hue=groups, bins=edges)",
        *(
            f"sns.histplot(x=a + b, hue=groups, bins=edges, {options})"
            for options in (
                "multiple='dodge', palette=['r', 'g']",
                "element='step'",
                "element='step', fill=False",
                "element='step', multiple='stack'",
            )
        ),
    ],
    f"{TWO}; assert_same(plot.bars[1].bottoms, A)": [
        f"plt.hist([a, b], edges, label=['a', 'b'], color=['r', 'g'], stacked=True, histtype='{kind}')"
        for kind in ("bar", "step", "stepfilled")
    ],
    "assert [one.label for one in plot.lines if not one.guide] == ['a', 'b']": [
        "[one], [two] = plt.plot(a), plt.plot(b); plt.legend([two, one], ['b', 'a'])",
        "sns.kdeplot(x=a + b, hue=groups); plt.axvline(1)",
        "sns.kdeplot(y=a + b, hue=groups, multiple='stack')",
        "sns.histplot(x=a + b, hue=groups, kde=True)",
        "sns.ecdfplot(x=a + b, hue=groups)",
        "sns.kdeplot(x=a + b, hue=groups); plt.legend(labels=['b', 'a'])",
        "sns.lineplot(x=range(12), y=a + b, hue=groups)",
    ],
    "[bars] = plot.bars; assert_same([bars.names, bars.heights], [['p', 'q', 'r'], y])": [
        "for word, value in zip(words, y): plt.bar(word, value)",
        "plt.barh(words, y, xerr=0.1)",
        "sns.barplot(x=words, y=y, hue=words)",
    ],
    "assert [(p.title, p.xlabel, p.legend) for p in plots] == [('T', 'epoch', ['loss'])] * 2": [
        "plt.plot(y, label='loss'); plt.xlabel('epoch'); plt.legend(); plt.twinx().plot(x); plt.title('T')",
        "plt.xlabel('epoch'); plt.twinx().plot(y, label='loss'); plt.legend(); plt.suptitle('T')",
    ],
    "assert [(p.title, p.ylabel) for p in plots] == [('T', 'loss'), ('', '')]": [
        "plt.subplots(1, 2, sharex=True, sharey=True)[1][0].set(title='T', ylabel='loss')",
    ],
}
CASES = [
    (code, check)
    for check, codes in WAYS.items()
    for code in codes
    if find_spec("seaborn") or "sns." not in code
]
TESTS = """
from autograder import assert_same, figures_of, question

x, y, A, B, LEVEL = [1, 2, 3], [2.0, 0.5, 0.1], [2, 2, 0, 1], [1, 3, 1, 2], ([1, 1], "goal", "--", True)

def shape(bars):
    return [bars.positions, bars.widths, bars.bottoms, bars.heights]
""" + "".join(
    f"""
@question("draw")
def test_{number}(student):
    plots = figures_of(student.draw, {code!r})[-1].axes
    plot = plots[0]
    {check}
"""
    for number, (code, check) in enumerate(CASES)
)


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    allowed = ["numpy", "pandas", "matplotlib", *filter(find_spec, ["seaborn"])]
    return write_assignment(tmp_path_factory.mktemp("ways"), SOLUTION, TESTS, f"packages.allowed = {allowed}")


@pytest.fixture(scope="module")
def graded(assignment):
    return grade(assignment, {"right": SOLUTION})["right"]


def test_the_tests_pass_under_plain_pytest(assignment):
    pass_plain_pytest(assignment)


@pytest.mark.parametrize("number", range(len(CASES)), ids=[code for code, _ in CASES])
def test_they_pass_under_grading(graded, number):
    assert graded[f"test_{number}"] is None
