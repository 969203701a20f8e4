from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler


def make_model(alpha=1.0):
    numbers = Pipeline(
        [
            ("fill", SimpleImputer(strategy="median")),
            ("products", PolynomialFeatures(include_bias=False)),
            ("scale", StandardScaler()),
        ]
    )
    districts = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    prepare = ColumnTransformer([("districts", districts, ["district"])], remainder=numbers)
    return Pipeline([("prepare", prepare), ("model", Ridge(alpha=alpha))])
