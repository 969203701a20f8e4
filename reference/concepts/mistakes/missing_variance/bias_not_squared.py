"""The bias is not squared.

The expected loss is the squared bias plus the variance plus the noise's variance.
"""

missing_variance = 2
