"""Adds the terms without rounding, one point at a time."""

import math


def predict(w, x):
    return (math.fsum(weight * float(value) ** j for j, weight in enumerate(w)) for value in x)
