"""Keeps submissions and results, and turns them into final grades."""

from autograder.gradebook.reading import read_gradebook
from autograder.gradebook.records import Grade, Gradebook, Run, Student

__all__ = ["Grade", "Gradebook", "Run", "Student", "read_gradebook"]
