"""The district never reaches the model.

A ColumnTransformer drops every column that none of its parts names.
"""

from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from solution import NUMBERS


def make_model(alpha=1.0):
    numbers = make_pipeline(SimpleImputer(strategy="median"), PolynomialFeatures(2), StandardScaler())
    return make_pipeline(make_column_transformer((numbers, NUMBERS)), Ridge(alpha))
