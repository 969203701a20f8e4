"""Otter assignments for the tests: one made by the real `otter assign`, and small zips made directly."""

import json
import subprocess
import sys
import zipfile
from textwrap import dedent, indent

import nbformat
from nbformat.v4 import new_code_cell, new_notebook, new_output, new_raw_cell

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}

# Each question: its config, its answer, and its cases as (expression, value, config).
QUESTIONS = {
    "square": (
        "points: 2",
        "def square(x):\n    return x * x",
        [("square(2)", "4", ""), ("square(0)", "0", ""), ("square(-31)", "961", "hidden: true")],
    ),
    "q2": (
        "",
        "answer = int(np.loadtxt('data/sizes.csv').sum()) + helper.ONE",
        [("answer > 0", "True", "points: 0.5"), ("answer", "7", "hidden: true\npoints: 1.5")],
    ),
    # It takes the name that q2 used, so each must be checked where the notebook says.
    "q10": (
        "points: 3\nall_or_nothing: true",
        "answer = 'ten'",
        [("len(answer)", "3", ""), ("answer", "'ten'", "hidden: true")],
    ),
    "draw": ("", "draw = int(np.random.RandomState(SEED).randint(1000))", [("draw", "102", "")]),
    "stack": (
        "points: [0, 1]",
        "stack = [1, 2, 3]",
        [("len(stack)", "3", ""), ("stack.pop()", "3", "hidden: true")],
    ),
    # It sees what the hidden case above did. With no public case it has no check, and runs at the end.
    "rest": ("", "rest = list(stack)", [("rest", "[1, 2]", "hidden: true")]),
}


def otter(*commands, cwd):
    """Runs otter's own command line, several times for the price of one import."""
    script = (
        "import json, sys; from otter.cli import cli\n"
        "for words in json.loads(sys.argv[1]): cli(words, standalone_mode=False)"
    )
    words = json.dumps([list(map(str, command)) for command in commands])
    done = subprocess.run([sys.executable, "-c", script, words], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]


def master(config, *, doctests, seed):
    """The instructor's notebook, as it is once it has been run."""
    cells = [
        new_raw_cell("# ASSIGNMENT CONFIG\n" + dedent(config)),
        new_code_cell("import numpy as np\nfrom lib import helper"),
    ]
    for name, (settings, answer, cases) in QUESTIONS.items():
        cells += [
            new_raw_cell(f"# BEGIN QUESTION\nname: {name}\n{settings}"),
            new_raw_cell("# BEGIN SOLUTION"),
        ]
        cells += [new_code_cell(answer.replace("np.random.RandomState(SEED)", seed))]
        cells += [new_raw_cell("# END SOLUTION"), new_raw_cell("# BEGIN TESTS")]
        cells += [_test_cell(number, *case, doctests) for number, case in enumerate(cases)]
        cells += [new_raw_cell("# END TESTS"), new_raw_cell("# END QUESTION")]
    return nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}))


def _test_cell(number, expression, value, config, doctests):
    header = f'""" # BEGIN TEST CONFIG\n{config}\n""" # END TEST CONFIG\n' if config else ""
    if doctests:
        output = new_output("execute_result", {"text/plain": value}, execution_count=1)
        return new_code_cell(header + expression, outputs=[output])
    body = indent(f"assert eval({expression!r}, env) == {value}", "    ")
    return new_code_cell(f"{header}def test_{number}(env):\n{body}")


def doctest_file(name, *cases, **spec):
    """A case is its code, or a dict with it. Unlike otter's, it is public unless it says otherwise."""
    cases = [{"hidden": False, **(case if isinstance(case, dict) else {"code": case})} for case in cases]
    return f"OK_FORMAT = True\ntest = {dict(name=name, suites=[{'cases': cases}], **spec)!r}"


def make_zip(path, tests, settings=None, others=None):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("otter_config.json", json.dumps(settings or {}))
        for name, content in {
            **{f"tests/{k}.py": dedent(v) for k, v in tests.items()},
            **(others or {}),
        }.items():
            archive.writestr(name, content)
    return path
