"""One class and ten fixed checks, in the form that each grader takes."""

import ast
import copy
import random
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell

ROOT = Path(__file__).resolve().parent.parent
SOLUTION = (ROOT / "reference/error_metrics/solution.py").read_text(encoding="utf-8")
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}

# For each question a public check, then a hidden one, of a point each: two arguments and the answer.
CHECKS = {
    "mse": [([1.0, 2.0, 3.0], [1.0, 2.0, 6.0], 3.0), ([0.5, -1.0], [1.5, 2.0], 5.0)],
    "rmse": [([0.0, 0.0], [3.0, 3.0], 3.0), ([1.0, 8.0], [0.0, 1.0], 5.0)],
    "mae": [([4.0, 6.0], [1.0, 5.0], 2.0), ([1.0, 2.0, 3.0], [3.0, 2.0, 2.0], 1.0)],
    "accuracy": [([0, 1, 1, 0], [0, 1, 0, 0], 0.75), ([2, 1, 0, 2, 2], [2, 0, 0, 1, 1], 0.4)],
    "roc_auc": [([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], 0.75), ([0, 1, 0, 1], [0.5, 0.5, 0.2, 0.2], 0.5)],
}
WRONG = {
    "mse": "np.sum((a - b) ** 2)",
    "rmse": "np.mean((a - b) ** 2)",
    "mae": "np.mean(a - b)",
    "accuracy": "100 * np.mean(a == b)",
    "roc_auc": "np.greater.outer(*_by_class(a, b)).mean()",
}

_PARTS = {getattr(node, "name", ""): ast.unparse(node) for node in ast.parse(SOLUTION).body}
_SET_UP = "\n\n".join(source for name, source in _PARTS.items() if name not in CHECKS)

Answers = dict[str, str]  # the cell of each question


def make_class(size: int, *, own_last_digits: bool = False) -> dict[str, Answers]:
    """No two students' code is alike. Any five in a row hold two with a wrong answer.

    With `own_last_digits`, no two students' results are quite equal either, so the judge can skip nothing.
    """
    students = {}
    for number in range(size):
        chance = random.Random(number)
        answers = {question: _PARTS[question] for question in CHECKS}
        if is_wrong(number):
            question = list(WRONG)[(number + number // 5) % len(WRONG)]
            body = f"_check_lengths(a, b)\n    return float({WRONG[question]})"
            answers[question] = f"def {question}(a, b):\n    {body}"
        for question in answers:
            if own_last_digits:
                answers[question] = answers[question].replace(
                    "return ", f"return {1 - 1e-14 * (number + 1)} * "
                )
            first, second = [0, 1, *chance.choices([0, 1], k=6)], chance.choices(range(100), k=8)
            answers[question] += f"\n\nprint({number}, {question}(np.array({first}), np.array({second})))"
        students[f"s{number:04}"] = answers
    return students


def is_wrong(number: int) -> bool:
    return number % 5 in (1, 3)


def hand_in(handout: nbformat.NotebookNode, answers: Answers, path: Path) -> None:
    notebook = copy.deepcopy(handout)
    for cell in notebook.cells:
        for question, source in answers.items():
            if cell.source.startswith(f"def {question}("):
                cell.source = source
    write_notebook(notebook, path)


def write_notebook(notebook: nbformat.NotebookNode, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(nbformat.v4.writes(notebook), encoding="utf-8")


def _conditions(question: str, prefix: str = "") -> Iterator[tuple[bool, str]]:
    """Whether each check is hidden, and what it asserts."""
    for hidden, (first, second, answer) in zip((False, True), CHECKS[question], strict=True):
        yield hidden, f"abs({prefix}{question}(np.array({first}), np.array({second})) - {answer}) < 1e-9"


def _heading(question: str) -> nbformat.NotebookNode:
    return new_markdown_cell(f"## {question}\n\nWrite `{question}` in the cell below.")


def plain_handout() -> nbformat.NotebookNode:
    cells = [cell for question in CHECKS for cell in (_heading(question), new_code_cell(_PARTS[question]))]
    return new_notebook(cells=[new_code_cell(_SET_UP), *cells], metadata=KERNEL)


def write_our_course(course: Path) -> Path:
    """Returns the assignment's folder."""
    tests = dict.fromkeys((False, True), "import numpy as np\nfrom autograder import question\n")
    for question in CHECKS:
        for hidden, condition in _conditions(question, "student."):
            tests[hidden] += (
                f"\n@question({question!r}, points=1)\ndef test_{question}_{hidden:d}(student):\n"
                f'    """A fixed case."""\n    assert {condition}\n'
            )
    files = {
        "assignments/ten/assignment.toml": 'title = "Ten fixed checks"\n',
        "assignments/ten/test_public.py": tests[False],
        "assignments/ten/test_hidden.py": tests[True],
        "reference/ten/solution.py": SOLUTION,
    }
    for name, text in files.items():
        (course / name).parent.mkdir(parents=True, exist_ok=True)
        (course / name).write_text(text, encoding="utf-8")
    return course / "assignments/ten"


def prairielearn_tests() -> str:
    """One process of the student's for all ten, which is that grader's fastest way."""
    text = 'import numpy as np\nimport pytest\n\nstudent_code_pattern = "hw.ipynb"\nsandbox_timeout = 30\n'
    for question in CHECKS:
        for hidden, condition in _conditions(question):
            asked = condition.replace(f"{question}(", f"module_sandbox.query_function({question!r}, ", 1)
            text += (
                f"\n@pytest.mark.grading_data(name='{question}-{hidden:d}', points=1)\n"
                f"def test_{question}_{hidden:d}(module_sandbox):\n    assert {asked}\n"
            )
    return text


def otter_master() -> nbformat.NotebookNode:
    cells = [new_raw_cell("# ASSIGNMENT CONFIG\ngenerate: true"), new_code_cell(_SET_UP)]
    for question in CHECKS:
        cells += [new_raw_cell(f"# BEGIN QUESTION\nname: {question}\npoints: 2"), _heading(question)]
        cells += [new_raw_cell("# BEGIN SOLUTION"), new_code_cell(_PARTS[question])]
        cells += [new_raw_cell("# END SOLUTION"), new_raw_cell("# BEGIN TESTS")]
        for hidden, condition in _conditions(question):
            output = new_output("execute_result", {"text/plain": "True"}, execution_count=1)
            cells.append(new_code_cell("# HIDDEN\n" * hidden + condition, outputs=[output]))
        cells += [new_raw_cell("# END TESTS"), new_raw_cell("# END QUESTION")]
    return new_notebook(cells=cells, metadata=KERNEL)


def nbgrader_master() -> nbformat.NotebookNode:
    def cell(source: str, name: str, **kind: object) -> nbformat.NotebookNode:
        plain = {"schema_version": 3, "grade_id": name, "grade": False, "solution": False, "locked": False}
        return new_code_cell(source, metadata={"nbgrader": plain | kind})

    cells = [new_code_cell(_SET_UP)]
    for question in CHECKS:
        stub = f"def {question}(a, b):\n    ### BEGIN SOLUTION\n    pass\n    ### END SOLUTION"
        cells += [_heading(question), cell(stub, question, solution=True)]
        for hidden, condition in _conditions(question):
            test = f"assert {condition}"
            source = f"### BEGIN HIDDEN TESTS\n{test}\n### END HIDDEN TESTS" if hidden else test
            cells.append(cell(source, f"{question}-{hidden:d}", grade=True, locked=True, points=1))
    return new_notebook(cells=cells, metadata=KERNEL)
