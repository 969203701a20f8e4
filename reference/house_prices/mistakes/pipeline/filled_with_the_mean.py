"""Missing values are filled with the mean.

That is SimpleImputer's default. A few huge gardens pull a mean up, so ask for strategy="median".
"""

from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler
from solution import NUMBERS


def make_model(alpha=1.0):
    numbers = make_pipeline(SimpleImputer(), PolynomialFeatures(2), StandardScaler())
    districts = OneHotEncoder(handle_unknown="ignore")
    return make_pipeline(make_column_transformer((numbers, NUMBERS), (districts, ["district"])), Ridge(alpha))
