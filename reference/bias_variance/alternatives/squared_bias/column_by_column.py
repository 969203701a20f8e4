"""A plain loop over the columns."""

import statistics


def squared_bias(predictions, truth):
    columns = zip(predictions.T.tolist(), truth.tolist(), strict=True)
    return statistics.fmean((statistics.fmean(column) - value) ** 2 for column, value in columns)
