"""Finds pairs of students whose work shares what the rest of the class does not.

It is evidence for a person: it never changes a grade or reaches a student.
"""
