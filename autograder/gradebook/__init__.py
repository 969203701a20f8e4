"""Keeps submissions and results, and turns them into final grades."""

from autograder.gradebook.reading import read_gradebook
from autograder.gradebook.records import Grade, Gradebook, Person, Run

__all__ = ["Grade", "Gradebook", "Person", "Run", "read_gradebook"]
