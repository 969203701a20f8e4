"""An expression, which is not exactly the decimal."""

lowest_error = 0.4**2
