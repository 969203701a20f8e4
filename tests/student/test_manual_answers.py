"""Answers that are marked by hand are found again, whatever students do to the cells."""

import json

import pytest

from autograder.submission.answer_cells import answer_comment, answer_source, answer_tag
from autograder.submission.manual import find_manual_answers

PROSE, PLOT, OTHER = "Small penalties overfit the noise.", "plt.plot(alphas, errors)", "Use more rows."
STARTER = {
    "title": ("markdown", "# Ridge regression\n\nFit a model, and choose its penalty."),
    "given": ("code", "import matplotlib.pyplot as plt\nalphas = [0.1, 1, 10]\nplt.figure(figsize=(8, 6))"),
    "ask_plot": ("markdown", "## The curve\n\nPlot the validation error against the penalty."),
    "plot": ("code", answer_source("q1", "code", "plt.xscale('log')\n...")),
    "ask_why": ("markdown", "## Why\n\nExplain the shape of the curve. Which is it?\n\nbias\nvariance"),
    "why": ("markdown", answer_source("q1.b", "markdown")),
    "ask_next": ("markdown", "What would you try next, and for what reason?"),
    "next": ("markdown", answer_source("next", "markdown")),
    "stub": ("code", "best_alpha = ..."),
    "check": ("code", 'check("best_alpha")'),
    "hand_in": ("markdown", "## Hand in\n\nSave this notebook, and then run the command."),
}
QUESTIONS = {"plot": "q1", "why": "q1.b", "next": "next"}


def md(text, tag=None):
    return "markdown", text, tag


def code(text, tag=None):
    return "code", text, tag


def edited(**changes):
    """The starter's cells, with a list of cells in place of each one that is named."""
    return [cell for name, given in STARTER.items() for cell in changes.get(name, [(*given, None)])]


def notebook(cells):
    listed = [
        {"cell_type": kind, "source": source, "metadata": {"tags": [answer_tag(tag)]} if tag else {}}
        | ({"outputs": []} if kind == "code" else {})
        for kind, source, tag in cells
    ]
    return json.dumps({"nbformat": 4, "nbformat_minor": 0, "metadata": {}, "cells": listed}).encode()


def find(files, starter=None):
    starter = list(STARTER.values()) if starter is None else starter
    found = find_manual_answers(list(QUESTIONS.values()), starter, files, next(iter(files)))
    return {answer.question: answer for answer in found}


def text_of(name):
    return STARTER[name][1]


def test_an_untouched_starter_is_blank_and_found():
    found = find({"hw.ipynb": notebook(edited())})
    assert [(each.is_blank, each.cells) for each in found.values()] == [
        (True, (4,)),
        (True, (6,)),
        (True, (8,)),
    ]


WAYS = {
    "in place of the placeholder": {"why": [md(f"**Answer (q1.b):**\n\n{PROSE}")]},
    "after the placeholder": {"why": [md(f"{text_of('why')} {PROSE}")]},
    "on the label's line": {"why": [md(f"**Answer (q1.b):** {PROSE}")]},
    "over the whole cell": {"why": [md(PROSE)]},
    "in a new cell below": {"why": [md(text_of("why")), md(PROSE)]},
    "in a new cell above": {"why": [md(PROSE), md(text_of("why"))]},
    "in a raw cell": {"why": [("raw", PROSE, None)]},
    "in the prompt's cell": {"ask_why": [md(f"{text_of('ask_why')}\n\n{PROSE}")]},
    "above the prompt, in its cell": {"ask_why": [md(f"{PROSE}\n{text_of('ask_why')}")]},
    "on the prompt's line": {"ask_why": [md(text_of("ask_why").replace("it?", f"it? {PROSE}"))], "why": []},
    "in a copy of the prompt": {"why": [md(f"{text_of('ask_why').split('bias')[0][8:]}{PROSE}")]},
    "with the prompt deleted": {"ask_why": [], "why": [md(f"answer to Q1.B: {PROSE}")]},
    "with only the tag left": {"ask_why": [], "why": [md(PROSE, "q1.b")]},
    "in a copy of another answer cell": {"why": [md(PROSE, "next")], "next": [md(text_of("next"), "next")]},
    "at the end": {"hand_in": [md(text_of("hand_in")), md(f"q1.b: {PROSE}")]},
    "in merged cells": {
        "ask_why": [md("\n\n".join([text_of("ask_why"), PROSE, text_of("ask_next"), text_of("next")]))],
        **{name: [] for name in ("why", "ask_next", "next")},
    },
}


@pytest.mark.parametrize("way", WAYS)
def test_prose_is_found(way):
    found = find({"hw.ipynb": notebook(edited(**WAYS[way], stub=[code("best_alpha = min(alphas)")]))})
    assert (found["q1.b"].text, found["q1.b"].code) == (PROSE, "")
    assert found["q1.b"].cells
    assert all(found[other].is_blank and found[other].cells for other in ("q1", "next"))


def test_a_one_word_answer_that_the_prompt_also_has():
    for changes in ({"why": [md("variance")]}, {"ask_why": [md(text_of("ask_why") + "\n\nvariance")]}):
        assert find({"hw.ipynb": notebook(edited(**changes))})["q1.b"].text == "variance"


def test_split_code_that_copies_given_code_keeps_all_its_cells():
    cells = [code(text_of("plot")), code(f"{text_of('given')}\n{PLOT}"), md(OTHER)]
    answer = find({"hw.ipynb": notebook(edited(plot=cells))})["q1"]
    assert answer.code.startswith("plt.xscale") and answer.code.endswith(PLOT)
    assert (answer.text, answer.cells) == (OTHER, (4, 5, 6))


def test_a_copied_label_yields_to_the_prompt_above_it():
    why, following = (md(f"**Answer (q1.b):** {text}") for text in (PROSE, OTHER))
    found = find({"hw.ipynb": notebook(edited(why=[why], next=[following]))})
    assert (found["q1.b"].text, found["next"].text) == (PROSE, OTHER)


@pytest.mark.parametrize(
    "changes",
    [
        {"why": []},
        {"why": [], "ask_why": []},
        {"hand_in": [md("The curve falls and then rises, since a large penalty adds bias to the fit.")]}
        | {"check": [code(text_of("check"))]},
    ],
)
def test_not_found_differs_from_blank(changes):
    assert find({"hw.ipynb": notebook(edited(**changes))})["q1.b"].cells == ()


def test_a_plot_drawn_in_a_given_cell_is_not_taken_for_a_blank():
    found = find({"hw.ipynb": notebook(edited(given=[code(f"{text_of('given')}\n{PLOT}")]))})
    assert (found["q1"].cells, found["q1.b"].cells) == ((), (6,))


def as_colab_script(cells):
    return "\n\n".join(text if kind == "code" else f'"""{text}"""' for kind, text, _ in cells)


def as_jupyter_script(cells):
    return "\n\n".join(
        f"# In[1]:\n\n\n{text}\n" if kind == "code" else "# " + text.replace("\n", "\n# ")
        for kind, text, _ in cells
    )


@pytest.mark.parametrize("export", [as_colab_script, as_jupyter_script])
def test_an_exported_script(export):
    assert all(each.is_blank and each.cells for each in find({"hw.py": export(edited()).encode()}).values())
    cells = edited(why=[md(PROSE)], plot=[code(text_of("plot").replace("...", PLOT))])
    found = find({"hw.py": export(cells).encode()})
    assert (found["q1.b"].text, found["q1"].code) == (PROSE, f"plt.xscale('log')\n{PLOT}")
    assert found["next"].is_blank


def test_the_answer_may_be_in_the_other_starter():
    script = answer_comment("next").replace("Write your answer here.", OTHER) + "\nprint(1)\n"
    answer = find({"hw.ipynb": notebook(edited()), "hw.py": script.encode()})["next"]
    assert (answer.text, answer.code, answer.cells) == (OTHER, "", (0,))


def test_a_damaged_file_has_no_answers():
    assert not any(each.cells for each in find({"hw.ipynb": b'{"cells": [\xff'}).values())
