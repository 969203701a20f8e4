"""pandas, with a print and an exception class of its own."""

import pandas as pd


class _LengthError(ValueError):
    pass


def rmse(actual, predicted):
    if actual.shape != predicted.shape or not actual.size:
        raise _LengthError
    result = pd.Series(actual).sub(predicted).pow(2).mean() ** 0.5
    print("RMSE:", result)
    return result
