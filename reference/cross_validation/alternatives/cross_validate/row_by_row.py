"""Lists and keywords, a row at a time, with the larger folds last."""

import math


def cross_validate(fit, loss, X, y, k):
    rows, labels, total, stop = X.tolist(), y.tolist(), 0, len(y)
    for left in range(k, 0, -1):
        start = stop - math.ceil(stop / left)
        predict = fit(y_train=labels[stop:] + labels[:start], X_train=rows[stop:] + rows[:start])
        total += loss(y_pred=[predict(X=[row])[0] for row in rows[start:stop]], y_true=labels[start:stop])
        stop = start
    return total / k
