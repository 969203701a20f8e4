"""The noise's standard deviation is not squared.

The irreducible error is the noise's variance.
"""

missing_variance = 3.25
