"""Every option is ticked.

Only the right set of options earns the point. Judge each one by itself.
"""

regression_tasks = "a, b, c, d, e"
