"""A plain loop."""


def first_counterexample(rule, X, y):
    for i in range(len(X)):
        if int(all(X[i][column] == 1 for column in rule)) != y[i]:
            return i
    return None
