"""A digest of all that a result depends on, apart from the submission itself."""

from collections.abc import Collection
from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from autograder.course.assignment import CONFIG, Assignment
from autograder.course.policy import Policy
from autograder.environment import tree_digest
from autograder.results import to_json


def assignment_fingerprint(assignment: Assignment, ignore: Collection[Path] = ()) -> str:
    """Of the tests, data, limits and reference. Not of the title, handout, policy, waivers or rubrics."""
    folder = assignment.folder
    skip = {*(path.resolve() for path in ignore), folder / CONFIG, *folder.glob("*.md")}
    config = replace(assignment.config, title="", policy=Policy(), by_hand={}, waive={}, accepted_repeats={})
    digest = sha256(to_json([config, sorted(assignment.config.manual)]))  # results hold the manual answers
    for root in filter(Path.is_dir, filter(None, [folder, assignment.reference_folder])):
        digest.update(tree_digest(root, skip))
    return digest.hexdigest()
