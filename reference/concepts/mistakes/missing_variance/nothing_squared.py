"""Neither the bias nor the standard deviation is squared.

Both enter the expected loss as squares.
"""

missing_variance = 4
