"""The numbers are standardised before the products are made.

The squares and products then have other scales, and the penalty treats them unevenly. Standardise last.
"""

from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler
from solution import NUMBERS


def make_model(alpha=1.0):
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), PolynomialFeatures(2))
    districts = OneHotEncoder(handle_unknown="ignore")
    return make_pipeline(make_column_transformer((numbers, NUMBERS), (districts, ["district"])), Ridge(alpha))
