"""The penalties lie on a linear axis.

Seven of the nine then crowd at the left edge. Use plt.xscale("log").
"""

import matplotlib.pyplot as plt
from solution import alphas, cv_rmse, train_rmse

plt.plot(alphas, train_rmse, label="training")
plt.plot(alphas, cv_rmse, label="held out")
plt.xlabel("alpha")
plt.ylabel("RMSE")
plt.legend()
