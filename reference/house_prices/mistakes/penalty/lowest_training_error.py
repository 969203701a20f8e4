"""You choose by the training error.

That always favours the smallest penalty. Only held-out rows show over-fitting.
"""

from solution import alphas, train_rmse

best_alpha = alphas[train_rmse.argmin()]
