import numpy as np


def cross_entropy(scores, y):
    total, gradient = 0.0, np.zeros_like(scores)
    for row, label in enumerate(y):
        log_sum = np.logaddexp.reduce(scores[row])
        total += log_sum - scores[row, label]
        gradient[row] = np.exp(scores[row] - log_sum)
        gradient[row, label] -= 1
    return total / len(y), gradient / len(y)
