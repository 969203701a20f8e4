from sklearn.metrics import mean_absolute_error, root_mean_squared_error
from solution import X_test, final_model, y_test

test_rmse = root_mean_squared_error(y_test, final_model.predict(X_test))
test_mae = mean_absolute_error(y_test, final_model.predict(X_test))
