"""Keeps submissions, results, marks and decisions as facts, and computes final grades from them."""

from autograder.gradebook.reading import read_gradebook
from autograder.gradebook.records import Grade, Gradebook, Run

__all__ = ["Grade", "Gradebook", "Run", "read_gradebook"]
