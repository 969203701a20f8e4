"""Groups in pandas."""

import pandas as pd
from solution import entropy


def information_gain(examples, targets, name):
    groups = pd.Series(targets).groupby(pd.DataFrame(examples)[name])
    return entropy(targets) - sum(len(group) * entropy(list(group)) for _, group in groups) / len(targets)
