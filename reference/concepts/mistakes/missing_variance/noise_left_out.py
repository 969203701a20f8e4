"""The noise is left out.

The error is measured on noisy labels, so it has three parts.
"""

missing_variance = 5.25
