"""Builds an autograder for Gradescope, and is that autograder once it is there."""
