"""What is sent to a worker or to Gradescope."""

from importlib.metadata import version

from support import write_files

from autograder.course import load_assignment
from autograder.course.packing import course_files, course_packages, load_shipped

KEPT = {
    "assignments/hw/assignment.toml": 'title = "T"\n[packages]\nallowed = ["sklearn", "math"]',
    "assignments/hw/test_hidden.py": "import autograder, test_public\ndef test():\n    from yaml import load",
    "assignments/hw/data/rows": "1",
    "reference/hw/solution.py": "import numpy.linalg",
    "reference/hw/mistakes/one/wrong.py": "import pandas",
}
LEFT = ["assignments/other/x.py", "assignments/hw/__pycache__/x", "reference/hw/.git/x", "reference/hw/out/x"]


def test_just_the_assignment_is_shipped_and_loads_again(tmp_path):
    course = write_files(tmp_path / "course", KEPT | dict.fromkeys(LEFT, ""))
    assignment = load_assignment(course / "assignments/hw")
    files = course_files(assignment, ignore=[course / "reference/hw/out"])
    assert files.keys() == KEPT.keys()
    shipped = load_shipped(write_files(tmp_path / "elsewhere", files))
    assert (shipped.config, shipped.data_files()) == (assignment.config, assignment.data_files())
    assert shipped.solution.read_bytes() == assignment.solution.read_bytes()


def test_packages_that_only_the_tests_or_the_reference_import_are_needed_too(tmp_path):
    assignment = load_assignment(write_files(tmp_path, KEPT) / "assignments/hw")
    assert course_packages(assignment) == {
        name: version(name) for name in ("numpy", "pyyaml", "scikit-learn")
    }
