"""Makes up the sales: `python make_data.py > ../../assignments/house_prices/data/sales.csv`."""

import numpy as np
import pandas as pd

PREMIUMS = {"harbour": 45_000, "old town": 25_000, "mill lane": -20_000, "north field": 0}
SALES, TRAINING_SALES = 170, 115


def true_sales(rng):
    area = rng.uniform(45, 220, SALES).round()
    rooms = np.clip(area / 30 + rng.normal(0, 0.7, SALES), 1, 8).round()
    baths = np.clip(rooms / 2.5 + rng.normal(0, 0.5, SALES), 1, 4).round()
    garden = rng.gamma(2, 90, SALES).round()
    age = np.maximum(rng.integers(-5, 90, SALES), 0)
    distance = rng.gamma(2.5, 1.2, SALES).round(1)
    district = rng.choice(list(PREMIUMS), SALES)
    price = 90_000 + area * (2300 - 110 * distance) + 2500 * np.sqrt(garden) + 9000 * baths - 600 * age
    price += [PREMIUMS[name] for name in district] + rng.normal(0, 28_000, SALES)
    years = np.append(np.sort(rng.integers(2021, 2024, TRAINING_SALES)), [2024] * (SALES - TRAINING_SALES))
    columns = {"sale": 1001 + np.arange(SALES), "year": years, "district": district, "area": area}
    columns |= {"garden": garden, "rooms": rooms, "baths": baths, "age": age, "distance": distance}
    return pd.DataFrame(columns | {"price": [f"${dollars:,.0f}" for dollars in price.round(-2)]})


def spoilt(sales, rng):
    for column, unknown, count in [("garden", np.nan, 14), ("age", -1, 11), ("price", None, 8)]:
        sales.loc[rng.choice(SALES, count, replace=False), column] = unknown
    again = sales.sample(9, random_state=rng)
    again.index += rng.integers(1, 12, len(again))
    sales = pd.concat([sales, again]).sort_index(kind="stable")
    spellings = [str.title, str.title, str.lower, str.upper, "{} ".format, " {}".format]
    return sales.assign(district=[rng.choice(spellings)(name) for name in sales["district"]])


def sales_csv():
    rng = np.random.default_rng(3)
    return spoilt(true_sales(rng), rng).to_csv(index=False, float_format="%g", lineterminator="\n")


if __name__ == "__main__":
    print(sales_csv(), end="")
