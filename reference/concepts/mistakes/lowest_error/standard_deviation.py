"""This is the noise's standard deviation.

The error is squared, so its floor is the noise's variance.
"""

lowest_error = 0.4
