"""Filters a data frame, and takes the last of a full tie."""

import pandas as pd


def simplest_best(errors, complexities, tolerance):
    table = pd.DataFrame({"error": errors, "complexity": complexities})
    table = table[table.error <= table.error.min() + tolerance]
    return table[table.complexity == table.complexity.min()].error[::-1].idxmin()
