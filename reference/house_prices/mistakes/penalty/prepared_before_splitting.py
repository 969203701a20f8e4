"""The features are prepared once, on the whole training set.

The medians and scales have then seen each held-out fold. Cross-validate the whole pipeline, not just Ridge.
"""

from sklearn.linear_model import Ridge
from sklearn.model_selection import validation_curve
from solution import X_train, alphas, folds, make_model, y_train

features = make_model()[:-1].fit_transform(X_train)
options = {"param_name": "alpha", "param_range": alphas, "scoring": "neg_root_mean_squared_error"}
scores = validation_curve(Ridge(), features, y_train.to_numpy(), cv=folds, **options)
train_rmse, cv_rmse = (-each.mean(axis=1) for each in scores)
best_alpha = alphas[cv_rmse.argmin()]
