"""Every file of a release, but for the wheel."""

from fractions import Fraction

from autograder.authoring.release.handout import Handout
from autograder.authoring.release.notebook import build_notebook
from autograder.authoring.release.public_files import public_files, public_tests
from autograder.authoring.release.starter import Starter
from autograder.authoring.release.wheel import packages_to_install, pip_arguments
from autograder.authoring.solution import Solution
from autograder.course import Assignment
from autograder.results import Question, format_points


def release_files(
    assignment: Assignment, questions: tuple[Question, ...], solution: Solution
) -> dict[str, bytes]:
    handout, config, name = Handout(assignment), assignment.config, assignment.name
    starter, tests = Starter(solution, config).source, public_tests(assignment)
    packages = packages_to_install(config.packages.allowed, [starter, *tests.values()])
    points = [(each.id, _points(each, hidden=False), _points(each, hidden=True)) for each in questions]
    page = handout.page(name=name, requirements=pip_arguments(packages), points=points, manual=config.manual)
    starters = {
        f"{name}.py": starter.encode(),
        f"{name}.ipynb": build_notebook(assignment, questions, solution, handout.sections(), packages),
    }
    return {
        **dict(handout.attachments()),
        **public_files(assignment, questions, filter(solution.is_variable, solution.answers), starters),
        "handout.html": page.encode(),
    }


def _points(question: Question, *, hidden: bool) -> str:
    return format_points(sum((test.points for test in question.tests if test.hidden == hidden), Fraction(0)))
