import pandas as pd
from solution import alphas, best_alpha, cv_rmse, train_rmse

table = pd.DataFrame({"validation": cv_rmse, "training": train_rmse}, index=alphas)
axes = table.plot(logx=True, logy=True, xlabel="penalty", ylabel="RMSE ($)")
axes.scatter([best_alpha], [min(cv_rmse)], marker="*")
