"""Walks from the simplest candidate up, and stops at the first that is good enough."""


def simplest_best(errors, complexities, tolerance):
    for _, error, index in sorted(zip(complexities, errors, range(len(errors)), strict=True)):
        if error - min(errors) <= tolerance:
            return index
    raise AssertionError("the lowest error is always good enough")
