"""Some districts keep a space at one end.

To a model, "harbour" and "harbour " are two places. Use str.strip().
"""

from solution import sales

homes = sales.drop_duplicates("sale").dropna(subset="price")
homes["price"] = homes["price"].str.strip("$").str.replace(",", "").astype(float)
homes["district"] = homes["district"].str.lower()
homes["age"] = homes["age"].where(homes["age"] >= 0)
