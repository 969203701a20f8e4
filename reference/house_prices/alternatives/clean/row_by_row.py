import pandas as pd
from solution import sales

rows = {}
for row in sales.to_dict("records"):
    if isinstance(row["price"], str) and row["sale"] not in rows:
        row["price"] = int("".join(filter(str.isdigit, row["price"])))
        row["district"] = " ".join(row["district"].lower().split())
        row["age"] = None if row["age"] == -1 else row["age"]
        rows[row["sale"]] = row
homes = pd.DataFrame(rows.values()).astype({"district": "category", "age": "Int64"})
