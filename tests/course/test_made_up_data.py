"""The data of `house_prices` and `tanh_network` is what their scripts make, and fits their tests."""

from runpy import run_path

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC
from support import ROOT

HOUSES, SPIRALS = ROOT / "assignments/house_prices", ROOT / "assignments/tanh_network"


def test_the_sales_are_the_scripts():
    script = run_path(str(ROOT / "reference/house_prices/make_data.py"))
    assert script["sales_csv"]() == (HOUSES / "data/sales.csv").read_text(encoding="utf-8")


def test_a_sale_entered_twice_differs_only_in_spelling():
    """So normalising first, keeping the first entry and merging entries all give one table."""
    sales = pd.read_csv(HOUSES / "data/sales.csv")
    tidied = sales.assign(district=sales["district"].str.strip().str.lower())
    assert len(tidied.drop_duplicates()) == sales["sale"].nunique() < len(sales.drop_duplicates())


def test_the_spirals_are_the_scripts():
    files = run_path(str(ROOT / "reference/tanh_network/make_data.py"))["files"]()
    assert files == {name: (SPIRALS / name).read_text(encoding="utf-8") for name in files}


def test_the_scale_starts_above_a_linear_model_and_ends_below_a_good_one():
    train, new = (pd.read_csv(SPIRALS / name) for name in ["data/spirals.csv", "hidden_data/held_out.csv"])
    columns = ["x1", "x2"]
    linear, curved = (
        np.mean(SVC(kernel=kernel, C=10).fit(train[columns], train["y"]).predict(new[columns]) == new["y"])
        for kernel in ["linear", "rbf"]
    )
    assert linear < 0.55
    assert curved == pytest.approx(0.98, abs=0.01)
