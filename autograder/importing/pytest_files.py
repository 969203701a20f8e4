"""Writes converted tests as a pytest file."""

import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from textwrap import fill

from autograder.importing.conversion import ConvertedCode
from autograder.importing.edits import indented, quoted
from autograder.importing.original import OriginalQuestion, OriginalTest

_WIDTH = 100


@dataclass(eq=False)
class ConvertedTest:
    question: OriginalQuestion
    original: OriginalTest
    code: list[ConvertedCode]
    name: str
    title: str
    failure: str = ""  # when it was graded

    @property
    def problem(self) -> str:
        """Why it needs a person, if it does."""
        return next((each.problem for each in self.code if each.problem), self.failure)

    @property
    def cell(self) -> int:
        return next((each for each in self.code if each.problem), self.code[0]).original.number


def render_tests(tests: Sequence[ConvertedTest]) -> str:
    shared = {"question": "from autograder import question"}
    functions = []
    for test in tests:
        bodies = []
        for code in test.code:
            # Where two tests mean different things by one name, the later one keeps its own inside.
            clashes = any(shared.get(name, text) != text for name, text in code.shared.items())
            shared |= {} if clashes else code.shared
            bodies.append("\n".join([*(code.shared.values() if clashes else ()), code.body]))
        functions.append(_function(test, "\n\n".join(bodies)))
    imports = [text for text in shared.values() if text.startswith(("import ", "from "))]
    helpers = [text for text in shared.values() if text not in imports]
    return "\n\n\n".join([_import_block(imports), *helpers, *functions]) + "\n"


def _function(test: ConvertedTest, body: str) -> str:
    options = [quoted(test.question.id), f"points={_points(test.original.points)}"]
    if _calls_student_with_arguments(body):  # neither tool minded a changed argument
        options.append("may_change_arguments=True")
    hint, is_hidden = test.original.hint.strip(), test.original.hidden
    paragraphs = [test.title, *([hint] if hint and not is_hidden else [])]
    text = "\n\n".join(fill(each, _WIDTH) for each in paragraphs).replace("\\", "\\\\")
    text = re.sub(r'"(?="|$)', r'\\"', text).replace("\n", "\n    ").replace("\n    \n", "\n\n")
    lines = [f"@question({', '.join(options)})", f"def {test.name}(student):"]
    lines.append(f'    """{text}\n    """' if "\n" in text else f'    """{text}"""')
    if hint and is_hidden:  # students never saw it, and would see it in the docstring
        lines.append(fill(f"On failure: {hint}", _WIDTH, initial_indent="    # ", subsequent_indent="    # "))
    try:
        return "\n".join([*lines, indented(body)])
    except SyntaxError:
        return "\n".join([*lines, body])


def _calls_student_with_arguments(body: str) -> bool:
    """A method of a student's object, or a function that a helper is handed, counts too."""
    handed_on = re.search(r"(?m)^\s*(?!assert|np\.|print|partial_credit)[\w.]+\(.*\bstudent\.\w+[,)]", body)
    is_kept = any(
        re.search(rf"\b{name}(\.\w+)?\([^)]", body) for name in re.findall(r"(\w+) = student\.", body)
    )
    return bool(re.search(r"\bstudent(\.\w+)+\([^)]", body) or handed_on or is_kept)


def _points(points: Fraction) -> str:
    decimal = f"{float(points):g}"
    return decimal if Fraction(decimal) == points else f"{points.numerator} / {points.denominator}"


def _import_block(texts: Iterable[str]) -> str:
    """The standard library, other packages and ours, with one line for each module."""
    names: dict[str, set[str]] = {}
    for line in (line for text in texts for line in text.split("\n")):
        start, _, name = line.partition(" import ") if line.startswith("from ") else (line, "", "")
        names.setdefault(start, set()).update(filter(None, [name]))
    groups: list[list[str]] = [[], [], []]
    for start in sorted(names, key=lambda start: (start.startswith("from "), start)):
        package = start.split()[1].partition(".")[0]
        group = 0 if package in sys.stdlib_module_names else 2 if package == "autograder" else 1
        groups[group].append(f"{start} import {', '.join(sorted(names[start]))}" if names[start] else start)
    return "\n\n".join("\n".join(group) for group in groups if group)
