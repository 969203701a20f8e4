"""Every file of a release, but for the wheel."""

from collections.abc import Sequence
from fractions import Fraction

from autograder.authoring.release.handout import Handout, linked_from_notebook
from autograder.authoring.release.notebook import build_notebook, starter_cells
from autograder.authoring.release.public_files import public_files, public_tests
from autograder.authoring.release.starter import Starter
from autograder.authoring.release.wheel import packages_to_install, pip_arguments
from autograder.authoring.solution import Solution
from autograder.course.assignment import GIVEN
from autograder.errors import AssignmentError
from autograder.limits import Limits
from autograder.results import Question, format_points


def release_files(solution: Solution, questions: Sequence[Question], limits: Limits) -> dict[str, bytes]:
    starters, reading = starters_and_handout(solution, questions)
    files = reading | public_files(solution, questions, limits, starters)
    for name, content in solution.assignment.given_files().items():
        if name in starters or files[name] != content:
            raise AssignmentError(
                f"{solution.assignment.folder / GIVEN} holds {name}, which is the name of a file that the "
                "release makes. Rename or delete it: a module's starter comes from the reference."
            )
    return files


def starters_and_handout(
    solution: Solution, questions: Sequence[Question]
) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """The files that students work in, and those that they only read."""
    assignment, starter = solution.assignment, Starter(solution)
    handout, config, name = Handout(assignment), assignment.config, assignment.name
    scripts = starter.modules()
    if not solution.code.notebook:
        scripts.setdefault(f"{name}.py", starter.script())
    cells = starter_cells(solution, questions, handout.sections())
    given = [content for path, content in assignment.given_files().items() if path.endswith(".py")]
    code = [cell.source for cell in cells if cell.kind == "code"]
    sources: list[str | bytes] = [*scripts.values(), *code, *given, *public_tests(assignment).values()]
    packages = packages_to_install(config.packages.allowed, sources)
    page = handout.page(
        name=name,
        has_script=not solution.code.notebook,
        modules=[path for path in starter.modules() if not path.endswith("__init__.py")],
        requirements=pip_arguments(packages),
        points=[(each.id, _points(each, hidden=False), _points(each, hidden=True)) for each in questions],
        manual=config.manual,
    )
    starters = {path: source.encode() for path, source in scripts.items()}
    starters[f"{name}.ipynb"] = build_notebook(solution, cells, packages)
    prose = [cell.source for cell in cells if cell.kind == "markdown" and solution.code.notebook]
    linked = {**dict(handout.attachments()), **dict(linked_from_notebook(assignment, prose))}
    return starters, {**linked, "handout.html": page.encode()}


def _points(question: Question, *, hidden: bool) -> str:
    return format_points(sum((test.points for test in question.tests if test.hidden == hidden), Fraction(0)))
