"""Every option is ticked.

Only the right set of options earns the point. Judge each one by itself.
"""

spoilt_estimates = "a, b, c, d, e"
