"""The final model is fitted to the test set too.

Its errors there are then training errors, and too small. Fit to X_train and y_train alone.
"""

import numpy as np
from solution import FEATURES, X_test, best_alpha, homes, make_model, y_test

final_model = make_model(best_alpha).fit(homes[FEATURES], homes["price"])
test_rmse = np.sqrt(np.mean((final_model.predict(X_test) - y_test) ** 2))
test_mae = np.mean(np.abs(final_model.predict(X_test) - y_test))
