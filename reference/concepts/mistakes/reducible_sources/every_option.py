"""Every option is ticked.

Only the right set of options earns the point. Judge each one by itself.
"""

reducible_sources = "a, b, c, d, e"
