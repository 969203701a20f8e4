"""You choose the penalty with the highest error.

scikit-learn's scores are better when higher, but an RMSE is better when lower.
"""

from solution import alphas, cv_rmse

best_alpha = alphas[cv_rmse.argmax()]
