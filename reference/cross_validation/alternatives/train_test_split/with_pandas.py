"""DataFrames and Series."""

import pandas as pd


def train_test_split(X, y, n_test, seed):
    features, labels = pd.DataFrame(X), pd.Series(y)
    test = features.sample(n_test, random_state=seed).index
    return features.drop(test), features.loc[test], labels.drop(test), labels.loc[test]
