"""Grades with an otter-grader `autograder.zip`, unchanged.

Otter's tests read the student's globals, so they run beside the student's code, in `runner`. Only that
subpackage imports otter. The rest is the judge's side, which trusts nothing but whether a case passed.
"""
