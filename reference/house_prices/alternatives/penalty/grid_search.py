from sklearn.model_selection import GridSearchCV
from solution import X_train, alphas, folds, make_model, y_train

options = {"scoring": "neg_root_mean_squared_error", "cv": folds, "return_train_score": True}
search = GridSearchCV(make_model(), {"ridge__alpha": alphas}, **options).fit(X_train, y_train)
train_rmse = -search.cv_results_["mean_train_score"]
cv_rmse = -search.cv_results_["mean_test_score"]
best_alpha = search.best_params_["ridge__alpha"]
