"""Houses whose garden is unknown are dropped too.

dropna() looks at every column unless you give it a subset. Only a missing price makes a row useless.
"""

from solution import sales

homes = sales.drop_duplicates("sale").dropna()
homes["price"] = homes["price"].str.strip("$").str.replace(",", "").astype(float)
homes["district"] = homes["district"].str.strip().str.lower()
homes["age"] = homes["age"].where(homes["age"] >= 0)
