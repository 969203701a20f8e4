"""How the reference and its variants are confined while an author works on an assignment."""

from autograder.course import Assignment
from autograder.sandbox.host import missing_features
from autograder.sandbox.process import Confinement, Mode


def confinement_for(assignment: Assignment) -> Confinement:
    """The sandbox wherever the host has one: a known mistake may be a student's code, saved from the desk."""
    secrets = (assignment.folder.parent.parent,) if assignment.reference_folder else (assignment.folder,)
    return Confinement(Mode.UNCONFINED if missing_features() else Mode.CONFINED, secrets)
