"""`test_rmse` is the mean squared error.

That is in square dollars. Take its root.
"""

import numpy as np
from solution import X_test, final_model, y_test

test_rmse = np.mean((final_model.predict(X_test) - y_test) ** 2)
