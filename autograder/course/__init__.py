"""Reads an assignment from a course folder."""

from autograder.course.assignment import Assignment, load_assignment
from autograder.course.config import Config
from autograder.course.variants import Variant

__all__ = ["Assignment", "Config", "Variant", "load_assignment"]
