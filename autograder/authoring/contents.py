"""Every file of a release, but for the wheel."""

from fractions import Fraction

from autograder.authoring.handout import Handout
from autograder.authoring.notebook import build_notebook
from autograder.authoring.public_files import public_files
from autograder.authoring.solution import Solution
from autograder.authoring.starter import Starter
from autograder.authoring.wheel import pip_arguments
from autograder.course import Assignment
from autograder.results import Question, format_points


def release_files(
    assignment: Assignment, questions: tuple[Question, ...], solution: Solution
) -> dict[str, bytes]:
    handout, config, name = Handout(assignment), assignment.config, assignment.name
    requirements = pip_arguments(config.packages.allowed)
    points = [(each.id, _points(each, hidden=False), _points(each, hidden=True)) for each in questions]
    page = handout.page(name=name, requirements=requirements, points=points, manual=config.manual)
    return {
        **dict(handout.attachments()),
        **public_files(assignment, questions, filter(solution.is_variable, solution.answers)),
        "handout.html": page.encode(),
        f"{name}.py": Starter(solution, config).source.encode(),
        f"{name}.ipynb": build_notebook(assignment, questions, solution, handout.sections(), requirements),
    }


def _points(question: Question, *, hidden: bool) -> str:
    return format_points(sum((test.points for test in question.tests if test.hidden == hidden), Fraction(0)))
