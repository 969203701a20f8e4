"""What solution marks take out of a starter, and what can never get past them."""

import json
from textwrap import dedent

import nbformat
import pytest
from masters import cell_sources, code, course_with, markdown, master, released

from autograder.authoring.verify.leaks import find_leaks, find_repeats
from autograder.errors import AssignmentError
from autograder.files import zip_tree

YOURS = "# Your code here"


def release_of(tmp_path, *cells, reads="student.x", config="", metadata=(), **files):
    notebook = master(*cells, 'check("q")', **dict(metadata))
    return released(course_with(tmp_path, {"solution.ipynb": notebook}, {"q": reads}, config, **files))


@pytest.mark.parametrize(
    ("source", "starter"),
    [
        ("x = 41 + 1  # SOLUTION\nx", "x = ...\nx"),
        ("x = 42  # why  #SOLUTION", "x = ..."),
        ("x = max(\n    41,  # SOLUTION\n    42,\n)", "x = ..."),
        ("x, y = divmod(42, 5)  # SOLUTION", "x, y = ..., ..."),
        ("x = {}\nx['a'] = 42  # SOLUTION\nx[len(x) > 0] = 1  # SOLUTION", "x = {}\nx['a'] = ...\n..."),
        ("t = 41  # SOLUTION NO PROMPT\nx = t + 1  # SOLUTION", "x = ..."),
        ("x = 0\nfor i in range(42):  # SOLUTION\n    x += i", "x = 0\n..."),
        ("# BEGIN SOLUTION\nt = 41\nx = t + 1\n# END SOLUTION", f"{YOURS}\nx = ..."),
        ("### BEGIN SOLUTION\nx = 42\n### END SOLUTION", f"{YOURS}\nx = ..."),
        (
            "# BEGIN SOLUTION\nfrom math import e, pi\nx = e\n# END SOLUTION\nprint(pi)",
            f"{YOURS}\nfrom math import pi\nx = ...\nprint(pi)",
        ),
        ("%%time\nx = 42  # SOLUTION", "%%time\nx = ..."),
        ("%time x = 42  # SOLUTION", "..."),
        ("import os  # IGNORE\nseed = 1  # SEED\nx = 42  # SOLUTION", "x = ..."),
        (
            "# BEGIN SOLUTION NO PROMPT\nx = 42\n# END SOLUTION\n"
            '""" # BEGIN PROMPT\nx = ... + 1\n"""; # END PROMPT',
            "x = ... + 1",
        ),
        (
            "def x(a):\n    b = a\n    # BEGIN SOLUTION\n    b += 42\n    # END SOLUTION\n    return b",
            f"def x(a):\n    b = a\n    {YOURS}\n    raise NotImplementedError\n    return b",
        ),
        (
            "# BEGIN SOLUTION\ndef _h(): return 42\n"
            'def x(a):\n    """Add 42."""\n    return _h()\n# END SOLUTION',
            f"{YOURS}\ndef x(a):\n    raise NotImplementedError",
        ),
        (
            "class x:\n    def f(self):\n        return 1\n    def g(self):\n        return 42  # SOLUTION",
            "class x:\n    def f(self):\n        return 1\n    def g(self):\n        return ...",
        ),
        (
            "class x:\n    # BEGIN SOLUTION\n    def _f(self): return 42\n"
            "    def g(self): return 42\n    # END SOLUTION",
            f"class x:\n    {YOURS}\n    def g(self):\n        raise NotImplementedError",
        ),
        ("x = [\n    # BEGIN SOLUTION\n    42,\n    # END SOLUTION\n]", f"x = [\n    ...  {YOURS}\n]"),
        ("x = 42  # SOLUTION\r\nx\r\n", "x = ...\nx"),
    ],
)
def test_what_is_left_of_a_cell(tmp_path, source, starter):
    _, files = release_of(tmp_path, source)
    assert cell_sources(files["a.ipynb"])[1] == starter


@pytest.mark.parametrize(
    "cell",
    [
        *(f"x = 42  # {mark}" for mark in ("SOLUTON", "solution", "SOLUTIONS", "SOLN", "SOLUTION: by heart")),
        "x = 42  # SOLUTION  # by heart",
        "x = 42  # SOLUTION NO PROMT",
        *(
            f"# {begin}\nx = 42\n# {end}"
            for begin, end in [
                ("BEGIN SOLUTON", "END SOLUTON"),
                ("begin solution", "end solution"),
                ("START SOLUTION", "END SOLUTION"),
                ("SOLUTION BEGIN", "SOLUTION END"),
                ("BEGIN_SOLUTION", "END_SOLUTION"),
                ("BEGINSOLUTION", "ENDSOLUTION"),
                ("BEGN SOLUTION", "EDN SOLUTION"),
                ("BEGIN SOLUTION", "END"),
                ("BEGIN SOLUTION", "BEGIN SOLUTION"),
                ("BEGIN", "END SOLUTION"),
                ("SOLUTION", ""),
                ("BEGIN HIDDEN TESTS", "END HIDDEN TESTS"),
            ]
        ),
        "# BEGIN SOLUTION\nif True:\n# END SOLUTION\n    x = 42",
        markdown("<!-- BEGIN SOLUTION -->\nIt is 42."),
        markdown("<!-- BEGIN SOLUTOIN -->\nIt is 42.\n<!-- END SOLUTOIN -->"),
        markdown("**Solution:** it is 42."),
        markdown("Why?\n\nSOLUTION: it is 42."),
    ],
)
def test_a_misspelt_or_unclosed_mark_is_an_error_with_its_cell(tmp_path, cell):
    with pytest.raises(AssignmentError, match=r"solution.ipynb, cell 2, line \d"):
        release_of(tmp_path, markdown("# A"), cell)


@pytest.mark.parametrize(
    "cell",
    [
        "n = 1  # the closed-form solution is faster",
        "n = 1  # resolution",
        "n = 1  # selection",
        "# SEED\nn = 1",
        markdown("## The solution of least squares\n\nYour solution must be fast."),
        markdown("### Solution"),
    ],
)
def test_ordinary_words_are_no_marks(tmp_path, cell):
    _, files = release_of(tmp_path, "x = 42  # SOLUTION", cell)
    assert cell_sources(files["a.ipynb"])[2] == (cell if isinstance(cell, str) else cell["source"])


def test_nothing_leaks_through_outputs_metadata_attachments_or_prose(tmp_path):
    output = {"output_type": "stream", "name": "stdout", "text": "SECRET"}
    pictures = {"shown.png": {"image/png": "AAAA"}, "key.png": {"image/png": "SECRET"}}
    _, files = release_of(
        tmp_path,
        markdown(
            """
            ![](attachment:shown.png) ![](box.svg) <!-- SECRET -->
            <!-- BEGIN SOLUTION -->
            SECRET ![](attachment:key.png) ![](key.svg)
            <!-- END SOLUTION -->
            """,
            attachments=pictures,
        ),
        markdown("**SOLUTION:** SECRET"),
        markdown("=== BEGIN MARK SCHEME ===\nSECRET\n=== END MARK SCHEME ==="),
        code("x = 'SECRET'  # SOLUTION", outputs=[output], metadata={"note": "SECRET", "tags": ["SECRET"]}),
        code("y = 'SECRET'", metadata={"nbgrader": {"solution": True}}),
        "# IGNORE\nprint('SECRET')",
        config='[manual.essay]\npoints = 1\nrubric = [{ text = "SECRET", points = 1 }]',
        metadata={"widgets": {"state": "SECRET"}},
        **{"box.svg": "<svg/>", "key.svg": "SECRET", "given/.ipynb_checkpoints/old.py": "SECRET"},
        **{"hidden_data/labels.txt": "SECRET"},
    )
    assert [name for name, content in files.items() if b"SECRET" in content] == []
    nbformat.validate(nbformat.reads(files["a.ipynb"].decode(), 4))
    assert list(json.loads(files["a.ipynb"])["cells"][0]["attachments"]) == ["shown.png"]
    assert "box.svg" in files


ANSWER = "x = sorted(range(100), key=lambda number: (number % 7, -number))"


@pytest.mark.parametrize(
    ("files", "leak"),
    [
        ({"given/helper.py": ANSWER}, "helper.py would give away the solution at"),
        ({"given/helper.py": "y = 1  # SOLUTION"}, "helper.py has solution marks"),
        ({"given/demo.ipynb": master(code("1", outputs=[{"text": [ANSWER]}]))}, "demo.ipynb would give away"),
        ({"given/helper.py": ANSWER.encode("utf-16")}, "helper.py would give away"),
        ({"data/all.zip": zip_tree({"old.py": ANSWER.encode()})}, "all.zip/old.py would give away"),
        ({"given/old.html": ANSWER.replace("(", "<span class='p'>(</span>")}, "old.html would give away"),
        ({"given/old.ipynb.bak": master("y = 1  # SOLUTION\ny")}, "old.ipynb.bak has solution marks"),
        ({"given/notes.md": "<!-- begin solution -->"}, "notes.md has solution marks"),
        ({"data/y.txt": "1 0", "hidden_data/y.txt": "1 0"}, "data/y.txt would give away"),
        ({"data/y.txt": "1 0", "test_hidden.py": "Y = open('data/y.txt')"}, "named only in test_hidden.py"),
    ],
)
def test_a_leak_through_another_file_is_found(tmp_path, files, leak):
    assert leak in find_leaks(*release_of(tmp_path, f"{ANSWER}  # SOLUTION", **files))[0]


def test_data_that_the_solution_wrote_is_a_leak(tmp_path):
    cell = "x = clean()  # SOLUTION\nx.to_csv('data/clean.csv')"
    [leak] = find_leaks(*release_of(tmp_path, cell, **{"data/clean.csv": "1", "data/raw.csv": "2"}))
    assert leak.startswith("data/clean.csv would give away")


def test_an_answer_without_any_mark_is_a_leak(tmp_path):
    [leak] = find_leaks(*release_of(tmp_path, ANSWER))
    assert "cell 2, line 1: no solution to `q` is marked" in leak


def test_manual_questions_get_answer_cells_in_their_places(tmp_path):
    config = '[manual]\nwhy = 2\nplot = 1\nlast = { points = 1, prompt = "Anything else?" }'
    _, files = release_of(
        tmp_path,
        markdown("Why?\n<!-- BEGIN SOLUTION -->\nBecause.\n<!-- END SOLUTION -->"),
        'check("why")',
        "figure = 1\ndraw(figure)  # SOLUTION",
        'check("plot")',
        "x = 42  # SOLUTION",
        config=config,
    )
    cells = json.loads(files["a.ipynb"])["cells"]
    answers = {cell["metadata"]["tags"][0]: n for n, cell in enumerate(cells) if cell["metadata"]}
    sources = cell_sources(files["a.ipynb"])
    assert sources[answers["answer:why"] + 1] == 'check("why")'
    assert sources[answers["answer:plot"]].endswith("figure = 1\n...")
    assert sources[answers["answer:last"] - 1].endswith("Anything else?")


def script_starter(tmp_path, source, *questions):
    reads = {question: f"student.{question}" for question in questions}
    _, files = released(course_with(tmp_path, {"solution.py": source}, reads))
    return files["a.py"].decode(), cell_sources(files["a.ipynb"])


def test_given_code_stays_where_it_is_and_questions_are_in_the_references_order(tmp_path):
    source = """
        def scale(x):
            return 42 * x

        SCALED = scale(2)  # given

        class Model:
            def _shift(self, x):  # given
                return x + 1

            def fit(self):
                # given
                return 42
    """
    script, cells = script_starter(tmp_path, source, "Model", "scale")
    order = ["def scale", "SCALED = scale(2)", "class Model", "return x + 1", "def fit"]
    for text in (script, "\n".join(cells)):
        assert sorted(order, key=text.index) == order
        assert "return 42" not in text


def test_a_script_with_marks_keeps_the_rest_but_not_an_unmarked_answer_or_its_helper(tmp_path):
    source = """
        import math

        # A comment for students.
        def show(x):
            print(x)

        def _trick(x):
            return 42 * x

        def whole(x):
            return _trick(x)

        def half(x):
            y = abs(x)
            return 42 * y  # SOLUTION
    """
    script, _ = script_starter(tmp_path, source, "whole", "half")
    assert dedent(source).split("def _trick")[0].strip() in script
    assert "y = abs(x)\n    return ..." in script
    assert "def whole(x):\n    raise NotImplementedError" in script
    assert "42" not in script
    assert "_trick" not in script


def test_a_misspelt_mark_in_a_script_names_its_line(tmp_path):
    with pytest.raises(AssignmentError, match=r"solution.py:2: .* looks like a solution mark"):
        script_starter(tmp_path, "def f():  # given\n    return 42  # solution\ndef g(): return f()", "g")


@pytest.mark.parametrize(
    "cell",
    [
        "def x():  # SOLUTION\n    return SECRET()",
        "def x():\n    for _ in range(2):  # SOLUTION\n        SECRET()",
        "# BEGIN MARK SCHEME\nkey = SECRET()\n# END MARK SCHEME\nx = key  # SOLUTION",
    ],
)
def test_the_list_of_given_code_holds_nothing_that_the_starter_lacks(tmp_path, cell):
    assert b"SECRET" not in b"".join(release_of(tmp_path, cell)[1].values())


def test_a_copy_of_many_short_solutions_is_a_leak(tmp_path):
    lines = ["a = rows.mean(0)", "b = rows.std(0)", "x = (rows - a) / b"]
    cells = [f"{line}  # SOLUTION" for line in lines]
    [leak] = find_leaks(*release_of(tmp_path, *cells, **{"given/old.py": "\n".join(lines)}))
    assert leak == "old.py would give away most of the marked solutions"


def test_marks_work_in_a_handout_and_in_a_tag_that_is_nearly_right(tmp_path):
    handout = "Why?\n<!-- BEGIN SOLUTION -->\nSECRET\n<!-- END SOLUTION -->\nAnd how?"
    _, files = release_of(
        tmp_path, code("x = SECRET", metadata={"tags": ["Solutions"]}), **{"handout.md": handout}
    )
    assert b"And how?" in files["handout.html"]
    assert b"SECRET" not in b"".join(files.values())
    nbformat.validate(nbformat.reads(files["a.ipynb"].decode(), nbformat.NO_CONVERT))


@pytest.mark.parametrize(
    ("prose", "leaks"),
    [("**Answer:** Because the variance grows with it.", 1), ("Answer: write a sentence or two here.", 0)],
)
def test_an_unmarked_model_answer_is_a_leak(tmp_path, prose, leaks):
    cells = markdown(prose), 'check("why")', "x = 1  # SOLUTION"
    assert len(find_leaks(*release_of(tmp_path, *cells, config="[manual]\nwhy = 1"))) == leaks


def test_an_accepted_repeat_excuses_that_code_in_the_public_tests_and_nothing_else(tmp_path):
    cell, reads = f"{ANSWER}  # SOLUTION", f"student.x; {ANSWER}"
    [repeat] = find_repeats(*(release := release_of(tmp_path, cell, reads=reads)))
    assert repeat.key in find_leaks(*release)[0]
    config = f'[accepted_repeats]\n{repeat.key} = "Public in earlier years."'
    assert not find_leaks(*release_of(tmp_path, cell, reads=reads, config=config))
    edited = [text.replace(ANSWER, f"{ANSWER} + 1") for text in (cell, reads)]
    assert find_leaks(*release_of(tmp_path, edited[0], reads=edited[1], config=config))
    assert find_leaks(*release_of(tmp_path, cell, reads=reads, config=config, **{"given/old.py": ANSWER}))
