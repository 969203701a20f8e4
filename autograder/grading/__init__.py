"""Grades a class, in steps that can be called one at a time."""
